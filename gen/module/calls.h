/* A module's entry points: their parameters, and the calls that they make. */
#ifndef CONVGEN_MODULE_CALLS_H
#define CONVGEN_MODULE_CALLS_H

#include "module/routine.h"

enum tensors_form { AS_PARAMETERS, AS_WRITABLE, AS_ARGUMENTS, FROM_ARRAYS };

/* From the first input to the last output. */
struct text list_tensors(const struct program *program, const struct options *options, enum tensors_form form);

/* The same for a path of --target auto, which takes packed weights wherever there can be any. */
struct text list_path_tensors(const struct program *program, enum tensors_form form);

/* As "input", or "output1" where there are several. */
struct phrase io_name(const char *kind, int index, int count);

/* Of a buffer that is baked into the code. Packed weights have a suffix too. */
struct phrase baked_name(const struct options *options, const struct buffer *buffer);

/* The user's text, less all that could end a comment or a line. */
struct phrase comment_safe(const char *text);

/* Whether the entry points have a parameter for the packed weights. */
bool takes_packed(const struct program *program, const struct options *options);

enum call_kind {
    CALL_ALL,
    CALL_STEP_PART,  /* a part of the step that the variable `step` names */
    CALL_LAYER_PART, /* a part of the kernel, after all that leads up to it; the state is only read */
    CALL_ADVANCE,    /* all but the kernel */
};

/* The body of a function that calls steps. */
struct text emit_calls(const struct program *program, const struct options *options, const struct routines *routines,
                       enum call_kind kind);

#endif
