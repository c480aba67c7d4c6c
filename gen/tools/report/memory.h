/* A network's flash and RAM. */
#ifndef CONVGEN_TOOLS_REPORT_MEMORY_H
#define CONVGEN_TOOLS_REPORT_MEMORY_H

#include "program/program.h"
#include "tools/report/svg.h"

/* The scratch, the state, and the inputs and outputs that lie outside the scratch. */
int64_t ram_bytes(const struct program *program);

/* Two lines: the totals, and the step that sets the peak. */
void describe_memory(struct text *out, const struct program *program);

/* The arena, with the steps across and the addresses up. */
void draw_arena(struct svg *svg, const struct program *program);

#endif
