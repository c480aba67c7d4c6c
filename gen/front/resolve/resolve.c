#include "base/arith.h"
#include "front/resolve/rules.h"

#include <inttypes.h>

static bool resolve_case(const struct axis_case *given) {
    const struct layer *layer = given->layer;
    int index = given->index;
    *given->axis = (struct axis){.input = layer->input[index],
                                 .kernel = layer->kernel[index],
                                 .stride = layer->strides[index],
                                 .dilation = layer->dilations[index],
                                 .before = layer->before[index],
                                 .after = layer->after[index]};
    if (given->axis->kernel > MAX_KERNEL)
        return REFUSE(given->error, "%s: %" PRId64 " is too large; the most is %d along an axis",
                      layer->spellings[KEY_KERNEL], given->axis->kernel, MAX_KERNEL);
    if (dilated_size(given->axis) > MAX_ELEMENTS)
        return REFUSE(given->error, "%s: a window would span %" PRId64 " (%s); the most is %" PRId64,
                      layer->spellings[KEY_DILATIONS], dilated_size(given->axis), axis_settings(given).text,
                      MAX_ELEMENTS);
    if (given->axis->dilation > 1)
        SHOW(given, "span = (kernel - 1) * dilation + 1 = (# - 1) * # + 1 = #", given->axis->kernel,
             given->axis->dilation, dilated_size(given->axis));
    return layer->op == OP_CONV_TRANSPOSE ? resolve_transposed_axis(given) : resolve_forward_axis(given);
}

bool resolve_axis(const struct layer *layer, int index, struct axis *axis, struct working *working) {
    struct warnings warnings;
    convgen_error error;
    warnings.count = 0;
    return resolve_case(&(struct axis_case){layer, index, "", axis, &warnings, &error, working});
}

static bool check_size(const char *tensor, const struct shape *shape, convgen_error *error) {
    if (shape_count(shape) <= MAX_ELEMENTS) return true;
    return REFUSE(error, "the %s would be %s, which is more than %" PRId64 " elements", tensor,
                  shape_phrase(shape).text, MAX_ELEMENTS);
}

static bool check_output_shape(const struct layer *layer, const struct geometry *geometry, convgen_error *error) {
    if (layer->output_shape.rank == 0 || same_shape(&layer->output_shape, &geometry->output_shape)) return true;
    error_set(error, "%s: asks for [%s], but this layer gives [%s] (%s)", layer->spellings[KEY_OUTPUT_SHAPE],
              shape_join(&layer->output_shape, ", ").text, shape_join(&geometry->output_shape, ", ").text,
              layout_name(layer).text);
    if (is_same_padding(layer->padding) && !geometry->transposed)
        error_append(error, "\n  Same padding gives the input divided by the stride, rounded up.");
    return false;
}

static struct weights_strides weights_strides(const struct layer *layer, const struct geometry *geometry) {
    const struct shape *shape = &geometry->weights_shape;
    struct weights_strides strides = {.output = shape_stride(shape, weights_dimension(layer, 'O')),
                                      .input = shape_stride(shape, weights_dimension(layer, 'I'))};
    /* The groups divide whichever axis holds all of its channels. */
    strides.group = geometry->transposed ? saturating_mul(geometry->group_inputs, strides.input)
                                         : saturating_mul(geometry->group_outputs, strides.output);
    for (int axis = 0; axis < layer->rank; axis++)
        strides.spatial[axis] = shape_stride(shape, weights_dimension(layer, spatial_letters(layer->rank)[axis]));
    return strides;
}

void lay_out_tensors(const struct layer *layer, struct geometry *geometry) {
    int64_t outputs[MAX_SPATIAL_AXES] = {0};
    for (int axis = 0; axis < layer->rank; axis++) outputs[axis] = geometry->axes[axis].output;
    geometry->input_shape = layer_tensor_shape(layer, layer->in_channels, layer->input);
    geometry->output_shape = layer_tensor_shape(layer, layer->out_channels, outputs);
    geometry->input = dense_strides(&geometry->input_shape, layer->channels_last);
    geometry->output = dense_strides(&geometry->output_shape, layer->channels_last);
    if (is_pool(layer->op)) return;
    geometry->weights_shape = layer_weights_shape(layer);
    geometry->weights = weights_strides(layer, geometry);
}

static enum reduction reduction_of(enum op op) {
    if (op == OP_MAX_POOL) return REDUCE_MAX;
    return op == OP_AVERAGE_POOL ? REDUCE_AVERAGE : REDUCE_PRODUCTS;
}

bool resolve_geometry(const struct layer *layer, struct geometry *geometry, struct warnings *warnings,
                      convgen_error *error) {
    *geometry = (struct geometry){.reduction = reduction_of(layer->op),
                                  .transposed = layer->op == OP_CONV_TRANSPOSE,
                                  .border = layer->border,
                                  .counts_padding = layer->count_include_pad,
                                  .quantization = layer->quantization,
                                  .rank = layer->rank,
                                  .batch = layer->batch,
                                  .groups = layer->groups,
                                  .group_inputs = layer->in_channels / layer->groups,
                                  .group_outputs = layer->out_channels / layer->groups,
                                  .has_bias = layer->has_bias,
                                  .baked_weights = layer->weights.values,
                                  .baked_bias = layer->bias.values};
    set_activation(geometry, &layer->activation, ROUNDING_DOUBLE);
    if (layer->assumes_onnx)
        add_warning(warnings,
                    "%s: ONNX has no op of this name, yet its defaults apply (layout %s, pools at stride 1); say which "
                    "\"framework\" is meant",
                    layer->spellings[KEY_OP], layout_name(layer).text);
    if (layer->doubt.text[0]) add_warning(warnings, "%s", layer->doubt.text);
    for (int index = 0; index < layer->rank; index++) {
        struct axis_case given = {layer, index, axis_name(layer->rank, index), &geometry->axes[index], warnings,
                                  error, NULL};
        if (resolve_case(&given)) continue;
        if (layer->doubt.text[0]) error_append(error, "\n  %s.", layer->doubt.text);
        return false;
    }
    lay_out_tensors(layer, geometry);
    return check_output_shape(layer, geometry, error) && check_size("output", &geometry->output_shape, error) &&
           check_size("weights", &geometry->weights_shape, error) &&
           (!is_integer(&layer->quantization) || resolve_integers(layer, geometry, warnings, error)) &&
           (!layer->streams || resolve_stream(layer, geometry, error));
}
