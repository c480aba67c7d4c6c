/* Has each step choose how it is computed. */
#include "program/passes.h"

/* A network spreads each step over its threads itself. A layer leaves that to its kernel. */
struct options kernel_options(const struct program *program, const struct options *options) {
    struct options each = *options;
    each.parts = program->slots;
    if (!program->graph->is_layer) each.threads = 1;
    return each;
}

/* A layer's kernel has its scratch after the arena. */
bool plan_steps(struct program *program, const struct options *options, convgen_error *error) {
    const struct graph *graph = program->graph;
    struct options each = kernel_options(program, options);
    if (graph->is_layer && !find_starts(program, error)) return false;
    if (graph->is_layer) each.reserved_scratch = program->scratch_bytes;
    for (int i = 0; i < all_steps(program); i++) {
        const struct step *step = &program->steps[i];
        if (!step->class->plan || is_member(program, i) || step->class->plan(program, i, &each, error)) continue;
        if (!graph->is_layer) error_locate(error, layer_phrase(graph->values[step->value].name).text);
        return false;
    }
    return true;
}
