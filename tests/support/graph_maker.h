/* What the two files that make random graphs share. */
#ifndef CONVGEN_TESTS_SUPPORT_GRAPH_MAKER_H
#define CONVGEN_TESTS_SUPPORT_GRAPH_MAKER_H

#include "graph/build.h"
#include "support/random_graph.h"

enum { MOST_VALUES = 16 };

struct maker {
    struct network *network;
    struct builder b;
    struct dice dice;
    enum type type;
    bool channels_last, has_pictures;
    int rank; /* of every value in the list */
    int values[MOST_VALUES], count;
};

static inline int draw(struct maker *m, int least, int most) {
    return (int)roll(&m->dice, least, most);
}

struct element_type random_type(struct maker *m);
int random_constant(struct maker *m, struct shape shape, struct element_type type);

/* A function, a reduction, a product or an indexing of x. The result has x's rank, and the maker's type. */
int random_operator(struct maker *m, int x);

#endif
