#include "module/calls.h"

#include "cwriter/unit.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct caller {
    const struct program *program;
    const struct options *options;
    struct text out;

    /* What the calls so far have used, and so what must be declared ahead of them. */
    bool uses_arena, uses_weights, uses_history, uses_busy;
    bool *uses_input;
};

struct phrase end_name(const char *kind, int index, int count) {
    return count > 1 ? phrase("%s%d", kind, index) : phrase("%s", kind);
}

struct phrase baked_name(const struct options *options, const struct store *store) {
    return phrase("%s_%s%d", options->name, store->kind == STORE_WEIGHTS ? "step" : "constant", store->index);
}

struct phrase comment_safe(const char *text) {
    struct phrase clean = phrase("%.80s", text);
    for (char *c = clean.text; *c; c++)
        if (!is_name_character(*c) && !strchr(" ./:;-", *c)) *c = '_';
    return clean;
}

static void list_ends(struct text *out, const struct network *network, bool inputs, enum tensors_form form) {
    const char *kind = inputs ? "input" : "output";
    int count = inputs ? network->input_count : network->output_count;
    for (int i = 0; i < count; i++) {
        enum type type = network->values[(inputs ? network->inputs : network->outputs)[i]].element_type.type;
        if (out->length > 0) text_add(out, ", ");
        if (form == AS_PARAMETERS) text_printf(out, "%s%s *", inputs ? "const " : "", type_in_c(type));
        text_add(out, form == FROM_ARRAYS ? phrase("%ss[%d]", kind, i).text : end_name(kind, i, count).text);
    }
}

struct text list_tensors(const struct program *program, const struct options *options, enum tensors_form form) {
    struct text out = {0};
    list_ends(&out, program->network, true, form);
    if (options->separates_weights) text_add(&out, form == AS_PARAMETERS ? ", const void *packed" : ", packed");
    list_ends(&out, program->network, false, form);
    return out;
}

static const char *use_base(struct caller *caller, enum store_kind kind) {
    if (kind == STORE_ARENA) {
        caller->uses_arena = true;
        return "arena";
    }
    if (kind == STORE_HISTORY) {
        caller->uses_history = true;
        return "history";
    }
    caller->uses_weights = true;
    return "weights";
}

/* A store that repeats another is not written again. */
static const struct store *written_store(const struct program *program, int index) {
    return &program->stores[program->stores[index].original == NO_STORE ? index : program->stores[index].original];
}

static struct phrase address(struct caller *caller, int index, int64_t bytes_on) {
    const struct store *store = written_store(caller->program, index);
    if (store->kind == STORE_WEIGHTS && !caller->options->separates_weights)
        return phrase("&%s_baked", baked_name(caller->options, store).text);
    return phrase("%s + %" PRId64, use_base(caller, store->kind), store->start + bytes_on);
}

static struct phrase pointer_to(struct caller *caller, const struct site *site) {
    const struct network *network = caller->program->network;
    const struct store *store = written_store(caller->program, site->store);
    struct phrase array;
    if (store->kind == STORE_INPUT) caller->uses_input[store->index] = true;
    if (store->kind == STORE_INPUT)
        array = end_name("input", store->index, network->input_count);
    else if (store->kind == STORE_OUTPUT)
        array = end_name("output", store->index, network->output_count);
    else if (store->kind == STORE_CONSTANT && !caller->options->separates_weights)
        array = baked_name(caller->options, store);
    else
        return phrase("(%s%s *)(%s)", store->kind == STORE_CONSTANT ? "const " : "", type_in_c(site->element_type.type),
                      address(caller, site->store, site->offset * type_bytes(site->element_type.type)).text);
    if (site->offset) phrase_append(&array, " + %" PRId64, site->offset);
    return array;
}

/* A kernel that needs scratch has only so many slots of it, and any further parts stay idle. */
static void list_kernel_share(struct caller *caller, const struct step *step, bool in_parts, struct text *arguments) {
    int slots = caller->program->slots;
    struct phrase scratch = step->scratch == NO_STORE ? phrase("0") : address(caller, step->scratch, 0);
    if (in_parts && step->scratch != NO_STORE && slots > 1)
        phrase_append(&scratch, " + (ptrdiff_t)part * %" PRId64, part_scratch_bytes(&step->kernel->schedule));
    text_printf(arguments, "%s\n", scratch.text);
    caller->uses_busy |= in_parts && step->scratch != NO_STORE;
    if (in_parts) text_printf(arguments, "part\n%s\n", step->scratch == NO_STORE ? "parts" : "busy");
}

