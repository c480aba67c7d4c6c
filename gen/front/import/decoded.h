/* A model as its file has it, before any size is fixed or any node is converted. */
#ifndef CONVGEN_FRONT_IMPORT_DECODED_H
#define CONVGEN_FRONT_IMPORT_DECODED_H

#include "front/import/model_graph.h"

/* The graph points at the rest, so it must stay where it is. */
struct decoded_model {
    struct model_graph graph;
    struct tensor_table tensor_table;
    struct text files;
    struct warnings warnings;
};

/* As in a model_graph. The path must outlast the model. */
struct decoding {
    const char *path, *signature;
    bool will_change, lacks_folder;
};

bool has_tflite_mark(const struct text *file);

/* Free the result either way. */
bool decode_model(const struct text *file, const struct decoding *decoding, struct decoded_model *model,
                  convgen_error *error);
bool copy_decoded_model(const struct decoded_model *from, struct decoded_model *to, convgen_error *error);
void decoded_model_free(struct decoded_model *model);

/* Among those that are no constants. NULL past the last. */
const json_t *declared_input(const struct decoded_model *model, int index);

#endif
