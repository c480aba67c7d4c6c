#include "kernel/packing.h"

#include "base/arith.h"

#include <string.h>

/* Loops stay sorted by their stride in the packed array, so that it is written front to back. */
static void add_loop(struct pack_copy *copy, struct pack_loop loop) {
    if (loop.count == 1) return;
    int at = copy->loop_count++;
    for (; at > 0 && copy->loops[at - 1].to < loop.to; at--) copy->loops[at] = copy->loops[at - 1];
    copy->loops[at] = loop;
}

static void add_reduction_loops(struct pack_copy *copy, const struct schedule *schedule) {
    const struct geometry *geometry = schedule->geometry;
    const struct packing *packing = &schedule->packing;
    int64_t step = schedule->choice.lanes == LANES_PAIRS ? 2 : 1, input = geometry->weights.input;
    add_loop(copy, (struct pack_loop){"c", geometry->group_inputs / step, step * input, step * packing->input});
    add_loop(copy, (struct pack_loop){"odd", step, input, 1});
    for (int i = 0; i <= schedule->outer_count; i++) {
        bool inner = i == schedule->outer_count;
        const struct stencil_axis *axis = inner ? schedule->inner : schedule->outer[i];
        add_loop(copy, (struct pack_loop){role_name(axis->role), axis->sizes.kernel, axis->weights_stride,
                                          inner ? packing->tap : packing->outer[i]});
    }
    copy->from += schedule->stencil->weights_origin;
    copy->to += packing->first_panel;
}

/* `count` blocks from block `first` on, each of `units` units. */
static struct pack_copy copy_blocks(const struct schedule *schedule, bool of_bias, int64_t first, int64_t count,
                                    int64_t units) {
    const struct geometry *geometry = schedule->geometry;
    const struct packing *packing = &schedule->packing;
    int64_t group = of_bias ? geometry->group_outputs : geometry->weights.group;
    int64_t output = of_bias ? 1 : geometry->weights.output;
    int64_t channel = of_bias ? 1 : packing->channel, block = of_bias ? packing->width : packing->panel;
    int64_t source_block = schedule->block * (schedule->units_are_groups ? group : output);

    struct pack_copy copy = {.from = first * source_block, .to = first * block};
    if (schedule->units_are_groups) {
        add_loop(&copy, (struct pack_loop){"group", units, group, geometry->group_outputs * channel});
        add_loop(&copy, (struct pack_loop){"o", geometry->group_outputs, output, channel});
    } else {
        int64_t blocks = ceil_div(schedule->units, schedule->block);
        add_loop(&copy, (struct pack_loop){"group", geometry->groups, group, blocks * block});
        add_loop(&copy, (struct pack_loop){"o", units, output, channel});
    }
    add_loop(&copy, (struct pack_loop){"block", count, source_block, block});
    if (!of_bias) add_reduction_loops(&copy, schedule);
    return copy;
}

static struct pack_copies copy_all(const struct schedule *schedule, bool of_bias) {
    int64_t whole = schedule->units / schedule->block, rest = schedule->units % schedule->block;
    struct pack_copies all = {1, {copy_blocks(schedule, of_bias, 0, whole, schedule->block)}};
    if (rest > 0) all.copies[all.count++] = copy_blocks(schedule, of_bias, whole, 1, rest);
    return all;
}

static void add_filters(struct packer *packer, const struct schedule *schedule) {
    const struct geometry *geometry = schedule->geometry;
    packer->transforms = true;
    packer->filters = make_filters(schedule);
    packer->bias.count = packer->takes_bias;
    add_loop(&packer->bias.copies[0], (struct pack_loop){"o", geometry->groups * geometry->group_outputs, 1, 1});
}

struct packer make_packer(const struct schedule *schedule) {
    struct packer packer = {.words = schedule->packing.words, .takes_bias = schedule->geometry->has_bias};
    if (!has_weights(schedule)) return packer;
    if (schedule->choice.algorithm == ALGORITHM_PATCHES) {
        add_filters(&packer, schedule);
    } else if (computes_integers(schedule->mode)) {
        packer.has_integers = true;
        packer.panels = make_panels(schedule);
    } else {
        packer.weights = copy_all(schedule, false);
        if (packer.takes_bias) packer.bias = copy_all(schedule, true);
    }
    return packer;
}

static void run_loops(const struct pack_copy *copy, int depth, const float *from, float *to) {
    if (depth == copy->loop_count) {
        *to = *from;
        return;
    }
    const struct pack_loop *loop = &copy->loops[depth];
    if (depth + 1 == copy->loop_count)
        for (int64_t i = 0; i < loop->count; i++) to[i * loop->to] = from[i * loop->from];
    else
        for (int64_t i = 0; i < loop->count; i++) run_loops(copy, depth + 1, from + i * loop->from, to + i * loop->to);
}

static void run_copies(const struct pack_copies *all, const float *source, float *panels) {
    for (int i = 0; i < all->count; i++)
        run_loops(&all->copies[i], 0, source + all->copies[i].from, panels + all->copies[i].to);
}

void prepare_packed(const struct packer *packer, const struct geometry *geometry, void *words) {
    if (packer->has_integers) pack_scalings(&packer->panels, geometry, words);
}

void run_packer(const struct packer *packer, const void *weights, const void *bias, void *words) {
    if (packer->has_integers) {
        pack_integers(&packer->panels, weights, bias, words);
        return;
    }
    memset(words, 0, (size_t)packer->words * sizeof(float));
    if (packer->transforms) transform_filters(&packer->filters, weights, words);
    run_copies(&packer->weights, weights, words);
    if (bias) run_copies(&packer->bias, bias, words);
}

void pack_weights(const struct schedule *schedule, const void *weights, const void *bias, void *words) {
    struct packer packer = make_packer(schedule);
    prepare_packed(&packer, schedule->geometry, words);
    run_packer(&packer, weights, bias, words);
}
