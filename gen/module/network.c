/* Writes the sections of a network's files. */
#include "module/network.h"

#include "cwriter/fill.h"
#include "module/calls.h"
#include "module/interface.h"
#include "module/sections.h"
#include "module/stream.h"
#include "module/weights_file.h"
#include "templates.h"

#include <inttypes.h>

struct file {
    const struct program *program;
    const struct options *options;
    struct routines routines;
    struct unit unit; /* has the file's names and target, and no code */
    struct text parameters, arguments, hosted_arguments;
    struct sections sections;
};

static bool can_push(const struct network *network) {
    return network->streams && network->input_count == 1 && network->output_count == 1;
}

/* Adds a blank line after it. `more` may be NULL. */
static void fill(const struct file *file, struct text *out, const char *skeleton, const struct hole *more) {
    const struct program *program = file->program;
    const struct options *options = file->options;
    bool streams = program->network->streams, is_baked = !options->separates_weights;
    const struct hole holes[] = {
        {"host", .string = options->host_name},
        {"tensors", .string = text_string(&file->parameters)},
        {"arguments", .string = text_string(&file->arguments)},
        {"hosted_arguments", .string = text_string(&file->hosted_arguments)},
        {"state_parameter", .string = streams ? "void *state, " : ""},
        {"state", .string = streams ? "state, " : ""},
        {"steps", .number = program->step_count},
        {"threads", .number = options->threads},
        {"scratch_bytes", .number = program->scratch_bytes},
        {"packed_bytes", .number = is_baked ? 0 : program->weights_bytes},
        {"baked_bytes", .number = is_baked ? program->weights_bytes - WEIGHTS_HEADER_BYTES : 0},
        {.more = more}};
    fill_unit(&file->unit, out, skeleton, holes);
    text_add(out, "\n");
}

/* The file asks of the CPU what its most demanding routine does. */
static struct unit begin_file_unit(const struct routines *routines, const struct options *options) {
    struct unit unit = begin_unit(options->machine, options->name);
    for (int i = 0; i < routines->count; i++) {
        const struct routine *routine = &routines->list[i];
        if (computes_integers(routine->mode)) unit.mode = routine->mode;
        unit.has_float_vectors |= routine->has_float_vectors;
    }
    return unit;
}

static bool is_defined(const struct text *prelude, const struct unit *unit, const struct helper *helper) {
    return uses_identifier(prelude, phrase("#define %s_%s", unit->macro_name.text, helper->suffix).text);
}

static void emit_macros(struct file *file, const struct routine *routine) {
    struct unit unit = begin_unit(file->options->machine, file->options->name);
    struct text *prelude = &file->sections.prelude;
    for (const struct helper *helper = unit.machine.isa->helpers; helper && helper->suffix; helper++)
        if (is_macro(helper) && !is_defined(prelude, &unit, helper) && uses_helper(&unit, &routine->code, helper))
            fill_unit(&unit, prelude, helper->definition, NULL);
}

static void print_end_macros(struct text *out, const struct file *file, const char *kind, const int *ends, int count) {
    for (int i = 0; i < count; i++) {
        const struct value *value = &file->program->network->values[ends[i]];
        struct phrase name = end_name(kind, i, count);
        text_printf(out, "/* %s: %s */\n", name.text, comment_safe(value->name).text);
        struct shape shape = at_least_1d(value->shape); /* C has no empty initialiser */
        print_tensor_macros(out, phrase("%s_%s", file->unit.macro_name.text, upper_case(name.text).text), &shape,
                            &value->element_type);
        text_add(out, "\n");
    }
}

static struct text history_resets(const struct file *file) {
    const struct program *program = file->program;
    int64_t first = program_state_bytes(program) - program->history_bytes;
    struct text out = {0};
    for (int i = 0; i < program->store_count; i++) {
        const struct store *store = &program->stores[i];
        if (store->kind == STORE_HISTORY)
            text_printf(&out, "%s_MEMSET((char *)state + %" PRId64 ", %" PRId32 ", %" PRId64 ");\n",
                        file->unit.macro_name.text, first + store->start,
                        program->network->values[store->index].element_type.zero_point, store->bytes);
    }
    return out;
}

