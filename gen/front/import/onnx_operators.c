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
#define RESIZE                                                                                                         \
    "mode:string=nearest|linear|bilinear|cubic nearest_mode:string=round_prefer_floor|round_prefer_ceil|floor|ceil "   \
    "coordinate_transformation_mode:string=half_pixel|half_pixel_symmetric|pytorch_half_pixel|align_corners|"          \
    "asymmetric|tf_half_pixel_for_nn|tf_crop_and_resize axes:ints antialias:int=0|1 "                                  \
    "keep_aspect_ratio_policy:string=stretch|not_larger|not_smaller cubic_coeff_a:float exclude_outside:int "          \
    "extrapolation_value:float "
#define SCATTER "reduction:string=none|add|mul|max|min "
#define NORM "epsilon:float stash_type:int=1|11 "
#define RECURRENT "activations:strings direction:string=forward|reverse|bidirectional hidden_size:int layout:int=0|1 "
#define RECURRENT_INPUTS "float, const float, const float, const float?, const index?, float?"
#define GEMM "alpha:float transA:int transB:int "

#define ARITHMETIC (MAKES_NODE | ON_REALS | RESCALES)
#define NUMERIC (ON_REALS | ON_INTEGERS)

/* Operators that differ only in their word. */
#define FUNCTION(name, word)                                                                                           \
    { name, 1, "float", "", convert_arithmetic, word, ARITHMETIC }
#define COMPARISON(name, inputs, word)                                                                                 \
    { name, 1, inputs, BROADCAST, convert_arithmetic, word, NUMERIC }
#define REDUCTION(name, type, since, word, traits)                                                                     \
    {name, 1, type, REDUCE "axes:ints", convert_reduction, word, traits}, {                                            \
        name, since, type ", const index?", REDUCE "noop_with_empty_axes:int", convert_reduction, word, traits         \
    }

/* ONNX Runtime's operators on bytes, each of which comes with its scale and its zero point. */
#define QUANTISED "byte, const float, const byte?, "
#define QLINEAR_UNARY(name, op, attributes)                                                                            \
    {                                                                                                                  \
        "com.microsoft." name, 10, QUANTISED "const float, const byte?", attributes, expand_definition,                \
            "x = DequantizeLinear $0 $1 $2; y = " op " x *; >0 = QuantizeLinear y $3 $4", 0                            \
    }
#define QLINEAR_BINARY(name, op)                                                                                       \
    {                                                                                                                  \
        name, 10, QUANTISED QUANTISED "const float, const byte?", "", expand_definition,                               \
            "a = DequantizeLinear $0 $1 $2; b = DequantizeLinear $3 $4 $5; y = " op                                    \
            " a b; >0 = QuantizeLinear y $6 $7",                                                                       \
            0                                                                                                          \
    }

