/* What the library's parts, and the command, know beyond the public header. */
#ifndef CONVGEN_RUNTIME_HANDLES_H
#define CONVGEN_RUNTIME_HANDLES_H

#include "front/import/import.h"
#include "paths.h"

struct convgen_layer {
    struct text origin; /* the spec's name in messages */
    struct network network;
    struct layer layer; /* this and its geometry are zeros, unless the spec is of one layer */
    struct geometry geometry;
    unsigned skipped_passes; /* of the graph, and so also of its programs */
    struct model model;      /* empty unless it was asked for */
};

static inline const struct graph *graph_of(const convgen_layer *layer) {
    return &layer->network.graph;
}

static inline bool is_network(const convgen_layer *layer) {
    return !graph_of(layer)->is_layer;
}

/* The text is a spec or a model. `changes` may be NULL. */
convgen_layer *layer_from_text(const struct text *text, const char *origin, const struct model_changes *changes,
                               convgen_error *error);
convgen_layer *layer_from_file(const char *path, const struct model_changes *changes, convgen_error *error);

/* It uses the model up. */
convgen_layer *layer_from_model(struct decoded_model *model, const char *origin, const struct model_changes *changes,
                                convgen_error *error);

/* The bytes of a spec or a model. */
bool read_source_file(const char *path, struct text *text, convgen_error *error);

/* Its shape and its type, without values. The rank is 0 for a scalar, and if there is no such tensor. */
struct tensor describe_tensor(const convgen_layer *layer, convgen_tensor tensor, int index);

/* Those that were read beside the spec, for next_file(). */
const struct text *files_of(const convgen_layer *layer);

/* Free the source either way. */
bool write_source(const convgen_layer *layer, const struct options *options, struct source *source,
                  convgen_error *error);

/* build_program(), and for --target auto that of the path which stands for all. Free the program either way. */
bool plan_for_report(const convgen_layer *layer, struct options *options, struct program *program,
                     convgen_error *error);
bool explain_layer(const convgen_layer *layer, struct options options, convgen_format format, struct text *out,
                   convgen_error *error);

/* Fills in the defaults. */
bool resolve_options(const convgen_layer *layer, const convgen_options *given, const char *default_target,
                     struct options *options, convgen_error *error);

/* Whether this machine and this compiler can make and run a kernel with these options. */
bool check_request(const convgen_layer *layer, const struct options *options, convgen_compiler compiler,
                   convgen_error *error);

/* convgen_compile(), with somewhere for the warnings about the plan. */
convgen_kernel *compile_request(const convgen_layer *layer, const convgen_options *given, struct warnings *warnings,
                                convgen_error *error);

/* The options from which the library builds a kernel's program. */
struct options hosted_options(struct options options, convgen_compiler compiler);

/* convgen_compile with resolved options and without that check. */
convgen_kernel *compile_kernel(const convgen_layer *layer, struct options options, convgen_compiler compiler,
                               convgen_error *error);

#endif
