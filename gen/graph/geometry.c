#include "graph/geometry.h"

struct expr epilogue_head(const struct expr *epilogue) {
    struct term_facts facts[MAX_TERMS] = {{0}};
    struct expr head = *epilogue;
    find_term_facts(epilogue, facts);
    head.result = facts[1].is_needed ? facts[1].last_use : 0;
    return head;
}

struct expr epilogue_tail(const struct expr *epilogue) {
    return terms_after(epilogue, epilogue_head(epilogue).result);
}

struct activation own_activation(const struct geometry *geometry) {
    struct expr own = geometry->epilogue;
    own.result = geometry->own_result;
    return last_activation(&own);
}

void set_activation(struct geometry *geometry, const struct activation *activation, enum rounding rounding) {
    geometry->epilogue = expr_of_activation(activation);
    geometry->own_result = geometry->epilogue.result;
    if (is_integer(&geometry->quantization))
        geometry->output_bounds = stored_bounds(&geometry->quantization.output, activation, rounding);
}

int64_t multiply_adds(const struct geometry *geometry) {
    int64_t count = geometry->transposed ? shape_count(&geometry->input_shape) * geometry->group_outputs
                                         : shape_count(&geometry->output_shape) * geometry->group_inputs;
    for (int axis = 0; axis < geometry->rank; axis++) count = saturating_mul(count, geometry->axes[axis].kernel);
    return count;
}

struct geometry joined_geometry(const struct geometry *geometry) {
    struct geometry joined = *geometry;
    if (!is_streamed(geometry)) return joined;
    const struct stream *stream = &geometry->stream;
    struct axis *axis = &joined.axes[0];
    axis->input += stream->history;
    axis->before = geometry->transposed ? stream->history * axis->stride : 0;
    joined.input_shape.sizes[stream->dimension] = axis->input;
    joined.input.batch = shape_stride(&joined.input_shape, 0);
    if (stream->dimension == 2) joined.input.channel = axis->input;
    joined.stream = (struct stream){0};
    return joined;
}

const char *window_name(const struct geometry *geometry) {
    if (geometry->reduction == REDUCE_PRODUCTS) return geometry->transposed ? "conv_transpose" : "conv";
    return geometry->reduction == REDUCE_MAX ? "max_pool" : "average_pool";
}

struct tensor_strides dense_strides(const struct shape *shape, bool channels_last) {
    struct tensor_strides strides = {
        shape_stride(shape, 0), shape_stride(shape, channels_last ? shape->rank - 1 : 1), {0}};
    for (int axis = 0; axis < shape->rank - 2; axis++)
        strides.spatial[axis] = shape_stride(shape, axis + (channels_last ? 1 : 2));
    return strides;
}

int64_t widest_pad(enum border border, int64_t size) {
    if (border == BORDER_ZEROS) return MAX_ELEMENTS;
    return border == BORDER_REPLICATE ? MAX_FILLED_PAD : min64(size - (border == BORDER_REFLECT), MAX_FILLED_PAD);
}
