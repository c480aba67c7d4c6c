/* NumPy's .npy format. */
#ifndef CONVGEN_FRONT_SPEC_NPY_H
#define CONVGEN_FRONT_SPEC_NPY_H

#include "base/tensor.h"
#include "base/text.h"

/* float32 may be stored as float16 or float64, and an integer type as any integer type, if the values fit. Either byte
 * order and either element order will do. The caller frees the values either way. */
bool load_npy(const char *path, enum type type, struct tensor *tensor, convgen_error *error);

void print_npy(struct text *file, const struct tensor *tensor);

/* With two axes or more, a last comma in the shape tells what print_npy() wrote from NumPy's files. For fewer, this
 * moves a blank in the header, which readers do not mind. */
void mark_npy(struct text *file);

#endif
