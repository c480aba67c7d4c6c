/* For a converter whose layers form more than a chain. A *part* is a layer that goes to the network at once, under a
 * name of its own, so that its shape is known and later layers can read it.
 *
 * Each call gives the part's name. After a refusal, it and all later calls give NULL and leave the first message alone,
 * as does emit(). So calls can be nested, and checked once. */
#ifndef CONVGEN_FRONT_IMPORT_PARTS_H
#define CONVGEN_FRONT_IMPORT_PARTS_H

#include "front/import/convert.h"

/* It takes the layer, which is NULL if it was made of a NULL name. */
const char *part(struct conversion *c, json_t *layer);

/* Notes a refusal that was made elsewhere. Gives `ok`. */
bool go_on(struct conversion *c, bool ok);

/* As the spec has it. A state's "next" may still be added. */
json_t *last_layer(const struct conversion *c);

const char *input_part(struct conversion *c, int index);

/* The layer for a constant of zeros. Unless it is NULL, fill the tensor in before the layer becomes a part. */
json_t *constant_layer(struct conversion *c, struct tensor *tensor);

const char *number_part(struct conversion *c, double number, enum type type);

/* 0, 1 and so on, along the first of `rank` axes. */
const char *positions_part(struct conversion *c, int64_t count, int rank);

/* Layers with their inputs. These take any JSON argument. */
json_t *unary_layer(const char *op, const char *input);
json_t *binary_layer(const char *op, const char *first, const char *second);
json_t *value_layer(const char *op, const char *input, double value);
json_t *cast_layer(const char *input, enum type type);
json_t *layer_on(const char *input, json_t *layer);

/* Adds a key to a layer, and gives that. */
json_t *with_key(json_t *layer, const char *key, json_t *value);

struct shape shape_of(const struct conversion *c, const char *name);
const char *reshaped(struct conversion *c, const char *input, struct shape shape);
const char *transposed(struct conversion *c, const char *input, const int64_t *order);

/* With one axis moved to a position. */
const char *with_axis_moved(struct conversion *c, const char *input, int axis, int position);

const char *range_of(struct conversion *c, const char *input, int axis, int64_t start, int64_t end);

/* As the numbers that it stands for. */
const char *floats_of(struct conversion *c, int index);

/* Makes the part one of the node's outputs, unless the node leaves that out. */
bool give_output(struct conversion *c, int index, const char *name);

/* The same for floats as the first output, which gets the quantization that the node has for it. */
bool give_result(struct conversion *c, const char *name);

#endif
