#include "front/spec/reader.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void blame_key(struct reader *reader, enum key key, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(reader->error->message, sizeof reader->error->message, format, arguments);
    va_end(arguments);
    error_locate(reader->error, reader->layer->spellings[key]);
}

static bool refuse_unknown_key(struct reader *reader, const char *name) {
    const struct word *nearest = nearest_word(key_words, name);
    error_set(reader->error, "unknown key %s", quote_string(name).text);
    if (nearest) error_append(reader->error, "; did you mean \"%s\"?", nearest->text);
    if (!nearest) error_append(reader->error, "; docs/spec.md lists the keys, and notes can go under \"comment\"");
    return false;
}

static void set_spelling(struct layer *layer, int key, const char *spelling) {
    strncpy(layer->spellings[key], spelling, sizeof layer->spellings[key] - 1);
}

bool collect_keys(struct reader *reader, json_t *spec) {
    memset(reader->layer->spellings, 0, sizeof reader->layer->spellings);
    for (const struct word *word = key_words; word->text; word++)
        if (!*reader->layer->spellings[word->value]) set_spelling(reader->layer, word->value, word->text);
    for (void *entry = json_object_iter(spec); entry; entry = json_object_iter_next(spec, entry)) {
        const char *name = json_object_iter_key(entry);
        if (same_word(name, "comment") || same_word(name, "$schema")) continue;
        const struct word *word = find_word(key_words, name);
        if (!word) return refuse_unknown_key(reader, name);
        if (json_is_null(json_object_iter_value(entry))) continue;
        if (reader->values[word->value])
            return REFUSE_KEY(reader, (enum key)word->value, "\"%s\" is the same key; keep one of them", name);
        reader->values[word->value] = json_object_iter_value(entry);
        set_spelling(reader->layer, word->value, name);
    }
    return true;
}

bool read_whole_number(struct reader *reader, enum key key, const json_t *value, int64_t least, int64_t *number) {
    if (!json_is_number(value)) return REFUSE_KEY(reader, key, "expected a whole number, not %s", quote(value).text);
    double real = json_number_value(value);
    if (real < (double)least)
        return REFUSE_KEY(reader, key, "%s is too small; the least is %" PRId64, quote(value).text, least);
    if (real > (double)MAX_ELEMENTS)
        return REFUSE_KEY(reader, key, "%s is too large; the most is %" PRId64, quote(value).text, MAX_ELEMENTS);
    *number = (int64_t)real;
    return (double)*number == real || REFUSE_KEY(reader, key, "%s is not a whole number", quote(value).text);
}

bool read_float(struct reader *reader, enum key key, const json_t *value, float *number) {
    if (!json_is_number(value)) return REFUSE_KEY(reader, key, "expected a number, not %s", quote(value).text);
    float rounded = nearest_float(json_number_value(value));
    if (isinf(rounded)) return REFUSE_KEY(reader, key, "%s is too large for float32", quote(value).text);
    *number = rounded;
    return true;
}

bool read_float_or_infinity(struct reader *reader, enum key key, const json_t *value, float *number) {
    if (!isinf(real_value_of(value))) return read_float(reader, key, value, number);
    *number = (float)real_value_of(value);
    return true;
}

bool read_word(struct reader *reader, enum key key, const json_t *value, const struct word *words, int *meaning) {
    const char *text = json_is_string(value) ? json_string_value(value) : "";
    const struct word *word = find_word(words, text);
    if (!word) return REFUSE_KEY(reader, key, "unknown value %s%s", quote(value).text, word_advice(words, text).text);
    *meaning = word->value;
    return true;
}

bool read_count(struct reader *reader, enum key key, int64_t *count) {
    return !reader->values[key] || read_whole_number(reader, key, reader->values[key], 1, count);
}

bool read_choice(struct reader *reader, enum key key, const struct word *words, int *meaning) {
    return !reader->values[key] || read_word(reader, key, reader->values[key], words, meaning);
}

bool read_flag(struct reader *reader, enum key key, bool *flag) {
    const json_t *value = reader->values[key];
    if (!value) return true;
    bool is_bit = json_is_number(value) && (json_number_value(value) == 0 || json_number_value(value) == 1);
    if (!is_bit && !json_is_boolean(value))
        return REFUSE_KEY(reader, key, "expected true, false, 1 or 0, not %s", quote(value).text);
    *flag = json_is_true(value) || json_number_value(value) == 1;
    return true;
}

/* TensorFlow lists these for every dimension of the input. */
static bool has_tensorflow_form(const struct layer *layer, enum key key) {
    return key == KEY_STRIDES || key == KEY_DILATIONS || (key == KEY_KERNEL && is_pool(layer->op));
}

bool read_per_axis(struct reader *reader, enum key key, int64_t least, int64_t *numbers) {
    const struct layer *layer = reader->layer;
    const json_t *value = reader->values[key];
    if (!value) return true;
    bool listed = json_is_array(value);
    bool whole = has_tensorflow_form(layer, key) && json_array_size(value) == (size_t)layer->rank + 2;
    if (listed && !whole && json_array_size(value) != (size_t)layer->rank)
        return REFUSE_KEY(reader, key, "%s does not fit a %d-D layer; give one number, or a list of %d",
                          quote(value).text, layer->rank, layer->rank);
    if (whole && (json_number_value(json_array_get(value, 0)) != 1 ||
                  json_number_value(json_array_get(value, (size_t)channel_dimension(layer))) != 1))
        return REFUSE_KEY(reader, key, "%s must have 1 for the batch and the channels of layout %s", quote(value).text,
                          layout_name(layer).text);
    for (int axis = 0; axis < layer->rank; axis++) {
        size_t index = (size_t)(whole ? spatial_dimension(layer, axis) : axis);
        if (!read_whole_number(reader, key, listed ? json_array_get(value, index) : value, least, &numbers[axis]))
            return false;
    }
    return true;
}
