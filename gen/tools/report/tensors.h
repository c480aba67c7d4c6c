/* A model's tensors as a table. */
#ifndef CONVGEN_TOOLS_REPORT_TENSORS_H
#define CONVGEN_TOOLS_REPORT_TENSORS_H

#include "base/json.h"

/* `tensors` is the list of a model_report. */
struct text report_tensors(const json_t *tensors);

#endif
