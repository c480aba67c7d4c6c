/* The frameworks' rules for one axis, each of which sets `before`, `after` and `output`; and those for integers and
 * streams. */
#ifndef CONVGEN_FRONT_RESOLVE_RULES_H
#define CONVGEN_FRONT_RESOLVE_RULES_H

#include "front/resolve/resolve.h"

struct axis_case {
    const struct layer *layer;
    int index;
    const char *name; /* as "height" */
    struct axis *axis;
    struct warnings *warnings;
    convgen_error *error;
    struct working *working; /* or NULL */
};

bool resolve_forward_axis(const struct axis_case *given);
bool resolve_transposed_axis(const struct axis_case *given);

/* Adds a line to the working, if anyone is watching. Each # stands for the next of the numbers, which are int64_t, and
 * each @ for what a window covers: "kernel", or with dilation "span". */
void show_numbers(const struct axis_case *given, const char *line, const int64_t *numbers);
#define SHOW(given, line, ...) show_numbers(given, line, (const int64_t[]){__VA_ARGS__})

/* Says which side takes the odd unit, if the two differ by one. */
void show_sides(const struct axis_case *given, int64_t before, int64_t after);

bool is_same_padding(enum padding padding);

/* The key that gave the padding, as the user spelt it. */
const char *padding_key(const struct layer *layer);

/* As "kernel 3, stride 2, padding valid". */
struct phrase axis_settings(const struct axis_case *given);

/* These complete a geometry that has its shapes and strides. */
bool resolve_integers(const struct layer *layer, struct geometry *geometry, struct warnings *warnings,
                      convgen_error *error);
bool resolve_stream(const struct layer *layer, struct geometry *geometry, convgen_error *error);

#endif
