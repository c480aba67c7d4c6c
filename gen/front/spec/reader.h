/* What the readers of specs share: a spec's values by key, and readers for the kinds of value that recur. */
#ifndef CONVGEN_FRONT_SPEC_READER_H
#define CONVGEN_FRONT_SPEC_READER_H

#include "base/json.h"
#include "front/spec/tensor_table.h"
#include "front/spec/vocabulary.h"

struct reader {
    json_t *values[KEY_COUNT]; /* NULL where a key is absent or null */
    const char *path;
    const struct tensor_table *tensor_table; /* or NULL */
    const struct tensor *given_weights;      /* read already, for the layer to borrow; or NULL */
    struct layer *layer;
    convgen_error *error;
};

/* Refuses unknown keys, and two spellings of one key. */
bool collect_keys(struct reader *reader, json_t *spec);

void blame_key(struct reader *reader, enum key key, const char *format, ...) PRINTF_LIKE(3);

/* Refuses with the key, as the user spelt it, before the message. */
#define REFUSE_KEY(reader, key, ...) (blame_key(reader, key, __VA_ARGS__), false)

/* `value` is the key's value or a part of it. */
bool read_whole_number(struct reader *reader, enum key key, const json_t *value, int64_t least, int64_t *number);
bool read_float(struct reader *reader, enum key key, const json_t *value, float *number);
bool read_float_or_infinity(struct reader *reader, enum key key, const json_t *value, float *number);
bool read_word(struct reader *reader, enum key key, const json_t *value, const struct word *words, int *meaning);

/* These leave the result alone when the key is absent. */
bool read_count(struct reader *reader, enum key key, int64_t *count);
bool read_flag(struct reader *reader, enum key key, bool *flag);
bool read_choice(struct reader *reader, enum key key, const struct word *words, int *meaning);
bool read_per_axis(struct reader *reader, enum key key, int64_t least, int64_t *numbers);

/* Comes before the keys: a later format may well have some that this program does not know. */
bool check_format_version(struct reader *reader, json_t *spec);
bool read_name(struct reader *reader);

/* `path` is where the spec's own paths start; a message lacks it. Free the layer either way. */
bool read_layer(json_t *spec, const char *path, struct layer *layer, convgen_error *error);

/* The whole layer, from the keys that were collected. */
bool read_layer_keys(struct reader *reader);

/* Sets the scale and the zero point of "input" or "output", if `quantization` has them. The storage type must be set.
 */
bool read_scale_of(struct reader *reader, const char *part, struct element_type *element_type);

/* The parts of a layer, each in a file of its own. */
bool read_activation(struct reader *reader);
bool read_padding(struct reader *reader);
bool read_types(struct reader *reader);
bool read_quantization(struct reader *reader);
bool read_weights(struct reader *reader);

/* A .npy path or nested lists. */
bool read_tensor(struct reader *reader, enum key key, enum type type, struct tensor *tensor);

#endif
