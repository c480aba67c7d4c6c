/* Turns each node into steps, on the refs that the layout chose. */
#include "base/array.h"
#include "kernel/direct/scaling.h"
#include "program/passes.h"

struct former {
    struct program *program;
    const struct node *node;
    int value;                       /* that the steps work towards */
    struct shape shape;              /* of that */
    struct tensor_ref to;            /* where it goes */
    const struct tensor_ref *wanted; /* the node's first inputs */
    bool splits_averages, failed;
};

static struct tensor_ref input_ref(const struct former *former, int input) {
    return former->program->value_refs[former->node->inputs.at[input]];
}

static struct shape input_shape(const struct former *former, int input) {
    return stored_shape(former->program, former->node->inputs.at[input]);
}

static void add_step(struct former *former, struct step step) {
    step.value = former->value;
    step.weights = step.scratch = NO_BUFFER;
    step.group = NO_GROUP;
    if (!former->failed && APPEND(former->program->steps, former->program->step_count, step)) return;
    former->failed = true;
    free(step.kernel);
}

static void add_map(struct former *former, struct map map, struct step_refs refs) {
    simplify_map(&map, &refs);
    add_step(former, (struct step){&map_step, .refs = refs, .map = map});
}

/* The bytes stay as they are, whatever the two refs say that they stand for. */
static void add_copy(struct former *former, struct tensor_ref to, struct tensor_ref from, struct shape shape) {
    from.element_type = to.element_type;
    add_map(former, (struct map){.loops = shape}, (struct step_refs){2, {to, from}});
}

static struct tensor_strides kernel_strides(const struct window *window, const struct tensor_ref *ref) {
    int rank = window->geometry.rank;
    struct tensor_strides strides = {ref->strides[0], ref->strides[window->channels_last ? rank + 1 : 1], {0}};
    for (int axis = 0; axis < rank; axis++)
        strides.spatial[axis] = ref->strides[axis + (window->channels_last ? 1 : 2)];
    return strides;
}

/* With few channels most lanes of a kernel's sums may be idle. A long activation is then cheaper on full vectors. */
static bool wastes_activation(const struct program *program, const struct geometry *geometry) {
    enum { LONG_ACTIVATION = 24 };
    return !program->graph->is_layer && !is_integer(&geometry->quantization) &&
           geometry->groups * geometry->group_outputs * QUAD <= program->machine.isa->floats->lanes &&
           count_expanded_terms(&geometry->epilogue) >= LONG_ACTIVATION;
}

static bool is_global_average(const struct geometry *geometry) {
    for (const struct axis *axis = geometry->axes; axis < geometry->axes + geometry->rank; axis++)
        if (axis->kernel != axis->input || axis->output != 1 || axis->before != 0) return false;
    return geometry->reduction == REDUCE_AVERAGE && geometry->batch == 1 && geometry->groups > 1;
}

/* From the sum of so many stored values. */
static struct expr average_expr(const struct geometry *geometry, int64_t count) {
    struct expr e = {0};
    if (!is_integer(&geometry->quantization)) {
        int average = binary(&e, SCALAR_DIV, 0, real_constant(&e, (float)count));
        e.result = substitute(&e, &geometry->epilogue, (const int[MAX_OPERANDS]){average});
        return e;
    }
    struct reciprocal reciprocal = reciprocal_of(count);
    e = integer_expr(STORED_VALUES);
    int x = with_integer(&e, SCALAR_MUL, 0, AVERAGE_FACTOR), multiplier = integer_constant(&e, reciprocal.away);
    x = ternary(&e, SCALAR_RESCALE, x, multiplier, integer_constant(&e, 32 + reciprocal.shift));
    x = with_integer(&e, SCALAR_LARGER, x, geometry->output_bounds.least);
    with_integer(&e, SCALAR_SMALLER, x, geometry->output_bounds.most);
    return e;
}

/* As a sum and a division, a global average can take its rows one by one, and so end a group. False if it stays whole.
 */
