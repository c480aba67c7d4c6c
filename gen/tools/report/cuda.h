/* A plan for the GPU, for people and for programs. */
#ifndef CONVGEN_TOOLS_REPORT_CUDA_H
#define CONVGEN_TOOLS_REPORT_CUDA_H

#include "base/json.h"
#include "base/text.h"
#include "cuda/plan.h"

/* One line, without its end. */
void describe_cuda_plan(struct text *out, const struct cuda_plan *plan);
json_t *cuda_plan_json(const struct cuda_plan *plan);

#endif
