#include "kernel/loops/matmul.h"

#include "base/arith.h"
#include "cwriter/access.h"
#include "cwriter/loop.h"

#include <inttypes.h>

enum { LEAST_GROUP = 48, MOST_GROUPS = 64, WIDEST_TILE = 8 };

void simplify_matmul(struct matmul *matmul, struct step_refs *refs) {
    struct step_refs given = *refs;
    int rank = matmul->batch.rank, kept = 0;
    for (int axis = 0; axis < rank; axis++) {
        if (matmul->batch.sizes[axis] == 1) continue;
        for (int i = 0; i < refs->count; i++) refs->at[i].strides[kept] = given.at[i].strides[axis];
        matmul->batch.sizes[kept++] = matmul->batch.sizes[axis];
    }
    if (kept == 0) {
        int64_t groups = clamp64(matmul->rows / LEAST_GROUP, 1, MOST_GROUPS);
        while (matmul->rows % groups) groups--;
        matmul->rows /= matmul->batch.sizes[kept++] = groups;
        for (int i = 0; i < refs->count; i++)
            refs->at[i].strides[0] = i == REF_SECOND ? 0 : matmul->rows * given.at[i].strides[rank];
    }
    matmul->batch.rank = kept;
    for (int i = 0; i < refs->count; i++)
        for (int axis = 0; axis < 2; axis++) refs->at[i].strides[kept + axis] = given.at[i].strides[rank + axis];
}

/* The registers are `rows` x `vectors` sums, `vectors` of the second matrix, and one of the first. */
struct tiler {
    struct function *function;
    const struct matmul *matmul;
    const struct step_refs *refs;
    int lanes, rows, vectors;
};

/* Where a tile starts in each matrix. */
struct corner {
    struct address at[REF_THIRD];
};

static int64_t stride_of(const struct tiler *t, int ref, int axis) {
    return t->refs->at[ref].strides[t->matmul->batch.rank + axis];
}

static void add_products(const struct tiler *t, const struct corner *corner, int rows, int64_t columns) {
    int vectors = (int)ceil_div(columns, t->lanes), first_right = t->rows * t->vectors, left = first_right + t->vectors;
    for (int v = 0; v < vectors; v++) {
        int64_t start = (int64_t)v * t->lanes;
        struct access access = strided_access(start, 1, min64(t->lanes, columns - start));
        load(t->function, first_right + v, &corner->at[REF_SECOND], &access);
    }
    for (int row = 0; row < rows; row++) {
        load_broadcast(t->function, left, &corner->at[REF_FIRST], row * stride_of(t, REF_FIRST, 0));
        for (int v = 0; v < vectors; v++)
            multiply_add(t->function, row * vectors + v, left, first_right + v, row * vectors + v);
    }
}

static void emit_tile(const struct tiler *t, const struct corner *corner, int rows, int64_t columns) {
    struct function *function = t->function;
    int vectors = (int)ceil_div(columns, t->lanes);
    for (int sum = 0; sum < rows * vectors; sum++) set_constant(function, sum, 0);
    for (struct loop loop = loop_over(function, "k", t->matmul->depth); next_trip(&loop);) {
        struct corner next = *corner;
        next.at[REF_FIRST] =
            bind_pointer(function, READ_ONLY, "left", advanced(next.at[REF_FIRST], &loop, stride_of(t, REF_FIRST, 1)));
        next.at[REF_SECOND] = bind_pointer(function, READ_ONLY, "right",
                                           advanced(next.at[REF_SECOND], &loop, stride_of(t, REF_SECOND, 0)));
        add_products(t, &next, rows, columns);
    }
    for (int sum = 0; sum < rows * vectors; sum++) {
        int64_t start = (int64_t)(sum % vectors) * t->lanes;
        store(function, sum, &corner->at[REF_OUTPUT], sum / vectors * stride_of(t, REF_OUTPUT, 0) + start, 1,
              min64(t->lanes, columns - start));
    }
}

