/* The import stage: a .onnx or .tflite model becomes a network's spec, with its constants in a tensor table.
 *
 * Each format is decoded into one kind of graph (model_graph.h). Its nodes are then converted in order (convert.h):
 * those whose inputs are constants are computed, and the rest become layers. */
#ifndef CONVGEN_FRONT_IMPORT_IMPORT_H
#define CONVGEN_FRONT_IMPORT_IMPORT_H

#include "front/network/network.h"
#include "front/spec/tensor_table.h"

#include <jansson.h>

struct strings {
    int count;
    const char *items[MAX_IO];
};

/* What the command may ask to be told, also of a model that is refused. */
struct model_report {
    struct text refusal; /* the whole of one that lists blockers, for which an error may lack the room */
    json_t *tensors;     /* NULL, or a list that gets {"name", "dtype", "shape", "op", "status"} for each */
    struct warnings warnings;
    bool is_complete; /* every node was seen */
};

/* The values of --input-shape, --constant, --output, --start, --operator and --signature. */
struct model_changes {
    struct strings shapes, constants, cuts, starts, operators;
    const struct tensor *constant_values[MAX_IO]; /* for those that come from no file */
    const char *signature;
    struct stream_request stream;
    struct image_request image;
    unsigned skipped_passes;     /* a bit for each graph pass that is left out */
    bool keeps_spec;             /* once the network has been read from it */
    struct model_report *report; /* or NULL */
};

struct decoded_model;

struct model {
    json_t *spec;
    struct tensor_table tensor_table;
};

bool has_model_name(const char *path);
bool is_model(const struct text *file, const char *path);

/* Whether the path is that of a model, or of a regular file that holds a network's spec. */
bool names_network(const char *path);

/* Whether some of a model's nodes may fall away by them. */
bool changes_nodes(const struct model_changes *changes);

/* It uses the decoded model up, and a refusal goes to that one's error. The network is what the spec gives. Free it and
 * the model either way. */
bool import_model(struct decoded_model *decoded, const struct model_changes *changes, struct model *model,
                  struct network *network);
void model_free(struct model *model);

/* The cuts as a list, or NULL if there are none. */
json_t *cut_names(const struct model_changes *changes);

/* A copy in that type, if a network holds both types alike. */
bool take_tensor(const struct tensor *given, enum type type, struct tensor *tensor, convgen_error *error);

/* load_npy(), or for a name that ends in .pb one of ONNX's tensors. */
bool load_tensor_file(const char *path, enum type type, struct tensor *tensor, convgen_error *error);

#endif
