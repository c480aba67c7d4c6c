#include "module/macros.h"

#include <inttypes.h>

static void print_size_macros(struct text *out, const char *prefix, const struct shape *shape, enum type type) {
    int64_t count = shape_count(shape);
    text_printf(out, "#define %s_SHAPE {%s}\n", prefix, shape_join(shape, ", ").text);
    text_printf(out, "#define %s_COUNT %" PRId64 "\n", prefix, count);
    text_printf(out, "#define %s_BYTES %" PRId64 "\n", prefix, count * type_bytes(type));
}

void print_tensor_macros(struct text *out, struct phrase prefix, const struct shape *shape,
                         const struct element_type *element_type) {
    print_size_macros(out, prefix.text, shape, element_type->type);
    if (is_float_type(element_type->type)) return;
    text_printf(out, "#define %s_SCALE %s\n", prefix.text, float_literal(scale_of(element_type)).text);
    text_printf(out, "#define %s_ZERO_POINT (%" PRId32 ")\n", prefix.text, element_type->zero_point);
}

struct text layer_macros(const char *prefix, const struct shape *input, const struct geometry *geometry) {
    const struct quantization *types = &geometry->quantization;
    struct text out = {0};
    print_tensor_macros(&out, phrase("%s_INPUT", prefix), input, &types->input);
    print_tensor_macros(&out, phrase("%s_OUTPUT", prefix), &geometry->output_shape, &types->output);
    if (geometry->reduction == REDUCE_PRODUCTS)
        print_size_macros(&out, phrase("%s_WEIGHTS", prefix).text, &geometry->weights_shape, types->weights.type);
    return out;
}

struct phrase about_bias(const struct geometry *geometry) {
    if (!geometry->has_bias) return phrase("The layer has no bias, so `bias` is not read.");
    return phrase("`bias` holds %s, or is NULL.", counted(geometry->groups * geometry->group_outputs, "value").text);
}
