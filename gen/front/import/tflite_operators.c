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
#define BIAS_TYPE "quantized_bias_type:byte=0|2 " /* not given, or int32 */
#define CORNERS "align_corners:byte half_pixel:byte "

#define KERNEL "real, const real, const number?"
#define ARITHMETIC (MAKES_NODE | ON_REALS)
#define MOVES (MAKES_NODE | KEEPS_SCALE)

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
    {{"FULLY_CONNECTED", 17, KERNEL, ACTIVATION "weights_format:byte=0 keepdims:byte asymmetric_inputs:byte " BIAS_TYPE,
      convert_dense, "", MAKES_NODE}, 8},
    {{"MEAN", 3, "real, const index", "keepdims:byte", convert_reduction, "global_average_pool", 0}, 27},
    {{"REDUCE_MAX", 3, "number, const index", "keepdims:byte", convert_reduction, "global_max_pool", KEEPS_SCALE}, 27},

    {{"ADD", 6, "number, same", ACTIVATION "pot_scale_int16:byte", convert_arithmetic, "add", ARITHMETIC}, 11},
    {{"ADD_N", 1, "number, same...", "", convert_arithmetic, "add", ON_REALS}, 82},
    {{"SUB", 5, "number, same", ACTIVATION "pot_scale_int16:byte", convert_arithmetic, "sub", ARITHMETIC}, 28},
    {{"MUL", 8, "number, same", ACTIVATION, convert_arithmetic, "mul", ARITHMETIC}, 21},
    {{"DIV", 2, "number, same", ACTIVATION, convert_arithmetic, "div", ARITHMETIC}, 29},
    {{"NEG", 1, "number", "", convert_arithmetic, "neg", ARITHMETIC}, 42},
    {{"PRELU", 1, "real, real", "", convert_arithmetic, "prelu", ARITHMETIC}, 0},
    {{"MAXIMUM", 4, "number, same", "", convert_extreme, "max", ON_REALS | KEEPS_SCALE}, 39},
    {{"MINIMUM", 4, "number, same", "", convert_extreme, "min", ON_REALS | KEEPS_SCALE}, 39},
    {{"RELU_0_TO_1", 1, "real", "", convert_unit_clip, "unsigned", ARITHMETIC}, 0},
    {{"RELU_N1_TO_1", 1, "real", "", convert_unit_clip, "signed", ARITHMETIC}, 0},
    {{"RELU", 3, "real", "", convert_activation, "relu", ARITHMETIC}, 0},
    {{"RELU6", 3, "real", "", convert_activation, "relu6", ARITHMETIC}, 0},
    {{"LEAKY_RELU", 2, "real", "alpha:float", convert_activation, "leaky_relu", ARITHMETIC}, 75},
    {{"ELU", 1, "real", "", convert_activation, "elu", ARITHMETIC}, 0},
    {{"LOGISTIC", 3, "real", "", convert_activation, "sigmoid", ARITHMETIC}, 0},
    {{"TANH", 3, "real", "", convert_activation, "tanh", ARITHMETIC}, 0},
    {{"HARD_SWISH", 1, "real", "", convert_activation, "hard_swish", ARITHMETIC}, 91},
    {{"SOFTMAX", 4, "real", "beta:float", convert_softmax, "", ARITHMETIC}, 9},
    {{"CAST", 10, "any", "in_data_type:byte out_data_type:byte", convert_cast, "", KEEPS_SCALE}, 37},
    {{"QUANTIZE", 6, "real", "", convert_quantization, "quantize", 0}, 89},
    {{"DEQUANTIZE", 10, "number", "", convert_quantization, "dequantize", 0}, 38},

    {{"RESHAPE", 1, "any, const index?", "shape:ints", convert_tflite_reshape, "", KEEPS_SCALE}, 17},
    {{"SQUEEZE", 2, "any", "axes:ints", convert_squeeze, "", KEEPS_SCALE}, 30},
    {{"EXPAND_DIMS", 1, "any, const index", "", convert_unsqueeze, "", KEEPS_SCALE}, 52},
    {{"TRANSPOSE", 9, "any, const index", "", convert_transpose, "", MOVES}, 26},
    {{"BROADCAST_TO", 5, "any, const index", "", convert_expand, "", KEEPS_SCALE}, 104},
    {{"CONCATENATION", 7, "any, same...", "axis:int activation:fused=none", convert_concat, "", MAKES_NODE}, 10},
    {{"DEPTH_TO_SPACE", 2, "any", "blocksize:int", convert_blocks, "pixel_shuffle", MOVES}, 94},
    {{"SPACE_TO_DEPTH", 2, "any", "blocksize:int", convert_blocks, "", MOVES}, 19},
    {{"SLICE", 8, "any, const index, const index", "", convert_sized_slice, "", MOVES}, 48},
    {{"STRIDED_SLICE", 8, "any, const index, const index, const index",
      "begin_mask:int end_mask:int ellipsis_mask:int new_axis_mask:int=0 shrink_mask:int offset:byte=0",
      convert_strided_slice, "", MOVES}, 32},
    {{"GATHER", 8, "any, const index", "axis:int batch_dims:int=0", convert_gather, "", MOVES}, 23},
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
    {{"REDUCE_PROD", 2, "const number, const index", "keepdims:byte", fold_product, "", 0}, 27},
    {{"PACK", 5, "const any, const same...", "count:int axis:int", fold_concat, "stack", 0}, 59},
    {{"FLOOR_DIV", 3, "const number, const same", "", fold_elementwise, "floor_div", 0}, 65},
    {{"FLOOR_MOD", 2, "const number, const same", "", fold_elementwise, "mod", 0}, 72},
    {{"POW", 1, "const number, const same", "", fold_elementwise, "pow", 0}, 56},
    {{"SQRT", 2, "const float", "", fold_elementwise, "sqrt", 0}, 0},
    {{"FLOOR", 1, "const float", "", fold_elementwise, "floor", 0}, 0},
    {{"CEIL", 1, "const float", "", fold_elementwise, "ceil", 0}, 0},
    {{"ABS", 5, "const number", "", fold_elementwise, "abs", 0}, 78},
    {{"SELECT_V2", 2, "const bool, const any, const same", "", fold_elementwise, "where", 0}, 98},
    {{"EQUAL", 5, "const any, const same", "", fold_elementwise, "equal", 0}, 53},
    {{"LESS", 3, "const number, const same", "", fold_elementwise, "less", 0}, 41},
    {{"GREATER", 3, "const number, const same", "", fold_elementwise, "greater", 0}, 44},
    {{"LOGICAL_NOT", 1, "const bool", "", fold_elementwise, "not", 0}, 63},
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
