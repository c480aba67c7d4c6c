/* The files of --target cuda. */
#ifndef CONVGEN_CUDA_MODULE_H
#define CONVGEN_CUDA_MODULE_H

#include "cuda/plan.h"
#include "module/source.h"

/* Free the source either way. */
bool write_cuda(const struct cuda_plan *plan, const char *name, const struct text *summary, struct source *source,
                convgen_error *error);

#endif
