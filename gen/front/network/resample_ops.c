/* Pads and resizes: the ops in which each output index has a source, worked out here. */
#include "base/arith.h"
#include "front/network/limit.h"
#include "front/network/op.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { LONGEST_TABLE = 1 << 20 };

static bool make_table(struct op_reader *op, int64_t length, int32_t **table) {
    if (length > LONGEST_TABLE)
        return REFUSE(op->keys.error, "an axis would have %" PRId64 " indices; the most is %d", length, LONGEST_TABLE);
    if (!spend_bytes(op->all->network, length * (int64_t)sizeof **table, op->keys.error)) return false;
    *table = calloc((size_t)length, sizeof **table);
    return *table || OUT_OF_MEMORY(op->keys.error);
}

/* The network then owns the node, and whatever tables it is given. NULL after a refusal. */
static struct node *begin_node(struct op_reader *op, struct node node, struct shape shape) {
    struct network *network = op->all->network;
    return produce(op, node, shape, result_value(op).element_type) ? &network->nodes[network->node_count - 1] : NULL;
}

static bool fill_pad_sources(struct op_reader *op, struct node *node, const struct shape *given,
                             const struct shape *shape) {
    for (int axis = 0; axis < shape->rank && node->border != BORDER_ZEROS; axis++) {
        if (shape->sizes[axis] == given->sizes[axis]) continue;
        if (!make_table(op, shape->sizes[axis], &node->sources[axis])) return false;
        for (int64_t i = 0; i < shape->sizes[axis]; i++)
            node->sources[axis][i] = (int32_t)border_source(node->border, i - node->starts[axis], given->sizes[axis]);
    }
    return true;
}

bool read_pad(struct op_reader *op) {
    struct shape given = result_value(op).shape, shape = given;
    const json_t *value = op->keys.values[KEY_VALUE];
    struct node node = {.kind = NODE_PAD};
    int64_t pads[2 * MAX_RANK] = {0};
    int border = BORDER_ZEROS;
    bool ok = require(op, KEY_PADS) && read_list(op, KEY_PADS, 2 * shape.rank, 0, pads) &&
              read_choice(&op->keys, KEY_PADDING_MODE, border_words, &border) &&
              (!value || read_float_or_infinity(&op->keys, KEY_VALUE, value, &node.number));
    node.border = (enum border)border;
    for (int axis = 0; ok && axis < shape.rank; axis++) {
        node.starts[axis] = pads[axis];
        shape.sizes[axis] += pads[axis] + pads[shape.rank + axis];
    }
    struct node *added = ok ? begin_node(op, node, shape) : NULL;
    if (!added || !fill_pad_sources(op, added, &given, &shape)) return false;

    /* No later layer may give it an element type, since that would change what it is filled with. */
    struct element_type *element_type = &op->all->network->values[op->result].element_type;
    if (element_type->type != TYPE_FLOAT32 && element_type->scale == 0) element_type->scale = 1;
    return true;
}

struct resizing {
    int linear, coordinates, nearest;
    struct shape shape;
    float scales[MAX_RANK];
    bool divides, by_sizes;
};

/* In float32, as the frameworks have it: that decides which way a coordinate near a whole number goes. */
static float source_coordinate(const struct resizing *how, int axis, int64_t size, int64_t index) {
    int64_t length = how->shape.sizes[axis];
    if (length == 1 && (how->coordinates == PYTORCH_HALF_PIXEL || how->coordinates == ALIGN_CORNERS)) return 0;
    float at = (float)index, last = (float)(size - 1), last_output = (float)(length - 1);
    if (how->coordinates == ALIGN_CORNERS) return how->divides ? at * last / last_output : at * (last / last_output);
    float inverse = how->by_sizes ? (float)size / (float)length : 1 / how->scales[axis];
    if (how->coordinates != ASYMMETRIC) at += 0.5F;
    at = how->divides ? at / how->scales[axis] : at * inverse;
    return how->coordinates == ASYMMETRIC || how->coordinates == CENTRES ? at : at - 0.5F;
}

static int32_t within(float index, int64_t size) {
    return (int32_t)min64((int64_t)fminf(fmaxf(index, 0), 0x1p31F), size - 1);
}

static bool resize_to_nearest(struct op_reader *op, const struct resizing *how) {
    struct shape given = result_value(op).shape;
    struct node *node = begin_node(op, (struct node){.kind = NODE_RESAMPLE}, how->shape);
    bool ok = node != NULL;
    for (int axis = 0; ok && axis < given.rank; axis++) {
        if (how->scales[axis] == 1) continue;
        ok = make_table(op, how->shape.sizes[axis], &node->sources[axis]);
        for (int64_t i = 0; ok && i < how->shape.sizes[axis]; i++) {
            float at = source_coordinate(how, axis, given.sizes[axis], i);
            const float rounded[] = {ceilf(at - 0.5F), floorf(at + 0.5F), floorf(at), ceilf(at)};
            node->sources[axis][i] = within(rounded[how->nearest], given.sizes[axis]);
        }
    }
    return ok;
}

static bool interpolate_axis(struct op_reader *op, const struct resizing *how, int axis) {
    struct shape shape = result_value(op).shape;
    int64_t size = shape.sizes[axis], length = shape.sizes[axis] = how->shape.sizes[axis];
    struct node *node = begin_node(op, (struct node){.kind = NODE_RESAMPLE, .axis = axis}, shape);
    if (!node) return false;
    bool ok = make_table(op, length, &node->sources[axis]) && make_table(op, length, &node->next_sources) &&
              spend_bytes(op->all->network, length * (int64_t)sizeof(float), op->keys.error);
    node->shares = ok ? calloc((size_t)length, sizeof(float)) : NULL;
    ok = ok && (node->shares || OUT_OF_MEMORY(op->keys.error));
    for (int64_t i = 0; ok && i < length; i++) {
        float at = fminf(fmaxf(source_coordinate(how, axis, size, i), 0), (float)(size - 1));
        node->sources[axis][i] = within(at, size);
        node->next_sources[i] = (int32_t)min64(node->sources[axis][i] + 1, size - 1); /* at + 1 could round up */
        node->shares[i] = at - floorf(at);
    }
    return ok;
}

/* An axis at a time, in floats. */
static bool resize_linearly(struct op_reader *op, const struct resizing *how) {
    struct element_type element_type = result_value(op).element_type;
    if (!convert_result(op, (struct element_type){0})) return false;
    for (int axis = how->shape.rank - 1; axis >= 0; axis--)
        if (how->scales[axis] != 1 && !interpolate_axis(op, how, axis)) return false;
    return convert_result(op, element_type);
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
    if (!read_choice(&op->keys, KEY_MODE, modes, &how->linear)) return false;
    how->coordinates = (int)(how->linear ? HALF_PIXEL : defaults->coordinates);
    how->nearest = (int)defaults->nearest;
    how->divides = defaults->divides;
    return read_choice(&op->keys, KEY_COORDINATES, coordinates, &how->coordinates) &&
           read_choice(&op->keys, KEY_ROUNDING, roundings, &how->nearest);
}

bool read_resize(struct op_reader *op) {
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
    return how.linear ? resize_linearly(op, &how) : resize_to_nearest(op, &how);
}
