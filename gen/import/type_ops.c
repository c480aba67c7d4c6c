/* The operators that give a tensor another type. */
#include "import/convert.h"
#include "import/onnx_types.h"
#include "spec/vocabulary.h"

static enum type onnx_type(int64_t number) {
    struct stored_type stored = onnx_element_type(number);
    return stored.kind ? held_type(stored) : TYPE_INT32;
}

/* int16, which no model's tensor is held in, stands for any type that is not supported. */
static enum type named_type(const char *name) {
    const struct word *word = find_word(type_words, name);
    return word ? (enum type)word->value : TYPE_INT16;
}

bool convert_cast(struct conversion *c) {
    struct tensor given = operand(c, 0), result = {given.shape, onnx_type(integer_attribute(c, "to", 0)), NULL};
    if (is_tflite(c) || has_input(c, 1))
        result.type = is_tflite(c) ? named_type(text_at(c->node, "dtype")) : operand(c, 1).type;
    if (result.type == given.type) return convert_identity(c);
    if (!given.values && result.type == TYPE_FLOAT32)
        return emit(
            c, json_pack("{ss s{s{si si}}}", "op", "dequantize", "quantization", "input", "scale", 1, "zero_point", 0));
    if (!given.values || result.type == TYPE_INT16) return REFUSE(c->error, "a cast to this type is not supported");
    if (!new_result(c, &result)) return false;
    for (int64_t i = 0; i < shape_count(&given.shape); i++) set_saturated(&result, i, tensor_at(&given, i));
    return true;
}

static bool apply_coding(struct conversion *c, const json_t *coding, bool quantises) {
    struct tensor given = operand(c, 0),
                  result = {given.shape, quantises ? named_type(text_at(coding, "dtype")) : TYPE_FLOAT32, NULL};
    if (quantises && type_bytes(result.type) != 1) return REFUSE(c->error, "only int8 and uint8 are supported");
    if (given.values && (given.type == TYPE_FLOAT32) == quantises)
        return new_result(c, &result) && recode(c, &given, coding, &result);
    return emit(c, json_pack("{ss ss* s{so}}", "op", c->word, "output_dtype", quantises ? type_name(result.type) : NULL,
                             "quantization", quantises ? "output" : "input", spec_coding(coding)));
}

/* TFLite also dequantises float16, which is float32 by now. */
bool convert_coding(struct conversion *c) {
    bool quantises = same_word(c->word, "quantize");
    if (is_tflite(c) && !quantises && operand(c, 0).type == TYPE_FLOAT32) return convert_identity(c);
    json_t *coding = is_tflite(c)
                         ? json_incref(coding_of(c, quantises ? OUTPUT : 0))
                         : coding_from_inputs(c, 1, true, onnx_type(integer_attribute(c, "output_dtype", ONNX_UINT8)));
    bool ok = coding ? apply_coding(c, coding, quantises)
                     : is_tflite(c) && REFUSE(c->error, "its scale is missing, or its type is not supported");
    json_decref(coding);
    return ok;
}
