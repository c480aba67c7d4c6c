/* The scales and zero points of a node's integers. */
#include "base/json.h"
#include "import/convert.h"
#include "network/habits.h"
#include "network/rounding.h"

const struct coding *stored_coding(const struct conversion *c, int index) {
    const struct value *value =
        has_input(c, index) && !operand(c, index).values ? find_value(c->reader, input_name(c, index)) : NULL;
    return value && value->coding.type != TYPE_FLOAT32 && !coding_of(c, index) ? &value->coding : NULL;
}

json_t *coding_of(const struct conversion *c, int index) {
    json_t *coding = index == OUTPUT ? json_object_get(c->node, "coding")
                                     : json_array_get(json_object_get(c->node, "codings"), (size_t)index);
    return json_is_object(coding) ? coding : NULL;
}

static json_t *values_json(const struct tensor *tensor) {
    json_t *list = json_array();
    for (int64_t i = 0; i < shape_count(&tensor->shape); i++) {
        double value = tensor_at(tensor, i);
        list = appended(list, tensor->type == TYPE_FLOAT32 ? real_json(value) : json_integer((json_int_t)value));
    }
    return list;
}

json_t *coding_from_inputs(const struct conversion *c, int index, bool scaled, enum type type) {
    enum { MOST_SCALES = 1 << 20 };
    struct tensor scale = {0}, zero_point = {0};
    if ((scaled && !need_constant(c, index, &scale)) ||
        (has_input(c, index + 1) && !need_constant(c, index + 1, &zero_point)))
        return NULL;
    if (integer_attribute(c, "block_size", 0) || shape_count(&scale.shape) > MOST_SCALES ||
        shape_count(&zero_point.shape) > MOST_SCALES) {
        error_set(c->error, "scales for blocks are not supported");
        return NULL;
    }
    json_t *coding = json_pack("{so* so sI ss}", "scale", scaled ? values_json(&scale) : NULL, "zero_point",
                               zero_point.values ? values_json(&zero_point) : json_pack("[i]", 0), "axis",
                               (json_int_t)integer_attribute(c, "axis", 1), "dtype",
                               type_name(zero_point.values ? zero_point.type : type));
    if (!coding) error_set(c->error, "out of memory");
    return coding;
}

double coding_entry(const json_t *coding, const char *key, size_t channel) {
    const json_t *list = json_object_get(coding, key);
    return json_number_value(json_array_get(list, json_array_size(list) > 1 ? channel : 0));
}

static json_t *shortened(json_t *list) {
    for (size_t i = 1; i < json_array_size(list); i++)
        if (!json_equal(json_array_get(list, i), json_array_get(list, 0))) return list;
    return json_array_size(list) ? json_array_get(list, 0) : list;
}

json_t *spec_coding(const json_t *coding) {
    return coding ? json_pack("{sO* sO*}", "scale", shortened(json_object_get(coding, "scale")), "zero_point",
                              shortened(json_object_get(coding, "zero_point")))
                  : NULL;
}

/* Gives how far apart the elements of one channel and the next are. */
static bool fit_channels(const struct conversion *c, const json_t *coding, const struct shape *shape, int64_t *stride) {
    int64_t channels = (int64_t)count_at(coding, "scale");
    int axis = 0;
    *stride = 1;
    if (channels == 1) return true;
    if (channels > 1 && shape->rank > 1 &&
        !check_axis(c, json_integer_value(json_object_get(coding, "axis")), shape->rank, &axis))
        return false;
    if (channels == 0 || shape->rank == 0 || channels != shape->sizes[axis])
        return REFUSE(c->error, "the scales do not fit a tensor of shape %s", shape_phrase(shape).text);
    *stride = shape_stride(shape, axis);
    return true;
}

bool recode(const struct conversion *c, const struct tensor *from, const json_t *coding, struct tensor *to) {
    enum rounding rounding = habits_of(c->graph->framework)->rounding;
    int64_t stride = 1, count = shape_count(&from->shape);
    size_t channels = count_at(coding, "scale");
    if (!fit_channels(c, coding, &from->shape, &stride)) return false;
    for (int64_t i = 0; i < count; i++) {
        size_t channel = (size_t)(i / stride) % channels;
        float scale = (float)coding_entry(coding, "scale", channel);
        double zero_point = coding_entry(coding, "zero_point", channel), value = tensor_at(from, i);
        if (to->type == TYPE_FLOAT32)
            set_saturated(to, i, (value - zero_point) * scale);
        else
            set_saturated(to, i, (double)whole_steps((float)value, scale, rounding) + zero_point);
    }
    return true;
}

bool read_real(const struct conversion *c, int index, double *real) {
    struct tensor given = operand(c, index);
    float decoded = 0;
    const json_t *coding = coding_of(c, index);
    if (coding && !recode(c, &given, coding, &(struct tensor){given.shape, TYPE_FLOAT32, &decoded})) return false;
    *real = coding ? decoded : tensor_at(&given, 0);
    return true;
}
