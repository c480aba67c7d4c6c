/* The ops that only look at their input in another way. */
#include "graph/op_class.h"

#include <string.h>

static void eval_strided(const struct graph *graph, const struct node *node, void *const *numbers, int output,
                         const struct slice *slice) {
    const struct value *input = input_of(graph, node, 0);
    const struct shape *shape = &output_of(graph, node, output)->shape;
    struct index to = {{0}};
    do {
        struct index from = {{0}};
        for (int axis = 0; axis < shape->rank; axis++)
            from.at[axis] = slice->starts[axis] + to.at[axis] * slice->steps[axis];
        move_element(input, numbers[node->inputs.at[0]], offset_of(&from, &input->shape),
                     numbers[node->outputs.at[output]], offset_of(&to, shape));
    } while (next_index(&to, shape));
}

static void eval_slice(const struct graph *graph, const struct node *node, void *const *numbers) {
    eval_strided(graph, node, numbers, 0, &node->slice);
}

static void print_slice(struct text *out, const struct graph *graph, const struct node *node) {
    struct shape starts = output_of(graph, node, 0)->shape, steps = starts;
    memcpy(starts.sizes, node->slice.starts, sizeof starts.sizes);
    memcpy(steps.sizes, node->slice.steps, sizeof steps.sizes);
    text_printf(out, "from %s, by %s", shape_join(&starts, " ").text, shape_join(&steps, " ").text);
}

static const struct op_class slice_op = {"slice", NODE_SLICE, eval_slice, print_slice};

int build_slice(struct builder *b, int input, struct slice slice, const int64_t *ends) {
    struct shape given = value_at(b, input).shape, shape = given;
    for (int axis = 0; axis < shape.rank; axis++) {
        shape.sizes[axis] = slice_length(given.sizes[axis], &slice.starts[axis], ends[axis], slice.steps[axis]);
        if (shape.sizes[axis] == 0)
            return REFUSE_BUILD_SHAPES(b, "the slice is empty along axis %d of %s", axis, shape_phrase(&given).text);
    }
    return build_like_input(b, &slice_op, (struct node){.slice = slice}, input, shape);
}

static void eval_split(const struct graph *graph, const struct node *node, void *const *numbers) {
    struct slice slice = {.steps = {1, 1, 1, 1, 1, 1, 1, 1}};
    for (int i = 0; i < node->outputs.count; i++) {
        eval_strided(graph, node, numbers, i, &slice);
        slice.starts[node->axis] += output_of(graph, node, i)->shape.sizes[node->axis];
    }
}

static void print_split(struct text *out, const struct graph *graph, const struct node *node) {
    (void)graph;
    text_printf(out, "axis %d", node->axis);
}

static const struct op_class split_op = {"split", NODE_SPLIT, eval_split, print_split};

int build_split(struct builder *b, int input, int axis, int count, const int64_t *sizes) {
    struct value results[MAX_IO];
    if (count > MAX_IO) return refuse_build(b, "a split has at most %d outputs", MAX_IO);
    for (int i = 0; i < count; i++) {
        results[i] = value_at(b, input);
        results[i].shape.sizes[axis] = sizes[i];
    }
    return build_node(b, &split_op, (struct node){.inputs = {1, &input}, .axis = axis}, results, count);
}

static void eval_transpose(const struct graph *graph, const struct node *node, void *const *numbers) {
    const struct value *input = input_of(graph, node, 0);
    const struct shape *shape = &output_of(graph, node, 0)->shape;
    struct index to = {{0}};
    do {
        struct index from = {{0}};
        for (int axis = 0; axis < shape->rank; axis++) from.at[node->order[axis]] = to.at[axis];
        move_element(input, numbers[node->inputs.at[0]], offset_of(&from, &input->shape), numbers[node->outputs.at[0]],
                     offset_of(&to, shape));
    } while (next_index(&to, shape));
}

static void print_transpose(struct text *out, const struct graph *graph, const struct node *node) {
    text_add(out, "order");
    for (int axis = 0; axis < output_of(graph, node, 0)->shape.rank; axis++) text_printf(out, " %d", node->order[axis]);
}

static const struct op_class transpose_op = {"transpose", NODE_TRANSPOSE, eval_transpose, print_transpose};

int build_transpose(struct builder *b, int input, const int *order) {
    struct shape given = value_at(b, input).shape, shape = given;
    struct node node = {0};
    for (int axis = 0; axis < shape.rank; axis++) {
        node.order[axis] = order[axis];
        shape.sizes[axis] = given.sizes[order[axis]];
    }
    return build_like_input(b, &transpose_op, node, input, shape);
}

static void eval_reshape(const struct graph *graph, const struct node *node, void *const *numbers) {
    memcpy(numbers[node->outputs.at[0]], numbers[node->inputs.at[0]], (size_t)value_bytes(output_of(graph, node, 0)));
}

static const struct op_class reshape_op = {"reshape", NODE_RESHAPE, eval_reshape, NULL};

int build_reshape(struct builder *b, int input, struct shape shape) {
    struct shape given = value_at(b, input).shape;
    if (shape_count(&shape) != shape_count(&given))
        return REFUSE_BUILD_SHAPES(b, "%s cannot hold the input, %s", shape_phrase(&shape).text,
                                   shape_phrase(&given).text);
    return same_shape(&shape, &given) ? input : build_like_input(b, &reshape_op, (struct node){0}, input, shape);
}

int build_reinterpret(struct builder *b, int input, struct element_type type) {
    struct value result = {.shape = value_at(b, input).shape, .element_type = type};
    return build_node(b, &reshape_op, (struct node){.inputs = {1, &input}}, &result, 1);
}
