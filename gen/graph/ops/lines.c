/* The ops of graph/lines.h, apart from the reduction, whose node may have several axes. */
#include "graph/op_class.h"

#include <inttypes.h>
#include <string.h>

/* One line of each of a node's tensors. */
struct line {
    const struct lines *lines;
    enum type type; /* of the first input */
    const void *inputs[MAX_OPERANDS];
    void *output;
    int64_t outer, inner;
};

static int64_t place(const struct line *line, int64_t length, int64_t index) {
    return (line->outer * length + index) * line->lines->inner + line->inner;
}

static double entry(const struct line *line, int64_t index) {
    return element_at(line->inputs[0], line->type, place(line, line->lines->length, index));
}

static int64_t index_at(const struct line *line, int64_t position) {
    const struct lines *lines = line->lines;
    int64_t at = line->outer * outer_index_stride(lines) + position * index_stride(lines);
    int64_t index = ((const int32_t *)line->inputs[1])[at + (lines->has_inner_indices ? line->inner : 0)];
    return index < 0 ? index + lines->length : index;
}

static void scan(const struct line *line) {
    double sum = 0;
    for (int64_t i = 0; i < line->lines->length; i++) {
        sum = i ? combined(line->lines->op, line->type, sum, entry(line, i)) : entry(line, 0);
        set_element(line->output, line->type, place(line, line->lines->length, i), sum);
    }
}

/* Each element's place is the number of those that come before it. */
static void top_k(const struct line *line) {
    const struct lines *lines = line->lines;
    double sign = lines->op == SCALAR_LARGER ? 1 : -1;
    for (int64_t i = 0; i < lines->count; i++) ((int32_t *)line->output)[place(line, lines->count, i)] = 0;
    for (int64_t i = 0; i < lines->length; i++) {
        int64_t rank = 0;
        for (int64_t j = 0; j < lines->length && rank < lines->count; j++)
            rank += entry(line, j) == entry(line, i) ? j != i && (j > i) == lines->prefers_last
                                                     : sign * entry(line, j) > sign * entry(line, i);
        if (rank < lines->count) ((int32_t *)line->output)[place(line, lines->count, rank)] = (int32_t)i;
    }
}

static void gather(const struct line *line) {
    for (int64_t i = 0; i < line->lines->count; i++)
        set_element(line->output, line->type, place(line, line->lines->count, i),
                    entry(line, clamp64(index_at(line, i), 0, line->lines->length - 1)));
}

static void scatter(const struct line *line) {
    const struct lines *lines = line->lines;
    for (int64_t i = 0; i < lines->length; i++)
        set_element(line->output, line->type, place(line, lines->length, i), entry(line, i));
    for (int64_t i = 0; i < lines->count; i++) {
        if (index_at(line, i) < 0 || index_at(line, i) >= lines->length) continue;
        int64_t at = place(line, lines->length, index_at(line, i));
        double update = element_at(line->inputs[2], line->type, place(line, lines->count, i));
        set_element(line->output, line->type, at,
                    combined(lines->op, line->type, element_at(line->output, line->type, at), update));
    }
}

static double area(const double *box) {
    return larger(0, box[2] - box[0]) * larger(0, box[3] - box[1]);
}

static bool overlap(const struct line *line, int64_t first, int64_t second) {
    const float *boxes = (const float *)line->inputs[0] + line->outer * line->lines->length * 4;
    double a[4], b[4], both[4];
    for (int i = 0; i < 4; i++) {
        a[i] = boxes[4 * first + i];
        b[i] = boxes[4 * second + i];
        both[i] = i < 2 ? larger(a[i], b[i]) : smaller(a[i], b[i]);
    }
    return first == second || area(both) > line->lines->most_overlap * (area(a) + area(b) - area(both));
}

static void suppress(const struct line *line) {
    const struct lines *lines = line->lines;
    const float *scores = (const float *)line->inputs[1] + line->outer * lines->length;
    int32_t *chosen = (int32_t *)line->output + line->outer * lines->count;
    for (int64_t n = 0; n < lines->count; n++) {
        chosen[n] = -1;
        for (int32_t i = 0; i < lines->length; i++) {
            bool is_best = scores[i] >= lines->least_score && (chosen[n] < 0 || scores[i] > scores[chosen[n]]);
            for (int64_t j = 0; is_best && j < n; j++) is_best = chosen[j] >= 0 && !overlap(line, i, chosen[j]);
            if (is_best) chosen[n] = i;
        }
    }
}

static void eval(const struct graph *graph, const struct node *node, void *const *numbers) {
    static void (*const evals[])(const struct line *) = {[LINES_SCAN] = scan,
                                                         [LINES_TOP_K] = top_k,
                                                         [LINES_GATHER] = gather,
                                                         [LINES_SCATTER] = scatter,
                                                         [LINES_SUPPRESS] = suppress};
    struct line line = {&node->lines, input_of(graph, node, 0)->element_type.type,
                        .output = numbers[node->outputs.at[0]]};
    for (int i = 0; i < node->inputs.count; i++) line.inputs[i] = numbers[node->inputs.at[i]];
    for (line.outer = 0; line.outer < node->lines.outer; line.outer++)
        for (line.inner = 0; line.inner < node->lines.inner; line.inner++) evals[node->lines.kind](&line);
}

static void print(struct text *out, const struct graph *graph, const struct node *node) {
    const struct lines *lines = &node->lines;
    (void)graph;
    text_printf(out, "%s, %" PRId64 "x%" PRId64 "x%" PRId64, lines_name(lines), lines->outer, lines->length,
                lines->inner);
    if (lines->op != SCALAR_NONE) text_printf(out, ", %s", scalar_name(lines->op));
}

static const struct op_class lines_op = {"lines", NODE_LINES, eval, print};

int build_lines(struct builder *b, struct lines lines, struct ids inputs, struct shape shape) {
    struct value result = {.shape = shape, .element_type = value_at(b, inputs.at[0]).element_type};
    if (lines.kind == LINES_TOP_K || lines.kind == LINES_SUPPRESS)
        result.element_type = (struct element_type){.type = TYPE_INT32};
    return build_node(b, &lines_op, (struct node){.inputs = inputs, .lines = lines}, &result, 1);
}
