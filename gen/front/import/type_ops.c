/* The operators that give a tensor another type. */
#include "front/import/onnx_types.h"
#include "front/import/parts.h"

#include <math.h>

/* Empty if it is that of a lost tensor. */
static const char *cast_type_name(const struct conversion *c) {
    if (is_tflite(c)) return declared_type_name(c);
    return has_input(c, 1) ? tensor_type_name(c, input_name(c, 1)) : onnx_type_name(integer_attribute(c, "to", 0));
}

/* Whether the values that a network holds for a computed tensor stay as they are. */
static bool keeps_values(const struct conversion *c, enum type from, enum type to) {
    return held_type(c->graph, from) == held_type(c->graph, to) && type_least(to) <= type_least(from) &&
           type_most(to) >= type_most(from);
}

bool check_cast(const struct conversion *c) {
    const char *name = cast_type_name(c);
    enum type from = TYPE_FLOAT32, to = TYPE_FLOAT32;
    if (*name && !find_type(name, &to)) return REFUSE(c->error, "a cast to %s is not supported", name);
    return !is_computed(c, 0) || !find_type(tensor_type_name(c, input_name(c, 0)), &from) || is_float_type(to) ||
           keeps_values(c, from, to) || held_type(c->graph, to) == to || to == TYPE_INT64 || to == TYPE_BOOL ||
           REFUSE(c->error, "a cast from %s to %s is supported only on constants and shapes", type_name(from), name);
}

/* Integers wrap round. A float beyond an integer's range has no defined result. */
static bool fold_cast(struct conversion *c, enum type type) {
    struct tensor given = operand(c, 0), result = {given.shape, type, NULL};
    if (!new_result(c, &result)) return false;
    for (int64_t i = 0; i < shape_count(&given.shape); i++) {
        double value = tensor_at(&given, i);
        if (type == TYPE_BOOL)
            set_element(result.values, type, i, value != 0);
        else if (!is_float_type(type) && !is_float_type(given.type))
            set_integer_element(result.values, type, i, integer_element_at(given.values, given.type, i));
        else if (is_float_type(type) || fits_type(type, trunc(value)))
            set_element(result.values, type, i, value);
        else
            return REFUSE(c->error, "it casts %g, which %s cannot hold", value, type_name(type));
    }
    return true;
}

bool convert_cast(struct conversion *c) {
    struct tensor given = operand(c, 0);
    enum type type = given.type;
    (void)find_type(cast_type_name(c), &type);
    if (same_word(tensor_type_name(c, input_name(c, 0)), "complex64"))
        return type == TYPE_FLOAT32 ? convert_complex_part(c) : REFUSE(c->error, "complex numbers become only float32");
    if (given.values) return type == given.type ? convert_identity(c) : fold_cast(c, type);
    if (!note_type(c, name_at(c->node, "outputs", 0), type)) return false;
    if (keeps_values(c, given.type, type)) return convert_identity(c);
    if (type != TYPE_BOOL) return emit(c, cast_layer(input_part(c, 0), held_type(c->graph, type)));
    return emit(c, value_layer("not_equal", part(c, cast_layer(input_part(c, 0), held_type(c->graph, given.type))), 0));
}

/* In ONNX, the floats are of the scale's type unless the node asks for another. */
static bool find_result_type(const struct conversion *c, const json_t *quantization, enum type *type) {
    int64_t asked = integer_attribute(c, "output_dtype", 0);
    bool quantises = is_variant(c, "quantize");
    const char *name = is_tflite(c) ? declared_type_name(c)
                       : quantises  ? text_at(quantization, "dtype")
                       : asked      ? onnx_type_name(asked)
                                    : tensor_type_name(c, input_name(c, 1));
    return (find_type(name, type) &&
            (quantises ? *type != TYPE_BOOL && type_bytes(held_type(c->graph, *type)) < 4 : is_float_type(*type))) ||
           REFUSE(c->error, "its result is %s, and only %s are supported", name,
                  quantises ? "int8 and uint8" : "floats");
}

static bool apply_quantization(struct conversion *c, const json_t *quantization) {
    bool quantises = is_variant(c, "quantize");
    struct tensor given = operand(c, 0), result = {.shape = given.shape};
    if (!find_result_type(c, quantization, &result.type)) return false;
    if (given.values && is_float_type(given.type) == quantises)
        return new_result(c, &result) && apply_quantization_to(c, &given, quantization, &result);
    if (!is_tflite(c) && quantises && type_bytes(given.type) == 1)
        return REFUSE(c->error, "not supported on stored integers; dequantise them first");
    return note_type(c, name_at(c->node, "outputs", 0), result.type) &&
           emit(c, json_pack("{ss ss* s{so}}", "op", c->entry->word, "output_dtype",
                             quantises ? type_name(result.type) : NULL, "quantization", quantises ? "output" : "input",
                             spec_quantization(quantization)));
}

/* TFLite also dequantises float16, which is a cast. */
bool convert_quantization(struct conversion *c) {
    bool quantises = is_variant(c, "quantize");
    if (is_tflite(c) && !quantises && is_float_type(operand(c, 0).type)) return check_cast(c) && convert_cast(c);
    json_t *quantization =
        is_tflite(c) ? json_incref(quantization_of(c, quantises ? OUTPUT : 0)) : linear_quantization(c);
    bool ok =
        quantization ? apply_quantization(c, quantization) : is_tflite(c) && REFUSE(c->error, "its scale is missing");
    json_decref(quantization);
    return ok;
}
