#include "import/tflite_operators.h"

#include "base/arith.h"
#include "base/json.h"

#include <inttypes.h>
#include <string.h>

/* By their codes, from 0. */
static const char names[] =
    "ADD AVERAGE_POOL_2D CONCATENATION CONV_2D DEPTHWISE_CONV_2D DEPTH_TO_SPACE DEQUANTIZE EMBEDDING_LOOKUP FLOOR "
    "FULLY_CONNECTED HASHTABLE_LOOKUP L2_NORMALIZATION L2_POOL_2D LOCAL_RESPONSE_NORMALIZATION LOGISTIC "
    "LSH_PROJECTION LSTM MAX_POOL_2D MUL RELU RELU_N1_TO_1 RELU6 RESHAPE RESIZE_BILINEAR RNN SOFTMAX "
    "SPACE_TO_DEPTH SVDF TANH CONCAT_EMBEDDINGS SKIP_GRAM CALL CUSTOM EMBEDDING_LOOKUP_SPARSE PAD "
    "UNIDIRECTIONAL_SEQUENCE_RNN GATHER BATCH_TO_SPACE_ND SPACE_TO_BATCH_ND TRANSPOSE MEAN SUB DIV SQUEEZE "
    "UNIDIRECTIONAL_SEQUENCE_LSTM STRIDED_SLICE BIDIRECTIONAL_SEQUENCE_RNN EXP TOPK_V2 SPLIT LOG_SOFTMAX DELEGATE "
    "BIDIRECTIONAL_SEQUENCE_LSTM CAST PRELU MAXIMUM ARG_MAX MINIMUM LESS NEG PADV2 GREATER GREATER_EQUAL "
    "LESS_EQUAL SELECT SLICE SIN TRANSPOSE_CONV SPARSE_TO_DENSE TILE EXPAND_DIMS EQUAL NOT_EQUAL LOG SUM SQRT "
    "RSQRT SHAPE POW ARG_MIN FAKE_QUANT REDUCE_PROD REDUCE_MAX PACK LOGICAL_OR ONE_HOT LOGICAL_AND LOGICAL_NOT "
    "UNPACK REDUCE_MIN FLOOR_DIV REDUCE_ANY SQUARE ZEROS_LIKE FILL FLOOR_MOD RANGE RESIZE_NEAREST_NEIGHBOR "
    "LEAKY_RELU SQUARED_DIFFERENCE MIRROR_PAD ABS SPLIT_V UNIQUE CEIL REVERSE_V2 ADD_N GATHER_ND COS WHERE RANK "
    "ELU REVERSE_SEQUENCE MATRIX_DIAG QUANTIZE MATRIX_SET_DIAG ROUND HARD_SWISH IF WHILE NON_MAX_SUPPRESSION_V4 "
    "NON_MAX_SUPPRESSION_V5 SCATTER_ND SELECT_V2 DENSIFY SEGMENT_SUM BATCH_MATMUL "
    "PLACEHOLDER_FOR_GREATER_OP_CODES CUMSUM CALL_ONCE BROADCAST_TO RFFT2D CONV_3D IMAG REAL COMPLEX_ABS "
    "HASHTABLE HASHTABLE_FIND HASHTABLE_IMPORT HASHTABLE_SIZE REDUCE_ALL CONV_3D_TRANSPOSE VAR_HANDLE "
    "READ_VARIABLE ASSIGN_VARIABLE BROADCAST_ARGS RANDOM_STANDARD_NORMAL BUCKETIZE RANDOM_UNIFORM MULTINOMIAL "
    "GELU DYNAMIC_UPDATE_SLICE RELU_0_TO_1 UNSORTED_SEGMENT_PROD UNSORTED_SEGMENT_MAX UNSORTED_SEGMENT_SUM ATAN2 "
    "UNSORTED_SEGMENT_MIN SIGN BITCAST BITWISE_XOR RIGHT_SHIFT ";

/* The fields in the order of their slots. A letter gives each one's type: a byte, an int32, an int32 that is 1 where it
 * is absent, a float, or a list. */
