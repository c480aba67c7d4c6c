/* The operators that resize a tensor. */
#include "base/arith.h"
#include "base/json.h"
#include "front/import/convert.h"

#include <math.h>

/* Those that the node names, or else all. */
static bool read_resized_axes(const struct conversion *c, struct numbers *axes) {
    int rank = operand(c, 0).shape.rank;
    if (!read_numbers(c, input_count(c), "axes", axes) || !check_axes(c, axes, rank, &(unsigned){0})) return false;
    for (bool takes_all = axes->count == 0; takes_all && axes->count < rank; axes->count++)
        axes->at[axes->count] = axes->count;
    return true;
}

/* A scale or a size for every axis, from the node's list for all of them or for its `axes`. */
static bool for_all_axes(const struct conversion *c, int index, bool are_scales, double *all) {
    struct shape shape = operand(c, 0).shape;
    struct tensor list = operand(c, index);
    const json_t *stated = attribute(c, "scales");
    struct numbers axes;
    if (!read_resized_axes(c, &axes)) return false;
    int count = axes.count;
    if ((list.values ? shape_count(&list.shape) : (int64_t)json_array_size(stated)) != count)
        return REFUSE(c->error, "it needs a scale or a size for each of %d axes", count);
    for (int axis = 0; axis < shape.rank; axis++) all[axis] = are_scales ? 1 : (double)shape.sizes[axis];
    for (int i = 0; i < count; i++)
        all[axes.at[i]] = list.values ? tensor_at(&list, i) : real_value_of(json_array_get(stated, (size_t)i));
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

static json_t *list_json(const struct conversion *c, const double *all, bool are_scales) {
    json_t *list = json_array();
    for (int axis = 0; axis < operand(c, 0).shape.rank; axis++)
        list = appended(list,
                        are_scales ? real_json(all[axis]) : json_integer((json_int_t)fmax(fmin(all[axis], 0x1p62), 0)));
    return list;
}

/* It takes the last two. */
static bool emit_resize(struct conversion *c, const double *all, bool are_scales, json_t *coordinates,
                        json_t *rounding) {
    if (are_scales) doubt_scales(c, all);
    return emit(c, json_pack("{ss so sO* so* so*}", "op", "resize", are_scales ? "scale" : "output_shape",
                             list_json(c, all, are_scales), "mode", attribute(c, "mode"), "coordinates", coordinates,
                             "rounding", rounding));
}

/* One scale serves all its axes: the least or the most of those that the sizes ask for. */
static bool keep_aspect(struct conversion *c, json_t *layer, const struct numbers *axes, double *sizes) {
    struct shape shape = operand(c, 0).shape;
    bool shrinks = has_text(c, "keep_aspect_ratio_policy", "not_larger");
    double scale = shrinks ? INFINITY : 0, scales[MAX_RANK] = {1, 1, 1, 1, 1, 1, 1, 1};
    for (int i = 0; i < axes->count; i++)
        scale = (shrinks ? fmin : fmax)(scale, sizes[axes->at[i]] / (double)shape.sizes[axes->at[i]]);
    for (int i = 0; i < axes->count; i++) {
        scales[axes->at[i]] = scale;
        sizes[axes->at[i]] = floor(scale * (double)shape.sizes[axes->at[i]] + 0.5);
    }
    return set_in(c->graph, layer, "scale", list_json(c, scales, true)) &&
           set_in(c->graph, layer, "output_shape", list_json(c, sizes, false));
}

static bool set_region(struct conversion *c, json_t *layer, const struct numbers *axes) {
    struct tensor given = operand(c, 1);
    double starts[MAX_RANK] = {0}, ends[MAX_RANK] = {1, 1, 1, 1, 1, 1, 1, 1};
    if (!given.values || shape_count(&given.shape) != 2 * (int64_t)axes->count)
        return REFUSE(c->error, "its region must be a constant, with a start and an end for each axis");
    for (int i = 0; i < axes->count; i++) {
        starts[axes->at[i]] = tensor_at(&given, i);
        ends[axes->at[i]] = tensor_at(&given, axes->count + i);
    }
    json_t *region = list_json(c, starts, true);
    for (int axis = 0; axis < operand(c, 0).shape.rank; axis++) region = appended(region, real_json(ends[axis]));
    return set_in(c->graph, layer, "roi", region) &&
           set_in(c->graph, layer, "value", real_json(real_attribute(c, "extrapolation_value", 0)));
}

/* Each key is set only where it has an effect. */
static bool set_filter(struct conversion *c, json_t *layer) {
    bool is_cubic = has_text(c, "mode", "cubic"), antialiases = integer_attribute(c, "antialias", 0);
    return (!antialiases || set_in(c->graph, layer, "antialias", json_true())) &&
           (!(is_cubic || antialiases) || !integer_attribute(c, "exclude_outside", 0) ||
            set_in(c->graph, layer, "exclude_outside", json_true())) &&
           (!is_cubic || set_in(c->graph, layer, "alpha", real_json(real_attribute(c, "cubic_coeff_a", -0.75))));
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
    struct numbers axes;
    bool are_scales = has_list(c, 2);
    if (are_scales == has_list(c, 3)) return REFUSE(c->error, "it needs either scales or sizes");
    if (!check_interpolation(c) || !read_resized_axes(c, &axes) ||
        !for_all_axes(c, are_scales ? 2 : 3, are_scales, all) ||
        !emit_resize(c, all, are_scales, json_incref(attribute(c, "coordinate_transformation_mode")),
                     json_incref(attribute(c, "nearest_mode"))))
        return false;
    json_t *layer = json_array_get(c->layers, 0);
    bool stretches =
        are_scales || !attribute(c, "keep_aspect_ratio_policy") || has_text(c, "keep_aspect_ratio_policy", "stretch");
    return set_filter(c, layer) && (stretches || keep_aspect(c, layer, &axes, all)) &&
           (!has_text(c, "coordinate_transformation_mode", "tf_crop_and_resize") || set_region(c, layer, &axes));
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
