/* `_self_test`: it makes up inputs, runs the code, and compares some outputs with what they should be. */
#include "cwriter/array.h"
#include "module/writer.h"
#include "templates.h"

#include <inttypes.h>

static void fill_input(struct text *out, const struct module_writer *writer, int index) {
    const struct graph *graph = writer->program->graph;
    const struct value *value = &graph->values[graph->inputs[index]];
    struct test_range range = test_range_of(&value->element_type);
    struct phrase element = phrase("(int32_t)(seed >> 24)");
    if (range.offset) element = phrase("%s - %" PRId32, element.text, -range.offset);
    if (is_float_type(value->element_type.type))
        element = phrase("(float)(%s) * %s", element.text, float_literal((float)range.factor).text);
    else if (range.factor != 1)
        element = phrase("(%s) * %d", element.text, (int)range.factor);
    const struct hole holes[] = {{"tensor", .string = io_name("input", index, graph->input_count).text},
                                 {"type", .string = type_in_c(value->element_type.type)},
                                 {"count", .number = shape_count(&value->shape)},
                                 {"element", .string = element.text},
                                 {0}};
    fill_template(out, template_self_test_input, holes);
}

static void check_output(struct text *out, struct module_writer *writer, int index, const struct answers *answers) {
    const struct graph *graph = writer->program->graph;
    enum type type = graph->values[graph->outputs[index]].element_type.type;
    struct phrase table = phrase("%s_answers%d", writer->unit.name, index);
    union {
        float reals[TEST_CALLS * MOST_ANSWERS];
        int32_t integers[TEST_CALLS * MOST_ANSWERS];
    } values;
    for (int64_t i = 0; i < TEST_CALLS * answers->count; i++) set_element(&values, type, i, answers->values[i]);
    emit_array(&writer->sections.extras, table.text, &values, type, TEST_CALLS * answers->count);
    struct phrase slack = is_float_type(type) ? float_literal((float)answers->slack) : phrase("%.0f", answers->slack);
    const struct hole holes[] = {{"tensor", .string = io_name("output", index, graph->output_count).text},
                                 {"wide", .string = is_float_type(type) ? "float" : "int64_t"},
                                 {"table", .string = table.text},
                                 {"count", .number = answers->count},
                                 {"spacing", .number = answers->spacing},
                                 {"slack", .string = slack.text},
                                 {0}};
    fill_template(out, template_self_test_output, holes);
}

void write_self_test(struct module_writer *writer, const struct answers *answers) {
    const struct graph *graph = writer->program->graph;
    struct text inputs = {0}, checks = {0}, parameters = list_tensors(writer->program, writer->options, AS_WRITABLE);
    for (int i = 0; i < graph->input_count; i++) fill_input(&inputs, writer, i);
    for (int i = 0; i < graph->output_count; i++) check_output(&checks, writer, i, &answers[i]);
    struct phrase reset = keeps_state(graph) ? phrase("%s_reset(state);", writer->unit.name) : phrase("%s", "");
    const struct hole holes[] = {{"writable_tensors", .string = text_string(&parameters)},
                                 {"calls", .number = TEST_CALLS},
                                 {"reset", .string = reset.text},
                                 {"inputs", .text = &inputs},
                                 {"checks", .text = &checks},
                                 {0}};
    fill_module(writer, &writer->sections.extras, template_self_test, holes);
    fill_module(writer, &writer->sections.interface, template_self_test_prototype, holes);
    writer->sections.extras.failed |= parameters.failed;
    text_free(&parameters);
}
