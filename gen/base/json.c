#include "base/json.h"

#include "base/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FLOAT_DIGITS = 9 }; /* enough to give any float32 again */

struct text print_json(json_t *json) {
    char *printed = json ? json_dumps(json, JSON_INDENT(2)) : NULL;
    struct text out = {.failed = printed == NULL};
    if (printed) text_printf(&out, "%s\n", printed);
    free(printed);
    json_decref(json);
    return out;
}

void add_json_line(struct text *out, json_t *json) {
    char *line = json ? json_dumps(json, JSON_ENCODE_ANY | JSON_REAL_PRECISION(FLOAT_DIGITS)) : NULL;
    text_add(out, line ? line : "");
    out->failed |= line == NULL;
    free(line);
    json_decref(json);
}

json_t *appended(json_t *array, json_t *item) {
    if (json_array_append_new(array, item) == 0) return array;
    json_decref(array);
    return NULL;
}

json_t *real_json(double value) {
    return isfinite(value) ? json_real(value) : json_string(isnan(value) ? "nan" : value < 0 ? "-inf" : "inf");
}

static const struct word non_finite_words[] = {{"inf", 1}, {"-inf", -1}, {"nan", 0}, {NULL, 0}};

static const struct word *non_finite_word(const json_t *value) {
    return json_is_string(value) ? find_word(non_finite_words, json_string_value(value)) : NULL;
}

bool is_real_json(const json_t *value) {
    return json_is_number(value) || non_finite_word(value);
}

double real_value_of(const json_t *value) {
    const struct word *word = non_finite_word(value);
    if (!word) return json_number_value(value);
    return word->value ? copysign(INFINITY, word->value) : NAN;
}

json_t *integers_json(const int64_t *numbers, int count) {
    json_t *array = json_array();
    for (int i = 0; i < count; i++) array = appended(array, json_integer(numbers[i]));
    return array;
}

json_t *shape_json(const struct shape *shape) {
    return integers_json(shape->sizes, shape->rank);
}

struct phrase quote(const json_t *value) {
    enum { LONGEST = 80 };
    char *json = json_dumps(value, JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(12));
    struct phrase quoted = phrase("%.*s%s", LONGEST, json ? json : "this", json && strlen(json) > LONGEST ? "..." : "");
    free(json);
    return quoted;
}

struct phrase quote_string(const char *string) {
    json_t *value = json_string(string);
    struct phrase quoted = quote(value);
    json_decref(value);
    return quoted;
}

json_t *find_member(json_t *object, const char *name) {
    for (void *entry = json_object_iter(object); entry; entry = json_object_iter_next(object, entry))
        if (same_word(json_object_iter_key(entry), name)) return json_object_iter_value(entry);
    return NULL;
}

bool set_member(json_t *object, const char *key, json_t *value) {
    return json_object_set_new(object, key, value) == 0;
}

json_t *lines_json(const struct text *text) {
    json_t *lines = text->failed ? NULL : json_array();
    for (const char *line = text_string(text); *line; line += strcspn(line, "\n") + 1)
        lines = appended(lines, json_stringn(line, strcspn(line, "\n")));
    return lines;
}

json_t *warnings_json(const struct warnings *warnings, const struct warnings *more) {
    json_t *list = json_array();
    for (int i = 0; i < warnings->count; i++) list = appended(list, json_string(warnings->messages[i]));
    for (int i = 0; more && i < more->count; i++) list = appended(list, json_string(more->messages[i]));
    return list;
}
