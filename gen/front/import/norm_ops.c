/* The operators that normalise a tensor. */
#include "base/json.h"
#include "front/import/parts.h"

static json_t *axes_from(int first, int rank) {
    json_t *axes = json_array();
    for (int axis = first; axis < rank; axis++) axes = appended(axes, json_integer(axis));
    return axes;
}

static json_t *epsilon_json(const struct conversion *c) {
    return real_json(real_attribute(c, "epsilon", 1e-5F));
}

/* A constant scale and bias are keys of the layer, which this takes. Computed ones follow it, in the shape given. */
static bool give_affine(struct conversion *c, json_t *layer, const struct shape *shape) {
    static const char *const keys[] = {NULL, "scale", "bias"}, *const ops[] = {NULL, "mul", "add"};
    bool follows = is_computed(c, 1) || is_computed(c, 2);
    for (int i = 1; i <= 2 && !follows; i++)
        if (has_input(c, i) && !c->has_failed) (void)go_on(c, set_file(c, layer, keys[i], i, true, NULL));
    if (!follows) return emit(c, layer);
    const char *result = part(c, layer);
    for (int i = 1; i <= 2; i++)
        if (has_input(c, i))
            result = part(
                c, binary_layer(ops[i], result, reshaped(c, input_part(c, i), shape ? *shape : operand(c, i).shape)));
    return give_output(c, 0, result);
}

static const char *mean_from(struct conversion *c, const char *input, int axis) {
    json_t *layer = with_key(unary_layer("reduce_mean", input), "axis", axes_from(axis, shape_of(c, input).rank));
    return part(c, with_key(layer, "keep_dims", json_true()));
}

/* The mean, and the reciprocal of the deviation. */
static bool give_statistics(struct conversion *c, int axis) {
    const char *input = input_part(c, 0), *mean = mean_from(c, input, axis);
    const char *variance = mean_from(c, part(c, binary_layer("squared_difference", input, mean)), axis);
    const char *factor =
        part(c, unary_layer("rsqrt", part(c, value_layer("add", variance, real_attribute(c, "epsilon", 1e-5F)))));
    return give_output(c, 1, mean) && give_output(c, 2, factor) && note_type(c, output_name(c, 1), TYPE_FLOAT32) &&
           note_type(c, output_name(c, 2), TYPE_FLOAT32);
}

bool convert_layer_norm(struct conversion *c) {
    int rank = operand(c, 0).shape.rank, axis = 0;
    if (!check_axis(c, integer_attribute(c, "axis", -1), rank, &axis)) return false;
    if ((is_needed(c, 1) || is_needed(c, 2)) && !give_statistics(c, axis)) return false;
    json_t *layer = with_key(unary_layer(c->entry->word, input_part(c, 0)), "axis", axes_from(axis, rank));
    return give_affine(c, with_key(layer, "epsilon", epsilon_json(c)), NULL);
}

bool convert_group_norm(struct conversion *c) {
    struct shape given = operand(c, 0).shape, channels = {given.rank - 1, {given.sizes[1], 1, 1, 1, 1, 1, 1, 1}};
    if (given.rank < 2) return REFUSE(c->error, "its input has no channels");
    json_t *layer = with_key(unary_layer(c->entry->word, input_part(c, 0)), "epsilon", epsilon_json(c));
    if (attribute(c, "num_groups")) layer = with_key(layer, "groups", json_incref(attribute(c, "num_groups")));
    return give_affine(c, layer, &channels);
}

/* A norm of 0 leaves zeros. */
bool convert_lp_norm(struct conversion *c) {
    const double least = is_tflite(c) ? 1e-6 : 1e-37;
    json_t *axis = json_integer(integer_attribute(c, "axis", -1));
    if (integer_attribute(c, "p", 2) == 2)
        return emit_last(c, json_pack("{ss so sf}", "op", "l2_norm", "axis", axis, "epsilon", least));
    const char *input = input_part(c, 0);
    const char *norm =
        part(c, with_key(with_key(unary_layer("reduce_l1", input), "axis", axis), "keep_dims", json_true()));
    return emit(c, binary_layer("div", input, part(c, value_layer("max", norm, least))));
}

/* Its first form names no axes, but says whether the channels are among them. */
bool convert_variance_norm(struct conversion *c) {
    int first = integer_attribute(c, "across_channels", 0) ? 1 : 2;
    json_t *axes = c->graph->opset < 9    ? axes_from(first, operand(c, 0).shape.rank)
                   : attribute(c, "axes") ? json_incref(attribute(c, "axes"))
                                          : json_pack("[iii]", 0, 2, 3);
    return emit(c, json_pack("{ss so sf}", "op", "layer_norm", "axis", axes, "epsilon", 1e-18));
}

/* TFLite's alpha is for the sum of the squares, and not for their mean. */
bool convert_response_norm(struct conversion *c) {
    int64_t size = is_tflite(c) ? 2 * integer_attribute(c, "radius", 0) + 1 : integer_attribute(c, "size", 1);
    double alpha = real_attribute(c, "alpha", 1e-4F) * (is_tflite(c) ? (double)size : 1);
    return emit(c, json_pack("{ss sI so sO* sO*}", "op", "local_response_norm", "kernel", (json_int_t)size, "alpha",
                             real_json(alpha), "beta", attribute(c, "beta"), "bias", attribute(c, "bias")));
}
