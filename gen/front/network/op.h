/* One layer of a network while it is read. Each op has an entry with its keys, and a reader that turns their values
 * into calls of the graph's builder. */
#ifndef CONVGEN_FRONT_NETWORK_OP_H
#define CONVGEN_FRONT_NETWORK_OP_H

#include "front/network/defaults.h"
#include "front/network/read.h"
#include "front/spec/reader.h"
#include "graph/composites/layers.h"
#include "graph/composites/maths.h"

struct op_reader {
    struct reader keys; /* its layer has only the framework, the layout, the activation and the spellings */
    struct builder builder;
    struct network_reader *all;
    json_t *json;
    int variant; /* among the ops that share a reader */
    int input_count, *inputs;
    int result; /* at first, its first input */
};

enum { MOST_OWN_KEYS = 14, ANY_NUMBER = MAX_NODES };

struct spec_op {
    const char *name;
    bool (*read)(struct op_reader *op);
    int most_inputs;
    enum key keys[MOST_OWN_KEYS]; /* beyond those of every layer; KEY_OP, which is 0, ends the list */
    int variant;
    bool takes_scalars;
};

/* Each list ends with an entry that has no name. */
extern const struct spec_op window_ops[], element_ops[], math_ops[], reduce_ops[], index_ops[], product_ops[],
    recurrent_ops[], shape_ops[], resample_ops[];

/* For the ops that are also layers of their own, with all of their keys; for those that are named as activations;
 * and for the other scalar ops. */
extern const struct spec_op layer_op, activation_op, unary_op, binary_op;

const struct framework_defaults *op_defaults(const struct op_reader *op);

/* Copies, since adding to the graph moves its values. */
struct value input_value(const struct op_reader *op, int index);
struct value result_value(const struct op_reader *op);

/* Makes it the result. False if the builder has failed. */
bool give(struct op_reader *op, int value);
bool name_result(struct op_reader *op, const char *name);

/* Gives the values the names in "outputs", if there are any. The result is the first value. */
bool give_several(struct op_reader *op, const int *values, int count);

/* The result so far, in another type or shape. */
bool convert_result(struct op_reader *op, struct element_type type);
bool reshape_result(struct op_reader *op, struct shape shape);

/* Reads what the key names, unless an earlier layer named the same path. Gives one of the graph's constants, or
 * NO_CONSTANT. */
int read_constant_at(struct op_reader *op, enum key key, enum type type);

/* The key's number, nested lists or .npy path, as a constant. NO_VALUE after a refusal. */
int read_constant_value(struct op_reader *op, enum key key, struct element_type type);

/* The second input, or else the "value", of this type. */
int read_second_operand(struct op_reader *op, enum type type);

bool require_inputs(struct op_reader *op, int count);

/* Gives a flat list with one for each channel the axes that put it there. */
void align_with_channels(const struct op_reader *op, const struct shape *tensor, struct shape *list);

/* Leaves the number alone if the key is absent. */
bool read_real_key(struct op_reader *op, enum key key, float *number);

/* A refusal whose cause is the size of an input, which another --input-shape might mend. */
#define REFUSE_SHAPES_AT(op, ...) ((op)->builder.blames_shapes = true, REFUSE_KEY(&(op)->keys, __VA_ARGS__))

/* What `quantization` says of the output, over this default. */
bool read_output_scale(struct op_reader *op, struct element_type *element_type);

/* Where a tensor of this rank has its channels, and its first spatial axis. */
int channel_axis(const struct op_reader *op, int rank);
int first_spatial_axis(const struct op_reader *op);

/* A negative one counts from the end. Leaves the axis alone if the key is absent. */
bool read_axis(struct op_reader *op, int rank, int *axis);

/* The same for one axis or a list, with a bit for each. */
bool read_axes(struct op_reader *op, int rank, unsigned *axes);

/* A list of exactly `count` whole numbers, from `least` up. Leaves them alone if the key is absent. */
bool read_list(struct op_reader *op, enum key key, int count, int64_t least, int64_t *numbers);

/* Turns a shape into the one that the key "shape" gives for as many elements. */
bool read_new_shape(struct op_reader *op, struct shape *shape);
bool require(struct op_reader *op, enum key key);

/* Where `keys` lack this one, they take the network's. */
void inherit_key(const struct op_reader *op, struct reader *keys, enum key key);

/* The window that gives the raw sums of `input`, or of a value like it, with this constant of OI weights. */
bool plan_raw_dense(struct op_reader *op, int input, int constant, bool has_bias, struct window *window);

/* Whether the nodes from `first` on treat every frame alike, as all but a stream's convolutions must. */
bool check_framewise(const struct op_reader *op, int first);

#endif
