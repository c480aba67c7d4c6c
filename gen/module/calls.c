#include "module/caller.h"

#include "base/identifier.h"
#include "cwriter/unit.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct phrase comment_safe(const char *text) {
    struct phrase clean = phrase("%.80s", text);
    for (char *c = clean.text; *c; c++)
        if (!is_name_character(*c) && !strchr(" ./:;-", *c)) *c = '_';
    return clean;
}

static void list_io(struct text *out, const struct graph *graph, bool inputs, enum tensors_form form) {
    const char *kind = inputs ? "input" : "output";
    int count = inputs ? graph->input_count : graph->output_count;
    for (int i = 0; i < count; i++) {
        enum type type = graph->values[(inputs ? graph->inputs : graph->outputs)[i]].element_type.type;
        if (out->length > 0) text_add(out, ", ");
        if (form <= AS_WRITABLE)
            text_printf(out, "%s%s *", inputs && form == AS_PARAMETERS ? "const " : "", type_in_c(type));
        text_add(out, form == FROM_ARRAYS ? phrase("%ss[%d]", kind, i).text : io_name(kind, i, count).text);
    }
}

bool takes_packed(const struct program *program, const struct options *options) {
    if (!program->graph->is_layer) return options->separates_weights;
    const struct kernel *kernel = layer_kernel(program);
    return packs_at_run_time(&kernel->schedule) &&
           !(options->picks_path && constant_numbers(program->graph, kernel->node->inputs.at[WINDOW_WEIGHTS]));
}

static struct text join_tensors(const struct program *program, bool has_packed, enum tensors_form form) {
    struct text out = {0};
    list_io(&out, program->graph, true, form);
    if (has_packed) text_add(&out, form <= AS_WRITABLE ? ", const void *packed" : ", packed");
    list_io(&out, program->graph, false, form);
    return out;
}

struct text list_tensors(const struct program *program, const struct options *options, enum tensors_form form) {
    return join_tensors(program, takes_packed(program, options), form);
}

struct text list_path_tensors(const struct program *program, enum tensors_form form) {
    return join_tensors(program, !program->graph->is_layer || has_weights(&layer_kernel(program)->schedule), form);
}

/* A kernel that needs scratch has only so many slots of it, and any further parts stay idle. */
static void list_kernel_share(struct caller *caller, const struct step *step, bool in_parts, struct text *arguments) {
    int slots = caller->program->slots;
    struct phrase scratch = step->scratch == NO_BUFFER ? phrase("0") : address_in(caller, step->scratch, 0);
    if (caller->program->graph->is_layer)
        scratch = phrase("(char *)scratch + %" PRId64, caller->program->scratch_bytes);
    if (in_parts && step->scratch != NO_BUFFER && slots > 1)
        phrase_append(&scratch, " + (ptrdiff_t)part * %" PRId64, part_scratch_bytes(&step->kernel->schedule));
    text_printf(arguments, "%s\n", scratch.text);
    caller->uses_busy |= in_parts && step->scratch != NO_BUFFER;
    if (in_parts) text_printf(arguments, "part\n%s\n", step->scratch == NO_BUFFER ? "parts" : "busy");
}

static void emit_call(struct caller *caller, const struct step *step, const char *lead, const char *routine,
                      bool in_parts) {
    bool takes_part = !step->class->outer_loop;
    struct text arguments = list_pointers(caller, step, NULL);
    if (takes_part)
        list_kernel_share(caller, step, in_parts, &arguments);
    else
        list_loop_share(step, in_parts, &arguments);
    struct phrase head = phrase("%s%s%s%s", lead, in_parts && step->scratch != NO_BUFFER ? "if (part < busy) " : "",
                                routine, in_parts && takes_part ? "_part" : "");
    print_list(&caller->out, 0, head.text, &arguments, ";\n");
}

