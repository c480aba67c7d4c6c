/* What the importers understand of each operator. A node is converted only if it keeps to its declaration.
 *
 * `inputs` lists them in order, as "real, const real?". A "?" marks one that may be left out, "..." one that repeats,
 * and "const" one that must be known before the model runs. The words are types:
 *
 *   any, number, integer, float, bool
 *   real    floats, or int8, uint8 and int16 with a scale
 *   byte    int8 or uint8
 *   index   int32 or int64
 *   same    the type of the first input, or of the second if the first is declared as bool
 *   complex a float32 with a last axis of 2 here; `either` is that or any other type
 *   state   one of TFLite's variable tensors
 *   none    it must be left out
 *
 * `attributes` lists them as NAME:KIND, with int, float, string, tensor, body, ints, floats or strings. After that may
 * come "=A|B" for the only values that are understood, "<N" for one that ONNX dropped in opset N, and "!" for one that
 * is required. TFLite's are the fields of the operator's options in their order, with three more kinds: byte; one, an
 * int whose default is 1; and fused, an activation's name. */
#ifndef CONVGEN_FRONT_IMPORT_OPERATORS_H
#define CONVGEN_FRONT_IMPORT_OPERATORS_H

#include "front/import/model_graph.h"

enum { LATEST_OPSET = 29 };

struct conversion;
typedef bool converter(struct conversion *c);

enum operator_trait {
    MAKES_NODE = 1,   /* of the network, whatever its attributes, unless its inputs are all constants */
    ON_REALS = 2,     /* its layers compute with what integers stand for, so it cannot take them as stored */
    MANY_OUTPUTS = 4, /* of any other operator, only the first output is supported */

    /* How it computes in integers, if it can: in ONNX, between DequantizeLinear and QuantizeLinear. */
    INTEGER_KERNEL = 8,
    RESCALES = 16,
    KEEPS_SCALE = 32, /* it works on the stored values, whatever the scales */

    ON_INTEGERS = 64, /* beside ON_REALS: it also takes integers that have no scale */
};

struct operator_entry {
    const char *name;
    int version; /* ONNX: the first opset that this entry is for. TFLite: the operator's last known version */
    const char *inputs, *attributes;
    converter *convert;
    const char *word; /* the spec's op, or whatever else tells apart the operators that share a converter */
    unsigned traits;
};

/* These give NULL if it is not supported. */
const struct operator_entry *find_onnx_operator(const char *op, int64_t opset);
const struct operator_entry *find_tflite_operator(const char *op);

static inline const struct operator_entry *find_operator(const struct model_graph *graph, const char *op) {
    return graph->framework == FRAMEWORK_TFLITE ? find_tflite_operator(op) : find_onnx_operator(op, graph->opset);
}

/* Each gives NULL past its last. */
const struct operator_entry *onnx_operator_at(int index);
const struct operator_entry *tflite_operator_at(int index);

/* For a node that calls one of the model's own functions, and for one whose operator the user supplies. They have no
 * name, and take any inputs and attributes. */
extern const struct operator_entry function_call, supplied_operator;

/* Takes the value of --operator. */
bool supply_operator(struct model_graph *graph, const char *setting);

/* The number of the table that holds a TFLite operator's options, or 0 if it has none. A custom operator's are a
 * FlexBuffer's map, or bare int32s. */
enum { FLEX_OPTIONS = -1, BARE_OPTIONS = -2 };
int tflite_options_type(const struct operator_entry *entry);

struct declared_attribute {
    char name[32], kind[8], values[128];
    int end; /* the first opset that lacks it, or 0 */
    bool is_required;
};

/* Reads the first of the list, and moves on to the next. False at its end. */
bool next_attribute(const char **list, struct declared_attribute *attribute);

#endif
