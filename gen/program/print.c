#include "program/print.h"

#include "base/json.h"
#include "graph/print.h"

#include <inttypes.h>
#include <string.h>

static void print_buffer(struct text *out, const struct program *program, int index, bool is_placed) {
    static const char *const kinds[] = {"arena", "input", "output", "state", "constant", "weights"};
    const struct buffer *buffer = &program->buffers[index];
    if (buffer->kind == BUFFER_ALIAS) return;
    text_printf(out, "b%d: %s, %" PRId64 " bytes", index, buffer->is_scratch ? "scratch" : kinds[buffer->kind],
                buffer->bytes);
    if (is_placed && (program->shares_io || (buffer->kind != BUFFER_INPUT && buffer->kind != BUFFER_OUTPUT)))
        text_printf(out, " at %" PRId64, buffer->start);
    if (buffer->first_step != NO_STEP) text_printf(out, ", steps %d to %d", buffer->first_step, buffer->last_step);
    if (buffer->overlap.input != NO_BUFFER)
        text_printf(out, ", may overlap b%d with a lead of %" PRId64, buffer->overlap.input, buffer->overlap.lead);
    text_add(out, "\n");
}

/* As "b2+16 [64 1]", with the offset and the strides. */
static struct phrase ref_phrase(const struct tensor_ref *ref, int rank) {
    struct shape strides = {.rank = rank};
    struct phrase text = phrase("b%d", ref->buffer);
    memcpy(strides.sizes, ref->strides, sizeof strides.sizes);
    if (ref->offset) phrase_append(&text, "+%" PRId64, ref->offset);
    if (rank) phrase_append(&text, " [%s]", shape_join(&strides, " ").text);
    return text;
}

static void print_layout(struct text *out, const struct program *program) {
    for (int i = 0; i < program->graph->value_count; i++) {
        if (program->value_refs[i].buffer == NO_BUFFER) continue;
        print_value(out, program->graph, i);
        text_printf(out, " in %s\n", ref_phrase(&program->value_refs[i], stored_shape(program, i).rank).text);
    }
}

static void print_homes(struct text *out, const struct program *program) {
    *out = print_graph(program->graph);
    for (int i = 0; program->homes && i < program->graph->value_count; i++)
        if (program->homes[i].concat)
            text_printf(out, "v%d may lie in v%d, from %" PRId64 "\n", i, program->homes[i].concat->outputs.at[0],
                        program->homes[i].start);
}

static void print_step(struct text *out, const struct program *program, int index) {
    const struct step *step = &program->steps[index];
    int rank = step->class == &map_step ? step->map.loops.rank : 0;
    text_printf(out, "%d: %s = %s(", index, ref_phrase(&step->refs.at[REF_OUTPUT], rank).text,
                step->class->describe(step).text);
    for (int ref = REF_FIRST; ref < step->refs.count; ref++)
        text_printf(out, "%s%s", ref > REF_FIRST ? ", " : "", ref_phrase(&step->refs.at[ref], rank).text);
    text_add(out, ")");
    if (rank) text_printf(out, " over %s", shape_phrase(&step->map.loops).text);
    if (step->kernel && step->kernel->schedule.mode)
        text_printf(out, ", %s", algorithm_name(&step->kernel->schedule.choice).text);
    if (step->weights != NO_BUFFER) text_printf(out, ", weights b%d", step->weights);
    if (step->scratch != NO_BUFFER) text_printf(out, ", scratch b%d", step->scratch);
    if (step->group != NO_GROUP)
        text_printf(out, ", %s of group %d", index < program->step_count ? "member" : "portion", step->group);
    text_printf(out, "  %s\n", quote_string(program->graph->values[step->value].name).text);
}

struct text print_program(const struct program *program, bool is_placed) {
    struct text out = {0};
    if (program->buffer_count == 0) print_homes(&out, program);
    for (int i = 0; i < program->buffer_count; i++) print_buffer(&out, program, i, is_placed);
    text_add(&out, "\n");
    if (program->value_refs) print_layout(&out, program);
    for (int i = 0; i < all_steps(program); i++) print_step(&out, program, i);
    return out;
}
