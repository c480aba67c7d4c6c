/* The JSON Schema of specs, for editors. */
#ifndef CONVGEN_TOOLS_REPORT_SCHEMA_H
#define CONVGEN_TOOLS_REPORT_SCHEMA_H

#include "base/json.h"

/* The keys, their spellings and the words come from the parser's own tables. templates/schema.json.in has what each
 * key takes, and this is NULL if it lacks one. */
json_t *spec_schema(void);

#endif