static void emit_streaming(struct file *file) {
    const struct program *program = file->program;
    struct text resets = history_resets(file);
    struct stream_words words = {.name = file->options->name,
                                 .macro_name = file->unit.macro_name.text,
                                 .tensors = text_string(&file->parameters),
                                 .arguments = text_string(&file->arguments),
                                 .takes_packed = file->options->separates_weights,
                                 .resets = text_string(&resets),
                                 .framing = network_framing(program->network),
                                 .state_bytes = program_state_bytes(program)};
    fill_stream(&file->sections.interface, template_state_prototype, &words);
    fill_stream(&file->sections.extras, template_stream_state, &words);
    if (can_push(program->network)) {
        fill_stream(&file->sections.interface, template_push_prototype, &words);
        fill_stream(&file->sections.extras, template_stream_push, &words);
    }
    file->sections.extras.failed |= resets.failed;
    text_free(&resets);
}

static void emit_check(struct file *file, const struct text *weights) {
    struct text header = {0};
    for (int i = 0; i < WEIGHTS_HEADER_WORDS && !weights->failed; i++)
        text_printf(&header, "%s0x%" PRIx32, i ? ", " : "", ((const uint32_t *)weights->bytes)[i]);
    fill(file, &file->sections.interface, template_check_prototype, NULL);
    fill(file, &file->sections.extras, template_check, (struct hole[]){{"header", .text = &header}, {0}});
}

static void emit_hosted(struct file *file) {
    const struct network *network = file->program->network;
    fill(file, &file->sections.extras, template_hosted, NULL);
    if (network->streams) fill(file, &file->sections.extras, template_hosted_reset, NULL);
    if (can_push(network)) fill(file, &file->sections.extras, template_hosted_push, NULL);
}

static void emit_network_interface(struct file *file) {
    const struct network *network = file->program->network;
    struct text macros = {0};
    print_end_macros(&macros, file, "input", network->inputs, network->input_count);
    print_end_macros(&macros, file, "output", network->outputs, network->output_count);
    fill(file, &file->sections.interface, template_network_interface,
         (struct hole[]){{"tensor_macros", .text = &macros}, {0}});
}

static void emit_caller(struct file *file, struct text *out, const char *skeleton, bool in_parts) {
    struct text calls = emit_calls(file->program, file->options, &file->routines, in_parts);
    fill(file, out, skeleton, (struct hole[]){{"body", .text = &calls}, {0}});
}

static void emit_entry_points(struct file *file, const struct text *weights) {
    const struct options *options = file->options;
    emit_network_interface(file);
    emit_caller(file, &file->sections.part, template_step, true);
    if (options->threads > 1)
        fill(file, &file->sections.whole, template_steps_on_threads, NULL);
    else
        emit_caller(file, &file->sections.whole, template_all_steps, false);
    if (file->program->network->streams) emit_streaming(file);
    if (options->host_name)
        emit_hosted(file);
    else if (options->separates_weights)
        emit_check(file, weights);
}

static bool emit_files(struct file *file, const struct text *summary, struct source *source) {
    const struct options *options = file->options;
    file->unit = begin_file_unit(&file->routines, options);
    if (!options->separates_weights)
        file->sections.constants = emit_baked_stores(file->program, options);
    else if (!options->host_name)
        source->weights = emit_weights_file(file->program);
    if (options->machine.compiler->has_headers) {
        emit_frame(&file->unit, summary, &file->sections);
        fill_unit(&file->unit, &file->sections.memory, template_memory, NULL);
    }
    for (int i = 0; i < file->routines.count; i++) {
        emit_macros(file, &file->routines.list[i]);
        text_take(&file->sections.functions, &file->routines.list[i].code);
    }
    emit_entry_points(file, &source->weights);
    return assemble(&file->unit, &file->sections, source) && !source->weights.failed && !file->parameters.failed &&
           !file->arguments.failed && !file->hosted_arguments.failed;
}

bool emit_network(const struct program *program, const struct options *options, const struct text *summary,
                  struct source *source, convgen_error *error) {
    struct file file = {.program = program,
                        .options = options,
                        .parameters = list_tensors(program, options, AS_PARAMETERS),
                        .arguments = list_tensors(program, options, AS_ARGUMENTS),
                        .hosted_arguments = list_tensors(program, options, FROM_ARRAYS)};
    *source = (struct source){0};
    bool ok = (options->separates_weights || check_baked_size(program->weights_bytes, "use --weights-file", error)) &&
              emit_routines(program, options, &file.routines, error) &&
              (emit_files(&file, summary, source) || OUT_OF_MEMORY(error));
    routines_free(&file.routines);
    text_free(&file.parameters);
    text_free(&file.arguments);
    text_free(&file.hosted_arguments);
    return ok;
}
