/* One node while it is converted, and the converters. A converter gives its node's output as a constant, or adds the
 * layers that compute it: the first takes the node's first input unless it names others, and the last gets its name. */
#ifndef CONVGEN_FRONT_IMPORT_CONVERT_H
#define CONVGEN_FRONT_IMPORT_CONVERT_H

#include "front/import/operators.h"
#include "front/network/read.h"

struct conversion {
    struct model_graph *graph;
    struct network_reader *reader;
    json_t *spec_layers; /* all that the reader has taken */
    json_t *types;       /* of the computed tensors that the network holds in another type, by their names */
    json_t *lost;        /* the tensors that a refusal left undefined: true for one that is sure to be no constant */
    json_t *held;        /* the constants that layers have taken; see held.c */

    json_t *variables; /* see variables.c */
    json_t *readers;   /* of each tensor that is needed: the node if there is just one, or else true */
    json_t *node, *layers;
    json_t *expansion; /* the nodes that a converter gives in place of its own, which are converted next */
    int serial;        /* among the nodes that have been converted */
    bool has_failed;   /* at a part; see parts.h */
    const struct operator_entry *entry;
    convgen_error *error;
};

/* The conversion, turned to another node. Its entry is NULL if the operator is not supported. */
struct conversion at_node(const struct conversion *c, json_t *node);

/* Whether the node keeps to what its operator declares. */
bool check_declaration(const struct conversion *c);

/* Converts a node that does, and hands its layers to the network's reader. */
bool convert_node(const struct conversion *c);

/* In QDQ form, a node between DequantizeLinear and QuantizeLinear is one integer node. `deferred` has the former by
 * their outputs, and `readers` each tensor's only reader. Gives NULL if this node is none such. */
json_t *fuse_quantised(const struct conversion *c, const json_t *deferred, const json_t *readers);

/* A refusal whose cause is the size of an input, which another --input-shape might mend. */
#define REFUSE_SIZES(c, ...) ((c)->reader->blames_shapes = true, REFUSE((c)->error, __VA_ARGS__))

/* ---- The node ---- */

int input_count(const struct conversion *c);
const char *input_name(const struct conversion *c, int index);
bool has_input(const struct conversion *c, int index);
bool is_tflite(const struct conversion *c);

const char *output_name(const struct conversion *c, int index);

/* Whether something reads that output. */
bool is_needed(const struct conversion *c, int index);

/* Whether that is its entry's word. */
bool is_variant(const struct conversion *c, const char *word);

/* With the model's own type. It has values only if it is a constant, and is all zeros if it is absent or lost. */
struct tensor named_tensor(const struct conversion *c, const char *name);
struct tensor operand(const struct conversion *c, int index);
bool tensor_exists(const struct conversion *c, const char *name);

/* These two also know what the file says of a lost tensor. The name is empty if it says nothing. */
const char *tensor_type_name(const struct conversion *c, const char *name);
bool is_computed(const struct conversion *c, int index);

/* For an input that must be a constant. */
bool refuse_computed(const struct conversion *c, int index);

/* The type that the file gives its first output. The name is empty if it gives none. */
const char *declared_type_name(const struct conversion *c);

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

/* The same for a list, in which no axis may be twice. It also gives a bit for each. */
bool check_axes(const struct conversion *c, struct numbers *axes, int rank, unsigned *mask);

/* ---- Its quantizations ---- */

/* The element type that the network has for a computed input of integers, which ONNX's own operators take as stored.
 * NULL for any other input, also one that the node has a quantization for. */
const struct element_type *stored_type_of(const struct conversion *c, int index);

/* Whether the input is integers that stand for themselves. */
bool is_plain(const struct conversion *c, int index);

/* NULL if there is none. An index of OUTPUT asks for the output's. */
enum { OUTPUT = -1 };
json_t *quantization_of(const struct conversion *c, int index);

/* ONNX gives a quantization as a node's inputs: the scale at `index` if `scaled`, and the zero point after it. */
json_t *quantization_from_inputs(const struct conversion *c, int index, bool scaled, enum type type);

/* That of a QuantizeLinear or a DequantizeLinear. */
json_t *linear_quantization(const struct conversion *c);

/* A channel's "scale" or "zero_point". A list of one serves all channels. */
double quantization_entry(const json_t *quantization, const char *key, size_t channel);

/* A quantization as a spec has it. NULL for NULL. */
json_t *spec_quantization(const json_t *quantization);

/* The element type with this quantization. Its scale and zero point are 0 for NULL. */
struct element_type element_type_of(const json_t *quantization, enum type type);

/* Through a quantization, in either direction by the two types. `to` has its values. */
bool apply_quantization_to(const struct conversion *c, const struct tensor *from, const json_t *quantization,
                           struct tensor *to);

/* What a constant input stands for, which must have one element. */
bool read_real(const struct conversion *c, int index, double *real);

/* ---- Its result ---- */

/* A node's own activation is its attribute "activation", in TFLite's words. */
bool has_activation(const struct conversion *c);

/* These steal the reference to their JSON. The second adds the node's own activation and its output's quantization. */
bool emit(struct conversion *c, json_t *layer);
bool emit_last(struct conversion *c, json_t *layer);

