/* Tensors in memory that a spec refers to as if they were .npy files. An imported model's weights lie here. */
#ifndef CONVGEN_FRONT_SPEC_TENSOR_TABLE_H
#define CONVGEN_FRONT_SPEC_TENSOR_TABLE_H

#include "base/tensor.h"

struct tensor_table {
    struct tensor *tensors;
    int count;
};

struct phrase tensor_table_path(int index);

/* NULL if the path is not one of its own. The tensor table may be NULL. */
const struct tensor *find_in_table(const struct tensor_table *tensor_table, const char *path);

void tensor_table_free(struct tensor_table *tensor_table);

#endif
