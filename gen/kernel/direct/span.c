#include "kernel/direct/span.h"

#include "base/arith.h"
#include "kernel/direct/tile.h"

/* The first input that an output reads, which moves in step along a run. If it reads none, the nearest. */
static int64_t first_source(const struct stencil_axis *axis, const struct phase *phase, int64_t output) {
    int64_t position = axis_position(axis, phase, output, axis_run(axis, phase, output).skipped);
    return clamp64(position, 0, axis->sizes.input - 1);
}

/* Spans repeat for as long as every phase stays in its run, and what is staged stays inside the input or
 * inside empty padding. */
static int64_t count_repeats(const struct schedule *schedule, const struct span *span) {
    const struct stencil_axis *inner = schedule->inner;
    int64_t steady = inner->sizes.output / inner->output_step - span->first;
    for (int64_t index = 0; index < inner->phases && steady > 0; index++) {
        struct phase phase = axis_phase(inner, index);
        steady = min64(steady, axis_run(inner, &phase, span->first).length);
    }
    int64_t repeats = max64(1, steady / span->count);
    if (!schedule->choice.staging || span->window.length == 0) return repeats;
    int64_t start = span->window.start, end = start + span->window.length;
    bool is_empty = inner->border == BORDER_ZEROS && (end <= 0 || start >= inner->sizes.input);
    if (is_empty && start > 0) return repeats;
    int64_t room = is_empty ? -end : inner->sizes.input - end;
    if (!is_empty && (start < 0 || room < 0)) return 1;
    return min64(repeats, room / (span->count * inner->input_step) + 1);
}

static int64_t span_anchor(const struct schedule *schedule, const struct span *span) {
    const struct stencil_axis *inner = schedule->inner;
    for (int64_t index = 0; index < inner->phases && !schedule->choice.staging; index++) {
        struct phase phase = axis_phase(inner, index);
        if (axis_run(inner, &phase, span->first).taps > 0) return first_source(inner, &phase, span->first);
    }
    return clamp64(span->window.start, 0, inner->sizes.input - 1);
}

struct span span_from(const struct schedule *schedule, int64_t units, int64_t first) {
    const struct stencil_axis *inner = schedule->inner;
    struct span span = {.units = units, .first = first, .count = min64(schedule->span, axis_length(inner) - first)};
    span.window = span_inputs(inner, first, span.count);
    span.anchor = span_anchor(schedule, &span);
    span.repeats = count_repeats(schedule, &span);
    return span;
}

int64_t span_outputs(const struct schedule *schedule, const struct span *span) {
    const struct stencil_axis *inner = schedule->inner;
    return min64(span->count * inner->output_step, inner->sizes.output - span->first * inner->output_step);
}

struct cursor next_units(const struct schedule *schedule, struct cursor cursor, const struct loop *loop, int64_t units,
                         int64_t input_channel) {
    const struct geometry *geometry = schedule->geometry;
    int64_t blocks = units / schedule->block;
    int64_t inputs = schedule->units_are_groups ? units * geometry->group_inputs : 0;
    int64_t outputs = schedule->units_are_groups ? units * geometry->group_outputs : units;
    struct address *at = cursor.at;
    at[PARAMETER_INPUT] = advanced(at[PARAMETER_INPUT], loop, inputs * input_channel);
    at[PARAMETER_WEIGHTS] = advanced(at[PARAMETER_WEIGHTS], loop, blocks * schedule->packing.panel);
    at[PARAMETER_BIAS] = advanced(at[PARAMETER_BIAS], loop, blocks * schedule->packing.rows);
    at[PARAMETER_OUTPUT] = advanced(at[PARAMETER_OUTPUT], loop, outputs * geometry->output.channel);
    return cursor;
}

