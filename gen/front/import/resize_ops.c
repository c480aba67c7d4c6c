/* The operators that resize a tensor. */
#include "base/arith.h"
#include "base/json.h"
#include "front/import/convert.h"

/* A scale or a size for every axis, from the node's list for all of them or for its `axes`. */
static bool for_all_axes(const struct conversion *c, int index, bool are_scales, double *all) {
    struct shape shape = operand(c, 0).shape;
    struct tensor list = operand(c, index);
    const json_t *stated = attribute(c, "scales");
    struct numbers axes;
    if (!read_numbers(c, input_count(c), "axes", &axes) || !check_axes(c, &axes, shape.rank, &(unsigned){0}))
        return false;
    int count = axes.count ? axes.count : shape.rank;
    if ((list.values ? shape_count(&list.shape) : (int64_t)json_array_size(stated)) != count)
        return REFUSE(c->error, "it needs a scale or a size for each of %d axes", count);
    for (int axis = 0; axis < shape.rank; axis++) all[axis] = are_scales ? 1 : (double)shape.sizes[axis];
    for (int i = 0; i < count; i++)
        all[axes.count ? axes.at[i] : i] =
            list.values ? tensor_at(&list, i) : real_value_of(json_array_get(stated, (size_t)i));
    return true;
}

static void doubt_scales(const struct conversion *c, const double *scales) {
    struct shape shape = operand(c, 0).shape;
    bool keeps_shape = true, has_scale = false;
    for (int axis = 0; axis < shape.rank; axis++) {
        keeps_shape &= scales[axis] >= 1 && scales[axis] * (double)shape.sizes[axis] < (double)shape.sizes[axis] + 1;
        has_scale |= scales[axis] != 1 && shape.sizes[axis] > 1;
    }
    if (keeps_shape && has_scale)
        add_warning(c->graph->warnings,
                    "%s has scales that change no size, so ONNX Runtime copies where ONNX resamples",
                    quote(json_object_get(c->node, "name")).text);
}

/* It takes the last two. */
static bool emit_resize(struct conversion *c, const double *all, bool are_scales, json_t *coordinates,
                        json_t *rounding) {
    json_t *list = json_array();
    if (are_scales) doubt_scales(c, all);
    for (int axis = 0; axis < operand(c, 0).shape.rank; axis++)
        list = appended(list, are_scales ? real_json(all[axis]) : json_integer((json_int_t)smaller(all[axis], 0x1p62)));
    return emit(c, json_pack("{ss so sO* so* so*}", "op", "resize", are_scales ? "scale" : "output_shape", list, "mode",
                             attribute(c, "mode"), "coordinates", coordinates, "rounding", rounding));
}

static bool is_nearest(const struct conversion *c) {
    return !attribute(c, "mode") || has_text(c, "mode", "nearest");
}

static bool check_interpolation(const struct conversion *c) {
    const struct element_type *stored = stored_type_of(c, 0);
    return is_nearest(c) || is_float_type(operand(c, 0).type) || quantization_of(c, 0) ||
           (stored && stored->scale > 0) ||
           REFUSE(c->error, "linear resizing is not supported on integers without a scale; dequantise them first");
}

static bool has_list(const struct conversion *c, int index) {
    struct tensor list = operand(c, index);
    return list.values && shape_count(&list.shape) > 0;
}

bool convert_resize(struct conversion *c) {
    double all[MAX_RANK] = {0};
    bool are_scales = has_list(c, 2);
    if (are_scales == has_list(c, 3)) return REFUSE(c->error, "it needs either scales or sizes");
    return check_interpolation(c) && for_all_axes(c, are_scales ? 2 : 3, are_scales, all) &&
           emit_resize(c, all, are_scales, json_incref(attribute(c, "coordinate_transformation_mode")),
                       json_incref(attribute(c, "nearest_mode")));
}

/* Before opset 11, ONNX Runtime's nearest index is rounded up along an axis that shrinks, and else down. */
bool convert_old_resize(struct conversion *c) {
    double scales[MAX_RANK] = {0}, shrinking[MAX_RANK] = {0};
    bool shrinks = false;
    if (!check_interpolation(c) || !for_all_axes(c, 1, true, scales)) return false;
    for (int axis = 0; axis < operand(c, 0).shape.rank; axis++) {
        shrinking[axis] = is_nearest(c) && scales[axis] < 1 ? scales[axis] : 1;
        if (shrinking[axis] == 1) continue;
        scales[axis] = 1;
        shrinks = true;
    }
    return (!shrinks || emit_resize(c, shrinking, true, json_string("asymmetric"), json_string("ceil"))) &&
           emit_resize(c, scales, true, json_string("asymmetric"), json_string("floor"));
}

static const char *tflite_coordinates(const struct conversion *c, bool linear) {
    if (integer_attribute(c, "align_corners", 0)) return "align_corners";
    if (!integer_attribute(c, "half_pixel", 0)) return "asymmetric";
    return linear ? "half_pixel" : "tf_half_pixel_for_nn";
}

bool convert_tflite_resize(struct conversion *c) {
    struct numbers sizes;
    bool linear = is_variant(c, "linear");
    const char *rounding = integer_attribute(c, "align_corners", 0) ? "round_prefer_ceil" : "floor";
    if (!read_numbers(c, 1, "size", &sizes)) return false;
    if (sizes.count != 2 || operand(c, 0).shape.rank != 4) return REFUSE(c->error, "it needs 4 axes, and 2 sizes");
    if (integer_attribute(c, "align_corners", 0) && integer_attribute(c, "half_pixel", 0))
        return REFUSE(c->error, "align_corners together with half_pixel_centers is not supported");
    return emit(c, json_pack("{ss so ss ss ss*}", "op", "resize", "output_shape", integers_json(sizes.at, sizes.count),
                             "mode", c->entry->word, "coordinates", tflite_coordinates(c, linear), "rounding",
                             linear ? NULL : rounding));
}
