#include "module/writer.h"

#include "cwriter/fill.h"

#include <inttypes.h>

void fill_module(const struct module_writer *writer, struct text *out, const char *skeleton, const struct hole *more) {
    const struct program *program = writer->program;
    const struct graph *graph = program->graph;
    const struct hole holes[] = {{"host", .string = writer->options->host_name},
                                 {"tensors", .string = text_string(&writer->parameters)},
                                 {"arguments", .string = text_string(&writer->arguments)},
                                 {"hosted_arguments", .string = text_string(&writer->hosted_arguments)},
                                 {"input", .string = type_in_c(graph->values[graph->inputs[0]].element_type.type)},
                                 {"output", .string = type_in_c(graph->values[graph->outputs[0]].element_type.type)},
                                 {"state_parameter", .string = keeps_state(graph) ? "void *state, " : ""},
                                 {"state", .string = keeps_state(graph) ? "state, " : ""},
                                 {"steps", .number = program->step_count},
                                 {"threads", .number = writer->options->threads},
                                 {.more = more}};
    fill_unit(&writer->unit, out, skeleton, holes);
    text_add(out, "\n");
}

void fill_caller(const struct module_writer *writer, struct text *out, const char *skeleton, enum call_kind kind) {
    struct text calls = emit_calls(writer->program, writer->options, &writer->routines, kind);
    fill_module(writer, out, skeleton, (struct hole[]){{"body", .text = &calls}, {0}});
}

void print_size_macros(struct text *out, const char *prefix, const struct shape *shape, enum type type) {
    int64_t count = shape_count(shape);
    text_printf(out, "#define %s_SHAPE {%s}\n", prefix, shape_join(shape, ", ").text);
    text_printf(out, "#define %s_COUNT %" PRId64 "\n", prefix, count);
    text_printf(out, "#define %s_BYTES %" PRId64 "\n", prefix, count * type_bytes(type));
}

void print_tensor_macros(struct text *out, struct phrase prefix, const struct shape *shape,
                         const struct element_type *element_type) {
    print_size_macros(out, prefix.text, shape, element_type->type);
    if (is_float_type(element_type->type)) return;
    text_printf(out, "#define %s_SCALE %s\n", prefix.text, float_literal(scale_of(element_type)).text);
    text_printf(out, "#define %s_ZERO_POINT (%" PRId32 ")\n", prefix.text, element_type->zero_point);
}
