/* Shapes, and arrays in C order. */
#ifndef CONVGEN_BASE_TENSOR_H
#define CONVGEN_BASE_TENSOR_H

#include "base/error.h"
#include "base/type.h"

#include <stdint.h>

/* Only within a network may a tensor have more axes than a layer's. */
enum { MAX_SPATIAL_AXES = 3, MAX_DIMENSIONS = MAX_SPATIAL_AXES + 2, MAX_RANK = 8 };

#define MAX_ELEMENTS ((int64_t)INT32_MAX)

struct shape {
    int rank;
    int64_t sizes[MAX_RANK];
};

struct tensor {
    struct shape shape;
    enum type type;
    void *values;
};

/* Saturates. */
int64_t shape_count(const struct shape *shape);
int64_t shape_stride(const struct shape *shape, int dimension);
bool same_shape(const struct shape *a, const struct shape *b);
struct phrase shape_join(const struct shape *shape, const char *separator);

/* As "1x3x8x8". */
struct phrase shape_phrase(const struct shape *shape);

/* A scalar as a list of one, and any other shape as it is. */
struct shape at_least_1d(struct shape shape);

/* Gives the one size that is -1, if there is one, what makes `count` elements. False if that cannot be done. */
bool fill_open_size(struct shape *shape, int64_t count);

/* By Python's rules. It moves `start` to the first index that is taken. */
int64_t slice_length(int64_t size, int64_t *start, int64_t end, int64_t step);

/* By NumPy's rules; false if they do not fit. */
bool broadcast_shapes(const struct shape *a, const struct shape *b, struct shape *result);

/* The caller frees the copy's values. False if memory runs out. */
bool copy_tensor(const struct tensor *from, struct tensor *to);

#endif
