/* A tile's start, its loops over the kernel and the input channels, and its end. */
#include "kernel/direct/tile.h"

#include "base/arith.h"
#include "cwriter/activation.h"
#include "kernel/derive.h"
#include "kernel/write/carry.h"
#include "kernel/write/epilogue.h"

#include <inttypes.h>

static void start_sum(struct function *function, const struct tile *tile, const struct cursor *cursor, int sum) {
    const struct schedule *schedule = tile->schedule;
    bool takes_largest = tile->schedule->geometry->reduction == REDUCE_MAX;
    if (packs_bias(schedule) && !reduces_lanes(schedule))
        load_channels(function, tile,
                      moved(cursor->at[PARAMETER_BIAS], tile->reads_raw_inputs ? schedule->packing.corrected_bias : 0),
                      sum, sum);
    else if (computes_integers(schedule->mode))
        set_integer(function, sum, takes_largest ? INT8_MIN : 0);
    else if (takes_largest)
        instruct(function, (struct instruction){.opcode = V_LOWEST, .to = sum});
    else
        set_constant(function, sum, 0);
    if (schedule->choice.lanes == LANES_DOTS) compute(function, V_BEGIN_DOTS, sum, sum, sum);
}

static void start_sums(struct function *function, const struct tile *tile, const struct cursor *cursor) {
    name_registers(function, FOR_SUMS, 0, sum_registers(&tile->shape));
    name_operands(function, tile);
    prefetch_for_tile(function, tile, cursor);
    for (int sum = 0; sum < sum_registers(&tile->shape); sum++) start_sum(function, tile, cursor, sum);
}

/* How many of the tile's pairs of pixel and tap meet an input. */
static int64_t real_taps(const struct tile *tile) {
    if (tile->schedule->choice.staging) return tile->pixels * tile->phase.taps;
    int64_t taps = 0;
    for (int64_t pixel = 0; pixel < tile->pixels; pixel++)
        taps += axis_run(tile->schedule->inner, &tile->phase, tile->first + pixel).taps;
    return taps;
}

static bool is_inside_input(const struct tile *tile) {
    const struct stencil_axis *inner = tile->schedule->inner;
    int64_t last = axis_position(inner, &tile->phase, tile->first + tile->pixels - 1, tile->phase.taps - 1);
    return axis_position(inner, &tile->phase, tile->first, 0) >= 0 && last < inner->sizes.input;
}

/* Whether every tap reads the same pattern as the one before it, a little further on. */
static bool is_regular(const struct tile *tile) {
    return tile->schedule->choice.staging || is_inside_input(tile);
}

static struct reduction_slice bind_slice(struct function *function, struct reduction_slice slice,
                                         const char *input_name, const char *weights_name) {
    slice.input = bind_pointer(function, READ_ONLY, input_name, slice.input);
    if (has_weights(function->schedule)) slice.weights = bind_pointer(function, READ_ONLY, weights_name, slice.weights);
    return slice;
}

/* The terms that one sum gains from a slice. */
static int64_t terms_of(const struct tile *tile, int64_t inputs, int64_t taps) {
    const struct extent *vector = &tile->schedule->vector;
    return ceil_div(inputs, vector->inputs) * ceil_div(taps, vector->taps * tile->shape.partial_sums);
}

/* Taps that no loop covers. In a long sum they are cut into blocks, less those that lie in empty padding. */
static void add_unrolled_taps(struct function *function, const struct tile *tile, struct reduction_slice row) {
    int64_t width = tile->schedule->vector.taps, end = row.first_tap + row.taps;
    int64_t block = max64(1, BLOCK_TERMS / terms_of(tile, row.inputs, 1)) * width;
    while (function->carried && row.taps > block) {
        row.first_tap = max64(row.first_tap, next_live_tap(tile, row.first_tap) / width * width);
        if (row.first_tap >= end) return;
        row.taps = min64(block, end - row.first_tap);
        add_terms(function, tile, &row);
        carry(function);
        row.first_tap += row.taps;
        row.taps = end - row.first_tap;
    }
    add_terms(function, tile, &row);
}

