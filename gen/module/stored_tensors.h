/* The tensors of a portable weights file. Which they are, and in which order, follows from the graph alone: not from
 * the target, nor from the size of the input. */
#ifndef CONVGEN_MODULE_STORED_TENSORS_H
#define CONVGEN_MODULE_STORED_TENSORS_H

#include "program/program.h"

enum { NOT_STORED = -1 };

struct stored_tensors {
    int *values, count;
    int *places; /* of each of the graph's constants among those, or NOT_STORED if the code holds it */

    /* Of their sizes, and of the learned numbers that the code holds itself, such as scales. Code takes only a file
     * that has the same. */
    uint32_t fingerprint;
};

/* False if memory runs out. Free them either way. */
bool list_stored_tensors(const struct graph *graph, struct stored_tensors *tensors);
void free_stored_tensors(struct stored_tensors *tensors);

#endif
