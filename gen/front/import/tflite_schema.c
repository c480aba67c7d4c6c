#include "front/import/tflite_schema.h"

#include "base/arith.h"
#include "base/json.h"
#include "front/import/operators.h"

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

const char *tflite_type_name(int64_t number) {
    static const char *const types[] = {"float32",  "float16",  "int32",     "uint8",        "int64",     "string",
                                        "bool",     "int16",    "complex64", "int8",         "float64",   "complex128",
                                        "uint64",   "resource", "variant",   "uint32",       "uint16",    "int4",
                                        "bfloat16", "int2",     "uint4",     "float8e4m3fn", "float8e5m2"};
    return number >= 0 && number < COUNT_OF(types) ? types[number] : "unknown";
}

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

static json_t *activation_json(struct flat_table options, int slot) {
    static const char *const words[] = {"none", "relu", "relu_n1_to_1", "relu6", "tanh", "sign_bit"};
    int number = (int)flat_number(options, slot, (struct stored_type){'u', 1}, 0);
    return json_string(number < COUNT_OF(words) ? words[number] : "unknown");
}

static json_t *field_json(struct flat_table options, int slot, const char *kind) {
    const struct stored_type integer = {'i', same_word(kind, "byte") ? 1 : 4};
    if (same_word(kind, "fused")) return activation_json(options, slot);
    if (same_word(kind, "string")) {
        struct flat_vector text = flat_numbers(options, slot, (struct stored_type){'u', 1});
        return name_json((const char *)options.file->bytes + text.at, (size_t)min64(text.count, LONGEST_NAME));
    }
    if (same_word(kind, "float")) return real_json(flat_number(options, slot, (struct stored_type){'f', 4}, 0));
    if (!same_word(kind, "ints"))
        return json_integer((json_int_t)flat_number(options, slot, integer, same_word(kind, "one")));
    struct flat_vector list = flat_numbers(options, slot, integer);
    list.count = min64(list.count, (int64_t)2 * MAX_RANK + 1); /* one more than any operator takes */
    return flat_json(list);
}

json_t *tflite_options(const char *declared, struct flat_table options) {
    enum { MOST_FIELDS = 32 };
    json_t *attributes = json_object();
    struct declared_attribute field;
    bool ok = true;
    int slot = 0;
    for (; ok && next_attribute(&declared, &field); slot++)
        ok = set_member(attributes, field.name, field_json(options, slot, field.kind));
    for (; ok && slot < MOST_FIELDS; slot++)
        ok = !flat_has(options, slot) || set_member(attributes, phrase("field %d", slot).text, json_true());
    if (!ok) json_decref(attributes);
    return ok ? attributes : NULL;
}
