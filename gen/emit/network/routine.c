#include "emit/network/routine.h"

#include "base/array.h"
#include "emit/entry.h"
#include "emit/fill.h"
#include "emit/network/map.h"

const struct schedule *make_bare_schedule(struct bare_schedule *room, const struct target *target,
                                          struct activation activation) {
    *room =
        (struct bare_schedule){.geometry = {.activation = activation},
                               .stencil = {.geometry = &room->geometry},
                               .schedule = {.geometry = &room->geometry, .stencil = &room->stencil, .target = target}};
    return &room->schedule;
}

/* Macros are left for the file, which defines each once. */
static void join_pieces(struct unit *unit, struct entries *entries, struct text *code) {
    const struct helper *helper = unit->schedule->target->helpers;
    for (; helper && helper->suffix; helper++)
        if (!is_macro(helper) &&
            (uses_helper(unit, &unit->functions, helper) || uses_helper(unit, &entries->part, helper)))
            fill_plain(unit, code, helper->definition);
    if (code->length > 0) text_add(code, "\n");
    code->failed |= unit_failed(unit);
    struct text *pieces[] = {&entries->constants, &unit->tables,   &unit->functions,
                             &entries->part,      &entries->whole, NULL};
    for (int i = 0; pieces[i]; i++) {
        text_take(code, pieces[i]);
        if (code->length > 1 && code->bytes[code->length - 2] != '\n') text_add(code, "\n");
    }
}

static bool emit_routine(const struct step *step, const struct options *options, struct routine *routine,
                         convgen_error *error) {
    struct bare_schedule room;
    struct entries entries = {0};
    struct unit unit = {.schedule = step->kernel ? &step->kernel->schedule
                                                 : make_bare_schedule(&room, options->target, step->map.activation),
                        .name = routine->name.text,
                        .macro_name = upper_case(options->name),
                        .is_step = true};
    bool fits = !step->kernel || emit_entries(&unit, options->threads, &entries, error);
    if (options->threads > 1) text_free(&entries.whole); /* the network spreads each step itself */
    if (!step->kernel) {
        (step->kind == STEP_MAP ? define_map : define_softmax)(&unit, &step->map);
        emit_pool(&unit, &entries.constants);
    }
    routine->target = unit.schedule->target;
    join_pieces(&unit, &entries, &routine->code);
    free_unit(&unit);
    return fits && (!routine->code.failed || OUT_OF_MEMORY(error));
}

static bool same_but_for_name(const struct routine *first, const struct routine *second) {
    const char *a = text_string(&first->code), *b = text_string(&second->code);
    size_t a_length = strlen(first->name.text), b_length = strlen(second->name.text);
    while (*a && *a == *b) {
        bool is_name = *a == first->name.text[0] && strncmp(a, first->name.text, a_length) == 0 &&
                       strncmp(b, second->name.text, b_length) == 0;
        a += is_name ? a_length : 1;
        b += is_name ? b_length : 1;
    }
    return *a == *b;
}

/* Numbers of one width keep the lines of equal routines breaking alike. */
static struct phrase routine_name(const struct program *program, const struct options *options, const struct step *step,
                                  int number) {
    static const char *const kinds[] = {"kernel", "map", "softmax"};
    return phrase("%s_%s%0*d", options->name, kinds[step->kind], (int)strlen(phrase("%d", program->step_count).text),
                  number);
}

bool emit_routines(const struct program *program, const struct options *options, struct routines *routines,
                   convgen_error *error) {
    *routines = (struct routines){.of_step = calloc((size_t)program->step_count, sizeof(int))};
    bool ok = routines->of_step || OUT_OF_MEMORY(error);
    for (int i = 0; ok && i < program->step_count; i++) {
        struct routine routine = {.name = routine_name(program, options, &program->steps[i], routines->count + 1)};
        ok = emit_routine(&program->steps[i], options, &routine, error);
        int known = 0;
        while (known < routines->count && !same_but_for_name(&routines->list[known], &routine)) known++;
        routines->of_step[i] = known;
        bool is_new = ok && known == routines->count;
        if (is_new) ok = APPEND(routines->list, routines->count, routine) || OUT_OF_MEMORY(error);
        if (!is_new || !ok) text_free(&routine.code);
    }
    return ok;
}

void routines_free(struct routines *routines) {
    for (int i = 0; i < routines->count; i++) text_free(&routines->list[i].code);
    free(routines->list);
    free(routines->of_step);
}
