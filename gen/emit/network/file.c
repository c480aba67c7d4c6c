/* Puts the pieces of a network's files together. */
#include "emit/network/file.h"

#include "emit/fill.h"
#include "emit/interface.h"
#include "emit/network/calls.h"
#include "emit/network/weights_file.h"
#include "emit/stream.h"
#include "emit/template.h"
#include "templates.h"

#include <inttypes.h>

enum piece {
    BANNER,
    MEMORY,
    PRELUDE,
    INTERFACE,
    CONSTANTS,
    FUNCTIONS,
    STEP,
    WHOLE,
    EXTRAS,
    SUPPORTED,
    PARAMETERS,
    ARGUMENTS,
    HOSTED_ARGUMENTS,
    PIECE_COUNT
};

struct file {
    const struct program *program;
    const struct options *options;
    struct routines routines;
    struct phrase macro_name;
    struct text pieces[PIECE_COUNT];
};

static const char *piece(const struct file *file, enum piece which) {
    return text_string(&file->pieces[which]);
}

static bool can_push(const struct network *network) {
    return network->streams && network->input_count == 1 && network->output_count == 1;
}

/* It frees `body`. */
static void fill(struct file *file, enum piece to, const char *skeleton, struct text body) {
    const struct program *program = file->program;
    const struct options *options = file->options;
    bool streams = program->network->streams;
    const struct hole holes[] = {{"name", options->name},
                                 {"NAME", file->macro_name.text},
                                 {"host", options->host_name ? options->host_name : ""},
                                 {"tensors", piece(file, PARAMETERS)},
                                 {"arguments", piece(file, ARGUMENTS)},
                                 {"hosted_arguments", piece(file, HOSTED_ARGUMENTS)},
                                 {"state_parameter", streams ? "void *state, " : ""},
                                 {"state", streams ? "state, " : ""},
                                 {"body", text_string(&body)},
                                 {0}};
    const struct number_hole numbers[] = {
        {"steps", program->step_count},
        {"threads", options->threads},

        {"scratch_bytes", program->scratch_bytes},
        {"packed_bytes", options->separates_weights ? program->weights_bytes : 0},
        {"baked_bytes", options->separates_weights ? 0 : program->weights_bytes - WEIGHTS_HEADER_BYTES},
        {0}};
    fill_with_numbers(&file->pieces[to], skeleton, holes, numbers);
    text_add(&file->pieces[to], "\n");
    file->pieces[to].failed |= body.failed;
    text_free(&body);
}

/* Of the target's twins that the routines use, the one that asks the most. */
static const struct target *most_demanding(const struct file *file) {
    const struct target *most = file->options->target;
    for (int i = 0; i < file->routines.count; i++)
        if (file->routines.list[i].target->cpu > most->cpu) most = file->routines.list[i].target;
    return most;
}

static bool is_defined(const struct text *prelude, const struct unit *unit, const struct helper *helper) {
    return mentions(prelude, phrase("#define %s_%s", unit->macro_name.text, helper->suffix).text);
}

static void emit_prelude(struct file *file) {
    struct bare_schedule room;
    const struct target *target = most_demanding(file);
    struct unit unit = {.schedule = make_bare_schedule(&room, target, (struct activation){0}),
                        .name = file->options->name,
                        .macro_name = file->macro_name};
    struct text *prelude = &file->pieces[PRELUDE];
    if (!target->for_tcc) {
        fill_plain(&unit, &file->pieces[MEMORY], template_memory);
        fill_plain(&unit, prelude, target->prelude);
        fill_plain(&unit, &file->pieces[SUPPORTED], target->supported);
    }
    for (int i = 0; i < file->routines.count; i++) {
        const struct routine *routine = &file->routines.list[i];
        unit.schedule = make_bare_schedule(&room, routine->target, (struct activation){0});
        for (const struct helper *helper = routine->target->helpers; helper && helper->suffix; helper++)
            if (is_macro(helper) && !is_defined(prelude, &unit, helper) && uses_helper(&unit, &routine->code, helper))
                fill_plain(&unit, prelude, helper->definition);
    }
}

static void print_end_macros(struct text *out, const struct file *file, const char *kind, const int *ends, int count) {
    for (int i = 0; i < count; i++) {
        const struct value *value = &file->program->network->values[ends[i]];
        struct phrase name = end_name(kind, i, count);
        text_printf(out, "/* %s: %s */\n", name.text, harmless(value->name).text);
        print_tensor_macros(out, phrase("%s_%s", file->macro_name.text, upper_case(name.text).text), &value->shape,
                            &value->coding);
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
                        file->macro_name.text, first + store->start,
                        program->network->values[store->index].coding.zero_point, store->bytes);
    }
    return out;
}