static void reduce_row(struct function *function, const struct tile *tile, struct reduction_slice row) {
    const struct schedule *schedule = tile->schedule;
    const struct stencil_axis *inner = schedule->inner;
    bool is_long = row.taps > LONGEST_UNROLLED_ROW * schedule->vector.taps && is_regular(tile) && !schedule->loopless;
    int64_t pieces = is_long ? row.taps / schedule->piece : 0;
    int64_t terms = terms_of(tile, row.inputs, schedule->piece);
    for (struct summing each = in_blocks(loop_over(function, "piece", pieces), terms); next_summed_trip(&each);) {
        struct reduction_slice piece = row;
        int64_t positions = schedule->piece * inner->spacing;
        piece.taps = schedule->piece;
        piece.input = advanced(row.input, &each.loop, positions / schedule->input.residues * schedule->input.pixel);
        piece.weights = advanced(row.weights, &each.loop, schedule->piece * schedule->packing.next_tap);
        piece = bind_slice(function, piece, "x_piece", "w_piece");
        instruct(function, (struct instruction){.opcode = V_FENCE});
        add_terms(function, tile, &piece);
    }
    row.first_tap = pieces * schedule->piece;
    row.taps -= row.first_tap;
    add_unrolled_taps(function, tile, row);
}

/* A row of weights may start with what makes up for the input's zero point. */
static struct reduction_slice correct_sums(struct function *function, const struct tile *tile,
                                           struct reduction_slice run) {
    for (int sum = 0; sum < tile->shape.accumulators && tile->schedule->packing.correction; sum++) {
        struct corner corner = accumulator_corner(tile, sum);
        instruct(function, (struct instruction){.opcode = V_CORRECT,
                                                .to = sum,
                                                .pointer = run.weights.base,
                                                .offset = run.weights.offset + corner.output * (int64_t)sizeof(int32_t),
                                                .type = run.weights.type});
    }
    if (multiplies_bytes(tile->schedule->mode) || tile->reads_raw_inputs) run.input.zero_point = 0;
    run.weights = moved(run.weights, tile->schedule->packing.correction);
    return run;
}

static struct address running_pointer(struct function *function, const char *name, struct address start) {
    line(function, "const %s *%s = %s;", type_in_c(start.type), name, address_phrase(&start).text);
    start.offset = 0;
    return renamed(start, name);
}

static void reduce_by_running_pointers(struct function *function, const struct tile *tile, struct reduction_slice some,
                                       int64_t trips) {
    const char *macro = function->unit->macro_name.text;
    open_scope(function, "");
    some.input = running_pointer(function, "x", some.input);
    some.weights = running_pointer(function, "w", some.weights);
    for (struct loop loop = loop_over(function, "c", trips); next_trip(&loop);) {
        reduce_row(function, tile, some);
        line(function, "%s_ADVANCE(x, %" PRId64 ");", macro, some.inputs * tile->schedule->input.channel);
        line(function, "%s_ADVANCE(w, %" PRId64 ");", macro, some.inputs * tile->schedule->packing.input);
    }
    close_scope(function);
}

static void reduce_inputs(struct function *function, const struct tile *tile, struct reduction_slice all) {
    const struct schedule *schedule = tile->schedule;
    int64_t step = function->carried && schedule->loopless ? schedule->vector.inputs : schedule->tile.inputs;
    int64_t trips = all.inputs / step > 1 ? all.inputs / step : 0, terms = terms_of(tile, step, all.taps);
    bool runs = trips > 0 && schedule->mode->needs_every_register;
    all.all_inputs = trips == 0;
    struct reduction_slice some = all;
    some.inputs = step;
    if (runs) reduce_by_running_pointers(function, tile, some, trips);
    for (struct summing each = in_blocks(loop_over(function, "c", runs ? 0 : trips), terms); next_summed_trip(&each);) {
        some.input = advanced(all.input, &each.loop, step * schedule->input.channel);
        some.weights = advanced(all.weights, &each.loop, step * schedule->packing.input);
        some = bind_slice(function, some, "x", "w");
        prefetch_for_trip(function, &all, &some, &each.loop, trips);
        reduce_row(function, tile, some);
    }
    all.first_input = trips * step;
    all.inputs -= all.first_input;
    if (all.inputs > 0) reduce_row(function, tile, all);
}

static struct address outer_input(const struct schedule *schedule, const struct cursor *cursor, int level,
                                  const struct loop *loop, struct address input) {
    if (!schedule->loopless) return advanced(input, loop, schedule->input.outer[level]);
    const struct stencil_axis *axis = schedule->outer[level];
    int64_t first = cursor->position[level];
    int64_t distance = axis_source(axis, first + loop->trip * axis->spacing) - axis_source(axis, first);
    return moved(input, distance * axis->input_stride);
}

