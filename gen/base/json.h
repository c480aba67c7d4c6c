/* JSON values. jansson's constructors give NULL when memory runs out and take NULL as a failure, and so do
 * these, so only the end needs a check. */
#ifndef CONVGEN_BASE_JSON_H
#define CONVGEN_BASE_JSON_H

#include "base/tensor.h"
#include "base/text.h"

#include <jansson.h>

/* These take their JSON arguments. */
struct text print_json(json_t *json);
void add_json_line(struct text *out, json_t *json);
json_t *appended(json_t *array, json_t *item);
bool set_member(json_t *object, const char *key, json_t *value);

/* JSON has no numbers for "inf", "-inf" and "nan", so those are strings. */
json_t *real_json(double value);
bool is_real_json(const json_t *value);
double real_value_of(const json_t *value);

json_t *integers_json(const int64_t *numbers, int count);
json_t *shape_json(const struct shape *shape);

/* Those of both lists. The second may be NULL. */
json_t *warnings_json(const struct warnings *warnings, const struct warnings *more);

/* The text is whole lines. */
json_t *lines_json(const struct text *text);

/* In any letter case; NULL if there is none. */
json_t *find_member(json_t *object, const char *name);

/* A value or a string as JSON, cut short if it is long. Control characters come out escaped. */
struct phrase quote(const json_t *value);
struct phrase quote_string(const char *string);

#endif
