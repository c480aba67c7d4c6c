/* Tensors in memory that a spec refers to as if they were .npy files. An imported model's weights lie here. */
#ifndef CONVGEN_FRONT_SPEC_TENSOR_TABLE_H
#define CONVGEN_FRONT_SPEC_TENSOR_TABLE_H

#include "base/tensor.h"

struct shelf {
    struct tensor *tensors;
    int count;
};

struct phrase shelf_path(int index);

/* NULL if the path is not one of its own. The shelf may be NULL. */
const struct tensor *find_on_shelf(const struct shelf *shelf, const char *path);

void shelf_free(struct shelf *shelf);

#endif
