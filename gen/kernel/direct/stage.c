/* Staging: the copies that give tiles their input, and take their output, in the layout that suits them. */
#include "base/arith.h"
#include "kernel/direct/span.h"
#include "kernel/write/copy.h"

static void fill_stage(struct function *function, struct address to, int64_t count) {
    struct copy fill = {.to = to, .pixels = {count, 0, 1}, .channels = {1, 0, 1}, .fills = true};
    if (count > 0) emit_copy(function, &fill);
}

static void stage_row(struct function *function, const struct span *span, const struct cursor *cursor,
                      struct address from, struct address to) {
    const struct schedule *schedule = function->schedule;
    const struct geometry *geometry = schedule->geometry;
    const struct stencil_axis *inner = schedule->inner;
    const struct tile_view *view = &schedule->input;
    int64_t channels = geometry->group_inputs * (schedule->units_are_groups ? span->units : 1);
    for (int64_t residue = 0; residue < view->residues; residue++) {
        int64_t count = ceil_div(span->window.length - residue, view->residues);
        for (int64_t done = 0; done < count;) {
            int64_t position = span->window.start + residue + done * view->residues;
            struct segment segment = axis_segment(inner, position, view->residues, count - done);
            struct copy copy = {.from = moved(from, (segment.source - span->anchor) * inner->input_stride),
                                .to = moved(to, residue * view->residue + done * view->pixel),
                                .pixels = {segment.count, segment.source_step * inner->input_stride, view->pixel},
                                .channels = {channels, geometry->input.channel, view->channel},
                                .fills = segment.source < 0,
                                .rows =
                                    schedule->choice.staging == STAGE_REDUCED && segment.source >= 0 ? cursor : NULL};
            emit_copy(function, &copy);
            done += segment.count;
        }
    }
    fill_stage(function, moved(to, span->window.length * view->pixel), view->slack);
}

static void stack_pixel(struct function *function, const struct cursor *cursor, struct address from,
                        struct address to) {
    const struct schedule *schedule = function->schedule;
    const struct stencil_axis *rows = schedule->outer[schedule->outer_count - 1];
    int64_t channels = schedule->geometry->group_inputs;
    for (int64_t i = 0; i < schedule->input.pixel; i++) {
        int64_t row = i / channels - cursor->skipped_rows;
        struct copy copy = {
            moved(from, row * rows->spacing * rows->input_stride + i % channels * schedule->geometry->input.channel),
            moved(to, i),
            {1, 0, 1},
            {1, 0, 1},
            .fills = row < 0 || row >= cursor->taps[schedule->outer_count - 1]};
        emit_copy(function, &copy);
    }
}

static void stack_rows(struct function *function, const struct span *span, const struct cursor *cursor) {
    const struct stencil_axis *inner = function->schedule->inner;
    const struct tile_view *view = &function->schedule->input;
    bool has_rows = cursor->taps[function->schedule->outer_count - 1] > 0;
    for (int64_t done = 0; done < span->window.length;) {
        struct segment segment = axis_segment(inner, span->window.start + done, 1, span->window.length - done);
        struct address to = moved(cursor->at[PARAMETER_STAGE], done * view->pixel),
                       from = moved(cursor->at[PARAMETER_INPUT], (segment.source - span->anchor) * inner->input_stride);
        bool copies = segment.source >= 0 && has_rows;
        if (!copies) fill_stage(function, to, segment.count * view->pixel);
        for (struct loop loop = loop_over(function, "x", copies ? segment.count : 0); next_trip(&loop);) {
            struct address column =
                bind_pointer(function, READ_ONLY, "column", advanced(from, &loop, inner->input_stride));
            stack_pixel(function, cursor, column,
                        bind_pointer(function, WRITABLE, "stack", advanced(to, &loop, view->pixel)));
        }
        done += segment.count;
    }
    fill_stage(function, moved(cursor->at[PARAMETER_STAGE], span->window.length * view->pixel), view->slack);
}

static bool reads_input(const struct stencil_axis *inner, const struct range *window) {
    return inner->border != BORDER_ZEROS || (window->start < inner->sizes.input && window->start + window->length > 0);
}

static void stage_rows(struct function *function, const struct span *span, const struct cursor *cursor, int level,
                       struct address from, struct address to) {
    const struct schedule *schedule = function->schedule;
    if (level == schedule->outer_count || schedule->choice.staging == STAGE_REDUCED) {
        if (reads_input(schedule->inner, &span->window)) from = bind_pointer(function, READ_ONLY, "from_row", from);
        stage_row(function, span, cursor, from, bind_pointer(function, WRITABLE, "to_row", to));
        return;
    }
    const struct stencil_axis *axis = schedule->outer[level];
    const char *sources = parameter_name(PARAMETER_SOURCES + (enum parameter)axis->role);
    int64_t spacing = reads_stage(schedule, level) ? 1 : axis->spacing;
    int64_t stride = reads_stage(schedule, level) ? schedule->input.row : schedule->input.outer[level];
    for (struct loop loop = loop_over_taps(function, cursor, level); next_trip(&loop);) {
        struct phrase source = phrase("%s[%s]", sources, loop.index ? loop.index : "0");
        struct address row = has_filled_padding(axis) ? indexed(from, source.text, 1)
                                                      : advanced(from, &loop, spacing * axis->input_stride);
        stage_rows(function, span, cursor, level + 1, row, advanced(to, &loop, stride));
    }
}

struct callee define_stage(struct unit *unit, const struct span *span, const struct cursor *caller) {
    struct function function = begin_function(unit);
    struct cursor cursor = take_parameters(&function, caller);
    if (stacked_rows(unit->schedule) > 1)
        stack_rows(&function, span, &cursor);
    else if (span->window.length > 0)
        stage_rows(&function, span, &cursor, 0, cursor.at[PARAMETER_INPUT], cursor.at[PARAMETER_STAGE]);
    struct phrase comment = phrase("%s %s of each input row to the stage, with any padding that they hold.",
                                   unit->schedule->choice.staging == STAGE_REDUCED ? "Reduces" : "Copies",
                                   counted(span->window.length, "pixel").text);
    return define_function(&function, KIND_STAGE, comment.text);
}

struct callee define_unstage(struct unit *unit, int64_t pixels, int64_t channels, const struct cursor *caller) {
    const struct schedule *schedule = unit->schedule;
    struct function function = begin_function(unit);
    struct cursor cursor = take_parameters(&function, caller);
    struct copy copy = {.from = cursor.at[PARAMETER_STAGE],
                        .to = cursor.at[PARAMETER_OUTPUT],
                        .pixels = {pixels, schedule->output.pixel, 1},
                        .channels = {channels, 1, schedule->geometry->output.channel},
                        .overreads = true};
    emit_copy(&function, &copy);
    struct phrase comment = phrase("Transposes %s by %s from the stage into the output's planes.",
                                   counted(pixels, "pixel").text, counted(channels, "channel").text);
    return define_function(&function, KIND_UNSTAGE, comment.text);
}
