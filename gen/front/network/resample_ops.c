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
        {"nearest", NEAREST}, {"linear", LINEAR}, {"bilinear", LINEAR}, {"trilinear", LINEAR}, {"cubic", CUBIC},
        {"bicubic", CUBIC},   {NULL, 0}};
    static const struct word coordinates[] = {
        {"half_pixel", HALF_PIXEL},        {"pytorch_half_pixel", PYTORCH_HALF_PIXEL},
        {"align_corners", ALIGN_CORNERS},  {"asymmetric", ASYMMETRIC},
        {"tf_half_pixel_for_nn", CENTRES}, {"half_pixel_symmetric", SYMMETRIC},
        {"tf_crop_and_resize", CROPPED},   {NULL, 0}};
    static const struct word roundings[] = {
        {"round_prefer_floor", TIES_DOWN}, {"round_prefer_ceil", TIES_UP}, {"floor", FLOOR}, {"ceil", CEIL}, {NULL, 0}};
    const struct framework_defaults *defaults = op_defaults(op);
    int interpolation = NEAREST, nearest = (int)defaults->nearest;
    if (!read_choice(&op->keys, KEY_MODE, modes, &interpolation)) return false;
    int place = (int)(interpolation == NEAREST ? defaults->coordinates : HALF_PIXEL);
    bool ok = read_choice(&op->keys, KEY_COORDINATES, coordinates, &place) &&
              read_choice(&op->keys, KEY_ROUNDING, roundings, &nearest);
    how->interpolation = (enum interpolation)interpolation;
    how->coordinates = (enum coordinates)place;
    how->nearest = (enum nearest)nearest;
    how->divides = defaults->divides;
    return ok;
}

static bool read_filter(struct op_reader *op, struct resizing *how) {
    const json_t *region = op->keys.values[KEY_ROI];
    size_t rank = (size_t)how->shape.rank;
    if ((how->coordinates == CROPPED) != (region != NULL) || (region && json_array_size(region) != 2 * rank))
        return REFUSE_KEY(&op->keys, KEY_ROI,
                          "tf_crop_and_resize, and only that, takes a start and an end for each axis");
    for (size_t i = 0; region && i < 2 * rank; i++)
        if (!read_float(&op->keys, KEY_ROI, json_array_get(region, i), &(i < rank ? how->starts : how->ends)[i % rank]))
            return false;
    return read_flag(&op->keys, KEY_ANTIALIAS, &how->antialiases) &&
           read_flag(&op->keys, KEY_EXCLUDE_OUTSIDE, &how->excludes_outside) &&
           read_real_key(op, KEY_ALPHA, &how->cubic_factor) && read_real_key(op, KEY_VALUE, &how->filling);
}

static bool read_sizes(struct op_reader *op, enum key key, struct resizing *how) {
    const json_t *value = op->keys.values[key];
    int rank = how->shape.rank;
    if (json_is_array(value) && json_array_size(value) != (size_t)rank && json_array_size(value) + 2 != (size_t)rank)
        return REFUSE_KEY(&op->keys, key, "give one number, one for each spatial axis, or one for each of the %d axes",
                          rank);
    for (int axis = 0; value && axis < rank; axis++) {
        const json_t *entry = entry_for(op, value, rank, axis);
        if (entry && !read_size(op, key, entry, &how->shape.sizes[axis], &how->scales[axis])) return false;
    }
    return true;
}

/* With both keys, the scale places the samples, and the shape is that of the scale rounded either way. */
static bool read_resize(struct op_reader *op) {
    bool has_scale = op->keys.values[KEY_SCALE], has_shape = op->keys.values[KEY_OUTPUT_SHAPE];
    struct resizing how = {result_value(op).shape,
                           {1, 1, 1, 1, 1, 1, 1, 1},
                           .by_sizes = !has_scale,
                           .cubic_factor = -0.75F},
                    sized = how;
    if (!read_method(op, &how) || !read_filter(op, &how) || !read_sizes(op, KEY_SCALE, &how) ||
        !read_sizes(op, KEY_OUTPUT_SHAPE, has_scale ? &sized : &how))
        return false;
    bool agree = has_scale || has_shape;
    for (int axis = 0; has_scale && has_shape && axis < how.shape.rank; axis++) {
        agree &= sized.shape.sizes[axis] == how.shape.sizes[axis] ||
                 (how.scales[axis] != 1 && sized.shape.sizes[axis] == how.shape.sizes[axis] + 1);
        how.shape.sizes[axis] = sized.shape.sizes[axis];
    }
    if (!agree) return REFUSE(op->keys.error, "give either \"scale\" or \"output_shape\", or both so that they agree");
    return give(op, build_resize(&op->builder, op->result, &how));
}

const struct spec_op resample_ops[] = {
    {"pad", read_pad, 1, .keys = {KEY_PADS, KEY_PADDING_MODE, KEY_VALUE}},
    {"resize", read_resize, 1,
     .keys = {KEY_OUTPUT_SHAPE, KEY_SCALE, KEY_MODE, KEY_COORDINATES, KEY_ROUNDING, KEY_ANTIALIAS, KEY_EXCLUDE_OUTSIDE,
              KEY_ALPHA, KEY_ROI, KEY_VALUE}},
    {0},
};
