/* Computes the nodes whose inputs are constants: mostly the arithmetic on shapes that exporters leave behind. */
#include "base/arith.h"
#include "base/words.h"
#include "import/convert.h"

#include <math.h>
#include <string.h>

bool has_only_constants(const struct conversion *c) {
    for (int i = 0; i < input_count(c); i++)
        if (has_input(c, i) && !operand(c, i).values) return false;
    return true;
}

bool need_constants(const struct conversion *c) {
    return has_only_constants(c) || REFUSE(c->error, "supported only on constants and shapes");
}

int64_t strided_index(const struct shape *shape, const int64_t *strides, int64_t index) {
    int64_t element = 0;
    for (int axis = shape->rank - 1; axis >= 0; axis--)
        element += take_digit(&index, shape->sizes[axis]) * strides[axis];
    return element;
}

bool fold_strided(struct conversion *c, struct shape shape, int64_t offset, const int64_t *strides) {
    struct tensor given = operand(c, 0), result = {shape, given.type, NULL};
    if (!new_result(c, &result)) return false;
    for (int64_t i = 0; i < shape_count(&shape); i++)
        set_saturated(&result, i, tensor_at(&given, offset + strided_index(&shape, strides, i)));
    return true;
}

static int place_in(const struct conversion *c, const char *name) {
    const json_t *place = json_object_get(attribute(c, name), "place");
    return place ? (int)json_integer_value(place) : NO_TENSOR;
}

bool fold_constant(struct conversion *c) {
    static const char *const names[] = {"value_float", "value_floats", "value_int", "value_ints"};
    if (place_in(c, "value") != NO_TENSOR)
        return name_constant(c->graph, name_at(c->node, "outputs", 0), place_in(c, "value"));
    for (int i = 0; i < COUNT_OF(names); i++) {
        const json_t *value = attribute(c, names[i]);
        struct tensor result = {
            {json_is_array(value), {(int64_t)json_array_size(value)}}, i < 2 ? TYPE_FLOAT32 : TYPE_INT32, NULL};
        if (!value) continue;
        if (!new_result(c, &result)) return false;
        for (int64_t j = 0; j < shape_count(&result.shape); j++)
            set_saturated(&result, j, json_number_value(result.shape.rank ? json_array_get(value, (size_t)j) : value));
        return true;
    }
    return REFUSE(c->error, "its value is of a type that is not supported");
}

bool fold_shape(struct conversion *c) {
    struct shape shape = operand(c, 0).shape;
    bool counts = same_word(c->word, "size");
    int64_t start = integer_attribute(c, "start", 0),
            length = slice_length(shape.rank, &start, integer_attribute(c, "end", shape.rank), 1);
    struct tensor result = {{!counts, {length}}, TYPE_INT32, NULL};
    if (!new_result(c, &result)) return false;
    for (int64_t i = 0; i < shape_count(&result.shape); i++)
        set_saturated(&result, i, (double)(counts ? shape_count(&shape) : shape.sizes[start + i]));
    return true;
}

bool fold_fill(struct conversion *c) {
    struct numbers sizes;
    struct tensor value =
        place_in(c, "value") == NO_TENSOR ? operand(c, 1) : c->graph->shelf->tensors[place_in(c, "value")];
    if (!need_constants(c) || !read_numbers(c, 0, "shape", &sizes)) return false;
    if (sizes.count > MAX_RANK || shape_count(&value.shape) != 1)
        return REFUSE(c->error, "it needs one value, and at most %d axes", MAX_RANK);
    struct tensor result = {{.rank = sizes.count}, value.type, NULL};
    memcpy(result.shape.sizes, sizes.at, sizeof result.shape.sizes);
    if (!new_result(c, &result)) return false;
    for (int64_t i = 0; value.values && i < shape_count(&result.shape); i++)
        set_saturated(&result, i, tensor_at(&value, 0));
    return true;
}