static const char *const option_fields[][2] = {
    {"CONV_2D", "b:padding i:stride_w i:stride_h b:activation 1:dilation_w 1:dilation_h "},
    {"DEPTHWISE_CONV_2D", "b:padding i:stride_w i:stride_h i:multiplier b:activation 1:dilation_w 1:dilation_h "},
    {"CONV_3D", "b:padding i:stride_d i:stride_w i:stride_h b:activation 1:dilation_d 1:dilation_w 1:dilation_h "},
    {"CONV_3D_TRANSPOSE",
     "b:padding i:stride_d i:stride_w i:stride_h b:activation 1:dilation_d 1:dilation_w 1:dilation_h "},
    {"TRANSPOSE_CONV", "b:padding i:stride_w i:stride_h b:activation "},
    {"AVERAGE_POOL_2D", "b:padding i:stride_w i:stride_h i:kernel_w i:kernel_h b:activation "},
    {"MAX_POOL_2D", "b:padding i:stride_w i:stride_h i:kernel_w i:kernel_h b:activation "},
    {"FULLY_CONNECTED", "b:activation b:shuffled b:keepdims "},
    {"ADD", "b:activation "},
    {"SUB", "b:activation "},
    {"MUL", "b:activation "},
    {"DIV", "b:activation "},
    {"CONCATENATION", "i:axis b:activation "},
    {"SOFTMAX", "f:beta "},
    {"LEAKY_RELU", "f:alpha "},
    {"MEAN", "b:keepdims "},
    {"REDUCE_MAX", "b:keepdims "},
    {"REDUCE_PROD", "b:keepdims "},
    {"RESIZE_BILINEAR", "i:height i:width b:align_corners b:half_pixel "},
    {"RESIZE_NEAREST_NEIGHBOR", "b:align_corners b:half_pixel "},
    {"STRIDED_SLICE", "i:begin_mask i:end_mask i:ellipsis_mask i:new_axis_mask i:shrink_mask b:offset "},
    {"RESHAPE", "l:shape "},
    {"SQUEEZE", "l:axes "},
    {"PACK", "i:count i:axis "},
    {"GATHER", "i:axis i:batch_dims "},
    {"MIRROR_PAD", "b:symmetric "},
    {"DEPTH_TO_SPACE", "i:blocksize "},
    {"SPACE_TO_DEPTH", "i:blocksize "},
};

struct phrase tflite_operator_name(int64_t code) {
    const char *name = names;
    for (int64_t i = 0; i < code && *name; i++) name = strchr(name, ' ') + 1;
    return code >= 0 && *name ? phrase("%.*s", (int)strcspn(name, " "), name) : phrase("operator %" PRId64, code);
}

json_t *flat_json(struct flat_vector vector) {
    json_t *list = json_array();
    for (int64_t i = 0; i < vector.count; i++) {
        double number = flat_number_at(vector, i);
        list = appended(list, vector.type.kind == 'f' ? real_json(number)
                                                      : json_integer((json_int_t)smaller(number, 0x1p62)));
    }
    return list;
}

static json_t *field_json(struct flat_table options, int slot, char letter) {
    const struct stored_type integer = {'i', letter == 'b' ? 1 : 4};
    if (letter == 'f') return real_json(flat_number(options, slot, (struct stored_type){'f', 4}, 0));
    if (letter != 'l') return json_integer((json_int_t)flat_number(options, slot, integer, letter == '1'));
    struct flat_vector list = flat_numbers(options, slot, integer);
    list.count = min64(list.count, (int64_t)2 * MAX_RANK);
    return list.at ? flat_json(list) : json_null();
}

json_t *tflite_options(const char *op, struct flat_table options) {
    const char *field = "";
    for (int i = 0; i < COUNT_OF(option_fields); i++)
        if (strcmp(option_fields[i][0], op) == 0) field = option_fields[i][1];
    json_t *attributes = json_object();
    for (int slot = 0; *field; slot++, field = strchr(field, ' ') + 1) {
        if (json_object_set_new(attributes, phrase("%.*s", (int)strcspn(field + 2, " "), field + 2).text,
                                field_json(options, slot, *field)) == 0)
            continue;
        json_decref(attributes);
        return NULL;
    }
    return attributes;
}
