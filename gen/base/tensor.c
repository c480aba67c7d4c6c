#include "base/tensor.h"

#include "base/arith.h"

#include <inttypes.h>
#include <string.h>

int64_t shape_stride(const struct shape *shape, int dimension) {
    int64_t stride = 1;
    for (int i = dimension + 1; i < shape->rank; i++) stride = saturating_mul(stride, shape->sizes[i]);
    return stride;
}

int64_t shape_count(const struct shape *shape) {
    return shape_stride(shape, -1);
}

bool same_shape(const struct shape *a, const struct shape *b) {
    return a->rank == b->rank && memcmp(a->sizes, b->sizes, (size_t)a->rank * sizeof a->sizes[0]) == 0;
}

struct phrase shape_join(const struct shape *shape, const char *separator) {
    struct phrase joined = {""};
    for (int i = 0; i < shape->rank; i++) phrase_append(&joined, "%s%" PRId64, i ? separator : "", shape->sizes[i]);
    return joined;
}

struct phrase shape_phrase(const struct shape *shape) {
    return shape->rank ? shape_join(shape, "x") : phrase("a single number");
}
