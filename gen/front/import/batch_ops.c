/* TFLite's moves between space and the batch. Around a convolution, the two are how TensorFlow writes its dilation. */
#include "base/arith.h"
#include "base/json.h"
#include "front/import/parts.h"

#include <string.h>

/* Of the spatial axes that follow the batch. The edges are pads or crops, two for each. */
struct blocks {
    struct numbers sizes, edges;
};

static bool read_blocks(const struct conversion *c, struct blocks *blocks) {
    bool ok = read_numbers(c, 1, "block_shape", &blocks->sizes) && read_numbers(c, 2, "paddings", &blocks->edges);
    bool fits =
        ok && blocks->sizes.count >= 1 && blocks->sizes.count <= 2 && blocks->edges.count == 2 * blocks->sizes.count;
    for (int i = 0; fits && i < blocks->edges.count; i++)
        fits = blocks->sizes.at[i / 2] >= 1 && blocks->edges.at[i] >= 0;
    return fits || (ok && REFUSE(c->error, "it needs one or two block sizes, and two edges for each"));
}

static bool is_op(const json_t *node, const char *op) {
    return strcmp(text_at(node, "op"), op) == 0;
}

/* The only node that reads this one's result, if that is its first input. */
static json_t *next_node(const struct conversion *c, const json_t *node) {
    json_t *next = json_object_get(c->readers, name_at(node, "outputs", 0));
    return strcmp(name_at(next, "inputs", 0), name_at(node, "outputs", 0)) == 0 ? next : NULL;
}

/* For reading another node's attributes and inputs. */
static struct conversion looking_at(const struct conversion *c, json_t *node) {
    struct conversion turned = *c;
    turned.node = node;
    return turned;
}

static bool is_plain_window(const struct conversion *c, json_t *node) {
    static const char *const ones[] = {"padding", "stride_w", "stride_h", "dilation_w", "dilation_h"};
    struct conversion window = looking_at(c, node);
    for (int i = 0; i < COUNT_OF(ones); i++)
        if (integer_attribute(&window, ones[i], 0) != 1) return false;
    return is_op(node, "CONV_2D") || is_op(node, "DEPTHWISE_CONV_2D");
}

/* A 1-D convolution is a 2-D one on a row, between a node that adds that axis and one that takes it away. */
struct dilated_chain {
    json_t *window, *squeeze, *end;
};

static bool adds_row_axis(const struct conversion *c, json_t *node) {
    struct conversion expansion = looking_at(c, node);
    struct numbers axis;
    return is_op(node, "EXPAND_DIMS") && read_numbers(&expansion, 1, "", &axis) && axis.count == 1 &&
           (axis.at[0] == 1 || axis.at[0] == -3);
}

/* The file's own shapes say whether a reshape does no more than that. */
static bool drops_row_axis(const struct conversion *c, const json_t *node) {
    json_t *from = json_copy(json_object_get(json_object_get(c->graph->declared, name_at(node, "inputs", 0)), "shape"));
    bool drops =
        (is_op(node, "RESHAPE") || is_op(node, "SQUEEZE")) && json_array_remove(from, 1) == 0 &&
        json_equal(from, json_object_get(json_object_get(c->graph->declared, name_at(node, "outputs", 0)), "shape"));
    json_decref(from);
    return drops;
}

static bool find_chain(const struct conversion *c, int rank, struct dilated_chain *chain) {
    json_t *next = next_node(c, c->node);
    if (rank == 1 && !adds_row_axis(c, next)) return false;
    chain->window = rank == 1 ? next_node(c, next) : next;
    chain->squeeze = rank == 1 ? next_node(c, chain->window) : NULL;
    chain->end = next_node(c, rank == 1 ? chain->squeeze : chain->window);
    return is_op(chain->end, "BATCH_TO_SPACE_ND") && is_plain_window(c, chain->window) &&
           (rank == 2 || drops_row_axis(c, chain->squeeze));
}

/* What the last node would crop is not padded in the first place. False if the two do not match. */
static bool take_off_crops(const struct conversion *c, json_t *end, struct blocks *blocks) {
    struct conversion last = looking_at(c, end);
    struct blocks own, left = *blocks;
    if (!read_blocks(&last, &own) || own.sizes.count != blocks->sizes.count) return false;
    for (int i = 0; i < own.edges.count; i++)
        if (own.sizes.at[i / 2] != blocks->sizes.at[i / 2] || (left.edges.at[i] -= own.edges.at[i]) < 0) return false;
    *blocks = left;
    return true;
}

