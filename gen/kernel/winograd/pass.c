#include "kernel/winograd/pass.h"

#include "kernel/winograd/arithmetic.h"
#include "kernel/write/callee.h"

enum { UNROLLED_VECTORS = 3 };

static bool reads_anything(const struct transform *t) {
    for (int i = 0; i < t->sources; i++)
        if (t->pass->sources[i] != ABSENT) return true;
    return false;
}

static struct transform looped(struct transform t, const struct loop *loop, struct copy_axis axis, int level) {
    static const char *const from_names[] = {"from_line", "from_item", "from"};
    static const char *const to_names[] = {"to_line", "to_item", "to"};
    t.to = bind_pointer(t.function, WRITABLE, to_names[level], advanced(t.to, loop, axis.to));
    if (t.pass->in_place)
        t.from = t.to;
    else if (reads_anything(&t))
        t.from = bind_pointer(t.function, READ_ONLY, from_names[level], advanced(t.from, loop, axis.from));
    return t;
}

static void transform_channels(const struct transform *line) {
    int64_t lanes = line->function->mode->lanes, channels = line->pass->channels;
    int64_t trips = channels > UNROLLED_VECTORS * lanes ? channels / lanes : 0;
    for (struct loop loop = loop_over(line->function, "c", trips); next_trip(&loop);) {
        struct transform t = looped(*line, &loop, (struct copy_axis){trips, lanes, lanes}, PASS_LOOPS);
        if (adds_bias(&t)) t.bias = bind_pointer(t.function, READ_ONLY, "b", advanced(t.bias, &loop, lanes));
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

static struct phrase describe(const struct transform_pass *pass) {
    static const char *const kinds[] = {"inputs to points", "points to sums", "points to finished outputs"};
    int64_t lines = pass->loops[0].count * pass->loops[1].count;
    return phrase("F(%d, %d), %s: %s of %s.", pass->variant.outputs, pass->variant.taps, kinds[pass->kind],
                  counted(lines, "line").text, counted(pass->channels, "value").text);
}

static struct callee define_pass(struct unit *unit, const struct transform_pass *pass) {
    struct function function = begin_function(unit);
    struct transform transform = begin_transform(&function, pass);
    transform.to = address_at(parameter_name(PARAMETER_OUTPUT));
    transform.from = pass->in_place ? transform.to : address_at(parameter_name(PARAMETER_INPUT));
    transform.bias = address_at(parameter_name(PARAMETER_BIAS));
    transform_lines(&transform, 0);
    return define_function(&function, KIND_PASS, describe(pass).text);
}

/* Moves the address to the first offset that is present, so that passes which differ only in where they stand are
 * equal. False if there is none. */
static bool anchor(struct address *address, int64_t *offsets, int count) {
    int64_t first = ABSENT;
    for (int i = 0; i < MAX_POINTS; i++) {
        if (i >= count) offsets[i] = ABSENT;
        if (first == ABSENT) first = offsets[i];
        if (offsets[i] != ABSENT) offsets[i] -= first;
    }
    if (first != ABSENT) *address = moved(*address, first);
    return first != ABSENT;
}

static void join_contiguous_lines(struct transform_pass *pass) {
    for (int level = PASS_LOOPS - 1; level >= 0 && pass->kind != PASS_OUTPUTS; level--) {
        struct copy_axis *loop = &pass->loops[level];
        if (loop->count > 1 && (loop->from != pass->channels || loop->to != pass->channels)) return;
        pass->channels *= loop->count;
        *loop = (struct copy_axis){1, 0, 0};
    }
}

static void add_axis(struct text *key, const struct copy_axis *axis) {
    ADD_NUMBERS(key, axis->count, axis->from, axis->to);
}

void call_pass(struct function *caller, struct transform_pass pass) {
    if (!anchor(&pass.to, pass.results, pass_results(&pass))) return;
    (void)anchor(&pass.from, pass.sources, variant_points(pass.variant));
    for (int i = 0; i < MAX_POINTS && pass.in_place; i++)
        if (pass.sources[i] != ABSENT) pass.sources[i] += pass.from.offset - pass.to.offset;
    join_contiguous_lines(&pass);

    struct text key = {0};
    ADD_NUMBERS(&key, KIND_PASS, pass.kind, pass.variant.outputs, pass.variant.taps, pass.channels, pass.in_place);
    add_numbers(&key, pass.sources, MAX_POINTS);
    add_numbers(&key, pass.results, MAX_POINTS);
    for (int level = 0; level < PASS_LOOPS; level++) add_axis(&key, &pass.loops[level]);
    struct callee callee;
    if (!find_cached(caller->unit, &key, &callee))
        callee = add_to_cache(caller->unit, &key, define_pass(caller->unit, &pass));
    struct cursor cursor = {
        .at = {[PARAMETER_INPUT] = pass.from, [PARAMETER_BIAS] = pass.bias, [PARAMETER_OUTPUT] = pass.to}};
    call(caller, callee, &cursor);
}

static struct callee define_copy(struct unit *unit, struct copy copy) {
    struct function function = begin_function(unit);
    copy.from = address_at(parameter_name(PARAMETER_INPUT));
    copy.to = address_at(parameter_name(PARAMETER_OUTPUT));
    emit_copy(&function, &copy);
    struct phrase comment = phrase("Transposes %s by %s.", counted(copy.pixels.count, "pixel").text,
                                   counted(copy.channels.count, "channel").text);
    return define_function(&function, KIND_TRANSPOSE, comment.text);
}

void call_copy(struct function *caller, struct copy copy) {
    struct text key = {0};
    ADD_NUMBERS(&key, KIND_TRANSPOSE, copy.overreads);
    add_axis(&key, &copy.pixels);
    add_axis(&key, &copy.channels);
    struct callee callee;
    if (!find_cached(caller->unit, &key, &callee))
        callee = add_to_cache(caller->unit, &key, define_copy(caller->unit, copy));
    call(caller, callee, &(struct cursor){.at = {[PARAMETER_INPUT] = copy.from, [PARAMETER_OUTPUT] = copy.to}});
}
