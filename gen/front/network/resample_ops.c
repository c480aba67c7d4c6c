/* Pads and resizes. */
#include "front/network/op.h"

static bool read_pad(struct op_reader *op) {
    const json_t *value = op->keys.values[KEY_VALUE];
    int rank = result_value(op).shape.rank, border = BORDER_ZEROS;
    int64_t pads[2 * MAX_RANK] = {0};
    struct pad pad = {0};
    if (!require(op, KEY_PADS) || !read_list(op, KEY_PADS, 2 * rank, 0, pads) ||
        !read_choice(&op->keys, KEY_PADDING_MODE, border_words, &border) ||
        (value && !read_float_or_infinity(&op->keys, KEY_VALUE, value, &pad.value)))
        return false;
    pad.border = (enum border)border;
    for (int axis = 0; axis < rank; axis++) pad.before[axis] = pads[axis];
    return give(op, build_pad(&op->builder, op->result, pad, pads + rank));
}

/* The entry for an axis, from one number for all spatial axes, a list for those, or a list for all axes. */
static const json_t *entry_for(const struct op_reader *op, const json_t *value, int rank, int axis) {
    int spatial = axis - first_spatial_axis(op);
    if (json_array_size(value) == (size_t)rank) return json_array_get(value, (size_t)axis);
    if (spatial < 0 || spatial >= rank - 2) return NULL;
    return json_is_array(value) ? json_array_get(value, (size_t)spatial) : value;
}

static bool read_size(struct op_reader *op, enum key key, const json_t *entry, int64_t *size, float *scale) {
    float given = (float)*size;
    if (key == KEY_OUTPUT_SHAPE) {
        bool ok = read_whole_number(&op->keys, key, entry, 1, size);
        *scale = (float)*size / given;
        return ok;
    }
    if (!read_float(&op->keys, key, entry, scale)) return false;
    if (!(given * *scale >= 1 && given * *scale < 0x1p31F))
        return REFUSE_SHAPES_AT(op, key, "%s leaves no valid size", quote(entry).text);
    *size = (int64_t)(given * *scale);
    return true;
}

static bool read_method(struct op_reader *op, struct resizing *how) {
    static const struct word modes[] = {
        {"nearest", false}, {"linear", true}, {"bilinear", true}, {"trilinear", true}, {NULL, 0}};
    static const struct word coordinates[] = {
        {"half_pixel", HALF_PIXEL}, {"pytorch_half_pixel", PYTORCH_HALF_PIXEL}, {"align_corners", ALIGN_CORNERS},
        {"asymmetric", ASYMMETRIC}, {"tf_half_pixel_for_nn", CENTRES},          {NULL, 0}};
    static const struct word roundings[] = {
        {"round_prefer_floor", TIES_DOWN}, {"round_prefer_ceil", TIES_UP}, {"floor", FLOOR}, {"ceil", CEIL}, {NULL, 0}};
    const struct framework_defaults *defaults = op_defaults(op);
    int is_linear = false, nearest = (int)defaults->nearest;
    if (!read_choice(&op->keys, KEY_MODE, modes, &is_linear)) return false;
    int place = (int)(is_linear ? HALF_PIXEL : defaults->coordinates);
    bool ok = read_choice(&op->keys, KEY_COORDINATES, coordinates, &place) &&
              read_choice(&op->keys, KEY_ROUNDING, roundings, &nearest);
    how->is_linear = is_linear;
    how->coordinates = (enum coordinates)place;
    how->nearest = (enum nearest)nearest;
    how->divides = defaults->divides;
    return ok;
}

static bool read_resize(struct op_reader *op) {
    enum key key = op->keys.values[KEY_SCALE] ? KEY_SCALE : KEY_OUTPUT_SHAPE;
    const json_t *value = op->keys.values[key];
    struct resizing how = {
        .shape = result_value(op).shape, .scales = {1, 1, 1, 1, 1, 1, 1, 1}, .by_sizes = key == KEY_OUTPUT_SHAPE};
    if (!value || (key == KEY_SCALE && op->keys.values[KEY_OUTPUT_SHAPE]))
        return REFUSE(op->keys.error, "give either \"scale\" or \"output_shape\"");
    if (json_is_array(value) && json_array_size(value) != (size_t)how.shape.rank &&
        json_array_size(value) + 2 != (size_t)how.shape.rank)
        return REFUSE_KEY(&op->keys, key, "give one number, one for each spatial axis, or one for each of the %d axes",
                          how.shape.rank);
    if (!read_method(op, &how)) return false;
    for (int axis = 0; axis < how.shape.rank; axis++) {
        const json_t *entry = entry_for(op, value, how.shape.rank, axis);
        if (entry && !read_size(op, key, entry, &how.shape.sizes[axis], &how.scales[axis])) return false;
    }
    return give(op, build_resize(&op->builder, op->result, &how));
}

const struct spec_op resample_ops[] = {
    {"pad", read_pad, 1, .keys = {KEY_PADS, KEY_PADDING_MODE, KEY_VALUE}},
    {"resize", read_resize, 1, .keys = {KEY_OUTPUT_SHAPE, KEY_SCALE, KEY_MODE, KEY_COORDINATES, KEY_ROUNDING}},
    {0},
};
