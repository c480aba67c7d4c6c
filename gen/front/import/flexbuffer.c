#include "front/import/flexbuffer.h"

#include "base/arith.h"
#include "front/import/operators.h"

enum { FLEX_INT = 1, FLEX_UINT, FLEX_FLOAT, FLEX_MAP = 9, FLEX_BOOL = 26, MOST_OPTIONS = 64, LONGEST_KEY = 64 };

/* 0 for what lies outside the file, or has a width that no number has. */
static double number_at(struct flatbuffer *file, int64_t at, char kind, int width) {
    file->broken |= (width != 1 && width != 2 && width != 4 && width != 8) || (kind == 'f' && width == 1);
    const uint8_t *bytes = file->broken ? NULL : flat_bytes(file, at, width);
    return bytes ? decode_element((struct stored_type){kind, width}, bytes) : 0;
}

static int64_t count_at_place(struct flatbuffer *file, int64_t at, int width) {
    return (int64_t)smaller(number_at(file, at, 'u', width), INT32_MAX);
}

/* An offset counts backwards from where it lies. */
static int64_t follow(struct flatbuffer *file, int64_t at, int width) {
    return at - count_at_place(file, at, width);
}

static json_t *value_json(struct flatbuffer *file, int64_t at, int type, int width) {
    if (type == FLEX_FLOAT) return real_json(number_at(file, at, 'f', width));
    if (type != FLEX_INT && type != FLEX_UINT && type != FLEX_BOOL) return json_true();
    return json_integer((json_int_t)smaller(number_at(file, at, type == FLEX_INT ? 'i' : 'u', width), 0x1p62));
}

/* The buffer ends with its root, that one's type and its width. A map's values follow the offset and the width of its
 * keys, and its size; their types follow them. A type's lowest two bits give a width. */
json_t *flex_options(struct flat_vector bytes) {
    struct flatbuffer *file = bytes.file;
    json_t *options = json_object();
    int64_t end = bytes.at + bytes.count;
    if (bytes.count < 3 || count_at_place(file, end - 2, 1) >> 2 != FLEX_MAP) return options;
    int root_width = (int)count_at_place(file, end - 1, 1), width = 1 << (count_at_place(file, end - 2, 1) & 3);
    int64_t map = follow(file, end - 2 - root_width, root_width), count = count_at_place(file, map - width, width);
    int64_t keys = follow(file, map - 3 * (int64_t)width, width),
            key_width = count_at_place(file, map - 2 * (int64_t)width, width);
    file->broken |= count > MOST_OPTIONS;
    for (int64_t i = 0; options && i < count && !file->broken; i++) {
        int64_t key = follow(file, keys + i * key_width, (int)key_width);
        const uint8_t *text = flat_bytes(file, key, 1);
        json_t *name = name_json((const char *)text, (size_t)clamp64(file->size - key, 0, LONGEST_KEY));
        int type = (int)count_at_place(file, map + count * width + i, 1) >> 2;
        if (!set_member(options, json_string_value(name), value_json(file, map + i * width, type, width))) {
            json_decref(options);
            options = NULL;
        }
        json_decref(name);
    }
    return options;
}

json_t *bare_options(const char *declared, struct flat_vector bytes) {
    json_t *options = json_object();
    struct declared_attribute field;
    for (int64_t at = 0; next_attribute(&declared, &field); at += 4) {
        bytes.file->broken |= at + 4 > bytes.count;
        if (set_member(options, field.name, value_json(bytes.file, bytes.at + at, FLEX_INT, 4))) continue;
        json_decref(options);
        return NULL;
    }
    return options;
}
