/* The options of a custom TFLite operator, as a FlexBuffer's map or as bare numbers. */
#ifndef CONVGEN_FRONT_IMPORT_FLEXBUFFER_H
#define CONVGEN_FRONT_IMPORT_FLEXBUFFER_H

#include "base/json.h"
#include "front/import/flatbuffer.h"

/* A bool is an integer, and what is no number is true. NULL if memory runs out. */
json_t *flex_options(struct flat_vector bytes);

/* An int32 for each declared attribute. */
json_t *bare_options(const char *declared, struct flat_vector bytes);

#endif