/* Its columns of the second matrix stay in the cache while the rows of the first go by. */
static void emit_strip(const struct tiler *t, struct corner corner, int64_t columns) {
    int64_t tiles = t->matmul->rows / t->rows;
    int64_t left = t->rows * stride_of(t, REF_FIRST, 0), output = t->rows * stride_of(t, REF_OUTPUT, 0);
    for (struct loop loop = loop_over(t->function, "tile", tiles); next_trip(&loop);) {
        struct corner tile = corner;
        tile.at[REF_FIRST] = bind_pointer(t->function, READ_ONLY, "rows", advanced(corner.at[REF_FIRST], &loop, left));
        tile.at[REF_OUTPUT] =
            bind_pointer(t->function, WRITABLE, "sums", advanced(corner.at[REF_OUTPUT], &loop, output));
        emit_tile(t, &tile, t->rows, columns);
    }
    corner.at[REF_FIRST] = moved(corner.at[REF_FIRST], tiles * left);
    corner.at[REF_OUTPUT] = moved(corner.at[REF_OUTPUT], tiles * output);
    if (t->matmul->rows % t->rows) emit_tile(t, &corner, (int)(t->matmul->rows % t->rows), columns);
}

static void emit_product(const struct tiler *t, struct corner corner) {
    int64_t width = (int64_t)t->vectors * t->lanes, rest = t->matmul->columns % width;
    for (struct loop loop = loop_over(t->function, "strip", t->matmul->columns / width); next_trip(&loop);) {
        struct corner strip = corner;
        strip.at[REF_SECOND] =
            bind_pointer(t->function, READ_ONLY, "columns", advanced(corner.at[REF_SECOND], &loop, width));
        strip.at[REF_OUTPUT] = bind_pointer(t->function, WRITABLE, "to", advanced(corner.at[REF_OUTPUT], &loop, width));
        emit_strip(t, strip, width);
    }
    corner.at[REF_SECOND] = moved(corner.at[REF_SECOND], t->matmul->columns - rest);
    corner.at[REF_OUTPUT] = moved(corner.at[REF_OUTPUT], t->matmul->columns - rest);
    if (rest) emit_strip(t, corner, rest);
}

/* The tile with the most multiply-adds for each load. One register stays free, for partial stores. */
static void choose_tile(struct tiler *t) {
    enum { TALLEST_TILE = 12 };
    int registers = t->function->mode->registers - 2;
    for (int vectors = 1; vectors <= min64(WIDEST_TILE, ceil_div(t->matmul->columns, t->lanes)); vectors++) {
        int rows = (int)min64(min64(registers / vectors - 1, TALLEST_TILE), t->matmul->rows);
        bool is_even = vectors == 1 || vectors % 2 == 0 || vectors == ceil_div(t->matmul->columns, t->lanes);
        if (is_even && rows * vectors * (t->rows + t->vectors) > t->rows * t->vectors * (rows + vectors)) {
            t->rows = rows;
            t->vectors = vectors;
        }
    }
}

void define_matmul(struct unit *unit, const struct matmul *matmul, const struct step_refs *refs) {
    struct function function = begin_function(unit);
    struct tiler t = {&function, matmul, refs, function.mode->lanes, 1, 1};
    struct phrase names[REF_THIRD];
    struct corner corner;
    choose_tile(&t);
    name_registers(&function, FOR_SUMS, 0, t.rows * t.vectors);
    name_registers(&function, FOR_WEIGHTS, t.rows * t.vectors, t.vectors);
    name_registers(&function, FOR_INPUTS, (t.rows + 1) * t.vectors, 1);
    for (int ref = 0; ref < REF_THIRD; ref++) names[ref] = phrase("%s", ref_name(ref));
    for (int level = 0; level < matmul->batch.rank; level++) {
        open_numbered_loop(&function, level, matmul->batch.sizes[level]);
        for (int ref = 0; ref < REF_THIRD; ref++)
            names[ref] = advance_pointer(&function, refs, ref, names[ref], phrase("i%d", level).text, level,
                                         refs->at[ref].strides[level]);
    }
    for (int ref = 0; ref < REF_THIRD; ref++) corner.at[ref] = address_at(names[ref].text);
    emit_product(&t, corner);
    for (int level = 0; level < matmul->batch.rank; level++) close_scope(&function);
    define_loops(&function, refs,
                 phrase("Products of %" PRId64 "x%" PRId64 " and %" PRId64 "x%" PRId64 " matrices.", matmul->rows,
                        matmul->depth, matmul->depth, matmul->columns),
                 true);
}
