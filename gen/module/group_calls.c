/* The calls of a group's portions: spelt out strip by strip, or where that would be long, driven by a table. */
#include "cwriter/array.h"
#include "module/caller.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void call_portion(struct caller *caller, int portion, const struct portion_places *places, int band,
                         struct phrase lead) {
    const struct program *program = caller->program;
    const struct step *step = &program->steps[portion];
    struct text arguments = list_pointers(caller, step, places);
    if (step->class->outer_loop) {
        list_loop_share(step, false, &arguments);
    } else if (step->scratch == NO_BUFFER) {
        text_add(&arguments, "0\n");
    } else {
        int64_t slot = program->buffers[step->scratch].bytes / program->groups[step->group].bands;
        text_printf(&arguments, "%s\n", address_in(caller, step->scratch, band * slot).text);
    }
    print_list(&caller->out, 0, phrase("%s%s", lead.text, routine_of(caller, portion)).text, &arguments, ";\n");
}

static void call_strip(struct caller *caller, const struct group *group, const struct strip *strip, int indent) {
    bool loops = strip->repeats > 1;
    if (loops)
        text_printf(&caller->out, "%*sfor (ptrdiff_t strip = 0; strip < %" PRId64 "; strip++) {\n", indent, "",
                    strip->repeats);
    for (int i = 0; i < strip->call_count; i++) {
        const struct strip_call *call = &group->calls[strip->first_call + i];
        struct portion_places places = {.offsets = {0}};
        for (int ref = 0; ref < MAX_REFS; ref++) {
            places.offsets[ref] = call->offsets[ref];
            if (loops && call->advances[ref]) places.terms[ref] = phrase(" + strip * %" PRId64, call->advances[ref]);
        }
        call_portion(caller, call->portion, &places, strip->band, phrase("%*s", indent + loops * INDENT, ""));
    }
    if (loops) text_printf(&caller->out, "%*s}\n", indent, "");
}

/* The offsets that a portion's refs take, over all of its calls. Those that vary have columns in the table. */
struct offset_ranges {
    bool is_called;
    int64_t least[MAX_REFS], most[MAX_REFS];
};

struct call_table {
    const struct group *group;
    struct offset_ranges *ranges; /* of each portion */
    int first_portion, portions, columns;
    int64_t lines, largest;
};

static void note_call(struct call_table *table, const struct strip_call *call, int64_t repeat) {
    struct offset_ranges *own = &table->ranges[call->portion - table->first_portion];
    int columns = 1;
    for (int ref = 0; ref < MAX_REFS; ref++) {
        int64_t offset = call->offsets[ref] + repeat * call->advances[ref];
        own->least[ref] = own->is_called ? min64(own->least[ref], offset) : offset;
        own->most[ref] = own->is_called ? max64(own->most[ref], offset) : offset;
        columns += own->most[ref] > own->least[ref];
        table->largest = max64(table->largest, own->most[ref] - own->least[ref]);
    }
    own->is_called = true;
    table->columns = (int)max64(table->columns, columns);
}

static void measure_table(struct call_table *table) {
    const struct group *group = table->group;
    for (const struct strip *strip = group->strips; strip < group->strips + group->strip_count; strip++) {
        table->lines += strip->repeats * strip->call_count;
        for (int i = 0; i < strip->call_count; i++) {
            note_call(table, &group->calls[strip->first_call + i], 0);
            note_call(table, &group->calls[strip->first_call + i], strip->repeats - 1);
        }
    }
}

static void fill_line(const struct call_table *table, const struct strip_call *call, int64_t repeat, int32_t *line) {
    const struct offset_ranges *own = &table->ranges[ *line++ = call->portion - table->first_portion];
    for (int ref = 0; ref < MAX_REFS; ref++)
        if (own->most[ref] > own->least[ref])
            *line++ = (int32_t)(call->offsets[ref] + repeat * call->advances[ref] - own->least[ref]);
}

