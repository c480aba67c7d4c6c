/* Every ONNX operator that is taken. An operator whose inputs changed has an entry for each form, the oldest first. */
#include "base/arith.h"
#include "front/import/convert.h"

#include <string.h>

#define WINDOW "auto_pad:string=NOTSET|VALID|SAME_UPPER|SAME_LOWER| pads:ints strides:ints dilations:ints "
#define CONV WINDOW "kernel_shape:ints group:int "
#define POOL WINDOW "kernel_shape:ints! ceil_mode:int=0|1 "
#define REDUCE "keepdims:int "
#define BROADCAST "broadcast:int<7 axis:int<7 "
#define CAST "saturate:int round_mode:string " /* both are only for float8 */
#define QUANTIZATION "axis:int block_size:int=0 output_dtype:int "
#define PAD_MODE "mode:string=constant|reflect|edge|wrap "
#define BLOCKS "blocksize:int! mode:string=DCR|CRD "
#define RESIZE_MODE "mode:string=nearest|linear|bilinear "

/* The last three have no effect in the modes that are taken. */
#define RESIZE                                                                                                         \
    RESIZE_MODE "nearest_mode:string=round_prefer_floor|round_prefer_ceil|floor|ceil coordinate_transformation_mode:"  \
                "string=half_pixel|pytorch_half_pixel|align_corners|asymmetric|tf_half_pixel_for_nn axes:ints "        \
                "antialias:int=0 keep_aspect_ratio_policy:string=stretch cubic_coeff_a:float exclude_outside:int "     \
                "extrapolation_value:float "

#define ARITHMETIC (MAKES_NODE | ON_REALS | RESCALES)

