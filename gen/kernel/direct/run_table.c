#include "kernel/direct/run_table.h"

#include "base/format.h"
#include "cwriter/template.h"
#include "templates.h"

#include <inttypes.h>

struct table_line table_line(const struct schedule *schedule, int level, const struct phase *phase, int64_t output) {
    const struct stencil_axis *axis = schedule->outer[level];
    struct table_line line = {.run = axis_run(axis, phase, output)};
    line.output = (phase->first_output + output * axis->output_step) * axis->output_stride;
    if (line.run.taps == 0) return line;
    line.position = axis_position(axis, phase, output, line.run.skipped);
    line.input = axis_source(axis, line.position) * outer_input_stride(schedule, level);
    line.weights = (phase->first_tap + line.run.skipped * axis->tap_step) * schedule->packing.outer[level];
    return line;
}

/* Starting and storing an output costs about a quarter of one row of taps. */
static int64_t work_of(const struct run *run) {
    return 4 * run->taps + 1;
}

struct runs {
    const struct stencil_axis *axis;
    struct phase phase;
    int64_t index, output;
    struct run run;
};

static bool next_run(struct runs *runs) {
    runs->output += runs->run.length;
    if (runs->output == runs->phase.outputs) {
        if (runs->index == runs->axis->phases) return false;
        runs->phase = axis_phase(runs->axis, runs->index++);
        runs->output = 0;
    }
    runs->run = axis_run(runs->axis, &runs->phase, runs->output);
    return true;
}

static struct table survey(const struct stencil_axis *axis) {
    struct table table = {0};
    for (struct runs runs = {.axis = axis}; next_run(&runs) && table.lines < MAX_CODE_BYTES / 8; table.lines++) {
        table.taps = table.lines == 0 || table.taps == runs.run.taps ? runs.run.taps : VARIES;
        table.divisor = table.lines == 0 || table.divisor == runs.run.divisor ? runs.run.divisor : VARIES;
        table.work += runs.run.length * work_of(&runs.run);
    }
    if (table.taps != VARIES) table.work = axis->sizes.output;
    return table;
}

static void print_line(struct text *out, const struct schedule *schedule, const struct stencil_axis *axis,
                       const struct table *table, const struct table_line *line) {
    text_printf(out, "{%" PRId64 ", %" PRId64 ", %" PRId64, line->run.length, line->input, line->output);
    if (has_weights(schedule)) text_printf(out, ", %" PRId64, line->weights);
    if (table->taps == VARIES) text_printf(out, ", %" PRId64 ", %" PRId64, line->run.taps, work_of(&line->run));
    if (table->divisor == VARIES) text_printf(out, ", %" PRId64, line->run.divisor);
    for (int64_t tap = 0; tap < line->run.taps && has_filled_padding(axis); tap++) {
        int64_t source = axis_source(axis, line->position + tap * axis->spacing) * axis->input_stride;
        text_add(out, tap ? ", " : ", {");
        text_add(out, numeral(source - line->input).text);
    }
    text_add(out, has_filled_padding(axis) ? "}},\n" : "},\n");
}

static void print_columns(struct text *out, const struct schedule *schedule, const struct stencil_axis *axis,
                          const struct table *table) {
    if (has_weights(schedule)) text_add(out, "ptrdiff_t weights;       /* where their first tap's weights are */\n");
    if (table->taps == VARIES)
        text_add(out, "ptrdiff_t taps;          /* that meet the input */\n"
                      "ptrdiff_t work;          /* relative, for dividing the layer into parts */\n");
    if (table->divisor == VARIES) text_add(out, "ptrdiff_t divisor;       /* this axis's factor in the average */\n");
    if (has_filled_padding(axis))
        text_printf(out, "ptrdiff_t sources[%" PRId64 "];    /* each tap's input, from the first */\n",
                    axis->sizes.kernel);
}

static void print_table(struct unit *unit, int level, const struct table *table) {
    const struct schedule *schedule = unit->schedule;
    const struct stencil_axis *axis = schedule->outer[level];
    struct text columns = {0}, lines = {0};
    print_columns(&columns, schedule, axis, table);
    for (struct runs runs = {.axis = axis}; next_run(&runs) && !unit_failed(unit) && !lines.failed;) {
        struct table_line line = table_line(schedule, level, &runs.phase, runs.output);
        print_line(&lines, schedule, axis, table, &line);
        check_length(unit, &lines);
    }
    const struct hole holes[] = {{"name", .string = unit->name},
                                 {"role", .string = role_name(axis->role)},
                                 {"columns", .text = &columns},
                                 {"lines", .text = &lines},
                                 {0}};
    fill_template(&unit->tables, template_table, holes);
    text_add(&unit->tables, "\n");
}

struct table define_table(struct unit *unit, int level) {
    const struct schedule *schedule = unit->schedule;
    const struct stencil_axis *axis = schedule->outer[level];
    struct table table = survey(axis);
    if (schedule->geometry->reduction != REDUCE_AVERAGE) table.divisor = 1;
    if (schedule->spells_out_runs || (table.lines == 1 && !has_filled_padding(axis))) table.lines = 0;
    if (table.lines == 0) table.work = axis->sizes.output;
    if (table.lines > 0) print_table(unit, level, &table);
    return table;
}
