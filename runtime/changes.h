#ifndef CONVGEN_RUNTIME_CHANGES_H
#define CONVGEN_RUNTIME_CHANGES_H

#include "front/import/import.h"

/* `changes` points at the rest, and at the host's own strings and values. */
struct host_changes {
    struct model_changes changes;
    struct text settings[MAX_IO];
    struct tensor tensors[MAX_IO];
};

/* `given` may be NULL. Free them either way. */
bool take_changes(const convgen_changes *given, struct host_changes *own, convgen_error *error);
void free_changes(struct host_changes *own);

#endif
