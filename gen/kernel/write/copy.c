#include "kernel/write/copy.h"

#include "base/arith.h"
#include "cwriter/access.h"
#include "kernel/write/carry.h"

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

struct copy_addresses {
    struct address from, to;
};

static struct copy_addresses stepped(struct copy_addresses ends, const struct copy_axis *axis, int64_t elements) {
    return (struct copy_addresses){moved(ends.from, elements * axis->from), moved(ends.to, elements * axis->to)};
}

static struct copy_addresses looped(const struct copier *copier, struct copy_addresses ends, const struct loop *loop,
                                    const struct copy_axis *axis, int64_t elements, bool inner) {
    ends.from = advanced(ends.from, loop, elements * axis->from);
    ends.to = advanced(ends.to, loop, elements * axis->to);
    if (!copier->copy->fills)
        ends.from = bind_pointer(copier->function, READ_ONLY, inner ? "from" : "from_line", ends.from);
    ends.to = bind_pointer(copier->function, WRITABLE, inner ? "to" : "to_line", ends.to);
    return ends;
}

static void set_empty(struct function *function, int to) {
    if (function->schedule->geometry->reduction == REDUCE_MAX)
        instruct(function, (struct instruction){.opcode = V_LOWEST, .to = to});
    else
        set_constant(function, to, 0);
}

/* Padding holds what adds nothing to a sum, or what wins no maximum. */
static void copy_integers(const struct copier *copier, const struct copy_addresses *ends) {
    bool takes_largest = copier->function->schedule->geometry->reduction == REDUCE_MAX;
    const struct address *from = &ends->from, *to = &ends->to;
    struct instruction copy = {.opcode = V_FILL,
                               .pointer = to->base,
                               .offset = to->offset,
                               .type = to->type,
                               .count = (int)copier->along.width,
                               .indices = {to->zero_point + (takes_largest ? INT8_MIN : 0)}};
    if (!copier->copy->fills) {
        copy.opcode = copier->transposes ? V_COPY_SQUARE : V_COPY;
        copy.source.spacing = copier->across.axis.to;
        copy.stride = copier->along.axis.from;
        copy.zero_point = from->zero_point - to->zero_point;
        copy.source.pointer = from->base;
        copy.source.offset = from->offset;
        copy.source.type = from->type;
    }
    instruct(copier->function, copy);
}

static void copy_vector(const struct copier *copier, const struct copy_addresses *ends) {
    struct access access = strided_access(0, copier->along.axis.from, copier->along.width);
    if (copier->copy->fills)
        set_empty(copier->function, 0);
    else
        load(copier->function, 0, &ends->from, &access);
    store(copier->function, 0, &ends->to, 0, 1, copier->along.width);
}

/* Steps along a line. The last of the line overlaps the one before it, so that only a line shorter than a vector needs
 * a partial one. */
struct steps {
    const struct sweep *sweep;
    int64_t first, count;
};

static struct copy_addresses nth_step(struct copy_addresses ends, const struct steps *steps, int64_t index) {
    const struct sweep *sweep = steps->sweep;
    return stepped(ends, &sweep->axis, min64((steps->first + index) * sweep->width, sweep->axis.count - sweep->width));
}

static void reduce_taps(const struct copier *copier, const struct steps *steps, struct copy_addresses ends, int level) {
    static const char *const names[] = {"from_image", "from_plane", "from_row", "from_column"};
    struct function *function = copier->function;
    const struct schedule *schedule = function->schedule;
    struct access access = strided_access(0, copier->along.axis.from, copier->along.width);
    if (level == schedule->outer_count) {
        for (int i = 0; i < steps->count; i++) {
            struct address from = nth_step(ends, steps, i).from;
            load(function, VECTORS_PER_TRIP, &from, &access);
            compute(function, schedule->geometry->reduction == REDUCE_MAX ? V_MAX : V_ADD, i, i, VECTORS_PER_TRIP);
        }
        return;
    }
    const struct stencil_axis *axis = schedule->outer[level];
    struct loop taps = loop_over_taps(function, copier->copy->rows, level);
    for (struct summing each = in_blocks(taps, taps_from_level(schedule, level + 1)); next_summed_trip(&each);) {
        struct address from = advanced(ends.from, &each.loop, axis->spacing * axis->input_stride);
        reduce_taps(copier, steps,
                    (struct copy_addresses){bind_pointer(function, READ_ONLY, names[axis->role], from), ends.to},
                    level + 1);
    }
}

