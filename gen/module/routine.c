#include "module/routine.h"

#include "base/array.h"
#include "cwriter/fill.h"
#include "kernel/write/weights.h"

/* Macros are left for the file, which defines each once. */
static void join_sections(struct unit *unit, struct entries *entries, struct text *code) {
    const struct helper *helper = unit->machine.isa->helpers;
    for (; helper && helper->suffix; helper++)
        if (!is_macro(helper) &&
            (uses_helper(unit, &unit->functions, helper) || uses_helper(unit, &entries->part, helper) ||
             uses_helper(unit, &entries->whole, helper)))
            fill_unit(unit, code, helper->definition, NULL);
    if (code->length > 0) text_add(code, "\n");
    code->failed |= unit_failed(unit);
    struct text *sections[] = {&entries->constants, &unit->tables, &unit->functions, &entries->pack, &entries->part,
                               &entries->whole,     NULL};
    for (int i = 0; sections[i]; i++) {
        text_take(code, sections[i]);
        if (code->length > 1 && code->bytes[code->length - 2] != '\n') text_add(code, "\n");
    }
}

static bool emit_routine(const struct program *program, const struct step *step, const struct options *options,
                         struct routine *routine, convgen_error *error) {
    struct entries entries = {0};
    struct unit unit = begin_unit(options->machine, options->name);
    unit.saves_code = options->optimizes_size;
    unit.name = routine->name.text;
    if (program->graph->is_layer) unit.role = program->graph->streams ? AS_LAYER_OF_STREAM : AS_LAYER;
    if (step->group != NO_GROUP) unit.role = AS_PORTION;
    bool fits = step->class->emit(step, options, &unit, &entries, error);
    routine->machine = unit.machine;
    routine->mode = unit.mode;
    routine->has_float_vectors = unit.has_float_vectors;
    routine->baked = entries.baked;
    if (fits) join_sections(&unit, &entries, &routine->code);
    bool ok = fits && check_printed(&unit, error);
    free_unit(&unit);
    return ok && (!routine->code.failed || OUT_OF_MEMORY(error));
}

/* The code with a `$` for each mention of its name, which is all that equal routines differ in. */
static struct text nameless_code(const struct routine *routine) {
    struct text key = {0};
    const char *rest = text_string(&routine->code), *name = routine->name.text;
    for (const char *found = strstr(rest, name); found; found = strstr(rest, name)) {
        text_add_bytes(&key, rest, (size_t)(found - rest));
        text_add(&key, "$");
        rest = found + strlen(name);
    }
    text_add(&key, rest);
    return key;
}

/* Takes the routine, and gives its index or that of its like. NOT_LISTED if memory runs out. A layer has nothing
 * `known`, since its one kernel may be long and can have no like. */
static int keep_once(struct routines *routines, struct string_set *known, struct routine routine) {
    struct text key = known ? nameless_code(&routine) : (struct text){0};
    int index = known && !key.failed ? string_set_find(known, &key) : NOT_LISTED;
    if (index == NOT_LISTED && (!known || string_set_add(known, &key)) &&
        APPEND(routines->list, routines->count, routine))
        return routines->count - 1;
    text_free(&key);
    text_free(&routine.code);
    text_free(&routine.baked);
    return index;
}

/* Numbers of one width keep the lines of equal routines breaking alike. */
static struct phrase routine_name(const struct program *program, const struct options *options, const struct step *step,
                                  int number) {
    if (step->kernel && program->graph->is_layer) return phrase("%s", options->name);
    return phrase("%s_%s%0*d", options->name, step->class->name, (int)strlen(phrase("%d", all_steps(program)).text),
                  number);
}

/* Packers are routines of their own, since those of equal kernels may differ in their scales. */
static bool emit_packers(const struct program *program, const struct options *options, struct routines *routines,
                         struct string_set *known) {
    routines->packer_of_step = calloc((size_t)all_steps(program), sizeof(int));
    for (int i = 0; routines->packer_of_step && i < program->buffer_count; i++) {
        const struct buffer *buffer = &program->buffers[i];
        if (buffer->kind != BUFFER_WEIGHTS || buffer->original != NO_BUFFER) continue;
        struct routine routine = {.name = phrase("%s_pack%05d", options->name, routines->count + 1),
                                  .machine = options->machine,
                                  .mode = options->machine.isa->floats};
        struct unit unit = begin_unit(options->machine, options->name);
        turn_to_kernel(&unit, &program->steps[buffer->index].kernel->schedule);
        unit.name = routine.name.text;
        unit.is_given_panels = true;
        emit_pack(&routine.code, &unit);
        text_add(&routine.code, "\n");
        routines->packer_of_step[buffer->index] = keep_once(routines, known, routine);
        if (routines->packer_of_step[buffer->index] == NOT_LISTED) return false;
    }
    return routines->packer_of_step;
}

bool emit_routines(const struct program *program, const struct options *options, struct routines *routines,
                   convgen_error *error) {
    *routines = (struct routines){.of_step = calloc((size_t)all_steps(program), sizeof(int))};
    struct string_set known = {0};
    bool ok = routines->of_step || OUT_OF_MEMORY(error);
    for (int i = 0; ok && i < all_steps(program); i++) {
        if (is_member(program, i)) continue;
        struct routine routine = {.name = routine_name(program, options, &program->steps[i], routines->count + 1)};
        ok = emit_routine(program, &program->steps[i], options, &routine, error);
        routines->of_step[i] = keep_once(routines, program->graph->is_layer ? NULL : &known, routine);
        ok = ok && (routines->of_step[i] != NOT_LISTED || OUT_OF_MEMORY(error));
    }
    ok = ok && (!options->packs_at_start || emit_packers(program, options, routines, &known) || OUT_OF_MEMORY(error));
    string_set_free(&known);
    return ok;
}

void routines_free(struct routines *routines) {
    for (int i = 0; i < routines->count; i++) {
        text_free(&routines->list[i].code);
        text_free(&routines->list[i].baked);
    }
    free(routines->list);
    free(routines->of_step);
    free(routines->packer_of_step);
}
