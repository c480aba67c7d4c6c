/* Writes a float network's spec anew, in int8. */
#ifndef CONVGEN_TOOLS_QUANTIZE_REWRITE_H
#define CONVGEN_TOOLS_QUANTIZE_REWRITE_H

#include "tools/quantize/float_network.h"

/* `facts` has an object for tensors by their names: "type" is from type_json(), and "means" lists those of the channels
 * along "axis". What is needed and missing is added without a type or means, so a first call finds out what to
 * calibrate. The result has tensors of its own; free it either way. */
bool rewrite_in_int8(const struct model *model, const struct float_network *floats, json_t *facts, struct model *result,
                     convgen_error *error);

json_t *type_json(struct element_type type);

#endif
