#include "base/tensor.h"

#include "base/arith.h"

#include <inttypes.h>
#include <stdlib.h>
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

struct shape at_least_1d(struct shape shape) {
    return shape.rank ? shape : (struct shape){1, {1}};
}

bool fill_open_size(struct shape *shape, int64_t count) {
    int64_t *open = NULL, known = 1;
    for (int i = 0; i < shape->rank; i++) {
        if (shape->sizes[i] == -1 && !open)
            open = &shape->sizes[i];
        else if (shape->sizes[i] < 0)
            return false;
        else
            known = saturating_mul(known, shape->sizes[i]);
    }
    if (open && known > 0) *open = count / known;
    return open ? known > 0 && count % known == 0 : known == count;
}

int64_t slice_length(int64_t size, int64_t *start, int64_t end, int64_t step) {
    int64_t least = step < 0 ? -1 : 0;
    *start = clamp64(*start < 0 ? *start + size : *start, least, size + least);
    end = clamp64(end < 0 ? end + size : end, least, size + least);
    int64_t distance = step < 0 ? *start - end : end - *start;
    return step == 0 || distance <= 0 ? 0 : ceil_div(distance, imaxabs(step));
}

bool broadcast_shapes(const struct shape *a, const struct shape *b, struct shape *result) {
    struct shape shape = {.rank = a->rank > b->rank ? a->rank : b->rank};
    for (int i = 1; i <= shape.rank; i++) {
        int64_t first = i <= a->rank ? a->sizes[a->rank - i] : 1, second = i <= b->rank ? b->sizes[b->rank - i] : 1;
        if (first != second && first != 1 && second != 1) return false;
        shape.sizes[shape.rank - i] = first == 1 ? second : first;
    }
    *result = shape;
    return true;
}

bool copy_tensor(const struct tensor *from, struct tensor *to) {
    size_t bytes = (size_t)(shape_count(&from->shape) * type_bytes(from->type));
    *to = (struct tensor){from->shape, from->type, malloc(bytes + 1)};
    if (to->values) memcpy(to->values, from->values, bytes);
    return to->values != NULL;
}
