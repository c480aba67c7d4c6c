/* A stream's state and its entry points. */
#ifndef CONVGEN_MODULE_STREAM_H
#define CONVGEN_MODULE_STREAM_H

#include "kernel/callee.h"

/* What the templates of a stream are filled with, for a layer or a network. */
struct stream_words {
    const char *name, *macro_name;
    const char *tensors, *arguments;
    bool takes_packed;
    const char *resets; /* more statements for `_reset` */
    struct framing framing;
    int64_t state_bytes, joined_bytes;
};

/* Adds a blank line after it. */
void fill_stream(struct text *out, const char *skeleton, const struct stream_words *words);

/* A layer's entry points go around a kernel that computes the history and the block, joined. */
struct text emit_stream(const struct unit *unit);
struct text emit_stream_prototypes(const struct unit *unit);

#endif
