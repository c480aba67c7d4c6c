#include "cwriter/unit.h"

#include "base/arith.h"
#include "base/array.h"
#include "cwriter/template.h"
#include "templates.h"

#include <stdlib.h>
#include <string.h>

struct phrase upper_case(const char *name) {
    struct phrase upper = phrase("%s", name);
    for (char *c = upper.text; *c; c++) *c = ascii_upper(*c);
    return upper;
}

struct unit begin_unit(const struct target *target, const char *prefix) {
    return (struct unit){.target = target, .name = prefix, .macro_name = upper_case(prefix)};
}

struct unit begin_kernel_unit(const struct schedule *schedule, const char *prefix) {
    struct unit unit = begin_unit(schedule->target, prefix);
    unit.schedule = schedule;
    unit.activation = schedule->geometry->activation;
    return unit;
}

static struct phrase callee_name(const struct unit *unit, struct callee callee) {
    static const char *const kinds[KIND_COUNT] = {"tile", "stage",     "unstage", "span",     "row",
                                                  "pass", "transpose", "gather",  "multiply", "scatter"};
    return phrase("%s_%s%d", unit->name, kinds[callee.kind], callee.number);
}

struct phrase function_attributes(const struct unit *unit, bool is_tile) {
    if (!unit->target->features) return phrase("%s", "");
    return phrase("%s_%s ", unit->macro_name.text, is_tile ? "TILE" : "TARGET");
}

void print_list(struct text *out, int column, const char *head, struct text *items, const char *tail) {
    int margin = column + (int)strlen(head) + 1;
    text_printf(out, "%s(", head);
    column = margin;
    for (const char *item = text_string(items); *item;) {
        int length = (int)strcspn(item, "\n");
        if (column > margin && column + 2 + length + 1 + (int)strlen(tail) > LINE_WIDTH) {
            text_printf(out, ",\n%*s", margin, "");
            column = margin;
        } else if (column > margin) {
            text_add(out, ", ");
            column += 2;
        }
        text_add_bytes(out, item, (size_t)length);
        column += length;
        item += length + 1;
    }
    text_printf(out, ")%s", tail);
    out->failed |= items->failed;
    text_free(items);
}

static void print_definition(const struct function *function, struct callee callee, const struct text *body,
                             const char *comment) {
    struct unit *unit = function->unit;
    struct text parameters = {0}, signature = {0};
    for (enum parameter parameter = 0; parameter < PARAMETER_COUNT; parameter++)
        if (callee.parameters >> parameter & 1)
            text_printf(&parameters, "%s%s\n", parameter_type(parameter, function->types[parameter]).text,
                        parameter_name(parameter));
    struct phrase attributes = function_attributes(unit, callee.kind == KIND_TILE || callee.kind == KIND_PASS);
    struct phrase head = phrase("static %svoid %s", attributes.text, callee_name(unit, callee).text);
    print_list(&signature, 0, head.text, &parameters, "");
    const struct hole holes[] = {
        {"comment", .string = comment}, {"signature", .text = &signature}, {"body", .string = text_string(body)}, {0}};
    fill_template(&unit->functions, template_function, holes);
    text_add(&unit->functions, "\n");
    check_length(unit, &unit->functions);
}

static bool find_callee(const struct callees *callees, const struct text *key, struct callee *callee) {
    int number = string_set_find(&callees->keys, key);
    if (number != NOT_LISTED) *callee = callees->list[number];
    return number != NOT_LISTED;
}

/* Takes the key. */
static void add_callee(struct unit *unit, struct callees *callees, struct text *key, struct callee callee) {
    if (!unit_failed(unit))
        unit->functions.failed = !APPEND(callees->list, callees->count, callee) || !string_set_add(&callees->keys, key);
    text_free(key);
}

static void free_callees(struct callees *callees) {
    string_set_free(&callees->keys);
    free(callees->list);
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
    if (body.length > 0 && !unit_failed(unit) && !find_callee(&unit->by_body, &body, &callee)) {
        callee = (struct callee){kind, ++unit->numbers[kind], used_parameters(&body)};
        print_definition(function, callee, &body, comment);
        add_callee(unit, &unit->by_body, &body, callee);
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
    add_numbers(key, &cursor->divisor, 1);
}

bool find_cached(const struct unit *unit, struct text *key, struct callee *callee) {
    bool is_known = !key->failed && find_callee(&unit->by_key, key, callee);
    if (is_known) text_free(key);
    return is_known;
}

struct callee add_to_cache(struct unit *unit, struct text *key, struct callee callee) {
    if (!unit->schedule->loopless) add_callee(unit, &unit->by_key, key, callee);
    text_free(key);
    return callee;
}

void check_length(struct unit *unit, const struct text *text) {
    unit->too_long |= text->length > MAX_CODE_BYTES;
}

bool check_printed(const struct unit *unit, convgen_error *error) {
    return !unit->unprinted.is_found ||
           REFUSE(error, "the target %s cannot print the vector instruction %d; that is a bug in convgen",
                  unit->target->name, (int)unit->unprinted.opcode);
}

bool unit_failed(const struct unit *unit) {
    return unit->too_long || unit->functions.failed || unit->tables.failed || unit->pool.words.failed;
}

void free_unit(struct unit *unit) {
    free_callees(&unit->by_body);
    free_callees(&unit->by_key);
    free(unit->activation_steps);
    pool_free(&unit->pool);
    text_free(&unit->tables);
    text_free(&unit->functions);
}
