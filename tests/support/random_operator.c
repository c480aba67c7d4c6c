/* The blocks of random graphs that have no window. Floats differ a little between the compiled graph and the
 * interpreter, so an op that jumps, such as a comparison, only gets the graph's input and constants, which do not. */
#include "graph/composites/indexing.h"
#include "graph/composites/layers.h"
#include "graph/composites/maths.h"
#include "graph/composites/products.h"
#include "graph/composites/recurrent.h"
#include "graph/composites/reductions.h"
#include "support/graph_maker.h"
#include "support/testing.h"

#include <math.h>

static struct shape shape_of(const struct maker *m, int x) {
    return value_at(&m->b, x).shape;
}

static int any_axis(struct maker *m) {
    return draw(m, 0, m->rank - 1);
}

static unsigned any_axes(struct maker *m) {
    return (unsigned)draw(m, 1, (1 << m->rank) - 1);
}

static int exact_value(const struct maker *m, int x) {
    return m->type == TYPE_FLOAT32 ? m->values[0] : x;
}

/* Each of its axes is that of x, or is broadcast. */
static int constant_beside(struct maker *m, int x, struct element_type type) {
    struct shape shape = shape_of(m, x);
    for (int axis = 0; axis < shape.rank; axis++)
        if (draw(m, 0, 1)) shape.sizes[axis] = 1;
    return random_constant(m, shape, type);
}

static int from_plain(struct maker *m, int x) {
    return build_convert(&m->b, build_cast(&m->b, x, TYPE_FLOAT32), random_type(m));
}

static enum scalar_op any_op(struct maker *m, bool (*fits)(enum scalar_op op)) {
    enum scalar_op op = SCALAR_NONE;
    while (!has_trait(op, IS_SPEC_OP) || !fits(op)) op = (enum scalar_op)draw(m, 0, count_scalar_ops() - 1);
    return op;
}

static bool is_real_function(enum scalar_op op) {
    return scalar_row(op)->real && !has_trait(op, COMPARES);
}

static bool is_comparison(enum scalar_op op) {
    return scalar_row(op)->real && has_trait(op, COMPARES);
}

static bool is_on_integers(enum scalar_op op) {
    return scalar_row(op)->integer && op != SCALAR_POW;
}

/* Within 0.25 to 0.75, or one more than that, where every function is defined. */
static int tamed(struct maker *m, int x, float shift) {
    struct expr e = {0};
    with_real(&e, SCALAR_ADD, shift, clamp_real(&e, 0, 0.25F, 0.75F));
    return build_elementwise(&m->b, &e, x, NO_VALUE, plain_type(TYPE_FLOAT32));
}

static int function(struct maker *m, int x) {
    enum scalar_op op = any_op(m, is_real_function);
    bool jumps = has_trait(op, DIVIDES) || op == find_scalar_op("round");
    int first = tamed(m, jumps ? m->values[0] : x, op == find_scalar_op("acosh") ? 1 : 0);
    return build_op(&m->b, op, first, tamed(m, constant_beside(m, first, random_type(m)), 0.0123F));
}

static int choice(struct maker *m, int x) {
    x = exact_value(m, x);
    struct element_type type = value_at(&m->b, x).element_type;
    int truth = build_op(&m->b, any_op(m, is_comparison), x, constant_beside(m, x, type));
    return draw(m, 0, 3) ? build_where(&m->b, truth, x, constant_beside(m, x, type)) : from_plain(m, truth);
}

static int integer_function(struct maker *m, int x) {
    int whole = build_cast(&m->b, exact_value(m, x), TYPE_INT32),
        other = build_number(&m->b, draw(m, 2, 5), TYPE_INT32);
    if (draw(m, 0, 1)) other = build_op_with(&m->b, SCALAR_SUB, build_reversal(&m->b, whole, any_axis(m)), 1);
    return from_plain(m, build_op(&m->b, any_op(m, is_on_integers), whole, other));
}

static int statistic(struct maker *m, int x) {
    static const enum statistic exact[] = {SUM, MEAN, LARGEST, SMALLEST};
    enum statistic which = m->type == TYPE_FLOAT32 ? (enum statistic)draw(m, SUM, LOG_SUM_EXP) : exact[draw(m, 0, 3)];
    if (which == PRODUCT || which == LOG_OF_SUM) x = tamed(m, x, 0);
    unsigned axes = any_axes(m);
    return build_statistic(&m->b, x, which, axes, random_type(m));
}

static int ranked(struct maker *m, int x) {
    x = exact_value(m, x);
    int axis = any_axis(m), count = draw(m, 0, 1) ? 1 : draw(m, 1, (int)shape_of(m, x).sizes[axis]);
    enum scalar_op op = draw(m, 0, 1) ? SCALAR_LARGER : SCALAR_SMALLER;
    int indices = build_ranking(&m->b, x, axis, count, op, draw(m, 0, 1));
    return draw(m, 0, 1) ? build_element_gather(&m->b, x, indices, axis) : from_plain(m, indices);
}

