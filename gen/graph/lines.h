/* The operations that go along one axis. Each sees its first input as `outer` x `length` x `inner` in C order, and
 * works on the lines of `length` elements. All take the values as they are stored. */
#ifndef CONVGEN_GRAPH_LINES_H
#define CONVGEN_GRAPH_LINES_H

#include "expr/expr.h"

enum line_kind {
    LINES_REDUCE,   /* one element of each line */
    LINES_SCAN,     /* each element with all before it */
    LINES_TOP_K,    /* the indices of the first `count` in order; of equal elements the first comes first */
    LINES_GATHER,   /* `count` elements, by the indices in its second input; one out of range gives the nearest end */
    LINES_SCATTER,  /* the first input, with the `count` elements of its third at the indices in its second; one out
                     * of range is dropped */
    LINES_SUPPRESS, /* of `length` boxes of four corners, with the scores in its second input: the indices of the
                     * best `count` that do not overlap, and then -1 */
};

struct lines {
    enum line_kind kind;
    int64_t outer, length, inner, count;

    /* SCALAR_ADD, SCALAR_MUL, SCALAR_LARGER or SCALAR_SMALLER. A scatter with none replaces. */
    enum scalar_op op;

    bool squares;      /* a sum of floats is of their squares */
    bool continues;    /* a sum adds to what its output holds */
    bool prefers_last; /* among equal elements */

    /* Whether the indices differ along those, or are repeated. A negative index counts from the end. */
    bool has_outer_indices, has_inner_indices;

    /* The least score that counts, and the most that two boxes may share of their union. */
    float least_score, most_overlap;
};

static inline const char *lines_name(const struct lines *lines) {
    static const char *const names[] = {"reduce", "cumsum", "top_k", "gather", "scatter", "non_max_suppression"};
    return names[lines->kind];
}

/* How far apart the indices of neighbours are, along `outer` and along `count`. */
static inline int64_t index_stride(const struct lines *lines) {
    return lines->has_inner_indices ? lines->inner : 1;
}

static inline int64_t outer_index_stride(const struct lines *lines) {
    return lines->has_outer_indices ? lines->count * index_stride(lines) : 0;
}

#endif