bool fold_range(struct conversion *c) {
    struct tensor start = operand(c, 0), end = operand(c, 1), step = operand(c, 2);
    if (!need_constants(c)) return false;
    double count = ceil((tensor_at(&end, 0) - tensor_at(&start, 0)) / tensor_at(&step, 0));
    struct tensor result = {{1, {(int64_t)fmin(fmax(count, 0), 0x1p40)}}, start.type, NULL};
    if (!new_result(c, &result)) return false;
    for (int64_t i = 0; i < result.shape.sizes[0]; i++)
        set_saturated(&result, i, tensor_at(&start, 0) + (double)i * tensor_at(&step, 0));
    return true;
}

bool fold_product(struct conversion *c) {
    struct tensor list = operand(c, 0), result = {{integer_attribute(c, "keepdims", 1) != 0, {1}}, list.type, NULL};
    if (!need_constants(c) || !(list.shape.rank == 1 || REFUSE(c->error, "supported only on a flat list")) ||
        !new_result(c, &result))
        return false;
    double product = 1;
    for (int64_t i = 0; i < list.shape.sizes[0]; i++) product *= tensor_at(&list, i);
    set_saturated(&result, 0, product);
    return true;
}

/* To stack its inputs, it gives each a new axis first. */
static struct shape piece_shape(const struct conversion *c, int index, int axis) {
    struct shape shape = operand(c, index).shape;
    if (!same_word(c->word, "stack") || shape.rank == MAX_RANK || axis > shape.rank) return shape;
    memmove(&shape.sizes[axis + 1], &shape.sizes[axis], (size_t)(shape.rank++ - axis) * sizeof *shape.sizes);
    shape.sizes[axis] = 1;
    return shape;
}

bool fold_concat(struct conversion *c) {
    int axis = 0;
    if (!need_constants(c) || !check_axis(c, integer_attribute(c, "axis", 0), piece_shape(c, 0, 0).rank, &axis))
        return false;
    struct tensor result = {piece_shape(c, 0, axis), operand(c, 0).type, NULL};
    for (int i = 1; i < input_count(c); i++) {
        struct shape piece = piece_shape(c, i, axis);
        piece.sizes[axis] = result.shape.sizes[axis] += piece.sizes[axis];
        if (!has_input(c, i) || !same_shape(&piece, &result.shape))
            return REFUSE(c->error, "its inputs may differ only along axis %d", axis);
    }
    if (!new_result(c, &result)) return false;
    int64_t row = shape_stride(&result.shape, axis - 1), start = 0;
    for (int i = 0; i < input_count(c); i++) {
        struct tensor piece = operand(c, i);
        int64_t length = piece_shape(c, i, axis).sizes[axis] * shape_stride(&result.shape, axis);
        for (int64_t j = 0; length > 0 && j < shape_count(&piece.shape); j++)
            set_saturated(&result, j / length * row + start + j % length, tensor_at(&piece, j));
        start += length;
    }
    return true;
}

bool fold_gather(struct conversion *c) {
    struct tensor given = operand(c, 0), indices = operand(c, 1), result = {.type = given.type};
    int axis = 0;
    if (!need_constants(c) || !check_axis(c, integer_attribute(c, "axis", 0), given.shape.rank, &axis)) return false;
    if (given.shape.rank + indices.shape.rank > MAX_RANK || indices.type == TYPE_FLOAT32)
        return REFUSE(c->error, "its indices are not valid");
    for (int i = 0; i < given.shape.rank; i++)
        for (int j = 0; j < (i == axis ? indices.shape.rank : 1); j++)
            result.shape.sizes[result.shape.rank++] = i == axis ? indices.shape.sizes[j] : given.shape.sizes[i];
    if (!new_result(c, &result)) return false;
    int64_t inner = shape_stride(&given.shape, axis), size = given.shape.sizes[axis],
            count = shape_count(&indices.shape);
    for (int64_t i = 0; i < shape_count(&result.shape); i++) {
        int64_t index = (int64_t)tensor_at(&indices, i / inner % count);
        if (index < -size || index >= size) return REFUSE(c->error, "an index is out of range");
        set_saturated(&result, i,
                      tensor_at(&given, (i / inner / count * size + floor_mod(index, size)) * inner + i % inner));
    }
    return true;
}
