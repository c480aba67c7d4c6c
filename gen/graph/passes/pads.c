/* A pad before a convolution becomes that one's own padding. */
#include "graph/passes/rewrite.h"

#include <stddef.h>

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

void fold_pad(const struct rewriter *rewriter, struct node *node) {
    struct node *pad = can_take_padding(node) ? sole_source(rewriter, node, WINDOW_INPUT) : NULL;
    if (!pad || pad->kind != NODE_PAD || pad->pad.value != 0) return;
    struct window window = node->window;
    if (output_of(rewriter->graph, pad, 0)->element_type.zero_point != window.geometry.quantization.input.zero_point ||
        !take_over_padding(&window, &pad->pad, &input_of(rewriter->graph, pad, 0)->shape))
        return;
    node->window = window;
    node->inputs.at[WINDOW_INPUT] = pad->inputs.at[0];
    remove_node(pad);
}
