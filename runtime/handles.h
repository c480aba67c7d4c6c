/* What the library's parts, and the command, know beyond the public header. */
#ifndef CONVGEN_RUNTIME_HANDLES_H
#define CONVGEN_RUNTIME_HANDLES_H

#include "generate.h"

struct convgen_layer {
    struct text origin; /* the spec's name in messages */
    struct layer layer;
    struct geometry geometry;
    struct warnings warnings;
};

convgen_layer *layer_from_text(const char *json, size_t length, const char *origin, convgen_error *error);

enum type tensor_type(const convgen_layer *layer, convgen_tensor tensor);

/* Fills in the defaults. */
bool resolve_options(const convgen_layer *layer, const convgen_options *given, const char *default_target,
                     struct options *options, convgen_error *error);

/* Whether this machine and this compiler can make and run a kernel with these options. */
bool check_request(const convgen_layer *layer, const struct options *options, convgen_compiler compiler,
                   convgen_error *error);

/* convgen_compile with resolved options and without that check. */
convgen_kernel *compile_kernel(const convgen_layer *layer, struct options options, convgen_compiler compiler,
                               convgen_error *error);

#endif
