#include "kernel/write/cursor.h"

#include "cwriter/unit.h"

#include <inttypes.h>

_Static_assert((int)PARAMETER_COUNT <= MAX_PARAMETERS, "a function needs room for the type of each");

static const char *const parameter_names[PARAMETER_COUNT] = {
    "input",  "weights", "bias", "output",  "stage",         "destination",   "ahead",       "divisor",
    "images", "planes",  "rows", "columns", "image_sources", "plane_sources", "row_sources", "column_sources",
};

const char *parameter_name(enum parameter parameter) {
    return parameter_names[parameter];
}

/* Given a `restrict` input, clang keeps what it has loaded across a V_FENCE, and spills sums to do so. Where the CPU is
 * small or the code is plain C, the hint is worth more than that. */
struct phrase parameter_type(const struct machine *machine, enum parameter parameter, enum type type) {
    bool has_fences = machine->isa->for_floats.features && !machine->cpu->is_small;
    if (parameter < PARAMETER_OUTPUT && has_fences) return phrase("const %s *", type_in_c(type));
    if (parameter >= PARAMETER_SOURCES) return phrase("const ptrdiff_t *");
    if (parameter >= PARAMETER_DIVISOR) return phrase("ptrdiff_t ");
    if (parameter >= PARAMETER_DESTINATION) return phrase("const %s *", type_in_c(type));
    return phrase("%s%s *restrict ", parameter >= PARAMETER_OUTPUT ? "" : "const ", type_in_c(type));
}

struct cursor inside(const struct cursor *caller) {
    struct cursor cursor = *caller;
    for (enum parameter parameter = 0; parameter < PARAMETER_COUNT; parameter++) {
        cursor.at[parameter] = renamed(caller->at[parameter], parameter_name(parameter));
        cursor.at[parameter].offset = 0;
        cursor.at[parameter].origin = caller->at[parameter].origin + caller->at[parameter].offset;
    }
    return cursor;
}

struct cursor first_cursor(const struct schedule *schedule) {
    const struct geometry *geometry = schedule->geometry;
    const struct quantization *types = &geometry->quantization;
    const struct packing *packing = &schedule->packing;
    struct cursor cursor = {.divisor = 1};
    cursor.at[PARAMETER_INPUT] = (struct address){.type = types->input.type, .zero_point = input_zero_point(geometry)};
    cursor.at[PARAMETER_WEIGHTS] = (struct address){.type = packing->type,
                                                    .zero_point = packing->zero_point,
                                                    .origin = packing->first_panel * 4 / type_bytes(packing->type)};
    cursor.at[PARAMETER_BIAS] = (struct address){.type = bias_type(types)};
    cursor.at[PARAMETER_OUTPUT] = (struct address){.type = types->output.type};
    cursor.at[PARAMETER_STAGE] =
        (struct address){.type = schedule->input.type, .zero_point = schedule->input.zero_point};
    return inside(&cursor);
}

struct cursor take_parameters(struct function *function, const struct cursor *caller) {
    for (enum parameter i = 0; i < PARAMETER_COUNT; i++) function->types[i] = caller->at[i].type;
    return inside(caller);
}

struct cursor hoisted(struct function *function, struct cursor cursor, const char *const names[4]) {
    if (function->unit->machine.compiler->optimises) return cursor;
    const bool exists[] = {true, has_weights(function->schedule), packs_bias(function->schedule), true};
    for (enum parameter i = PARAMETER_INPUT; i <= PARAMETER_OUTPUT; i++)
        if (exists[i])
            cursor.at[i] = bind_pointer(function, i == PARAMETER_OUTPUT ? WRITABLE : READ_ONLY, names[i], cursor.at[i]);
    return cursor;
}

struct loop loop_over_taps(struct function *function, const struct cursor *cursor, int level) {
    enum role role = function->schedule->outer[level]->role;
    if (cursor->taps[level] != VARIES) return loop_over(function, role_name(role), cursor->taps[level]);
    return loop_until(function, role_name(role), parameter_name(PARAMETER_TAPS + (enum parameter)role));
}

void begin_share(struct function *function, int64_t reach) {
    struct phrase end = reach ? phrase("done + (int64_t)parts * %" PRId64, reach) : phrase("done");
    open_scope(function, phrase("if (first <= %s && done < last)", end.text).text);
}

void end_share(struct function *function, int64_t work, const char *factors) {
    close_scope(function);
    line(function, "done += (int64_t)parts * %" PRId64 "%s;", work, factors);
}
