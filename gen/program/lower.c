/* From nodes to steps. Kernels write their channels innermost, whatever the spec's layout, and the steps between them
 * keep the order that they are given. So a tensor changes its order only at the network's ends. */
#include "base/arith.h"
#include "base/array.h"
#include "program/site.h"

struct lowering {
    struct program *program;
    const struct value *values;
    struct site *sites; /* of each value, once it is there */
    int *last_nodes;    /* that need each value, or a view of it */
    int node, value;    /* at hand */
    bool failed;
    convgen_error *error;
};

/* In memory, a scalar is a list of one. */
static const struct shape *shape_of(const struct lowering *lowering, int value) {
    static const struct shape one = {1, {1}};
    return lowering->values[value].shape.rank ? &lowering->values[value].shape : &one;
}

/* After a failure it gives the first store, so that callers need no check. */
static struct site new_site(struct lowering *lowering, int value, struct store store, struct order order) {
    const struct value *own = &lowering->values[value];
    store.bytes = shape_count(&own->shape) * type_bytes(own->element_type.type);
    struct site site = {add_store(lowering->program, store, lowering->error), own->element_type, 0, {0}};
    lowering->failed |= site.store == NO_STORE;
    if (site.store == NO_STORE) site.store = 0;
    set_dense_strides(&site, shape_of(lowering, value), order);
    return site;
}

static struct site arena_site(struct lowering *lowering, int value, struct order order) {
    return new_site(lowering, value, (struct store){STORE_ARENA, .last_node = lowering->last_nodes[value]}, order);
}

static int output_index(const struct lowering *lowering, int value) {
    const struct network *network = lowering->program->network;
    for (int i = 0; i < network->output_count; i++)
        if (network->outputs[i] == value) return i;
    return -1;
}

/* One of the network's outputs is written where the caller wants it, and so in C order. */
static struct site result_site(struct lowering *lowering, struct order order) {
    int value = lowering->value, index = output_index(lowering, value);
    return lowering->sites[value] =
               index < 0 ? arena_site(lowering, value, order)
                         : new_site(lowering, value, (struct store){STORE_OUTPUT, .index = index}, c_order());
}

static struct site site_of(struct lowering *lowering, int value) {
    const struct value *own = &lowering->values[value];
    if (lowering->sites[value].store != NO_STORE) return lowering->sites[value];
    struct order order =
        own->is_history ? with_axis_at(c_order(), 3, lowering->program->network->time_axis, 1) : c_order();
    return lowering->sites[value] =
               new_site(lowering, value,
                        (struct store){own->is_history ? STORE_HISTORY : STORE_CONSTANT, .index = value}, order);
}

static void add_step(struct lowering *lowering, struct step step) {
    struct program *program = lowering->program;
    step.value = lowering->value;
    step.weights = step.scratch = NO_STORE;
    for (int i = 0; i < map_sites(&step.map) && !lowering->failed; i++) {
        struct store *store = &program->stores[step.map.sites[i].store];
        if (store->first_step < 0) store->first_step = program->step_count;
        store->last_step = program->step_count;
    }
    if (!lowering->failed && APPEND(program->steps, program->step_count, step)) return;
    if (!lowering->failed) error_set(lowering->error, "out of memory");
    lowering->failed = true;
    free(step.kernel);
}

static void add_map(struct lowering *lowering, struct map map) {
    simplify_map(&map);
    add_step(lowering, (struct step){.kind = STEP_MAP, .map = map});
}

/* The bytes stay as they are, whatever the two sites say that they stand for. */
static void add_copy(struct lowering *lowering, struct site to, struct site from, const struct shape *shape) {
    from.element_type = to.element_type;
    add_map(lowering, (struct map){.op = MAP_UNARY, .loops = *shape, .sites = {to, from}});
}

/* The value with nothing between its elements, in this order: where it is, or else a copy for the node at hand. */
static struct site arranged(struct lowering *lowering, int value, struct order order) {
    struct site site = site_of(lowering, value);
    if (is_dense(&site, shape_of(lowering, value), order)) {
        set_dense_strides(&site, shape_of(lowering, value), order);
        return site;
    }
    struct site copy = new_site(lowering, value, (struct store){STORE_ARENA, .last_node = lowering->node}, order);
    add_copy(lowering, copy, site, shape_of(lowering, value));
    return copy;
}

