/* The generator, from the text of a spec. Tests write specs with single quotes, to spare the backslashes. */
#ifndef CONVGEN_TESTS_GENERATOR_H
#define CONVGEN_TESTS_GENERATOR_H

#include "front/network/network.h"
#include "generate.h"

enum { TARGET_COUNT = 9 };
extern const struct isa *const all_targets[TARGET_COUNT];

struct options default_options(const struct isa *target);

/* The caller frees it. */
char *double_quoted(const char *spec);

/* Free the layer either way. */
bool parse_layer(const char *json, size_t length, const char *path, struct layer *layer, convgen_error *error);

/* A layer through all the passes. Each part points at the one before it. */
struct planned {
    struct layer layer;
    struct warnings warnings;
    struct geometry geometry;
    struct graph graph;
    struct program program;
    struct schedule schedule; /* a copy of its kernel's */
};

/* Free it either way. */
bool try_plan(const char *spec, const struct options *options, struct planned *planned, convgen_error *error);
void free_planned(struct planned *planned);

/* These fail the test if the spec is refused. The caller frees what they give. */
void plan_of(const char *spec, const struct options *options, struct planned *planned);
char *code_of(const char *spec, const struct options *options);

/* These fail the test unless the spec is refused with `part` in the message, or both give the same C. */
void assert_refused(const char *spec, const char *part);
void assert_same_code(const char *spec, const char *other);

#endif
