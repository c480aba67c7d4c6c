/* What TFLite's schema says: the names of operators and of types, and how options are stored. */
#ifndef CONVGEN_FRONT_IMPORT_TFLITE_SCHEMA_H
#define CONVGEN_FRONT_IMPORT_TFLITE_SCHEMA_H

#include "front/import/flatbuffer.h"

enum { LONGEST_NAME = 4096 };

struct phrase tflite_operator_name(int64_t code);

/* Of those that convgen has, it is what type_name() gives. */
const char *tflite_type_name(int64_t number);

/* The table's fields as attributes, by their declaration. One that is set but not declared is named "field N". NULL if
 * memory runs out. */
json_t *tflite_options(const char *declared, struct flat_table options);

json_t *flat_json(struct flat_vector vector);

#endif
