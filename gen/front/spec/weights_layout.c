#include "front/spec/weights_layout.h"

#include "base/arith.h"

#include <string.h>

struct phrase framework_weights_layout(const struct layer *layer) {
    const char *spatial = spatial_letters(layer->rank);
    bool transposed = layer->op == OP_CONV_TRANSPOSE;
    if (is_channels_first_framework(layer->framework)) return phrase(transposed ? "IO%s" : "OI%s", spatial);
    if (layer->framework == FRAMEWORK_TFLITE && layer->op != OP_DEPTHWISE_CONV) return phrase("O%sI", spatial);
    return phrase(transposed ? "%sOI" : "%sIO", spatial);
}

void set_weights_layout(struct layer *layer, const char *letters) {
    memcpy(layer->weights_layout, letters, (size_t)layer->rank + 3);
}

struct phrase nth_weights_layout(int rank, int index) {
    static const char *const ends[USUAL_LAYOUTS][2] = {{"OI", ""}, {"", "IO"}, {"O", "I"},
                                                       {"IO", ""}, {"", "OI"}, {"I", "O"}};
    if (index < USUAL_LAYOUTS) return phrase("%s%s%s", ends[index][0], spatial_letters(rank), ends[index][1]);
    struct phrase left = phrase("OI%s", spatial_letters(rank)), layout = {""};
    int64_t digits = index - USUAL_LAYOUTS;
    for (int count = rank + 2; count > 0; count--) {
        char *letter = &left.text[take_digit(&digits, count)];
        phrase_append(&layout, "%c", *letter);
        memmove(letter, letter + 1, strlen(letter));
    }
    return digits == 0 ? layout : phrase("%s", "");
}

struct layer completed_by(const struct layer *layer, const struct shape *shape) {
    struct layer complete = *layer;
    int64_t outputs = shape->sizes[weights_dimension(layer, 'O')];
    if (!complete.out_channels) complete.out_channels = outputs * (layer->op == OP_CONV_TRANSPOSE ? layer->groups : 1);
    for (int axis = 0; axis < layer->rank; axis++)
        if (!complete.kernel[axis])
            complete.kernel[axis] = shape->sizes[weights_dimension(layer, spatial_letters(layer->rank)[axis])];
    return complete;
}

bool has_weights_shape(const struct layer *layer, const struct shape *shape) {
    struct layer complete = completed_by(layer, shape);
    struct shape expected = layer_weights_shape(&complete);
    return same_shape(shape, &expected) && complete.out_channels % layer->groups == 0;
}

bool has_depthwise_shapes(const struct layer *layer) {
    return layer->op == OP_DEPTHWISE_CONV &&
           strcmp(layer->weights_layout, phrase("%sIO", spatial_letters(layer->rank)).text) == 0;
}

/* [spatial, 1, outputs], from a shape whose spatial sizes start at `first`. */
static struct shape depthwise_shape(const struct shape *shape, int first, int64_t outputs) {
    struct shape usual = {.rank = shape->rank};
    for (int axis = 0; axis < shape->rank - 2; axis++) usual.sizes[axis] = shape->sizes[first + axis];
    usual.sizes[shape->rank - 2] = 1;
    usual.sizes[shape->rank - 1] = outputs;
    return usual;
}

/* TensorFlow's [spatial, channels, multiplier] and TFLite's [1, spatial, outputs] hold the same bytes as the usual
 * [spatial, 1, outputs], so only the shape is rewritten. */
bool accept_depthwise_shapes(const struct layer *layer, struct shape *shape) {
    if (!has_depthwise_shapes(layer)) return true;
    int64_t channels = shape->sizes[shape->rank - 2], last = shape->sizes[shape->rank - 1];
    struct shape tensorflow = depthwise_shape(shape, 0, channels * last), tflite = depthwise_shape(shape, 1, last);
    bool as_tensorflow = (channels == 1 || channels == layer->in_channels) && has_weights_shape(layer, &tensorflow);
    bool as_tflite = shape->sizes[0] == 1 && has_weights_shape(layer, &tflite);
    if (as_tensorflow && as_tflite && layer->framework == FRAMEWORK_TFLITE && !same_shape(&tensorflow, &tflite))
        return false;
    if (as_tensorflow || as_tflite) *shape = as_tensorflow ? tensorflow : tflite;
    return true;
}

bool weights_fit(const struct layer *layer, const struct shape *shape) {
    struct shape usual = *shape;
    return shape->rank == layer->rank + 2 && accept_depthwise_shapes(layer, &usual) && has_weights_shape(layer, &usual);
}

static bool has_square_kernel(const struct layer *layer, const struct shape *shape) {
    struct layer complete = completed_by(layer, shape);
    for (int axis = 1; axis < layer->rank; axis++)
        if (complete.kernel[axis] != complete.kernel[0]) return false;
    return has_weights_shape(layer, shape);
}

struct phrase squarer_weights_layout(const struct layer *layer, const struct shape *shape) {
    struct layer other = *layer;
    for (int i = 0; i < USUAL_LAYOUTS && !has_square_kernel(layer, shape); i++) {
        struct phrase layout = nth_weights_layout(layer->rank, i);
        set_weights_layout(&other, layout.text);
        if (has_square_kernel(&other, shape)) return layout;
    }
    return phrase("%s", "");
}

struct phrase weights_layout_advice(const struct layer *layer, const struct shape *shape) {
    struct phrase found = {""}, first = {""};
    struct layer other = *layer;
    for (int i = 0; i < USUAL_LAYOUTS || !found.text[0]; i++) {
        struct phrase layout = nth_weights_layout(layer->rank, i);
        if (!layout.text[0]) return found;
        set_weights_layout(&other, layout.text);
        if (!weights_fit(&other, shape)) continue;
        phrase_append(&found, "%s%s", first.text[0] ? " or " : "", layout.text);
        if (!first.text[0]) first = layout;
    }
    return phrase("\n  It would fit as %s. If that is its order, write \"weights_layout\": \"%s\".", found.text,
                  first.text);
}
