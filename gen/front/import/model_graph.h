/* A model as both decoders give it. All that it holds comes from the file, so nothing about it has been checked.
 *
 *   node:   {"op", "name", "inputs": [names], "outputs": [names], "attributes": {},
 *            "input_quantizations": [one for each input], "quantization": of its output}
 *   tensor: {"name", "shape": [-1 where open], "dtype", "quantization"}, as the file declares it
 *   quantization: {"scale", "zero_point", "axis", "dtype"}, or null
 *
 * An input that is left out has an empty name. A dtype is the name of any type, also of one that convgen lacks. A
 * float attribute is as real_json() gives it, and a tensor attribute is {"dtype", "place" in the tensor table}.
 *
 *   body:   {"nodes", "inputs": [names], "outputs": [names], "defaults": of its attributes}
 *
 * A body is a function, a branch or a part of a loop. Within it, an attribute may be {"ref": one of the caller's}. An
 * ONNX branch is an attribute, and what it reads from outside is among its inputs and its node's. */
#ifndef CONVGEN_FRONT_IMPORT_MODEL_GRAPH_H
#define CONVGEN_FRONT_IMPORT_MODEL_GRAPH_H

#include "front/spec/layer.h"
#include "front/spec/tensor_table.h"

#include <jansson.h>

enum { NO_TENSOR = -1 };

/* Constants may have this many elements in all, and so many more for each byte that is read. */
enum { BASE_ROOM = 1 << 24, ROOM_PER_BYTE = 8 };

struct model_graph {
    enum framework framework;
    int64_t opset;
    bool will_change;  /* it is to be cut, or to have an input bound, so that more of it may fall away */
    bool lacks_folder; /* it came from memory, and `path` is only a name */
    json_t *nodes, *inputs, *outputs;
    json_t *declared;      /* tensors by their names, as far as the file describes them */
    json_t *supplied;      /* {"function", "shape"} for each operator that the user supplies */
    json_t *bodies;        /* ONNX's functions by the "function" of their nodes; TFLite's subgraphs by their numbers */
    json_t *constants;     /* each name with its place in the tensor table, where it has the file's own type */
    const char *signature; /* of a TFLite model: the one to take, or NULL for the default */
    struct tensor_table *tensor_table;
    int64_t room; /* in elements: a small file cannot ask for much memory */
    const char *path;
    struct text *files;     /* that were read beside it */
    json_t *external_files; /* the same as a set, while an ONNX file is decoded */
    struct warnings *warnings;
    convgen_error *error;
};

/* The type that a network has in its place: float32 for all floats, uint8 for bool, and int32 for wider integers.
 * TFLite's int16 stays, since its activations may have that type. */
enum type held_type(const struct model_graph *graph, enum type type);

/* For one of the model's inputs or outputs, which `end` says. */
void warn_of_held_type(const struct model_graph *graph, const char *end, const char *name, enum type type);

double tensor_at(const struct tensor *tensor, int64_t index);

/* Between tensors of one type. The second copies all, and they have as many elements. */
void copy_element(const struct tensor *from, int64_t from_index, struct tensor *to, int64_t to_index);
void copy_values(const struct tensor *from, struct tensor *to);

/* From floats to floats, or from integers to integers. It refuses a value that is out of range. */
bool convert_values(const struct tensor *from, struct tensor *to, convgen_error *error);

/* Gives the numbers of a sparse tensor's elements a place in the table, with zeros between them. `places` has the index
 * of each in C order. */
int add_sparse_tensor(struct model_graph *graph, struct shape shape, const struct tensor *elements,
                      const int64_t *places);

/* Each has its least byte first. */
double decode_element(struct stored_type stored, const uint8_t *bytes);
void decode_elements(const uint8_t *bytes, struct tensor *tensor);

/* Counts work on so many elements against the room, for what takes no place in the tensor table. */
bool use_room(struct model_graph *graph, int64_t elements);

/* Gives the tensor zeros and a place in the tensor table, which it returns; or NO_TENSOR, with the error set. */
int add_tensor(struct model_graph *graph, struct tensor *tensor);

/* These take their JSON. */
bool name_constant(struct model_graph *graph, const char *name, int place);
bool add_to(struct model_graph *graph, json_t *list, json_t *item);
bool set_in(struct model_graph *graph, json_t *object, const char *key, json_t *value);

/* NO_TENSOR if it is no constant. */
int constant_index(const struct model_graph *graph, const char *name);

/* Bytes that are not UTF-8 come out as %XX. `length` stops at a NUL too. */
json_t *name_json(const char *bytes, size_t length);

size_t count_at(const json_t *object, const char *list);

/* Never NULL. */
const char *text_at(const json_t *object, const char *key);
const char *name_at(const json_t *node, const char *list, size_t index);

bool decode_onnx(const struct text *file, struct model_graph *graph);
bool decode_tflite(const struct text *file, struct model_graph *graph);

/* The file holds one tensor, which goes to the tensor table. */
int decode_onnx_tensor(const struct text *file, struct model_graph *graph);

/* If the node is a branch, what its bodies read from outside becomes their inputs, and joins its own. */
bool capture_names(struct model_graph *graph, json_t *node);

/* The nodes that the outputs need, each after those that it reads; or NULL, with the error set. */
json_t *order_nodes(struct model_graph *graph);

#endif
