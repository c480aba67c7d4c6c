/* How the ops' `eval`s go through a tensor. */
#include "graph/op_class.h"

#include <string.h>

bool next_index(struct index *index, const struct shape *shape) {
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        if (++index->at[axis] < shape->sizes[axis]) return true;
        index->at[axis] = 0;
    }
    return false;
}

int64_t offset_of(const struct index *index, const struct shape *shape) {
    int64_t offset = 0;
    for (int axis = 0; axis < shape->rank; axis++) offset = offset * shape->sizes[axis] + index->at[axis];
    return offset;
}

void move_element(const struct value *value, const void *from, int64_t from_offset, void *to, int64_t to_offset) {
    int bytes = type_bytes(value->element_type.type);
    memcpy((char *)to + to_offset * bytes, (const char *)from + from_offset * bytes, (size_t)bytes);
}

int64_t broadcast_offset(const struct index *index, const struct shape *whole, const struct shape *own) {
    struct index within = {{0}};
    for (int axis = 0; axis < own->rank; axis++)
        if (own->sizes[axis] > 1) within.at[axis] = index->at[axis + whole->rank - own->rank];
    return offset_of(&within, own);
}

double combined(enum scalar_op op, enum type type, double a, double b) {
    if (op == SCALAR_NONE) return b;
    if (is_float_type(type)) return scalar_row(op)->real((const double[]){a, b});
    return (int32_t)scalar_row(op)->integer((const int64_t[]){(int64_t)a, (int64_t)b});
}
