/* A model as both decoders give it. All that it holds comes from the file, so nothing about it has been checked.
 *
 *   node:   {"op", "name", "inputs": [names], "outputs": [names], "attributes": {}, "codings": [], "coding"}
 *   input:  {"name", "shape": [-1 where open], "dtype", "coding"}
 *   coding: {"scale", "zero_point", "axis", "dtype"}, for each of a node's inputs and for its output; or null
 *
 * An input that is left out has an empty name. */
#ifndef CONVGEN_IMPORT_GRAPH_H
#define CONVGEN_IMPORT_GRAPH_H

#include "spec/layer.h"
#include "spec/shelf.h"

#include <jansson.h>

enum { NO_TENSOR = -1 };

/* Constants may have this many elements in all, and so many more for each byte that is read. */
enum { BASE_ROOM = 1 << 24, ROOM_PER_BYTE = 8 };

struct graph {
    enum framework framework;
    int64_t opset;
    bool will_change; /* it is to be cut, or to have an input bound, so that more of it may fall away */
    json_t *nodes, *inputs, *outputs;
    json_t *constants; /* each name with its place on the shelf */
    struct shelf *shelf;
    int64_t room; /* in elements: a small file cannot ask for much memory */
    const char *path;
    struct text *files;     /* that were read beside it */
    json_t *external_files; /* the same as a set, while an ONNX file is decoded */
    convgen_error *error;
};

/* Floats become float32. Integers wider than a byte become int32, and saturate. */
enum type held_type(struct stored_type stored);
void set_saturated(struct tensor *tensor, int64_t index, double value);

double tensor_at(const struct tensor *tensor, int64_t index);

/* Into a tensor of the same type and as many elements. */
void copy_values(const struct tensor *from, struct tensor *to);

/* Each has its least byte first. */
double decode_element(struct stored_type stored, const uint8_t *bytes);
void decode_elements(struct stored_type stored, const uint8_t *bytes, struct tensor *tensor);

/* Gives the tensor zeros and a place on the shelf, which it returns; or NO_TENSOR, with the error set. */
int shelve(struct graph *graph, struct tensor *tensor);

/* These take their JSON. */
bool name_constant(struct graph *graph, const char *name, int place);
bool add_to(struct graph *graph, json_t *list, json_t *item);
bool set_in(struct graph *graph, json_t *object, const char *key, json_t *value);

/* NO_TENSOR if it is no constant. */
int constant_place(const struct graph *graph, const char *name);

/* Bytes that are not UTF-8 come out as %XX. `length` stops at a NUL too. */
json_t *name_json(const char *bytes, size_t length);

/* An infinite value saturates, and a NaN gives null. */
json_t *real_json(double value);

size_t count_at(const json_t *object, const char *list);

/* Never NULL. */
const char *text_at(const json_t *object, const char *key);
const char *name_at(const json_t *node, const char *list, size_t index);

bool decode_onnx(const struct text *file, struct graph *graph);
bool decode_tflite(const struct text *file, struct graph *graph);

/* The file holds one tensor, which goes to the shelf. */
int decode_onnx_tensor(const struct text *file, struct graph *graph);

/* The nodes that the outputs need, each after those that it reads; or NULL, with the error set. */
json_t *order_nodes(struct graph *graph);

#endif
