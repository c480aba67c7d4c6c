/* What the stages decided, for people and for programs. */
#ifndef CONVGEN_REPORT_REPORT_H
#define CONVGEN_REPORT_REPORT_H

#include "generate.h"

/* A few lines. They hold none of the user's own text, so they can stand in a comment. */
struct text report_summary(const struct design *design, const struct options *options);

struct text report_json(const struct design *design, const struct options *options);

/* The same two for a network, and for people the summary with a table of its steps. */
struct text report_network_summary(const struct program *program, const struct options *options);
struct text report_network_json(const struct program *program, const struct options *options);
struct text report_network(const struct program *program, const struct options *options);

#endif
