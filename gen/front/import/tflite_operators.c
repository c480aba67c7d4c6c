/* Every TFLite operator that is taken, with the schema's number for the table of its options. */
#include "base/arith.h"
#include "front/import/convert.h"

#include <string.h>

/* TFLite's kernels ignore a fused tanh, which its schema allows. */
#define ACTIVATION "activation:fused=none|relu|relu_n1_to_1|relu6 "
#define WINDOW "padding:byte=0|1 stride_w:int stride_h:int "
#define DILATION "dilation_w:one dilation_h:one "
#define VOLUME "padding:byte=0|1 stride_d:int stride_w:int stride_h:int " ACTIVATION "dilation_d:one " DILATION
#define POOL WINDOW "kernel_w:int kernel_h:int " ACTIVATION
#define BIAS_TYPE "quantized_bias_type:byte=0|2|4 " /* not given, int32 or int64 */
#define CORNERS "align_corners:byte half_pixel:byte "

#define KERNEL "real, const real, const number?"
#define GATES "const number, const number, const number, const number, "

#define ARITHMETIC (MAKES_NODE | ON_REALS)
#define NUMERIC (ON_REALS | ON_INTEGERS)
#define MOVES (MAKES_NODE | KEEPS_SCALE)

/* Operators that differ only in their word. */
#define SCALAR(name, version, inputs, word, options)                                                                   \
    { {name, version, inputs, "", convert_arithmetic, word, NUMERIC}, options }
#define REDUCTION(name, version, type, word, traits)                                                                   \
    { {name, version, type ", const index", "keepdims:byte", convert_reduction, word, traits}, 27 }