/* Whether the result may overwrite this input, element by element, while it also reads `other`. */
static bool can_overwrite(const struct lowering *lowering, int value, struct order order, const struct site *other) {
    const struct site *site = &lowering->sites[value];
    const struct store *store = &lowering->program->stores[site->store];
    const struct shape *shape = shape_of(lowering, lowering->value);
    return store->kind == STORE_ARENA && store->last_node == lowering->node &&
           output_index(lowering, lowering->value) < 0 && same_shape(shape_of(lowering, value), shape) &&
           site->element_type.type == lowering->values[lowering->value].element_type.type &&
           is_dense(site, shape, order) && (!other || other->store != site->store);
}

static struct site overwrite(struct lowering *lowering, int value) {
    struct site site = lowering->sites[value];
    site.element_type = lowering->values[lowering->value].element_type;
    lowering->program->stores[site.store].last_node = lowering->last_nodes[lowering->value];
    return lowering->sites[lowering->value] = site;
}

/* That of the first input that is neither a constant nor broadcast. */
static struct order order_for_result(struct lowering *lowering, const struct node *node) {
    for (int i = 0; i < node->input_count; i++) {
        struct site site = site_of(lowering, node->inputs[i]);
        const struct value *input = &lowering->values[node->inputs[i]];
        bool leads = !is_elementwise(node) || same_shape(&input->shape, shape_of(lowering, node->output));
        if (leads && !input->constant) return order_of(&site, &input->shape);
    }
    return c_order();
}

static void lower_elementwise(struct lowering *lowering, const struct node *node) {
    static const enum map_op ops[] = {[NODE_ADD] = MAP_ADD, [NODE_SUB] = MAP_SUB,     [NODE_MUL] = MAP_MUL,
                                      [NODE_DIV] = MAP_DIV, [NODE_PRELU] = MAP_PRELU, [NODE_ACTIVATE] = MAP_UNARY};
    const struct shape *shape = shape_of(lowering, node->output);
    struct order order = order_for_result(lowering, node);
    struct map map = {.op = ops[node->kind],
                      .loops = *shape,
                      .sites = {{.store = NO_STORE}},
                      .activation = node->activation,
                      .rounding = node->rounding};
    for (int i = 0; i < node->input_count; i++)
        map.sites[MAP_FIRST + i] =
            broadcast_site(site_of(lowering, node->inputs[i]), shape_of(lowering, node->inputs[i]), shape);
    for (int i = 0; i < node->input_count && map.sites[MAP_OUTPUT].store == NO_STORE; i++)
        if (can_overwrite(lowering, node->inputs[i], order, node->input_count > 1 ? &map.sites[MAP_SECOND - i] : NULL))
            map.sites[MAP_OUTPUT] = overwrite(lowering, node->inputs[i]);
    if (map.sites[MAP_OUTPUT].store == NO_STORE) map.sites[MAP_OUTPUT] = result_site(lowering, order);
    add_map(lowering, map);
}

static struct tensor_strides kernel_strides(const struct layer *layer, const struct site *site) {
    struct tensor_strides strides = {site->strides[0], site->strides[channel_dimension(layer)], {0}};
    for (int axis = 0; axis < layer->rank; axis++)
        strides.spatial[axis] = site->strides[spatial_dimension(layer, axis)];
    return strides;
}

/* A kernel reads planes as they are. It adds a second input by writing over that, if nothing else needs it. */
static void site_kernel(struct lowering *lowering, const struct node *node, struct step *step) {
    const struct layer *layer = node->layer;
    struct geometry *geometry = &step->kernel->geometry;
    int rank = layer->rank + 2, channel = channel_dimension(layer);
    struct order last = with_axis_at(c_order(), rank, channel, rank - 1),
                 first = with_axis_at(c_order(), rank, channel, 1);
    struct site given = site_of(lowering, node->inputs[0]), *sites = step->map.sites;
    bool has_planes = !is_dense(&given, shape_of(lowering, node->inputs[0]), last) &&
                      is_dense(&given, shape_of(lowering, node->inputs[0]), first);
    sites[MAP_FIRST] = arranged(lowering, node->inputs[0], has_planes ? first : last);
    if (node->input_count > 1) (void)site_of(lowering, node->inputs[1]);
    geometry->accumulates = node->input_count > 1 && can_overwrite(lowering, node->inputs[1], last, &sites[MAP_FIRST]);
    if (geometry->accumulates) {
        geometry->activation = node->activation;
        sites[MAP_OUTPUT] = overwrite(lowering, node->inputs[1]);
        set_dense_strides(&sites[MAP_OUTPUT], shape_of(lowering, node->output), last);
    } else {
        sites[MAP_OUTPUT] = result_site(lowering, has_planes && layer->groups == layer->in_channels ? first : last);
    }
    geometry->input = kernel_strides(layer, &sites[MAP_FIRST]);
    geometry->output = kernel_strides(layer, &sites[MAP_OUTPUT]);
}

