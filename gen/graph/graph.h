/* The graph is what every layer, network and model becomes: typed values, and the nodes that compute them, in an order
 * in which they can run. All shapes and padding are resolved. It knows nothing of JSON or of any framework, nor of
 * memory: where a value lies, and in which order of its axes, is for gen/program to decide.
 *
 * graph/build.h makes one, graph/passes/passes.h simplifies it, and graph/interpret.h computes it. */
#ifndef CONVGEN_GRAPH_GRAPH_H
#define CONVGEN_GRAPH_GRAPH_H

#include "graph/geometry.h"
#include "graph/lines.h"

enum { NO_VALUE = -1, NO_NODE = -1, NO_CONSTANT = -1, NO_TIME_AXIS = -1, MAX_NODES = 1 << 16, MAX_IO = 64 };

enum value_kind {
    VALUE_COMPUTED,
    VALUE_INPUT,
    VALUE_CONSTANT,
    VALUE_PARAMETER, /* weights or a bias that the caller packs at run time */
    VALUE_STATE,     /* it lasts from one call to the next, and starts as its constant, or else as zeros */
};

struct value {
    char *name; /* the user's own text */
    enum value_kind kind;
    struct shape shape;
    struct element_type element_type;
    int constant; /* among the graph's, if it is one; for a state, its start or NO_CONSTANT */
    int producer;
};

/* Numbers in C order. The graph holds them once, however many values have them. */
struct constant {
    struct tensor tensor;
    int users;
    bool is_borrowed;
    bool follows_from_shapes; /* and not from training */
};

/* A list of values. */
struct ids {
    int count, *at;
};

enum node_kind {
    NODE_WINDOW,
    NODE_ELEMENTWISE,
    NODE_LOOK_UP, /* from a byte to a byte, through a table */
    NODE_SOFTMAX,
    NODE_REDUCE,
    NODE_LINES,
    NODE_MATMUL,
    NODE_EXTERNAL, /* a C function of the user's, which only generated code can call */
    NODE_CONCAT,
    NODE_PAD,
    NODE_RESAMPLE,
    NODE_ASSIGN, /* copies its first input into its second, a state; it has no output */

    /* The views, which only look at their input in another way. */
    NODE_SLICE,
    NODE_SPLIT,
    NODE_TRANSPOSE,
    NODE_RESHAPE,
    NODE_KINDS
};

/* A window node always has these four inputs. All but the first may be NO_VALUE. */
enum { WINDOW_INPUT, WINDOW_WEIGHTS, WINDOW_BIAS, WINDOW_ADDEND, WINDOW_INPUTS };

struct layer;

/* A convolution or a pool. The addend is the second operand of its epilogue. */
struct window {
    struct geometry geometry;
    bool channels_last;
    bool is_dense; /* it is pointwise, over the last axis of an input of any rank */

    /* For reports alone: how the user wrote it, or NULL; and whether a pad node has since become its padding. */
    const struct layer *spec;
    bool took_pad;

    /* A pad that was not right before it is a far one. A schedule file may know the layer by its axes without those. */
    bool took_far_pad;
    struct axis near_axes[MAX_SPATIAL_AXES];
};

/* Its inputs are broadcast, and are the operands of an expression on the real numbers that they stand for. */
struct elementwise {
    struct expr expr;
    enum rounding rounding;
};

/* The source of each index along an axis, or NULL for itself. With `shares`, each index along `axis` also has a next
 * source, and the node's `blend` takes the two and the share. That is an int32 if they are integers. */
struct index_tables {
    int32_t *sources[MAX_RANK], *next_sources;
    void *shares;
    int axis;
};

struct op_class;

struct node {
    const struct op_class *op; /* NULL once a pass has removed it */
    enum node_kind kind;
    struct ids inputs, outputs;
    bool rolls; /* it is a concat that makes a state's next value, from that state's last frames and from new ones */
    struct index_tables tables; /* of a resampling, or of a pad that repeats its input */
    union {
        struct window window;
        struct elementwise elementwise;
        struct softmax {
            int axis;
            float beta;
            enum rounding rounding;
        } softmax;
        struct reduce {
            unsigned axes; /* a bit for each; they stay, with a size of 1 */
            enum scalar_op op;
            bool squares;
        } reduce;
        uint8_t results[BYTE_VALUES]; /* of a look-up, in the order of its input's bytes as unsigned numbers */
        struct lines lines;
        struct expr blend;
        struct phrase function;
        struct pad {
            int64_t before[MAX_RANK];
            enum border border;
            float value;
        } pad;
        struct slice {
            int64_t starts[MAX_RANK], steps[MAX_RANK];
        } slice;
        int axis;            /* of a concat or a split */
        int order[MAX_RANK]; /* of a transpose */
    };
};

struct graph {
    struct value *values;
    struct node *nodes;
    struct constant *constants;
    int value_count, node_count, constant_count;
    int inputs[MAX_IO], outputs[MAX_IO], input_count, output_count;
    bool is_layer; /* its one window is all that the user asked for, so it gets a layer's C interface */
    bool streams;
    bool has_variables;              /* states that are not a stream's histories */
    int time_axis, output_time_axis; /* the latter is NO_TIME_AXIS if each call gives one result for its whole window */
    int64_t derived_bytes;           /* see afford_bytes() */
    bool is_overfull;                /* a node was refused, since it had MAX_NODES */
};

void graph_free(struct graph *graph);
void remove_node(struct node *node);

/* These give an index, or a negative one if memory runs out. A new constant has one user. add_constant() takes
 * its numbers, also if it fails. Pointers into the graph do not outlast any of these calls. */
int add_value(struct graph *graph, const char *name, struct value value);
int add_constant(struct graph *graph, struct tensor tensor);
int borrow_constant(struct graph *graph, struct tensor tensor);

/* False if memory runs out. */
bool rename_value(struct graph *graph, int value, const char *name);

/* Index tables, values for each channel and copies of weights grow with the nodes, but not with the file that those
 * came from. So they have a budget. False, with nothing counted, if so many more bytes do not fit it. */
enum { MAX_DERIVED_BYTES = 256 << 20 };
bool afford_bytes(struct graph *graph, int64_t bytes);

static inline const struct value *input_of(const struct graph *graph, const struct node *node, int index) {
    return &graph->values[node->inputs.at[index]];
}

static inline const struct value *output_of(const struct graph *graph, const struct node *node, int index) {
    return &graph->values[node->outputs.at[index]];
}

static inline bool is_view(const struct node *node) {
    return node->kind >= NODE_SLICE;
}

static inline int64_t value_bytes(const struct value *value) {
    return shape_count(&value->shape) * type_bytes(value->element_type.type);
}

static inline bool keeps_state(const struct graph *graph) {
    return graph->streams || graph->has_variables;
}

/* What a state holds at first, or NULL for zeros. */
const void *initial_numbers(const struct graph *graph, int state);

/* NULL unless the value exists and is a constant. */
void *constant_numbers(const struct graph *graph, int value);

/* The window node that is all of the graph, or NULL. */
const struct node *lone_window(const struct graph *graph);

/* The first counts a pool's taps, and the second does not. They saturate. */
int64_t node_multiply_adds(const struct graph *graph, const struct node *node);
int64_t graph_multiply_adds(const struct graph *graph);
bool has_integer_windows(const struct graph *graph);

/* As `layer "stem"`, for a message. */
struct phrase layer_phrase(const char *name);

#endif
