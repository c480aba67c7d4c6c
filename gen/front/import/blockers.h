/* What keeps a model from being imported, and how the conversion goes on past it to find the rest.
 *
 * A refused node's outputs are undefined. Where the file gives their types and shapes, stand-ins take their place, and
 * the nodes behind them are converted as usual. Otherwise they are lost, and those nodes are only held to their
 * declarations. Either way all that depends on them is blocked. */
#ifndef CONVGEN_FRONT_IMPORT_BLOCKERS_H
#define CONVGEN_FRONT_IMPORT_BLOCKERS_H

#include "front/import/convert.h"

struct blockers {
    json_t *ends;       /* a sentence for each of the model's inputs and outputs that is refused */
    json_t *operators;  /* {"op", "reason", "nodes": [names]} for each operator and reason */
    json_t *blocked;    /* the set of tensors that depend on a blocker */
    json_t *producers;  /* the node of each tensor that does not */
    json_t *cut;        /* the set of such tensors that blocked nodes read, or that are outputs */
    bool trusts_shapes; /* that the file gives, which --input-shape would outdate */
    bool blames_shapes;
};

struct blockers open_blockers(bool trusts_shapes);
void close_blockers(struct blockers *blockers);
bool has_blockers(const struct blockers *blockers);

/* These are false only if memory runs out. The first two take the reason from the conversion's error. */
bool refuse_input(struct blockers *blockers, const struct conversion *c, const char *name);
bool refuse_node(struct blockers *blockers, const struct conversion *c);

/* For a node that reads a lost tensor, and for one that was converted. */
bool skip_node(struct blockers *blockers, const struct conversion *c);
bool accept_node(struct blockers *blockers, const struct conversion *c);

/* Notes each output that has more axes than a network's may. */
bool check_output_ranks(struct blockers *blockers, const struct conversion *c);

/* The outputs of the largest part of the model that has no blocker. NULL if memory runs out. */
json_t *suggest_cut(struct blockers *blockers, const struct conversion *c);

bool reads_any(const json_t *node, const json_t *names);

#endif
