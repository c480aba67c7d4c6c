#include "kernel/winograd/box.h"

#include "base/arith.h"

struct division {
    const int64_t *extents;
    int end_level;
    box_visitor *visit;
};

int64_t box_patches(const struct box *box) {
    int64_t patches = 1;
    for (int level = 0; level < ROLE_COUNT; level++) patches *= box->count[level];
    return patches;
}

static int64_t steps_between(const struct patching *axis, int64_t patches) {
    return patches % axis->cell == 0 ? patches * axis->variant.outputs : patches;
}

int64_t patch_distance(const struct patching *axis) {
    return steps_between(axis, 1);
}

/* How many stretches of `size` patches from `first` on are alike, before `end`. */
static int64_t count_repeats(const struct patching *axis, int64_t first, int64_t size, int64_t end) {
    int64_t repeats = (end - first) / size;
    for (int64_t patch = first; patch < first + size && repeats > 1; patch++)
        repeats = min64(repeats, ceil_div(steady_steps(axis, patch), steps_between(axis, size)));
    return max64(1, repeats);
}

static struct box stepped(struct box box, int level, const struct loop *loop) {
    const struct patching *axis = &box.function->schedule->bundling.axes[level];
    int64_t steps = steps_between(axis, box.count[level]);
    int64_t input = level == COLUMNS ? box.input_pixel : axis->whole.input_stride;
    int64_t output = level == COLUMNS ? box.output_pixel : axis->whole.output_stride;
    box.input = advanced(box.input, loop, steps * axis->whole.input_step * input);
    box.output = advanced(box.output, loop, steps * axis->phases * output);
    box.slot = advanced(box.slot, loop, box.count[level] * box.slot_strides[level]);
    box.times *= loop->count;
    return box;
}

static void divide_level(const struct box *box, const struct division *division, int level);

/* Patches move evenly from cell to cell, and within a cell, but not across both; so those are two loops. */
static void divide_axis(const struct box *box, const struct division *division, int level, bool by_cells) {
    static const char *const indices[2][ROLE_COUNT] = {{"n", "z", "y", "x"}, {"n_cell", "z_cell", "y_cell", "x_cell"}};
    const struct patching *axis = &box->function->schedule->bundling.axes[level];
    int64_t end = box->first[level] + box->count[level];
    int64_t size = by_cells ? axis->cell : (division->extents ? division->extents[level] : 1);
    struct box some = *box;
    while (some.first[level] < end && !unit_failed(box->function->unit)) {
        int64_t first = some.first[level], offset = by_cells ? first % size : 0;
        some.count[level] = min64(size - offset, end - first);
        some.repeats = offset ? 1 : count_repeats(axis, first, size, end);
        bool leaves_loop = !by_cells && !division->extents && level == COLUMNS;
        for (struct loop loop = loop_over(box->function, indices[by_cells][level], leaves_loop ? 1 : some.repeats);
             next_trip(&loop);) {
            struct box one = stepped(some, level, &loop);
            if (by_cells)
                divide_axis(&one, division, level, false);
            else
                divide_level(&one, division, level + 1);
        }
        some.first[level] += some.repeats * some.count[level];
        some.slot = moved(some.slot, some.repeats * some.count[level] * box->slot_strides[level]);
    }
}

static void divide_level(const struct box *box, const struct division *division, int level) {
    if (level >= division->end_level || level > COLUMNS) {
        division->visit(box);
        return;
    }
    int64_t size = division->extents ? division->extents[level] : 1;
    divide_axis(box, division, level, size < box->function->schedule->bundling.axes[level].cell);
}

void divide_box(const struct box *box, const int64_t *extents, int first_level, int end_level, box_visitor *visit) {
    divide_level(box, &(struct division){extents, end_level, visit}, first_level);
}

int64_t input_anchor(const struct box *bundle) {
    int64_t offset = 0;
    for (int level = 0; level < ROLE_COUNT; level++) {
        const struct patching *axis = &bundle->function->schedule->bundling.axes[level];
        int64_t position = patch_position(axis, bundle->first[level], 0, 0);
        offset += clamp64(position, 0, axis->whole.sizes.input - 1) * axis->whole.input_stride;
    }
    return offset;
}

int64_t output_anchor(const struct box *bundle) {
    int64_t offset = 0;
    for (int level = 0; level < ROLE_COUNT; level++) {
        const struct patching *axis = &bundle->function->schedule->bundling.axes[level];
        offset += max64(0, patch_output(axis, bundle->first[level], 0, 0)) * axis->whole.output_stride;
    }
    return offset;
}

struct address buffer_address(const struct point_buffer *buffer) {
    return moved(address_at(parameter_name(PARAMETER_STAGE)), buffer->start);
}

struct box open_bundle(struct function *function, const struct box *bundle, const struct point_buffer *buffer) {
    struct box box = *bundle;
    box.function = function;
    box.input = moved(address_at(parameter_name(PARAMETER_INPUT)), -input_anchor(bundle));
    box.output = moved(address_at(parameter_name(PARAMETER_OUTPUT)), -output_anchor(bundle));
    box.slot = buffer_address(buffer);
    int64_t stride = buffer->item;
    for (int level = COLUMNS; level >= 0; stride *= box.count[level--]) box.slot_strides[level] = stride;
    return box;
}
