/* A tensor ref says where a tensor lies in a buffer. This is the arithmetic of its strides, in which axes of size 1
 * have no say. */
#ifndef CONVGEN_KERNEL_TENSOR_REF_H
#define CONVGEN_KERNEL_TENSOR_REF_H

#include "base/element_type.h"
#include "base/tensor.h"

/* The offset and the strides are in elements. */
struct tensor_ref {
    int buffer;
    struct element_type element_type;
    int64_t offset, strides[MAX_RANK];
};

enum { REF_OUTPUT, REF_FIRST, REF_SECOND, REF_THIRD, MAX_REFS };

/* What a step writes, and then what it reads. */
struct step_refs {
    int count;
    struct tensor_ref at[MAX_REFS];
};

/* A tensor's axes from the outermost in memory to the innermost. */
struct order {
    int axes[MAX_RANK];
};

struct order c_order(void);
struct order order_of(const struct tensor_ref *ref, const struct shape *shape);

/* The same order, with one axis moved to a position. */
struct order with_axis_at(struct order order, int rank, int axis, int position);

void set_dense_strides(struct tensor_ref *ref, const struct shape *shape, struct order order);
bool is_contiguous(const struct tensor_ref *ref, const struct shape *shape, struct order order);
bool same_strides(const struct tensor_ref *a, const struct tensor_ref *b, const struct shape *shape);

/* Whether each element lies in the same memory. */
bool same_place(const struct tensor_ref *a, const struct tensor_ref *b, const struct shape *shape);

/* As contiguous, but that the innermost axis may be a part of a longer one. */
bool has_only_inner_gaps(const struct tensor_ref *ref, const struct shape *shape, struct order order);

/* False if no strides show the same elements, in C order, in the other shape. */
bool reshape_ref(struct tensor_ref *ref, const struct shape *from, const struct shape *to);

/* With a stride of 0 where the shape is repeated to fill the larger one. */
struct tensor_ref broadcast_ref(struct tensor_ref ref, const struct shape *shape, const struct shape *larger);

#endif
