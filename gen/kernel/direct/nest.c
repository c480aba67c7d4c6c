#include "kernel/direct/nest.h"

#include "base/arith.h"
#include "kernel/direct/span.h"

#include <inttypes.h>

struct nest {
    struct function *function;
    const struct table *tables;
    int64_t *total_work; /* NULL unless the nest is divided into parts */
    bool in_row;         /* the function is a row's own */
    int64_t units;       /* of the chunk */
    int64_t times;       /* how often the loops so far run what is inside them, weighted by `work_factors` */
    struct phrase work_factors, divisor_factors;
    struct cursor cursor;
};

static struct nest within(struct nest nest, const struct loop *loop) {
    if (loop->index) nest.times *= loop->count;
    return nest;
}

static void begin_work(const struct nest *nest) {
    if (nest->total_work) begin_share(nest->function, 0);
}

static void end_work(const struct nest *nest, int64_t pixels) {
    if (!nest->total_work) return;
    end_share(nest->function, nest->units * pixels, nest->work_factors.text);
    *nest->total_work += nest->times * nest->units * pixels;
}

/* tcc inlines nothing itself, and a span may be as short as one tile. */
static void call_span(const struct nest *nest, const struct span *span) {
    struct function *function = nest->function;
    begin_work(nest);
    if (!function->unit->machine.compiler->optimises && (nest->in_row || function->schedule->loopless)) {
        open_scope(function, "");
        emit_span(function, span, nest->cursor);
        close_scope(function);
    } else {
        call(function, define_span(function->unit, span, &nest->cursor), &nest->cursor);
    }
    end_work(nest, span_outputs(function->schedule, span));
}

static void call_spans(const struct nest *row) {
    const struct schedule *schedule = row->function->schedule;
    const struct stencil_axis *inner = schedule->inner;
    for (int64_t first = 0; first < axis_length(inner) && !unit_failed(row->function->unit);) {
        struct span span = span_from(schedule, row->units, first);
        int64_t anchor = schedule->choice.staging == STAGE_PLANE ? 0 : span.anchor;
        struct address input = moved(row->cursor.at[PARAMETER_INPUT], anchor * inner->input_stride);
        struct address output =
            moved(row->cursor.at[PARAMETER_OUTPUT], first * inner->output_step * inner->output_stride);
        for (struct loop loop = loop_over(row->function, "span", span.repeats); next_trip(&loop);) {
            struct nest nest = within(*row, &loop);
            nest.cursor.at[PARAMETER_INPUT] =
                advanced(input, &loop, saturating_mul(span.count * inner->input_step, inner->input_stride));
            nest.cursor.at[PARAMETER_OUTPUT] =
                advanced(output, &loop, span.count * inner->output_step * inner->output_stride);
            call_span(&nest, &span);
        }
        first += span.repeats * span.count;
    }
}

static void call_row(struct nest nest) {
    const struct schedule *schedule = nest.function->schedule;
    nest.cursor.at[PARAMETER_DIVISOR] = indexed(address_at(NULL), nest.divisor_factors.text, 1);
    bool shares_spans = divides_rows(schedule) && (nest.total_work || schedule->machine.compiler->optimises);
    if (schedule->span == axis_length(schedule->inner) || shares_spans) {
        call_spans(&nest);
        return;
    }
    struct function function = begin_function(nest.function->unit);
    struct nest row = {
        .function = &function, .in_row = true, .units = nest.units, .cursor = take_parameters(&function, &nest.cursor)};
    call_spans(&row);
    begin_work(&nest);
    call(nest.function, define_function(&function, KIND_ROW, "A whole row, span by span."), &nest.cursor);
    end_work(&nest, schedule->inner->sizes.output);
}

static void loop_outer(struct nest nest, int level);

static void multiply_divisor(struct nest *nest, int64_t known, const char *factor) {
    int64_t *divisor = &nest->cursor.divisor;
    *divisor = known == VARIES || *divisor == VARIES ? VARIES : *divisor * known;
    if (known != 1) phrase_append(&nest->divisor_factors, "%s%s", nest->divisor_factors.text[0] ? " * " : "", factor);
}

static const char *output_index(const struct stencil_axis *axis) {
    static const char *const names[ROLE_COUNT] = {"n", "z", "y", "x"};
    return names[axis->role];
}

static const char *run_index(const struct stencil_axis *axis) {
    static const char *const names[ROLE_COUNT] = {"image_run", "plane_run", "row_run", "column_run"};
    return names[axis->role];
}

