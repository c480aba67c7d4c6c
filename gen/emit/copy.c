#include "emit/copy.h"

#include "base/arith.h"
#include "emit/access.h"
#include "emit/loop.h"

enum { VECTORS_PER_TRIP = 8, TRANSPOSE_REGISTERS = 2 * QUAD };

/* An axis, and how much of it one step of the copy covers. */
struct sweep {
    struct copy_axis axis;
    int64_t width;
};

/* Vectors lie along the axis that is contiguous in the destination. */
struct copier {
    struct function *function;
    const struct copy *copy;
    struct sweep along, across;
    bool transposes;
};

struct ends {
    struct place from, to;
};

static struct ends stepped(struct ends ends, const struct copy_axis *axis, int64_t elements) {
    return (struct ends){moved(ends.from, elements * axis->from), moved(ends.to, elements * axis->to)};
}

static struct ends looped(const struct copier *copier, struct ends ends, const struct loop *loop,
                          const struct copy_axis *axis, int64_t elements, bool inner) {
    ends.from = advanced(ends.from, loop, elements * axis->from);
    ends.to = advanced(ends.to, loop, elements * axis->to);
    if (!copier->copy->fills)
        ends.from = bind_pointer(copier->function, "const float", inner ? "from" : "from_line", ends.from);
    ends.to = bind_pointer(copier->function, "float", inner ? "to" : "to_line", ends.to);
    return ends;
}

static void copy_vector(const struct copier *copier, const struct ends *ends) {
    struct function *function = copier->function;
    struct access access = strided_access(0, copier->along.axis.from, copier->along.width);
    if (!copier->copy->fills)
        load(function, 0, &ends->from, &access);
    else if (function->schedule->stencil->geometry->reduction == REDUCE_MAX)
        instruct(function, (struct instruction){.opcode = V_LOWEST});
    else
        set_constant(function, 0, 0);
    store(function, 0, &ends->to, 0, 1, copier->along.width);
}

/* Four lines at once. Each register takes four elements across for every fourth one along; two rounds of zips then
 * transpose every 4x4 square. */
static void transpose_vectors(const struct copier *copier, const struct ends *ends) {
    struct function *function = copier->function;
    for (int i = 0; i < QUAD; i++)
        instruct(function, (struct instruction){.opcode = V_LOAD_QUADS,
                                                .to = i,
                                                .pointer = ends->from.base,
                                                .offset = ends->from.offset + i * copier->along.axis.from,
                                                .stride = QUAD * copier->along.axis.from});
    for (int i = 0; i < QUAD; i++)
        if (i % 2 == 0 || copier->across.width > 2)
            compute(function, i % 2 ? V_ZIP_HIGH : V_ZIP_LOW, QUAD + i, i / 2, i / 2 + 2);
    for (int i = 0; i < copier->across.width; i++) {
        compute(function, i % 2 ? V_ZIP_HIGH : V_ZIP_LOW, i, QUAD + i / 2, QUAD + i / 2 + 2);
        store(function, i, &ends->to, i * copier->across.axis.to, 1, copier->along.width);
    }
}

static void copy_step(const struct copier *copier, struct ends ends) {
    if (copier->transposes)
        transpose_vectors(copier, &ends);
    else
        copy_vector(copier, &ends);
}

/* The last step overlaps the one before it, so that only a line shorter than a vector needs a partial one. */
static void copy_line(const struct copier *copier, const struct sweep *sweep, struct ends start) {
    int64_t length = sweep->axis.count, width = sweep->width;
    int64_t per_trip = width * (copier->transposes ? 1 : VECTORS_PER_TRIP);
    int64_t trips = length / per_trip > 1 ? length / per_trip : 0;
    for (struct loop loop = loop_over(copier->function, "j", trips); next_trip(&loop);) {
        struct ends ends = looped(copier, start, &loop, &sweep->axis, per_trip, true);
        for (int64_t done = 0; done < per_trip; done += width) copy_step(copier, stepped(ends, &sweep->axis, done));
    }
    for (int64_t done = trips * per_trip; done < length; done += width)
        copy_step(copier, stepped(start, &sweep->axis, min64(done, length - width)));
}

static struct copier make_copier(struct function *function, const struct copy *copy) {
    const struct target *target = function->target;
    struct copy_axis along = copy->pixels.to == 1 ? copy->pixels : copy->channels;
    struct copy_axis across = copy->pixels.to == 1 ? copy->channels : copy->pixels;
    bool is_large = along.count >= target->lanes && across.count >= QUAD;
    bool transposes =
        target->has_shuffles && !copy->fills && across.from == 1 && along.from > 2 && (is_large || copy->overreads);
    return (struct copier){function,
                           copy,
                           {along, min64(along.count, target->lanes)},
                           {across, transposes ? min64(across.count, QUAD) : 1},
                           transposes};
}

void emit_copy(struct function *function, const struct copy *copy) {
    struct copier copier = make_copier(function, copy);
    name_registers(function, FOR_TEMPORARIES, 0, TRANSPOSE_REGISTERS);

    /* Planes can lie far apart and evict each other, so the inner loop stays within the same few. */
    bool across_first = copy->pixels.to != 1 && copy->channels.from != 1 && !copy->fills;
    const struct sweep *inner = across_first ? &copier.across : &copier.along;
    const struct sweep *outer = across_first ? &copier.along : &copier.across;
    struct ends start = {copy->from, copy->to};
    for (struct loop loop = loop_over(function, "i", outer->axis.count / outer->width); next_trip(&loop);)
        copy_line(&copier, inner, looped(&copier, start, &loop, &outer->axis, outer->width, false));
    if (outer->axis.count % outer->width != 0)
        copy_line(&copier, inner, stepped(start, &outer->axis, outer->axis.count - outer->width));
}
