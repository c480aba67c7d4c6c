/* The paths pack their weights in different ways, so the file holds those as the model has them. Unless the caller has
 * a `_pack` to call, the first call packs them into static memory. */
#include "module/dispatcher.h"

#include "cwriter/array.h"
#include "cwriter/fill.h"
#include "cwriter/literals.h"
#include "module/entry_points.h"
#include "module/portable_file.h"
#include "module/unpacking.h"
#include "templates.h"

static struct interface_sizes largest_sizes(const struct paths *paths) {
    struct interface_sizes most = {0};
    for (const struct path *path = paths->list; path < paths->list + paths->count; path++) {
        most.packed = max64(most.packed, path->sizes.packed);
        most.scratch = max64(most.scratch, path->sizes.scratch);
        most.part_scratch = max64(most.part_scratch, path->sizes.part_scratch);
        most.state = max64(most.state, path->sizes.state);
        most.steps = max64(most.steps, path->sizes.steps);
    }
    return most;
}

static bool packs_on_first_call(const struct module_writer *writer) {
    const struct program *program = writer->program;
    if (!program->graph->is_layer) return !writer->options->packs_at_start;
    return has_weights(&layer_kernel(program)->schedule) && !takes_packed(program, writer->options);
}

static void write_paths(struct module_writer *writer, struct paths *paths, const struct entry_points *entries) {
    struct text members = {0}, rows = {0}, *out = &writer->sections.functions;
    for (int i = 0; i < entries->count; i++)
        fill_entry_point(writer, &members, "${result} (*call${suffix})(${path_parameters});", &entries->list[i], NULL);
    for (struct path *path = paths->list; path < paths->list + paths->count; path++) {
        text_printf(out, "#if %s\n", path->condition);
        text_take(out, &path->code);
        text_printf(out, "#endif /* %s */\n\n", path->name.text);
        text_printf(&rows, "#if %s\n    {", path->condition);
        for (int i = 0; i < entries->count; i++)
            text_printf(&rows, "%s%s%s", i ? ", " : "", path->name.text, entries->list[i].suffix);
        text_add(&rows, "},\n#endif\n");
    }
    fill_unit(&writer->unit, &writer->sections.part, template_paths,
              (struct hole[]){{"members", .text = &members}, {"rows", .text = &rows}, {0}});
}

/* Gives the array's name, or "NULL". */
static struct phrase bake_input(struct module_writer *writer, int input, const char *suffix) {
    const struct graph *graph = writer->program->graph;
    int index = layer_kernel(writer->program)->node->inputs.at[input];
    if (index == NO_VALUE) return phrase("NULL");
    const struct value *value = &graph->values[index];
    struct phrase name = phrase("%s_%s", writer->unit.name, suffix);
    struct tensor tensor = {value->shape, value->element_type.type, constant_numbers(graph, index)};
    emit_baked_array(&writer->sections.constants, &writer->unit, name.text, &tensor);
    writer->sizes.baked += value_bytes(value);
    return name;
}

static void bake_file(struct module_writer *writer, struct text *file) {
    struct tensor tensor = {{1, {(int64_t)file->length}}, TYPE_UINT8, file->bytes};
    emit_baked_array(&writer->sections.constants, &writer->unit, phrase("%s_file", writer->unit.name).text, &tensor);
    writer->sizes.baked = (int64_t)file->length;
    text_free(file);
}

/* Gives the call that packs them into `memory`. */
static struct phrase keep_weights(struct module_writer *writer, struct text *file) {
    const char *name = writer->unit.name;
    if (writer->program->graph->is_layer) {
        struct phrase weights = bake_input(writer, WINDOW_WEIGHTS, "weights"),
                      bias = bake_input(writer, WINDOW_BIAS, "bias");
        return phrase("call_pack(%s, %s, memory)", weights.text, bias.text);
    }
    if (writer->options->separates_weights) {
        writer->sizes.packed = (int64_t)file->length;
        return phrase("call_unpack((const unsigned char *)file, memory)");
    }
    bake_file(writer, file);
    return phrase("call_unpack(%s_file, memory)", name);
}

static void write_first_call(struct module_writer *writer, struct text *file) {
    int64_t floats = ceil_div(writer->sizes.packed, 4);
    writer->sizes.packed = 0;
    struct phrase call = keep_weights(writer, file);
    fill_module(writer, &writer->sections.whole, template_first_call,
                (struct hole[]){{"floats", .number = floats}, {"call", .string = call.text}, {0}});
}

static void write_public_entry(struct module_writer *writer, const struct entry_point *entry) {
    struct phrase weights = phrase("%s", "");
    if (entry->role == ROLE_COMPUTES && packs_on_first_call(writer))
        weights = phrase(writer->options->separates_weights ? "packed = %s_packed(packed);"
                                                            : "const void *packed = %s_packed(NULL);",
                         writer->unit.name);
    const struct hole holes[] = {
        {"weights", .string = weights.text}, {"return", .string = *entry->result == 'v' ? "" : "return "}, {0}};
    fill_entry_point(writer, &writer->sections.extras, template_dispatch, entry, holes);
    text_add(&writer->sections.extras, "\n");
}

static bool is_public(const struct module_writer *writer, const struct entry_point *entry) {
    return entry->role != ROLE_UNPACKS_FILE && (entry->role != ROLE_PACKS_LAYER || !packs_on_first_call(writer));
}

static void write_weights_entries(struct module_writer *writer, const struct text *file) {
    if (writer->options->packs_at_start) {
        write_portable_pack(writer, phrase("%s_path()->call_unpack", writer->unit.name).text);
    } else if (writer->options->separates_weights) {
        fill_module(writer, &writer->sections.extras, template_check_portable,
                    (struct hole[]){{"checksum", .number = portable_checksum(file)}, {0}});
    }
}

static void write_sections(struct module_writer *writer, struct paths *paths, struct text *file) {
    const struct options *options = writer->options;
    struct entry_points entries = list_entry_points(writer->program);
    fill_unit(&writer->unit, &writer->sections.memory, template_memory, NULL);
    if (!writer->program->graph->is_layer)
        write_portable_reader(writer, &writer->sections.tables, options->separates_weights);
    write_paths(writer, paths, &entries);
    if (packs_on_first_call(writer)) write_first_call(writer, file);
    for (int i = 0; i < entries.count; i++)
        if (is_public(writer, &entries.list[i])) write_public_entry(writer, &entries.list[i]);
    write_weights_entries(writer, file);
    write_interface(writer);
}

bool write_dispatcher(struct paths *paths, const struct options *options, const struct text *summary,
                      const struct answers *answers, struct source *source, convgen_error *error) {
    struct module_writer writer;
    bool is_layer = paths->program->graph->is_layer;
    *source = (struct source){0};
    bool ok = open_writer(&writer, paths->program, options, error) &&
              (is_layer || emit_portable_file(paths->program->graph, &writer.stored, &source->weights, error)) &&
              (options->separates_weights ||
               check_baked_size((int64_t)source->weights.length, "use --portable-weights", error));
    if (ok) {
        writer.sizes = largest_sizes(paths);
        emit_banner(&writer.sections.banner, options->name, summary);
        write_sections(&writer, paths, &source->weights);
        if (answers) write_self_test(&writer, answers);
        ok = finish_files(&writer, source) || OUT_OF_MEMORY(error);
    }
    close_writer(&writer);
    return ok;
}
