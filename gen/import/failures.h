/* The nodes that could not be converted, and the one message that lists them all. */
#ifndef CONVGEN_IMPORT_FAILURES_H
#define CONVGEN_IMPORT_FAILURES_H

#include "import/graph.h"

/* `failures` has {"nodes": [names], "reason"} for each op. The first reason stands for all. */
bool add_failure(struct graph *graph, json_t *failures, const json_t *node, const char *reason);

/* `last` names a tensor that the model could end at, or is NULL. */
bool refuse_failures(json_t *failures, const json_t *last, convgen_error *error);

#endif
