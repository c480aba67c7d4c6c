#include "kernel/write/callee.h"

#include "base/array.h"
#include "cwriter/template.h"
#include "templates.h"

void turn_to_kernel(struct unit *unit, const struct schedule *schedule) {
    unit->schedule = schedule;
    unit->machine = schedule->machine;
    unit->mode = schedule->mode;
    unit->is_loopless = schedule->loopless;
    unit->activation = epilogue_tail(&schedule->geometry->epilogue);
}

static struct phrase callee_name(const struct unit *unit, struct callee callee) {
    static const char *const kinds[KIND_COUNT] = {"tile", "stage",     "unstage", "span",     "row",
                                                  "pass", "transpose", "gather",  "multiply", "scatter"};
    return phrase("%s_%s%d", unit->name, kinds[callee.kind], callee.number);
}

static void print_definition(const struct function *function, struct callee callee, const struct text *body,
                             const char *comment) {
    struct unit *unit = function->unit;
    struct text parameters = {0}, signature = {0};
    for (enum parameter parameter = 0; parameter < PARAMETER_COUNT; parameter++)
        if (callee.parameters >> parameter & 1)
            text_printf(&parameters, "%s%s\n",
                        parameter_type(&function->unit->machine, parameter, function->types[parameter]).text,
                        parameter_name(parameter));
    struct phrase attributes = function_attributes(unit, callee.kind == KIND_TILE || callee.kind == KIND_PASS);
    if (callee.kind == KIND_TILE && function->has_loops && function->mode->needs_every_register)
        attributes = phrase("__attribute__((noinline)) ");
    struct phrase head = phrase("static %svoid %s", attributes.text, callee_name(unit, callee).text);
    print_list(&signature, 0, head.text, &parameters, "");
    const struct hole holes[] = {
        {"comment", .string = comment}, {"signature", .text = &signature}, {"body", .string = text_string(body)}, {0}};
    fill_template(&unit->functions, template_function, holes);
    text_add(&unit->functions, "\n");
    check_length(unit, &unit->functions);
}

static bool find_callee(const struct callee_index *index, const struct text *key, struct callee *callee) {
    int number = string_set_find(&index->keys, key);
    if (number != NOT_LISTED) *callee = index->list[number];
    return number != NOT_LISTED;
}

/* Takes the key. */
static void add_callee(struct unit *unit, struct callee_index *index, struct text *key, struct callee callee) {
    if (!unit_failed(unit))
        unit->functions.failed = !APPEND(index->list, index->count, callee) || !string_set_add(&index->keys, key);
    text_free(key);
}

static void free_index(struct callee_index *index) {
    string_set_free(&index->keys);
    free(index->list);
}

static unsigned used_parameters(const struct text *body) {
    struct sought_name names[PARAMETER_COUNT];
    for (enum parameter parameter = 0; parameter < PARAMETER_COUNT; parameter++)
        names[parameter] = (struct sought_name){.name = parameter_name(parameter)};
    find_names(body, names, PARAMETER_COUNT);
    unsigned parameters = 0;
    for (enum parameter parameter = 0; parameter < PARAMETER_COUNT; parameter++)
        parameters |= (unsigned)names[parameter].is_found << parameter;
    return parameters;
}

struct callee define_function(struct function *function, enum function_kind kind, const char *comment) {
    struct unit *unit = function->unit;
    struct text body = end_function(function);
    struct callee callee = {.kind = kind};
    unit->functions.failed |= body.failed;
    if (body.length > 0 && !unit_failed(unit) && !find_callee(&unit->callees->by_body, &body, &callee)) {
        callee = (struct callee){kind, ++unit->callees->numbers[kind], used_parameters(&body)};
        print_definition(function, callee, &body, comment);
        add_callee(unit, &unit->callees->by_body, &body, callee);
    }
    text_free(&body);
    return callee;
}

void call(struct function *caller, struct callee callee, const struct cursor *cursor) {
    if (callee.number == 0) return;
    struct text arguments = {0}, statement = {0};
    for (enum parameter parameter = 0; parameter < PARAMETER_COUNT; parameter++)
        if (callee.parameters >> parameter & 1)
            text_printf(&arguments, "%s\n", address_phrase(&cursor->at[parameter]).text);
    print_list(&statement, INDENT * caller->depth, callee_name(caller->unit, callee).text, &arguments, ";");
    line(caller, "%s", text_string(&statement));
    caller->body.failed |= statement.failed;
    text_free(&statement);
}

void add_cursor(struct text *key, const struct cursor *cursor) {
    add_numbers(key, cursor->taps, MAX_OUTER_AXES);
    ADD_NUMBERS(key, cursor->divisor, cursor->skipped_rows);
}

bool find_cached(const struct unit *unit, struct text *key, struct callee *callee) {
    bool is_known = !key->failed && find_callee(&unit->callees->by_key, key, callee);
    if (is_known) text_free(key);
    return is_known;
}

struct callee add_to_cache(struct unit *unit, struct text *key, struct callee callee) {
    if (!unit->schedule->loopless) add_callee(unit, &unit->callees->by_key, key, callee);
    text_free(key);
    return callee;
}

void free_callees(struct callees *callees) {
    free_index(&callees->by_body);
    free_index(&callees->by_key);
}