/* The outputs of one run, from the first, at which the cursor stands. */
static void loop_outputs(struct nest run, int level, struct loop loop) {
    const struct stencil_axis *axis = run.function->schedule->outer[level];
    static const char *const names[MAX_OUTER_AXES][4] = {HOISTED_NAMES("0"), HOISTED_NAMES("1"), HOISTED_NAMES("2")};
    if (loop.index) run.cursor = hoisted(run.function, run.cursor, names[level]);
    while (next_trip(&loop)) {
        struct nest nest = loop.bound ? run : within(run, &loop);
        struct address *at = nest.cursor.at;
        if (run.cursor.taps[level] != 0)
            at[PARAMETER_INPUT] = advanced(at[PARAMETER_INPUT], &loop,
                                           axis->input_step * outer_input_stride(run.function->schedule, level));
        at[PARAMETER_OUTPUT] = advanced(at[PARAMETER_OUTPUT], &loop, axis->output_step * axis->output_stride);
        nest.cursor.position[level] += loop.trip * axis->input_step;
        loop_outer(nest, level + 1);
    }
}

static void axis_known_run(struct nest nest, int level, const struct table_line *line) {
    const struct schedule *schedule = nest.function->schedule;
    struct address *at = nest.cursor.at;
    at[PARAMETER_INPUT] = moved(at[PARAMETER_INPUT], line->input);
    at[PARAMETER_WEIGHTS] = moved(at[PARAMETER_WEIGHTS], line->weights);
    at[PARAMETER_OUTPUT] = moved(at[PARAMETER_OUTPUT], line->output);
    nest.cursor.taps[level] = line->run.taps;
    nest.cursor.position[level] = line->position;
    if (stacked_rows(schedule) > 1) nest.cursor.skipped_rows = line->run.skipped;
    if (schedule->geometry->reduction == REDUCE_AVERAGE)
        multiply_divisor(&nest, line->run.divisor, phrase("%" PRId64, line->run.divisor).text);
    loop_outputs(nest, level, loop_over(nest.function, output_index(schedule->outer[level]), line->run.length));
}

static void loop_without_table(const struct nest *nest, int level) {
    const struct schedule *schedule = nest->function->schedule;
    for (int64_t index = 0; index < schedule->outer[level]->phases; index++) {
        struct phase phase = axis_phase(schedule->outer[level], index);
        for (int64_t output = 0; output < phase.outputs && !unit_failed(nest->function->unit);) {
            struct table_line line = table_line(schedule, level, &phase, output);
            bool shares_scope = !schedule->machine.compiler->optimises &&
                                line.run.length < phase.outputs; /* with other runs' variables */
            if (shares_scope) open_scope(nest->function, "");
            axis_known_run(*nest, level, &line);
            if (shares_scope) close_scope(nest->function);
            output += line.run.length;
        }
    }
}

static void loop_table(struct nest nest, int level) {
    const struct table *table = &nest.tables[level];
    const struct stencil_axis *axis = nest.function->schedule->outer[level];
    const char *name = nest.function->unit->name, *run = role_name(axis->role);
    struct phrase count = phrase("%s->count", run), input = phrase("%s->input", run),
                  output = phrase("%s->output", run);
    struct phrase weights = phrase("%s->weights", run), taps = phrase("%s->taps", run);
    struct phrase sources = phrase("%s->sources", run);
    struct address *at = nest.cursor.at;
    at[PARAMETER_INPUT] = indexed(at[PARAMETER_INPUT], input.text, 1);
    at[PARAMETER_WEIGHTS] = indexed(at[PARAMETER_WEIGHTS], weights.text, 1);
    at[PARAMETER_OUTPUT] = indexed(at[PARAMETER_OUTPUT], output.text, 1);
    at[PARAMETER_TAPS + axis->role] = address_at(taps.text);
    at[PARAMETER_SOURCES + axis->role] = address_at(sources.text);
    nest.cursor.taps[level] = table->taps;
    nest.times *= table->work;
    if (table->taps == VARIES) phrase_append(&nest.work_factors, " * %s->work", run);
    struct phrase divisor = table->divisor == VARIES ? phrase("%s->divisor", run) : phrase("%" PRId64, table->divisor);
    multiply_divisor(&nest, table->divisor, divisor.text);

    for (struct loop runs = loop_over(nest.function, run_index(axis), table->lines); next_trip(&runs);) {
        line(nest.function, "const struct %s_%s_run *%s = &%s_%s_runs[%s];", name, run, run, name, run,
             runs.index ? runs.index : "0");
        loop_outputs(nest, level, loop_until(nest.function, output_index(axis), count.text));
    }
}

