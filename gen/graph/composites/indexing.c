#include "graph/composites/indexing.h"

#include "graph/composites/maths.h"

#include <inttypes.h>

/* The elements of the axes from `first` up to `end`. */
static int64_t count_between(const struct shape *shape, int first, int end) {
    return shape_stride(shape, first - 1) / shape_stride(shape, end - 1);
}

struct lines lines_along(enum line_kind kind, const struct shape *shape, int axis) {
    return (struct lines){kind, count_between(shape, 0, axis), shape->sizes[axis], .inner = shape_stride(shape, axis)};
}

int build_positions(struct builder *b, int64_t count, int rank, enum type type) {
    void *numbers = NULL;
    int value = build_from_shapes(b, (struct shape){rank, {count, 1, 1, 1, 1, 1, 1, 1}}, type, &numbers);
    for (int64_t i = 0; numbers && i < count; i++) set_element(numbers, type, i, (double)i);
    return value;
}

static int sliced(struct builder *b, int input, int axis, int64_t start, int64_t end, int64_t step) {
    struct slice slice = {.steps = {1, 1, 1, 1, 1, 1, 1, 1}};
    struct shape ends = value_at(b, input).shape;
    slice.starts[axis] = start;
    slice.steps[axis] = step;
    ends.sizes[axis] = end;
    return build_slice(b, input, slice, ends.sizes);
}

int build_range(struct builder *b, int input, int axis, int64_t start, int64_t count) {
    return count == value_at(b, input).shape.sizes[axis] ? input : sliced(b, input, axis, start, start + count, 1);
}

int build_reversal(struct builder *b, int input, int axis) {
    return sliced(b, input, axis, -1, INT32_MIN, -1);
}

int build_matrix_transpose(struct builder *b, int input) {
    int order[MAX_RANK] = {0, 1, 2, 3, 4, 5, 6, 7}, last = value_at(b, input).shape.rank - 1;
    if (b->failed) return NO_VALUE;
    order[last] = last - 1;
    order[last - 1] = last;
    return build_transpose(b, input, order);
}

int build_tiling(struct builder *b, int input, const int64_t *repeats) {
    struct shape given = value_at(b, input).shape, shape = given;
    struct index_tables tables = {0};
    for (int axis = 0; axis < shape.rank; axis++) {
        shape.sizes[axis] *= repeats[axis];
        int32_t *sources = tables.sources[axis] = repeats[axis] > 1 ? new_index_table(b, shape.sizes[axis]) : NULL;
        for (int64_t i = 0; sources && i < shape.sizes[axis]; i++) sources[i] = (int32_t)(i % given.sizes[axis]);
    }
    return build_resample(b, input, tables, shape);
}

static int as_indices(struct builder *b, int indices) {
    return holds_floats(b, indices) ? refuse_build(b, "the indices are floats; cast them first")
                                    : build_cast(b, indices, TYPE_INT32);
}

/* Appends the axes from `first` up to `end`. */
static void append_axes(struct builder *b, struct shape *shape, const struct shape *from, int first, int end) {
    if (shape->rank + end - first > MAX_RANK) refuse_build(b, "the result would have more than %d axes", MAX_RANK);
    for (int axis = first; axis < end && !b->failed; axis++) shape->sizes[shape->rank++] = from->sizes[axis];
}

static int refuse_indices(struct builder *b, const struct shape *indices, const struct shape *input) {
    return REFUSE_BUILD_SHAPES(b, "indices of %s do not go with %s", shape_phrase(indices).text,
                               shape_phrase(input).text);
}

static bool share_batch(const struct shape *a, const struct shape *b, int batch_axes) {
    for (int axis = 0; axis < batch_axes; axis++)
        if (axis >= a->rank || axis >= b->rank || a->sizes[axis] != b->sizes[axis]) return false;
    return true;
}

/* Constant indices become a table, which leaves the input in any layout. */
static int gather_by_table(struct builder *b, int input, const int32_t *indices, int axis, int64_t count) {
    struct shape shape = value_at(b, input).shape;
    struct index_tables tables = {0};
    int64_t size = shape.sizes[axis];
    int32_t *sources = tables.sources[axis] = new_index_table(b, shape.sizes[axis] = count);
    for (int64_t i = 0; sources && i < count; i++) {
        if (indices[i] < -size || indices[i] >= size)
            (void)REFUSE_BUILD_SHAPES(b, "the index %" PRId32 " is not among %" PRId64, indices[i], size);
        sources[i] = (int32_t)floor_mod(indices[i], size);
    }
    return build_resample(b, input, tables, shape);
}

