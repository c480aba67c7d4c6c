/* The operators that pick elements by their indices, put them there, or repeat them. */
#include "base/arith.h"
#include "base/json.h"
#include "front/import/parts.h"

/* A gather or a scatter, whose attributes a spec knows too. */
bool convert_indexing(struct conversion *c) {
    int64_t batch_axes = integer_attribute(c, "batch_dims", 0);
    int data = is_variant(c, "lookup");
    json_t *inputs = json_array();
    for (int i = 0; i < input_count(c); i++) inputs = appended(inputs, json_pack("s", input_part(c, i ^ data)));
    if (batch_axes < 0) batch_axes += operand(c, 1).shape.rank;
    return emit(c, json_pack("{ss so sO* so* sO*}", "op", data ? "gather" : c->entry->word, "inputs", inputs, "axis",
                             attribute(c, "axis"), "batch_dims", batch_axes ? json_integer(batch_axes) : NULL, "mode",
                             attribute(c, "reduction")));
}

bool convert_tile(struct conversion *c) {
    struct numbers repeats;
    if (!read_numbers(c, 1, "repeats", &repeats)) return false;
    if (repeats.count == 0 && operand(c, 0).shape.rank == 0) return convert_identity(c);
    return emit(c, json_pack("{ss so}", "op", "tile", "repeats", integers_json(repeats.at, repeats.count)));
}

/* It adds its updates to zeros. */
bool convert_tflite_scatter(struct conversion *c) {
    struct numbers sizes;
    if (!read_numbers(c, 2, "shape", &sizes)) return false;
    if (is_quantised(c) || sizes.count > MAX_RANK)
        return REFUSE(c->error, "not supported on quantised tensors, or on so many axes");
    const char *zero = reshaped(c, number_part(c, 0, held_type(c->graph, operand(c, 1).type)),
                                (struct shape){sizes.count, {1, 1, 1, 1, 1, 1, 1, 1}});
    const char *zeros = part(c, with_key(unary_layer("tile", zero), "repeats", integers_json(sizes.at, sizes.count)));
    const char *indices = input_part(c, 0);
    return emit(
        c, json_pack("{ss s[sss] ss}", "op", "scatter_nd", "inputs", zeros, indices, input_part(c, 1), "mode", "add"));
}

/* From the innermost axis outwards, the update is joined with what lies before it and after it. */
bool convert_slice_update(struct conversion *c) {
    struct shape whole = operand(c, 0).shape, piece = operand(c, 1).shape;
    struct numbers starts;
    const char *around[MAX_RANK + 1] = {input_part(c, 0)}, *result = input_part(c, 1);
    if (!read_numbers(c, 2, "start_indices", &starts)) return false;
    if (piece.rank != whole.rank || starts.count != whole.rank)
        return REFUSE(c->error, "it needs a start and a size for each axis");
    for (int axis = 0; axis < whole.rank; axis++) {
        if (piece.sizes[axis] > whole.sizes[axis])
            return REFUSE_SIZES(c, "its update is larger than %s", shape_phrase(&whole).text);
        starts.at[axis] = clamp64(starts.at[axis], 0, whole.sizes[axis] - piece.sizes[axis]);
        around[axis + 1] = range_of(c, around[axis], axis, starts.at[axis], starts.at[axis] + piece.sizes[axis]);
    }
    for (int axis = whole.rank - 1; axis >= 0; axis--) {
        int64_t start = starts.at[axis], end = start + piece.sizes[axis];
        const char *before = start > 0 ? range_of(c, around[axis], axis, 0, start) : NULL;
        const char *after = end < whole.sizes[axis] ? range_of(c, around[axis], axis, end, whole.sizes[axis]) : NULL;
        if (before || after)
            result =
                part(c, json_pack("{ss s[s* s s*] si}", "op", "concat", "inputs", before, result, after, "axis", axis));
    }
    return give_output(c, 0, result);
}

/* ONNX has its two values in one list, and counts a negative index from the end. */
bool convert_one_hot(struct conversion *c) {
    struct shape given = operand(c, 0).shape, shape = {0};
    struct numbers depth;
    int axis = 0;
    if (!read_numbers(c, 1, "depth", &depth) || !check_axis(c, integer_attribute(c, "axis", -1), given.rank + 1, &axis))
        return false;
    if (depth.count != 1 || given.rank == MAX_RANK) return REFUSE(c->error, "it needs one depth, and room for an axis");
    for (int next = 0; shape.rank <= given.rank; shape.rank++)
        shape.sizes[shape.rank] = shape.rank == axis ? 1 : given.sizes[next++];
    const char *indices = part(c, cast_layer(reshaped(c, input_part(c, 0), shape), TYPE_INT32));
    const char *positions = positions_part(c, depth.at[0], shape.rank - axis),
               *is_hot = part(c, binary_layer("equal", indices, positions));
    if (!is_tflite(c)) {
        const char *from_end = part(c, value_layer("sub", positions, (double)depth.at[0]));
        is_hot = part(c, binary_layer("or", is_hot, part(c, binary_layer("equal", indices, from_end))));
    }
    const char *hot = is_tflite(c) ? input_part(c, 2) : range_of(c, input_part(c, 2), 0, 1, 2);
    const char *cold = is_tflite(c) ? input_part(c, 3) : range_of(c, input_part(c, 2), 0, 0, 1);
    return emit(c, json_pack("{ss s[sss]}", "op", "where", "inputs", is_hot, hot, cold)) &&
           note_type(c, output_name(c, 0), operand(c, 2).type);
}

/* It keeps what lies on one side of a diagonal of each matrix. */
bool convert_triangle(struct conversion *c) {
    struct tensor given = operand(c, 0);
    struct numbers diagonal;
    if (!read_numbers(c, 1, "k", &diagonal)) return false;
    if (given.shape.rank < 2 || diagonal.count > 1) return REFUSE(c->error, "it needs matrices, and one diagonal");
    const char *rows = positions_part(c, given.shape.sizes[given.shape.rank - 2], 2);
    const char *offsets =
        part(c, binary_layer("sub", positions_part(c, given.shape.sizes[given.shape.rank - 1], 1), rows));
    const char *keeps = part(c, value_layer(integer_attribute(c, "upper", 1) ? "greater_equal" : "less_equal", offsets,
                                            (double)diagonal.at[0]));
    const char *zero = number_part(c, 0, held_type(c->graph, given.type));
    return emit(c, json_pack("{ss s[sss]}", "op", "where", "inputs", keeps, input_part(c, 0), zero));
}
