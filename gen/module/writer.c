#include "module/writer.h"

#include "cwriter/fill.h"

bool open_writer(struct module_writer *writer, const struct program *program, const struct options *options,
                 convgen_error *error) {
    *writer = (struct module_writer){.program = program,
                                     .options = options,
                                     .unit = begin_unit(options->machine, options->name),
                                     .parameters = list_tensors(program, options, AS_PARAMETERS),
                                     .arguments = list_tensors(program, options, AS_ARGUMENTS),
                                     .hosted_arguments = list_tensors(program, options, FROM_ARRAYS)};
    bool is_portable = options->packs_at_start || (options->picks_path && !program->graph->is_layer);
    return !is_portable || list_stored_tensors(program->graph, &writer->stored) || OUT_OF_MEMORY(error);
}

void close_writer(struct module_writer *writer) {
    routines_free(&writer->routines);
    free_stored_tensors(&writer->stored);
    text_free(&writer->parameters);
    text_free(&writer->arguments);
    text_free(&writer->hosted_arguments);
}

bool finish_files(struct module_writer *writer, struct source *source) {
    source->baked_bytes = writer->sizes.baked;
    return assemble(&writer->unit, &writer->sections, source) && !source->weights.failed &&
           !writer->parameters.failed && !writer->arguments.failed && !writer->hosted_arguments.failed;
}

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
                                 {"steps", .number = writer->sizes.steps},
                                 {"threads", .number = writer->options->threads},
                                 {.more = more}};
    fill_unit(&writer->unit, out, skeleton, holes);
    text_add(out, "\n");
}

void fill_caller(const struct module_writer *writer, struct text *out, const char *skeleton, enum call_kind kind) {
    struct text calls = emit_calls(writer->program, writer->options, &writer->routines, kind);
    fill_module(writer, out, skeleton, (struct hole[]){{"body", .text = &calls}, {0}});
}
