/* Computes the nodes whose inputs are constants: mostly the arithmetic on shapes that exporters leave behind. */
#include "base/arith.h"
#include "base/json.h"
#include "front/import/convert.h"

#include <math.h>
#include <string.h>

bool has_only_constants(const struct conversion *c) {
    for (int i = 0; i < input_count(c); i++)
        if (has_input(c, i) && !operand(c, i).values) return false;
    return true;
}

bool is_quantised(const struct conversion *c) {
    for (int i = OUTPUT; i < input_count(c); i++)
        if (same_word(text_at(quantization_of(c, i), "dtype"), "int8") ||
            same_word(text_at(quantization_of(c, i), "dtype"), "int16") ||
            same_word(text_at(quantization_of(c, i), "dtype"), "uint8"))
            return true;
    return false;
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
        copy_element(&given, offset + strided_index(&shape, strides, i), &result, i);
    return true;
}

static int place_in(const struct conversion *c, const char *name) {
    const json_t *place = json_object_get(attribute(c, name), "place");
    return place ? (int)json_integer_value(place) : NO_TENSOR;
}

bool fold_constant(struct conversion *c) {
    json_t *attributes = json_object_get(c->node, "attributes");
    if (json_object_size(attributes) != 1) return REFUSE(c->error, "it needs just one value");
    if (place_in(c, "value") != NO_TENSOR)
        return name_constant(c->graph, name_at(c->node, "outputs", 0), place_in(c, "value"));
    const json_t *value = json_object_iter_value(json_object_iter(attributes));
    bool floats = attribute(c, "value_float") || attribute(c, "value_floats");
    struct tensor result = {
        {json_is_array(value), {(int64_t)json_array_size(value)}}, floats ? TYPE_FLOAT32 : TYPE_INT64, NULL};
    if (!new_result(c, &result)) return false;
    for (int64_t i = 0; i < shape_count(&result.shape); i++) {
        const json_t *item = result.shape.rank ? json_array_get(value, (size_t)i) : value;
        if (floats)
            set_element(result.values, result.type, i, real_value_of(item));
        else
            set_integer_element(result.values, result.type, i, json_integer_value(item));
    }
    return true;
}

bool fold_shape(struct conversion *c) {
    struct shape shape = operand(c, 0).shape;
    bool counts = !is_variant(c, "shape"), is_narrow = is_tflite(c) && same_word(declared_type_name(c), "int32");
    int64_t start = integer_attribute(c, "start", 0),
            length = slice_length(shape.rank, &start, integer_attribute(c, "end", shape.rank), 1);
    struct tensor result = {{!counts, {length}}, is_narrow ? TYPE_INT32 : TYPE_INT64, NULL};
    if (!new_result(c, &result)) return false;
    for (int64_t i = 0; i < shape_count(&result.shape); i++)
        set_integer_element(result.values, result.type, i,
                            !counts                 ? shape.sizes[start + i]
                            : is_variant(c, "rank") ? shape.rank
                                                    : shape_count(&shape));
    return true;
}

bool fold_zeros(struct conversion *c) {
    struct tensor result = operand(c, 0);
    return (!is_quantised(c) || REFUSE(c->error, "not supported on quantised tensors")) && new_result(c, &result);
}

/* Without a value, it is the float 0. */
bool fold_fill(struct conversion *c) {
    struct numbers sizes;
    struct tensor value =
        place_in(c, "value") == NO_TENSOR ? operand(c, 1) : c->graph->tensor_table->tensors[place_in(c, "value")];
    if (!read_numbers(c, 0, "shape", &sizes)) return false;
    if (sizes.count > MAX_RANK || shape_count(&value.shape) != 1)
        return REFUSE(c->error, "it needs one value, and at most %d axes", MAX_RANK);
    struct tensor result = {{.rank = sizes.count}, value.type, NULL};
    memcpy(result.shape.sizes, sizes.at, sizeof result.shape.sizes);
    if (!new_result(c, &result)) return false;
    int64_t count = value.values ? shape_count(&result.shape) : 0;
    for (int64_t i = 0; i < count; i++) copy_element(&value, 0, &result, i);
    return true;
}

/* Within this bound, doubles count a range of integers exactly. */
static const double LARGEST_WHOLE = 0x1p51;