static bool split_average(struct former *former) {
    const struct window *window = &former->node->window;
    const struct geometry *geometry = &window->geometry;
    bool has_integers = is_integer(&geometry->quantization);
    struct shape given = input_shape(former, WINDOW_INPUT);
    int channel = window->channels_last ? given.rank - 1 : 1;
    if (!former->splits_averages || !is_global_average(geometry) || accumulates(geometry) ||
        (has_integers && geometry->quantization.rounding == ROUNDING_EVEN) ||
        !is_contiguous(former->wanted, &given, with_axis_at(c_order(), given.rank, channel, given.rank - 1)))
        return false;
    struct lines lines = {LINES_REDUCE, 1, shape_count(&given) / geometry->groups, geometry->groups, .op = SCALAR_ADD};
    struct buffer buffer = {BUFFER_ARENA, .bytes = geometry->groups * (int64_t)sizeof(int32_t)};
    struct tensor_ref sums = {.element_type = plain_type(has_integers ? TYPE_INT32 : TYPE_FLOAT32)};
    sums.buffer = add_buffer(former->program, buffer, &(convgen_error){0});
    former->failed |= sums.buffer == NO_BUFFER;
    set_dense_strides(&sums, &former->shape, c_order());
    add_step(former, (struct step){&lines_step, .refs = {2, {sums, *former->wanted}}, .lines = lines});
    add_map(former, (struct map){average_expr(geometry, lines.length), .loops = former->shape},
            (struct step_refs){2, {former->to, sums}});
    return true;
}

/* An epilogue with an addend starts as a map of its own, on the sums. group_steps() joins the two where it can. */
static void form_window(struct former *former) {
    const struct window *window = &former->node->window;
    bool has_addend = former->node->inputs.at[WINDOW_ADDEND] != NO_VALUE;
    if (split_average(former)) return;
    struct kernel *kernel = calloc(1, sizeof *kernel);
    former->failed |= !kernel;
    if (!kernel) return;
    kernel->node = former->node;
    kernel->geometry = window->geometry;
    if (!window->is_dense && !former->program->graph->is_layer) {
        kernel->geometry.input = kernel_strides(window, former->wanted);
        kernel->geometry.output = kernel_strides(window, &former->to);
    }
    bool has_map = has_addend || wastes_activation(former->program, &window->geometry);
    if (has_map) set_activation(&kernel->geometry, &(struct activation){0}, ROUNDING_EVEN);
    add_step(former, (struct step){&kernel_step, .refs = {2, {former->to, *former->wanted}}, .kernel = kernel});
    struct step_refs refs = {REF_SECOND, {former->to, former->to}};
    if (has_addend) refs.at[refs.count++] = input_ref(former, WINDOW_ADDEND);
    if (has_map) add_map(former, (struct map){window->geometry.epilogue, .loops = former->shape}, refs);
}

static void form_elementwise(struct former *former) {
    const struct node *node = former->node;
    struct step_refs refs = {1 + node->inputs.count, {former->to}};
    for (int i = 0; i < node->inputs.count; i++) {
        struct shape own = input_shape(former, i);
        refs.at[REF_FIRST + i] = broadcast_ref(input_ref(former, i), &own, &former->shape);
    }
    add_map(former, (struct map){node->elementwise.expr, node->elementwise.rounding, .loops = former->shape}, refs);
}

static void form_look_up(struct former *former) {
    add_map(former, (struct map){.loops = former->shape, .results = former->node->results},
            (struct step_refs){2, {former->to, input_ref(former, 0)}});
}

static void form_softmax(struct former *former) {
    int64_t length = former->shape.sizes[former->node->softmax.axis];
    struct softmax_rows rows = {shape_count(&former->shape) / length, length, former->node->softmax.beta,
                                former->node->softmax.rounding};
    add_step(former, (struct step){&softmax_step, .refs = {2, {former->to, *former->wanted}}, .softmax = rows});
}

