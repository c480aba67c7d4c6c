/* Fourier transforms. A complex tensor has a last axis of 2. */
#include "base/json.h"
#include "front/import/parts.h"

#include <math.h>

static const char *transformed(struct conversion *c, const char *input, int64_t length, const char *mode) {
    return part(c, json_pack("{ss s[s] sI ss}", "op", "dft", "inputs", input, "k", (json_int_t)length, "mode", mode));
}

static bool read_single(const struct conversion *c, int index, int64_t otherwise, int64_t *number) {
    struct numbers given;
    if (!read_numbers(c, index, "", &given)) return false;
    *number = given.count ? given.at[0] : otherwise;
    return given.count <= 1 || REFUSE(c->error, "input %d must be a single number", index);
}

/* From opset 20 the axis is an input, with another default. */
bool convert_dft(struct conversion *c) {
    struct shape shape = operand(c, 0).shape;
    bool is_inverse = integer_attribute(c, "inverse", 0), is_one_sided = integer_attribute(c, "onesided", 0);
    int64_t given = 0, length = 0;
    int axis = 0;
    if (!read_single(c, 2, integer_attribute(c, "axis", c->graph->opset < 20 ? 1 : -2), &given) ||
        !check_axis(c, given, shape.rank, &axis) || !read_single(c, 1, shape.sizes[axis], &length))
        return false;
    if (axis == shape.rank - 1) return REFUSE(c->error, "its last axis holds the parts of a number");
    if (is_inverse && is_one_sided) return REFUSE(c->error, "an inverse of one side is not supported");
    const char *signals = with_axis_moved(c, input_part(c, 0), axis, shape.rank - 2);
    const char *result = transformed(c, signals, length,
                                     is_inverse     ? "inverse"
                                     : is_one_sided ? "onesided"
                                                    : "forward");
    return give_output(c, 0, with_axis_moved(c, result, shape.rank - 2, axis));
}

/* The frames are gathered, by each one's start plus each place within it. */
bool convert_stft(struct conversion *c) {
    struct shape shape = operand(c, 0).shape, window = operand(c, 2).shape;
    int64_t step = 0, length = 0;
    if (!read_single(c, 1, 0, &step) || !read_single(c, 3, has_input(c, 2) ? shape_count(&window) : 0, &length))
        return false;
    if (shape.rank == 2) shape.sizes[shape.rank++] = 1;
    if (shape.rank != 3 || step < 1 || length < 1 || length > shape.sizes[1])
        return REFUSE_SIZES(c, "its frames do not fit %s", shape_phrase(&shape).text);
    struct tensor places = {{2, {(shape.sizes[1] - length) / step + 1, length}}, TYPE_INT32, NULL};
    json_t *layer = with_key(unary_layer("gather", reshaped(c, input_part(c, 0), shape)), "axis", json_integer(1));
    (void)go_on(c, !c->has_failed && set_new_file(c, layer, "value", &places));
    for (int64_t i = 0; !c->has_failed && i < shape_count(&places.shape); i++)
        set_integer_element(places.values, places.type, i, i / length * step + i % length);
    const char *frames = part(c, layer);
    if (has_input(c, 2))
        frames = part(c, binary_layer("mul", frames, reshaped(c, input_part(c, 2), (struct shape){2, {length, 1}})));
    return give_output(c, 0,
                       transformed(c, frames, length, integer_attribute(c, "onesided", 1) ? "onesided" : "forward"));
}

/* Over the last two axes, of which the first mostly has a length of 1. */
bool convert_rfft(struct conversion *c) {
    struct shape shape = operand(c, 0).shape;
    struct numbers lengths;
    if (!read_numbers(c, 1, "fft_length", &lengths)) return false;
    if (lengths.count != 2 || shape.rank < 2 || shape.rank == MAX_RANK)
        return REFUSE(c->error, "it needs two lengths, and an axis for each");
    shape.sizes[shape.rank++] = 1;
    int rows = shape.rank - 3;
    const char *result = transformed(c, reshaped(c, input_part(c, 0), shape), lengths.at[1], "onesided");
    if (lengths.at[0] == 1) return give_output(c, 0, range_of(c, result, rows, 0, 1));
    result = transformed(c, with_axis_moved(c, result, rows, rows + 1), lengths.at[0], "forward");
    return give_output(c, 0, with_axis_moved(c, result, rows + 1, rows));
}

bool convert_complex_part(struct conversion *c) {
    struct shape shape = operand(c, 0).shape;
    const char *input = input_part(c, 0), *parts[2];
    if (shape.rank == 0 || operand(c, 0).values)
        return REFUSE(c->error, "its input must come from a Fourier transform");
    shape.rank--;
    for (int i = 0; i < 2; i++) parts[i] = reshaped(c, range_of(c, input, shape.rank, i, i + 1), shape);
    if (!is_variant(c, "abs")) return give_output(c, 0, parts[is_variant(c, "imaginary")]);
    for (int i = 0; i < 2; i++) parts[i] = part(c, unary_layer("square", parts[i]));
    return emit(c, unary_layer("sqrt", part(c, binary_layer("add", parts[0], parts[1]))));
}

/* Each window is a sum of cosines. Opset 29 changed Hamming's. */
bool fold_window(struct conversion *c) {
    bool is_old = c->graph->opset < 29;
    const double hann[] = {0.5, 0.5, 0}, blackman[] = {0.42, 0.5, 0.08};
    const double hamming[] = {real_attribute(c, "alpha", is_old ? 25.0 / 46 : 0.54),
                              real_attribute(c, "beta", is_old ? 21.0 / 46 : 0.46), 0};
    const double *factors = is_variant(c, "hann") ? hann : is_variant(c, "hamming") ? hamming : blackman;
    struct tensor window = {{1, {0}}, TYPE_FLOAT32, NULL};
    if (!read_single(c, 0, 0, &window.shape.sizes[0]) || !new_result(c, &window)) return false;
    double step = 2 * acos(-1) / (double)(window.shape.sizes[0] - !integer_attribute(c, "periodic", 1));
    for (int64_t i = 0; i < window.shape.sizes[0]; i++)
        set_element(window.values, window.type, i,
                    factors[0] - factors[1] * cos(step * (double)i) + factors[2] * cos(2 * step * (double)i));
    return true;
}
