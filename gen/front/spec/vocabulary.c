#include "front/spec/vocabulary.h"

/* clang-format off */
const struct word key_words[] = {
    {"op", KEY_OP},
    {"framework", KEY_FRAMEWORK},
    {"name", KEY_NAME},
    {"input", KEY_INPUT},
    {"layout", KEY_LAYOUT}, {"data_format", KEY_LAYOUT},
    {"out_channels", KEY_OUT_CHANNELS}, {"filters", KEY_OUT_CHANNELS},
    {"in_channels", KEY_IN_CHANNELS},
    {"depth_multiplier", KEY_DEPTH_MULTIPLIER},
    {"kernel", KEY_KERNEL}, {"kernel_shape", KEY_KERNEL}, {"kernel_size", KEY_KERNEL},
    {"pool_size", KEY_KERNEL}, {"ksize", KEY_KERNEL},
    {"strides", KEY_STRIDES}, {"stride", KEY_STRIDES},
    {"dilations", KEY_DILATIONS}, {"dilation", KEY_DILATIONS}, {"dilation_rate", KEY_DILATIONS},
    {"groups", KEY_GROUPS}, {"group", KEY_GROUPS},
    {"padding", KEY_PADDING}, {"auto_pad", KEY_PADDING},
    {"pads", KEY_PADS},
    {"padding_mode", KEY_PADDING_MODE},
    {"output_padding", KEY_OUTPUT_PADDING},
    {"output_shape", KEY_OUTPUT_SHAPE}, {"output_size", KEY_OUTPUT_SHAPE},
    {"ceil_mode", KEY_CEIL_MODE},
    {"count_include_pad", KEY_COUNT_INCLUDE_PAD},
    {"opset", KEY_OPSET},
    {"format_version", KEY_FORMAT_VERSION},
    {"weights", KEY_WEIGHTS},
    {"weights_layout", KEY_WEIGHTS_LAYOUT},
    {"bias", KEY_BIAS}, {"use_bias", KEY_BIAS},
    {"activation", KEY_ACTIVATION}, {"fused_activation_function", KEY_ACTIVATION},
    {"dtype", KEY_DTYPE},
    {"weights_dtype", KEY_WEIGHTS_DTYPE},
    {"output_dtype", KEY_OUTPUT_DTYPE},
    {"quantization", KEY_QUANTIZATION},
    {"rounding", KEY_ROUNDING},
    {"stream", KEY_STREAM},
    {"layers", KEY_LAYERS},
    {"inputs", KEY_INPUTS},
    {"outputs", KEY_OUTPUTS},
    {"value", KEY_VALUE},
    {"keep_dims", KEY_KEEP_DIMS}, {"keepdims", KEY_KEEP_DIMS},
    {"scale", KEY_SCALE}, {"scale_factor", KEY_SCALE},
    {"mean", KEY_MEAN},
    {"variance", KEY_VARIANCE},
    {"epsilon", KEY_EPSILON},
    {"axis", KEY_AXIS}, {"axes", KEY_AXIS},
    {"beta", KEY_BETA},
    {"alpha", KEY_ALPHA},
    {"min", KEY_MIN},
    {"max", KEY_MAX},
    {"shape", KEY_SHAPE},
    {"order", KEY_ORDER}, {"perm", KEY_ORDER},
    {"starts", KEY_STARTS},
    {"ends", KEY_ENDS},
    {"steps", KEY_STEPS},
    {"sizes", KEY_SIZES},
    {"factor", KEY_FACTOR},
    {"mode", KEY_MODE},
    {"coordinates", KEY_COORDINATES},
    {"k", KEY_K},
    {"repeats", KEY_REPEATS},
    {"batch_dims", KEY_BATCH_DIMS},
    {"reverse", KEY_REVERSE},
    {"recurrent_weights", KEY_RECURRENT_WEIGHTS},
    {"recurrent_bias", KEY_RECURRENT_BIAS},
    {"peepholes", KEY_PEEPHOLES},
    {"next", KEY_NEXT},
    {"antialias", KEY_ANTIALIAS},
    {"exclude_outside", KEY_EXCLUDE_OUTSIDE},
    {"roi", KEY_ROI},
    {"function", KEY_FUNCTION},
    {NULL, 0},
};

const struct word op_words[] = {
    {"conv", OP_CONV},
    {"depthwise_conv", OP_DEPTHWISE_CONV},
    {"conv_transpose", OP_CONV_TRANSPOSE},
    {"max_pool", OP_MAX_POOL},
    {"average_pool", OP_AVERAGE_POOL},
    {NULL, 0},
};

