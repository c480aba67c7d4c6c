/* The tensors that `run` and `check` are given as files, and a run on them. */
#ifndef CONVGEN_CLI_TENSORS_H
#define CONVGEN_CLI_TENSORS_H

#include "cli/commands.h"
#include "cli/stopwatch.h"

/* One path for each input or output, from those that were given with `flag`. A layer takes the last of several. */
bool pick_files(const struct job *job, convgen_tensor kind, const struct strings *given, const char *flag,
                const char *const **paths);

/* Reads the inputs and any weights, and makes room for the outputs. Free the tensors either way. */
bool load_tensors(const struct job *job, struct samples *tensors);

bool run_once(struct job *job, const struct samples *tensors);

#endif
