/* TFLite's fused recurrent layers, whose states are variable tensors that last from one call to the next. */
#include "base/json.h"
#include "front/import/parts.h"

/* Where the node has each among its inputs. An LSTM has a constant for each gate. */
struct places {
    int gates, weights, recurrent_weights, bias, hidden, cell;
};

static const struct places lstm_places = {4, 1, 5, 12, 18, 19}, rnn_places = {1, 1, 2, 3, 4, 0};

static bool is_quantised_layer(const struct conversion *c) {
    return !is_float_type(operand(c, 0).type);
}

/* Joins the gates' constants along their first axis. */
static bool set_stacked(struct conversion *c, json_t *layer, const char *key, int first, int gates) {
    struct tensor one = operand(c, first),
                  all = {at_least_1d(one.shape), is_quantised_layer(c) ? held_type(c->graph, one.type) : TYPE_FLOAT32,
                         NULL};
    all.shape.sizes[0] *= gates;
    if (!one.values) return REFUSE(c->error, "input %d is missing", first);
    if (!set_new_file(c, layer, key, &all)) return false;
    for (int i = 0; i < gates; i++) {
        struct tensor given = operand(c, first + i), block = {one.shape, all.type, NULL};
        block.values = (char *)all.values + i * shape_count(&one.shape) * type_bytes(all.type);
        if (!given.values || !same_shape(&given.shape, &one.shape) || given.type != one.type)
            return REFUSE(c->error, "its gates differ in shape or in type");
        bool decodes = is_float_type(all.type) && !is_float_type(given.type);
        if (!(decodes ? apply_quantization_to(c, &given, quantization_of(c, first + i), &block)
                      : convert_values(&given, &block, c->error)))
            return false;
    }
    return true;
}

/* The scales of the gates' weights, and then those of their recurrent weights. */
static bool set_scales(struct conversion *c, json_t *layer, const struct places *at) {
    json_t *scales = json_array();
    bool fits = true;
    for (int i = at->weights; i < at->recurrent_weights + at->gates; i++) {
        fits &= count_at(quantization_of(c, i), "scale") == 1 &&
                quantization_entry(quantization_of(c, i), "zero_point", 0) == 0;
        scales = appended(scales, real_json(quantization_entry(quantization_of(c, i), "scale", 0)));
    }
    return set_in(c->graph, layer, "scale", scales) &&
           (fits || REFUSE(c->error, "each of its weights needs one scale, and no zero point"));
}

/* Gives the state's layer, for its "next" to be set. */
static json_t *add_state(struct conversion *c, int index, struct shape shape) {
    const json_t *quantization = is_quantised_layer(c) ? quantization_of(c, index) : NULL;
    enum type type = TYPE_FLOAT32;
    (void)find_type(text_at(quantization, "dtype"), &type);
    const char *name =
        part(c, json_pack("{ss ss so so*}", "op", "state", "dtype", type_name(held_type(c->graph, type)), "shape",
                          shape_json(&shape), "quantization",
                          quantization ? json_pack("{so}", "output", spec_quantization(quantization)) : NULL));
    return name ? last_layer(c) : NULL;
}

static json_t *cell_layer(struct conversion *c, const struct places *at) {
    double limit = real_attribute(c, "cell_clip", 0);
    json_t *layer = json_pack("{ss so* sO*}", "op", c->entry->word, "max", limit > 0 ? real_json(limit) : NULL,
                              "activation", at->cell ? NULL : attribute(c, "cell_activation"));
    (void)go_on(c, !c->has_failed && set_stacked(c, layer, "weights", at->weights, at->gates) &&
                       set_stacked(c, layer, "recurrent_weights", at->recurrent_weights, at->gates) &&
                       set_stacked(c, layer, "bias", at->bias, at->gates) &&
                       (!is_quantised_layer(c) || set_scales(c, layer, at)));
    return layer;
}

bool convert_tflite_recurrent(struct conversion *c) {
    const struct places *at = is_variant(c, "lstm") ? &lstm_places : &rnn_places;
    int time_axis = integer_attribute(c, "time_major", 0) ? 0 : 1;
    if (!tensor_exists(c, input_name(c, 0)) || operand(c, 0).shape.rank != 3)
        return REFUSE(c->error, "its input needs 3 axes");
    if (!is_quantised_layer(c) && quantization_of(c, at->weights))
        add_warning(c->graph->warnings,
                    "a recurrent layer has int8 weights and float activations. convgen computes it in floats, where "
                    "TFLite quantises as it runs, so their results differ");
    const char *frames = with_axis_moved(c, input_part(c, 0), time_axis, 0);
    struct shape shape = {2, {shape_of(c, frames).sizes[1], operand(c, at->recurrent_weights).shape.sizes[0]}};
    json_t *hidden = add_state(c, at->hidden, shape), *cell = at->cell ? add_state(c, at->cell, shape) : NULL;
    json_t *inputs = json_pack("[s O O*]", frames, json_object_get(hidden, "name"), json_object_get(cell, "name"));
    json_t *names = json_pack("[o o o*]", result_name(c, "sequence"), result_name(c, "hidden"),
                              cell ? result_name(c, "cell") : NULL);
    const char *sequence = part(c, with_key(with_key(cell_layer(c, at), "inputs", inputs), "outputs", names));
    return sequence && set_in(c->graph, hidden, "next", json_incref(json_array_get(names, 1))) &&
           (!cell || set_in(c->graph, cell, "next", json_incref(json_array_get(names, 2)))) &&
           give_output(c, 0, with_axis_moved(c, sequence, 0, time_axis));
}
