/* One node while it is converted, and the converters. A converter gives its node's output as a constant, or adds the
 * layers that compute it: the first takes the node's first input unless it names others, and the last gets its name. */
#ifndef CONVGEN_IMPORT_CONVERT_H
#define CONVGEN_IMPORT_CONVERT_H

#include "import/graph.h"
#include "network/read.h"

struct conversion {
    struct graph *graph;
    struct network_reader *reader;
    json_t *spec_layers; /* all that the reader has taken */
    json_t *node, *layers;
    const char *word; /* the spec's op, or whatever else tells apart the operators that share a converter */
    convgen_error *error;
};

enum operator_trait {
    MAKES_NODE = 1, /* of the network, whatever its attributes, unless its inputs are all constants */
    ON_REALS = 2,   /* its layers compute with what integers stand for, so it cannot take them as stored */

    /* How it computes in integers between DequantizeLinear and QuantizeLinear, if it can. */
    QDQ_KERNEL = 4,
    QDQ_RESCALES = 8,
    QDQ_KEEPS = 16, /* its input's coding */
};

struct operator_entry {
    const char *onnx, *tflite; /* either may be empty */
    bool (*convert)(struct conversion *c);
    const char *word;
    int least_inputs;
    unsigned traits;
};

/* NULL if it is not supported. */
const struct operator_entry *find_operator(enum framework framework, const char *op);

/* Converts all the nodes, or refuses with every one that it cannot. */
bool convert_nodes(struct conversion *c, const json_t *nodes);

/* In QDQ form, a node between DequantizeLinear and QuantizeLinear is one integer node. `deferred` has the former by
 * their outputs, and `readers` each tensor's only reader. Gives NULL if this node is none such. */
json_t *fuse_quantised(const struct conversion *c, const json_t *deferred, const json_t *readers);

/* ---- The node ---- */

int input_count(const struct conversion *c);
const char *input_name(const struct conversion *c, int index);
bool has_input(const struct conversion *c, int index);
bool is_tflite(const struct conversion *c);

/* It has values only if it is a constant. All zeros if it is absent. */
struct tensor operand(const struct conversion *c, int index);
bool need_constant(const struct conversion *c, int index, struct tensor *tensor);

json_t *attribute(const struct conversion *c, const char *name);
int64_t integer_attribute(const struct conversion *c, const char *name, int64_t otherwise);
double real_attribute(const struct conversion *c, const char *name, double otherwise);
bool has_text(const struct conversion *c, const char *name, const char *text);

struct numbers {
    int count;
    int64_t at[2 * MAX_RANK];
};

/* From the input if the node has it, or else from the attribute. There are none if it has neither. */
bool read_numbers(const struct conversion *c, int index, const char *name, struct numbers *numbers);

/* A negative one counts from the end. */
bool check_axis(const struct conversion *c, int64_t given, int rank, int *axis);

/* ---- Its codings ---- */

/* The coding that the network has for a computed input of integers, which ONNX's own operators take as stored. NULL for
 * any other input, and in a node that has codings. */
const struct coding *stored_coding(const struct conversion *c, int index);

/* NULL if there is none. An index of OUTPUT asks for the output's. */
enum { OUTPUT = -1 };
json_t *coding_of(const struct conversion *c, int index);

/* ONNX gives a coding as a node's inputs: the scale at `index` if `scaled`, and the zero point after it. */
json_t *coding_from_inputs(const struct conversion *c, int index, bool scaled, enum type type);

/* A channel's "scale" or "zero_point". A list of one serves all channels. */
double coding_entry(const json_t *coding, const char *key, size_t channel);

/* A coding as a spec has it. NULL for NULL. */
json_t *spec_coding(const json_t *coding);

/* Through a coding, in either direction by the two types. `to` has its values. */
bool recode(const struct conversion *c, const struct tensor *from, const json_t *coding, struct tensor *to);

/* What a constant input of one element stands for. */
bool read_real(const struct conversion *c, int index, double *real);

/* ---- Its result ---- */

/* A node's own activation is its attribute "activation", in TFLite's numbers. */
enum { FUSED_RELU = 1, FUSED_UNIT_CLIP, FUSED_RELU6, FUSED_TANH };

/* These take their JSON. The second adds the node's own activation and its output's coding. */
bool emit(struct conversion *c, json_t *layer);
bool emit_last(struct conversion *c, json_t *layer);

/* Hands what was emitted to the network's reader. */
bool feed_layers(struct conversion *c);

/* The input's name, for a layer's "inputs". A constant first becomes a layer. NULL after a refusal. */
json_t *value_name(struct conversion *c, int index);

/* The path of a constant input, for a spec: as floats if it is coded and `as_floats`, and in `shape` unless that is
 * NULL. */
bool set_file(struct conversion *c, json_t *layer, const char *key, int index, bool as_floats,
              const struct shape *shape);

/* Makes the node's output a constant of zeros, to be filled in. */
bool new_result(struct conversion *c, struct tensor *tensor);

/* The first input in another shape, or through other strides, whether or not it is a constant. */
bool reshape_to(struct conversion *c, struct shape shape);
json_t *reshape_layer(const struct shape *shape);

/* ---- Constants ---- */

/* The result is the first input, seen through these strides. */
bool fold_strided(struct conversion *c, struct shape shape, int64_t offset, const int64_t *strides);
bool has_only_constants(const struct conversion *c);
bool need_constants(const struct conversion *c);

/* Where an element lies, by its index in C order. */
int64_t strided_index(const struct shape *shape, const int64_t *strides, int64_t index);

typedef bool converter(struct conversion *c);
converter fold_constant, fold_shape, fold_elementwise, fold_fill, fold_range, fold_product, fold_concat, fold_gather;
converter convert_identity, convert_reshape, convert_flatten, convert_squeeze, convert_unsqueeze, convert_transpose,
    convert_expand, convert_concat, convert_blocks;
converter convert_slice, convert_sized_slice, convert_strided_slice, convert_gather, convert_split, convert_even_split,
    convert_pad;
converter convert_resize, convert_tflite_resize;
converter convert_arithmetic, convert_extreme, convert_activation, convert_clip, convert_unit_clip, convert_batch_norm,
    convert_softmax, convert_cast, convert_coding;
converter convert_window, convert_qlinear_conv, convert_integer_conv, convert_tflite_window, convert_dense,
    convert_global_pool, convert_reduction;

#endif
