/* The passes that turn a graph into a program, in their order. gen/generate.c runs them. */
#ifndef CONVGEN_PROGRAM_PASSES_H
#define CONVGEN_PROGRAM_PASSES_H

#include "program/program.h"

typedef bool program_pass(struct program *program, const struct options *options, convgen_error *error);

program_pass find_homes, choose_layouts, form_steps, group_steps, order_steps, alias_buffers, cut_strips, budget_ram,
    plan_steps, place_buffers;

/* ---- What they share ---- */

/* Whether the passes in program/ram apply. With --share-io on a small CPU, they save what costs next to no time. */
static inline bool saves_ram(const struct program *program, const struct options *options) {
    return !program->graph->is_layer &&
           (needs_least_ram(options) ||
            (options->shares_io && program->machine.cpu->is_small && !options->optimizes_size));
}

static inline bool may_form_groups(const struct options *options) {
    return !options->full_unroll && !options->keeps_layers_whole;
}

/* The options as one kernel sees them. */
struct options kernel_options(const struct program *program, const struct options *options);

/* The first so many of a node's inputs have refs. A window's weights are packed instead. */
static inline int count_read_inputs(const struct node *node) {
    return node->kind == NODE_WINDOW ? 1 : node->inputs.count;
}

/* Whether the step's output could take over the memory of this input: both are in the arena and have one type, and
 * nothing needs the input afterwards. */
bool can_take_over(const struct program *program, int step, int ref);

/* Makes it so. apply_aliases() then has every step name the memory that it really uses. */
void take_over(struct program *program, int step, int ref);
void apply_aliases(struct program *program);

/* Finds the constants and the packed weights that several steps have in common, so that each is stored once. */
bool find_repeated_buffers(struct program *program, convgen_error *error);

/* Gives each buffer its start. In the arena, those whose steps do not overlap may share memory. */
bool find_starts(struct program *program, convgen_error *error);

/* Lowers the arena's size, if it can, by other starts. False if memory runs out. Its time is quadratic in the buffers.
 */
enum { MAX_TIGHT_BUFFERS = 2048 };
bool tighten_arena(struct program *program, int64_t *size);

#endif
