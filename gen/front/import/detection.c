/* TFLite's decoding of an SSD's boxes, and its fast suppression of those that overlap. Places past the last detection
 * hold zeros. */
#include "base/json.h"
#include "front/import/parts.h"

/* Two of a box's four numbers, each over its scale. */
static const char *unscaled(struct conversion *c, const char *codes, int first, const char *name, const char *other) {
    json_t *scales = json_pack("[oo]", real_json(real_attribute(c, name, 1)), real_json(real_attribute(c, other, 1)));
    return part(c, with_key(unary_layer("div", range_of(c, codes, 1, first, first + 2)), "value", scales));
}

/* A code moves its anchor's centre and scales its size. The result is top, left, bottom and right. */
static const char *decode_boxes(struct conversion *c, int64_t count) {
    const char *codes = reshaped(c, floats_of(c, 0), (struct shape){2, {count, -1}}), *anchors = floats_of(c, 2);
    const char *sizes = range_of(c, anchors, 1, 2, 4);
    const char *moves = part(c, binary_layer("mul", unscaled(c, codes, 0, "y_scale", "x_scale"), sizes));
    const char *centres = part(c, binary_layer("add", moves, range_of(c, anchors, 1, 0, 2)));
    const char *growth = part(c, unary_layer("exp", unscaled(c, codes, 2, "h_scale", "w_scale")));
    const char *halves = part(c, binary_layer("mul", part(c, value_layer("mul", growth, 0.5)), sizes));
    const char *starts = part(c, binary_layer("sub", centres, halves));
    return part(c, with_key(binary_layer("concat", starts, part(c, binary_layer("add", centres, halves))), "axis",
                            json_integer(1)));
}

static const char *picked(struct conversion *c, const char *all, const char *chosen, const char *is_valid) {
    const char *some = part(c, binary_layer("gather", all, chosen)), *zero = number_part(c, 0, TYPE_FLOAT32);
    return part(c, json_pack("{ss s[sss]}", "op", "where", "inputs", is_valid, some, zero));
}

static const char *along_classes(struct conversion *c, const char *op, const char *scores) {
    return part(c, with_key(unary_layer(op, scores), "axis", json_integer(1)));
}

bool convert_detections(struct conversion *c) {
    struct shape given = operand(c, 1).shape, anchors = operand(c, 2).shape;
    int64_t classes = integer_attribute(c, "num_classes", 0), most = integer_attribute(c, "max_detections", 0);
    if (given.rank != 3 || given.sizes[0] != 1 || classes < 1 || classes > given.sizes[2] ||
        !same_shape(&anchors, &(struct shape){2, {given.sizes[1], 4}}))
        return REFUSE_SIZES(c, "it needs one image, with scores of its classes for each anchor");
    const char *boxes = decode_boxes(c, given.sizes[1]),
               *all = reshaped(c, input_part(c, 1), (struct shape){2, {given.sizes[1], -1}});
    all = range_of(c, all, 1, given.sizes[2] - classes, given.sizes[2]);
    const char *scores = part(c, unary_layer("dequantize", along_classes(c, "reduce_max", all)));
    const char *labels = part(c, cast_layer(along_classes(c, "arg_max", all), TYPE_FLOAT32));
    const char *chosen = part(c, json_pack("{ss s[ss] sI sO sO}", "op", "non_max_suppression", "inputs", boxes, scores,
                                           "k", (json_int_t)most, "min", attribute(c, "nms_score_threshold"), "max",
                                           attribute(c, "nms_iou_threshold")));
    chosen = reshaped(c, chosen, (struct shape){2, {1, most}});
    const char *is_valid = part(c, value_layer("greater_equal", chosen, 0));
    return give_output(c, 0, picked(c, boxes, chosen, reshaped(c, is_valid, (struct shape){3, {1, most, 1}}))) &&
           give_output(c, 1, picked(c, labels, chosen, is_valid)) &&
           give_output(c, 2, picked(c, scores, chosen, is_valid)) &&
           give_output(c, 3, along_classes(c, "reduce_sum", part(c, cast_layer(is_valid, TYPE_FLOAT32))));
}
