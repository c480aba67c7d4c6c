#include "module/entry_points.h"

#include "cwriter/fill.h"

#include <string.h>

#define PARAMETERS "${list}, ${state_parameter}void *scratch"
#define ARGUMENTS "${list}, ${state}scratch"

static const struct entry_point whole = {"void", "", PARAMETERS, ARGUMENTS, ROLE_COMPUTES};
static const struct entry_point part = {"void", "_part", PARAMETERS ", int part, int parts", ARGUMENTS ", part, parts",
                                        ROLE_COMPUTES};
static const struct entry_point step = {"void", "_step", PARAMETERS ", int step, int part, int parts",
                                        ARGUMENTS ", step, part, parts", ROLE_COMPUTES};
static const struct entry_point push = {"size_t", "_push", PARAMETERS ", size_t frames", ARGUMENTS ", frames",
                                        ROLE_COMPUTES};
static const struct entry_point reset = {"void", "_reset", "void *state", "state", ROLE_OTHER};
static const struct entry_point advance = {"void", "_advance", "const ${input} *input, void *state, void *scratch",
                                           "input, state, scratch", ROLE_OTHER};

static const struct entry_point layer_pack_entry = {"void", "_pack",
                                                    "const ${weight} *weights, const ${bias} *bias, void *packed",
                                                    "weights, bias, packed", ROLE_PACKS_LAYER};
static const struct entry_point supported_entry = {"int", "_supported", "void", "", ROLE_OTHER};
static const struct entry_point unpack_entry = {"void", "_unpack", "const unsigned char *file, char *packed",
                                                "file, packed", ROLE_UNPACKS_FILE};

struct entry_points list_entry_points(const struct program *program) {
    const struct graph *graph = program->graph;
    struct entry_points all = {{supported_entry, whole, graph->is_layer ? part : step}, 3};
    if (keeps_state(graph)) all.list[all.count++] = reset;
    if (can_push(graph)) all.list[all.count++] = push;
    if (graph->is_layer && graph->streams) all.list[all.count++] = advance;
    if (!graph->is_layer) all.list[all.count++] = unpack_entry;
    if (graph->is_layer && has_weights(&layer_kernel(program)->schedule)) all.list[all.count++] = layer_pack_entry;
    return all;
}

static struct text fill_line(const struct module_writer *writer, const char *skeleton, struct text tensors) {
    const struct program *program = writer->program;
    const struct quantization *types =
        program->graph->is_layer ? &layer_kernel(program)->geometry.quantization : &(struct quantization){0};
    struct text line = {0};
    const struct hole holes[] = {{"weight", .string = type_in_c(types->weights.type)},
                                 {"bias", .string = type_in_c(bias_type(types))},
                                 {"list", .text = &tensors},
                                 {0}};
    fill_module(writer, &line, skeleton, holes);
    if (!line.failed) line.bytes[line.length = strcspn(line.bytes, "\n")] = '\0';
    return line;
}

void fill_entry_point(const struct module_writer *writer, struct text *out, const char *skeleton,
                      const struct entry_point *entry, const struct hole *more) {
    const struct program *program = writer->program;
    struct text parameters =
        fill_line(writer, entry->parameters, list_tensors(program, writer->options, AS_PARAMETERS));
    struct text path_parameters = fill_line(writer, entry->parameters, list_path_tensors(program, AS_PARAMETERS));
    struct text passed = fill_line(writer, entry->arguments, list_path_tensors(program, AS_ARGUMENTS));
    const struct hole holes[] = {{"result", .string = entry->result}, {"suffix", .string = entry->suffix},
                                 {"parameters", .text = &parameters}, {"path_parameters", .text = &path_parameters},
                                 {"passed", .text = &passed},         {.more = more}};
    fill_unit(&writer->unit, out, skeleton, holes);
}

void declare_entry_points_static(struct module_writer *writer) {
    struct entry_points all = list_entry_points(writer->program);
    for (int i = 0; i < all.count; i++)
        fill_entry_point(writer, &writer->sections.interface, "static ${result} ${name}${suffix}(${parameters});",
                         &all.list[i], NULL);
    text_add(&writer->sections.interface, "\n");
}
