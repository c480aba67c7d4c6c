/* Finds the integer nodes in ONNX's QDQ form. One that does not fit stays in floats, which is as right but slower. */
#include "base/arith.h"
#include "front/import/convert.h"

#include <math.h>
#include <string.h>

/* One of the traits that say how it computes in integers, or 0. */
static unsigned fusion_of(const struct conversion *c) {
    return c->entry ? c->entry->traits & (INTEGER_KERNEL | RESCALES | KEEPS_SCALE) : 0;
}

static bool is_op(const json_t *node, const char *op) {
    return strcmp(text_at(node, "op"), op) == 0;
}

static bool has_constant_quantization(const struct conversion *c) {
    return operand(c, 1).values && (!has_input(c, 2) || operand(c, 2).values);
}

static bool has_positive_scales(const json_t *quantization) {
    for (size_t i = 0; i < count_at(quantization, "scale"); i++)
        if (!(quantization_entry(quantization, "scale", i) > 0)) return false;
    return true;
}

/* Of a QuantizeLinear or a DequantizeLinear. NULL if that would be refused, or has what no integer layer takes. */
static json_t *own_quantization(const struct conversion *c, json_t *node) {
    struct conversion own = at_node(c, node);
    json_t *quantization =
        own.entry && check_declaration(&own) && has_constant_quantization(&own) ? linear_quantization(&own) : NULL;
    if (has_positive_scales(quantization)) return quantization;
    json_decref(quantization);
    return NULL;
}

static size_t scales(const json_t *quantization) {
    return count_at(quantization, "scale");
}

static bool is_same(const json_t *quantization, const struct element_type *held) {
    struct element_type given = element_type_of(quantization, held->type);
    return strcmp(text_at(quantization, "dtype"), type_name(held->type)) == 0 && same_element_type(&given, held);
}

/* The weights' scales must run along the outputs, and the bias must be in units of the sums. */
static bool fits_kernel(const struct conversion *c) {
    const json_t *weights = quantization_of(c, 1), *bias = quantization_of(c, 2);
    bool outputs_first = is_op(c->node, "Conv") || integer_attribute(c, "transB", 0);
    if (!weights || !operand(c, 1).values || type_bytes(operand(c, 1).type) != 1 ||
        (has_input(c, 2) && (!bias || operand(c, 2).type != TYPE_INT32)) ||
        (c->entry->convert == convert_product && !(is_dense(c) && has_plain_bias(c))))
        return false;
    if (scales(weights) > 1 && (json_integer_value(json_object_get(weights, "axis")) != !outputs_first ||
                                (!outputs_first && integer_attribute(c, "group", 1) > 1)))
        return false;
    for (size_t i = 0; i < scales(weights) || i < scales(bias); i++) {
        double unit = quantization_entry(quantization_of(c, 0), "scale", 0) * quantization_entry(weights, "scale", i);
        if (quantization_entry(weights, "zero_point", i) != quantization_entry(weights, "zero_point", 0) ||
            (bias && (quantization_entry(bias, "zero_point", i) != 0 ||
                      fabs(quantization_entry(bias, "scale", i) - unit) > 1e-5 * unit)))
            return false;
    }
    return true;
}

/* Only a kernel can read integers with another quantization than they were made with. */
static bool fits_input(const struct conversion *c, int index, unsigned fusion) {
    const json_t *quantization = quantization_of(c, index);
    struct tensor given = operand(c, index);
    if (scales(quantization) != 1 || type_bytes(given.type) != 1 ||
        strcmp(type_name(given.type), text_at(quantization_of(c, OUTPUT), "dtype")) != 0)
        return false;
    if (fusion == INTEGER_KERNEL) return true;
    if (given.values) return fusion == RESCALES;
    const struct value *value = find_value(c->reader, input_name(c, index));
    return value && is_same(quantization, &value->element_type) &&
           (fusion == RESCALES || is_same(quantization_of(c, OUTPUT), &value->element_type));
}

/* The further inputs are more operands of a node that rescales, and otherwise settings such as axes. */
static bool fits(const struct conversion *c, unsigned fusion) {
    if (has_only_constants(c) || scales(quantization_of(c, OUTPUT)) != 1 || !fits_input(c, 0, fusion)) return false;
    if (fusion == INTEGER_KERNEL) return fits_kernel(c);
    bool has_operands = fusion == RESCALES && c->entry->convert != convert_reduction;
    for (int i = 1; i < input_count(c); i++)
        if (has_operands ? !fits_input(c, i, fusion) : quantization_of(c, i) != NULL) return false;
    return true;
}

/* Has the node read what each DequantizeLinear reads. */
static bool skip_dequantising(const struct conversion *c, const json_t *deferred) {
    json_t *inputs = json_object_get(c->node, "inputs"), *quantizations = json_array();
    bool ok = json_object_set_new(c->node, "input_quantizations", quantizations) == 0;
    for (int i = 0; ok && i < input_count(c); i++) {
        json_t *source = json_object_get(deferred, input_name(c, i));
        ok = json_array_append_new(quantizations, source ? own_quantization(c, source) : json_null()) == 0 &&
             (!source || json_array_set(inputs, (size_t)i, json_array_get(json_object_get(source, "inputs"), 0)) == 0);
    }
    return ok;
}

json_t *fuse_quantised(const struct conversion *c, const json_t *deferred, const json_t *readers) {
    unsigned fusion = fusion_of(c);
    json_t *next = json_object_get(readers, name_at(c->node, "outputs", 0)), *relu = NULL;
    if (is_op(next, "Relu") && json_object_size(json_object_get(next, "attributes")) == 0 &&
        (fusion == INTEGER_KERNEL || is_op(c->node, "Add"))) {
        relu = next;
        next = json_object_get(readers, name_at(relu, "outputs", 0));
    }
    if (!fusion || !is_op(next, "QuantizeLinear") || *name_at(c->node, "outputs", 1) || attribute(c, "activation"))
        return NULL;
    struct conversion fused = *c;
    fused.node = json_deep_copy(c->node);
    bool ok = skip_dequantising(&fused, deferred) &&
              json_object_set_new(fused.node, "quantization", own_quantization(c, next)) == 0 &&
              json_object_set(fused.node, "outputs", json_object_get(next, "outputs")) == 0 &&
              (!relu || json_object_set_new(json_object_get(fused.node, "attributes"), "activation",
                                            json_string("relu")) == 0) &&
              fits(&fused, fusion);
    if (!ok) {
        json_decref(fused.node);
        return NULL;
    }
    json_object_clear(next);
    json_object_clear(relu);
    return fused.node;
}
