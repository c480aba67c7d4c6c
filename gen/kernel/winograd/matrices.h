/* Winograd's F(m, r) along one axis: outputs = `outputs` * ((`weights` * taps) .* (`inputs` * points)). The matrices
 * come from evaluating and interpolating polynomials, as in Toom-Cook multiplication. */
#ifndef CONVGEN_KERNEL_WINOGRAD_MATRICES_H
#define CONVGEN_KERNEL_WINOGRAD_MATRICES_H

#include "kernel/winograd/patches.h"

enum { MAX_POINTS = 8 };

/* The points come in this order: pairs of opposite sign, then 0 if their count is even, then infinity. */
struct matrices {
    int pairs;
    double inputs[MAX_POINTS][MAX_POINTS];  /* by point and input */
    double weights[MAX_POINTS][MAX_POINTS]; /* by point and tap */
    double outputs[MAX_POINTS][MAX_POINTS]; /* by output and point */
};

bool is_known_variant(struct winograd_variant variant);
struct matrices variant_matrices(struct winograd_variant variant);

/* How many times the variance of a sum's rounding error grows, at the worst output and for uncorrelated values. */
double error_growth(struct winograd_variant variant);

#endif
