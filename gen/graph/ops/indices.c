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
