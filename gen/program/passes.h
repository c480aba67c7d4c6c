/* The passes that turn a graph into a program, in their order. gen/generate.c runs them. */
#ifndef CONVGEN_PROGRAM_PASSES_H
#define CONVGEN_PROGRAM_PASSES_H

#include "program/program.h"

typedef bool program_pass(struct program *program, const struct options *options, convgen_error *error);

program_pass find_homes, choose_layouts, form_steps, group_steps, alias_buffers, cut_strips, plan_steps, place_buffers;

/* ---- What they share ---- */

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

#endif
