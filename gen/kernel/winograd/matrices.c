#include "kernel/winograd/matrices.h"

/* For each count of points, the multiples of 1/8 that come within a few percent of the least error_growth(), or a
 * plain 1. With six points the error is half that of the usual 1 and 2, on each axis. */
static const double magnitudes[MAX_POINTS + 1][MAX_POINTS / 2] = {
    [3] = {1}, [4] = {1}, [5] = {0.5, 1.25}, [6] = {0.625, 1.5}, [7] = {0.375, 0.875, 1.625}, [8] = {0.5, 1, 2},
};

bool is_known_variant(struct winograd_variant variant) {
    if (variant.outputs == 1 && variant.taps == 1) return true;
    return variant.outputs > 1 && variant.taps > 1 && variant.taps < MAX_POINTS &&
           variant.outputs <= MAX_POINTS + 1 - variant.taps;
}

/* The monic polynomial with these roots, but for the one at `skipped`. The constant term comes first. */
static void expand_roots(const double *roots, int count, int skipped, double *terms) {
    terms[0] = 1;
    for (int i = 0, degree = 0; i < count; i++) {
        if (i == skipped) continue;
        for (int k = ++degree; k >= 0; k--) terms[k] = (k > 0 ? terms[k - 1] : 0) - roots[i] * terms[k];
    }
}

static void add_finite_point(struct matrices *matrices, struct winograd_variant variant, const double *roots,
                             int index) {
    int count = variant_points(variant) - 1;
    expand_roots(roots, count, index, matrices->inputs[index]);
    double scale = 1, power = 1;
    for (int i = 0; i < count; i++) scale *= i == index ? 1 : roots[index] - roots[i];
    for (int k = 0; k < count; k++) {
        if (k < variant.taps) matrices->weights[index][k] = power / scale;
        if (k < variant.outputs) matrices->outputs[k][index] = power;
        power *= roots[index];
    }
}

struct matrices variant_matrices(struct winograd_variant variant) {
    int last = variant_points(variant) - 1;
    struct matrices matrices = {.pairs = last / 2};
    double roots[MAX_POINTS] = {0};
    for (int i = 0; i < 2 * matrices.pairs; i++) roots[i] = magnitudes[last + 1][i / 2] * (i % 2 ? -1 : 1);
    for (int i = 0; i < last; i++) add_finite_point(&matrices, variant, roots, i);
    expand_roots(roots, last, -1, matrices.inputs[last]);
    matrices.weights[last][variant.taps - 1] = matrices.outputs[variant.outputs - 1][last] = 1;
    return matrices;
}

static double sum_of_squares(const double row[MAX_POINTS]) {
    double sum = 0;
    for (int i = 0; i < MAX_POINTS; i++) sum += row[i] * row[i];
    return sum;
}

double error_growth(struct winograd_variant variant) {
    struct matrices matrices = variant_matrices(variant);
    double variances[MAX_POINTS] = {0}, worst = 0;
    for (int point = 0; point < variant_points(variant); point++) {
        double product = sum_of_squares(matrices.inputs[point]) * sum_of_squares(matrices.weights[point]);
        for (int k = 0; k < variant.outputs; k++)
            variances[k] += product * matrices.outputs[k][point] * matrices.outputs[k][point];
    }
    for (int k = 0; k < variant.outputs; k++) worst = variances[k] > worst ? variances[k] : worst;
    return worst / variant.taps;
}
