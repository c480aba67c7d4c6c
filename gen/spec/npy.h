/* NumPy's .npy format. */
#ifndef CONVGEN_SPEC_NPY_H
#define CONVGEN_SPEC_NPY_H

#include "base/tensor.h"
#include "base/text.h"

/* float32 may be stored as float16 or float64, and an integer type as any integer type, if the values fit. Either byte
 * order and either element order will do. The caller frees the values either way. */
bool load_npy(const char *path, enum type type, struct tensor *tensor, convgen_error *error);

void print_npy(struct text *file, const struct tensor *tensor);

/* Moves a blank in what print_npy() wrote. Readers do not mind, and convgen can tell the file from one of NumPy's. */
void mark_npy(struct text *file);

#endif
