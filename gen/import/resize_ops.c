/* The operators that resize a tensor. */
#include "base/arith.h"
#include "base/json.h"
#include "import/convert.h"

/* One for every axis, from the node's list for some of them. */
static json_t *for_all_axes(const struct conversion *c, const struct tensor *list, bool are_scales) {
    struct shape shape = operand(c, 0).shape;
    const json_t *axes = attribute(c, "axes");
    json_t *all = json_array();
    for (int axis = 0; axis < shape.rank; axis++) {
        double value = are_scales ? 1 : (double)shape.sizes[axis];
        for (int64_t i = 0; i < shape_count(&list->shape) && i < shape.rank; i++)
            if ((axes ? floor_mod(json_integer_value(json_array_get(axes, (size_t)i)), shape.rank) : i) == axis)
                value = tensor_at(list, i);
        all = appended(all,
                       are_scales || list->type == TYPE_FLOAT32 ? real_json(value) : json_integer((json_int_t)value));
    }
    return all;
}

bool convert_resize(struct conversion *c) {
    bool is_old = c->graph->opset < 11;
    struct tensor list = operand(c, 3);
    bool has_sizes = has_input(c, 3) && shape_count(&list.shape) > 0;
    if (integer_attribute(c, "antialias", 0) ||
        (attribute(c, "keep_aspect_ratio_policy") && !has_text(c, "keep_aspect_ratio_policy", "stretch")))
        return REFUSE(c->error, "antialias and keep_aspect_ratio_policy are not supported");
    if (!attribute(c, "scales") && !need_constant(c, has_sizes ? 3 : is_old ? 1 : 2, &list)) return false;
    json_t *values = attribute(c, "scales") ? json_incref(attribute(c, "scales")) : for_all_axes(c, &list, !has_sizes);
    return emit(
        c, json_pack("{ss so sO* so* so*}", "op", "resize", has_sizes ? "output_shape" : "scale", values, "mode",
                     attribute(c, "mode"), "coordinates",
                     is_old ? json_string("asymmetric") : json_incref(attribute(c, "coordinate_transformation_mode")),
                     "rounding", is_old ? json_string("floor") : json_incref(attribute(c, "nearest_mode"))));
}

static const char *tflite_coordinates(const struct conversion *c, bool linear) {
    if (integer_attribute(c, "align_corners", 0)) return "align_corners";
    if (!integer_attribute(c, "half_pixel", 0)) return "asymmetric";
    return linear ? "half_pixel" : "tf_half_pixel_for_nn";
}

bool convert_tflite_resize(struct conversion *c) {
    struct numbers sizes;
    bool linear = same_word(c->word, "linear");
    const char *rounding = integer_attribute(c, "align_corners", 0) ? "round_prefer_ceil" : "floor";
    return read_numbers(c, 1, "size", &sizes) &&
           emit(c, json_pack("{ss so ss ss ss*}", "op", "resize", "output_shape", integers_json(sizes.at, sizes.count),
                             "mode", c->word, "coordinates", tflite_coordinates(c, linear), "rounding",
                             linear ? NULL : rounding));
}