bool fold_range(struct conversion *c) {
    double start = 0, end = 0, step = 0;
    enum type type = operand(c, 0).type;
    if (!read_real(c, 0, &start) || !read_real(c, 1, &end) || !read_real(c, 2, &step)) return false;
    bool in_float32 = is_tflite(c) && type == TYPE_FLOAT32; /* which counts so, and adds up its steps */
    double count = in_float32 ? ceilf(((float)end - (float)start) / (float)step) : ceil((end - start) / step);
    if (!isfinite(count) || is_quantised(c))
        return REFUSE(c->error, "it needs finite numbers, and a step other than 0");
    if (!is_float_type(type) && larger(fabs(start), fabs(end)) > LARGEST_WHOLE)
        return REFUSE(c->error, "integers beyond 2^51 are not supported");
    struct tensor result = {{1, {(int64_t)fmin(fmax(count, 0), 0x1p40)}}, type, NULL};
    if (!new_result(c, &result)) return false;
    for (int64_t i = 0; i < result.shape.sizes[0]; i++)
        set_element(result.values, type, i,
                    in_float32 && i > 0 ? tensor_at(&result, i - 1) + step : start + (double)i * step);
    return true;
}

/* To stack its inputs, it gives each a new axis first. */
static struct shape piece_shape(const struct conversion *c, int index, int axis) {
    struct shape shape = operand(c, index).shape;
    if (!is_variant(c, "stack") || shape.rank == MAX_RANK || axis > shape.rank) return shape;
    memmove(&shape.sizes[axis + 1], &shape.sizes[axis], (size_t)(shape.rank++ - axis) * sizeof *shape.sizes);
    shape.sizes[axis] = 1;
    return shape;
}

bool fold_concat(struct conversion *c) {
    int axis = 0;
    if (!check_axis(c, integer_attribute(c, "axis", 1), piece_shape(c, 0, 0).rank, &axis)) return false;
    if (is_quantised(c)) return REFUSE(c->error, "quantised constants are not supported");
    struct tensor result = {piece_shape(c, 0, axis), operand(c, 0).type, NULL};
    for (int i = 1; i < input_count(c); i++) {
        struct shape piece = piece_shape(c, i, axis);
        piece.sizes[axis] = result.shape.sizes[axis] += piece.sizes[axis];
        if (!has_input(c, i) || !same_shape(&piece, &result.shape))
            return REFUSE_SIZES(c, "its inputs may differ only along axis %d", axis);
    }
    if (!new_result(c, &result)) return false;
    int64_t row = shape_stride(&result.shape, axis - 1), start = 0;
    for (int i = 0; i < input_count(c); i++) {
        struct tensor piece = operand(c, i);
        int64_t length = piece_shape(c, i, axis).sizes[axis] * shape_stride(&result.shape, axis);
        for (int64_t j = 0; length > 0 && j < shape_count(&piece.shape); j++)
            copy_element(&piece, j, &result, j / length * row + start + j % length);
        start += length;
    }
    return true;
}

bool fold_gather(struct conversion *c) {
    struct tensor given = operand(c, 0), indices = operand(c, 1), result = {.type = given.type};
    int axis = 0;
    if (!check_axis(c, integer_attribute(c, "axis", 0), given.shape.rank, &axis)) return false;
    if (given.shape.rank + indices.shape.rank - 1 > MAX_RANK)
        return REFUSE(c->error, "the result would have more than %d axes", MAX_RANK);
    for (int i = 0; i < given.shape.rank; i++)
        for (int j = 0; j < (i == axis ? indices.shape.rank : 1); j++)
            result.shape.sizes[result.shape.rank++] = i == axis ? indices.shape.sizes[j] : given.shape.sizes[i];
    if (!new_result(c, &result)) return false;
    int64_t inner = shape_stride(&given.shape, axis), size = given.shape.sizes[axis],
            count = shape_count(&indices.shape);
    for (int64_t i = 0; i < shape_count(&result.shape); i++) {
        int64_t index = integer_element_at(indices.values, indices.type, i / inner % count);
        if (index < -size || index >= size) return REFUSE_SIZES(c, "an index is out of range");
        copy_element(&given, (i / inner / count * size + floor_mod(index, size)) * inner + i % inner, &result, i);
    }
    return true;
}
