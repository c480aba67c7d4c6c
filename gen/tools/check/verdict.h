/* Whether another runtime's output is right, and if it is not, which nearby reading of the layer gives it. */
#ifndef CONVGEN_TOOLS_CHECK_VERDICT_H
#define CONVGEN_TOOLS_CHECK_VERDICT_H

#include "front/spec/layer.h"
#include "tools/check/reading.h"

enum { MAX_CAUSES = 4 };

struct finding {
    const char *kind; /* NULL if there is none */
    struct phrase words;
};

/* Where two tensors differ by more than is allowed. Indices are those of the given one. */
struct differences {
    int64_t count, inexact; /* the latter differ by more than float32's rounding, allowed or not */
    double allowed, largest, scale;
    struct shape first, low, high; /* the first one, and the box around all */
    double first_given, first_right;
};

struct verdict {
    struct shape right_shape, given_shape;
    bool is_integer, is_compared; /* the second unless the shapes are too far apart */
    struct finding layout, size;  /* what the shape alone shows */
    struct differences differences;
    int cause_count; /* any one of them gives those values: a mistake, or two together */
    struct finding causes[MAX_CAUSES][2];
    struct finding pattern; /* a sentence on what the differences show, if there is no cause */
};

bool is_right(const struct verdict *verdict);

/* `tolerance` is for floats, as a share of the largest right output. */
bool check_layer(const struct layer *layer, const struct geometry *geometry, const struct operands *operands,
                 const struct tensor *given, double tolerance, struct verdict *verdict, convgen_error *error);

/* For a network, of which only the right output is known. */
void check_tensor(const struct tensor *right, const struct tensor *given, double tolerance, struct verdict *verdict);

#endif
