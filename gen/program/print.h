/* A program as text, for --dump, as far as the passes have taken it. It is for people, and may change in any release.
 */
#ifndef CONVGEN_PROGRAM_PRINT_H
#define CONVGEN_PROGRAM_PRINT_H

#include "program/program.h"

/* `is_placed` says whether the buffers have their starts. */
struct text print_program(const struct program *program, bool is_placed);

#endif