/* Parts may share a plane's rows, and then each stages it. */
static void stage_plane(struct nest *nest, int level) {
    struct function *function = nest->function;
    const struct stencil_axis *inner = function->schedule->inner;
    struct span span = span_from(function->schedule, nest->units, 0);
    struct cursor cursor = nest->cursor;
    cursor.at[PARAMETER_INPUT] = moved(cursor.at[PARAMETER_INPUT], span.anchor * inner->input_stride);
    for (int i = 0; i <= level; i++) cursor.taps[i] = i < level ? 1 : function->schedule->outer[level]->sizes.input;
    if (nest->total_work) begin_share(function, nest->units * inner->sizes.output * nest->tables[level].work - 1);
    call(function, define_stage(function->unit, &span, &cursor), &cursor);
    if (nest->total_work) close_scope(function);

    /* Both are restrict pointers from here on, so each points at its own part of the scratch. */
    nest->cursor.at[PARAMETER_INPUT] = cursor.at[PARAMETER_STAGE];
    nest->cursor.at[PARAMETER_STAGE] = moved(cursor.at[PARAMETER_STAGE], function->schedule->staged_inputs);
}

static void loop_outer(struct nest nest, int level) {
    if (reads_stage(nest.function->schedule, level)) stage_plane(&nest, level);
    if (level == nest.function->schedule->outer_count)
        call_row(nest);
    else if (nest.tables[level].lines > 0)
        loop_table(nest, level);
    else
        loop_without_table(&nest, level);
}

static void loop_chunks(const struct nest *group) {
    const struct schedule *schedule = group->function->schedule;
    int64_t chunks = schedule->units / schedule->chunk, rest = schedule->units % schedule->chunk;
    int64_t input_channel = schedule->geometry->input.channel;
    for (struct loop loop = loop_over(group->function, "chunk", chunks); next_trip(&loop);) {
        struct nest nest = within(*group, &loop);
        nest.units = schedule->chunk;
        nest.cursor = next_units(schedule, group->cursor, &loop, schedule->chunk, input_channel);
        bool shares_scope = !loop.index && rest > 0 && !schedule->loopless; /* with the last chunk's variables */
        if (shares_scope) open_scope(group->function, "");
        loop_outer(nest, 0);
        if (shares_scope) close_scope(group->function);
    }
    if (rest == 0) return;
    struct nest nest = *group;
    nest.units = rest;
    nest.cursor = next_units(schedule, group->cursor, &(struct loop){.trip = chunks}, schedule->chunk, input_channel);
    loop_outer(nest, 0);
}

static void loop_groups(const struct nest *layer) {
    const struct schedule *schedule = layer->function->schedule;
    const struct geometry *geometry = schedule->geometry;
    int64_t groups = schedule->units_are_groups ? 1 : geometry->groups,
            blocks = ceil_div(schedule->units, schedule->block);
    for (struct loop loop = loop_over(layer->function, "group", groups); next_trip(&loop);) {
        struct nest nest = within(*layer, &loop);
        struct address *at = nest.cursor.at;
        at[PARAMETER_INPUT] = advanced(at[PARAMETER_INPUT], &loop, geometry->group_inputs * geometry->input.channel);
        at[PARAMETER_WEIGHTS] = advanced(at[PARAMETER_WEIGHTS], &loop, blocks * schedule->packing.panel);
        at[PARAMETER_BIAS] = advanced(at[PARAMETER_BIAS], &loop, blocks * schedule->packing.rows);
        at[PARAMETER_OUTPUT] =
            advanced(at[PARAMETER_OUTPUT], &loop, geometry->group_outputs * geometry->output.channel);
        loop_chunks(&nest);
    }
}

struct text emit_nest(struct unit *unit, const struct table *tables, int64_t *total_work) {
    struct function function = begin_function(unit);
    struct nest nest = {.function = &function, .tables = tables, .total_work = total_work, .times = 1};
    nest.cursor = first_cursor(unit->schedule);
    if (total_work) *total_work = 0;
    loop_groups(&nest);
    return end_function(&function);
}