static void list_map_share(const struct step *step, bool in_parts, struct text *arguments) {
    int64_t count = step->map.loops.sizes[0];
    if (in_parts)
        text_printf(arguments,
                    "(ptrdiff_t)((int64_t)part * %" PRId64 " / parts)\n(ptrdiff_t)((int64_t)(part + 1) * %" PRId64
                    " / parts)\n",
                    count, count);
    else
        text_printf(arguments, "0\n%" PRId64 "\n", count);
}

static void emit_call(struct caller *caller, const struct step *step, const char *routine, bool in_parts) {
    struct text arguments = {0};
    for (int site = MAP_FIRST; site < map_sites(&step->map); site++)
        text_printf(&arguments, "%s\n", pointer_to(caller, &step->map.sites[site]).text);
    if (step->weights != NO_STORE) text_printf(&arguments, "%s\n", address(caller, step->weights, 0).text);
    text_printf(&arguments, "%s\n", pointer_to(caller, &step->map.sites[MAP_OUTPUT]).text);
    if (step->kernel)
        list_kernel_share(caller, step, in_parts, &arguments);
    else
        list_map_share(step, in_parts, &arguments);
    struct phrase head =
        phrase("%s%s%s%s", in_parts ? "    " : "", in_parts && step->scratch != NO_STORE ? "if (part < busy) " : "",
               routine, in_parts && step->kernel ? "_part" : "");
    print_list(&caller->out, 0, head.text, &arguments, ";\n");
}

static void declare_bases(struct text *out, const struct caller *caller) {
    const struct program *program = caller->program;
    if (!caller->uses_arena)
        text_add(out, "(void)scratch;\n");
    else if (program->alignment == CACHE_LINE)
        text_printf(out, "char *arena = (char *)scratch + (-(uintptr_t)scratch & %d);\n", CACHE_LINE - 1);
    else
        text_add(out, "char *arena = (char *)scratch;\n");

    if (caller->uses_weights)
        text_add(out, "const char *weights = (const char *)packed;\n");
    else if (caller->options->separates_weights)
        text_add(out, "(void)packed;\n");

    if (caller->uses_history)
        text_printf(out, "char *history = (char *)state + %" PRId64 ";\n",
                    program_state_bytes(program) - program->history_bytes);
    else if (program->network->streams)
        text_add(out, "(void)state;\n");
}

static struct text declare_variables(const struct caller *caller) {
    int slots = caller->program->slots, inputs = caller->program->network->input_count;
    struct text out = {0};
    declare_bases(&out, caller);
    if (caller->uses_busy) text_printf(&out, "int busy = parts < %d ? parts : %d;\n", slots, slots);
    for (int i = 0; i < inputs; i++)
        if (!caller->uses_input[i]) text_printf(&out, "(void)%s;\n", end_name("input", i, inputs).text);
    return out;
}

static void call_steps(struct caller *caller, const struct routines *routines, bool in_parts) {
    const struct program *program = caller->program;
    if (in_parts) text_add(&caller->out, "\nswitch (step) {\n");
    for (int i = 0; i < program->step_count; i++) {
        const struct step *step = &program->steps[i];
        text_add(&caller->out, in_parts ? phrase("case %d: ", i).text : "\n");
        text_printf(&caller->out, "/* %s */\n", comment_safe(program->network->values[step->value].name).text);
        emit_call(caller, step, routines->list[routines->of_step[i]].name.text, in_parts);
        if (in_parts) text_add(&caller->out, "    break;\n");
    }
    if (in_parts) text_add(&caller->out, "}\n");
}

struct text emit_calls(const struct program *program, const struct options *options, const struct routines *routines,
                       bool in_parts) {
    struct caller caller = {.program = program, .options = options};
    caller.uses_input = calloc((size_t)program->network->input_count + 1, sizeof *caller.uses_input);
    if (!caller.uses_input) return (struct text){.failed = true};
    call_steps(&caller, routines, in_parts);
    struct text body = declare_variables(&caller);
    text_take(&body, &caller.out);
    free(caller.uses_input);
    return body;
}
