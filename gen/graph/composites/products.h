/* What is made of products of matrices. It takes floats, unless it says otherwise. */
#ifndef CONVGEN_GRAPH_COMPOSITES_PRODUCTS_H
#define CONVGEN_GRAPH_COMPOSITES_PRODUCTS_H

#include "graph/build.h"

/* By NumPy's rules, in which either may also be a vector. */
int build_product(struct builder *b, int left, int right);

/* The same of any types. Bytes with scales are rounded as TFLite rounds them, unless the builder has ONNX's way. */
int build_typed_product(struct builder *b, int left, int right, struct element_type type);

/* The discrete Fourier transform, as a product with a constant matrix. The input ends in the signal's axis, and in one
 * for the real part or for both. The signal is cut or padded to `length`. The result ends in `bins` x 2. */
struct fourier {
    int64_t length, bins;
    bool is_inverse;
};

int build_fourier(struct builder *b, int input, const struct fourier *fourier);

#endif
