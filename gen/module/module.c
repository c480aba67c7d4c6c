#include "module/module.h"

#include "cwriter/array.h"
#include "cwriter/fill.h"
#include "module/entry_points.h"
#include "module/portable_file.h"
#include "module/weights_file.h"
#include "templates.h"

/* The file asks of the CPU and the compiler what its most demanding routine does. */
static struct unit begin_file_unit(const struct routines *routines, const struct options *options) {
    struct unit unit = begin_unit(routines->count == 1 ? routines->list[0].machine : options->machine, options->name);
    for (int i = 0; i < routines->count; i++) {
        const struct routine *routine = &routines->list[i];
        if (computes_integers(routine->mode)) unit.mode = routine->mode;
        unit.has_float_vectors |= routine->has_float_vectors;
    }
    return unit;
}

static void define_macros(struct module_writer *writer, const struct routine *routine) {
    const struct unit *unit = &writer->unit;
    struct text *prelude = &writer->sections.prelude;
    for (const struct helper *helper = unit->machine.isa->helpers; helper && helper->suffix; helper++)
        if (is_macro(helper) &&
            !uses_identifier(prelude, phrase("#define %s_%s", unit->macro_name.text, helper->suffix).text) &&
            uses_helper(unit, &routine->code, helper))
            fill_unit(unit, prelude, helper->definition, NULL);
}

static void take_routines(struct module_writer *writer) {
    for (struct routine *routine = writer->routines.list; routine < writer->routines.list + writer->routines.count;
         routine++) {
        define_macros(writer, routine);
        text_take(&writer->sections.constants, &routine->baked);
        text_take(&writer->sections.functions, &routine->code);
    }
}

/* The library calls every module through the same few signatures. */
static void write_hosted_entries(struct module_writer *writer) {
    const struct graph *graph = writer->program->graph;
    const struct hole part[] = {{"part", .string = graph->is_layer ? "part" : "step"},
                                {"step", .string = graph->is_layer ? "" : "step, "},
                                {0}};
    fill_module(writer, &writer->sections.extras, template_hosted, part);
    if (keeps_state(graph)) fill_module(writer, &writer->sections.extras, template_hosted_reset, NULL);
    if (can_push(graph)) fill_module(writer, &writer->sections.extras, template_hosted_push, NULL);
}

static bool write_files(struct module_writer *writer, const struct text *summary, const struct answers *answers,
                        struct source *source) {
    const struct program *program = writer->program;
    const struct options *options = writer->options;
    struct sections *sections = &writer->sections;
    bool is_layer = program->graph->is_layer;
    writer->unit = begin_file_unit(&writer->routines, options);
    if (!options->separates_weights)
        sections->constants = emit_baked_buffers(program, options);
    else if (!options->host_name && !options->packs_at_start)
        source->weights = emit_weights_file(program);
    if (options->machine.compiler->has_headers) emit_frame(&writer->unit, summary, sections);
    if (options->machine.compiler->has_headers &&
        (!is_layer || program->graph->streams || takes_packed(program, options)))
        fill_unit(&writer->unit, &sections->memory, template_memory, NULL);
    take_routines(writer);
    if (options->outer_name) declare_entry_points_static(writer);
    write_interface(writer);
    if (is_layer)
        write_layer_entries(writer);
    else
        write_network_entries(writer, &source->weights);
    if (answers) write_self_test(writer, answers);
    if (options->host_name) write_hosted_entries(writer);
    return finish_files(writer, source);
}

bool write_module(const struct program *program, const struct options *options, const struct text *summary,
                  const struct answers *answers, struct source *source, convgen_error *error) {
    struct module_writer writer;
    *source = (struct source){0};
    bool ok = open_writer(&writer, program, options, error) &&
              (options->separates_weights || check_baked_size(program->weights_bytes, "use --weights-file", error)) &&
              (!options->packs_at_start || options->outer_name ||
               emit_portable_file(program->graph, &writer.stored, &source->weights, error)) &&
              emit_routines(program, options, &writer.routines, error);
    writer.sizes = find_sizes(program, options);
    ok = ok && (write_files(&writer, summary, answers, source) || OUT_OF_MEMORY(error));
    close_writer(&writer);
    return ok;
}
