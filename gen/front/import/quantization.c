/* The scales and zero points of a node's integers. */
#include "base/json.h"
#include "expr/quantised.h"
#include "front/import/convert.h"
#include "front/import/onnx_types.h"
#include "front/network/defaults.h"

#include <math.h>

const struct element_type *stored_type_of(const struct conversion *c, int index) {
    const struct value *value =
        has_input(c, index) && !operand(c, index).values ? find_value(c->reader, input_name(c, index)) : NULL;
    return value && value->element_type.type != TYPE_FLOAT32 && !quantization_of(c, index) ? &value->element_type
                                                                                           : NULL;
}

bool is_plain(const struct conversion *c, int index) {
    const struct element_type *stored = stored_type_of(c, index);
    return stored ? is_plain_integer(stored) : !quantization_of(c, index) && !is_float_type(operand(c, index).type);
}

json_t *quantization_of(const struct conversion *c, int index) {
    json_t *quantization = index == OUTPUT
                               ? json_object_get(c->node, "quantization")
                               : json_array_get(json_object_get(c->node, "input_quantizations"), (size_t)index);
    return json_is_object(quantization) ? quantization : NULL;
}

static json_t *values_json(const struct tensor *tensor) {
    json_t *list = json_array();
    for (int64_t i = 0; i < shape_count(&tensor->shape); i++) {
        list = appended(list, is_float_type(tensor->type)
                                  ? real_json(tensor_at(tensor, i))
                                  : json_integer(integer_element_at(tensor->values, tensor->type, i)));
    }
    return list;
}

/* Each number of a quantization is a JSON value, and so counts for several elements. */
static bool check_lists(const struct conversion *c, const struct tensor *scale, const struct tensor *zero_point) {
    enum { MOST_SCALES = 1 << 20, ELEMENTS_PER_NUMBER = 2 };
    int64_t scales = shape_count(&scale->shape), zero_points = shape_count(&zero_point->shape);
    if ((scales > 1 && scale->shape.rank > 1) || scales > MOST_SCALES || zero_points > MOST_SCALES)
        return REFUSE(c->error, "scales for blocks are not supported");
    if (scales == 0 || zero_points == 0 || (scale->values && zero_points > 1 && zero_points != scales))
        return REFUSE(c->error, "its scales and its zero points differ in number");
    return use_room(c->graph, ELEMENTS_PER_NUMBER * (scales + zero_points));
}

json_t *quantization_from_inputs(const struct conversion *c, int index, bool scaled, enum type type) {
    struct tensor scale = scaled ? operand(c, index) : (struct tensor){0}, zero_point = operand(c, index + 1);
    if (!check_lists(c, &scale, &zero_point)) return NULL;
    json_t *quantization = json_pack("{so* so sI ss}", "scale", scaled ? values_json(&scale) : NULL, "zero_point",
                                     zero_point.values ? values_json(&zero_point) : json_pack("[i]", 0), "axis",
                                     (json_int_t)integer_attribute(c, "axis", 1), "dtype",
                                     type_name(zero_point.values ? zero_point.type : type));
    if (!quantization) error_set(c->error, "out of memory");
    return quantization;
}

json_t *linear_quantization(const struct conversion *c) {
    if (!is_variant(c, "quantize")) return quantization_from_inputs(c, 1, true, operand(c, 0).type);
    int64_t asked = integer_attribute(c, "output_dtype", 0);
    enum type usual = has_input(c, 2) ? operand(c, 2).type : TYPE_UINT8, type = usual;
    if (asked && !(find_type(onnx_type_name(asked), &type) && (type == TYPE_INT8 || type == TYPE_UINT8)))
        error_set(c->error, "output_dtype is %s, and only int8 and uint8 are supported", onnx_type_name(asked));
    else if (has_input(c, 2) && type != usual)
        error_set(c->error, "output_dtype is not the type of the zero point");
    else
        return quantization_from_inputs(c, 1, true, type);
    return NULL;
}

double quantization_entry(const json_t *quantization, const char *key, size_t channel) {
    const json_t *list = json_object_get(quantization, key);
    return real_value_of(json_array_get(list, json_array_size(list) > 1 ? channel : 0));
}

static json_t *shortened(json_t *list) {
    for (size_t i = 1; i < json_array_size(list); i++)
        if (!json_equal(json_array_get(list, i), json_array_get(list, 0))) return list;
    return json_array_size(list) ? json_array_get(list, 0) : list;
}

json_t *spec_quantization(const json_t *quantization) {
    return quantization ? json_pack("{sO* sO*}", "scale", shortened(json_object_get(quantization, "scale")),
                                    "zero_point", shortened(json_object_get(quantization, "zero_point")))
                        : NULL;
}

struct element_type element_type_of(const json_t *quantization, enum type type) {
    struct element_type result = {.type = type};
    set_element(&result.scale, TYPE_FLOAT32, 0, quantization_entry(quantization, "scale", 0));
    double zero_point = quantization_entry(quantization, "zero_point", 0);
    result.zero_point = fits_type(TYPE_INT32, zero_point) ? (int32_t)zero_point : INT32_MAX;
    return result;
}

/* Gives how far apart the elements of one channel and the next are. */
static bool fit_channels(const struct conversion *c, const json_t *quantization, const struct shape *shape,
                         int64_t *stride) {
    int64_t channels = (int64_t)count_at(quantization, "scale");
    int axis = 0;
    *stride = 1;
    if (channels == 1) return true;
    if (channels > 1 && shape->rank > 1 &&
        !check_axis(c, json_integer_value(json_object_get(quantization, "axis")), shape->rank, &axis))
        return false;
    if (channels == 0 || shape->rank == 0 || channels != shape->sizes[axis])
        return REFUSE(c->error, "the scales do not fit a tensor of shape %s", shape_phrase(shape).text);
    *stride = shape_stride(shape, axis);
    return true;
}

bool apply_quantization_to(const struct conversion *c, const struct tensor *from, const json_t *quantization,
                           struct tensor *to) {
    enum rounding rounding = defaults_of(c->graph->framework)->rounding;
    int64_t stride = 1, count = shape_count(&from->shape);
    size_t channels = count_at(quantization, "scale");
    bool decodes = is_float_type(to->type);
    if (!fit_channels(c, quantization, &from->shape, &stride)) return false;
    for (int64_t i = 0; i < count; i++) {
        size_t channel = (size_t)(i / stride) % channels;
        double scale = quantization_entry(quantization, "scale", channel),
               zero_point = quantization_entry(quantization, "zero_point", channel);
        double value = tensor_at(from, i);
        if (!decodes && isnan(value / scale)) return REFUSE(c->error, "a NaN cannot be quantised");
        if (decodes)
            value = (value - zero_point) * scale;
        else
            value = (double)whole_steps((float)value, (float)scale, rounding) + zero_point;
        set_element(to->values, to->type, i,
                    decodes ? value : fmin(fmax(value, type_least(to->type)), type_most(to->type)));
    }
    return true;
}

bool read_real(const struct conversion *c, int index, double *real) {
    struct tensor given = operand(c, index);
    const json_t *quantization = quantization_of(c, index);
    float decoded = 0;
    if (shape_count(&given.shape) != 1) return REFUSE(c->error, "input %d must be a single number", index);
    if (quantization &&
        !apply_quantization_to(c, &given, quantization, &(struct tensor){given.shape, TYPE_FLOAT32, &decoded}))
        return false;
    *real = quantization ? decoded : tensor_at(&given, 0);
    return true;
}
