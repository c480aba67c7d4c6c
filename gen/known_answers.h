/* The answers of a self-test. They come from the interpreter, which shares no code with the kernels. */
#ifndef CONVGEN_KNOWN_ANSWERS_H
#define CONVGEN_KNOWN_ANSWERS_H

#include "graph/graph.h"
#include "module/answers.h"

/* One for each output, to be freed. NULL after a refusal. */
struct answers *find_answers(const struct graph *graph, struct warnings *warnings, convgen_error *error);

#endif
