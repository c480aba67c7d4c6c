/* The output sizes that a transposed layer can have along an axis, found by asking the rules for each. */
#ifndef CONVGEN_TOOLS_EXPLAIN_SIZES_H
#define CONVGEN_TOOLS_EXPLAIN_SIZES_H

#include "front/resolve/resolve.h"

/* The ways to ask for one result. Two results may have one size, and differ in what they crop. */
struct size_choice {
    int64_t size, before, after;
    int64_t output_padding; /* or -1 */
    bool by_output_shape, by_default, is_taken;
};

struct sizes {
    int64_t least, most; /* that `output_shape` takes */
    struct size_choice *choices;
    int count;
};

/* They rise. Those that only crop more than the default are left to `least` and `most`, as is all past the first
 * MAX_TRANSPOSED_STRIDE. The caller frees the choices either way; false if memory runs out. */
bool list_sizes(const struct layer *layer, int index, struct sizes *sizes);

#endif