/* Points the tile, and a cursor that stood at the start of the span, at the tile's first input, tap and output. */
static struct cursor anchor_tile(struct tile *tile, const struct span *span, struct cursor cursor) {
    const struct schedule *schedule = tile->schedule;
    const struct stencil_axis *inner = schedule->inner;
    int64_t position = axis_position(inner, &tile->phase, tile->first, 0), residues = schedule->input.residues;
    int64_t start = schedule->choice.staging ? span->window.start : span->anchor;
    tile->anchor = schedule->choice.staging ? position - floor_mod(position - start, residues)
                                            : first_source(inner, &tile->phase, tile->first);
    int64_t output = tile->phase.first_output + (tile->first - span->first) * inner->output_step;
    struct address *at = cursor.at;
    at[PARAMETER_INPUT] = moved(at[PARAMETER_INPUT], (tile->anchor - start) / residues * schedule->input.pixel);
    at[PARAMETER_WEIGHTS] = moved(at[PARAMETER_WEIGHTS], phase_weights(schedule, tile->phase.first_tap));
    at[PARAMETER_DESTINATION] = moved(at[PARAMETER_DESTINATION], output);
    at[PARAMETER_OUTPUT] = moved(at[PARAMETER_OUTPUT], output * schedule->output.pixel);
    return cursor;
}

/* How many tiles from this one on have the same code. In the stage, edges show only in an average's divisors. */
static int64_t equal_tiles(const struct tile *tile) {
    const struct schedule *schedule = tile->schedule;
    if (schedule->choice.staging && schedule->geometry->reduction != REDUCE_AVERAGE) return INT64_MAX;
    return max64(1, axis_run(schedule->inner, &tile->phase, tile->first).length / tile->pixels);
}

static int64_t prefetched_weights(const struct schedule *schedule) {
    return schedule->prefetching.share * schedule->geometry->group_inputs;
}

/* Moves the cursor on by one tile for each trip. The input's step can be too large only where there is no next tile. */
static struct cursor next_tile(const struct tile *tile, struct cursor cursor, const struct loop *loop) {
    const struct schedule *schedule = tile->schedule;
    int64_t inputs = tile->pixels * schedule->inner->input_step / schedule->input.residues;
    int64_t outputs = tile->pixels * schedule->inner->output_step;
    struct address *at = cursor.at;
    at[PARAMETER_INPUT] = advanced(at[PARAMETER_INPUT], loop, saturating_mul(inputs, schedule->input.pixel));
    at[PARAMETER_OUTPUT] = advanced(at[PARAMETER_OUTPUT], loop, outputs * schedule->output.pixel);
    at[PARAMETER_DESTINATION] = advanced(at[PARAMETER_DESTINATION], loop, outputs);
    at[PARAMETER_AHEAD] = advanced(at[PARAMETER_AHEAD], loop, prefetched_weights(schedule));
    return cursor;
}

static void call_tiles(struct function *function, struct tile tile, const struct span *span,
                       const struct cursor *block) {
    const struct schedule *schedule = function->schedule;
    int64_t end = min64(span->first + span->count, tile.phase.outputs);
    struct address ahead = block->at[PARAMETER_WEIGHTS];
    for (tile.first = span->first; tile.first < end && !unit_failed(function->unit);) {
        struct tiling tiling = next_tiles(schedule, end - tile.first);
        tile.pixels = tiling.pixels;
        tile.shape = shape_tile(schedule, tile.groups, tile.outputs, tile.pixels);
        int64_t count = min64(tiling.count, equal_tiles(&tile));
        struct cursor first = anchor_tile(&tile, span, *block);
        bool in_place = inlines_tile(schedule, &tile.shape, tile.phase.taps);
        struct callee callee = in_place ? (struct callee){0} : define_tile(function->unit, &tile, &first);
        first.at[PARAMETER_AHEAD] = ahead;
        for (struct loop loop = loop_over(function, "i", count); next_trip(&loop);) {
            struct cursor cursor = next_tile(&tile, first, &loop);
            if (in_place)
                emit_tile_in_place(function, &tile, cursor);
            else
                call(function, callee, &cursor);
        }
        ahead = moved(ahead, count * prefetched_weights(schedule));
        tile.first += count * tile.pixels;
    }
}

