/* Reads a network's spec. An importer feeds it one layer at a time, and so learns each shape as it goes. */
#ifndef CONVGEN_FRONT_NETWORK_READ_H
#define CONVGEN_FRONT_NETWORK_READ_H

#include "front/network/network.h"
#include "front/spec/tensor_table.h"

#include <jansson.h>

struct network_reader {
    struct network *network;
    const char *path; /* its folder is where the spec's own paths start */
    const struct tensor_table *tensor_table;
    json_t *names;     /* of values, each with its index */
    json_t *constants; /* those that came from paths, each with its index */
    json_t *defaults;  /* the keys that layers take from the network */
    json_t *states;    /* [its value, its layer] for each */
    int previous, layers;
    int rounding;       /* which of TFLite's two ways the network takes */
    bool blames_shapes; /* a layer was refused for the sizes of its inputs */
    convgen_error *error;
};

/* The ops that only a network has, apart from the activations. */
enum { MAX_NETWORK_OPS = 128 };
void list_network_ops(struct word words[MAX_NETWORK_OPS + 1]);

bool is_network_spec(json_t *spec);

/* Refuses a spec of one layer whose op only a network can have. */
bool check_layer_op(json_t *spec, convgen_error *error);

/* `head` is the spec, of which this reads all but the layers and the outputs. Close the reader either way. */
bool open_network(struct network_reader *reader, json_t *head);

/* A refusal does not say which layer it is about. */
bool read_network_layer(struct network_reader *reader, json_t *layer);

/* A value that no node makes, for an importer to go on with after a refusal. */
bool add_stand_in(struct network_reader *reader, const char *name, struct shape shape,
                  struct element_type element_type);

/* `names` is a list, or NULL for the last layer. */
bool read_network_outputs(struct network_reader *reader, const json_t *names);
void close_network(struct network_reader *reader);

/* NULL if nothing has that name. */
struct value *find_value(const struct network_reader *reader, const char *name);

/* fold_last_nodes(), for an importer. */
bool fold_from(struct network_reader *reader, int first_node);

/* For a network of so many layers, whose nodes are too many. */
bool refuse_size(size_t layers, convgen_error *error);

/* All of that. `outputs`, if it is not NULL, stands in for the spec's. Free the network either way. The first leaves
 * its reader to be closed. */
bool read_whole_network(struct network_reader *reader, json_t *spec, const json_t *outputs);
bool read_network(json_t *spec, const char *path, const json_t *outputs, struct network *network, convgen_error *error);

#endif