/* clang-format off */
static const struct tflite_operator {
    struct operator_entry entry;
    int options_type;
} operators[] = {
    {{"CONV_2D", 8, KERNEL, WINDOW ACTIVATION DILATION BIAS_TYPE, convert_tflite_window, "conv", MAKES_NODE}, 1},
    {{"CONV_3D", 1, KERNEL, VOLUME, convert_tflite_window, "conv", MAKES_NODE}, 106},
    {{"DEPTHWISE_CONV_2D", 7, KERNEL, WINDOW "multiplier:int " ACTIVATION DILATION,
      convert_tflite_window, "depthwise_conv", MAKES_NODE}, 2},
    {{"TRANSPOSE_CONV", 5, "const index, const real, real, const number?", WINDOW ACTIVATION BIAS_TYPE,
      convert_tflite_window, "conv_transpose", MAKES_NODE}, 49},
    {{"CONV_3D_TRANSPOSE", 1, "const index, const real, real, const number?", VOLUME,
      convert_tflite_window, "conv_transpose", MAKES_NODE}, 106},
    {{"MAX_POOL_2D", 3, "number", POOL, convert_tflite_window, "max_pool", MOVES}, 5},
    {{"AVERAGE_POOL_2D", 3, "number", POOL, convert_tflite_window, "average_pool", MOVES}, 5},
    {{"FULLY_CONNECTED", 17, "real, real, number?",
      ACTIVATION "weights_format:byte=0 keepdims:byte asymmetric_inputs:byte " BIAS_TYPE,
      convert_product, "fully_connected", MAKES_NODE}, 8},
    {{"BATCH_MATMUL", 4, "real, real", "transA:byte transB:byte asymmetric_inputs:byte", convert_product, "", 0}, 101},
    {{"RFFT2D", 1, "float, const index", "", convert_rfft, "", 0}, 105},
    {{"COMPLEX_ABS", 1, "complex", "", convert_complex_part, "abs", 0}, 0},
    {{"REAL", 1, "complex", "", convert_complex_part, "real", 0}, 0},
    {{"IMAG", 1, "complex", "", convert_complex_part, "imaginary", 0}, 0},
    {{"UNIDIRECTIONAL_SEQUENCE_LSTM", 4,
      "real, " GATES GATES "none?, none?, none?, " GATES "none?, none?, state, state",
      "cell_activation:fused=tanh cell_clip:float proj_clip:float time_major:byte asymmetric_inputs:byte "
      "diagonal_recurrent_tensors:byte=0", convert_tflite_recurrent, "lstm", 0}, 71},
    {{"UNIDIRECTIONAL_SEQUENCE_RNN", 3, "float, const real, const real, const float, state",
      "time_major:byte cell_activation:fused=none|relu|relu6|tanh asymmetric_inputs:byte",
      convert_tflite_recurrent, "rnn", 0}, 31},

    REDUCTION("MEAN", 3, "real", "reduce_mean", 0),
    REDUCTION("SUM", 2, "number", "reduce_sum", 0),
    REDUCTION("REDUCE_PROD", 2, "number", "reduce_prod", 0),
    REDUCTION("REDUCE_MAX", 3, "number", "reduce_max", KEEPS_SCALE),
    REDUCTION("REDUCE_MIN", 3, "number", "reduce_min", KEEPS_SCALE),
    REDUCTION("REDUCE_ANY", 1, "bool", "reduce_max", 0),
    REDUCTION("REDUCE_ALL", 1, "bool", "reduce_min", 0),
    {{"ARG_MAX", 3, "any, const index", "output_type:byte", convert_arg_extreme, "arg_max", 0}, 40},
    {{"ARG_MIN", 3, "any, const index", "output_type:byte", convert_arg_extreme, "arg_min", 0}, 57},
    {{"TOPK_V2", 3, "number, const index", "", convert_top_k, "", KEEPS_SCALE | MANY_OUTPUTS}, 34},
    {{"CUMSUM", 1, "number, const index", "exclusive:byte reverse:byte", convert_cumulative_sum, "", 0}, 102},
    {{"L2_NORMALIZATION", 2, "real", "activation:fused=none", convert_lp_norm, "", 0}, 12},
    {{"LOCAL_RESPONSE_NORMALIZATION", 1, "float", "radius:int bias:float alpha:float beta:float",
      convert_response_norm, "", 0}, 13},

    {{"ADD", 6, "number, same", ACTIVATION "pot_scale_int16:byte",
      convert_arithmetic, "add", MAKES_NODE | NUMERIC}, 11},
    {{"ADD_N", 1, "number, same...", "", convert_arithmetic, "add", NUMERIC}, 82},
    {{"SUB", 5, "number, same", ACTIVATION "pot_scale_int16:byte",
      convert_arithmetic, "sub", MAKES_NODE | NUMERIC}, 28},
    {{"MUL", 8, "number, same", ACTIVATION, convert_arithmetic, "mul", MAKES_NODE | NUMERIC}, 21},
    {{"DIV", 2, "number, same", ACTIVATION, convert_arithmetic, "div", MAKES_NODE | NUMERIC}, 29},
    {{"NEG", 1, "number", "", convert_arithmetic, "neg", MAKES_NODE | NUMERIC}, 42},
    {{"PRELU", 1, "real, real", "", convert_arithmetic, "prelu", ARITHMETIC}, 0},
    {{"MAXIMUM", 4, "number, same", "", convert_extreme, "max", NUMERIC | KEEPS_SCALE}, 39},
    {{"MINIMUM", 4, "number, same", "", convert_extreme, "min", NUMERIC | KEEPS_SCALE}, 39},
    SCALAR("FLOOR_DIV", 3, "number, same", "floor_div", 65),
    SCALAR("FLOOR_MOD", 2, "number, same", "mod", 72),
    SCALAR("POW", 1, "number, same", "pow", 56),
    SCALAR("SQUARED_DIFFERENCE", 2, "number, same", "squared_difference", 76),
    SCALAR("ATAN2", 2, "float, float", "atan2", 122),
    SCALAR("BITWISE_XOR", 1, "integer, same", "bitwise_xor", 125),
    SCALAR("ABS", 5, "number", "abs", 78),
    SCALAR("SIGN", 2, "number", "sign", 123),
    SCALAR("SQUARE", 1, "number", "square", 66),
    SCALAR("SQRT", 2, "real", "sqrt", 0),
    SCALAR("RSQRT", 3, "real", "rsqrt", 0),
    SCALAR("EXP", 2, "real", "exp", 33),
    SCALAR("LOG", 2, "real", "log", 0),
    SCALAR("SIN", 1, "real", "sin", 0),
    SCALAR("COS", 1, "real", "cos", 84),
    SCALAR("FLOOR", 1, "float", "floor", 0),
    SCALAR("CEIL", 1, "float", "ceil", 0),
    SCALAR("ROUND", 1, "float", "round", 0),
    SCALAR("EQUAL", 5, "any, same", "equal", 53),
    SCALAR("NOT_EQUAL", 4, "any, same", "not_equal", 54),
    SCALAR("LESS", 3, "number, same", "less", 41),
    SCALAR("LESS_EQUAL", 2, "number, same", "less_equal", 46),
    SCALAR("GREATER", 3, "number, same", "greater", 44),
    SCALAR("GREATER_EQUAL", 3, "number, same", "greater_equal", 45),
    SCALAR("LOGICAL_AND", 1, "bool, bool", "and", 62),
    SCALAR("LOGICAL_OR", 1, "bool, bool", "or", 60),
    SCALAR("LOGICAL_NOT", 1, "bool", "not", 63),
    {{"SELECT", 4, "bool, any, same", "", convert_where, "select", KEEPS_SCALE}, 47},
    {{"SELECT_V2", 2, "bool, any, same", "", convert_where, "", KEEPS_SCALE}, 98},
    {{"RELU_0_TO_1", 1, "real", "", convert_unit_clip, "unsigned", ARITHMETIC}, 0},
    {{"RELU_N1_TO_1", 1, "real", "", convert_unit_clip, "signed", ARITHMETIC}, 0},
    {{"RELU", 3, "real", "", convert_activation, "relu", ARITHMETIC}, 0},
    {{"RELU6", 3, "real", "", convert_activation, "relu6", ARITHMETIC}, 0},
    {{"LEAKY_RELU", 2, "real", "alpha:float", convert_activation, "leaky_relu", ARITHMETIC}, 75},
    {{"ELU", 1, "real", "", convert_activation, "elu", ARITHMETIC}, 0},
    {{"LOGISTIC", 3, "real", "", convert_activation, "sigmoid", ARITHMETIC}, 0},
    {{"TANH", 3, "real", "", convert_activation, "tanh", ARITHMETIC}, 0},
    {{"HARD_SWISH", 1, "real", "", convert_activation, "hard_swish", ARITHMETIC}, 91},
    {{"GELU", 3, "real", "approximate:byte", convert_gelu, "", ARITHMETIC}, 116},
    {{"LOG_SOFTMAX", 2, "real", "", convert_softmax, "log_softmax", ARITHMETIC}, 36},
    {{"SOFTMAX", 4, "real", "beta:float", convert_softmax, "softmax", ARITHMETIC}, 9},
    {{"CAST", 10, "either", "in_data_type:byte out_data_type:byte", convert_cast, "", KEEPS_SCALE}, 37},
    {{"QUANTIZE", 6, "real", "", convert_quantization, "quantize", 0}, 89},
    {{"DEQUANTIZE", 10, "number", "", convert_quantization, "dequantize", 0}, 38},

    {{"RESHAPE", 1, "either, const index?", "shape:ints", convert_tflite_reshape, "", KEEPS_SCALE}, 17},
    {{"SQUEEZE", 2, "either", "axes:ints", convert_squeeze, "", KEEPS_SCALE}, 30},
    {{"EXPAND_DIMS", 1, "any, const index", "", convert_unsqueeze, "", KEEPS_SCALE}, 52},
    {{"TRANSPOSE", 9, "any, const index", "", convert_transpose, "", MOVES}, 26},
    {{"BROADCAST_TO", 5, "any, const index", "", convert_expand, "", KEEPS_SCALE}, 104},
    {{"CONCATENATION", 7, "any, same...", "axis:int activation:fused=none", convert_concat, "", MAKES_NODE}, 10},
    {{"DEPTH_TO_SPACE", 2, "any", "blocksize:int", convert_blocks, "pixel_shuffle", MOVES}, 94},
    {{"SPACE_TO_DEPTH", 2, "any", "blocksize:int", convert_blocks, "", MOVES}, 19},
    {{"SLICE", 8, "any, const index, const index", "", convert_sized_slice, "", MOVES}, 48},
    {{"STRIDED_SLICE", 8, "any, const index, const index, const index",
      "begin_mask:int end_mask:int ellipsis_mask:int new_axis_mask:int shrink_mask:int offset:byte=0",
      convert_strided_slice, "", MOVES}, 32},
    {{"GATHER", 8, "any, index", "axis:int batch_dims:int", convert_gather, "gather", MOVES}, 23},
    {{"GATHER_ND", 5, "any, index", "", convert_indexing, "gather_nd", MOVES}, 83},
    {{"EMBEDDING_LOOKUP", 4, "index, real", "", convert_indexing, "lookup", MOVES}, 0},
    {{"SCATTER_ND", 1, "index, number, const index", "", convert_tflite_scatter, "", 0}, 97},
    {{"DYNAMIC_UPDATE_SLICE", 4, "any, same, const index", "", convert_slice_update, "", KEEPS_SCALE}, 117},
    {{"TILE", 3, "any, const index", "", convert_tile, "", KEEPS_SCALE}, 51},
    {{"ONE_HOT", 1, "index, const index, any, any", "axis:int", convert_one_hot, "", 0}, 61},
    {{"REVERSE_V2", 3, "any, const index", "", convert_reversal, "", KEEPS_SCALE}, 81},
    {{"PACK", 5, "any, same...", "count:int axis:int", convert_pack, "stack", KEEPS_SCALE}, 59},
    {{"UNPACK", 5, "any", "count:int axis:int", convert_unpack, "", KEEPS_SCALE | MANY_OUTPUTS}, 64},
    {{"SPACE_TO_BATCH_ND", 4, "any, const index, const index", "", convert_space_to_batch, "", KEEPS_SCALE}, 25},
    {{"BATCH_TO_SPACE_ND", 4, "any, const index, const index", "", convert_batch_to_space, "", KEEPS_SCALE}, 24},
    {{"SPLIT_V", 3, "any, const index, const index", "num_outputs:int", convert_split, "", MOVES | MANY_OUTPUTS}, 79},
    {{"SPLIT", 5, "const index, any", "num_outputs:int", convert_even_split, "", MOVES | MANY_OUTPUTS}, 35},
    {{"PAD", 6, "any, const index, const same?", "", convert_pad, "", MOVES}, 22},
    {{"PADV2", 6, "any, const index, const same?", "", convert_pad, "", MOVES}, 43},
    {{"MIRROR_PAD", 3, "any, const index", "symmetric:byte=0|1", convert_pad, "", MOVES}, 77},
    {{"RESIZE_BILINEAR", 4, "real, const index", "height:int width:int " CORNERS,
      convert_tflite_resize, "linear", KEEPS_SCALE}, 15},
    {{"RESIZE_NEAREST_NEIGHBOR", 4, "any, const index", CORNERS, convert_tflite_resize, "nearest", KEEPS_SCALE}, 74},

    {{"SHAPE", 1, "any", "out_type:byte", fold_shape, "shape", 0}, 55},
    {{"FILL", 5, "const index, const any", "", fold_fill, "", 0}, 68},
    {{"RANGE", 2, "const number, const same, const same", "", fold_range, "", 0}, 73},
    {{"RANK", 1, "any", "", fold_shape, "rank", 0}, 86},
    {{"ZEROS_LIKE", 1, "any", "", fold_zeros, "", 0}, 67},
    {{"DENSIFY", 1, "const any", "", convert_identity, "", 0}, 99},

    {{"IF", 1, "bool, any...", "then_branch:int else_branch:int", expand_branch, "", MANY_OUTPUTS}, 92},
    {{"WHILE", 1, "any...", "condition:int body:int", expand_loop, "", MANY_OUTPUTS}, 93},
    {{"CALL_ONCE", 1, "", "body:int", expand_initialiser, "", 0}, 103},
    {{"VAR_HANDLE", 1, "", "container:string shared_name:string", convert_handle, "", 0}, 111},
    {{"READ_VARIABLE", 1, "const index", "", convert_variable_read, "", 0}, 112},
    {{"ASSIGN_VARIABLE", 1, "const index, any", "", convert_assignment, "", 0}, 113},

    {{"CUSTOM Convolution2DTransposeBias", 1, "float, const float, const float", "padding:int=1|2 stride_w:int stride_h:int",
      convert_transpose_with_bias, "", 0}, BARE_OPTIONS},
    {{"CUSTOM TFLite_Detection_PostProcess", 1, "real, real, real",
      "max_detections:int! max_classes_per_detection:int=1 detections_per_class:int use_regular_nms:int=0 "
      "nms_score_threshold:float! nms_iou_threshold:float! num_classes:int! y_scale:float! x_scale:float! "
      "h_scale:float! w_scale:float! _output_quantized:int _support_output_type_float_in_quantized_op:int",
      convert_detections, "", MANY_OUTPUTS}, FLEX_OPTIONS},

    /* No file has these. Expansions do. */
    {{"IDENTITY", 0, "any", "", convert_identity, "", KEEPS_SCALE}, 0},
    {{"WHILE_TRIP", 0, "bool, any...", "condition:int body:int", expand_trip, "", MANY_OUTPUTS}, 0},
};
/* clang-format on */

const struct operator_entry *find_tflite_operator(const char *op) {
    for (int i = 0; i < COUNT_OF(operators); i++)
        if (strcmp(operators[i].entry.name, op) == 0) return &operators[i].entry;
    return NULL;
}

int tflite_options_type(const struct operator_entry *entry) {
    return ((const struct tflite_operator *)entry)->options_type;
}

const struct operator_entry *tflite_operator_at(int index) {
    return index < COUNT_OF(operators) && operators[index].entry.version > 0 ? &operators[index].entry : NULL;
}