/* It follows the staged input, whose integers may be of another type. That needs a variable, in a scope of its own. */
static struct address open_output_stage(struct function *function, const struct cursor *block) {
    const struct schedule *schedule = function->schedule;
    int64_t inputs = schedule->choice.staging == STAGE_PLANE ? 0 : schedule->staged_inputs;
    struct address staged = moved(block->at[PARAMETER_STAGE], inputs);
    if (!computes_integers(schedule->mode)) return staged;
    const char *type = type_in_c(schedule->output.type);
    open_scope(function, "");
    line(function, "%s *staged = (%s *)(void *)(%s);", type, type, address_phrase(&staged).text);
    return (struct address){.base = "staged", .type = schedule->output.type};
}

static void call_block(struct function *function, const struct span *span, int64_t units, const struct cursor *block) {
    const struct schedule *schedule = function->schedule;
    struct tile tile = {.schedule = schedule,
                        .groups = schedule->units_are_groups ? units : 1,
                        .outputs = schedule->units_are_groups ? schedule->tile.outputs : units};
    struct cursor cursor = *block;
    cursor.at[PARAMETER_DESTINATION] = block->at[PARAMETER_OUTPUT];
    if (schedule->stages_output) cursor.at[PARAMETER_OUTPUT] = open_output_stage(function, block);
    for (int64_t index = 0; index < schedule->inner->phases && !unit_failed(function->unit); index++) {
        tile.phase = axis_phase(schedule->inner, index);
        call_tiles(function, tile, span, &cursor);
    }
    if (!schedule->stages_output) return;
    cursor.at[PARAMETER_STAGE] = cursor.at[PARAMETER_OUTPUT];
    cursor.at[PARAMETER_OUTPUT] = block->at[PARAMETER_OUTPUT];
    call(function, define_unstage(function->unit, span_outputs(schedule, span), tile.groups * tile.outputs, &cursor),
         &cursor);
    if (computes_integers(schedule->mode)) close_scope(function);
}

void emit_span(struct function *function, const struct span *span, struct cursor cursor) {
    const struct schedule *schedule = function->schedule;
    if (schedule->choice.staging && schedule->choice.staging != STAGE_PLANE) {
        call(function, define_stage(function->unit, span, &cursor), &cursor);
        cursor.at[PARAMETER_INPUT] = cursor.at[PARAMETER_STAGE];
    }
    bool has_one_row = schedule->choice.staging == STAGE_REDUCED || schedule->choice.staging == STAGE_STACKED;
    for (int level = 0; level < schedule->outer_count && has_one_row; level++) cursor.taps[level] = 1;
    cursor.skipped_rows = 0;
    static const char *const names[] = HOISTED_NAMES("span");
    if (span->units > schedule->block || span->count > schedule->tile.pixels) cursor = hoisted(function, cursor, names);
    int64_t blocks = span->units / schedule->block, rest = span->units % schedule->block;
    for (struct loop loop = loop_over(function, "block", blocks); next_trip(&loop);) {
        struct cursor block = next_units(schedule, cursor, &loop, schedule->block, schedule->input.channel);
        call_block(function, span, schedule->block, &block);
    }
    if (rest > 0) {
        struct loop past = {.trip = blocks};
        struct cursor block = next_units(schedule, cursor, &past, schedule->block, schedule->input.channel);
        call_block(function, span, rest, &block);
    }
}

struct callee define_span(struct unit *unit, const struct span *span, const struct cursor *caller) {
    const struct schedule *schedule = unit->schedule;
    struct text key = {0};
    ADD_NUMBERS(&key, KIND_SPAN, span->units, span->first);
    add_cursor(&key, caller);
    struct callee callee;
    if (find_cached(unit, &key, &callee)) return callee;
    struct function function = begin_function(unit);
    emit_span(&function, span, take_parameters(&function, caller));
    int64_t channels = span->units * (schedule->units_are_groups ? schedule->tile.outputs : 1);
    struct phrase comment = phrase("A span of %s by %s.", counted(span_outputs(schedule, span), "pixel").text,
                                   counted(channels, "channel").text);
    return add_to_cache(unit, &key, define_function(&function, KIND_SPAN, comment.text));
}