static void emit_streaming(struct file *file) {
    const struct program *program = file->program;
    struct text resets = history_resets(file);
    struct stream_words words = {file->options->name,
                                 file->macro_name.text,
                                 piece(file, PARAMETERS),
                                 piece(file, ARGUMENTS),
                                 file->options->separates_weights,
                                 text_string(&resets),
                                 network_framing(program->network),
                                 program_state_bytes(program),
                                 0};
    fill_stream(&file->pieces[INTERFACE], template_state_prototype, &words);
    fill_stream(&file->pieces[EXTRAS], template_stream_state, &words);
    if (can_push(program->network)) {
        fill_stream(&file->pieces[INTERFACE], template_push_prototype, &words);
        fill_stream(&file->pieces[EXTRAS], template_stream_push, &words);
    }
    file->pieces[EXTRAS].failed |= resets.failed;
    text_free(&resets);
}

static void emit_check(struct file *file, const struct text *weights) {
    struct text header = {0};
    for (int i = 0; i < WEIGHTS_HEADER_WORDS && !weights->failed; i++)
        text_printf(&header, "%s0x%" PRIx32, i ? ", " : "", ((const uint32_t *)weights->bytes)[i]);
    fill(file, INTERFACE, template_check_prototype, (struct text){0});
    fill(file, EXTRAS, template_check, header);
}

static void emit_hosted(struct file *file) {
    const struct network *network = file->program->network;
    fill(file, EXTRAS, template_hosted, (struct text){0});
    if (network->streams) fill(file, EXTRAS, template_hosted_reset, (struct text){0});
    if (can_push(network)) fill(file, EXTRAS, template_hosted_push, (struct text){0});
}

static void emit_entry_points(struct file *file, const struct text *weights) {
    const struct program *program = file->program;
    const struct network *network = program->network;
    const struct options *options = file->options;
    struct text macros = {0};
    file->pieces[PARAMETERS] = list_tensors(program, options, AS_PARAMETERS);
    file->pieces[ARGUMENTS] = list_tensors(program, options, AS_ARGUMENTS);
    file->pieces[HOSTED_ARGUMENTS] = list_tensors(program, options, FROM_ARRAYS);
    print_end_macros(&macros, file, "input", network->inputs, network->input_count);
    print_end_macros(&macros, file, "output", network->outputs, network->output_count);
    fill(file, INTERFACE, template_network_interface, macros);
    fill(file, STEP, template_step, emit_calls(program, options, &file->routines, true));
    if (options->threads > 1)
        fill(file, WHOLE, template_steps_on_threads, (struct text){0});
    else
        fill(file, WHOLE, template_all_steps, emit_calls(program, options, &file->routines, false));
    if (network->streams) emit_streaming(file);
    if (options->host_name)
        emit_hosted(file);
    else if (options->separates_weights)
        emit_check(file, weights);
}

static void assemble(const struct file *file, struct source *source) {
    const struct hole holes[] = {{"NAME", file->macro_name.text},
                                 {"banner", piece(file, BANNER)},
                                 {"interface", piece(file, INTERFACE)},
                                 {"memory", piece(file, MEMORY)},
                                 {"prelude", piece(file, PRELUDE)},
                                 {"constants", piece(file, CONSTANTS)},
                                 {"tables", ""},
                                 {"functions", piece(file, FUNCTIONS)},
                                 {"pack", ""},
                                 {"part", piece(file, STEP)},
                                 {"whole", piece(file, WHOLE)},
                                 {"stream", piece(file, EXTRAS)},
                                 {"supported", piece(file, SUPPORTED)},
                                 {0}};
    fill_template(&source->code, file->options->target->for_tcc ? template_bare : template_kernel, holes);
    fill_template(&source->header, template_header, holes);
}

static bool emit_file(struct file *file, const struct text *summary, struct source *source) {
    const struct options *options = file->options;
    if (!options->host_name) source->weights = emit_weights_file(file->program);
    if (!options->separates_weights) {
        file->pieces[CONSTANTS] = emit_baked_stores(file->program, options, &source->weights);
        text_free(&source->weights);
    }
    emit_banner(&file->pieces[BANNER], options->name, summary);
    emit_prelude(file);
    for (int i = 0; i < file->routines.count; i++) text_take(&file->pieces[FUNCTIONS], &file->routines.list[i].code);
    emit_entry_points(file, &source->weights);
    assemble(file, source);
    bool failed = source->code.failed || source->header.failed || source->weights.failed;
    for (enum piece i = 0; i < PIECE_COUNT; i++) failed |= file->pieces[i].failed;
    return !failed;
}

bool emit_network(const struct program *program, const struct options *options, const struct text *summary,
                  struct source *source, convgen_error *error) {
    struct file file = {.program = program, .options = options, .macro_name = upper_case(options->name)};
    *source = (struct source){0};
    bool ok = emit_routines(program, options, &file.routines, error) &&
              (emit_file(&file, summary, source) || OUT_OF_MEMORY(error));
    routines_free(&file.routines);
    for (enum piece i = 0; i < PIECE_COUNT; i++) text_free(&file.pieces[i]);
    return ok;
}