static void form_reduction(struct former *former) {
    const struct reduce *reduce = &former->node->reduce;
    struct shape given = input_shape(former, 0);
    int64_t outputs = shape_count(&former->shape);
    struct lines lines = {LINES_REDUCE, .length = shape_count(&given) / outputs, .inner = outputs, .op = reduce->op,
                          .squares = reduce->squares};
    for (int axis = 0; axis < given.rank; axis++)
        if (reduce->axes >> axis & 1) lines.inner = min64(lines.inner, former->wanted->strides[axis]);
    lines.outer = outputs / lines.inner;
    add_step(former, (struct step){&lines_step, .refs = {2, {former->to, *former->wanted}}, .lines = lines});
}

static void form_lines(struct former *former) {
    struct step_refs refs = {1, {former->to}};
    bool copies = former->node->lines.kind == LINES_SCATTER;
    if (copies) add_copy(former, former->to, *former->wanted, former->shape);
    for (int i = copies; i < former->node->inputs.count; i++) refs.at[refs.count++] = former->wanted[i];
    add_step(former, (struct step){&lines_step, .refs = refs, .lines = former->node->lines});
}

static void form_external(struct former *former) {
    struct step_refs refs = {1, {former->to}};
    for (int i = 0; i < former->node->inputs.count; i++) refs.at[refs.count++] = former->wanted[i];
    add_step(former, (struct step){&external_step, .refs = refs, .function = former->node->function.text});
}

static void form_matmul(struct former *former) {
    struct shape left = input_shape(former, 0), right = input_shape(former, 1), batch = former->shape;
    struct step_refs refs = {3,
                             {former->to, broadcast_ref(former->wanted[0], &left, &batch),
                              broadcast_ref(former->wanted[1], &right, &batch)}};
    batch.rank -= 2;
    struct matmul matmul = {batch, batch.sizes[batch.rank], left.sizes[left.rank - 1], batch.sizes[batch.rank + 1]};
    simplify_matmul(&matmul, &refs);
    add_step(former, (struct step){&matmul_step, .refs = refs, .matmul = matmul});
}

/* Frames move towards the start of their own buffer. One part does it all, in pieces that do not overlap. */
static void add_shift(struct former *former, struct tensor_ref from, int64_t frames) {
    struct tensor_ref to = former->to;
    int64_t frame = to.strides[former->node->axis], line = frame * former->shape.sizes[former->node->axis];
    int64_t piece = gcd64(frames * frame, from.offset - to.offset);
    const int64_t strides[MAX_RANK] = {0, line, piece, 1};
    memcpy(to.strides, strides, sizeof strides);
    memcpy(from.strides, strides, sizeof strides);
    struct map map = {.loops = {4, {1, shape_count(&former->shape) / line, frames * frame / piece, piece}}};
    add_step(former, (struct step){&map_step, .refs = {2, {to, from}}, .map = map});
}

static void form_concat(struct former *former) {
    struct tensor_ref to = former->to;
    for (int i = 0; i < former->node->inputs.count; i++) {
        struct tensor_ref from = input_ref(former, i);
        struct shape shape = input_shape(former, i);
        if (former->node->rolls && i == 0)
            add_shift(former, from, shape.sizes[former->node->axis]);
        else if (!same_place(&to, &from, &shape))
            add_copy(former, to, from, shape);
        to.offset += shape.sizes[former->node->axis] * to.strides[former->node->axis];
    }
}

static void form_resampling(struct former *former) {
    const struct index_tables *tables = &former->node->tables;
    struct tensor_ref from = *former->wanted;
    struct map map = {.loops = former->shape, .shares = tables->shares};
    if (tables->shares)
        map.expr = former->node->blend;
    else
        from.element_type = former->to.element_type;
    for (int axis = 0; axis < map.loops.rank; axis++) map.tables[REF_FIRST][axis] = tables->sources[axis];
    map.tables[REF_SECOND][tables->axis] = tables->next_sources;
    add_map(former, map, (struct step_refs){tables->shares ? 3 : 2, {former->to, from, from}});
}

static void add_fill(struct former *former, struct tensor_ref to, struct shape shape) {
    struct map fill = {.rounding = ROUNDING_EVEN, .loops = shape};
    real_constant(&fill.expr, former->node->pad.value);
    if (shape_count(&shape) > 0) add_map(former, fill, (struct step_refs){1, {to}});
}

