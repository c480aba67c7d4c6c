#include "graph/composites/products.h"

#include "graph/composites/indexing.h"
#include "graph/composites/layers.h"
#include "graph/composites/maths.h"

#include <math.h>

/* Where the second has no batch, that of the first only adds to its rows, and one long product is faster. */
static int product_of_matrices(struct builder *b, int left, int right) {
    struct shape shape = value_at(b, left).shape, columns = value_at(b, right).shape;
    int64_t depth = shape.sizes[shape.rank - 1];
    if (columns.rank > 2) return build_matmul(b, left, right);
    int rows = build_reshape(b, left, (struct shape){2, {shape_count(&shape) / depth, depth}});
    shape.sizes[shape.rank - 1] = columns.sizes[1];
    return build_reshape(b, build_matmul(b, rows, right), shape);
}

int build_product(struct builder *b, int left, int right) {
    struct shape first = value_at(b, left).shape, second = value_at(b, right).shape;
    if (first.rank == 0 || second.rank == 0) return refuse_build(b, "a single number is no matrix");
    if (first.rank == 1) left = build_reshape(b, left, (struct shape){2, {1, first.sizes[0]}});
    if (second.rank == 1) right = build_reshape(b, right, (struct shape){2, {second.sizes[0], 1}});
    int product = b->failed ? NO_VALUE : product_of_matrices(b, left, right);
    struct shape shape = value_at(b, product).shape;
    if (b->failed) return NO_VALUE;
    if (first.rank == 1) shape.sizes[shape.rank - 2] = shape.sizes[shape.rank - 1];
    shape.rank -= (first.rank == 1) + (second.rank == 1);
    return build_reshape(b, product, shape);
}

static bool has_scaled_bytes(struct element_type type) {
    return type_bytes(type.type) == 1 && type.scale > 0;
}

static int steps_from_zero(struct builder *b, int input) {
    struct element_type type = value_at(b, input).element_type;
    type.scale = 1;
    return build_floats(b, build_reinterpret(b, input, type));
}

/* Floats hold whole numbers exactly up to 2^24, which 256 products of bytes cannot pass, and far more seldom do. */
int build_typed_product(struct builder *b, int left, int right, struct element_type type) {
    struct element_type first = value_at(b, left).element_type, second = value_at(b, right).element_type;
    bool is_tflites = b->rounding != ROUNDING_EVEN && has_scaled_bytes(first) && has_scaled_bytes(second) &&
                      has_scaled_bytes(type) && first.scale * second.scale < type.scale;
    left = is_tflites ? steps_from_zero(b, left) : build_floats(b, left);
    right = is_tflites ? steps_from_zero(b, right) : build_floats(b, right);
    int sums = build_product(b, left, right);
    if (!is_tflites) return build_convert(b, sums, type);
    struct expr e = integer_expr(STORED_VALUES);
    struct fixed_point ratio = fixed_point((double)(first.scale * second.scale) / type.scale);
    append_storing(&e, append_rescaling(&e, 0, ratio, b->rounding), &type);
    return build_elementwise(b, &e, build_cast(b, sums, TYPE_INT32), NO_VALUE, type);
}

/* A row for each part of each sample, and a column for each part of each bin. */
static int build_twiddles(struct builder *b, const struct fourier *fourier, int64_t samples, int64_t parts) {
    const double turn = 2 * acos(-1), gain = fourier->is_inverse ? 1 / (double)fourier->length : 1;
    void *numbers = NULL;
    int value = build_zeros(b, (struct shape){2, {samples * parts, 2 * fourier->bins}}, TYPE_FLOAT32, &numbers);
    for (int64_t row = 0, at = 0; numbers && row < samples * parts; row++) {
        for (int64_t bin = 0; bin < fourier->bins; bin++) {
            double angle = turn * (double)(row / parts * bin % fourier->length) / (double)fourier->length;
            double real = gain * cos(angle), imaginary = (fourier->is_inverse ? gain : -gain) * sin(angle);
            set_element(numbers, TYPE_FLOAT32, at++, row % parts ? -imaginary : real);
            set_element(numbers, TYPE_FLOAT32, at++, row % parts ? real : imaginary);
        }
    }
    return value;
}

int build_fourier(struct builder *b, int input, const struct fourier *fourier) {
    struct shape shape = value_at(b, input).shape;
    int axis = shape.rank - 2;
    int64_t samples = min64(shape.sizes[axis], fourier->length), parts = shape.sizes[axis + 1];
    struct shape rows = {2, {shape_count(&shape) / shape.sizes[axis] / parts, samples * parts}};
    int signals = build_reshape(b, build_range(b, input, axis, 0, samples), rows);
    shape.sizes[axis] = fourier->bins;
    shape.sizes[axis + 1] = 2;
    return build_reshape(b, build_matmul(b, signals, build_twiddles(b, fourier, samples, parts)), shape);
}
