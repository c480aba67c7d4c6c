#include "emit/unit.h"

#include "base/arith.h"
#include "emit/template.h"
#include "templates.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static struct phrase callee_name(const struct unit *unit, struct callee callee) {
    static const char *const kinds[KIND_COUNT] = {"tile", "stage",     "unstage", "span",     "row",
                                                  "pass", "transpose", "gather",  "multiply", "scatter"};
    return phrase("%s_%s%d", unit->name, kinds[callee.kind], callee.number);
}

struct phrase function_attributes(const struct unit *unit, bool is_tile) {
    if (!unit->schedule->target->features) return phrase("%s", "");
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

static void print_definition(const struct function *function, const struct definition *definition,
                             const char *comment) {
    struct unit *unit = function->unit;
    struct text parameters = {0}, signature = {0};
    for (enum parameter parameter = 0; parameter < PARAMETER_COUNT; parameter++)
        if (definition->callee.parameters >> parameter & 1)
            text_printf(&parameters, "%s%s\n", parameter_type(parameter, function->types[parameter]).text,
                        parameter_name(parameter));
    struct phrase attributes =
        function_attributes(unit, definition->callee.kind == KIND_TILE || definition->callee.kind == KIND_PASS);
    struct phrase head = phrase("static %svoid %s", attributes.text, callee_name(unit, definition->callee).text);
    print_list(&signature, 0, head.text, &parameters, "");
    const struct hole holes[] = {
        {"comment", comment}, {"signature", text_string(&signature)}, {"body", text_string(&definition->body)}, {0}};
    fill_template(&unit->functions, template_function, holes);
    text_add(&unit->functions, "\n");
    unit->functions.failed |= signature.failed;
    text_free(&signature);
    check_length(unit, &unit->functions);
}

static const struct definition *find_definition(const struct unit *unit, const struct text *body) {
    for (int i = 0; i < unit->definition_count; i++) {
        const struct text *known = &unit->definitions[i].body;
        if (known->length == body->length && strcmp(text_string(known), text_string(body)) == 0)
            return &unit->definitions[i];
    }
    return NULL;
}

/* Takes the body if it succeeds. */
static const struct definition *add_definition(struct unit *unit, enum function_kind kind, struct text *body) {
    struct definition *grown = realloc(unit->definitions, (size_t)(unit->definition_count + 1) * sizeof *grown);
    unit->functions.failed |= grown == NULL;
    if (!grown) return NULL;
    unit->definitions = grown;
    struct definition *definition = &grown[unit->definition_count++];
    *definition = (struct definition){{kind, ++unit->numbers[kind], 0}, *body};
    *body = (struct text){0};
    for (enum parameter parameter = 0; parameter < PARAMETER_COUNT; parameter++)
        if (mentions(&definition->body, parameter_name(parameter))) definition->callee.parameters |= 1U << parameter;
    return definition;
}

struct callee define_function(struct function *function, enum function_kind kind, const char *comment) {
    struct unit *unit = function->unit;
    struct text body = end_function(function);
    unit->functions.failed |= body.failed;
    const struct definition *definition = find_definition(unit, &body);
    if (!definition && body.length > 0 && !unit_failed(unit)) {
        definition = add_definition(unit, kind, &body);
        if (definition) print_definition(function, definition, comment);
    }
    text_free(&body);
    return definition ? definition->callee : (struct callee){kind, 0, 0};
}

void call(struct function *caller, struct callee callee, const struct cursor *cursor) {
    if (callee.number == 0) return;
    struct text arguments = {0}, statement = {0};
    for (enum parameter parameter = 0; parameter < PARAMETER_COUNT; parameter++)
        if (callee.parameters >> parameter & 1)
            text_printf(&arguments, "%s\n", place_phrase(&cursor->at[parameter]).text);
    print_list(&statement, INDENT * caller->depth, callee_name(caller->unit, callee).text, &arguments, ";");
    line(caller, "%s", text_string(&statement));
    caller->body.failed |= statement.failed;
    text_free(&statement);
}

void add_numbers(struct recipe *recipe, const int64_t *numbers, int count) {
    assert(recipe->count + count <= COUNT_OF(recipe->numbers));
    memcpy(recipe->numbers + recipe->count, numbers, (size_t)count * sizeof *numbers);
    recipe->count += count;
}

bool recall(const struct unit *unit, const struct recipe *recipe, struct callee *callee) {
    const struct memory *memories = (const void *)unit->memories.bytes;
    for (size_t i = 0; i < unit->memories.length / sizeof *memories; i++) {
        if (memcmp(memories[i].recipe.numbers, recipe->numbers, sizeof recipe->numbers) != 0) continue;
        *callee = memories[i].callee;
        return true;
    }
    return false;
}

struct callee remember(struct unit *unit, const struct recipe *recipe, struct callee callee) {
    text_add_bytes(&unit->memories, (const char *)&(struct memory){*recipe, callee}, sizeof(struct memory));
    return callee;
}

void check_length(struct unit *unit, const struct text *text) {
    unit->too_long |= text->length > MAX_CODE_BYTES;
}

bool unit_failed(const struct unit *unit) {
    return unit->too_long || unit->functions.failed || unit->tables.failed || unit->pool.failed ||
           unit->memories.failed;
}

void free_unit(struct unit *unit) {
    for (int i = 0; i < unit->definition_count; i++) text_free(&unit->definitions[i].body);
    free(unit->definitions);
    free(unit->activation);
    text_free(&unit->memories);
    text_free(&unit->pool);
    text_free(&unit->tables);
    text_free(&unit->functions);
}
