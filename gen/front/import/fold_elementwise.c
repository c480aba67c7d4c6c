/* Computes the operators that work on each element, where all their inputs are constants. */
#include "base/arith.h"
#include "expr/scalar_op.h"
#include "front/import/convert.h"

#include <math.h>

/* One element of a tensor. */
struct element {
    const struct tensor *tensor;
    int64_t index;
};

/* By its index in `shape`, which the tensor is repeated to fill. */
static struct element broadcast_at(const struct tensor *tensor, const struct shape *shape, int64_t index) {
    const struct shape *own = &tensor->shape;
    int64_t strides[MAX_RANK] = {0};
    for (int axis = 0; axis < own->rank; axis++)
        if (own->sizes[axis] > 1) strides[axis + shape->rank - own->rank] = shape_stride(own, axis);
    return (struct element){tensor, strided_index(shape, strides, index)};
}

/* Only a power mixes integers with floats, or makes a fraction of them. */
static bool apply_to_reals(const struct conversion *c, const struct scalar_op_row *op, double a, double b,
                           struct element to) {
    double value = op->real((const double[]){a, b});
    if (!is_float_type(to.tensor->type) && !fits_type(to.tensor->type, trunc(value)))
        return REFUSE(c->error, "a result does not fit %s", type_name(to.tensor->type));
    set_element(to.tensor->values, to.tensor->type, to.index, value);
    return true;
}

static bool apply(const struct conversion *c, const struct scalar_op_row *op, struct element a, struct element b,
                  struct element to) {
    double first = tensor_at(a.tensor, a.index), second = tensor_at(b.tensor, b.index);
    if (is_float_type(a.tensor->type) || is_float_type(b.tensor->type) || (is_variant(c, "pow") && second < 0))
        return apply_to_reals(c, op, first, second, to);
    int64_t left = integer_element_at(a.tensor->values, a.tensor->type, a.index),
            right = integer_element_at(b.tensor->values, b.tensor->type, b.index);
    if ((left < 0 && first > 0) || (right < 0 && second > 0))
        return REFUSE(c->error, "arithmetic on a uint64 beyond 2^63 is not supported");
    if ((op->traits & DIVIDES) && right == 0) return REFUSE(c->error, "it divides an integer by 0");
    set_bits(to.tensor->values, to.tensor->type, to.index, (uint64_t)op->integer((const int64_t[]){left, right}));
    return true;
}

static bool read_operand(const struct conversion *c, int index, struct tensor *tensor) {
    *tensor = operand(c, index);
    return index != 1 || align_second(c, &tensor->shape);
}

static bool make_result(struct conversion *c, struct tensor *result) {
    for (int i = 0; i < input_count(c); i++) {
        struct tensor given;
        if (!read_operand(c, i, &given)) return false;
        if (!broadcast_shapes(&result->shape, &given.shape, &result->shape))
            return REFUSE_SIZES(c, "its inputs do not broadcast");
    }
    return new_result(c, result);
}

bool fold_choice(struct conversion *c) {
    if (is_quantised(c)) return REFUSE(c->error, "quantised constants are not supported");
    struct tensor condition = operand(c, 0), choices[] = {operand(c, 2), operand(c, 1)},
                  result = {.type = choices->type};
    if (!make_result(c, &result)) return false;
    for (int64_t i = 0; i < shape_count(&result.shape); i++) {
        const struct tensor *chosen =
            &choices[tensor_at(&condition, broadcast_at(&condition, &result.shape, i).index) != 0];
        copy_element(chosen, broadcast_at(chosen, &result.shape, i).index, &result, i);
    }
    return true;
}

/* A unary op gets its operand twice. With more than two, each further one joins the result so far. */
bool fold_elementwise(struct conversion *c) {
    if (is_quantised(c)) return REFUSE(c->error, "quantised constants are not supported");
    const struct scalar_op_row *op =
        scalar_row(find_scalar_op(integer_attribute(c, "fmod", 0) ? "fmod" : c->entry->word));
    if (input_count(c) == 1 && op->arity == 2) return convert_identity(c);
    struct tensor left = operand(c, 0), right = left, result = {.type = op->traits & COMPARES ? TYPE_BOOL : left.type};
    if (!make_result(c, &result)) return false;
    int64_t count = shape_count(&result.shape);
    for (int input = input_count(c) > 1; input < input_count(c); input++, left = result) {
        bool ok = read_operand(c, input, &right) && (input < 2 || use_room(c->graph, count));
        for (int64_t i = 0; ok && i < count; i++)
            ok = apply(c, op, broadcast_at(&left, &result.shape, i), broadcast_at(&right, &result.shape, i),
                       (struct element){&result, i});
        if (!ok) return false;
    }
    return true;
}
