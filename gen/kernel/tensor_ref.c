#include "kernel/tensor_ref.h"

#include "base/arith.h"

#include <inttypes.h>

struct order c_order(void) {
    return (struct order){{0, 1, 2, 3, 4, 5, 6, 7}};
}

struct order order_of(const struct tensor_ref *ref, const struct shape *shape) {
    struct order order = c_order();
    for (int i = 1; i < shape->rank; i++)
        for (int j = i; j > 0 && imaxabs(ref->strides[order.axes[j - 1]]) < imaxabs(ref->strides[i]); j--) {
            order.axes[j] = order.axes[j - 1];
            order.axes[j - 1] = i;
        }
    return order;
}

struct order with_axis_at(struct order order, int rank, int axis, int position) {
    struct order moved = order;
    for (int from = 0, to = 0; from < rank; from++) {
        if (to == position) to++;
        if (order.axes[from] != axis) moved.axes[to++] = order.axes[from];
    }
    moved.axes[position] = axis;
    return moved;
}

void set_dense_strides(struct tensor_ref *ref, const struct shape *shape, struct order order) {
    int64_t stride = 1;
    for (int i = shape->rank - 1; i >= 0; i--) {
        ref->strides[order.axes[i]] = stride;
        stride *= shape->sizes[order.axes[i]];
    }
}

bool same_strides(const struct tensor_ref *a, const struct tensor_ref *b, const struct shape *shape) {
    for (int i = 0; i < shape->rank; i++)
        if (shape->sizes[i] > 1 && a->strides[i] != b->strides[i]) return false;
    return true;
}

bool is_contiguous(const struct tensor_ref *ref, const struct shape *shape, struct order order) {
    struct tensor_ref dense = *ref;
    set_dense_strides(&dense, shape, order);
    return same_strides(&dense, ref, shape);
}

bool same_place(const struct tensor_ref *a, const struct tensor_ref *b, const struct shape *shape) {
    return a->buffer == b->buffer && a->offset == b->offset && same_strides(a, b, shape);
}

bool has_only_inner_gaps(const struct tensor_ref *ref, const struct shape *shape, struct order order) {
    struct shape longer = *shape;
    int64_t *length = &longer.sizes[order.axes[shape->rank - 1]];
    int next = shape->rank - 2;
    while (next >= 0 && shape->sizes[order.axes[next]] == 1) next--;
    if (next >= 0) *length = max64(*length, ref->strides[order.axes[next]]);
    struct tensor_ref dense = *ref;
    set_dense_strides(&dense, &longer, order);
    return same_strides(&dense, ref, shape);
}

/* From the innermost axis outwards. `left` counts the elements `stride` apart that no new axis has taken yet. */
bool reshape_ref(struct tensor_ref *ref, const struct shape *from, const struct shape *to) {
    struct tensor_ref result = *ref;
    int64_t left = 1, stride = 1;
    int old = from->rank;
    for (int axis = to->rank - 1; axis >= 0; axis--) {
        while (left % to->sizes[axis] != 0) {
            if (from->sizes[--old] == 1) continue;
            if (left > 1 && ref->strides[old] != stride * left) return false;
            if (left == 1) stride = ref->strides[old];
            left *= from->sizes[old];
        }
        result.strides[axis] = stride;
        stride *= to->sizes[axis];
        left /= to->sizes[axis];
    }
    *ref = result;
    return true;
}

struct tensor_ref broadcast_ref(struct tensor_ref ref, const struct shape *shape, const struct shape *larger) {
    struct tensor_ref result = ref;
    for (int axis = 0; axis < larger->rank; axis++) {
        int own = axis - (larger->rank - shape->rank);
        result.strides[axis] = own >= 0 && shape->sizes[own] > 1 ? ref.strides[own] : 0;
    }
    return result;
}