static void lower_kernel(struct lowering *lowering, const struct node *node) {
    struct step step = {.kind = STEP_KERNEL, .map = {.op = MAP_UNARY}, .kernel = calloc(1, sizeof *step.kernel)};
    if (!(step.kernel ? node_geometry(node, &step.kernel->geometry, lowering->error)
                      : OUT_OF_MEMORY(lowering->error))) {
        lowering->failed = true;
        free(step.kernel);
        return;
    }
    step.kernel->layer = node->layer;
    step.kernel->weights = node->weights;
    if (node->is_dense) {
        step.map.sites[MAP_FIRST] = arranged(lowering, node->inputs[0], c_order());
        step.map.sites[MAP_OUTPUT] = result_site(lowering, c_order());
    } else {
        site_kernel(lowering, node, &step);
    }
    bool adds_later = node->input_count > 1 && !step.kernel->geometry.accumulates;
    struct site sums = step.map.sites[MAP_OUTPUT];
    add_step(lowering, step);
    if (adds_later)
        add_map(lowering, (struct map){.op = MAP_ADD,
                                       .loops = *shape_of(lowering, node->output),
                                       .sites = {sums, sums, site_of(lowering, node->inputs[1])},
                                       .activation = node->activation});
}

static void lower_softmax(struct lowering *lowering, const struct node *node) {
    const struct shape *shape = shape_of(lowering, node->output);
    struct order order = with_axis_at(order_for_result(lowering, node), shape->rank, node->axis, shape->rank - 1);
    struct map map = {.op = MAP_UNARY, .number = node->number};
    map.loops = (struct shape){2, {shape_count(shape) / shape->sizes[node->axis], shape->sizes[node->axis]}};
    map.sites[MAP_FIRST] = arranged(lowering, node->inputs[0], order);
    set_dense_strides(&map.sites[MAP_OUTPUT], shape, order);
    bool is_in_c_order = is_dense(&map.sites[MAP_OUTPUT], shape, c_order());
    map.sites[MAP_OUTPUT] = is_in_c_order ? result_site(lowering, order) : arena_site(lowering, node->output, order);
    lowering->sites[node->output] = map.sites[MAP_OUTPUT];
    add_step(lowering, (struct step){.kind = STEP_SOFTMAX, .map = map});
}

static void lower_concat(struct lowering *lowering, const struct node *node) {
    struct site to = result_site(lowering, order_for_result(lowering, node));
    for (int i = 0; i < node->input_count; i++) {
        const struct shape *piece = shape_of(lowering, node->inputs[i]);
        add_copy(lowering, to, site_of(lowering, node->inputs[i]), piece);
        to.offset += piece->sizes[node->axis] * to.strides[node->axis];
    }
}

static void lower_resampling(struct lowering *lowering, const struct node *node) {
    struct site from = site_of(lowering, node->inputs[0]), to = result_site(lowering, order_for_result(lowering, node));
    from.element_type = to.element_type;
    struct map map = {.op = node->shares ? MAP_BLEND : MAP_UNARY,
                      .loops = *shape_of(lowering, node->output),
                      .sites = {to, from, from},
                      .shares = node->shares};
    for (int axis = 0; axis < map.loops.rank; axis++) map.tables[MAP_FIRST][axis] = node->sources[axis];
    map.tables[MAP_SECOND][node->axis] = node->next_sources;
    add_map(lowering, map);
}

static void lower_filled_pad(struct lowering *lowering, const struct node *node) {
    const struct shape *shape = shape_of(lowering, node->output);
    struct site to = result_site(lowering, order_for_result(lowering, node));
    add_map(lowering, (struct map){.op = MAP_FILL, .loops = *shape, .sites = {to}, .number = node->number});
    for (int axis = 0; axis < shape->rank; axis++) to.offset += node->starts[axis] * to.strides[axis];
    add_copy(lowering, to, site_of(lowering, node->inputs[0]), shape_of(lowering, node->inputs[0]));
}

