#include "kernel/winograd/arithmetic.h"

#include "base/arith.h"
#include "cwriter/access.h"
#include "cwriter/activation.h"
#include "kernel/write/epilogue.h"

enum { EVERY_TERM = -1 };

struct transform begin_transform(struct function *function, const struct transform_pass *pass) {
    int sources = variant_points(pass->variant);
    name_registers(function, FOR_VALUES, 0, sources + SPARES);
    name_registers(function, FOR_TEMPORARIES, sources + SPARES, 1);
    return (struct transform){.function = function,
                              .pass = pass,
                              .matrices = variant_matrices(pass->variant),
                              .sources = sources,
                              .results = pass_results(pass),
                              .values = {0, 1, 2, 3, 4, 5, 6, 7},
                              .spares = {sources, sources + 1, sources + 2},
                              .constant = sources + SPARES};
}

static void add_multiple(const struct transform *t, int to, int sum, double factor, int term) {
    if (factor == 1 || factor == -1) {
        compute(t->function, factor > 0 ? V_ADD : V_SUB, to, sum, term);
        return;
    }
    set_constant(t->function, t->constant, (float)factor);
    multiply_add(t->function, to, term, t->constant, sum);
}

static bool has_term(const struct transform *t, const double *factors, int parity, int i) {
    return factors[i] != 0 && t->pass->sources[i] != ABSENT && (parity == EVERY_TERM || i % 2 == parity);
}

/* The sum of the sources times `factors`, or of only the even or the odd ones. Gives the register that has it, which is
 * `to` unless that would take a move. */
static int combine(const struct transform *t, int to, const double *factors, int parity) {
    int first = -1;
    for (int i = 0; i < t->sources; i++)
        if (has_term(t, factors, parity, i) && (first < 0 || factors[i] == 1)) first = i;
    if (first < 0) {
        set_constant(t->function, to, 0);
        return to;
    }
    int sum = factors[first] == 1 ? t->values[first] : to;
    if (sum == to) {
        set_constant(t->function, t->constant, (float)factors[first]);
        compute(t->function, V_MUL, to, t->values[first], t->constant);
    }
    for (int i = 0; i < t->sources; i++) {
        if (i == first || !has_term(t, factors, parity, i)) continue;
        add_multiple(t, to, sum, factors[i], t->values[i]);
        sum = to;
    }
    return sum;
}

static void load_lanes(const struct transform *t, int to, const struct address *address, int64_t offset) {
    struct access access = strided_access(offset, 1, t->lanes);
    load(t->function, to, address, &access);
}

static void store_result(const struct transform *t, int from, int index) {
    store(t->function, from, &t->to, t->pass->results[index], 1, t->lanes);
}

/* The rows of two opposite points differ only in the sign of every other factor, so they share both half sums. */
static void transform_pair(const struct transform *t, int point) {
    const double *row = t->matrices.inputs[point];
    int degree = t->sources - 2;
    double scale = row[degree - 1], scaled[MAX_POINTS];
    for (int i = 0; i < MAX_POINTS; i++) scaled[i] = row[i] / scale;
    int same = combine(t, t->spares[0], row, degree % 2), opposite = combine(t, t->spares[1], scaled, 1 - degree % 2);
    add_multiple(t, t->spares[2], same, scale, opposite);
    store_result(t, t->spares[2], point);
    add_multiple(t, t->spares[0], same, -scale, opposite);
    store_result(t, t->spares[0], point + 1);
}

static void transform_inputs(const struct transform *t) {
    for (int i = 0; i < t->sources; i++)
        if (t->pass->sources[i] != ABSENT) load_lanes(t, i, &t->from, t->pass->sources[i]);
    for (int pair = 0; pair < t->matrices.pairs; pair++) transform_pair(t, 2 * pair);
    for (int point = 2 * t->matrices.pairs; point < t->results; point++)
        store_result(t, combine(t, t->spares[0], t->matrices.inputs[point], EVERY_TERM), point);
}

bool adds_bias(const struct transform *t) {
    return t->pass->kind == PASS_OUTPUTS && t->function->schedule->geometry->has_bias;
}

static bool adds_output(const struct transform *t) {
    return t->pass->kind == PASS_OUTPUTS && accumulates(t->function->schedule->geometry);
}

static int epilogue(const struct transform *t, int sum, int index) {
    if (t->pass->kind != PASS_OUTPUTS) return sum;
    if (adds_bias(t)) {
        compute(t->function, V_ADD, t->spares[0], sum, t->spares[2]);
        sum = t->spares[0];
    }
    if (adds_output(t)) {
        load_lanes(t, t->spares[1], &t->to, t->pass->results[index]);
        emit_accumulation(t->function, t->spares[0], sum, t->spares[1]);
        sum = t->spares[0];
    }
    activate(t->function, sum);
    return sum;
}

/* Even outputs need only the sum of two opposite points, and odd outputs only their difference. Those take the places
 * of the two, so this is an output's factor for what then stands at `point`. */
static double folded_factor(const struct transform *t, int output, int point) {
    if (t->pass->results[output] == ABSENT) return 0;
    if (point >= 2 * t->matrices.pairs) return t->matrices.outputs[output][point];
    return point % 2 == output % 2 ? t->matrices.outputs[output][point - point % 2] : 0;
}

static bool is_needed(const struct transform *t, int point) {
    for (int k = 0; k < t->results; k++)
        if (folded_factor(t, k, point) != 0) return true;
    return false;
}

static void fold_pair(struct transform *t, int point) {
    t->values[point + 1] = t->spares[0];
    t->spares[0] = point + 1;
    if (is_needed(t, point + 1)) compute(t->function, V_SUB, t->values[point + 1], point, point + 1);
    if (is_needed(t, point)) compute(t->function, V_ADD, point, point, point + 1);
}

static void transform_products(struct transform *t) {
    for (int point = 0; point < t->sources; point++)
        if (point < 2 * t->matrices.pairs || is_needed(t, point))
            load_lanes(t, point, &t->from, t->pass->sources[point]);
    for (int pair = 0; pair < t->matrices.pairs; pair++) fold_pair(t, 2 * pair);
    if (adds_bias(t)) load_lanes(t, t->spares[2], &t->bias, 0);
    for (int k = 0; k < t->results; k++) {
        if (t->pass->results[k] == ABSENT) continue;
        double factors[MAX_POINTS];
        for (int point = 0; point < MAX_POINTS; point++) factors[point] = folded_factor(t, k, point);
        store_result(t, epilogue(t, combine(t, t->spares[0], factors, EVERY_TERM), k), k);
    }
}

void transform_vector(struct transform t, int64_t channel) {
    t.lanes = min64(t.function->mode->lanes, t.pass->channels - channel);

    /* The last vector overlaps the one before it, unless that one has been overwritten. */
    if (channel > 0 && !t.pass->in_place && !adds_output(&t)) {
        channel -= t.function->mode->lanes - t.lanes;
        t.lanes = t.function->mode->lanes;
    }
    t.from = moved(t.from, channel);
    t.to = moved(t.to, channel);
    t.bias = moved(t.bias, channel);
    begin_paragraph(t.function);
    if (t.pass->kind == PASS_INPUTS)
        transform_inputs(&t);
    else
        transform_products(&t);
}
