/* A framework as a Python library: what its ops can say, and how they are called. */
#ifndef CONVGEN_TOOLS_TRANSLATE_LIBRARY_H
#define CONVGEN_TOOLS_TRANSLATE_LIBRARY_H

#include "tools/translate/recipe.h"

struct library {
    const char *imports;
    bool (*has_window)(const struct layer *layer);  /* of this rank, with its strides and dilations */
    bool (*has_groups)(const struct layer *layer);  /* asked of convolutions, depthwise ones too */
    bool (*has_padding)(const struct layer *layer); /* with its pool's modes, and its output's size */
    void (*print)(struct text *out, const struct recipe *recipe);
};

extern const struct library onnx_library, torch_library, tensorflow_library, keras_library, tflite_library;

const struct library *library_of(enum framework framework);

/* ---- For their printers ---- */

/* As "[3, 3]", from one value for each spatial axis. */
struct phrase python_list(const struct layer *layer, const int64_t *values);
struct phrase python_float(float value);

/* As "[[0, 0], [1, 2], [1, 2], [0, 0]]": a pair for every dimension. */
struct phrase python_pairs(const struct layer *layer, const int64_t *before, const int64_t *after);

/* What the extra pad holds, if it does not repeat the input. */
const char *pad_value(const struct recipe *recipe);

/* Pads x through NumPy's indices, with a function that takes them along an axis. */
void print_gathered_pad(struct text *out, const struct recipe *recipe, const char *function);

/* A list of the slices of `tensor` that each tap of a pool reads. */
void print_tap_slices(struct text *out, const struct recipe *recipe, const char *tensor);
void print_crop(struct text *out, const struct recipe *recipe);

/* An activation in each framework: ONNX's operator, or NULL if that takes several nodes; and three expressions in y,
 * with a %s for each parameter. */
struct activation_spellings {
    const char *name, *onnx, *torch, *tensorflow, *keras;
};

const struct activation_spellings *spellings_of(const struct activation *activation);
void print_activation(struct text *out, const struct activation *activation, const char *form);

/* A pool's or a convolution's line, with the division if the recipe has one. */
void print_op(struct text *out, const struct recipe *recipe,
              void (*print_call)(struct text *out, const struct recipe *recipe, const char *tensor));

#endif