/* clang-format off */
static const struct operator_entry operators[] = {
    {"Conv", 1, "float, const float, const float?", CONV, convert_window, "conv", MAKES_NODE | INTEGER_KERNEL},
    {"ConvTranspose", 1, "float, const float, const float?", CONV "output_padding:ints output_shape:ints",
     convert_window, "conv_transpose", MAKES_NODE | INTEGER_KERNEL},
    {"MaxPool", 1, "number", POOL "storage_order:int=0|1",
     convert_window, "max_pool", MAKES_NODE | KEEPS_SCALE | MANY_OUTPUTS},
    {"LpPool", 2, "float", WINDOW "kernel_shape:ints! ceil_mode:int=0 p:int=2", convert_lp_pool, "average_pool", 0},
    {"MaxUnpool", 9, "float, index, const index?", "kernel_shape:ints! pads:ints strides:ints", convert_unpool, "", 0},
    {"GridSample", 16, "float, float",
     "align_corners:int mode:string=linear|bilinear|nearest padding_mode:string=zeros|border",
     convert_grid_sample, "", 0},
    {"AveragePool", 1, "float", POOL "count_include_pad:int=0|1",
     convert_window, "average_pool", MAKES_NODE | KEEPS_SCALE},
    {"QLinearConv", 10,
     "byte, const float, const same, const byte, const float, const byte, const float, const byte, const index?", CONV,
     convert_qlinear_conv, "conv", MAKES_NODE},
    {"ConvInteger", 10, "byte, const byte, same?, const byte?", CONV, convert_integer_conv, "conv", MAKES_NODE},
    {"Gemm", 1, "float, float, float?", GEMM "beta:float broadcast:int<7",
     convert_product, "", MAKES_NODE | INTEGER_KERNEL},
    {"MatMul", 1, "float, float", "", convert_product, "", MAKES_NODE | INTEGER_KERNEL},
    {"MatMulInteger", 10, "byte, byte, byte?, byte?", "", convert_integer_product, "", 0},
    {"Einsum", 12, "float, float...", "equation:string!", convert_einsum, "", 0},
    {"DFT", 17, "float, const index?", "axis:int inverse:int onesided:int", convert_dft, "", 0},
    {"DFT", 20, "float, const index?, const index?", "inverse:int onesided:int", convert_dft, "", 0},
    {"STFT", 17, "float, const index, float?, const index?", "onesided:int", convert_stft, "", 0},
    {"HannWindow", 17, "const index", "output_datatype:int=1 periodic:int", fold_window, "hann", 0},
    {"HammingWindow", 17, "const index", "output_datatype:int=1 periodic:int", fold_window, "hamming", 0},
    {"HammingWindow", 29, "const index", "output_datatype:int=1 periodic:int alpha:float beta:float",
     fold_window, "hamming", 0},
    {"BlackmanWindow", 17, "const index", "output_datatype:int=1 periodic:int", fold_window, "blackman", 0},
    {"RNN", 7, RECURRENT_INPUTS, RECURRENT, convert_recurrent, "rnn", MANY_OUTPUTS},
    {"GRU", 7, RECURRENT_INPUTS, RECURRENT "linear_before_reset:int", convert_recurrent, "gru", MANY_OUTPUTS},
    {"LSTM", 7, RECURRENT_INPUTS ", float?, const float?", RECURRENT "input_forget:int=0",
     convert_recurrent, "lstm", MANY_OUTPUTS},

    {"GlobalAveragePool", 1, "float", "", convert_global_pool, "reduce_mean", RESCALES},
    {"GlobalMaxPool", 1, "number", "", convert_global_pool, "reduce_max", KEEPS_SCALE},
    {"GlobalLpPool", 2, "float", "p:int=2", convert_global_pool, "reduce_l2", 0},
    REDUCTION("ReduceMean", "float", 18, "reduce_mean", RESCALES),
    REDUCTION("ReduceMax", "any", 18, "reduce_max", 0),
    REDUCTION("ReduceMin", "any", 18, "reduce_min", 0),
    REDUCTION("ReduceSum", "number", 13, "reduce_sum", NUMERIC),
    REDUCTION("ReduceProd", "number", 18, "reduce_prod", NUMERIC),
    REDUCTION("ReduceL1", "number", 18, "reduce_l1", NUMERIC),
    REDUCTION("ReduceL2", "float", 18, "reduce_l2", 0),
    REDUCTION("ReduceSumSquare", "number", 18, "reduce_sum_square", NUMERIC),
    REDUCTION("ReduceLogSum", "float", 18, "reduce_log_sum", 0),
    REDUCTION("ReduceLogSumExp", "float", 18, "reduce_log_sum_exp", 0),
    {"ArgMax", 1, "number", REDUCE "axis:int select_last_index:int", convert_arg_extreme, "arg_max", 0},
    {"ArgMin", 1, "number", REDUCE "axis:int select_last_index:int", convert_arg_extreme, "arg_min", 0},
    {"Hardmax", 1, "float", "axis:int", convert_hardmax, "", 0},
    {"TopK", 1, "number", "axis:int k:int!", convert_top_k, "", MANY_OUTPUTS},
    {"TopK", 10, "number, const index", "axis:int largest:int sorted:int", convert_top_k, "", MANY_OUTPUTS},
    {"CumSum", 11, "number, const index", "exclusive:int reverse:int", convert_cumulative_sum, "", NUMERIC},

    {"LayerNormalization", 1, "float, float, float?", NORM "axis:int", convert_layer_norm, "layer_norm", MANY_OUTPUTS},
    {"RMSNormalization", 23, "float, float", NORM "axis:int", convert_layer_norm, "rms_norm", 0},
    {"SimplifiedLayerNormalization", 1, "float, float", NORM "axis:int", convert_layer_norm, "rms_norm", 0},
    {"InstanceNormalization", 1, "float, float, float", "epsilon:float", convert_group_norm, "instance_norm", 0},
    {"GroupNormalization", 18, "float, float, float", NORM "num_groups:int!", convert_group_norm, "group_norm", 0},
    {"LpNormalization", 1, "float", "axis:int p:int=1|2", convert_lp_norm, "", 0},
    {"MeanVarianceNormalization", 1, "float", "across_channels:int normalize_variance:int=1",
     convert_variance_norm, "", 0},
    {"MeanVarianceNormalization", 9, "float", "axes:ints", convert_variance_norm, "", 0},
    {"LRN", 1, "float", "alpha:float beta:float bias:float size:int!", convert_response_norm, "", 0},

    {"Add", 1, "number, same", BROADCAST, convert_arithmetic, "add", ARITHMETIC | ON_INTEGERS},
    {"Sum", 1, "number, same...", "", convert_arithmetic, "add", NUMERIC},
    {"Sub", 1, "number, same", BROADCAST, convert_arithmetic, "sub", ARITHMETIC | ON_INTEGERS},
    {"Mul", 1, "number, same", BROADCAST, convert_arithmetic, "mul", ARITHMETIC | ON_INTEGERS},
    {"Div", 1, "number, same", BROADCAST, convert_arithmetic, "div", MAKES_NODE | NUMERIC},
    {"Neg", 1, "number", "", convert_arithmetic, "neg", MAKES_NODE | NUMERIC},
    {"PRelu", 1, "float, float", "", convert_arithmetic, "prelu", MAKES_NODE},
    {"Max", 1, "number, same...", "", convert_extreme, "max", NUMERIC},
    {"Min", 1, "number, same...", "", convert_extreme, "min", NUMERIC},
    {"Clip", 1, "number", "min:float max:float", convert_clip, "", ON_REALS},
    {"Clip", 11, "number, same?, same?", "", convert_clip, "", NUMERIC},
    {"Mean", 1, "float, float...", "", convert_mean, "", 0},
    {"Mod", 1, "number, same", "fmod:int=0|1", convert_arithmetic, "mod", NUMERIC},
    {"Pow", 1, "number, number", BROADCAST, convert_arithmetic, "pow", NUMERIC},
    {"Abs", 1, "number", "", convert_arithmetic, "abs", NUMERIC},
    {"Sign", 1, "number", "", convert_arithmetic, "sign", NUMERIC},
    FUNCTION("Sqrt", "sqrt"),
    FUNCTION("Reciprocal", "reciprocal"),
    FUNCTION("Floor", "floor"),
    FUNCTION("Ceil", "ceil"),
    FUNCTION("Round", "round"),
    FUNCTION("Exp", "exp"),
    FUNCTION("Log", "log"),
    FUNCTION("Expm1", "expm1"),
    FUNCTION("Log1p", "log1p"),
    FUNCTION("Erf", "erf"),
    FUNCTION("Sin", "sin"),
    FUNCTION("Cos", "cos"),
    FUNCTION("Tan", "tan"),
    FUNCTION("Asin", "asin"),
    FUNCTION("Acos", "acos"),
    FUNCTION("Atan", "atan"),
    FUNCTION("Sinh", "sinh"),
    FUNCTION("Cosh", "cosh"),
    FUNCTION("Asinh", "asinh"),
    FUNCTION("Acosh", "acosh"),
    FUNCTION("Atanh", "atanh"),
    COMPARISON("Equal", "any, same", "equal"),
    COMPARISON("Less", "number, same", "less"),
    COMPARISON("LessOrEqual", "number, same", "less_equal"),
    COMPARISON("Greater", "number, same", "greater"),
    COMPARISON("GreaterOrEqual", "number, same", "greater_equal"),
    COMPARISON("And", "bool, bool", "and"),
    COMPARISON("Or", "bool, bool", "or"),
    COMPARISON("Xor", "bool, bool", "xor"),
    COMPARISON("Not", "bool", "not"),
    COMPARISON("IsNaN", "float", "is_nan"),
    {"BitwiseAnd", 18, "integer, same", "", convert_arithmetic, "bitwise_and", NUMERIC},
    {"BitwiseOr", 18, "integer, same", "", convert_arithmetic, "bitwise_or", NUMERIC},
    {"BitwiseXor", 18, "integer, same", "", convert_arithmetic, "bitwise_xor", NUMERIC},
    {"BitwiseNot", 18, "integer", "", convert_bitwise_not, "", NUMERIC},
    {"IsInf", 10, "float", "detect_negative:int detect_positive:int", convert_infinity_test, "", 0},
    {"Where", 1, "bool, any, same", "", convert_where, "", NUMERIC},
    {"Relu", 1, "float", "", convert_activation, "relu", ARITHMETIC},
    {"LeakyRelu", 1, "float", "alpha:float", convert_activation, "leaky_relu", ARITHMETIC},
    {"Elu", 1, "float", "alpha:float", convert_activation, "elu", ARITHMETIC},
    {"Softplus", 1, "float", "", convert_activation, "softplus", ARITHMETIC},
    {"Sigmoid", 1, "float", "", convert_activation, "sigmoid", ARITHMETIC},
    {"Tanh", 1, "float", "", convert_activation, "tanh", ARITHMETIC},
    {"HardSigmoid", 1, "float", "alpha:float beta:float", convert_activation, "hard_sigmoid", ARITHMETIC},
    {"HardSwish", 1, "float", "", convert_activation, "hard_swish", ARITHMETIC},
    {"Softsign", 1, "float", "", convert_activation, "softsign", ARITHMETIC},
    {"Mish", 1, "float", "", convert_activation, "mish", ARITHMETIC},
    {"Gelu", 20, "float", "approximate:string=none|tanh", convert_gelu, "", ARITHMETIC},
    {"Selu", 6, "float", "alpha:float gamma:float", convert_selu, "", 0},
    {"Celu", 12, "float", "alpha:float", expand_definition, "x = Div $0 @alpha=1; y = Elu x; >0 = Mul y @alpha=1", 0},
    {"Swish", 24, "float", "alpha:float", expand_definition, "x = Mul $0 @alpha=1; y = Sigmoid x; >0 = Mul $0 y", 0},
    {"ThresholdedRelu", 1, "float", "alpha:float",
     expand_definition, "passes = Greater $0 @alpha=1; >0 = Where passes $0 0", 0},
    {"Shrink", 9, "float", "bias:float lambd:float", expand_definition,
     "least = Neg @lambd=0.5; low = Less $0 least; high = Greater $0 @lambd=0.5; raised = Add $0 @bias=0;"
     "lowered = Sub $0 @bias=0; upper = Where high lowered 0; >0 = Where low raised upper", 0},
    {"LogSoftmax", 1, "float", "axis:int", convert_softmax, "log_softmax", 0},
    {"BatchNormalization", 1, "float, const float, const float, const float, const float",
     "epsilon:float momentum:float is_test:int<7 spatial:int<9 training_mode:int", convert_batch_norm, "", MAKES_NODE},
    {"Softmax", 1, "float", "axis:int", convert_softmax, "softmax", ARITHMETIC},
    {"Cast", 6, "any", CAST "to:int!", convert_cast, "", 0},
    {"CastLike", 15, "any, any", CAST, convert_cast, "", 0},
    {"QuantizeLinear", 10, "number, const float, const byte?", QUANTIZATION "saturate:int precision:int=0|1",
     convert_quantization, "quantize", 0},
    {"DequantizeLinear", 10, "integer, const float, const same?", QUANTIZATION, convert_quantization, "dequantize", 0},

    {"DynamicQuantizeLinear", 11, "float", "", expand_definition,
     "largest = ReduceMax $0 keepdims:0; smallest = ReduceMin $0 keepdims:0; most = Max largest 0;"
     "least = Min smallest 0; range = Sub most least; is_flat = Equal range 0; step = Div range 255;"
     ">1 = Where is_flat 1 step; below = Div least >1; above = Neg below; zero = Round above; >2 = Cast zero to:2;"
     "steps = Div $0 >1; whole = Round steps; moved = Add whole zero; bytes = Clip moved 0 255;"
     ">0 = Cast bytes to:2", MANY_OUTPUTS},
    QLINEAR_BINARY("QLinearMatMul", "MatMul"),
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
    {"Gather", 1, "any, index", "axis:int", convert_gather, "gather", MAKES_NODE},
    {"GatherElements", 11, "any, index", "axis:int", convert_indexing, "gather_elements", 0},
    {"GatherND", 11, "any, index", "batch_dims:int", convert_indexing, "gather_nd", 0},
    {"Scatter", 9, "any, index, same", "axis:int", convert_indexing, "scatter_elements", NUMERIC},
    {"ScatterElements", 11, "any, index, same", SCATTER "axis:int", convert_indexing, "scatter_elements", NUMERIC},
    {"ScatterND", 11, "any, index, same", SCATTER, convert_indexing, "scatter_nd", NUMERIC},
    {"Tile", 6, "any, const index", "", convert_tile, "", KEEPS_SCALE},
    {"OneHot", 9, "number, const number, any", "axis:int", convert_one_hot, "", NUMERIC},
    {"Trilu", 14, "any, const index?", "upper:int", convert_triangle, "", NUMERIC},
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
    {"If", 1, "bool, any...", "then_branch:body! else_branch:body!", expand_branch, "", MANY_OUTPUTS},

    /* The experimental operators of the first opsets. */
    {"ImageScaler", 1, "float", "scale:float bias:floats!", convert_image_scaler, "", 0},
    {"Crop", 1, "any", "border:ints! scale:ints", convert_crop, "", 0},
    {"Affine", 1, "float", "alpha:float beta:float", expand_definition, "x = Mul $0 @alpha=1; >0 = Add x @beta=0", 0},
    {"Scale", 1, "float", "scale:float", expand_definition, ">0 = Mul $0 @scale=1", 0},
    {"ScaledTanh", 1, "float", "alpha:float! beta:float!",
     expand_definition, "x = Mul $0 @beta=1; y = Tanh x; >0 = Mul y @alpha=1", 0},
    {"ParametricSoftplus", 1, "float", "alpha:float! beta:float!",
     expand_definition, "x = Mul $0 @beta=1; y = Softplus x; >0 = Mul y @alpha=1", 0},

    /* What ONNX Runtime's optimiser and its quantiser leave. */
    {"com.microsoft.FusedConv", 1, "float, const float, const float?, float?",
     CONV "activation:string=Relu|Tanh|Sigmoid|LeakyRelu|Clip|HardSigmoid activation_params:floats",
     expand_fused_conv, "", 0},
    {"com.microsoft.DynamicQuantizeLSTM", 7,
     "float, const byte, const byte, const float?, const index?, float?, float?, const float?, "
     "const float, const byte, const float, const byte",
     RECURRENT "input_forget:int=0", convert_recurrent, "lstm", MANY_OUTPUTS},
    {"com.microsoft.Gelu", 1, "float", "", convert_activation, "gelu", ARITHMETIC},
    {"com.microsoft.FusedGemm", 1, "float, float, float?",
     GEMM "beta:float activation:string=Relu|Tanh|Sigmoid|LeakyRelu! activation_alpha:float", expand_fused_gemm, "", 0},
    {"com.microsoft.FusedMatMul", 1, "float, float", GEMM "transBatchA:int=0 transBatchB:int=0",
     convert_product, "", MAKES_NODE},
    {"com.microsoft.BiasGelu", 1, "float, float", "", expand_definition, "x = Add $0 $1; >0 = com.microsoft.Gelu x", 0},
    {"com.microsoft.FastGelu", 1, "float", "", convert_activation, "gelu_tanh", ARITHMETIC},
    {"com.microsoft.QuickGelu", 1, "float", "alpha:float",
     expand_definition, "x = Mul $0 @alpha=1.702; y = Sigmoid x; >0 = Mul $0 y", 0},
    QLINEAR_BINARY("com.microsoft.QLinearAdd", "Add"),
    QLINEAR_BINARY("com.microsoft.QLinearMul", "Mul"),
    QLINEAR_UNARY("QLinearSigmoid", "Sigmoid", ""),
    QLINEAR_UNARY("QLinearLeakyRelu", "LeakyRelu", "alpha:float"),
    QLINEAR_UNARY("QLinearAveragePool", "AveragePool", POOL "count_include_pad:int=0|1 channels_last:int=0"),
    QLINEAR_UNARY("QLinearGlobalAveragePool", "GlobalAveragePool", "channels_last:int=0"),
    {"com.microsoft.QLinearSoftmax", 10, QUANTISED "const float, const byte?", "axis:int opset:int!",
     expand_qlinear_softmax, "", 0},
    {"com.microsoft.QLinearConcat", 10, "const float, const byte, any...", "axis:int!", expand_qlinear_concat, "", 0},
    {"com.microsoft.QGemm", 10, QUANTISED QUANTISED "const index?, const float?, const byte?", GEMM,
     expand_qgemm, "", 0},
};
/* clang-format on */

const struct operator_entry *find_onnx_operator(const char *op, int64_t opset) {
    for (int i = COUNT_OF(operators) - 1; i >= 0; i--)
        if (operators[i].version <= opset && strcmp(operators[i].name, op) == 0) return &operators[i];
    return NULL;
}

const struct operator_entry *onnx_operator_at(int index) {
    return index < COUNT_OF(operators) ? &operators[index] : NULL;
}
