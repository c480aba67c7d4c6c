#include "front/spec/tensor_table.h"

#include <stdlib.h>
#include <string.h>

struct phrase shelf_path(int index) {
    return phrase("t%04d.npy", index);
}

const struct tensor *find_on_shelf(const struct shelf *shelf, const char *path) {
    long index = shelf && path[0] == 't' ? strtol(path + 1, NULL, 10) : -1;
    if (index < 0 || index >= shelf->count || strcmp(path, shelf_path((int)index).text) != 0) return NULL;
    return &shelf->tensors[index];
}

void shelf_free(struct shelf *shelf) {
    for (int i = 0; i < shelf->count; i++) free(shelf->tensors[i].values);
    free(shelf->tensors);
    *shelf = (struct shelf){0};
}
