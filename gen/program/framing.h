/* A stream's state starts with a block of input and one of output, with which `_push` takes any number of frames. */
#ifndef CONVGEN_PROGRAM_FRAMING_H
#define CONVGEN_PROGRAM_FRAMING_H

#include "graph/graph.h"

struct framing {
    struct shape block, output;
    struct element_type input_element_type, output_element_type;
    int dimension, output_dimension;
};

/* The fewest frames of input that give whole frames of output, and how many those are. */
int64_t frames_in(const struct framing *framing);
int64_t frames_out(const struct framing *framing);

/* In frames of output, where blocks are buffered. */
int64_t framing_latency(const struct framing *framing);

struct framing graph_framing(const struct graph *graph);
int64_t framing_bytes(const struct framing *framing);

/* Of a state in use, whose first word counts them. */
static inline int32_t buffered_frames(const void *state) {
    return *(const int32_t *)state;
}

#endif
