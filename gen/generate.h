/* The driver. A layer, a network and a model all take this one path:
 *
 *   front end -> graph -> graph passes -> program passes -> module
 *
 * The front end and the graph passes run once, when runtime/layer.c reads a spec or a model; a single layer needs no
 * graph pass. The rest runs here, for each set of options. */
#ifndef CONVGEN_GENERATE_H
#define CONVGEN_GENERATE_H

#include "graph/passes/passes.h"
#include "module/module.h"

/* Free the program, or the source, either way. */
bool build_program(const struct graph *graph, const struct options *options, struct program *program,
                   convgen_error *error);
bool write_program(const struct program *program, const struct options *options, struct source *source,
                   convgen_error *error);

/* Both. */
bool generate(const struct graph *graph, const struct options *options, struct source *source, convgen_error *error);

/* What --dump takes. Each word's value is the count of passes that have run by then. */
enum { MAX_PASSES = 24 };
void list_passes(struct word words[MAX_PASSES + 1]);

/* A bit for each pass that a right program can do without. A pass's bit is one less than its word's value. */
unsigned optional_passes(void);

/* A bit for each graph pass that is not among the first `passes`. */
unsigned graph_passes_after(int passes);

/* The graph must have had just the graph passes that are among the first `passes`. */
bool dump_after(int passes, const struct graph *graph, const struct options *options, struct text *out,
                convgen_error *error);

#endif
