#include "base/type.h"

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
