/* What quantising has done to each layer. */
#ifndef CONVGEN_TOOLS_REPORT_ERRORS_H
#define CONVGEN_TOOLS_REPORT_ERRORS_H

#include "base/element_type.h"
#include "base/json.h"

/* Adds to a row that has "layer" and "op". The error is a share of the float layer's root mean square. */
bool describe_error(json_t *row, const struct element_type *type, double error);

/* `rows` is an object of those. */
struct text report_errors(json_t *rows, int64_t samples, bool as_json);

#endif
