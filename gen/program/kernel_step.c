/* The step of a convolution or a pool, by either algorithm.
 *
 * In a network, the program holds its packed weights and its scratch. A layer's kernel has the layer's own entry
 * points, so it takes its scratch as it comes, and has its weights baked in or a `_pack` of its own. */
#include "cwriter/array.h"
#include "kernel/packing.h"
#include "kernel/tradeoffs.h"
#include "program/program.h"

#include <stdlib.h>

/* What a byte of a network's baked weights is worth. With this, Winograd serves the layers that use each weight for
 * some hundreds of pixels. Those have most of its gain and few of the weights. */
enum { MULTIPLY_ADDS_PER_BYTE = 96 };

static struct phrase describe(const struct step *step) {
    struct phrase epilogue = expr_name(&step->kernel->geometry.epilogue);
    return phrase("%s%s%s", window_name(&step->kernel->geometry), *epilogue.text ? "+" : "", epilogue.text);
}

/* An output needs inputs from all around it. */
static bool may_overwrite(const struct step *step, int ref) {
    (void)step;
    (void)ref;
    return false;
}

static bool add_weights_buffer(struct program *program, int index, convgen_error *error) {
    struct step *step = &program->steps[index];
    int64_t bytes = step->kernel->schedule.packing.words * (int64_t)sizeof(int32_t);
    if (!has_weights(&step->kernel->schedule)) return true;
    step->weights = add_buffer(program, (struct buffer){BUFFER_WEIGHTS, index, .bytes = bytes}, error);
    return step->weights != NO_BUFFER;
}

static bool add_scratch_buffer(struct program *program, int index, convgen_error *error) {
    struct step *step = &program->steps[index];
    int64_t bytes = program->slots * part_scratch_bytes(&step->kernel->schedule);
    if (bytes == 0 || program->reserves_scratch) return true;
    step->scratch = add_buffer(program, (struct buffer){BUFFER_ARENA, .bytes = bytes, .is_scratch = true}, error);
    if (step->scratch == NO_BUFFER) return false;
    program->buffers[step->scratch].first_step = program->buffers[step->scratch].last_step = index;
    return true;
}

/* A group's portions run one after the other, and so share their scratch. */
static bool grow_group_scratch(struct program *program, struct step *portion, convgen_error *error) {
    struct group *group = &program->groups[portion->group];
    int64_t bytes = group->bands * round_up(part_scratch_bytes(&portion->kernel->schedule), program->alignment);
    if (bytes == 0 || program->reserves_scratch) return true;
    if (group->scratch == NO_BUFFER)
        group->scratch = add_buffer(program, (struct buffer){BUFFER_ARENA, .is_scratch = true}, error);
    if (group->scratch == NO_BUFFER) return false;
    struct buffer *buffer = &program->buffers[portion->scratch = group->scratch];
    buffer->bytes = max64(buffer->bytes, bytes);
    buffer->first_step = group->first_step;
    buffer->last_step = group->last_step;
    return true;
}

/* NULL for a member's first portion. */
static const struct schedule *first_portion(const struct program *program, int index) {
    for (int i = program->step_count; i < index; i++)
        if (program->steps[i].kernel && program->steps[i].kernel->node == program->steps[index].kernel->node)
            return &program->steps[i].kernel->schedule;
    return NULL;
}

/* For a kernel that a saved schedule may not fit: a few of its layer's rows, or a layer that has gained padding. */
static bool plan_with_advice(struct kernel *kernel, struct options own, convgen_error *error) {
    bool follows = own.follows_choice && plan_schedule(&kernel->stencil, &own, &kernel->schedule, error);
    own.follows_choice = false;
    return follows || plan_schedule(&kernel->stencil, &own, &kernel->schedule, error);
}

static bool plan_portion(struct program *program, int index, struct options own, convgen_error *error) {
    own.parts = 1;
    own.tiles_last_axis = program->groups[program->steps[index].group].is_paced;
    if (own.tiles_last_axis) own.packed_like = first_portion(program, index);
    return plan_with_advice(program->steps[index].kernel, own, error) && add_weights_buffer(program, index, error) &&
           grow_group_scratch(program, &program->steps[index], error);
}

static void limit_scratch(const struct program *program, const struct step *step, struct options *options) {
    options->limits_scratch = true;
    options->max_scratch = step->scratch == NO_BUFFER ? 0 : program->buffers[step->scratch].bytes;
    if (step->group == NO_GROUP) options->max_scratch /= program->slots;
}

static bool plan(struct program *program, int index, const struct options *options, convgen_error *error) {
    const struct graph *graph = program->graph;
    struct kernel *kernel = program->steps[index].kernel;
    struct options own = *options;
    bool keeps_weights = graph->is_layer && !options->separates_weights;
    if (options->schedule_file) own.choice = kernel->schedule.choice;
    if (keeps_weights && !options->outer_name) {
        kernel->geometry.baked_weights = constant_numbers(graph, kernel->node->inputs.at[WINDOW_WEIGHTS]);
        kernel->geometry.baked_bias = constant_numbers(graph, kernel->node->inputs.at[WINDOW_BIAS]);
    }
    own.saves_compile_time = !graph->is_layer && !options->separates_weights && !options->picks_path;
    if (own.saves_compile_time)
        own.byte_price = MULTIPLY_ADDS_PER_BYTE / (double)max64(1, node_multiply_adds(graph, kernel->node));
    kernel->stencil = make_stencil(&kernel->geometry);
    if (program->reserves_scratch) limit_scratch(program, &program->steps[index], &own);
    if (graph->is_layer && own.optimizes_ram) limit_to_least_scratch(&kernel->stencil, &own);
    if (program->steps[index].group != NO_GROUP) return plan_portion(program, index, own, error);
    return (kernel->node->window.took_far_pad ? plan_with_advice(kernel, own, error)
                                              : plan_schedule(&kernel->stencil, &own, &kernel->schedule, error)) &&
           (keeps_weights || add_weights_buffer(program, index, error)) &&
           (graph->is_layer || add_scratch_buffer(program, index, error));
}

static bool emit(const struct step *step, const struct options *options, struct unit *unit, struct entries *entries,
                 convgen_error *error) {
    const struct schedule *schedule = &step->kernel->schedule;
    const struct geometry *geometry = schedule->geometry;
    void *packed = NULL;
    if (geometry->baked_weights) {
        if (!check_baked_size(baked_bytes(schedule), "give them at run time", error)) return false;
        packed = calloc((size_t)baked_bytes(schedule), 1);
        if (!packed) return OUT_OF_MEMORY(error);
        pack_weights(schedule, geometry->baked_weights, geometry->baked_bias, packed);
    }
    turn_to_kernel(unit, schedule);
    unit->packed = packed;
    unit->is_given_panels = step->weights != NO_BUFFER;
    bool ok = emit_entries(unit, options->threads, entries, error);
    unit->packed = NULL;
    free(packed);
    return ok;
}

const struct step_class kernel_step = {"kernel", describe, may_overwrite, plan, emit, NULL};
