#include "kernel/loops/reduce.h"

#include "base/arith.h"
#include "cwriter/access.h"
#include "cwriter/loop.h"
#include "expr/scalar_op.h"

/* A long sum is taken in blocks, so that it does not drift. That is least with as many blocks as terms in each. */
static int64_t block_length(int64_t trips) {
    int64_t length = 32;
    while (length * length < trips) length *= 2;
    return length;
}

/* The registers are `vectors` sums, as many totals, and one for the input. */
struct reducer {
    struct function *function;
    const struct lines *lines;
    int lanes, vectors;
};

static bool is_extreme(const struct reducer *r) {
    return r->lines->op == SCALAR_LARGER || r->lines->op == SCALAR_SMALLER;
}

static int input_register(const struct reducer *r) {
    return 2 * r->vectors;
}

static void take_in(const struct reducer *r, int sum, const struct address *from, const struct access *access) {
    int x = input_register(r);
    load(r->function, x, from, access);
    if (r->lines->squares)
        multiply_add(r->function, sum, x, x, sum);
    else
        compute(r->function, scalar_row(r->lines->op)->opcode, sum, sum, x);
}

/* Of one of the vectors that `width` neighbours take. */
static struct access access_of(const struct reducer *r, int vector, int64_t width) {
    int64_t start = (int64_t)vector * r->lanes;
    return strided_access(start, 1, min64(r->lanes, width - start));
}

static void take_in_trips(const struct reducer *r, struct address from, int64_t width, int64_t trips, int64_t stride) {
    for (struct loop loop = loop_over(r->function, "k", trips); next_trip(&loop);) {
        struct address next = bind_pointer(r->function, READ_ONLY, "next", advanced(from, &loop, stride));
        for (int v = 0; v < ceil_div(width, r->lanes); v++) {
            struct access access = access_of(r, v, width);
            take_in(r, v, &next, &access);
        }
    }
}

/* An extreme starts from its first element, which may count twice. */
static void start_sums(const struct reducer *r, const struct address *from, int64_t width) {
    for (int v = 0; v < ceil_div(width, r->lanes); v++) {
        struct access access = access_of(r, v, width);
        if (is_extreme(r))
            load(r->function, v, from, &access);
        else if (computes_integers(r->function->mode))
            set_integer(r->function, v, 0);
        else
            set_constant(r->function, v, r->lines->op == SCALAR_MUL ? 1 : 0);
    }
}

/* Leaves in the sums what `trips` rows of `width` neighbours come to. */
static void reduce_columns(const struct reducer *r, struct address from, int64_t width, int64_t trips, int64_t stride) {
    int vectors = (int)ceil_div(width, r->lanes);
    int64_t length = block_length(trips),
            blocks = r->lines->op == SCALAR_ADD && !computes_integers(r->function->mode) && trips > 2 * length
                         ? trips / length
                         : 0;
    for (int v = 0; blocks && v < vectors; v++) set_constant(r->function, r->vectors + v, 0);
    for (struct loop loop = loop_over(r->function, "j", blocks); next_trip(&loop);) {
        struct address block = bind_pointer(r->function, READ_ONLY, "block", advanced(from, &loop, length * stride));
        start_sums(r, &block, width);
        take_in_trips(r, block, width, length, stride);
        for (int v = 0; v < vectors; v++) compute(r->function, V_ADD, r->vectors + v, r->vectors + v, v);
    }
    start_sums(r, &from, width);
    take_in_trips(r, moved(from, blocks * length * stride), width, trips - blocks * length, stride);
    for (int v = 0; blocks && v < vectors; v++) compute(r->function, V_ADD, v, v, r->vectors + v);
}

/* The last vector of an extreme overlaps the one before it. That of a sum is filled with zeros. */
static void take_in_rest(const struct reducer *r, const struct address *from, int64_t start) {
    for (int64_t length = r->lines->length; start < length; start += r->lanes) {
        struct access access = is_extreme(r) ? strided_access(min64(start, length - r->lanes), 1, r->lanes)
                                             : strided_access(start, 1, min64(r->lanes, length - start));
        access.zero = first_lanes(r->lanes) & ~access.live;
        take_in(r, 0, from, &access);
    }
}

static void negate(const struct reducer *r) {
    set_constant(r->function, input_register(r), -1);
    compute(r->function, V_MUL, 0, 0, input_register(r));
}

/* The lanes run along the line, and are then combined. */
static void reduce_row(const struct reducer *r, struct address from, const struct address *to) {
    int vectors = (int)min64(r->vectors, r->lines->length / r->lanes);
    int64_t width = (int64_t)vectors * r->lanes, trips = r->lines->length / width;
    reduce_columns(r, from, width, trips, width);
    take_in_rest(r, &from, trips * width);
    for (int v = 1; v < vectors; v++) compute(r->function, scalar_row(r->lines->op)->opcode, 0, 0, v);
    if (r->lines->op == SCALAR_SMALLER) negate(r);
    if (r->lanes > 1) compute(r->function, is_extreme(r) ? V_MAX_LANES : V_SUM_LANES, 0, 0, 0);
    if (r->lines->op == SCALAR_SMALLER) negate(r);
    store(r->function, 0, to, 0, 1, 1);
}

static void reduce_strip(const struct reducer *r, struct address from, const struct address *to, int64_t width) {
    reduce_columns(r, from, width, r->lines->length, r->lines->inner);
    for (int v = 0; r->lines->continues && v < ceil_div(width, r->lanes); v++) {
        struct access access = access_of(r, v, width);
        load(r->function, input_register(r), to, &access);
        compute(r->function, V_ADD, v, v, input_register(r));
    }
    for (int64_t start = 0; start < width; start += r->lanes)
        store(r->function, (int)(start / r->lanes), to, start, 1, min64(r->lanes, width - start));
}

void emit_reduction(struct function *function, const struct lines *lines, struct address from, struct address to) {
    struct reducer r = {function, lines, function->mode->lanes,
                        function->mode->registers > 8 || computes_integers(function->mode) ? 4 : 2};
    int64_t width = (int64_t)r.vectors * r.lanes, rest = lines->inner % width;
    name_registers(function, FOR_SUMS, 0, input_register(&r));
    name_registers(function, FOR_INPUTS, input_register(&r), 1);
    if (lines->inner == 1 && lines->length >= r.lanes && lines->op != SCALAR_MUL) {
        reduce_row(&r, from, &to);
        return;
    }
    for (struct loop loop = loop_over(function, "strip", lines->inner / width); next_trip(&loop);) {
        struct address strip = bind_pointer(function, READ_ONLY, "from", advanced(from, &loop, width));
        struct address results = bind_pointer(function, WRITABLE, "to", advanced(to, &loop, width));
        reduce_strip(&r, strip, &results, width);
    }
    to = moved(to, lines->inner - rest);
    if (rest) reduce_strip(&r, moved(from, lines->inner - rest), &to, rest);
}
