#include "module/unpacking.h"

#include "cwriter/literals.h"
#include "module/portable_file.h"
#include "templates.h"

#include <inttypes.h>

static bool is_packed_by_kernel(const struct buffer *buffer) {
    return buffer->kind == BUFFER_WEIGHTS && buffer->original == NO_BUFFER;
}

static const struct node *node_of(const struct program *program, const struct buffer *weights) {
    return program->steps[weights->index].kernel->node;
}

static int64_t staged_bytes(const struct graph *graph, const struct node *node, int input) {
    return node->inputs.at[input] == NO_VALUE ? 0 : round_up(value_bytes(input_of(graph, node, input)), CACHE_LINE);
}

int64_t unpacked_bytes(const struct program *program) {
    int64_t most = 0;
    for (const struct buffer *buffer = program->buffers; buffer < program->buffers + program->buffer_count; buffer++)
        if (is_packed_by_kernel(buffer))
            most = max64(most, staged_bytes(program->graph, node_of(program, buffer), WINDOW_WEIGHTS) +
                                   staged_bytes(program->graph, node_of(program, buffer), WINDOW_BIAS));
    return round_up(program->weights_bytes, CACHE_LINE) + most;
}

void write_portable_reader(struct module_writer *writer, struct text *out, bool checks) {
    const struct stored_tensors *tensors = &writer->stored;
    struct text table = {0};
    for (int i = 0; i < tensors->count; i++) {
        const struct value *value = &writer->program->graph->values[tensors->values[i]];
        text_printf(&table, "{%" PRId64 ", %d},%s", shape_count(&value->shape),
                    (int)type_bytes(value->element_type.type), i % 8 == 7 || i + 1 == tensors->count ? "\n" : " ");
    }
    if (tensors->count == 0) text_add(&table, "{0, 0}, /* C has no empty arrays */");
    fill_module(writer, out, template_portable_reader, (struct hole[]){{"tensors_table", .text = &table}, {0}});
    const struct hole holes[] = {{"version", .number = PORTABLE_FORMAT_VERSION},
                                 {"fingerprint", .number = tensors->fingerprint},
                                 {"count", .number = tensors->count},
                                 {0}};
    if (checks) fill_module(writer, out, template_portable_check, holes);
}

static const char *reader_name(const struct options *options) {
    return options->outer_name ? options->outer_name : options->name;
}

/* What follows from shapes alone is in the code. */
static void print_expansion(struct module_writer *writer, struct text *out, int value, int64_t start) {
    const struct options *options = writer->options;
    const struct value *own = &writer->program->graph->values[value];
    int place = writer->stored.places[own->constant];
    if (place != NOT_STORED) {
        text_printf(out, "%s_expand(file, %d, packed + %" PRId64 ");\n", reader_name(options), place, start);
        return;
    }
    struct phrase name = phrase("%s_constant%d", options->name, value);
    struct tensor tensor = {own->shape, own->element_type.type, constant_numbers(writer->program->graph, value)};
    emit_baked_array(&writer->sections.constants, &writer->unit, name.text, &tensor);
    text_printf(out, "%s_MEMCPY(packed + %" PRId64 ", %s, %" PRId64 ");\n", writer->unit.macro_name.text, start,
                name.text, value_bytes(own));
}

static void print_packing(struct module_writer *writer, struct text *out, const struct buffer *buffer) {
    const struct program *program = writer->program;
    const struct node *node = node_of(program, buffer);
    int64_t weights = round_up(program->weights_bytes, CACHE_LINE);
    int64_t bias = weights + staged_bytes(program->graph, node, WINDOW_WEIGHTS);
    bool has_bias = node->inputs.at[WINDOW_BIAS] != NO_VALUE;
    print_expansion(writer, out, node->inputs.at[WINDOW_WEIGHTS], weights);
    if (has_bias) print_expansion(writer, out, node->inputs.at[WINDOW_BIAS], bias);
    text_printf(out, "%s(packed + %" PRId64 ", %s, packed + %" PRId64 ");\n",
                writer->routines.list[writer->routines.packer_of_step[buffer->index]].name.text, weights,
                has_bias ? phrase("packed + %" PRId64, bias).text : "NULL", buffer->start);
}

void write_unpack(struct module_writer *writer) {
    const struct program *program = writer->program;
    struct text body = {0};
    for (const struct buffer *buffer = program->buffers; buffer < program->buffers + program->buffer_count; buffer++) {
        if (buffer->kind == BUFFER_CONSTANT && buffer->original == NO_BUFFER)
            print_expansion(writer, &body, buffer->index, buffer->start);
        if (is_packed_by_kernel(buffer)) print_packing(writer, &body, buffer);
    }
    fill_module(writer, &writer->sections.extras, template_unpack,
                (struct hole[]){{"body", .text = &body}, {"reader", .string = reader_name(writer->options)}, {0}});
}

void write_portable_pack(struct module_writer *writer, const char *unpack) {
    fill_module(writer, &writer->sections.extras, template_portable_pack,
                (struct hole[]){{"unpack", .string = unpack}, {0}});
}
