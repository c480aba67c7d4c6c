/* The softmax along one axis. */
#include "expr/integer_softmax.h"
#include "graph/op_class.h"

#include <math.h>

/* The elements along the axis. */
struct row {
    const void *input;
    void *output;
    enum type type;
    int64_t start, stride, length;
};

static double entry(const struct row *row, int64_t i) {
    return element_at(row->input, row->type, row->start + i * row->stride);
}

static double largest_of(const struct row *row) {
    double largest = entry(row, 0);
    for (int64_t i = 0; i < row->length; i++) largest = larger(entry(row, i), largest);
    return largest;
}

static void eval_floats(const struct row *row, float beta) {
    double largest = largest_of(row), total = 0;
    for (int64_t i = 0; i < row->length; i++) total += exp((entry(row, i) - largest) * beta);
    for (int64_t i = 0; i < row->length; i++)
        set_element(row->output, row->type, row->start + i * row->stride,
                    exp((entry(row, i) - largest) * beta) / total);
}

static void eval_integers(const struct row *row, const struct integer_softmax *how, const struct element_type *output) {
    double largest = largest_of(row);
    int64_t total = 0;
    for (int64_t i = 0; i < row->length; i++) total += softmax_addend(how, (int)(largest - entry(row, i)));
    for (int64_t i = 0; i < row->length; i++) {
        int64_t share = softmax_share(how, (int)(largest - entry(row, i)), total);
        set_integer_element(row->output, output->type, row->start + i * row->stride,
                            min64(share + output->zero_point, type_most(output->type)));
    }
}

static void eval(const struct graph *graph, const struct node *node, void *const *numbers) {
    const struct value *input = input_of(graph, node, 0), *output = output_of(graph, node, 0);
    struct integer_softmax how =
        integer_softmax(&input->element_type, &output->element_type, node->softmax.beta, node->softmax.rounding);
    struct shape rows = input->shape;
    struct index index = {{0}};
    int axis = node->softmax.axis;
    rows.sizes[axis] = 1;
    do {
        struct row row = {numbers[node->inputs.at[0]],       numbers[node->outputs.at[0]],
                          input->element_type.type,          offset_of(&index, &input->shape),
                          shape_stride(&input->shape, axis), input->shape.sizes[axis]};
        if (is_float_type(row.type))
            eval_floats(&row, node->softmax.beta);
        else
            eval_integers(&row, &how, &output->element_type);
    } while (next_index(&index, &rows));
}

static void print(struct text *out, const struct graph *graph, const struct node *node) {
    (void)graph;
    text_printf(out, "axis %d, beta %s", node->softmax.axis, float_literal(node->softmax.beta).text);
}

static const struct op_class softmax_op = {"softmax", NODE_SOFTMAX, eval, print};

int build_softmax(struct builder *b, int input, struct softmax softmax, struct element_type type) {
    struct value result = {.shape = value_at(b, input).shape, .element_type = type};
    softmax.rounding = b->rounding;
    return build_node(b, &softmax_op, (struct node){.inputs = {1, &input}, .softmax = softmax}, &result, 1);
}
