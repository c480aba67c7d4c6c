/* The operators that work on each element. */
#include "base/arith.h"
#include "import/convert.h"

#include <float.h>

/* Before opset 7, `axis` says where the second operand starts. */
static bool set_value(struct conversion *c, json_t *layer, int index) {
    struct tensor value = operand(c, index);
    int64_t rank = operand(c, 1 - index).shape.rank, axis = integer_attribute(c, "axis", rank);
    for (; axis >= 0 && value.shape.rank < rank - axis; value.shape.rank++) value.shape.sizes[value.shape.rank] = 1;
    if (shape_count(&value.shape) == 1 && value.shape.rank <= rank && value.type == TYPE_FLOAT32)
        return set_in(c->graph, layer, "value", real_json(tensor_at(&value, 0)));
    return set_file(c, layer, "value", index, false, &value.shape);
}

/* A flat "value" of a prelu has a slope for each channel, as it had before opset 7. */
static bool can_be_value(const struct conversion *c, int index) {
    struct tensor tensor = operand(c, index);
    if (!tensor.values || tensor.type != TYPE_FLOAT32) return false;
    if (index == 0) return same_word(c->word, "add") || same_word(c->word, "mul");
    return !same_word(c->word, "prelu") || tensor.shape.rank != 1 || (!is_tflite(c) && c->graph->opset < 7);
}

/* Sum takes any number. `layer` has the first two. */
static bool add_further_inputs(struct conversion *c, json_t *layer) {
    for (int i = 2; i < input_count(c); i++) {
        json_t *partial = json_sprintf("%s (of %d)", name_at(c->node, "outputs", 0), i);
        if (!set_in(c->graph, layer, "name", partial) || !value_name(c, i)) return false;
        layer = json_pack("{ss s[OO]}", "op", c->word, "inputs", partial, value_name(c, i));
        if (!emit(c, layer)) return false;
    }
    return true;
}

bool convert_arithmetic(struct conversion *c) {
    if (has_only_constants(c) && !same_word(c->word, "prelu") && !coding_of(c, OUTPUT) &&
        !integer_attribute(c, "activation", 0))
        return fold_elementwise(c);
    if (same_word(c->word, "neg")) return emit_last(c, json_pack("{ss si}", "op", "mul", "value", -1));
    if (input_count(c) == 1) return convert_identity(c);
    int value = can_be_value(c, 1) ? 1 : can_be_value(c, 0) ? 0 : -1;
    if (attribute(c, "axis") && value != 1) return REFUSE(c->error, "axis is supported only with a constant");
    if ((value != 0 && !value_name(c, 0)) || (value != 1 && !value_name(c, 1))) return false;
    json_t *layer = json_pack("{ss s[O* O*]}", "op", c->word, "inputs", value == 0 ? NULL : value_name(c, 0),
                              value == 1 ? NULL : value_name(c, 1));
    return emit_last(c, layer) && (value < 0 || set_value(c, layer, value)) && add_further_inputs(c, layer);
}

static bool emit_clip(struct conversion *c, double min, double max) {
    if (min <= -FLT_MAX && max >= FLT_MAX) return convert_identity(c);
    if (min == 0 && (max == 6 || max >= FLT_MAX))
        return emit_last(c, json_pack("{ss}", "op", max == 6 ? "relu6" : "relu"));
    return emit_last(c, json_pack("{ss so* so*}", "op", "clip", "min",
                                  min > -FLT_MAX ? real_json(smaller(min, max)) : NULL, "max",
                                  max < FLT_MAX ? real_json(max) : NULL));
}

static bool read_bound(const struct conversion *c, int index, double *bound) {
    struct tensor given;
    if (!has_input(c, index)) return true;
    return need_constant(c, index, &given) &&
           (shape_count(&given.shape) == 1 || REFUSE(c->error, "a bound must be a single number")) &&
           read_real(c, index, bound);
}

bool convert_clip(struct conversion *c) {
    double min = real_attribute(c, "min", -FLT_MAX), max = real_attribute(c, "max", FLT_MAX);
    return read_bound(c, 1, &min) && read_bound(c, 2, &max) && emit_clip(c, min, max);
}

bool convert_unit_clip(struct conversion *c) {
    return emit_clip(c, same_word(c->word, "signed") ? -1 : 0, 1);
}

bool convert_extreme(struct conversion *c) {
    double min = -FLT_MAX, max = FLT_MAX;
    if (has_only_constants(c)) return fold_elementwise(c);
    return (input_count(c) == 2 || REFUSE(c->error, "supported only with one bound")) &&
           read_bound(c, 1, same_word(c->word, "max") ? &min : &max) && emit_clip(c, min, max);
}

/* NULL for an activation that has none. */
static json_t *alpha_json(const struct conversion *c) {
    static const struct {
        const char *op;
        float alpha;
    } defaults[] = {{"leaky_relu", 0.01F}, {"hard_sigmoid", 0.2F}, {"elu", 1}};
    for (int i = 0; i < COUNT_OF(defaults); i++)
        if (same_word(c->word, defaults[i].op)) return json_real(real_attribute(c, "alpha", defaults[i].alpha));
    return NULL;
}

bool convert_activation(struct conversion *c) {
    json_t *beta = same_word(c->word, "hard_sigmoid") ? attribute(c, "beta") : NULL;
    return emit_last(c, json_pack("{ss so* sO*}", "op", c->word, "alpha", alpha_json(c), "beta", beta));
}

bool convert_batch_norm(struct conversion *c) {
    static const char *const keys[] = {"scale", "bias", "mean", "variance"};
    json_t *layer = json_pack("{ss sf}", "op", "batch_norm", "epsilon", real_attribute(c, "epsilon", 1e-5F));
    bool ok = emit(c, layer) && (!integer_attribute(c, "training_mode", 0) ||
                                 REFUSE(c->error, "training_mode is not supported; export the model for inference"));
    for (int i = 0; ok && i < COUNT_OF(keys); i++) ok = set_file(c, layer, keys[i], i + 1, false, NULL);
    return ok;
}

/* Before opset 13, ONNX takes all axes from `axis` on as one. */
bool convert_softmax(struct conversion *c) {
    struct shape shape = operand(c, 0).shape;
    bool is_old = !is_tflite(c) && c->graph->opset < 13;
    int axis = 0;
    if (!check_axis(c, integer_attribute(c, "axis", is_old ? 1 : -1), shape.rank, &axis)) return false;
    bool joins = is_old && axis < shape.rank - 1;
    return (!joins || emit(c, reshape_layer(&(struct shape){2, {-1, shape_stride(&shape, axis - 1)}}))) &&
           emit_last(
               c, json_pack("{ss si sO*}", "op", "softmax", "axis", joins ? 1 : axis, "beta", attribute(c, "beta"))) &&
           (!joins || emit(c, reshape_layer(&shape)));
}