static void declare_bases(struct text *out, const struct caller *caller) {
    const struct program *program = caller->program;
    if (!caller->uses_arena)
        text_add(out, "(void)scratch;\n");
    else if (realigns_arena(program))
        text_printf(out, "char *arena = (char *)scratch + (-(uintptr_t)scratch & %d);\n", CACHE_LINE - 1);
    else
        text_add(out, "char *arena = (char *)scratch;\n");

    if (caller->uses_weights)
        text_add(out, "const char *weights = (const char *)packed;\n");
    else if (caller->options->separates_weights && !program->graph->is_layer)
        text_add(out, "(void)packed;\n");

    if (caller->uses_history)
        text_printf(out,
                    program->graph->is_layer ? "char *history = state ? (char *)state + %" PRId64 " : 0;\n"
                                             : "char *history = (char *)state + %" PRId64 ";\n",
                    program_state_bytes(program) - program->history_bytes);
    else if (keeps_state(program->graph))
        text_add(out, "(void)state;\n");
}

static struct text declare_variables(const struct caller *caller) {
    int slots = caller->program->slots, inputs = caller->program->graph->input_count;
    struct text out = {0};
    declare_bases(&out, caller);
    if (caller->uses_busy) text_printf(&out, "int busy = parts < %d ? parts : %d;\n", slots, slots);
    for (int i = 0; i < inputs; i++)
        if (!caller->uses_input[i]) text_printf(&out, "(void)%s;\n", io_name("input", i, inputs).text);
    return out;
}

static void call_network_steps(struct caller *caller) {
    const struct program *program = caller->program;
    bool in_parts = caller->kind == CALL_STEP_PART;
    if (in_parts && program->group_count > 0) text_add(&caller->out, "(void)parts;\n");
    if (in_parts) text_add(&caller->out, "\nswitch (step) {\n");
    for (int i = 0; i < program->step_count; i++) {
        const struct step *step = &program->steps[i];
        const struct group *group = step->group == NO_GROUP ? NULL : &program->groups[step->group];
        if (group && i < group->last_step) continue;
        text_add(&caller->out, in_parts ? phrase("case %d: ", i).text : "\n");
        text_printf(&caller->out, "/* %s */\n", comment_safe(program->graph->values[step->value].name).text);
        if (group)
            call_group(caller, group);
        else
            emit_call(caller, step, in_parts ? "    " : "", routine_of(caller, i), in_parts);
        if (in_parts) text_add(&caller->out, "    break;\n");
    }
    if (in_parts) text_add(&caller->out, "}\n");
}

static bool is_state(const struct caller *caller, const struct step *step, int ref) {
    return caller->program->buffers[step->refs.at[ref].buffer].kind == BUFFER_STATE;
}

/* From the first element that a map writes to its last. */
static int64_t written_bytes(const struct step *step) {
    const struct tensor_ref *to = &step->refs.at[REF_OUTPUT];
    int64_t elements = 1;
    for (int i = 0; i < step->map.loops.rank; i++) elements += (step->map.loops.sizes[i] - 1) * to->strides[i];
    return elements * type_bytes(to->element_type.type);
}

/* A layer may be given no state. It then has zeros for its history, and keeps none. */
static void call_layer_steps(struct caller *caller) {
    text_add(&caller->out, "\n");
    for (int i = 0; i < caller->program->step_count; i++) {
        const struct step *step = &caller->program->steps[i];
        const struct tensor_ref *to = &step->refs.at[REF_OUTPUT];
        bool reads = is_state(caller, step, REF_FIRST), writes = is_state(caller, step, REF_OUTPUT);
        if (caller->kind == CALL_ADVANCE ? step->kernel != NULL : caller->kind == CALL_LAYER_PART && writes) continue;
        struct phrase name = phrase("%s%s", routine_of(caller, i), step->kernel ? "_joined" : "");
        emit_call(caller, step, reads || writes ? "if (state) " : "", name.text,
                  step->kernel && caller->kind == CALL_LAYER_PART);
        if (reads)
            text_printf(&caller->out, "else %s_MEMSET(%s, %" PRId32 ", %" PRId64 ");\n",
                        upper_case(caller->options->name).text, address_in(caller, to->buffer, 0).text,
                        to->element_type.zero_point, written_bytes(step));
    }
}

struct text emit_calls(const struct program *program, const struct options *options, const struct routines *routines,
                       enum call_kind kind) {
    struct caller caller = {.program = program, .options = options, .routines = routines, .kind = kind};
    (program->graph->is_layer ? call_layer_steps : call_network_steps)(&caller);
    struct text body = declare_variables(&caller);
    text_take(&body, &caller.out);
    return body;
}
