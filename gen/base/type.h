/* Storage types, and the reading and writing of elements. */
#ifndef CONVGEN_BASE_TYPE_H
#define CONVGEN_BASE_TYPE_H

#include <stdbool.h>
#include <stdint.h>

enum type {
    TYPE_FLOAT32,
    TYPE_INT8,
    TYPE_UINT8,
    TYPE_INT16,
    TYPE_INT32,

    /* Generated code has none of these. A model's constants keep them until a layer takes one. */
    TYPE_BOOL,
    TYPE_UINT16,
    TYPE_UINT32,
    TYPE_INT64,
    TYPE_UINT64,
    TYPE_FLOAT16,
    TYPE_BFLOAT16,
    TYPE_FLOAT64,
    TYPE_COUNT
};

enum { BYTE_VALUES = 256 };

/* As NumPy spells it, and as C does. */
const char *type_name(enum type type);
const char *type_in_c(enum type type);

/* False if no type has that name. */
bool find_type(const char *name, enum type *type);

int type_bytes(enum type type);
bool is_float_type(enum type type);

/* The range of an integer type, as far as int32 holds it. */
int32_t type_least(enum type type);
int32_t type_most(enum type type);

/* Whether a whole number is within an integer type's range. */
bool fits_type(enum type type, double value);

/* The usual nine-digit spellings of FLT_MAX lie just above it, and round to it. What is larger gives an infinity. */
float nearest_float(double value);

int32_t float_bits(float value);

/* Exact, but for 64-bit integers beyond 2^53. A float is stored rounded, and an integer must fit. */
double element_at(const void *values, enum type type, int64_t index);
void set_element(void *values, enum type type, int64_t index, double value);

/* For integer types, and exact. What does not fit loses its upper bits, as does a uint64 beyond int64. */
int64_t integer_element_at(const void *values, enum type type, int64_t index);
void set_integer_element(void *values, enum type type, int64_t index, int64_t value);

/* Stores an element's own bits, whatever its type. */
void set_bits(void *values, enum type type, int64_t index, uint64_t bits);

/* The number in `count` bytes, of which the first is the lowest. */
static inline uint64_t little_endian(const void *bytes, int count) {
    uint64_t bits = 0;
    for (int byte = 0; byte < count; byte++) bits |= (uint64_t)((const uint8_t *)bytes)[byte] << 8 * byte;
    return bits;
}

/* How a file stores an element: 'f' for floats, 'b' for bfloat16, 'i' and 'u' for integers. */
struct stored_type {
    char kind;
    int bytes;
};

double stored_value(struct stored_type stored, uint64_t bits);

#endif
