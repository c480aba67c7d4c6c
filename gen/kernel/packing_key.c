#include "kernel/packing_key.h"

#include "base/string_set.h"
#include "kernel/direct/scaling.h"
#include "kernel/packing.h"

static void add_copies(struct text *key, const struct pack_copies *all) {
    ADD_NUMBERS(key, all->count);
    for (const struct pack_copy *copy = all->copies; copy < all->copies + all->count; copy++) {
        ADD_NUMBERS(key, copy->from, copy->to, copy->loop_count);
        for (int i = 0; i < copy->loop_count; i++)
            ADD_NUMBERS(key, copy->loops[i].count, copy->loops[i].from, copy->loops[i].to);
    }
}

static void add_filters(struct text *key, const struct filters *filters) {
    const struct weights_strides *strides = &filters->strides;
    ADD_NUMBERS(key, strides->group, strides->input, strides->output, filters->origin, filters->groups, filters->inputs,
                filters->outputs, filters->first_panel, filters->block, filters->panel, filters->point,
                filters->bundling.chunk);
    for (const struct patching *axis = filters->bundling.axes; axis < filters->bundling.axes + ROLE_COUNT; axis++)
        ADD_NUMBERS(key, axis->variant.outputs, axis->variant.taps, axis->phases, axis->pieces, axis->taps,
                    axis->tap_gap, axis->whole.sizes.kernel, axis->whole.weights_stride);
}

static void add_panels(struct text *key, const struct panels *panels) {
    const struct packing *packing = &panels->packing;
    ADD_NUMBERS(key, packing->width, packing->rows, packing->first_panel, packing->type, packing->panel, packing->row,
                packing->correction, packing->corrects_bias, packing->corrected_bias, packing->zero_point);
    ADD_NUMBERS(key, panels->lanes, panels->step, panels->depth, panels->block, panels->joins_groups, panels->shift,
                panels->groups, panels->outputs, panels->inputs, panels->strides.group, panels->strides.input,
                panels->strides.output, panels->origin, panels->tap_step, panels->inner.count, panels->inner.stride,
                panels->stack.count, panels->stack.stride, panels->tap_rounding, panels->input_zero_point);
    for (int i = 0; i < MAX_OUTER_AXES; i++) ADD_NUMBERS(key, panels->outer[i].count, panels->outer[i].stride);
}

static void add_scalings(struct text *key, const struct geometry *geometry, int64_t channels) {
    for (int64_t channel = 0; channel < channels; channel++) {
        struct scaling scaling = channel_scaling(geometry, channel);
        for (int i = 0; i < scaling.count; i++) ADD_NUMBERS(key, scaling.steps[i].parameter);
    }
}

void add_packing_key(struct text *key, const struct schedule *schedule, const void *bias) {
    const struct geometry *geometry = schedule->geometry;
    int64_t channels = geometry->groups * geometry->group_outputs;
    struct packer packer = make_packer(schedule);
    ADD_NUMBERS(key, packer.words, packer.transforms, packer.has_integers, bias != NULL);
    add_copies(key, &packer.weights);
    add_copies(key, &packer.bias);
    if (packer.transforms) add_filters(key, &packer.filters);
    if (packer.has_integers) add_panels(key, &packer.panels);
    if (packer.has_integers) add_scalings(key, geometry, channels);
    if (bias) text_add_bytes(key, bias, (size_t)(channels * type_bytes(bias_type(&geometry->quantization))));
}
