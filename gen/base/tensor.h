/* Shapes, and arrays in C order. */
#ifndef CONVGEN_BASE_TENSOR_H
#define CONVGEN_BASE_TENSOR_H

#include "base/error.h"
#include "base/type.h"

#include <stdint.h>

enum { MAX_SPATIAL_AXES = 3, MAX_DIMENSIONS = MAX_SPATIAL_AXES + 2 };

#define MAX_ELEMENTS ((int64_t)INT32_MAX)

struct shape {
    int rank;
    int64_t sizes[MAX_DIMENSIONS];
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

#endif
