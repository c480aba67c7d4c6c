#include "base/type.h"

#include <float.h>
#include <math.h>
#include <string.h>

static const struct {
    const char *name, *in_c;
    struct stored_type stored;
    int32_t least, most;
} types[TYPE_COUNT] = {
    [TYPE_FLOAT32] = {"float32", "float", {'f', 4}, 0, 0},
    [TYPE_INT8] = {"int8", "int8_t", {'i', 1}, INT8_MIN, INT8_MAX},
    [TYPE_UINT8] = {"uint8", "uint8_t", {'u', 1}, 0, UINT8_MAX},
    [TYPE_INT16] = {"int16", "int16_t", {'i', 2}, INT16_MIN, INT16_MAX},
    [TYPE_INT32] = {"int32", "int32_t", {'i', 4}, INT32_MIN, INT32_MAX},
    [TYPE_BOOL] = {"bool", "", {'u', 1}, 0, 1},
    [TYPE_UINT16] = {"uint16", "", {'u', 2}, 0, UINT16_MAX},
    [TYPE_UINT32] = {"uint32", "", {'u', 4}, 0, INT32_MAX},
    [TYPE_INT64] = {"int64", "", {'i', 8}, INT32_MIN, INT32_MAX},
    [TYPE_UINT64] = {"uint64", "", {'u', 8}, 0, INT32_MAX},
    [TYPE_FLOAT16] = {"float16", "", {'f', 2}, 0, 0},
    [TYPE_BFLOAT16] = {"bfloat16", "", {'b', 2}, 0, 0},
    [TYPE_FLOAT64] = {"float64", "", {'f', 8}, 0, 0},
};

const char *type_name(enum type type) {
    return types[type].name;
}

const char *type_in_c(enum type type) {
    return types[type].in_c;
}

bool find_type(const char *name, enum type *type) {
    for (enum type each = 0; each < TYPE_COUNT; each++) {
        if (strcmp(types[each].name, name) != 0) continue;
        *type = each;
        return true;
    }
    return false;
}

int type_bytes(enum type type) {
    return types[type].stored.bytes;
}

bool is_float_type(enum type type) {
    return types[type].stored.kind == 'f' || types[type].stored.kind == 'b';
}

int32_t type_least(enum type type) {
    return types[type].least;
}

int32_t type_most(enum type type) {
    return types[type].most;
}

bool fits_type(enum type type, double value) {
    bool is_signed = types[type].stored.kind == 'i';
    double end = type == TYPE_BOOL ? 2 : (is_signed ? 1 : 2) * (double)((uint64_t)1 << (8 * type_bytes(type) - 1));
    return value >= (is_signed ? -end : 0) && value < end;
}

static uint64_t bits_at(const void *values, enum type type, int64_t index) {
    uint64_t wide = 0;
    switch (type_bytes(type)) {
    case 1: return ((const uint8_t *)values)[index];
    case 2: return ((const uint16_t *)values)[index];
    case 4: return ((const uint32_t *)values)[index];
    default: memcpy(&wide, (const char *)values + 8 * index, 8); return wide;
    }
}

void set_bits(void *values, enum type type, int64_t index, uint64_t bits) {
    uint32_t word = (uint32_t)bits;
    switch (type_bytes(type)) {
    case 1: ((uint8_t *)values)[index] = type == TYPE_BOOL ? bits != 0 : (uint8_t)bits; break;
    case 2: ((uint16_t *)values)[index] = (uint16_t)bits; break;
    case 4: memcpy((char *)values + 4 * index, &word, 4); break;
    default: memcpy((char *)values + 8 * index, &bits, 8);
    }
}

int64_t integer_element_at(const void *values, enum type type, int64_t index) {
    return type_bytes(type) == 8 ? (int64_t)bits_at(values, type, index) : (int64_t)element_at(values, type, index);
}

void set_integer_element(void *values, enum type type, int64_t index, int64_t value) {
    set_bits(values, type, index, (uint64_t)value);
}

double element_at(const void *values, enum type type, int64_t index) {
    switch (type) {
    case TYPE_FLOAT32: return ((const float *)values)[index];
    case TYPE_INT8: return ((const int8_t *)values)[index];
    case TYPE_UINT8: return ((const uint8_t *)values)[index];
    case TYPE_INT16: return ((const int16_t *)values)[index];
    case TYPE_INT32: return ((const int32_t *)values)[index];
    default: return stored_value(types[type].stored, bits_at(values, type, index));
    }
}

/* The nearest float of 16 bits, with ties to even. A fraction that rounds up to 2 carries into the exponent. */
static uint64_t short_float_bits(double value, int fraction_bits) {
    int exponent_bits = 15 - fraction_bits, least = 2 - (1 << (exponent_bits - 1));
    uint64_t sign = signbit(value) ? 0x8000 : 0, infinity = (((uint64_t)1 << exponent_bits) - 1) << fraction_bits;
    if (!isfinite(value)) return sign | infinity | (isnan(value) ? (uint64_t)1 << (fraction_bits - 1) : 0);
    int exponent = fabs(value) < ldexp(1, least) ? least : ilogb(value);
    double steps = ldexp(fabs(value), fraction_bits - exponent);
    uint64_t bits = ((uint64_t)(exponent - least) << fraction_bits) + (uint64_t)(steps - remainder(steps, 1));
    return sign | (bits < infinity ? bits : infinity);
}

/* C leaves it undefined to convert a double that no float is near. */
float nearest_float(double value) {
    if (!(fabs(value) > FLT_MAX)) return (float)value;
    return (float)copysign(fabs(value) < 0x1.ffffffp127 ? FLT_MAX : INFINITY, value);
}

void set_element(void *values, enum type type, int64_t index, double value) {
    switch (type) {
    case TYPE_FLOAT32: ((float *)values)[index] = nearest_float(value); break;
    case TYPE_FLOAT64: ((double *)values)[index] = value; break;
    case TYPE_FLOAT16: set_bits(values, type, index, short_float_bits(value, 10)); break;
    case TYPE_BFLOAT16: set_bits(values, type, index, short_float_bits(value, 7)); break;
    case TYPE_UINT64: set_bits(values, type, index, (uint64_t)value); break;
    default: set_integer_element(values, type, index, (int64_t)value);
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

int32_t float_bits(float value) {
    int32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}