static void reduce(struct function *function, const struct tile *tile, const struct cursor *cursor, int level,
                   struct reduction_slice slice) {
    static const char *const input_names[] = {"x_image", "x_plane", "x_row", "x_column"};
    static const char *const weights_names[] = {"w_image", "w_plane", "w_row", "w_column"};
    const struct schedule *schedule = tile->schedule;
    if (level == schedule->outer_count) {
        reduce_inputs(function, tile, correct_sums(function, tile, slice));
        if (tile->reads_raw_inputs) add_padding_terms(function, tile, &slice);
        return;
    }
    const struct stencil_axis *axis = schedule->outer[level];
    struct loop loop = loop_over_taps(function, cursor, level);
    if (schedule->unrolls_rows) loop.index = NULL;
    int64_t terms = saturating_mul(terms_of(tile, slice.inputs, slice.taps), taps_from_level(schedule, level + 1));
    for (struct summing each = in_blocks(loop, terms); next_summed_trip(&each);) {
        struct reduction_slice inner_slice = slice;
        if (schedule->unrolls_rows) instruct(function, (struct instruction){.opcode = V_FENCE});
        inner_slice.input = outer_input(schedule, cursor, level, &each.loop, slice.input);
        inner_slice.weights = advanced(slice.weights, &each.loop, axis->tap_step * schedule->packing.outer[level]);
        reduce(function, tile, cursor, level + 1,
               bind_slice(function, inner_slice, input_names[axis->role], weights_names[axis->role]));
    }
}

static bool has_terms(const struct tile *tile, const struct cursor *cursor) {
    for (int level = 0; level < tile->schedule->outer_count; level++)
        if (cursor->taps[level] == 0) return false;
    return real_taps(tile) > 0;
}

/* Neighbouring lanes are added up, and their sums move together into the first half. */
static void combine_pairs(struct function *function, int sum, int spare) {
    struct instruction swap = {.opcode = V_PERMUTE, .to = spare, .a = sum};
    struct instruction gather = {.opcode = V_PERMUTE, .to = sum, .a = sum};
    for (int lane = 0; lane < function->mode->lanes; lane++) {
        swap.indices[lane] = lane ^ 1;
        gather.indices[lane] = 2 * lane % function->mode->lanes;
    }
    instruct(function, swap);
    compute(function, V_ADD, sum, sum, spare);
    instruct(function, gather);
}

static void combine_lanes(struct function *function, const struct tile *tile, const struct cursor *cursor, int sum) {
    int bias = tile->shape.accumulators;
    if (tile->schedule->choice.lanes == LANES_PAIRS)
        combine_pairs(function, sum, bias);
    else
        compute(function, tile->schedule->geometry->reduction == REDUCE_MAX ? V_MAX_LANES : V_SUM_LANES, sum, sum, sum);
    if (!tile->schedule->geometry->has_bias) return;
    load_channels(function, tile, cursor->at[PARAMETER_BIAS], bias, sum);
    compute(function, V_ADD, sum, sum, bias);
}

static struct instruction divisors_of(const struct tile *tile, const struct cursor *cursor, int sum) {
    struct instruction divisors = {.opcode = V_CONSTANT, .to = tile->shape.accumulators};
    int64_t outer = cursor->divisor == VARIES ? 1 : cursor->divisor;
    for (int lane = 0; lane < tile->schedule->mode->lanes; lane++) {
        divisors.values[lane] = (float)(outer * lane_divisor(tile, sum, lane));
        if (divisors.values[lane] != divisors.values[0]) divisors.opcode = V_VALUES;
    }
    return divisors;
}

static bool same_values(const struct instruction *a, const struct instruction *b) {
    for (int lane = 0; lane < MAX_LANES; lane++)
        if (a->values[lane] != b->values[lane]) return false;
    return true;
}

/* A true division, so that the average of equal values is that value. */
static void divide_sums(struct function *function, const struct tile *tile, const struct cursor *cursor) {
    int divisor = tile->shape.accumulators, outer = divisor + 1;
    bool varies = cursor->divisor == VARIES;
    if (varies)
        instruct(function,
                 (struct instruction){.opcode = V_COUNT, .to = outer, .pointer = cursor->at[PARAMETER_DIVISOR].base});
    struct instruction current = {0};
    for (int sum = 0; sum < tile->shape.accumulators; sum++) {
        struct instruction divisors = divisors_of(tile, cursor, sum);
        if (!same_values(&divisors, &current)) {
            current = divisors;
            instruct(function, divisors);
            if (varies) compute(function, V_MUL, divisor, divisor, outer);
        }
        compute(function, V_DIV, sum, sum, divisor);
    }
}

/* The outputs that a sum holds. */
struct outputs {
    int64_t offset, stride, count;
};

