#include "module/calls.h"

#include "base/identifier.h"
#include "cwriter/unit.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct caller {
    const struct program *program;
    const struct options *options;
    enum call_kind kind;
    struct text out;

    /* What the calls so far have used, and so what must be declared ahead of them. */
    bool uses_arena, uses_weights, uses_history, uses_busy, uses_input[MAX_IO];
};

struct phrase io_name(const char *kind, int index, int count) {
    return count > 1 ? phrase("%s%d", kind, index) : phrase("%s", kind);
}

struct phrase baked_name(const struct options *options, const struct buffer *buffer) {
    return phrase("%s_%s%d", options->name, buffer->kind == BUFFER_WEIGHTS ? "step" : "constant", buffer->index);
}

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
        if (form == AS_PARAMETERS) text_printf(out, "%s%s *", inputs ? "const " : "", type_in_c(type));
        text_add(out, form == FROM_ARRAYS ? phrase("%ss[%d]", kind, i).text : io_name(kind, i, count).text);
    }
}

bool takes_packed(const struct program *program, const struct options *options) {
    return program->graph->is_layer ? packs_at_run_time(&layer_kernel(program)->schedule) : options->separates_weights;
}

struct text list_tensors(const struct program *program, const struct options *options, enum tensors_form form) {
    struct text out = {0};
    list_io(&out, program->graph, true, form);
    if (takes_packed(program, options)) text_add(&out, form == AS_PARAMETERS ? ", const void *packed" : ", packed");
    list_io(&out, program->graph, false, form);
    return out;
}

static const char *use_base(struct caller *caller, enum buffer_kind kind) {
    if (kind == BUFFER_ARENA) {
        caller->uses_arena = true;
        return "arena";
    }
    if (kind == BUFFER_STATE) {
        caller->uses_history = true;
        return "history";
    }
    caller->uses_weights = true;
    return "weights";
}

/* A buffer that repeats another is not written again. */
static const struct buffer *written_buffer(const struct program *program, int index) {
    return &program->buffers[program->buffers[index].original == NO_BUFFER ? index : program->buffers[index].original];
}

static struct phrase address(struct caller *caller, int index, int64_t bytes_on) {
    const struct buffer *buffer = written_buffer(caller->program, index);
    if (buffer->kind == BUFFER_WEIGHTS && !caller->options->separates_weights)
        return phrase("&%s_baked", baked_name(caller->options, buffer).text);
    return phrase("%s + %" PRId64, use_base(caller, buffer->kind), buffer->start + bytes_on);
}

static struct phrase pointer_to(struct caller *caller, const struct tensor_ref *ref) {
    const struct graph *graph = caller->program->graph;
    const struct buffer *buffer = written_buffer(caller->program, ref->buffer);
    struct phrase array;
    if (buffer->kind == BUFFER_INPUT) caller->uses_input[buffer->index] = true;
    if (buffer->kind == BUFFER_INPUT)
        array = io_name("input", buffer->index, graph->input_count);
    else if (buffer->kind == BUFFER_OUTPUT)
        array = io_name("output", buffer->index, graph->output_count);
    else if (buffer->kind == BUFFER_CONSTANT && !caller->options->separates_weights)
        array = baked_name(caller->options, buffer);
    else
        return phrase("(%s%s *)(%s)", buffer->kind == BUFFER_CONSTANT ? "const " : "",
                      type_in_c(ref->element_type.type),
                      address(caller, ref->buffer, ref->offset * type_bytes(ref->element_type.type)).text);
    if (ref->offset) phrase_append(&array, " + %" PRId64, ref->offset);
    return array;
}

/* A kernel that needs scratch has only so many slots of it, and any further parts stay idle. */
static void list_kernel_share(struct caller *caller, const struct step *step, bool in_parts, struct text *arguments) {
    int slots = caller->program->slots;
    struct phrase scratch = step->scratch == NO_BUFFER ? phrase("0") : address(caller, step->scratch, 0);
    if (caller->program->graph->is_layer)
        scratch = phrase("(char *)scratch + %" PRId64, caller->program->scratch_bytes);
    if (in_parts && step->scratch != NO_BUFFER && slots > 1)
        phrase_append(&scratch, " + (ptrdiff_t)part * %" PRId64, part_scratch_bytes(&step->kernel->schedule));
    text_printf(arguments, "%s\n", scratch.text);
    caller->uses_busy |= in_parts && step->scratch != NO_BUFFER;
    if (in_parts) text_printf(arguments, "part\n%s\n", step->scratch == NO_BUFFER ? "parts" : "busy");
}

static void list_loop_share(const struct step *step, bool in_parts, struct text *arguments) {
    int64_t count = step->class->outer_loop(step);
    if (in_parts)
        text_printf(arguments,
                    "(ptrdiff_t)((int64_t)part * %" PRId64 " / parts)\n(ptrdiff_t)((int64_t)(part + 1) * %" PRId64
                    " / parts)\n",
                    count, count);
    else
        text_printf(arguments, "0\n%" PRId64 "\n", count);
}