/* One that adds to one end of one axis, as for a residual's channels, fills only that. */
static void fill_padding(struct former *former) {
    struct shape given = input_shape(former, 0), part = former->shape;
    struct tensor_ref to = former->to;
    for (int axis = 0; axis < part.rank; axis++) {
        int64_t added = part.sizes[axis] - given.sizes[axis], before = former->node->pad.before[axis];
        bool is_only_axis = shape_count(&former->shape) / part.sizes[axis] == shape_count(&given) / given.sizes[axis];
        if (!is_only_axis || (before != 0 && before != added)) continue;
        to.offset += before ? 0 : given.sizes[axis] * to.strides[axis];
        part.sizes[axis] = added;
        break;
    }
    add_fill(former, to, part);
}

static void form_pad(struct former *former) {
    const struct pad *pad = &former->node->pad;
    if (pad->border != BORDER_ZEROS) {
        form_resampling(former);
        return;
    }
    struct tensor_ref inside = former->to;
    fill_padding(former);
    for (int axis = 0; axis < former->shape.rank; axis++) inside.offset += pad->before[axis] * inside.strides[axis];
    add_copy(former, inside, *former->wanted, input_shape(former, 0));
}

static void form_assign(struct former *former) {
    if (!same_place(&former->to, former->wanted, &former->shape))
        add_copy(former, former->to, *former->wanted, former->shape);
}

/* It takes a step only if no strides could show its input in the new shape. */
static void form_reshape(struct former *former) {
    struct shape from = input_shape(former, 0);
    if (former->to.buffer == former->wanted->buffer) return;
    set_dense_strides(&former->to, &from, c_order());
    add_copy(former, former->to, *former->wanted, from);
}

static void form_node(struct former *former, int index) {
    static void (*const formers[NODE_KINDS])(struct former *) = {
        [NODE_WINDOW] = form_window,  [NODE_ELEMENTWISE] = form_elementwise, [NODE_SOFTMAX] = form_softmax,
        [NODE_CONCAT] = form_concat,  [NODE_RESAMPLE] = form_resampling,     [NODE_PAD] = form_pad,
        [NODE_ASSIGN] = form_assign,  [NODE_RESHAPE] = form_reshape,         [NODE_REDUCE] = form_reduction,
        [NODE_LINES] = form_lines,    [NODE_MATMUL] = form_matmul,           [NODE_EXTERNAL] = form_external,
        [NODE_LOOK_UP] = form_look_up};
    const struct program *program = former->program;
    const struct node *node = former->node = &program->graph->nodes[index];
    former->value = node->kind == NODE_ASSIGN ? node->inputs.at[1] : node->outputs.at[0];
    former->shape = stored_shape(program, former->value);
    former->to = program->value_refs[former->value];
    former->wanted = &program->wanted_refs[(size_t)index * MAX_OPERANDS];
    for (int i = 0; i < count_read_inputs(node) && i < MAX_OPERANDS; i++)
        if (former->wanted[i].buffer != input_ref(former, i).buffer)
            add_copy(former, former->wanted[i], input_ref(former, i), input_shape(former, i));
    if (formers[node->kind]) formers[node->kind](former);
}

bool form_steps(struct program *program, const struct options *options, convgen_error *error) {
    const struct graph *graph = program->graph;
    struct former former = {program, .splits_averages = !graph->is_layer && needs_least_ram(options) &&
                                                        may_form_groups(options) && !options->schedule_file};
    for (int i = 0; i < graph->node_count; i++) form_node(&former, i);
    for (int i = 0; i < graph->output_count; i++) {
        struct tensor_ref from = program->value_refs[former.value = graph->outputs[i]];
        if (from.buffer != program->output_refs[i].buffer)
            add_copy(&former, program->output_refs[i], from, stored_shape(program, former.value));
    }
    free(program->value_refs);
    free(program->wanted_refs);
    free(program->homes);
    program->value_refs = program->wanted_refs = NULL;
    program->homes = NULL;
    find_lifetimes(program);
    return !former.failed || OUT_OF_MEMORY(error);
}
