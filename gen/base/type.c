#include "base/type.h"

#include <math.h>

static const struct {
    const char *name, *in_c;
    int bytes;
    int32_t least, most;
} types[TYPE_COUNT] = {
    [TYPE_FLOAT32] = {"float32", "float", 4, 0, 0},
    [TYPE_INT8] = {"int8", "int8_t", 1, INT8_MIN, INT8_MAX},
    [TYPE_UINT8] = {"uint8", "uint8_t", 1, 0, UINT8_MAX},
    [TYPE_INT16] = {"int16", "int16_t", 2, INT16_MIN, INT16_MAX},
    [TYPE_INT32] = {"int32", "int32_t", 4, INT32_MIN, INT32_MAX},
};

const char *type_name(enum type type) {
    return types[type].name;
}

const char *type_in_c(enum type type) {
    return types[type].in_c;
}

int type_bytes(enum type type) {
    return types[type].bytes;
}

int32_t type_least(enum type type) {
    return types[type].least;
}

int32_t type_most(enum type type) {
    return types[type].most;
}

double element_at(const void *values, enum type type, int64_t index) {
    switch (type) {
    case TYPE_INT8: return ((const int8_t *)values)[index];
    case TYPE_UINT8: return ((const uint8_t *)values)[index];
    case TYPE_INT16: return ((const int16_t *)values)[index];
    case TYPE_INT32: return ((const int32_t *)values)[index];
    default: return ((const float *)values)[index];
    }
}

void set_element(void *values, enum type type, int64_t index, double value) {
    switch (type) {
    case TYPE_INT8: ((int8_t *)values)[index] = (int8_t)value; break;
    case TYPE_UINT8: ((uint8_t *)values)[index] = (uint8_t)value; break;
    case TYPE_INT16: ((int16_t *)values)[index] = (int16_t)value; break;
    case TYPE_INT32: ((int32_t *)values)[index] = (int32_t)value; break;
    default: ((float *)values)[index] = (float)value;
    }
}

static double half_value(uint64_t bits) {
    int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                  : exponent     ? ldexp(fraction + 1024, exponent - 25)
                                 : ldexp(fraction, -24);
    return bits >> 15 & 1 ? -size : size;
}

double stored_value(struct stored_type stored, uint64_t bits) {
    uint64_t sign = (uint64_t)1 << ((8 * stored.bytes - 1) & 63);
    bits &= sign | (sign - 1);
    if (stored.kind == 'i' && bits >= sign) return -(double)(sign - (bits - sign));
    if (stored.kind == 'i' || stored.kind == 'u') return (double)bits;
    if (stored.kind == 'f' && stored.bytes == 2) return half_value(bits);
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)(stored.kind == 'b' ? bits << 16 : bits)};
    union {
        uint64_t bits;
        double value;
    } wide = {bits};
    return stored.bytes == 8 ? wide.value : narrow.value;
}
