#include "emit/pass.h"

#include "base/arith.h"
#include "emit/access.h"
#include "emit/activation.h"
#include "emit/unit.h"

enum { SPARES = 3, UNROLLED_VECTORS = 3, EVERY_TERM = -1 };

/* One vector of channels. */
struct transform {
    struct function *function;
    const struct pass *pass;
    struct matrices matrices;
    int sources, results;
    int values[MAX_POINTS], spares[SPARES], constant; /* registers */
    struct place from, to, bias;
    int64_t lanes;
};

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
    for (int pair = 0; pair < t->matrices.pairs; pair++) transform_pair(t, 2 * pair);
    for (int point = 2 * t->matrices.pairs; point < t->results; point++)
        store_result(t, combine(t, t->spares[0], t->matrices.inputs[point], EVERY_TERM), point);
}

static void load_lanes(const struct transform *t, int to, const struct place *place, int64_t offset) {
    struct access access = strided_access(offset, 1, t->lanes);
    load(t->function, to, place, &access);
}

static int finish(const struct transform *t, int sum) {
    if (t->pass->kind != PASS_OUTPUTS) return sum;
    if (t->function->schedule->stencil->geometry->has_bias) {
        compute(t->function, V_ADD, t->spares[0], sum, t->spares[2]);
        sum = t->spares[0];
    }
    activate(t->function, sum);
    return sum;
}

/* Even outputs need only the sum of two opposite points, and odd outputs only their difference. */
static void transform_products(struct transform *t) {
    for (int point = 0; point < 2 * t->matrices.pairs; point += 2) {
        t->values[point + 1] = t->spares[0];
        t->spares[0] = point + 1;
        compute(t->function, V_SUB, t->values[point + 1], point, point + 1);
        compute(t->function, V_ADD, point, point, point + 1);
    }
    if (t->pass->kind == PASS_OUTPUTS && t->function->schedule->stencil->geometry->has_bias)
        load_lanes(t, t->spares[2], &t->bias, 0);
    for (int k = 0; k < t->results; k++) {
        if (t->pass->results[k] == ABSENT) continue;
        double factors[MAX_POINTS];
        for (int point = 0; point < MAX_POINTS; point++) {
            bool paired = point < 2 * t->matrices.pairs;
            factors[point] = paired && point % 2 != k % 2 ? 0 : t->matrices.outputs[k][paired ? point - point % 2 : point];
        }
        store_result(t, finish(t, combine(t, t->spares[0], factors, EVERY_TERM)), k);
    }
}

static void transform_vector(struct transform t, int64_t channel) {
    t.lanes = min64(t.function->target->lanes, t.pass->channels - channel);

    /* The last vector overlaps the one before it, unless that one has been overwritten. */
    if (channel > 0 && !t.pass->in_place) {
        channel -= t.function->target->lanes - t.lanes;
        t.lanes = t.function->target->lanes;
    }
    t.from = moved(t.from, channel);
    t.to = moved(t.to, channel);
    t.bias = moved(t.bias, channel);
    begin_paragraph(t.function);
    for (int i = 0; i < t.sources; i++)
        if (t.pass->sources[i] != ABSENT) load_lanes(&t, i, &t.from, t.pass->sources[i]);
    if (t.pass->kind == PASS_INPUTS)
        transform_inputs(&t);
    else
        transform_products(&t);
}

static bool reads_anything(const struct transform *t) {
    for (int i = 0; i < t->sources; i++)
        if (t->pass->sources[i] != ABSENT) return true;
    return false;
}

static struct transform looped(struct transform t, const struct loop *loop, struct copy_axis axis, int level) {
    static const char *const from_names[] = {"from_line", "from_item", "from"};
    static const char *const to_names[] = {"to_line", "to_item", "to"};
    t.to = bind_pointer(t.function, "float", to_names[level], advanced(t.to, loop, axis.to));
    if (t.pass->in_place)
        t.from = t.to;
    else if (reads_anything(&t))
        t.from = bind_pointer(t.function, "const float", from_names[level], advanced(t.from, loop, axis.from));
    return t;
}

static void transform_channels(const struct transform *line) {
    int64_t lanes = line->function->target->lanes, channels = line->pass->channels;
    int64_t trips = channels > UNROLLED_VECTORS * lanes ? channels / lanes : 0;
    for (struct loop loop = loop_over(line->function, "c", trips); next_trip(&loop);) {
        struct transform t = looped(*line, &loop, (struct copy_axis){trips, lanes, lanes}, PASS_LOOPS);
        if (t.pass->kind == PASS_OUTPUTS && t.function->schedule->stencil->geometry->has_bias)
            t.bias = bind_pointer(t.function, "const float", "b", advanced(t.bias, &loop, lanes));
        transform_vector(t, 0);
    }
    for (int64_t channel = trips * lanes; channel < channels; channel += lanes) transform_vector(*line, channel);
}

static void transform_lines(const struct transform *t, int level) {
    if (level == PASS_LOOPS) {
        transform_channels(t);
        return;
    }
    struct copy_axis axis = t->pass->loops[level];
    for (struct loop loop = loop_over(t->function, level ? "j" : "i", axis.count); next_trip(&loop);) {
        struct transform inner = looped(*t, &loop, axis, level);
        transform_lines(&inner, level + 1);
    }
}

