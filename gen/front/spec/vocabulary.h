/* Every word that a spec may use. */
#ifndef CONVGEN_FRONT_SPEC_VOCABULARY_H
#define CONVGEN_FRONT_SPEC_VOCABULARY_H

#include "base/words.h"
#include "front/spec/layer.h"

extern const struct word key_words[], op_words[], framework_words[], padding_words[], border_words[];
extern const struct word type_words[], rounding_words[];
extern const struct word layout_words[]; /* whether the channels are last */

/* Takes each framework's own name for an op. `rank` is 0 unless the name holds one, as Conv2d does. */
bool recognise_op(const char *text, enum op *op, int *rank);

bool is_onnx_or_own_op(const char *text);

bool key_applies(enum key key, enum op op);

/* The framework as its makers write it. */
const char *framework_title(enum framework framework);

#endif
