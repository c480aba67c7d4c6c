/* Writes a float network's spec anew, in int8. */
#ifndef CONVGEN_TOOLS_QUANTIZE_REWRITE_H
#define CONVGEN_TOOLS_QUANTIZE_REWRITE_H

#include "tools/quantize/float_network.h"

/* `types` has {"scale", "zero_point"} for tensors by their names. Any that is needed and missing is added as null, so a
 * first call finds out what to calibrate. The result has tensors of its own; free it either way. */
bool rewrite_in_int8(const struct model *model, const struct float_network *floats, json_t *types, struct model *result,
                     convgen_error *error);

json_t *type_json(struct element_type type);

#endif
