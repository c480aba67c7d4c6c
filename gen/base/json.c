#include "base/json.h"

#include "base/words.h"

#include <stdlib.h>
#include <string.h>

json_t *load_json(const char *json, size_t length, const char *path, const char *noun, convgen_error *error) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    size_t skipped = length >= 3 && memcmp(json, byte_order_mark, 3) == 0 ? 3 : 0;
    json_error_t fault;
    json_t *value = json_loadb(json + skipped, length - skipped, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &fault);
    if (value) return value;
    if (!fault.text[0] || json_error_code(&fault) == json_error_out_of_memory) {
        error_set(error, "%s: out of memory", path);
        return NULL;
    }
    error_set(error, "%s:%d: invalid JSON: %s", path, fault.line,
              length ? fault.text : phrase("the %s is empty", noun).text);
    return NULL;
}

struct text print_json(json_t *json) {
    char *printed = json ? json_dumps(json, JSON_INDENT(2)) : NULL;
    struct text out = {.failed = printed == NULL};
    if (printed) text_printf(&out, "%s\n", printed);
    free(printed);
    json_decref(json);
    return out;
}

json_t *appended(json_t *array, json_t *item) {
    if (json_array_append_new(array, item) == 0) return array;
    json_decref(array);
    return NULL;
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
