/* ONNX's recurrent operators. Each direction is a layer. */
#include "base/arith.h"
#include "base/json.h"
#include "front/import/parts.h"

enum { X, WEIGHTS, RECURRENT_WEIGHTS, BIASES, LENGTHS, HIDDEN, CELL, PEEPHOLES, FIRST_SCALES };
enum { MOST_RESULTS = 3 };

static int count_directions(const struct conversion *c) {
    return has_text(c, "direction", "bidirectional") ? 2 : 1;
}

/* ONNX Runtime's quantiser leaves a column for each output, and a scale for each direction or for each column. */
static bool set_dequantised(struct conversion *c, json_t *layer, const char *key, int index, int direction) {
    int first = FIRST_SCALES + 2 * (index - WEIGHTS);
    struct tensor given = operand(c, index), scales = operand(c, first), zeros = operand(c, first + 1);
    int64_t inputs = given.shape.sizes[1], outputs = given.shape.sizes[2];
    int64_t each = shape_count(&scales.shape) / count_directions(c);
    struct tensor weights = {{2, {outputs, inputs}}, TYPE_FLOAT32, NULL};
    if (!same_shape(&scales.shape, &zeros.shape) || (each != 1 && each != outputs))
        return REFUSE(c->error, "its scales and zero points do not fit input %d", index);
    add_warning(c->graph->warnings, "convgen computes a dynamically quantised LSTM in floats, where ONNX Runtime "
                                    "quantises its inputs as it runs, so their results differ");
    if (!set_new_file(c, layer, key, &weights)) return false;
    for (int64_t i = 0; i < outputs * inputs; i++) {
        int64_t column = i / inputs, coding = direction * each + column % each;
        double stored = tensor_at(&given, (direction * inputs + i % inputs) * outputs + column);
        set_element(weights.values, weights.type, i, (stored - tensor_at(&zeros, coding)) * tensor_at(&scales, coding));
    }
    return true;
}

/* Gives the layer one of `count` equal blocks of a constant, as a matrix if that has three axes. */
static bool set_block(struct conversion *c, json_t *layer, const char *key, int index, int block, int count) {
    struct tensor given = operand(c, index), some = {{1, {shape_count(&given.shape) / count}}, TYPE_FLOAT32, NULL};
    if (!has_input(c, index)) return true;
    if (given.shape.rank != (index < BIASES ? 3 : 2) || given.shape.sizes[0] != count_directions(c))
        return REFUSE(c->error, "input %d, %s, is not one for each direction", index, shape_phrase(&given.shape).text);
    if (index < BIASES && has_input(c, FIRST_SCALES)) return set_dequantised(c, layer, key, index, block);
    if (index < BIASES) some.shape = (struct shape){2, {given.shape.sizes[1], given.shape.sizes[2]}};
    if (!set_new_file(c, layer, key, &some)) return false;
    for (int64_t i = 0, size = shape_count(&some.shape); i < size; i++)
        set_element(some.values, some.type, i, tensor_at(&given, block * size + i));
    return true;
}

/* Only an RNN may have another than the usual ones. */
static bool set_activation_of(struct conversion *c, json_t *layer, int direction) {
    const json_t *attributes = json_object_get(c->node, "attributes");
    size_t each = is_variant(c, "lstm") ? 3 : is_variant(c, "gru") ? 2 : 1, given = count_at(attributes, "activations");
    const char *first = name_at(attributes, "activations", each * (size_t)direction);
    if (given == 0) return true;
    if (each == 1 && (same_word(first, "Relu") || same_word(first, "Sigmoid")))
        return set_in(c->graph, layer, "activation", json_string(first));
    for (size_t i = 0; i < each; i++)
        if (!same_word(name_at(attributes, "activations", each * (size_t)direction + i),
                       i == 0 && each > 1 ? "Sigmoid" : "Tanh"))
            return REFUSE(c->error, "the activations %s are not supported", quote(attribute(c, "activations")).text);
    return true;
}

