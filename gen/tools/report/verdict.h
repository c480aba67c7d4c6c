/* What `check` prints. */
#ifndef CONVGEN_TOOLS_REPORT_VERDICT_H
#define CONVGEN_TOOLS_REPORT_VERDICT_H

#include "base/json.h"
#include "tools/check/verdict.h"

void describe_verdict(struct text *out, const struct verdict *verdict, const char *file, bool is_network);
json_t *verdict_json(const struct verdict *verdict, const char *file);

#endif
