/* A network: values, and the nodes that compute them, in an order in which they can run. Shapes are logical here; where
 * a value lies, and in which order of its axes, is for gen/program to decide.
 *
 * A spec's many ops come down to these few kinds of node as they are read. */
#ifndef CONVGEN_FRONT_NETWORK_NETWORK_H
#define CONVGEN_FRONT_NETWORK_NETWORK_H

#include "front/padding/resolve.h"

enum { NO_VALUE = -1, NO_NODE = -1, MAX_NODES = 1 << 16, MAX_IO = 64 };

struct value {
    char *name; /* the user's own text */
    struct shape shape;
    struct element_type element_type;
    const void *constant; /* the values of a shared tensor, in C order; or NULL */
    bool is_history;      /* of a stream: it lasts from one call to the next */
    int producer;
};

/* Weights or a constant. The network holds each once, however many layers use it. */
struct shared_tensor {
    struct tensor tensor;
    int users;
};

enum node_kind {
    NODE_GONE,
    NODE_KERNEL, /* a second input is added to its sums */
    NODE_ADD,
    NODE_SUB,
    NODE_MUL,
    NODE_DIV,
    NODE_PRELU,
    NODE_ACTIVATE, /* it may also convert between element types */
    NODE_SOFTMAX,
    NODE_CONCAT,
    NODE_PAD,
    NODE_RESAMPLE,
    NODE_REMEMBER, /* copies its first input into its second, a history; it has no output */
    NODE_SLICE,
    NODE_TRANSPOSE,
    NODE_RESHAPE,
};

struct node {
    enum node_kind kind;
    int input_count, *inputs, output;
    struct activation activation; /* comes last; a kernel's layer has another, before the second input */
    enum rounding rounding;

    struct layer *layer;
    int weights;   /* the shared tensor that the layer borrows, unless it is a pool */
    bool is_dense; /* the layer is pointwise, over the last axis of its input */

    int axis;
    int64_t starts[MAX_RANK], steps[MAX_RANK]; /* for a pad, where its input starts in its output */
    int order[MAX_RANK];
    enum border border;
    float number; /* what a pad holds, or what a softmax multiplies by */

    /* For a resampling, or a pad that repeats its input: the source of each index along an axis, or NULL for itself.
     * With `shares`, each index along `axis` also has that share of the next source. */
    int32_t *sources[MAX_RANK], *next_sources;
    float *shares;
};

struct network {
    char name[MAX_NAME_LENGTH + 1]; /* may be empty */
    struct value *values;
    struct node *nodes;
    struct shared_tensor *tensors;
    int value_count, node_count, tensor_count;
    int64_t derived_bytes; /* see front/network/limit.h */
    int inputs[MAX_IO], outputs[MAX_IO], input_count, output_count;
    bool is_overfull; /* a node was refused, since it had MAX_NODES */
    bool streams;
    int time_axis;
    struct warnings warnings;
    struct text files; /* that were read for it, each path ending in a NUL */
};

void network_free(struct network *network);

/* These give an index, or NO_VALUE or NO_NODE with the error set. The node takes a copy of its inputs, and keeps
 * whatever else it points at, even then. Pointers into the network do not outlast either call. */
int add_value(struct network *network, const char *name, struct shape shape, struct element_type element_type,
              convgen_error *error);
int add_node(struct network *network, struct node node, convgen_error *error);
void remove_node(struct node *node);

/* Takes the values, also if it fails. Gives the index of a tensor with one user, or NO_VALUE if memory runs out. */
int add_shared_tensor(struct network *network, struct tensor tensor);

/* As `layer "stem"`, for a message. */
struct phrase layer_phrase(const char *name);

/* It only looks at its input in another way. */
static inline bool is_view(const struct node *node) {
    return node->kind == NODE_SLICE || node->kind == NODE_TRANSPOSE || node->kind == NODE_RESHAPE;
}

/* Each element comes from the same place in its inputs, once they are broadcast. */
static inline bool is_elementwise(const struct node *node) {
    return node->kind >= NODE_ADD && node->kind <= NODE_ACTIVATE;
}

/* The geometry that a kernel node computes: in a stream, over its history and its block. */
bool node_geometry(const struct node *node, struct geometry *geometry, convgen_error *error);

/* The kernel that is all of the network, or NULL. */
const struct node *lone_kernel(const struct network *network);

/* Pools have none. It saturates. */
int64_t network_multiply_adds(const struct network *network);

/* The graph passes, in their order. */
bool simplify_network(struct network *network, convgen_error *error);

#endif