static int result_count(const struct pass *pass) {
    return pass->kind == PASS_INPUTS ? form_points(pass->form) : pass->form.outputs;
}

static struct phrase describe(const struct pass *pass) {
    static const char *const kinds[] = {"inputs to points", "points to sums", "points to finished outputs"};
    int64_t lines = pass->loops[0].count * pass->loops[1].count;
    return phrase("F(%d, %d), %s: %s of %s.", pass->form.outputs, pass->form.taps, kinds[pass->kind],
                  counted(lines, "line").text, counted(pass->channels, "value").text);
}

static struct callee define_pass(struct unit *unit, const struct pass *pass) {
    struct function function = begin_function(unit);
    int sources = form_points(pass->form);
    struct transform transform = {.function = &function,
                                  .pass = pass,
                                  .matrices = form_matrices(pass->form),
                                  .sources = sources,
                                  .results = result_count(pass),
                                  .values = {0, 1, 2, 3, 4, 5, 6, 7},
.spares = {sources, sources + 1, sources + 2},
                                  .constant = sources + SPARES,
                                  .from = place_at(parameter_name(pass->in_place ? PARAMETER_OUTPUT : PARAMETER_INPUT)),
                                  .to = place_at(parameter_name(PARAMETER_OUTPUT)),
                                  .bias = place_at(parameter_name(PARAMETER_BIAS))};
    name_registers(&function, FOR_VALUES, 0, transform.constant);
    name_registers(&function, FOR_TEMPORARIES, transform.constant, 1);
    transform_lines(&transform, 0);
    return define_function(&function, KIND_PASS, describe(pass).text);
}

/* Moves the place to the first offset that is present, so that passes which differ only in where they stand are equal.
 * False if there is none. */
static bool anchor(struct place *place, int64_t *offsets, int count) {
    int64_t first = ABSENT;
    for (int i = 0; i < MAX_POINTS; i++) {
        if (i >= count) offsets[i] = ABSENT;
        if (first == ABSENT) first = offsets[i];
        if (offsets[i] != ABSENT) offsets[i] -= first;
    }
    if (first != ABSENT) *place = moved(*place, first);
    return first != ABSENT;
}

static void join_contiguous_lines(struct pass *pass) {
    for (int level = PASS_LOOPS - 1; level >= 0 && pass->kind != PASS_OUTPUTS; level--) {
        struct copy_axis *loop = &pass->loops[level];
        if (loop->count > 1 && (loop->from != pass->channels || loop->to != pass->channels)) return;
        pass->channels *= loop->count;
        *loop = (struct copy_axis){1, 0, 0};
    }
}

static void add_axis(struct recipe *recipe, const struct copy_axis *axis) {
    add_numbers(recipe, (const int64_t[]){axis->count, axis->from, axis->to}, 3);
}

void call_pass(struct function *caller, struct pass pass) {
    if (!anchor(&pass.to, pass.results, result_count(&pass))) return;
    (void)anchor(&pass.from, pass.sources, form_points(pass.form));
    for (int i = 0; i < MAX_POINTS && pass.in_place; i++)
        if (pass.sources[i] != ABSENT) pass.sources[i] += pass.from.offset - pass.to.offset;
    join_contiguous_lines(&pass);

    struct recipe recipe = {6, {KIND_PASS, pass.kind, pass.form.outputs, pass.form.taps, pass.channels, pass.in_place}};
    add_numbers(&recipe, pass.sources, MAX_POINTS);
    add_numbers(&recipe, pass.results, MAX_POINTS);
    for (int level = 0; level < PASS_LOOPS; level++) add_axis(&recipe, &pass.loops[level]);
    struct callee callee;
    if (!recall(caller->unit, &recipe, &callee)) callee = remember(caller->unit, &recipe, define_pass(caller->unit, &pass));
    struct cursor cursor = {.at = {[PARAMETER_INPUT] = pass.from, [PARAMETER_BIAS] = pass.bias, [PARAMETER_OUTPUT] = pass.to}};
    call(caller, callee, &cursor);
}

static struct callee define_copy(struct unit *unit, struct copy copy) {
    struct function function = begin_function(unit);
    copy.from = place_at(parameter_name(PARAMETER_INPUT));
    copy.to = place_at(parameter_name(PARAMETER_OUTPUT));
    emit_copy(&function, &copy);
    struct phrase comment = phrase("Transposes %s by %s.", counted(copy.pixels.count, "pixel").text,
                                   counted(copy.channels.count, "channel").text);
    return define_function(&function, KIND_TRANSPOSE, comment.text);
}

void call_copy(struct function *caller, struct copy copy) {
    struct recipe recipe = {2, {KIND_TRANSPOSE, copy.overreads}};
    add_axis(&recipe, &copy.pixels);
    add_axis(&recipe, &copy.channels);
    struct callee callee;
    if (!recall(caller->unit, &recipe, &callee)) callee = remember(caller->unit, &recipe, define_copy(caller->unit, copy));
    call(caller, callee, &(struct cursor){.at = {[PARAMETER_INPUT] = copy.from, [PARAMETER_OUTPUT] = copy.to}});
}
