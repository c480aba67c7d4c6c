/* What the stages decided, for people and for programs. */
#ifndef CONVGEN_TOOLS_REPORT_REPORT_H
#define CONVGEN_TOOLS_REPORT_REPORT_H

#include "base/json.h"
#include "front/network/network.h"
#include "program/program.h"

struct cuda_plan;

/* A layer's program, with the layer as its spec has it. A stream's kernel has another geometry, which joins the history
 * and the block. */
struct planned_layer {
    const struct program *program;
    const struct layer *layer;
    const struct schedule *schedule;
    const struct cuda_plan *cuda; /* if not NULL, it stands in for the program and the schedule */
    struct geometry geometry;
    struct warnings warnings;
};

struct planned_layer planned_layer(const struct program *program);

/* In bytes. */
struct layer_needs {
    int64_t packed, baked, state, scratch;
};

struct layer_needs find_needs(const struct planned_layer *planned, const struct options *options);

/* A few lines. They hold none of the user's own text, so they can stand in a comment. */
struct text report_layer_summary(const struct program *program, const struct options *options);
struct text report_network_summary(const struct program *program, const struct options *options);

/* The two halves of a layer's: what it computes, and how. */
void describe_layer(struct text *out, const struct layer *layer, const struct geometry *geometry);
void describe_kernel(struct text *out, const struct planned_layer *planned, const struct options *options);

/* The first half, and then each axis worked out. With an `svg`, the text so far goes into it before each picture. */
struct svg;
void describe_shape(struct text *out, struct svg *svg, const struct layer *layer, const struct geometry *geometry);

/* What `explain` prints. */
struct text report_layer(const struct planned_layer *planned, const struct options *options);
struct text report_layer_svg(const struct planned_layer *planned, const struct options *options);
struct text report_network(const struct program *program, const struct options *options);
struct text report_network_svg(const struct program *program, const struct options *options);
json_t *layer_json(const struct planned_layer *planned, const struct options *options);
/* `warnings` are those from reading it. */
json_t *network_json(const struct program *program, const struct options *options, const struct warnings *warnings);

/* Each spatial axis as JSON, with its sizes and pads alone. */
json_t *axes_json(const struct geometry *geometry);

#endif
