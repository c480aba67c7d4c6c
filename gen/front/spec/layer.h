/* A layer: what a spec's keys, spellings and defaults become. */
#ifndef CONVGEN_FRONT_SPEC_LAYER_H
#define CONVGEN_FRONT_SPEC_LAYER_H

#include "base/border.h"
#include "base/element_type.h"
#include "base/identifier.h"
#include "base/tensor.h"
#include "base/text.h"
#include "expr/activation.h"

#include <stddef.h>

enum { SPEC_FORMAT_VERSION = 1, DEFAULT_OPSET = 22 };

enum op { OP_CONV, OP_DEPTHWISE_CONV, OP_CONV_TRANSPOSE, OP_MAX_POOL, OP_AVERAGE_POOL };

enum framework { FRAMEWORK_ONNX, FRAMEWORK_PYTORCH, FRAMEWORK_TENSORFLOW, FRAMEWORK_KERAS, FRAMEWORK_TFLITE };

enum padding { PADDING_VALID, PADDING_SAME, PADDING_SAME_UPPER, PADDING_SAME_LOWER, PADDING_CAUSAL, PADDING_EXPLICIT };

enum key {
    KEY_OP,
    KEY_FRAMEWORK,
    KEY_NAME,
    KEY_INPUT,
    KEY_LAYOUT,
    KEY_OUT_CHANNELS,
    KEY_IN_CHANNELS,
    KEY_DEPTH_MULTIPLIER,
    KEY_KERNEL,
    KEY_STRIDES,
    KEY_DILATIONS,
    KEY_GROUPS,
    KEY_PADDING,
    KEY_PADS,
    KEY_PADDING_MODE,
    KEY_OUTPUT_PADDING,
    KEY_OUTPUT_SHAPE,
    KEY_CEIL_MODE,
    KEY_COUNT_INCLUDE_PAD,
    KEY_OPSET,
    KEY_FORMAT_VERSION,
    KEY_WEIGHTS,
    KEY_WEIGHTS_LAYOUT,
    KEY_BIAS,
    KEY_ACTIVATION,
    KEY_DTYPE,
    KEY_WEIGHTS_DTYPE,
    KEY_OUTPUT_DTYPE,
    KEY_QUANTIZATION,
    KEY_ROUNDING,
    KEY_STREAM,
    FIRST_NETWORK_KEY,
    KEY_LAYERS = FIRST_NETWORK_KEY,
    KEY_INPUTS,
    KEY_OUTPUTS,
    KEY_VALUE,
    KEY_KEEP_DIMS,
    KEY_SCALE,
    KEY_MEAN,
    KEY_VARIANCE,
    KEY_EPSILON,
    KEY_AXIS,
    KEY_BETA,
    KEY_ALPHA,
    KEY_MIN,
    KEY_MAX,
    KEY_SHAPE,
    KEY_ORDER,
    KEY_STARTS,
    KEY_ENDS,
    KEY_STEPS,
    KEY_SIZES,
    KEY_FACTOR,
    KEY_MODE,
    KEY_COORDINATES,
    KEY_K,
    KEY_REPEATS,
    KEY_BATCH_DIMS,
    KEY_REVERSE,
    KEY_RECURRENT_WEIGHTS,
    KEY_RECURRENT_BIAS,
    KEY_PEEPHOLES,
    KEY_NEXT,
    KEY_ANTIALIAS,
    KEY_EXCLUDE_OUTSIDE,
    KEY_ROI,
    KEY_FUNCTION,
    KEY_COUNT,
};

/* Per-axis values have one entry for each spatial axis, outermost first. */
struct layer {
    char name[MAX_NAME_LENGTH + 1]; /* may be empty */
    enum op op;
    enum framework framework;
    bool assumes_onnx; /* no framework was named, though the op has another framework's name */
    int64_t opset;
    struct phrase doubt; /* of a default that looks wrong for this spec, or empty */

    int rank;
    bool channels_last;
    int64_t batch, in_channels, out_channels, groups;
    int64_t input[MAX_SPATIAL_AXES], kernel[MAX_SPATIAL_AXES];
    int64_t strides[MAX_SPATIAL_AXES], dilations[MAX_SPATIAL_AXES];

    enum padding padding;
    enum border border;
    int64_t before[MAX_SPATIAL_AXES], after[MAX_SPATIAL_AXES]; /* zero unless the padding is explicit */
    bool has_pads, has_output_padding;
    int64_t output_padding[MAX_SPATIAL_AXES];
    struct shape output_shape; /* the whole shape asked for; rank 0 if none was */
    bool ceil_mode, count_include_pad;

    char weights_layout[MAX_DIMENSIONS + 1]; /* a permutation of O, I and the last `rank` letters of DHW */
    bool has_bias;
    struct tensor weights, bias; /* without values unless they are baked in */
    bool borrows_weights;        /* from its network, where other layers may use them too */
    struct text files;           /* the paths of those that came from files, each ending in a NUL */
    struct activation activation;
    struct quantization quantization;
    bool streams;

    char spellings[KEY_COUNT][24]; /* each key as the user wrote it, for messages */
};

void layer_free(struct layer *layer);

/* In a list such as a layer's `files`: the path after `previous`, or the first for NULL. NULL past the last. */
const char *next_file(const struct text *files, const char *previous);

/* ONNX and PyTorch share most of their conventions, as do the other three. */
bool is_channels_first_framework(enum framework framework);

bool is_pool(enum op op);
int channel_dimension(const struct layer *layer);
int spatial_dimension(const struct layer *layer, int axis);

/* Both take one of its per-axis values, such as its strides. */
struct shape per_axis_shape(const struct layer *layer, const int64_t *values);
bool exceeds_one(const struct layer *layer, const int64_t *values);

/* A tensor of the layer's batch and layout. */
struct shape layer_tensor_shape(const struct layer *layer, int64_t channels, const int64_t *spatial);

/* The letter is O, I or one of spatial_letters(). */
int weights_dimension(const struct layer *layer, char letter);
struct shape layer_weights_shape(const struct layer *layer);
const char *spatial_letters(int rank);

const char *axis_name(int rank, int axis);
struct phrase layout_name(const struct layer *layer);

#endif