static struct outputs outputs_of(const struct tile *tile, int sum) {
    const struct schedule *schedule = tile->schedule;
    int64_t pixel_stride = schedule->inner->output_step * schedule->output.pixel;
    struct corner corner = accumulator_corner(tile, sum);
    return (struct outputs){block_channel(tile, &corner) * schedule->output.channel + corner.pixel * pixel_stride,
                            schedule->vector.pixels > 1 ? pixel_stride : schedule->output.channel,
                            live_channels(tile, &corner) * min64(schedule->vector.pixels, tile->pixels - corner.pixel)};
}

static void store_sums(struct function *function, const struct tile *tile, const struct cursor *cursor, bool whole) {
    for (int sum = 0; sum < tile->shape.accumulators; sum++) {
        struct outputs outputs = outputs_of(tile, sum);
        if ((outputs.count == tile->schedule->mode->lanes) == whole)
            store(function, sum, &cursor->at[PARAMETER_OUTPUT], outputs.offset, outputs.stride, outputs.count);
    }
}

static void add_outputs(struct function *function, const struct tile *tile, const struct cursor *cursor) {
    int addend = tile->shape.accumulators;
    for (int sum = 0; sum < tile->shape.accumulators; sum++) {
        struct outputs outputs = outputs_of(tile, sum);
        struct access access = strided_access(outputs.offset, outputs.stride, outputs.count);
        load(function, addend, &cursor->at[PARAMETER_OUTPUT], &access);
        emit_accumulation(function, sum, sum, addend);
    }
}

static void float_epilogue(struct function *function, const struct tile *tile, const struct cursor *cursor) {
    if (tile->schedule->geometry->reduction == REDUCE_AVERAGE) divide_sums(function, tile, cursor);
    if (accumulates(tile->schedule->geometry)) add_outputs(function, tile, cursor);
    if (is_identity(&tile->schedule->geometry->epilogue)) return; /* as in a product, whatever its unit has */
    for (int sum = 0; sum < tile->shape.accumulators; sum++) activate(function, sum);
}

static void join_partial_sums(struct function *function, const struct tile *tile) {
    enum opcode join = tile->schedule->geometry->reduction == REDUCE_MAX ? V_MAX : V_ADD;
    int sums = tile->shape.accumulators;
    for (int half = sum_registers(&tile->shape) / 2; half >= sums; half /= 2)
        for (int sum = 0; sum < half; sum++) compute(function, join, sum, sum, sum + half);
    if (tile->shape.partial_sums > 1) name_registers(function, FOR_SUMS, 0, sums);
}

static void end_tile(struct function *function, const struct tile *tile, const struct cursor *cursor) {
    int sums = tile->shape.accumulators;
    join_partial_sums(function, tile);
    name_registers(function, FOR_TEMPORARIES, sums, 2);
    for (int sum = 0; sum < sums && reduces_lanes(tile->schedule); sum++) combine_lanes(function, tile, cursor, sum);
    (computes_integers(function->mode) ? integer_epilogue : float_epilogue)(function, tile, cursor);
    store_sums(function, tile, cursor, true);
    store_sums(function, tile, cursor, false);
}

static struct phrase describe(const struct tile *tile) {
    int64_t missing = tile->pixels * tile->phase.taps - real_taps(tile);
    struct phrase text = phrase("A tile of %s by %s", counted(tile->pixels, "pixel").text,
                                counted(tile->groups * tile->outputs, "channel").text);
    if (tile->phase.taps == 0) phrase_append(&text, " that no tap reaches");
    if (missing > 0) phrase_append(&text, " at the edge, less %s outside the input", counted(missing, "tap").text);
    phrase_append(&text, ".");
    return text;
}

static void emit_tile(struct function *function, const struct tile *tile, const struct cursor *cursor) {
    start_sums(function, tile, cursor);
    if (has_terms(tile, cursor)) {
        struct reduction_slice all = {.input = cursor->at[PARAMETER_INPUT],
                                      .weights = cursor->at[PARAMETER_WEIGHTS],
                                      .ahead = cursor->at[PARAMETER_AHEAD],
                                      .inputs = row_inputs(tile->schedule, tile->phase.taps),
                                      .taps = tile->schedule->joins_taps ? 1 : tile->phase.taps};
        blank_line(function);
        begin_long_sums(function, sum_registers(&tile->shape));
        reduce(function, tile, cursor, 0, all);
        end_long_sums(function);
    }
    blank_line(function);
    end_tile(function, tile, cursor);
}

/* An operand of machine code may be any expression, so no address needs a variable. */
void emit_tile_in_place(struct function *function, const struct tile *tile, struct cursor cursor) {
    struct phrase bases[PARAMETER_DIVISOR];
    for (int i = 0; i < PARAMETER_DIVISOR; i++) {
        struct address moving = moved(cursor.at[i], -cursor.at[i].offset);
        if (moving.term_count == 0) continue;
        bases[i] = address_phrase(&moving);
        cursor.at[i] = renamed(cursor.at[i], bases[i].text);
    }
    emit_tile(function, tile, &cursor);
    blank_line(function); /* which prints what still points at `bases` */
}

