/* One layer of a network while it is read, and the readers of its ops. */
#ifndef CONVGEN_FRONT_NETWORK_OP_H
#define CONVGEN_FRONT_NETWORK_OP_H

#include "front/network/defaults.h"
#include "front/network/read.h"
#include "front/spec/reader.h"

struct op_reader {
    struct reader keys; /* its layer has only the framework, the layout, the activation and the spellings */
    struct network_reader *all;
    json_t *json;
    const char *name;
    int variant; /* among the ops that share a reader */
    int input_count, *inputs;
    int result; /* the last value that it made, or at first its first input */
};

const struct framework_defaults *op_defaults(const struct op_reader *op);

/* Copies, since adding to the network moves its values. */
struct value input_value(const struct op_reader *op, int index);
struct value result_value(const struct op_reader *op);

/* Adds the node and its output, which becomes the result. If it names no inputs, it takes the result so far. */
bool produce(struct op_reader *op, struct node node, struct shape shape, struct element_type element_type);

/* These give an index among the network's shared tensors, or NO_VALUE. The first takes the values. The second reads
 * what the key names, unless an earlier layer named the same path. */
int share_tensor(struct op_reader *op, struct tensor tensor);
int read_shared_tensor(struct op_reader *op, enum key key, enum type type);

/* Gives a value that holds the shared tensor, which may be NO_VALUE after a refusal. The result stays as it is. */
int add_constant(struct op_reader *op, int tensor, struct element_type element_type);

/* A refusal whose cause is the size of an input, which another --input-shape might mend. */
#define REFUSE_SHAPES(op, ...) ((op)->all->blames_shapes = true, REFUSE((op)->keys.error, __VA_ARGS__))
#define REFUSE_SHAPES_AT(op, ...) ((op)->all->blames_shapes = true, REFUSE_KEY(&(op)->keys, __VA_ARGS__))

bool name_result(struct op_reader *op, const char *name);

/* The result so far, in another shape or order. */
bool reshape_result(struct op_reader *op, struct shape shape);
bool transpose_result(struct op_reader *op, const int *order);
bool convert_result(struct op_reader *op, struct element_type element_type);

/* What `quantization` says of the output, over this default. */
bool read_output_scale(struct op_reader *op, struct element_type *element_type);

/* Where a tensor of this rank has its channels, and its first spatial axis. */
int channel_axis(const struct op_reader *op, int rank);
int first_spatial_axis(const struct op_reader *op);

/* A negative one counts from the end. Leaves the axis alone if the key is absent. */
bool read_axis(struct op_reader *op, int rank, int *axis);

/* A list of exactly `count` whole numbers, from `least` up. Leaves them alone if the key is absent. */
bool read_list(struct op_reader *op, enum key key, int count, int64_t least, int64_t *numbers);

/* Turns a shape into the one that the key "shape" gives for as many elements. */
bool read_new_shape(struct op_reader *op, struct shape *shape);
bool require(struct op_reader *op, enum key key);

/* Where `keys` lack this one, they take the network's. */
void inherit_key(const struct op_reader *op, struct reader *keys, enum key key);

bool read_kernel_op(struct op_reader *op);
bool read_dense(struct op_reader *op);
bool read_global_pool(struct op_reader *op);

bool read_constant(struct op_reader *op);
bool read_arithmetic(struct op_reader *op);
bool read_batch_norm(struct op_reader *op);
bool read_activation_op(struct op_reader *op);
bool read_conversion(struct op_reader *op);
bool read_softmax(struct op_reader *op);

bool read_reshape(struct op_reader *op);
bool read_flatten(struct op_reader *op);
bool read_squeeze(struct op_reader *op);
bool read_transpose(struct op_reader *op);
bool read_slice(struct op_reader *op);
bool read_split(struct op_reader *op);
bool read_concat(struct op_reader *op);
bool read_pixel_shuffle(struct op_reader *op);

bool read_pad(struct op_reader *op);
bool read_resize(struct op_reader *op);

/* In a stream: puts the history before the result so far, and keeps the end of the two for the next call. */
bool join_history(struct op_reader *op, int64_t frames);

/* Whether the nodes from `first` on treat every frame alike, as all but a stream's convolutions must. */
bool check_framewise(const struct op_reader *op, int first);

#endif
