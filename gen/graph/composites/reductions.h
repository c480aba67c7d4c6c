/* Reductions, and the norms that are made of them. `axes` has a bit for each, and they stay with a size of 1. */
#ifndef CONVGEN_GRAPH_COMPOSITES_REDUCTIONS_H
#define CONVGEN_GRAPH_COMPOSITES_REDUCTIONS_H

#include "graph/build.h"

enum statistic { SUM, MEAN, LARGEST, SMALLEST, PRODUCT, L1_NORM, L2_NORM, SUM_OF_SQUARES, LOG_OF_SUM, LOG_SUM_EXP };

int build_statistic(struct builder *b, int input, enum statistic statistic, unsigned axes, struct element_type type);

/* The indices of the first `count` in the order of `op`, SCALAR_LARGER or SCALAR_SMALLER. */
int build_ranking(struct builder *b, int input, int axis, int64_t count, enum scalar_op op, bool prefers_last);

int build_cumulative_sum(struct builder *b, int input, int axis, bool is_exclusive, bool is_reversed);

/* ---- These take floats ---- */

int build_log_softmax(struct builder *b, int input, int axis);

/* It divides by the root of the mean square plus epsilon, after it has taken off the mean if it `centres`. The scale
 * and the bias are broadcast, and may be NO_VALUE. */
struct norm {
    unsigned axes;
    float epsilon;
    bool centres;
    int scale, bias;
};

int build_norm(struct builder *b, int input, const struct norm *norm);

/* It divides by (bias + alpha * the mean square of `size` neighbours) ^ beta. */
struct response_norm {
    int axis;
    int64_t size;
    float alpha, beta, bias;
};

int build_response_norm(struct builder *b, int input, const struct response_norm *norm);

#endif