/* Hands a layer to the network's reader, and takes it; or all that was emitted. */
bool feed_layer(const struct conversion *c, json_t *layer);
bool feed_layers(struct conversion *c);

/* Says that a computed tensor has this type in the model. */
bool note_type(const struct conversion *c, const char *name, enum type type);

/* Makes the node's output a constant of zeros, to be filled in. */
bool new_result(struct conversion *c, struct tensor *tensor);

/* The first input in another shape, whether or not it is a constant. */
bool reshape_to(struct conversion *c, struct shape shape);
json_t *reshape_layer(const struct shape *shape);
json_t *transpose_layer(const int64_t *order, int rank);

/* ---- Constants that layers take ---- */

/* The input's name, for a layer's "inputs". A constant first becomes a layer. NULL after a refusal. */
json_t *value_name(struct conversion *c, int index);

/* A name that nothing has yet, made from this one. NULL if memory runs out. */
json_t *fresh_name(const struct conversion *c, const char *name);

/* The same for one of a layer's several results. */
json_t *result_name(const struct conversion *c, const char *role);

/* Has the node read this input under a name that nothing else has, which it gives; or NULL. */
const char *rename_input(struct conversion *c, int index);

/* The path of a constant input, for a spec: as floats if it is quantised and `as_floats`, and in `shape` unless that is
 * NULL. */
bool set_file(struct conversion *c, json_t *layer, const char *key, int index, bool as_floats,
              const struct shape *shape);

/* The same for a tensor of zeros, to be filled in. */
bool set_new_file(struct conversion *c, json_t *layer, const char *key, struct tensor *tensor);

/* ---- Constants that are computed here ---- */

/* The result is the first input, seen through these strides. */
bool fold_strided(struct conversion *c, struct shape shape, int64_t offset, const int64_t *strides);
bool has_only_constants(const struct conversion *c);

/* Whether an input or the output is of bytes with a scale, which are not the numbers that they stand for. */
bool is_quantised(const struct conversion *c);

/* Where an element lies, by its index in C order. */
int64_t strided_index(const struct shape *shape, const int64_t *strides, int64_t index);

/* The shape of a binary operator's second input, as NumPy would broadcast it. Before opset 7, ONNX's `axis` says where
 * in the first it starts. */
bool align_second(const struct conversion *c, struct shape *shape);

/* ---- The converters ---- */

converter fold_constant, fold_shape, fold_elementwise, fold_choice, fold_fill, fold_range, fold_concat, fold_gather;
converter convert_identity, convert_dropout, convert_reshape, convert_tflite_reshape, convert_flatten, convert_squeeze,
    convert_unsqueeze, convert_transpose, convert_expand, convert_concat, convert_blocks;
converter convert_slice, convert_sized_slice, convert_strided_slice, convert_gather, convert_split, convert_even_split,
    convert_pad;
converter convert_resize, convert_old_resize, convert_tflite_resize;
converter convert_arithmetic, convert_extreme, convert_activation, convert_clip, convert_unit_clip, convert_batch_norm,
    convert_softmax, convert_cast, convert_quantization;
converter convert_window, convert_qlinear_conv, convert_integer_conv, convert_tflite_window, convert_dense,
    convert_global_pool, convert_reduction;

converter convert_where, convert_mean, convert_infinity_test, convert_gelu, convert_selu, convert_bitwise_not;
converter convert_arg_extreme, convert_top_k, convert_cumulative_sum, convert_hardmax;
converter convert_layer_norm, convert_group_norm, convert_lp_norm, convert_variance_norm, convert_response_norm;
converter convert_product, convert_integer_product, convert_einsum, convert_dft, convert_stft, convert_rfft,
    convert_complex_part;
converter convert_indexing, convert_tflite_scatter, convert_slice_update, convert_tile, convert_one_hot,
    convert_triangle, convert_reversal, convert_pack, convert_unpack, convert_space_to_batch, convert_batch_to_space,
    fold_zeros;
converter convert_recurrent, convert_tflite_recurrent, convert_handle, convert_variable_read, convert_assignment;
converter convert_lp_pool, convert_unpool, convert_grid_sample, fold_window;
converter convert_image_scaler, convert_crop, convert_transpose_with_bias, convert_detections;
converter expand_definition, expand_fused_conv, expand_fused_gemm, expand_qgemm, expand_qlinear_concat,
    expand_qlinear_softmax;
converter expand_call, expand_branch, expand_loop, expand_trip, expand_initialiser;

/* The second output of a MaxPool, whose first is that part. */
bool give_pool_indices(struct conversion *c, const char *pooled);

/* Whether a product is with a constant matrix, and so a dense layer. */
bool is_dense(const struct conversion *c);

/* Whether a dense layer is just a product, and a bias with one value for each output. */
bool has_plain_bias(const struct conversion *c);

/* The parts of check_declaration() that are particular to a converter. */
bool check_cast(const struct conversion *c);
bool check_dropout(const struct conversion *c);
bool check_batch_norm(const struct conversion *c);

#endif