/* The frameworks' names, once the underscores and the rank are gone. */
static const struct word bare_op_words[] = {
    {"conv", OP_CONV}, {"convolution", OP_CONV},
    {"depthwiseconv", OP_DEPTHWISE_CONV}, {"depthwiseconvnative", OP_DEPTHWISE_CONV},
    {"convtranspose", OP_CONV_TRANSPOSE}, {"transposeconv", OP_CONV_TRANSPOSE},
    {"convolutiontranspose", OP_CONV_TRANSPOSE}, {"convbackpropinput", OP_CONV_TRANSPOSE},
    {"maxpool", OP_MAX_POOL}, {"maxpooling", OP_MAX_POOL},
    {"averagepool", OP_AVERAGE_POOL}, {"averagepooling", OP_AVERAGE_POOL},
    {"avgpool", OP_AVERAGE_POOL}, {"avgpooling", OP_AVERAGE_POOL},
    {NULL, 0},
};

const struct word framework_words[] = {
    {"onnx", FRAMEWORK_ONNX},
    {"pytorch", FRAMEWORK_PYTORCH}, {"torch", FRAMEWORK_PYTORCH},
    {"tensorflow", FRAMEWORK_TENSORFLOW}, {"tf", FRAMEWORK_TENSORFLOW},
    {"keras", FRAMEWORK_KERAS},
    {"tflite", FRAMEWORK_TFLITE},
    {NULL, 0},
};

const struct word layout_words[] = {
    {"channels_first", false}, {"NCW", false}, {"NCL", false}, {"NCHW", false}, {"NCDHW", false},
    {"channels_last", true}, {"NWC", true}, {"NLC", true}, {"NHWC", true}, {"NDHWC", true},
    {NULL, 0},
};

const struct word padding_words[] = {
    {"valid", PADDING_VALID},
    {"same", PADDING_SAME},
    {"same_upper", PADDING_SAME_UPPER},
    {"same_lower", PADDING_SAME_LOWER},
    {"causal", PADDING_CAUSAL},
    {NULL, 0},
};

const struct word border_words[] = {
    {"zeros", BORDER_ZEROS},
    {"reflect", BORDER_REFLECT},
    {"replicate", BORDER_REPLICATE},
    {"circular", BORDER_CIRCULAR},
    {NULL, 0},
};

const struct word type_words[] = {
    {"float32", TYPE_FLOAT32},
    {"int8", TYPE_INT8},
    {"uint8", TYPE_UINT8},
    {"int16", TYPE_INT16},
    {"int32", TYPE_INT32},
    {NULL, 0},
};

const struct word rounding_words[] = {
    {"double", ROUNDING_DOUBLE},
    {"single", ROUNDING_SINGLE},
    {NULL, 0},
};
/* clang-format on */

bool recognise_op(const char *text, enum op *op, int *rank) {
    struct phrase bare = {""};
    *rank = 0;
    for (; *text; text++) {
        if (*rank == 0 && *text >= '1' && *text <= '3' && ascii_upper(text[1]) == 'D')
            *rank = *text++ - '0';
        else if (*text != '_')
            phrase_append(&bare, "%c", *text);
    }
    const struct word *word = find_word(bare_op_words, bare.text);
    if (word) *op = (enum op)word->value;
    return word != NULL;
}

bool is_onnx_or_own_op(const char *text) {
    static const struct word onnx_words[] = {{"ConvTranspose", 0}, {"MaxPool", 0}, {"AveragePool", 0}, {NULL, 0}};
    return find_word(op_words, text) || find_word(onnx_words, text);
}

bool key_applies(enum key key, enum op op) {
    switch (key) {
    case KEY_OUT_CHANNELS:
    case KEY_GROUPS: return op == OP_CONV || op == OP_CONV_TRANSPOSE;
    case KEY_DEPTH_MULTIPLIER: return op == OP_DEPTHWISE_CONV;
    case KEY_OUTPUT_PADDING: return op == OP_CONV_TRANSPOSE;
    case KEY_CEIL_MODE:
    case KEY_COUNT_INCLUDE_PAD: return is_pool(op);
    case KEY_WEIGHTS:
    case KEY_WEIGHTS_LAYOUT:
    case KEY_WEIGHTS_DTYPE:
    case KEY_ROUNDING:
    case KEY_BIAS: return !is_pool(op);
    default: return key < FIRST_NETWORK_KEY;
    }
}

const char *framework_title(enum framework framework) {
    static const char *const titles[] = {"ONNX", "PyTorch", "TensorFlow", "Keras", "TFLite"};
    return titles[framework];
}