int build_gather(struct builder *b, int input, int indices, int axis, int batch_axes) {
    indices = as_indices(b, indices);
    struct shape given = value_at(b, input).shape, picks = value_at(b, indices).shape, shape = {0};
    if (b->failed || batch_axes > axis || !share_batch(&given, &picks, batch_axes))
        return refuse_indices(b, &picks, &given);
    append_axes(b, &shape, &given, 0, axis);
    append_axes(b, &shape, &picks, batch_axes, picks.rank);
    append_axes(b, &shape, &given, axis + 1, given.rank);
    struct lines lines = lines_along(LINES_GATHER, &given, axis);
    lines.count = shape_stride(&picks, batch_axes - 1);
    lines.has_outer_indices = count_between(&given, 0, batch_axes) > 1;
    if (constant_numbers(b->graph, indices) && !lines.has_outer_indices)
        return build_reshape(b, gather_by_table(b, input, constant_numbers(b->graph, indices), axis, lines.count),
                             shape);
    if (lines.has_outer_indices && batch_axes < axis)
        indices = build_tiling(
            b, build_reshape(b, indices, (struct shape){2, {shape_count(&picks) / lines.count, lines.count}}),
            (const int64_t[MAX_RANK]){1, count_between(&given, batch_axes, axis)});
    return build_lines(b, lines, (struct ids){2, (int[]){input, indices}}, shape);
}

static bool fits_within(const struct shape *indices, const struct shape *input, int axis) {
    for (int i = 0; i < input->rank; i++)
        if (i != axis && indices->sizes[i] > input->sizes[i]) return false;
    return indices->rank == input->rank;
}

static struct lines element_lines(enum line_kind kind, const struct shape *shape, int axis, int64_t count) {
    struct lines lines = lines_along(kind, shape, axis);
    lines.count = count;
    lines.has_outer_indices = lines.has_inner_indices = true;
    return lines;
}

int build_element_gather(struct builder *b, int input, int indices, int axis) {
    indices = as_indices(b, indices);
    struct shape given = value_at(b, input).shape, picks = value_at(b, indices).shape;
    if (b->failed || !fits_within(&picks, &given, axis)) return refuse_indices(b, &picks, &given);
    for (int i = 0; i < given.rank; i++)
        if (i != axis) input = build_range(b, input, i, 0, given.sizes[i] = picks.sizes[i]);
    return build_lines(b, element_lines(LINES_GATHER, &given, axis, picks.sizes[axis]),
                       (struct ids){2, (int[]){input, indices}}, picks);
}

static int scattered(struct builder *b, struct lines lines, enum scalar_op op, int input, int indices, int updates) {
    struct value given = value_at(b, input), added = value_at(b, updates);
    lines.op = op;
    if (given.element_type.type != added.element_type.type)
        return refuse_build(b, "the updates are %s, and the tensor is %s", type_name(added.element_type.type),
                            type_name(given.element_type.type));
    return build_lines(b, lines, (struct ids){3, (int[]){input, indices, updates}}, given.shape);
}

/* Where the indices cover only a corner of the input, more are added that are out of range. */
int build_element_scatter(struct builder *b, const int inputs[3], int axis, enum scalar_op op) {
    int indices = as_indices(b, inputs[1]), updates = inputs[2];
    struct shape given = value_at(b, inputs[0]).shape, picks = value_at(b, indices).shape,
                 added = value_at(b, updates).shape;
    int64_t missing[MAX_RANK] = {0};
    if (b->failed || !fits_within(&picks, &given, axis) || !same_shape(&picks, &added))
        return refuse_indices(b, &picks, &given);
    for (int i = 0; i < given.rank; i++) missing[i] = i == axis ? 0 : given.sizes[i] - picks.sizes[i];
    if (shape_count(&picks) / picks.sizes[axis] < shape_count(&given) / given.sizes[axis]) {
        indices = build_pad(b, indices, (struct pad){.value = 0x1p31F}, missing);
        updates = build_pad(b, updates, (struct pad){0}, missing);
    }
    return scattered(b, element_lines(LINES_SCATTER, &given, axis, picks.sizes[axis]), op, inputs[0], indices, updates);
}

