/* What TFLite's schema says of its operators: their names, and the fields of their options. */
#ifndef CONVGEN_IMPORT_TFLITE_OPERATORS_H
#define CONVGEN_IMPORT_TFLITE_OPERATORS_H

#include "import/flatbuffer.h"

struct phrase tflite_operator_name(int64_t code);

/* As attributes. NULL if memory runs out. */
json_t *tflite_options(const char *op, struct flat_table options);

json_t *flat_json(struct flat_vector vector);

#endif