/* With the layout 1, the batch comes before the frames and before the directions. */
static const char *time_major(struct conversion *c, int index) {
    const char *input = input_part(c, index);
    if (!go_on(c, operand(c, index).shape.rank == 3 || REFUSE(c->error, "input %d needs 3 axes", index))) return NULL;
    return with_axis_moved(c, input, integer_attribute(c, "layout", 0) ? 1 : 0, 0);
}

/* A cell's state alone needs zeros for the hidden state before it. */
static json_t *layer_inputs(struct conversion *c, const char *frames, int direction) {
    const char *cell = has_input(c, CELL) ? range_of(c, time_major(c, CELL), 0, direction, direction + 1) : NULL;
    const char *hidden = has_input(c, HIDDEN) ? range_of(c, time_major(c, HIDDEN), 0, direction, direction + 1) : NULL;
    if (cell && !hidden) hidden = part(c, binary_layer("less", cell, cell));
    return json_pack("[s s* s*]", frames, hidden, cell);
}

/* The names of its results go to `results`, which the spec's layer keeps alive. */
static bool add_direction(struct conversion *c, const char *frames, int direction, const char *results[MOST_RESULTS]) {
    static const char *const roles[] = {"sequence", "hidden", "cell"};
    int count = count_directions(c), outputs = is_variant(c, "lstm") ? 3 : 2;
    json_t *inputs = layer_inputs(c, frames, direction), *names = json_array();
    for (int i = 0; i < outputs; i++) names = appended(names, result_name(c, roles[i]));
    const char *mode = !is_variant(c, "gru")                            ? NULL
                       : integer_attribute(c, "linear_before_reset", 0) ? "reset_after"
                                                                        : "reset_before";
    json_t *layer = json_pack("{ss so so sb ss*}", "op", c->entry->word, "inputs", inputs, "outputs", names, "reverse",
                              direction == 1 || has_text(c, "direction", "reverse"), "mode", mode);
    (void)go_on(c, !c->has_failed && set_block(c, layer, "weights", WEIGHTS, direction, count) &&
                       set_block(c, layer, "recurrent_weights", RECURRENT_WEIGHTS, direction, count) &&
                       set_block(c, layer, "bias", BIASES, 2 * direction, 2 * count) &&
                       set_block(c, layer, "recurrent_bias", BIASES, 2 * direction + 1, 2 * count) &&
                       set_block(c, layer, "peepholes", PEEPHOLES, direction, count) &&
                       set_activation_of(c, layer, direction));
    if (!part(c, layer)) return false;
    for (int i = 0; i < outputs; i++) results[i] = name_at(last_layer(c), "outputs", (size_t)i);
    return true;
}

/* The directions get an axis before the batch's. */
static bool give_joined(struct conversion *c, int output, const char *forward, const char *backward) {
    struct shape shape = shape_of(c, forward);
    int axis = shape.rank - 2;
    shape.sizes[axis + 2] = shape.sizes[axis + 1];
    shape.sizes[axis + 1] = shape.sizes[axis];
    shape.sizes[axis] = 1;
    shape.rank++;
    const char *result = reshaped(c, forward, shape);
    if (backward)
        result =
            part(c, with_key(binary_layer("concat", result, reshaped(c, backward, shape)), "axis", json_integer(axis)));
    return give_output(c, output, with_axis_moved(c, result, integer_attribute(c, "layout", 0) ? axis + 1 : 0, 0));
}

bool convert_recurrent(struct conversion *c) {
    const char *frames = time_major(c, X), *results[2][MOST_RESULTS] = {{NULL}};
    struct tensor lengths = operand(c, LENGTHS);
    for (int64_t i = 0; frames && lengths.values && i < shape_count(&lengths.shape); i++)
        if (tensor_at(&lengths, i) != (double)shape_of(c, frames).sizes[0])
            return REFUSE(c->error, "sequences shorter than the input are not supported");
    for (int direction = 0; direction < count_directions(c); direction++)
        if (!add_direction(c, frames, direction, results[direction])) return false;
    for (int i = 0; i < MOST_RESULTS && results[0][i]; i++)
        if (*output_name(c, i) && !give_joined(c, i, results[0][i], results[1][i])) return false;
    return true;
}
