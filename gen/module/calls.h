/* A network's entry points: their parameters, and the calls that they make. */
#ifndef CONVGEN_MODULE_CALLS_H
#define CONVGEN_MODULE_CALLS_H

#include "module/routine.h"

enum tensors_form { AS_PARAMETERS, AS_ARGUMENTS, FROM_ARRAYS };

/* From the first input to the last output. */
struct text list_tensors(const struct program *program, const struct options *options, enum tensors_form form);

/* As "input", or "output1" where there are several. */
struct phrase end_name(const char *kind, int index, int count);

/* Of a store that is baked into the code. Packed weights have a suffix too. */
struct phrase baked_name(const struct options *options, const struct store *store);

/* The user's text, less all that could end a comment or a line. */
struct phrase comment_safe(const char *text);

/* The body of the function that runs every step, or of the one that runs a part of one. */
struct text emit_calls(const struct program *program, const struct options *options, const struct routines *routines,
                       bool in_parts);

#endif
