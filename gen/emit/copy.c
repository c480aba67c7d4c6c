#include "emit/copy.h"

#include "base/arith.h"
#include "emit/access.h"

enum { VECTORS_PER_TRIP = 8, TRANSPOSE_REGISTERS = 2 * QUAD };

/* Vectors lie along the axis that is contiguous in the destination. */
struct copier {
    struct function *function;
    const struct copy *copy;
    struct copy_axis along, across;
};

struct ends {
    struct place from, to;
};

static struct ends stepped(struct ends ends, const struct copy_axis *axis, int64_t elements) {
    return (struct ends){moved(ends.from, elements * axis->from), moved(ends.to, elements * axis->to)};
}

static struct ends looped(struct ends ends, const struct loop *loop, const struct copy_axis *axis, int64_t elements) {
    return (struct ends){advanced(ends.from, loop, elements * axis->from),
                         advanced(ends.to, loop, elements * axis->to)};
}

static struct ends bound(const struct copier *copier, struct ends ends, const char *from, const char *to) {
    if (!copier->copy->fills) ends.from = bind(copier->function, "const float", from, ends.from);
    ends.to = bind(copier->function, "float", to, ends.to);
    return ends;
}

static void copy_vector(const struct copier *copier, const struct ends *ends, int64_t count) {
    struct function *function = copier->function;
    struct access access = strided_access(0, copier->along.from, count);
    if (!copier->copy->fills)
        load(function, 0, &ends->from, &access);
    else if (function->schedule->stencil->geometry->reduction == REDUCE_MAX)
        instruct(function, (struct instruction){.opcode = V_LOWEST});
    else
        set_constant(function, 0, 0);
    store(function, 0, &ends->to, 0, 1, count);
}

/* Four lines at once. Each register takes four elements across for every fourth one along; two rounds of zips then
 * transpose every 4x4 square. */
static void transpose_vectors(const struct copier *copier, const struct ends *ends, int64_t count, int64_t lines) {
    struct function *function = copier->function;
    for (int i = 0; i < QUAD; i++)
        instruct(function, (struct instruction){.opcode = V_LOAD_QUADS,
                                                .to = i,
                                                .pointer = ends->from.base,
                                                .offset = ends->from.offset + i * copier->along.from,
                                                .stride = QUAD * copier->along.from});
    for (int i = 0; i < QUAD; i++) compute(function, i % 2 ? V_ZIP_HIGH : V_ZIP_LOW, QUAD + i, i / 2, i / 2 + 2);
    for (int i = 0; i < lines; i++) {
        compute(function, i % 2 ? V_ZIP_HIGH : V_ZIP_LOW, i, QUAD + i / 2, QUAD + i / 2 + 2);
        store(function, i, &ends->to, i * copier->across.to, 1, count);
    }
}

static bool can_transpose(const struct copier *copier) {
    const struct target *target = copier->function->target;
    bool is_large = copier->along.count >= target->lanes && copier->across.count >= QUAD;
    return target->has_shuffles && !copier->copy->fills && copier->across.from == 1 && copier->along.from > 2 &&
           (is_large || copier->copy->overreads);
}

static void copy_at(const struct copier *copier, struct ends ends, int64_t count, int64_t lines) {
    if (can_transpose(copier))
        transpose_vectors(copier, &ends, count, lines);
    else
        copy_vector(copier, &ends, count);
}

/* The last vector overlaps the one before it, so that only a line shorter than a vector needs a partial one. */
static void copy_lines(const struct copier *copier, struct ends start, int64_t lines) {
    int64_t length = copier->along.count, width = min64(length, copier->function->target->lanes);
    int64_t per_trip = width * (can_transpose(copier) ? 1 : VECTORS_PER_TRIP);
    int64_t trips = length / per_trip > 1 ? length / per_trip : 0;
    for (struct loop loop = loop_over(copier->function, "j", trips); next_trip(&loop);) {
        struct ends ends = bound(copier, looped(start, &loop, &copier->along, per_trip), "from", "to");
        for (int64_t done = 0; done < per_trip; done += width)
            copy_at(copier, stepped(ends, &copier->along, done), width, lines);
    }
    for (int64_t done = trips * per_trip; done < length; done += width)
        copy_at(copier, stepped(start, &copier->along, min64(done, length - width)), width, lines);
}

void emit_copy(struct function *function, const struct copy *copy) {
    bool along_pixels = copy->pixels.to == 1;
    struct copier copier = {function, copy, along_pixels ? copy->pixels : copy->channels,
                            along_pixels ? copy->channels : copy->pixels};
    name_registers(function, FOR_TEMPORARIES, 0, TRANSPOSE_REGISTERS);
    struct ends start = {copy->from, copy->to};
    int64_t count = copier.across.count, lines = can_transpose(&copier) ? min64(QUAD, count) : 1;
    for (struct loop loop = loop_over(function, "i", count / lines); next_trip(&loop);)
        copy_lines(&copier, bound(&copier, looped(start, &loop, &copier.across, lines), "from_line", "to_line"), lines);
    if (count % lines != 0) copy_lines(&copier, stepped(start, &copier.across, count - lines), lines);
}
