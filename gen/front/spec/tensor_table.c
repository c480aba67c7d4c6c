#include "front/spec/tensor_table.h"

#include <stdlib.h>
#include <string.h>

struct phrase tensor_table_path(int index) {
    return phrase("t%04d.npy", index);
}

const struct tensor *find_in_table(const struct tensor_table *tensor_table, const char *path) {
    long index = tensor_table && path[0] == 't' ? strtol(path + 1, NULL, 10) : -1;
    if (index < 0 || index >= tensor_table->count || strcmp(path, tensor_table_path((int)index).text) != 0) return NULL;
    return &tensor_table->tensors[index];
}

void tensor_table_free(struct tensor_table *tensor_table) {
    for (int i = 0; i < tensor_table->count; i++) free(tensor_table->tensors[i].values);
    free(tensor_table->tensors);
    *tensor_table = (struct tensor_table){0};
}