/* It takes the attributes. */
static bool replace_node(struct conversion *c, json_t *node, const char *op, json_t *attributes) {
    return set_in(c->graph, node, "attributes", attributes) && set_in(c->graph, node, "op", json_string(op)) &&
           set_in(c->graph, node, "inputs", json_pack("[s]", name_at(node, "inputs", 0)));
}

static bool dilate(struct conversion *c, const struct dilated_chain *chain, const struct numbers *sizes) {
    json_t *attributes = json_object_get(chain->window, "attributes");
    return set_in(c->graph, attributes, "dilation_w", json_integer(sizes->at[sizes->count - 1])) &&
           set_in(c->graph, attributes, "dilation_h", json_integer(chain->squeeze ? 1 : sizes->at[0])) &&
           (!chain->squeeze || replace_node(c, chain->squeeze, "SQUEEZE", json_pack("{s[i]}", "axes", 1))) &&
           replace_node(c, chain->end, "IDENTITY", json_object());
}

static const char *padded_input(struct conversion *c, const struct blocks *blocks) {
    int rank = blocks->sizes.count + 2;
    int64_t pads[2 * MAX_RANK] = {0};
    for (int i = 0; i < blocks->edges.count; i++) pads[i % 2 * rank + 1 + i / 2] = blocks->edges.at[i];
    return part(c, with_key(unary_layer("pad", input_part(c, 0)), "pads", integers_json(pads, 2 * rank)));
}

/* As batch, height, width and channels, with the blocks' height and width after them. */
static bool read_planes(const struct conversion *c, struct shape given, const struct blocks *blocks, int64_t sizes[6]) {
    bool is_flat = blocks->sizes.count == 1;
    const int64_t all[] = {given.sizes[0],
                           given.sizes[1],
                           is_flat ? 1 : given.sizes[2],
                           given.sizes[is_flat ? 2 : 3],
                           blocks->sizes.at[0],
                           is_flat ? 1 : blocks->sizes.at[1]};
    memcpy(sizes, all, sizeof all);
    return given.rank == blocks->sizes.count + 2 ||
           REFUSE(c->error, "its input needs %d axes", blocks->sizes.count + 2);
}

static struct shape planes_shape(const struct blocks *blocks, int64_t height, int64_t width, int64_t channels) {
    return blocks->sizes.count == 1 ? (struct shape){3, {-1, height, channels}}
                                    : (struct shape){4, {-1, height, width, channels}};
}

bool convert_space_to_batch(struct conversion *c) {
    struct blocks blocks;
    struct dilated_chain chain;
    int64_t s[6];
    if (!read_blocks(c, &blocks) || !read_planes(c, operand(c, 0).shape, &blocks, s)) return false;
    if (find_chain(c, blocks.sizes.count, &chain) && take_off_crops(c, chain.end, &blocks))
        return dilate(c, &chain, &blocks.sizes) && give_output(c, 0, padded_input(c, &blocks));
    const char *padded = padded_input(c, &blocks);
    if (!padded || !read_planes(c, shape_of(c, padded), &blocks, s)) return false;
    const char *split = reshaped(c, padded, (struct shape){6, {s[0], s[1] / s[4], s[4], s[2] / s[5], s[5], s[3]}});
    return give_output(c, 0,
                       reshaped(c, transposed(c, split, (const int64_t[]){2, 4, 0, 1, 3, 5}),
                                planes_shape(&blocks, s[1] / s[4], s[2] / s[5], s[3])));
}

bool convert_batch_to_space(struct conversion *c) {
    struct blocks blocks;
    int64_t s[6];
    if (!read_blocks(c, &blocks) || !read_planes(c, operand(c, 0).shape, &blocks, s)) return false;
    const char *split = reshaped(c, input_part(c, 0), (struct shape){6, {s[4], s[5], -1, s[1], s[2], s[3]}});
    const char *result = reshaped(c, transposed(c, split, (const int64_t[]){2, 3, 0, 4, 1, 5}),
                                  planes_shape(&blocks, s[1] * s[4], s[2] * s[5], s[3]));
    for (int i = 0; i < blocks.edges.count; i += 2)
        result = range_of(c, result, 1 + i / 2, blocks.edges.at[i],
                          max64(0, s[1 + i / 2] * s[4 + i / 2] - blocks.edges.at[i + 1]));
    return give_output(c, 0, result);
}
