#include "tools/explain/field.h"

#include <math.h>
#include <stdlib.h>

/* Along one axis of the network's input. */
struct reach {
    double extra; /* the field, less one */
    double jump;  /* from one position of the value to the next; 0 if none of its axes runs this way */
    int axis;     /* of the value */
};

struct field {
    struct reach along[MAX_DIMENSIONS];
};

struct survey {
    const struct graph *graph;
    struct field *fields;
    bool is_spatial[MAX_DIMENSIONS];
};

static void take_whole_axis(struct reach *reach, int64_t size) {
    reach->extra += (double)(size - 1) * reach->jump;
    reach->jump = 0;
}

static void slide(struct reach *reach, const struct axis *axis, bool transposed) {
    int64_t common = gcd64(axis->stride, axis->dilation);
    int64_t taps = transposed ? ceil_div(axis->kernel, axis->stride / common) : axis->kernel;
    int64_t spacing = transposed ? axis->dilation / common : axis->dilation;
    reach->extra += (double)((taps - 1) * spacing) * reach->jump;
    reach->jump = transposed ? reach->jump / (double)axis->stride : reach->jump * (double)axis->stride;
}

/* True if the window slides along it. */
static bool pass_window(struct reach *reach, const struct window *window, const struct shape *input) {
    int index = reach->axis - (window->channels_last ? 1 : 2);
    if (reach->axis == (window->channels_last ? input->rank - 1 : 1)) take_whole_axis(reach, input->sizes[reach->axis]);
    if (window->is_dense || index < 0 || index >= window->geometry.rank) return false;
    slide(reach, &window->geometry.axes[index], window->geometry.transposed);
    return true;
}

/* An axis lives on as the one that has as many elements outside it. That follows a pixel shuffle too. */
static void pass_reshape(struct reach *reach, const struct shape *from, const struct shape *to) {
    int64_t size = from->sizes[reach->axis], inner = shape_stride(from, reach->axis - 1);
    for (int axis = 0; axis < to->rank && to->rank > 2; axis++) {
        if (shape_stride(to, axis - 1) != inner || (to->sizes[axis] == 1) != (size == 1)) continue;
        double merged = (double)size / (double)to->sizes[axis];
        reach->extra += larger(0, merged - 1) * reach->jump;
        reach->jump *= merged;
        reach->axis = axis;
        return;
    }
    take_whole_axis(reach, size);
}

static bool pass_node(struct reach *reach, const struct node *node, const struct shape *from, const struct shape *to) {
    int axis = reach->axis;
    if (reach->jump == 0) return false;
    switch (node->kind) {
    case NODE_WINDOW: return pass_window(reach, &node->window, from);
    case NODE_RESHAPE: pass_reshape(reach, from, to); break;
    case NODE_SLICE: reach->jump *= fabs((double)node->slice.steps[axis]); break;
    case NODE_SOFTMAX:
        reach->extra += axis == node->softmax.axis ? (double)(from->sizes[axis] - 1) * reach->jump : 0;
        break;
    case NODE_REDUCE:
        if (node->reduce.axes >> axis & 1) take_whole_axis(reach, from->sizes[axis]);
        break;
    case NODE_EXTERNAL:
    case NODE_LINES:
    case NODE_MATMUL: take_whole_axis(reach, from->sizes[axis]); break;
    case NODE_TRANSPOSE:
        for (reach->axis = 0; node->order[reach->axis] != axis;) reach->axis++;
        break;
    case NODE_RESAMPLE:
        reach->extra += node->tables.shares && axis == node->tables.axis ? reach->jump : 0;
        reach->jump *= (double)from->sizes[axis] / (double)to->sizes[axis];
        break;
    default:
        reach->axis += to->rank - from->rank;
        if (from->sizes[axis] == 1 && to->sizes[reach->axis] > 1 && node->kind == NODE_ELEMENTWISE) reach->jump = 0;
    }
    return false;
}

static void follow_input(struct survey *survey, const struct node *node, int index, int output) {
    const struct value *values = survey->graph->values;
    int input = node->inputs.at[index];
    bool is_added = node->kind == NODE_WINDOW && index > 0;
    if (input == NO_VALUE) return;
    for (int along = 0; along < MAX_DIMENSIONS; along++) {
        struct reach reach = survey->fields[input].along[along], *result = &survey->fields[output].along[along];
        if (!is_added)
            survey->is_spatial[along] |= pass_node(&reach, node, &values[input].shape, &values[output].shape);
        reach.extra = larger(reach.extra, result->extra);
        if (reach.jump >= result->jump) *result = reach;
        result->extra = reach.extra;
    }
}

static struct shape field_shape(const struct survey *survey, const struct field *field) {
    const double largest = 0x1p53, slack = 1e-6;
    struct shape shape = {0};
    for (int along = 0; along < MAX_DIMENSIONS; along++)
        if (survey->is_spatial[along])
            shape.sizes[shape.rank++] = (int64_t)ceil(smaller(field->along[along].extra, largest) - slack) + 1;
    return shape;
}

struct shape *receptive_fields(const struct graph *graph) {
    struct survey survey = {graph, calloc((size_t)graph->value_count, sizeof(struct field)), {false}};
    struct shape *shapes = survey.fields ? calloc((size_t)graph->value_count, sizeof *shapes) : NULL;
    for (int i = 0; shapes && i < graph->input_count; i++)
        for (int axis = 0; axis < graph->values[graph->inputs[i]].shape.rank; axis++)
            survey.fields[graph->inputs[i]].along[axis] = (struct reach){.jump = 1, .axis = axis};
    for (int i = 0; shapes && i < graph->node_count; i++)
        for (int j = 0; j < graph->nodes[i].outputs.count; j++)
            for (int k = 0; k < graph->nodes[i].inputs.count; k++)
                follow_input(&survey, &graph->nodes[i], k, graph->nodes[i].outputs.at[j]);
    for (int i = 0; shapes && i < graph->value_count; i++) shapes[i] = field_shape(&survey, &survey.fields[i]);
    free(survey.fields);
    return shapes;
}