/* A pool has no weights, so it matters only which inputs each pixel reads, and not with which taps. */
static void add_pool_windows(struct text *key, const struct tile *tile) {
    const struct stencil_axis *inner = tile->schedule->inner;
    for (int64_t pixel = tile->first; pixel < tile->first + tile->pixels; pixel++) {
        struct run run = axis_run(inner, &tile->phase, pixel);
        ADD_NUMBERS(key, axis_position(inner, &tile->phase, pixel, run.skipped) - tile->anchor, run.taps, run.divisor);
    }
}

/* Where a tile stands shows in its code only if it meets an edge. The stage hides that, but for an average's divisors.
 */
static struct text tile_key(const struct tile *tile, const struct cursor *caller) {
    const struct schedule *schedule = tile->schedule;
    int64_t position = axis_position(schedule->inner, &tile->phase, tile->first, 0);
    bool meets_edge = schedule->geometry->reduction == REDUCE_AVERAGE ? !is_inside_input(tile) : !is_regular(tile);
    struct text key = {0};
    ADD_NUMBERS(&key, KIND_TILE, tile->groups, tile->outputs, tile->pixels, tile->phase.taps,
                schedule->prefetching.output_planes ? tile->phase.first_output : 0);
    add_cursor(&key, caller);
    if (next_live_tap(tile, 0) == tile->phase.taps) return key;
    if (!meets_edge)
        ADD_NUMBERS(&key, position - tile->anchor);
    else if (!has_weights(schedule) && meets_empty_padding(schedule) && tile->phase.taps > VERY_LONG_ROW)
        add_pool_windows(&key, tile);
    else
        ADD_NUMBERS(&key, position - tile->anchor, position);
    return key;
}

/* Plain C cannot know how many registers it will have. With few, a tile takes its channels one after the other. */
static void emit_both_bodies(struct function *function, const struct tile *tile, const struct cursor *cursor) {
    const struct schedule *schedule = tile->schedule;
    struct tile narrow = *tile;
    struct cursor one = *cursor;
    narrow.groups = narrow.outputs = 1;
    narrow.shape = shape_tile(schedule, 1, 1, tile->pixels);
    narrow.shape.batch = 1;
    open_scope(function, phrase("if (%s_FEW_REGISTERS)", function->unit->macro_name.text).text);
    for (struct loop loop = loop_over(function, "o", tile->groups * tile->outputs); next_trip(&loop);) {
        static const char *const names[] = HOISTED_NAMES("o");
        const int64_t steps[] = {tile->groups > 1 ? schedule->geometry->group_inputs * schedule->input.channel : 0,
                                 schedule->packing.channel, 1, schedule->output.channel};
        for (enum parameter i = PARAMETER_INPUT; i <= PARAMETER_OUTPUT; i++)
            one.at[i] = bind_pointer(function, i == PARAMETER_OUTPUT ? WRITABLE : READ_ONLY, names[i],
                                     advanced(cursor->at[i], &loop, steps[i]));
        emit_tile(function, &narrow, &one);
    }
    line(function, "return;");
    close_scope(function);
    emit_tile(function, tile, cursor);
}

static bool has_two_bodies(const struct tile *tile) {
    const struct schedule *schedule = tile->schedule;
    return schedule->mode->has_narrow_tiles && has_weights(schedule) && !schedule->loopless &&
           (tile->groups > 1) != (tile->outputs > 1);
}

static bool can_read_raw_inputs(const struct tile *tile, const struct cursor *cursor) {
    for (int level = 0; level < tile->schedule->outer_count; level++)
        if (cursor->taps[level] != axis_taps(tile->schedule->outer[level])) return false;
    return tile->schedule->packing.corrected_bias > 0 && real_taps(tile) > 0;
}

struct callee define_tile(struct unit *unit, const struct tile *tile, const struct cursor *caller) {
    struct text key = tile_key(tile, caller);
    struct callee callee;
    if (find_cached(unit, &key, &callee)) return callee;
    struct function function = begin_function(unit);
    function.schedule = tile->schedule;
    struct cursor cursor = take_parameters(&function, caller);
    struct tile own = *tile;
    own.reads_raw_inputs = can_read_raw_inputs(tile, caller);
    (has_two_bodies(tile) ? emit_both_bodies : emit_tile)(&function, &own, &cursor);
    return add_to_cache(unit, &key, define_function(&function, KIND_TILE, describe(tile).text));
}