/* Some are out of range. Half of the time they are computed. */
static int random_indices(struct maker *m, struct shape shape, int64_t length) {
    int32_t *numbers = NULL;
    bool are_computed = draw(m, 0, 1);
    int indices = build_zeros(&m->b, shape, TYPE_INT32, (void **)&numbers);
    for (int64_t i = 0; numbers && i < shape_count(&shape); i++) numbers[i] = draw(m, -(int)length, (int)length - 1);
    if (!are_computed) return indices;
    int largest = build_statistic(&m->b, build_cast(&m->b, m->values[0], TYPE_INT32), LARGEST, (1U << m->rank) - 1,
                                  plain_type(TYPE_INT32));
    largest = build_op_with(&m->b, SCALAR_MIN, build_reshape(&m->b, largest, (struct shape){0}), 2);
    return build_op(&m->b, SCALAR_ADD, indices, largest);
}

static int gathered(struct maker *m, int x) {
    int axis = any_axis(m);
    struct shape shape = {1, {draw(m, 1, 6)}};
    return build_gather(&m->b, x, random_indices(m, shape, shape_of(m, x).sizes[axis]), axis, 0);
}

static int scattered(struct maker *m, int x) {
    static const enum scalar_op ops[] = {SCALAR_NONE, SCALAR_LARGER, SCALAR_ADD};
    int axis = any_axis(m);
    struct shape shape = shape_of(m, x);
    shape.sizes[axis] = draw(m, 1, 3);
    int indices = random_indices(m, shape, shape_of(m, x).sizes[axis]);
    int inputs[] = {x, indices, random_constant(m, shape, value_at(&m->b, x).element_type)};
    return build_element_scatter(&m->b, inputs, axis, ops[draw(m, 0, m->type == TYPE_FLOAT32 ? 2 : 1)]);
}

static int tiled(struct maker *m, int x) {
    int64_t repeats[MAX_RANK];
    for (int axis = 0; axis < MAX_RANK; axis++) repeats[axis] = draw(m, 0, 2) ? 1 : draw(m, 2, 3);
    return build_tiling(&m->b, x, repeats);
}

static int accumulated(struct maker *m, int x) {
    int axis = any_axis(m), manner = draw(m, 0, 3);
    return build_cumulative_sum(&m->b, x, axis, manner & 1, manner & 2);
}

static int normalised(struct maker *m, int x) {
    int kind = draw(m, 0, 4);
    if (kind == 0) return build_log_softmax(&m->b, x, any_axis(m));
    if (kind == 1) return build_response_norm(&m->b, x, &(struct response_norm){1, draw(m, 1, 5), 0.5F, 0.75F, 1});
    struct norm norm = {any_axes(m), 0.25F, kind > 2, NO_VALUE, NO_VALUE};
    if (draw(m, 0, 1)) norm.scale = constant_beside(m, x, random_type(m));
    if (draw(m, 0, 1)) norm.bias = constant_beside(m, x, random_type(m));
    return build_norm(&m->b, x, &norm);
}

static int product(struct maker *m, int x) {
    int squashed = build_op(&m->b, SCALAR_TANH, x, NO_VALUE), turned = build_matrix_transpose(&m->b, squashed);
    if (draw(m, 0, 2) == 0) turned = build_range(&m->b, turned, draw(m, 0, 1), 0, 1);
    return draw(m, 0, 1) ? build_product(&m->b, x, turned) : build_product(&m->b, turned, x);
}

static int recurrence(struct maker *m, int x) {
    struct shape given = shape_of(m, x),
                 frames = {3, {given.sizes[1], given.sizes[0] * given.sizes[2], given.sizes[3]}};
    struct recurrence r = {(enum cell)draw(m, CELL_RNN, CELL_LSTM),
                           2,
                           {0, 1, 2, 3},
                           .recurrent_bias = NO_VALUE,
                           .peepholes = NO_VALUE,
                           .activation = {.op = SCALAR_TANH},
                           .cell_limit = INFINITY};
    int64_t columns = r.units * count_gates(r.cell);
    r.is_reversed = draw(m, 0, 1);
    r.resets_first = draw(m, 0, 1);
    r.weights = random_constant(m, (struct shape){2, {frames.sizes[2], columns}}, random_type(m));
    r.recurrent_weights = random_constant(m, (struct shape){2, {r.units, columns}}, random_type(m));
    r.bias = random_constant(m, (struct shape){1, {columns}}, random_type(m));
    int y = build_recurrence(&m->b, build_reshape(&m->b, x, frames), &r, &(struct memory){NO_VALUE, NO_VALUE});
    given.sizes[3] = r.units;
    return build_reshape(&m->b, y, given);
}

int random_operator(struct maker *m, int x) {
    enum { EXACT_ON_INTEGERS = 8 };
    static int (*const blocks[])(struct maker *, int) = {choice,   integer_function, statistic,  statistic, ranked,
                                                         gathered, scattered,        tiled,      function,  function,
                                                         function, accumulated,      normalised, product,   recurrence};
    return blocks[draw(m, 0, (m->type == TYPE_FLOAT32 ? LENGTH(blocks) : EXACT_ON_INTEGERS) - 1)](m, x);
}
