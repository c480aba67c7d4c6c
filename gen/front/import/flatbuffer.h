/* Reads a FlatBuffer that may be corrupt. What lies outside the file reads as absent, and marks the file as broken. */
#ifndef CONVGEN_FRONT_IMPORT_FLATBUFFER_H
#define CONVGEN_FRONT_IMPORT_FLATBUFFER_H

#include "front/import/model_graph.h"

struct flatbuffer {
    const uint8_t *bytes;
    int64_t size;
    bool broken;
};

/* `at` is 0 for one that is absent. */
struct flat_table {
    struct flatbuffer *file;
    int64_t at;
};

struct flat_vector {
    struct flatbuffer *file;
    int64_t at, count;
    struct stored_type type;
};

struct flat_table flat_root(struct flatbuffer *file);

/* Fields go by their slots, in the schema's order. */
bool flat_has(struct flat_table table, int slot);
double flat_number(struct flat_table table, int slot, struct stored_type type, double otherwise);
struct flat_table flat_child(struct flat_table table, int slot);
struct flat_vector flat_numbers(struct flat_table table, int slot, struct stored_type type);
struct flat_vector flat_children(struct flat_table table, int slot);

double flat_number_at(struct flat_vector vector, int64_t index);
struct flat_table flat_child_at(struct flat_vector vector, int64_t index);

/* NULL unless the file has that many bytes there. */
const uint8_t *flat_bytes(struct flatbuffer *file, int64_t at, int64_t count);

#endif
