/* NumPy's .npy format. */
#ifndef CONVGEN_SPEC_NPY_H
#define CONVGEN_SPEC_NPY_H

#include "base/tensor.h"
#include "base/text.h"

/* Takes float32 and float64, in either byte order and either element order. The caller frees the values. */
bool parse_npy(const struct text *file, struct tensor *tensor, convgen_error *error);

/* The same from a file, which a message then names. */
bool load_npy(const char *path, struct tensor *tensor, convgen_error *error);

void print_npy(struct text *file, const struct tensor *tensor);

#endif
