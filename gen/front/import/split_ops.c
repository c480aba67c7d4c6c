/* The operators that split a tensor into several. */
#include "base/arith.h"
#include "base/json.h"
#include "front/import/convert.h"

enum { REST = -1 };

/* From opset 18, the last of equal pieces may be smaller. */
static void make_equal_sizes(const struct conversion *c, int64_t total, int64_t *sizes, int count) {
    bool rounds_up = !is_tflite(c) && attribute(c, "num_outputs");
    for (int i = 0; i < count; i++) sizes[i] = rounds_up ? ceil_div(total, count) : total / count;
    if (rounds_up) sizes[count - 1] = REST;
}

/* One piece may take what the others leave. */
static bool add_up_sizes(const struct conversion *c, int64_t total, int64_t *sizes, int count) {
    int64_t *rest = NULL, left = total;
    for (int i = 0; i < count && left >= 0; i++) {
        if (sizes[i] == REST && !rest)
            rest = &sizes[i];
        else
            left = sizes[i] < 0 ? -1 : left - sizes[i];
    }
    if (rest) *rest = left;
    return (rest ? left >= 0 : left == 0) || REFUSE_SIZES(c, "its pieces do not add up to %d", (int)total);
}

static bool read_piece_sizes(const struct conversion *c, int index, int64_t total, int64_t *sizes, int count) {
    struct tensor given = operand(c, index);
    const json_t *stated = attribute(c, "split");
    int64_t listed = given.values ? shape_count(&given.shape) : (int64_t)json_array_size(stated);
    if ((listed > 0 && listed != count) || integer_attribute(c, "num_outputs", count) != count)
        return REFUSE(c->error, "it has %d outputs, but asks for another number of pieces", count);
    if (listed == 0) make_equal_sizes(c, total, sizes, count);
    for (int i = 0; i < listed; i++) {
        sizes[i] = given.values ? integer_element_at(given.values, given.type, i)
                                : json_integer_value(json_array_get(stated, (size_t)i));
        if (sizes[i] < 0 && !is_tflite(c)) return REFUSE(c->error, "a piece has a negative size");
    }
    return add_up_sizes(c, total, sizes, count);
}

static bool fold_pieces(const struct conversion *c, int input, int axis, const int64_t *sizes) {
    struct tensor given = operand(c, input);
    int64_t inner = shape_stride(&given.shape, axis), row = given.shape.sizes[axis] * inner, start = 0;
    for (size_t i = 0; i < count_at(c->node, "outputs"); start += sizes[i++] * inner) {
        struct tensor piece = given;
        int64_t length = (piece.shape.sizes[axis] = sizes[i]) * inner;
        if (!name_constant(c->graph, name_at(c->node, "outputs", i), add_tensor(c->graph, &piece))) return false;
        for (int64_t j = 0; length > 0 && j < shape_count(&piece.shape); j++)
            copy_element(&given, j / length * row + start + j % length, &piece, j);
    }
    return true;
}

/* The arguments say which of the node's inputs are the tensor, the pieces' sizes and the axis. */
static bool split_input(struct conversion *c, int input, int sizes_input, int axis_input) {
    struct tensor tensor = operand(c, input);
    struct numbers given;
    int64_t sizes[MAX_IO] = {0};
    int axis = 0, count = (int)min64((int64_t)count_at(c->node, "outputs"), MAX_IO + 1);
    if (count < 1 || count > MAX_IO) return REFUSE(c->error, "from 1 to %d pieces are supported", MAX_IO);
    if (!read_numbers(c, axis_input, "", &given) ||
        !check_axis(c, given.count ? given.at[0] : integer_attribute(c, "axis", 0), tensor.shape.rank, &axis) ||
        !read_piece_sizes(c, sizes_input, tensor.shape.sizes[axis], sizes, count))
        return false;
    if (tensor.values) return fold_pieces(c, input, axis, sizes);
    return emit(c, json_pack("{ss s[O] si so sO}", "op", "split", "inputs", value_name(c, input), "axis", axis, "sizes",
                             integers_json(sizes, count), "outputs", json_object_get(c->node, "outputs")));
}

bool convert_split(struct conversion *c) {
    return split_input(c, 0, 1, 2);
}

bool convert_even_split(struct conversion *c) {
    return split_input(c, 1, 2, 0);
}