/* Within a strip that repeats, a pointer may move on each time. */
static void list_pointer(struct caller *caller, const struct step *step, int index, const struct strip_call *call,
                         struct text *arguments) {
    struct tensor_ref ref = step->refs.at[index];
    if (call) ref.offset = call->offsets[index];
    text_add(arguments, pointer_to(caller, &ref).text);
    if (call && call->advances[index]) text_printf(arguments, " + strip * %" PRId64, call->advances[index]);
    text_add(arguments, "\n");
}

/* `call` is NULL unless the step is a portion. */
static struct text list_pointers(struct caller *caller, const struct step *step, const struct strip_call *call) {
    struct text arguments = {0};
    for (int ref = REF_FIRST; ref < step->refs.count; ref++) list_pointer(caller, step, ref, call, &arguments);
    if (step->weights != NO_BUFFER)
        text_printf(&arguments, "%s\n", address(caller, step->weights, 0).text);
    else if (step->kernel && packs_at_run_time(&step->kernel->schedule))
        text_add(&arguments, "packed\n");
    list_pointer(caller, step, REF_OUTPUT, call, &arguments);
    return arguments;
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

static void call_portion(struct caller *caller, const struct routines *routines, const struct strip *strip,
                         struct strip_call call, int indent) {
    const struct program *program = caller->program;
    const struct step *step = &program->steps[call.portion];
    if (strip->repeats == 1) memset(call.advances, 0, sizeof call.advances);
    struct text arguments = list_pointers(caller, step, &call);
    if (step->class->outer_loop) {
        list_loop_share(step, false, &arguments);
    } else if (step->scratch == NO_BUFFER) {
        text_add(&arguments, "0\n");
    } else {
        int64_t slot = program->buffers[step->scratch].bytes / program->groups[step->group].bands;
        text_printf(&arguments, "%s\n", address(caller, step->scratch, strip->band * slot).text);
    }
    struct phrase head = phrase("%*s%s", indent, "", routines->list[routines->of_step[call.portion]].name.text);
    print_list(&caller->out, 0, head.text, &arguments, ";\n");
}

static void call_band(struct caller *caller, const struct routines *routines, const struct group *group, int band,
                      int indent) {
    for (const struct strip *strip = group->strips; strip < group->strips + group->strip_count; strip++) {
        if (strip->band != band) continue;
        bool loops = strip->repeats > 1;
        if (loops)
            text_printf(&caller->out, "%*sfor (ptrdiff_t strip = 0; strip < %" PRId64 "; strip++) {\n", indent, "",
                        strip->repeats);
        for (int i = 0; i < strip->call_count; i++)
            call_portion(caller, routines, strip, group->calls[strip->first_call + i], indent + loops * INDENT);
        if (loops) text_printf(&caller->out, "%*s}\n", indent, "");
    }
}

/* Parts take the bands in turn. */
static void call_group(struct caller *caller, const struct routines *routines, const struct group *group) {
    bool in_parts = caller->kind == CALL_STEP_PART;
    text_printf(&caller->out,
                "%*s/* Steps %d to %d, %s at a time. The rows that they still need move to the front. */\n",
                in_parts * INDENT, "", group->first_step, group->last_step, counted(group->strip_rows, "row").text);
    for (int band = 0; band < group->bands; band++) {
        if (in_parts)
            text_printf(&caller->out, band ? "    if (part == %d %% parts) {\n" : "    if (part == %d) {\n", band);
        call_band(caller, routines, group, band, in_parts * 2 * INDENT);
        if (in_parts) text_add(&caller->out, "    }\n");
    }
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

static void call_network_steps(struct caller *caller, const struct routines *routines) {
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
            call_group(caller, routines, group);
        else
            emit_call(caller, step, in_parts ? "    " : "", routines->list[routines->of_step[i]].name.text, in_parts);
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
static void call_layer_steps(struct caller *caller, const struct routines *routines) {
    text_add(&caller->out, "\n");
    for (int i = 0; i < caller->program->step_count; i++) {
        const struct step *step = &caller->program->steps[i];
        const struct tensor_ref *to = &step->refs.at[REF_OUTPUT];
        bool reads = is_state(caller, step, REF_FIRST), writes = is_state(caller, step, REF_OUTPUT);
        if (caller->kind == CALL_ADVANCE ? step->kernel != NULL : caller->kind == CALL_LAYER_PART && writes) continue;
        struct phrase name =
            phrase("%s%s", routines->list[routines->of_step[i]].name.text, step->kernel ? "_joined" : "");
        emit_call(caller, step, reads || writes ? "if (state) " : "", name.text,
                  step->kernel && caller->kind == CALL_LAYER_PART);
        if (reads)
            text_printf(&caller->out, "else %s_MEMSET(%s, %" PRId32 ", %" PRId64 ");\n",
                        upper_case(caller->options->name).text, address(caller, to->buffer, 0).text,
                        to->element_type.zero_point, written_bytes(step));
    }
}

struct text emit_calls(const struct program *program, const struct options *options, const struct routines *routines,
                       enum call_kind kind) {
    struct caller caller = {.program = program, .options = options, .kind = kind};
    (program->graph->is_layer ? call_layer_steps : call_network_steps)(&caller, routines);
    struct text body = declare_variables(&caller);
    text_take(&body, &caller.out);
    return body;
}