/* clang-format off */
static const struct operator_entry operators[] = {
    {"Conv", 1, "float, const float, const float?", CONV, convert_window, "conv", MAKES_NODE | INTEGER_KERNEL},
    {"ConvTranspose", 1, "float, const float, const float?", CONV "output_padding:ints output_shape:ints",
     convert_window, "conv_transpose", MAKES_NODE | INTEGER_KERNEL},
    {"MaxPool", 1, "number", POOL "storage_order:int", convert_window, "max_pool", MAKES_NODE | KEEPS_SCALE},
    {"AveragePool", 1, "float", POOL "count_include_pad:int=0|1",
     convert_window, "average_pool", MAKES_NODE | KEEPS_SCALE},
    {"QLinearConv", 10,
     "byte, const float, const same, const byte, const float, const byte, const float, const byte, const index?", CONV,
     convert_qlinear_conv, "conv", MAKES_NODE},
    {"ConvInteger", 10, "byte, const byte, const same?, const byte?", CONV, convert_integer_conv, "conv", MAKES_NODE},
    {"Gemm", 1, "float, const float, const float?", "alpha:float beta:float transA:int transB:int broadcast:int<7",
     convert_dense, "", MAKES_NODE | INTEGER_KERNEL},
    {"MatMul", 1, "float, const float", "", convert_dense, "", MAKES_NODE | INTEGER_KERNEL},
    {"GlobalAveragePool", 1, "float", "", convert_global_pool, "global_average_pool", RESCALES},
    {"GlobalMaxPool", 1, "number", "", convert_global_pool, "global_max_pool", KEEPS_SCALE},
    {"ReduceMean", 1, "float", REDUCE "axes:ints", convert_reduction, "global_average_pool", RESCALES},
    {"ReduceMean", 18, "float, const index?", REDUCE "noop_with_empty_axes:int",
     convert_reduction, "global_average_pool", RESCALES},
    {"ReduceMax", 1, "any", REDUCE "axes:ints", convert_reduction, "global_max_pool", 0},
    {"ReduceMax", 18, "any, const index?", REDUCE "noop_with_empty_axes:int", convert_reduction, "global_max_pool", 0},

    {"Add", 1, "number, same", BROADCAST, convert_arithmetic, "add", ARITHMETIC},
    {"Sum", 1, "number, same...", "", convert_arithmetic, "add", ON_REALS},
    {"Sub", 1, "number, same", BROADCAST, convert_arithmetic, "sub", ARITHMETIC},
    {"Mul", 1, "number, same", BROADCAST, convert_arithmetic, "mul", ARITHMETIC},
    {"Div", 1, "number, same", BROADCAST, convert_arithmetic, "div", MAKES_NODE | ON_REALS},
    {"Neg", 1, "number", "", convert_arithmetic, "neg", MAKES_NODE | ON_REALS},
    {"PRelu", 1, "float, float", "", convert_arithmetic, "prelu", MAKES_NODE},
    {"Max", 1, "number, same...", "", convert_extreme, "max", ON_REALS},
    {"Min", 1, "number, same...", "", convert_extreme, "min", ON_REALS},
    {"Clip", 1, "number", "min:float max:float", convert_clip, "", ON_REALS},
    {"Clip", 11, "number, const same?, const same?", "", convert_clip, "", ON_REALS},
    {"Relu", 1, "float", "", convert_activation, "relu", ARITHMETIC},
    {"LeakyRelu", 1, "float", "alpha:float", convert_activation, "leaky_relu", ARITHMETIC},
    {"Elu", 1, "float", "alpha:float", convert_activation, "elu", ARITHMETIC},
    {"Softplus", 1, "float", "", convert_activation, "softplus", ARITHMETIC},
    {"Sigmoid", 1, "float", "", convert_activation, "sigmoid", ARITHMETIC},
    {"Tanh", 1, "float", "", convert_activation, "tanh", ARITHMETIC},
    {"HardSigmoid", 1, "float", "alpha:float beta:float", convert_activation, "hard_sigmoid", ARITHMETIC},
    {"HardSwish", 1, "float", "", convert_activation, "hard_swish", ARITHMETIC},
    {"BatchNormalization", 1, "float, const float, const float, const float, const float",
     "epsilon:float momentum:float is_test:int<7 spatial:int<9 training_mode:int", convert_batch_norm, "", MAKES_NODE},
    {"Softmax", 1, "float", "axis:int", convert_softmax, "", ARITHMETIC},
    {"Cast", 6, "any", CAST "to:int!", convert_cast, "", 0},
    {"CastLike", 15, "any, any", CAST, convert_cast, "", 0},
    {"QuantizeLinear", 10, "number, const float, const byte?", QUANTIZATION "saturate:int precision:int=0|1",
     convert_quantization, "quantize", 0},
    {"DequantizeLinear", 10, "integer, const float, const same?", QUANTIZATION, convert_quantization, "dequantize", 0},

    {"Identity", 1, "any", "", convert_identity, "", KEEPS_SCALE},
    {"Dropout", 1, "float", "ratio:float is_test:int<7", convert_dropout, "", 0},
    {"Dropout", 12, "float, float?, const bool?", "seed:int", convert_dropout, "", 0},
    {"Reshape", 1, "any", "shape:ints!", convert_reshape, "", KEEPS_SCALE},
    {"Reshape", 5, "any, const index", "allowzero:int", convert_reshape, "", KEEPS_SCALE},
    {"Flatten", 1, "any", "axis:int", convert_flatten, "", KEEPS_SCALE},
    {"Squeeze", 1, "any", "axes:ints", convert_squeeze, "", KEEPS_SCALE},
    {"Squeeze", 13, "any, const index?", "", convert_squeeze, "", KEEPS_SCALE},
    {"Unsqueeze", 1, "any", "axes:ints!", convert_unsqueeze, "", KEEPS_SCALE},
    {"Unsqueeze", 13, "any, const index", "", convert_unsqueeze, "", KEEPS_SCALE},
    {"Transpose", 1, "any", "perm:ints", convert_transpose, "", MAKES_NODE | KEEPS_SCALE},
    {"Expand", 1, "any, const index", "", convert_expand, "", 0},
    {"Concat", 1, "any, same...", "axis:int", convert_concat, "", MAKES_NODE | RESCALES},
    {"Concat", 4, "any, same...", "axis:int!", convert_concat, "", MAKES_NODE | RESCALES},
    {"DepthToSpace", 1, "any", BLOCKS, convert_blocks, "pixel_shuffle", MAKES_NODE | KEEPS_SCALE},
    {"SpaceToDepth", 1, "any", BLOCKS, convert_blocks, "", MAKES_NODE},
    {"Slice", 1, "any", "starts:ints! ends:ints! axes:ints", convert_slice, "", MAKES_NODE | KEEPS_SCALE},
    {"Slice", 10, "any, const index, const index, const index?, const index?", "",
     convert_slice, "", MAKES_NODE | KEEPS_SCALE},
    {"Gather", 1, "any, const index", "axis:int", convert_gather, "", MAKES_NODE},
    {"Split", 1, "any", "axis:int split:ints", convert_split, "", MAKES_NODE | MANY_OUTPUTS},
    {"Split", 13, "any, const index?", "axis:int num_outputs:int", convert_split, "", MAKES_NODE | MANY_OUTPUTS},
    {"Pad", 2, "any", PAD_MODE "pads:ints! value:float", convert_pad, "", MAKES_NODE | KEEPS_SCALE},
    {"Pad", 11, "any, const index, const same?, const index?", PAD_MODE, convert_pad, "", MAKES_NODE | KEEPS_SCALE},
    {"Resize", 10, "any, const float", RESIZE_MODE, convert_old_resize, "", KEEPS_SCALE},
    {"Resize", 11, "any, any?, const float?, const index?", RESIZE, convert_resize, "", KEEPS_SCALE},
    {"Upsample", 7, "any", RESIZE_MODE "scales:floats!", convert_old_resize, "", 0},
    {"Upsample", 9, "any, const float", RESIZE_MODE, convert_old_resize, "", 0},

    {"Constant", 1, "", "value:tensor value_float:float value_floats:floats value_int:int value_ints:ints",
     fold_constant, "", 0},
    {"Shape", 1, "any", "start:int end:int", fold_shape, "shape", 0},
    {"Size", 1, "any", "", fold_shape, "size", 0},
    {"ConstantOfShape", 1, "const index", "value:tensor", fold_fill, "", 0},
    {"Range", 1, "const number, const same, const same", "stash_type:int=1", fold_range, "", 0},
    {"ReduceProd", 1, "const number", REDUCE "axes:ints", fold_product, "", 0},
    {"ReduceProd", 18, "const number, const index?", REDUCE "noop_with_empty_axes:int", fold_product, "", 0},
    {"Mod", 1, "const number, const same", "fmod:int=0|1", fold_elementwise, "mod", 0},
    {"Pow", 1, "const number, const number", BROADCAST, fold_elementwise, "pow", 0},
    {"Sqrt", 1, "const float", "", fold_elementwise, "sqrt", 0},
    {"Reciprocal", 1, "const float", "", fold_elementwise, "reciprocal", 0},
    {"Floor", 1, "const float", "", fold_elementwise, "floor", 0},
    {"Ceil", 1, "const float", "", fold_elementwise, "ceil", 0},
    {"Abs", 1, "const number", "", fold_elementwise, "abs", 0},
    {"Where", 1, "const bool, const any, const same", "", fold_elementwise, "where", 0},
    {"Equal", 1, "const any, const same", BROADCAST, fold_elementwise, "equal", 0},
    {"Less", 1, "const number, const same", BROADCAST, fold_elementwise, "less", 0},
    {"Greater", 1, "const number, const same", BROADCAST, fold_elementwise, "greater", 0},
    {"Not", 1, "const bool", "", fold_elementwise, "not", 0},
};
/* clang-format on */

const struct operator_entry *find_onnx_operator(const char *op, int64_t opset) {
    for (int i = COUNT_OF(operators) - 1; i >= 0; i--)
        if (operators[i].version <= opset && strcmp(operators[i].name, op) == 0) return &operators[i];
    return NULL;
}
