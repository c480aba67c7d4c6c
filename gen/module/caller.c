#include "module/caller.h"

#include <inttypes.h>

struct phrase io_name(const char *kind, int index, int count) {
    return count > 1 ? phrase("%s%d", kind, index) : phrase("%s", kind);
}

struct phrase baked_name(const struct options *options, const struct buffer *buffer) {
    return phrase("%s_%s%d", options->name, buffer->kind == BUFFER_WEIGHTS ? "step" : "constant", buffer->index);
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

struct phrase address_in(struct caller *caller, int index, int64_t bytes_on) {
    const struct buffer *buffer = written_buffer(caller->program, index);
    if (buffer->kind == BUFFER_WEIGHTS && !caller->options->separates_weights)
        return phrase("&%s_baked", baked_name(caller->options, buffer).text);
    return phrase("%s + %" PRId64, use_base(caller, buffer->kind), buffer->start + bytes_on);
}

/* Each buffer is aligned for its type. The way through void tells the compiler so. */
static struct phrase cast_to(enum type type, bool is_constant) {
    const char *qualifier = is_constant ? "const " : "";
    struct phrase cast = phrase("(%s%s *)", qualifier, type_in_c(type));
    if (type_bytes(type) > 1) phrase_append(&cast, "(%svoid *)", qualifier);
    return cast;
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
        return phrase("%s(%s)", cast_to(ref->element_type.type, buffer->kind == BUFFER_CONSTANT).text,
                      address_in(caller, ref->buffer, ref->offset * type_bytes(ref->element_type.type)).text);
    if (ref->offset) phrase_append(&array, " + %" PRId64, ref->offset);
    return array;
}

void list_loop_share(const struct step *step, bool in_parts, struct text *arguments) {
    int64_t count = step->class->outer_loop(step);
    if (in_parts)
        text_printf(arguments,
                    "(ptrdiff_t)((int64_t)part * %" PRId64 " / parts)\n(ptrdiff_t)((int64_t)(part + 1) * %" PRId64
                    " / parts)\n",
                    count, count);
    else
        text_printf(arguments, "0\n%" PRId64 "\n", count);
}

static void list_pointer(struct caller *caller, const struct step *step, int index, const struct portion_places *places,
                         struct text *arguments) {
    struct tensor_ref ref = step->refs.at[index];
    if (places) ref.offset = places->offsets[index];
    text_printf(arguments, "%s%s\n", pointer_to(caller, &ref).text, places ? places->terms[index].text : "");
}

struct text list_pointers(struct caller *caller, const struct step *step, const struct portion_places *places) {
    struct text arguments = {0};
    for (int ref = REF_FIRST; ref < step->refs.count; ref++) list_pointer(caller, step, ref, places, &arguments);
    if (step->weights != NO_BUFFER)
        text_printf(&arguments, "%s\n", address_in(caller, step->weights, 0).text);
    else if (step->kernel && packs_at_run_time(&step->kernel->schedule))
        text_add(&arguments, "packed\n");
    list_pointer(caller, step, REF_OUTPUT, places, &arguments);
    return arguments;
}
