#include "front/import/flatbuffer.h"

static const struct stored_type offset_type = {'u', 4}, slot_type = {'u', 2};

const uint8_t *flat_bytes(struct flatbuffer *file, int64_t at, int64_t count) {
    bool inside = at >= 0 && count >= 0 && at <= file->size && count <= file->size - at;
    file->broken |= !inside;
    return inside ? file->bytes + at : NULL;
}

static double read_at(struct flatbuffer *file, int64_t at, struct stored_type type) {
    const uint8_t *bytes = flat_bytes(file, at, type.bytes);
    return bytes ? decode_element(type, bytes) : 0;
}

static int64_t follow(struct flatbuffer *file, int64_t at) {
    return at + (int64_t)read_at(file, at, offset_type);
}

/* A table starts with the distance back to a list of where its fields are. */
static int64_t field_at(struct flat_table table, int slot) {
    if (!table.at) return 0;
    int64_t slots = table.at - (int64_t)read_at(table.file, table.at, (struct stored_type){'i', 4}),
            entry = 4 + 2 * (int64_t)slot;
    int64_t offset = (double)entry < read_at(table.file, slots, slot_type)
                         ? (int64_t)read_at(table.file, slots + entry, slot_type)
                         : 0;
    return offset ? table.at + offset : 0;
}

struct flat_table flat_root(struct flatbuffer *file) {
    return (struct flat_table){file, follow(file, 0)};
}

bool flat_has(struct flat_table table, int slot) {
    return field_at(table, slot) != 0;
}

double flat_number(struct flat_table table, int slot, struct stored_type type, double otherwise) {
    int64_t at = field_at(table, slot);
    return at ? read_at(table.file, at, type) : otherwise;
}

struct flat_table flat_child(struct flat_table table, int slot) {
    int64_t at = field_at(table, slot);
    return (struct flat_table){table.file, at ? follow(table.file, at) : 0};
}

struct flat_vector flat_numbers(struct flat_table table, int slot, struct stored_type type) {
    int64_t at = flat_child(table, slot).at, count = at ? (int64_t)read_at(table.file, at, offset_type) : 0;
    bool whole = at && flat_bytes(table.file, at + 4, count * type.bytes);
    return (struct flat_vector){table.file, whole ? at + 4 : 0, whole ? count : 0, type};
}

struct flat_vector flat_children(struct flat_table table, int slot) {
    return flat_numbers(table, slot, offset_type);
}

static bool has_entry(struct flat_vector vector, int64_t index) {
    vector.file->broken |= index < 0 || index >= vector.count;
    return index >= 0 && index < vector.count;
}

double flat_number_at(struct flat_vector vector, int64_t index) {
    return has_entry(vector, index) ? read_at(vector.file, vector.at + index * vector.type.bytes, vector.type) : 0;
}

struct flat_table flat_child_at(struct flat_vector vector, int64_t index) {
    return (struct flat_table){vector.file, has_entry(vector, index) ? follow(vector.file, vector.at + 4 * index) : 0};
}
