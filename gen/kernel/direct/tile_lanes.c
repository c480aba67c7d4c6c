/* Which element each lane of a tile stands for, and where that element lies. */
#include "base/arith.h"
#include "kernel/direct/tile.h"

int accumulator(const struct tile *tile, int group, int output, int pixel) {
    return (pixel * tile->shape.groups + group) * tile->shape.outputs + output;
}

struct corner accumulator_corner(const struct tile *tile, int sum) {
    const struct tile_shape *shape = &tile->shape;
    const struct extent *vector = &tile->schedule->vector;
    return (struct corner){.output = sum % shape->outputs * vector->outputs,
                           .group = sum / shape->outputs % shape->groups * vector->groups,
                           .pixel = sum / shape->outputs / shape->groups * vector->pixels};
}

void load_channels(struct function *function, const struct tile *tile, struct address row, int to, int sum) {
    struct corner corner = accumulator_corner(tile, sum);
    bool has_channels = lanes_hold_channels(tile->schedule) || tile->schedule->choice.lanes == LANES_PAIRS;
    (has_channels ? load_vector : load_broadcast)(function, to, &row, block_channel(tile, &corner));
}

int64_t lane_divisor(const struct tile *tile, int sum, int lane) {
    int64_t pixel = min64(accumulator_corner(tile, sum).pixel + lane % tile->schedule->vector.pixels, tile->pixels - 1);
    return axis_run(tile->schedule->inner, &tile->phase, tile->first + pixel).divisor;
}

int64_t block_channel(const struct tile *tile, const struct corner *corner) {
    return corner->group * tile->schedule->geometry->group_outputs + corner->output;
}

int64_t live_channels(const struct tile *tile, const struct corner *corner) {
    const struct extent *vector = &tile->schedule->vector;
    return min64(vector->groups, tile->groups - corner->group) * min64(vector->outputs, tile->outputs - corner->output);
}

bool meets_empty_padding(const struct schedule *schedule) {
    return !schedule->choice.staging && schedule->inner->border == BORDER_ZEROS;
}

int64_t next_live_tap(const struct tile *tile, int64_t tap) {
    if (!meets_empty_padding(tile->schedule)) return tap;
    return next_real_tap(tile->schedule->inner, &tile->phase, (struct range){tile->first, tile->pixels}, tap);
}

struct range live_vectors(const struct tile *tile, int64_t tap) {
    const struct schedule *schedule = tile->schedule;
    const struct stencil_axis *inner = schedule->inner;
    if (!meets_empty_padding(schedule)) return (struct range){0, tile->shape.pixels};
    int64_t lowest = axis_position(inner, &tile->phase, tile->first, tap);
    int64_t highest = lowest + (schedule->vector.taps - 1) * inner->spacing;
    int64_t first = clamp64(ceil_div(-highest, inner->input_step), 0, tile->pixels) / schedule->vector.pixels;
    int64_t end = clamp64(ceil_div(inner->sizes.input - lowest, inner->input_step), 0, tile->pixels);
    return (struct range){first, max64(0, ceil_div(end, schedule->vector.pixels) - first)};
}

/* False if the lane has no output of this tile. */
static bool lane_element(const struct tile *tile, int64_t lane, struct corner *element) {
    const struct extent *vector = &tile->schedule->vector;
    bool is_paired = tile->schedule->choice.lanes == LANES_PAIRS;
    if (is_paired) element->input += take_digit(&lane, vector->inputs);
    element->output += take_digit(&lane, vector->outputs);
    element->group += take_digit(&lane, vector->groups);
    element->pixel += take_digit(&lane, vector->pixels);
    if (lanes_hold_channels(tile->schedule) && lane > 0) return false; /* the steps of a dot product are not lanes */
    if (!is_paired) element->input += take_digit(&lane, vector->inputs);
    element->tap += take_digit(&lane, vector->taps);
    return lane == 0 && element->output < tile->outputs && element->group < tile->groups &&
           element->pixel < tile->pixels;
}

/* False if the element adds nothing: it lies in empty padding, or past the end of the reduction. */
static bool element_offset(const struct tile *tile, const struct reduction_slice *slice, const struct corner *element,
                           int64_t *offset) {
    const struct schedule *schedule = tile->schedule;
    const struct tile_view *view = &schedule->input;
    if (element->input >= slice->first_input + slice->inputs || element->tap >= slice->first_tap + slice->taps)
        return false;
    int64_t position = axis_position(schedule->inner, &tile->phase, tile->first + element->pixel, element->tap);
    if (!schedule->choice.staging) {
        position = axis_source(schedule->inner, position);
        if (position < 0) return false;
    }
    int64_t distance = position - tile->anchor;
    int64_t channel = element->group * schedule->geometry->group_inputs + element->input;
    int64_t pixel = view->residues > 1 ? floor_div(distance, view->residues) : distance;
    *offset = channel * view->channel + (distance - pixel * view->residues) * view->residue + pixel * view->pixel;
    return true;
}

/* A zero could win a maximum, so such lanes read the nearest real tap of their own window once more. */
static void repeat_real_taps(const struct tile *tile, const struct corner *corner, struct access *access) {
    const struct reduction_slice row = {.inputs = 1, .taps = tile->phase.taps};
    for (int lane = 0; lane < tile->schedule->mode->lanes; lane++) {
        struct corner element = *corner;
        if (!has_lane(access->zero, lane) || !lane_element(tile, lane, &element)) continue;
        struct run run = axis_run(tile->schedule->inner, &tile->phase, tile->first + element.pixel);
        element.tap = clamp64(element.tap, run.skipped, run.skipped + run.taps - 1);
        int64_t offset = 0;
        if (element_offset(tile, &row, &element, &offset)) add_lane(access, lane, offset);
    }
    access->zero = 0;
}

static void widen_readable(const struct tile *tile, const struct reduction_slice *slice, const struct corner *corner,
                           struct access *access) {
    const struct schedule *schedule = tile->schedule;
    int64_t lanes = schedule->mode->lanes, inputs = schedule->geometry->group_inputs;
    if (schedule->vector.groups > 1 && schedule->input.channel == 1 && slice->all_inputs) {
        /* Every channel of these groups is there, so one plain load can serve each step's permutation. */
        int64_t channels = min64(schedule->vector.groups, tile->groups - corner->group) * inputs;
        if (channels <= lanes) {
            access->low -= corner->input;
            access->high = access->low + channels;
        }
    }
    if (schedule->choice.staging) access->high = max64(access->high, access->low + lanes);
}

struct access input_access(const struct tile *tile, const struct reduction_slice *slice, const struct corner *corner) {
    struct access access = {0};
    for (int lane = 0; lane < tile->schedule->mode->lanes; lane++) {
        struct corner element = *corner;
        int64_t offset = 0;
        if (!lane_element(tile, lane, &element)) continue;
        if (element_offset(tile, slice, &element, &offset))
            add_lane(&access, lane, offset);
        else
            access.zero |= 1U << lane;
    }
    if (!access.live) return access;
    if (tile->schedule->geometry->reduction == REDUCE_MAX) repeat_real_taps(tile, corner, &access);
    widen_readable(tile, slice, corner, &access);
    return access;
}
