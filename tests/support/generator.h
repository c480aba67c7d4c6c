/* The generator, from the text of a spec. Tests write specs with single quotes, to spare the backslashes. */
#ifndef CONVGEN_TESTS_GENERATOR_H
#define CONVGEN_TESTS_GENERATOR_H

#include "generate.h"

enum { TARGET_COUNT = 9 };
extern const struct isa *const all_targets[TARGET_COUNT];

struct options default_options(const struct isa *target);

/* The caller frees it. */
char *double_quoted(const char *spec);

/* Free the layer either way. */
bool try_design(const char *spec, const struct options *options, struct layer *layer, struct design *design,
                convgen_error *error);

/* These fail the test if the spec is refused. The caller frees the layer, or the C. */
void design_of(const char *spec, const struct options *options, struct layer *layer, struct design *design);
char *code_of(const char *spec, const struct options *options);

/* These fail the test unless the spec is refused with `part` in the message, or both give the same C. */
void assert_refused(const char *spec, const char *part);
void assert_same_code(const char *spec, const char *other);

#endif
