/* A pad before a convolution becomes that one's own padding, also through the reshape with which a converter makes a
 * 1-D layer 2-D. */
#include "base/arith.h"
#include "graph/passes/rewrite.h"

#include <string.h>

/* False if no padding of its own does what the pad does to an input of the shape `given`. */
static bool take_over_padding(struct window *window, const struct pad *pad, const struct shape *given) {
    struct geometry *geometry = &window->geometry;
    for (int index = 0; index < geometry->rank; index++) {
        struct axis *axis = &geometry->axes[index];
        int dimension = index + (window->channels_last ? 1 : 2);
        if (pad->border != BORDER_ZEROS && (axis->before || axis->after)) return false;
        axis->before += pad->before[dimension];
        axis->after += axis->input - given->sizes[dimension] - pad->before[dimension];
        axis->input = geometry->input_shape.sizes[dimension] = given->sizes[dimension];
        if (max64(axis->before, axis->after) > widest_pad(pad->border, axis->input)) return false;
    }
    geometry->border = pad->border;
    geometry->input = dense_strides(given, window->channels_last);
    window->took_pad = true;
    return same_shape(&geometry->input_shape, given);
}

static bool can_take_padding(const struct node *node) {
    const struct geometry *geometry = &node->window.geometry;
    return node->kind == NODE_WINDOW && !node->window.is_dense && geometry->reduction == REDUCE_PRODUCTS &&
           !geometry->transposed && geometry->border == BORDER_ZEROS;
}

/* The pad and its input by the axes of `seen`. False unless that differs from its output only in axes of size 1. */
static bool see_through_reshape(const struct graph *graph, const struct node *pad, struct pad *moved,
                                struct shape *seen) {
    const struct shape *padded = &output_of(graph, pad, 0)->shape;
    int own = 0;
    *moved = (struct pad){.border = pad->pad.border};
    for (int axis = 0; axis < seen->rank; axis++) {
        if (seen->sizes[axis] == 1) continue;
        while (own < padded->rank && padded->sizes[own] == 1) own++;
        if (own == padded->rank || padded->sizes[own] != seen->sizes[axis]) return false;
        moved->before[axis] = pad->pad.before[own];
        seen->sizes[axis] = input_of(graph, pad, 0)->shape.sizes[own++];
    }
    return true;
}

/* `reader` is the window, or the reshape that gives it its input. False if there is no pad to fold. */
static bool fold_one(const struct rewriter *rewriter, struct node *node, struct node *reader) {
    struct node *pad = can_take_padding(node) ? sole_source(rewriter, reader, 0) : NULL;
    struct value *input = &rewriter->graph->values[node->inputs.at[WINDOW_INPUT]];
    struct window window = node->window;
    struct shape given = input->shape;
    struct pad moved;
    if (!pad || pad->kind != NODE_PAD || pad->pad.value != 0 ||
        output_of(rewriter->graph, pad, 0)->element_type.zero_point != window.geometry.quantization.input.zero_point ||
        !see_through_reshape(rewriter->graph, pad, &moved, &given) || !take_over_padding(&window, &moved, &given))
        return false;
    node->window = window;
    input->shape = given;
    reader->inputs.at[0] = pad->inputs.at[0];
    remove_node(pad);
    return true;
}

void fold_pad(const struct rewriter *rewriter, struct node *node) {
    if (!can_take_padding(node)) return;
    (void)fold_one(rewriter, node, node);
    memcpy(node->window.near_axes, node->window.geometry.axes, sizeof node->window.near_axes);
    while (fold_one(rewriter, node, node)) node->window.took_far_pad = true;
    struct node *reshape = sole_source(rewriter, node, WINDOW_INPUT);
    while (reshape && reshape->kind == NODE_RESHAPE && fold_one(rewriter, node, reshape))
        node->window.took_far_pad = true;
}