/* Of a coordinate, its axis's size and its stride. One that is out of range is limited, or else gives `beyond`. */
static struct expr offset_expr(int64_t beyond) {
    struct expr e = integer_expr(STORED_VALUES);
    int size = binary(&e, SCALAR_MUL, with_integer(&e, SCALAR_LESS, 0, 0), 1), at = binary(&e, SCALAR_ADD, 0, size);
    int least = with_integer(&e, SCALAR_LARGER, at, 0);
    int within = binary(&e, SCALAR_SMALLER, least, with_integer(&e, SCALAR_SUB, 1, 1));
    int offset = binary(&e, SCALAR_MUL, within, 2);
    if (!beyond) return e;
    int is_within = binary(&e, SCALAR_EQUAL, at, within);
    ternary(&e, SCALAR_WHERE, is_within, offset, integer_constant(&e, (int32_t)beyond));
    return e;
}

/* The axes that the indices name become the one `length`, and each list of coordinates one index into that. */
static int flat_indices(struct builder *b, int indices, const struct shape *given, int batch_axes,
                        struct lines *lines) {
    struct shape picks = value_at(b, indices).shape;
    if (b->failed || picks.rank <= batch_axes || picks.sizes[picks.rank - 1] > given->rank - batch_axes ||
        !share_batch(given, &picks, batch_axes))
        return refuse_indices(b, &picks, given);
    int depth = (int)picks.sizes[picks.rank - 1], end = batch_axes + depth;
    *lines = (struct lines){lines->kind,
                            count_between(given, 0, batch_axes),
                            count_between(given, batch_axes, end),
                            shape_stride(given, end - 1),
                            count_between(&picks, batch_axes, picks.rank - 1),
                            .has_outer_indices = true};
    if (depth == 1) return indices;
    void *sizes = NULL, *strides = NULL;
    int operands[] = {indices, NO_VALUE, NO_VALUE};
    operands[1] = build_zeros(b, (struct shape){1, {depth}}, TYPE_INT32, &sizes);
    operands[2] = build_zeros(b, (struct shape){1, {depth}}, TYPE_INT32, &strides);
    for (int i = 0; i < depth && !b->failed; i++) {
        set_integer_element(sizes, TYPE_INT32, i, given->sizes[batch_axes + i]);
        set_integer_element(strides, TYPE_INT32, i, count_between(given, batch_axes + i + 1, end));
    }
    struct expr e = offset_expr(lines->kind == LINES_SCATTER ? lines->length : 0);
    int offsets = build_expression(b, &e, (struct ids){3, operands}, plain_type(TYPE_INT32));
    return build_reduce(b, offsets, (struct reduce){1U << (picks.rank - 1), SCALAR_ADD, false});
}

static struct shape picked_shape(struct builder *b, const struct shape *given, int indices, int batch_axes) {
    struct shape picks = value_at(b, indices).shape, shape = {0};
    if (b->failed) return shape;
    append_axes(b, &shape, &picks, 0, picks.rank - 1);
    append_axes(b, &shape, given, batch_axes + (int)picks.sizes[picks.rank - 1], given->rank);
    return shape;
}

int build_nd_gather(struct builder *b, int input, int indices, int batch_axes) {
    struct shape given = value_at(b, input).shape;
    struct lines lines = {.kind = LINES_GATHER};
    int flat = flat_indices(b, as_indices(b, indices), &given, batch_axes, &lines);
    return build_lines(b, lines, (struct ids){2, (int[]){input, flat}}, picked_shape(b, &given, indices, batch_axes));
}

int build_nd_scatter(struct builder *b, const int inputs[3], enum scalar_op op) {
    struct shape given = value_at(b, inputs[0]).shape, added = value_at(b, inputs[2]).shape;
    struct lines lines = {.kind = LINES_SCATTER};
    int flat = flat_indices(b, as_indices(b, inputs[1]), &given, 0, &lines);
    struct shape wanted = picked_shape(b, &given, inputs[1], 0);
    if (!b->failed && !same_shape(&wanted, &added))
        return REFUSE_BUILD_SHAPES(b, "the updates are %s, where %s is needed", shape_phrase(&added).text,
                                   shape_phrase(&wanted).text);
    return scattered(b, lines, op, inputs[0], flat, inputs[2]);
}
