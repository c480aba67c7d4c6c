/* What the tables of a network's steps say of each. */
#ifndef CONVGEN_TOOLS_REPORT_STEP_H
#define CONVGEN_TOOLS_REPORT_STEP_H

#include "program/program.h"

/* A kernel goes by the op that the user wrote. */
struct phrase step_op(const struct step *step);

/* As "3x3/2 d4", with the stride and the dilation. */
struct phrase step_window(const struct step *step);

int64_t step_multiply_adds(const struct step *step);

/* That it must read and write, its weights included and line buffers left out. */
int64_t step_bytes(const struct program *program, const struct step *step);

#endif
