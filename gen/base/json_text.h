/* JSON as people save it: in any form of Unicode, with comments and with trailing commas. */
#ifndef CONVGEN_BASE_JSON_TEXT_H
#define CONVGEN_BASE_JSON_TEXT_H

#include "base/json.h"

/* `path`, and the `noun` for such a file, are for the message. */
json_t *load_json(const char *json, size_t length, const char *path, const char *noun, convgen_error *error);

#endif
