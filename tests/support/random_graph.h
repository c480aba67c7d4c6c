/* Seeded random graphs, made with the builder. The same dice give the same graph. */
#ifndef CONVGEN_TESTS_SUPPORT_RANDOM_GRAPH_H
#define CONVGEN_TESTS_SUPPORT_RANDOM_GRAPH_H

#include "front/network/network.h"
#include "support/layers.h"

/* Pictures are large enough for strips, and have channels enough for whole vectors. */
enum graph_kind {
    FLOAT_GRAPH,
    INTEGER_GRAPH,
    FLOAT_STREAM,
    INTEGER_STREAM,
    FLOAT_PICTURES,
    INTEGER_PICTURES,
    GRAPH_KINDS
};

/* It has had no pass. The caller frees it. */
void make_random_graph(struct network *network, enum graph_kind kind, struct dice dice);

/* Numbers for a value of any type. The caller frees them. */
void *random_numbers(const struct value *value, struct dice *dice);

#endif
