/* The answers of a self-test. They come from the interpreter, which shares no code with the kernels. */
#ifndef CONVGEN_KNOWN_ANSWERS_H
#define CONVGEN_KNOWN_ANSWERS_H

#include "graph/graph.h"
#include "kernel/options.h"
#include "module/answers.h"

/* One for each output, to be freed; or NULL if the options ask for no self-test. */
bool find_answers(const struct graph *graph, const struct options *options, struct answers **answers,
                  convgen_error *error);

#endif