static void lower_view(struct lowering *lowering, const struct node *node) {
    const struct shape *from = shape_of(lowering, node->inputs[0]), *to = shape_of(lowering, node->output);
    struct site given = site_of(lowering, node->inputs[0]), site = given;
    for (int axis = 0; axis < to->rank && node->kind != NODE_RESHAPE; axis++) {
        site.offset += node->starts[axis] * given.strides[axis];
        site.strides[axis] = node->kind == NODE_SLICE
                                 ? given.strides[axis] * (to->sizes[axis] > 1 ? node->steps[axis] : 1)
                                 : given.strides[node->order[axis]];
    }
    if (node->kind == NODE_RESHAPE && !reshape_site(&site, from, to)) {
        struct site copy = site = result_site(lowering, c_order());
        set_dense_strides(&copy, from, c_order());
        add_copy(lowering, copy, given, from);
    }
    site.element_type = lowering->values[node->output].element_type;
    lowering->sites[node->output] = site;
}

static void lower_node(struct lowering *lowering, const struct node *node) {
    lowering->value = node->kind == NODE_REMEMBER ? node->inputs[1] : node->output;
    switch (node->kind) {
    case NODE_GONE: break;
    case NODE_KERNEL: lower_kernel(lowering, node); break;
    case NODE_SOFTMAX: lower_softmax(lowering, node); break;
    case NODE_CONCAT: lower_concat(lowering, node); break;
    case NODE_PAD: (node->border == BORDER_ZEROS ? lower_filled_pad : lower_resampling)(lowering, node); break;
    case NODE_RESAMPLE: lower_resampling(lowering, node); break;
    case NODE_REMEMBER:
        add_copy(lowering, site_of(lowering, node->inputs[1]), site_of(lowering, node->inputs[0]),
                 shape_of(lowering, node->inputs[0]));
        break;
    default: (is_view(node) ? lower_view : lower_elementwise)(lowering, node);
    }
}

static void find_last_nodes(const struct network *network, int *last_nodes) {
    for (int i = 0; i < network->output_count; i++) last_nodes[network->outputs[i]] = network->node_count;
    for (int i = network->node_count - 1; i >= 0; i--) {
        const struct node *node = &network->nodes[i];
        for (int j = 0; j < node->input_count; j++)
            last_nodes[node->inputs[j]] =
                (int)max64(last_nodes[node->inputs[j]], is_view(node) ? last_nodes[node->output] : i);
    }
}

/* An output that is a view, an input or another output is not yet where the caller wants it. */
static void copy_out(struct lowering *lowering, int index) {
    int value = lowering->value = lowering->program->network->outputs[index];
    struct site site = site_of(lowering, value);
    const struct store *store = &lowering->program->stores[site.store];
    if (store->kind != STORE_OUTPUT || store->index != index)
        add_copy(lowering, new_site(lowering, value, (struct store){STORE_OUTPUT, .index = index}, c_order()), site,
                 shape_of(lowering, value));
}

bool lower_network(struct program *program, convgen_error *error) {
    const struct network *network = program->network;
    size_t count = (size_t)network->value_count;
    struct lowering lowering = {program, network->values, calloc(count, sizeof(struct site)),
                                calloc(count, sizeof(int)), .error = error};
    lowering.failed = !((lowering.sites && lowering.last_nodes) || OUT_OF_MEMORY(error));
    if (!lowering.failed) find_last_nodes(network, lowering.last_nodes);
    for (size_t i = 0; i < count && !lowering.failed; i++) lowering.sites[i].store = NO_STORE;
    for (int i = 0; i < network->input_count && !lowering.failed; i++)
        lowering.sites[network->inputs[i]] =
            new_site(&lowering, network->inputs[i], (struct store){STORE_INPUT, .index = i}, c_order());
    for (; lowering.node < network->node_count && !lowering.failed; lowering.node++)
        lower_node(&lowering, &network->nodes[lowering.node]);
    for (int i = 0; i < network->output_count && !lowering.failed; i++) copy_out(&lowering, i);
    free(lowering.sites);
    free(lowering.last_nodes);
    return !lowering.failed;
}
