/* What the stages decided, for people and for programs. */
#ifndef CONVGEN_REPORT_REPORT_H
#define CONVGEN_REPORT_REPORT_H

#include "generate.h"

/* A few lines. They hold none of the user's own text, so they can stand in a comment. */
struct text report_summary(const struct design *design, const struct options *options);

struct text report_json(const struct design *design, const struct options *options);

#endif