static void print_table(struct text *out, const struct call_table *table, int indent) {
    const struct group *group = table->group;
    int32_t *entries = calloc((size_t)(table->lines * table->columns) + 1, sizeof *entries);
    int64_t lines = 0;
    out->failed |= !entries;
    for (const struct strip *strip = group->strips; entries && strip < group->strips + group->strip_count; strip++)
        for (int64_t i = 0; i < strip->repeats * strip->call_count; i++)
            fill_line(table, &group->calls[strip->first_call + i % strip->call_count], i / strip->call_count,
                      entries + lines++ * table->columns);
    struct text values = initialisers(entries, TYPE_INT32, lines * table->columns);
    text_printf(out, "%*sstatic const %s calls[%" PRId64 "] = {\n", indent, "",
                table->largest > UINT16_MAX ? "uint32_t" : "uint16_t", lines * table->columns);
    for (const char *rest = text_string(&values); *rest; rest += strspn(rest, "\n")) {
        int length = (int)strcspn(rest, "\n");
        text_printf(out, "%*s%.*s\n", indent + INDENT, "", length, rest);
        rest += length;
    }
    text_printf(out, "%*s};\n", indent, "");
    out->failed |= values.failed;
    text_free(&values);
    free(entries);
}

static void print_case(struct caller *caller, const struct call_table *table, int number, int indent) {
    const struct offset_ranges *own = &table->ranges[number];
    struct portion_places places = {.offsets = {0}};
    for (int ref = 0, column = 1; ref < MAX_REFS; ref++) {
        places.offsets[ref] = own->least[ref];
        if (own->most[ref] > own->least[ref]) places.terms[ref] = phrase(" + call[%d]", column++);
    }
    call_portion(caller, table->first_portion + number, &places, 0, phrase("%*scase %d: ", indent, "", number));
    text_printf(&caller->out, "%*sbreak;\n", indent + INDENT, "");
}

static void call_by_table(struct caller *caller, const struct group *group, int indent) {
    struct call_table table = {group, .first_portion = group->calls[0].portion};
    for (int i = 0; i < group->call_count; i++)
        table.portions = (int)max64(table.portions, group->calls[i].portion - table.first_portion + 1);
    table.ranges = calloc((size_t)table.portions + 1, sizeof *table.ranges);
    caller->out.failed |= !table.ranges;
    if (!table.ranges) return;
    measure_table(&table);
    text_printf(&caller->out, "%*s/* Each call has %d entries: its case, and then the offsets that vary. */\n", indent,
                "", table.columns);
    print_table(&caller->out, &table, indent);
    text_printf(&caller->out,
                "%*sfor (const %s *call = calls; call < calls + %" PRId64 "; call += %d) {\n%*sswitch (call[0]) {\n",
                indent, "", table.largest > UINT16_MAX ? "uint32_t" : "uint16_t", table.lines * table.columns,
                table.columns, indent + INDENT, "");
    for (int i = 0; i < table.portions; i++) print_case(caller, &table, i, indent + INDENT);
    text_printf(&caller->out, "%*s}\n%*s}\n", indent + INDENT, "", indent, "");
    free(table.ranges);
}

/* Parts take the bands in turn. */
void call_group(struct caller *caller, const struct group *group) {
    enum { MOST_SPELT_CALLS = 32 };
    bool in_parts = caller->kind == CALL_STEP_PART, has_table = group->is_paced && group->call_count > MOST_SPELT_CALLS;
    int outer = in_parts * INDENT, inner = outer + (in_parts || has_table) * INDENT;
    text_printf(&caller->out,
                "%*s/* Steps %d to %d, %s at a time. The rows that they still need move to the front. */\n", outer, "",
                group->first_step, group->last_step, counted(group->strip_rows, "row").text);
    for (int band = 0; band < group->bands; band++) {
        if (in_parts) text_printf(&caller->out, band ? "    if (part == %d %% parts) " : "    if (part == %d) ", band);
        if (inner > outer) text_add(&caller->out, "{\n");
        if (has_table) call_by_table(caller, group, inner);
        for (const struct strip *strip = group->strips; strip < group->strips + group->strip_count; strip++)
            if (!has_table && strip->band == band) call_strip(caller, group, strip, inner);
        if (inner > outer) text_printf(&caller->out, "%*s}\n", outer, "");
    }
}