static void reduce_vectors(const struct copier *copier, const struct steps *steps, struct copy_addresses ends) {
    for (int i = 0; i < steps->count; i++) set_empty(copier->function, i);
    if (outer_taps(copier->function->schedule) > BLOCK_TERMS) begin_long_sums(copier->function, (int)steps->count);
    reduce_taps(copier, steps, ends, 0);
    end_long_sums(copier->function);
    for (int i = 0; i < steps->count; i++) {
        struct address to = nth_step(ends, steps, i).to;
        store(copier->function, i, &to, 0, 1, copier->along.width);
    }
}

/* Four lines at once. Each register takes four elements across for every fourth one along; two rounds of zips then
 * transpose every 4x4 square. */
static void transpose_vectors(const struct copier *copier, const struct copy_addresses *ends) {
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

static void copy_steps(const struct copier *copier, struct steps steps, struct copy_addresses start) {
    if (copier->copy->rows) {
        reduce_vectors(copier, &steps, start);
        return;
    }
    for (int64_t i = 0; i < steps.count; i++) {
        struct copy_addresses ends = nth_step(start, &steps, i);
        if (computes_integers(copier->function->mode))
            copy_integers(copier, &ends);
        else
            (copier->transposes ? transpose_vectors : copy_vector)(copier, &ends);
    }
}

static void copy_line(const struct copier *copier, const struct sweep *sweep, struct copy_addresses start) {
    int64_t per_trip = copier->transposes || copier->function->schedule->saves_code ? 1 : VECTORS_PER_TRIP,
            steps = ceil_div(sweep->axis.count, sweep->width);
    int64_t trips = sweep->axis.count / (per_trip * sweep->width);
    if (trips == 1) trips = 0;
    for (struct loop loop = loop_over(copier->function, "j", trips); next_trip(&loop);)
        copy_steps(copier, (struct steps){sweep, 0, per_trip},
                   looped(copier, start, &loop, &sweep->axis, per_trip * sweep->width, true));
    for (int64_t done = trips * per_trip; done < steps; done += per_trip)
        copy_steps(copier, (struct steps){sweep, done, min64(per_trip, steps - done)}, start);
}

static struct copier make_copier(struct function *function, const struct copy *copy) {
    const struct vector_mode *mode = function->mode;
    struct copy_axis along = copy->pixels.to == 1 ? copy->pixels : copy->channels;
    struct copy_axis across = copy->pixels.to == 1 ? copy->channels : copy->pixels;
    if (computes_integers(mode) && across.to == along.count &&
        (copy->fills || across.from == along.count * along.from)) {
        along.count *= across.count; /* the lines lie end to end on both sides */
        across.count = 1;
    }
    if (mode->multiplier.copies_squares && !copy->fills && across.from == 1 && along.from > 1 &&
        min64(along.count, across.count) >= SQUARE)
        return (struct copier){function, copy, {along, SQUARE}, {across, SQUARE}, true};
    bool is_large = along.count >= mode->lanes && across.count >= QUAD;
    bool transposes = mode->has_shuffles && !copy->fills && !copy->rows && across.from == 1 && along.from > 2 &&
                      (is_large || copy->overreads);
    return (struct copier){function,
                           copy,
                           {along, min64(along.count, copy_lanes(mode))},
                           {across, transposes ? min64(across.count, QUAD) : 1},
                           transposes};
}

void emit_copy(struct function *function, const struct copy *copy) {
    struct copier copier = make_copier(function, copy);
    name_registers(function, copy->rows ? FOR_SUMS : FOR_TEMPORARIES, 0,
                   copy->rows ? VECTORS_PER_TRIP : TRANSPOSE_REGISTERS);
    if (copy->rows) name_registers(function, FOR_INPUTS, VECTORS_PER_TRIP, 1);

    /* Planes can lie far apart and evict each other, so the inner loop stays within the same few. */
    bool across_first = copy->pixels.to != 1 && copy->channels.from != 1 && !copy->fills;
    const struct sweep *inner = across_first ? &copier.across : &copier.along;
    const struct sweep *outer = across_first ? &copier.along : &copier.across;
    struct copy_addresses start = {copy->from, copy->to};
    for (struct loop loop = loop_over(function, "i", outer->axis.count / outer->width); next_trip(&loop);)
        copy_line(&copier, inner, looped(&copier, start, &loop, &outer->axis, outer->width, false));
    if (outer->axis.count % outer->width != 0)
        copy_line(&copier, inner, stepped(start, &outer->axis, outer->axis.count - outer->width));
}
