/* Has each step choose how it is computed, within the scratch that the tensors leave it.
 */
#include "program/passes.h"

#include <inttypes.h>

/* The limit is for the whole arena, so each kernel may have what the tensors leave of it. */
static bool share_out_scratch(struct program *program, struct options *options, convgen_error *error) {
    int64_t tensors = program->scratch_bytes;
    if (tensors > options->max_scratch)
        return REFUSE(error,
                      "--max-scratch: %" PRId64 " is too little; this network's tensors alone need %" PRId64 " bytes",
                      options->max_scratch, tensors);
    program->kernel_scratch = options->max_scratch =
        max64(0, options->max_scratch - max64(tensors, program->alignment)) / program->slots;
    return true;
}

/* A network spreads each step over its threads itself. A layer leaves that to its kernel, whose scratch follows the
 * arena. */
bool plan_steps(struct program *program, const struct options *options, convgen_error *error) {
    const struct graph *graph = program->graph;
    struct options each = *options;
    program->slots = each.parts = count_parts(options);
    if ((graph->is_layer || each.limits_scratch) && !find_starts(program, error)) return false;
    if (graph->is_layer)
        each.reserved_scratch = program->scratch_bytes;
    else
        each.threads = 1;
    if (!graph->is_layer && each.limits_scratch && !share_out_scratch(program, &each, error)) return false;
    for (int i = 0; i < all_steps(program); i++) {
        const struct step *step = &program->steps[i];
        if (!step->class->plan || is_member(program, i) || step->class->plan(program, i, &each, error)) continue;
        if (!graph->is_layer) error_locate(error, layer_phrase(graph->values[step->value].name).text);
        return false;
    }
    return true;
}
