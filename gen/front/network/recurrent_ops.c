/* Recurrent layers, and the states that last from one call to the next. */
#include "front/network/op.h"
#include "graph/composites/wide.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Gives it with a column for each unit of each gate, which is how vectors take it. */
static int read_matrix(struct op_reader *op, enum key key) {
    struct tensor given = {0};
    bool is_turned = !op_defaults(op)->inputs_first;
    bool ok =
        !op->builder.failed && require(op, key) && read_tensor(&op->keys, key, TYPE_FLOAT32, &given) &&
        (given.shape.rank == 2 || REFUSE_KEY(&op->keys, key, "is %s, and no matrix", shape_phrase(&given.shape).text));
    int64_t rows = given.shape.sizes[is_turned], columns = given.shape.sizes[!is_turned];
    void *numbers = NULL;
    op->builder.failed |= !ok;
    int value = build_zeros(&op->builder, (struct shape){2, {rows, columns}}, TYPE_FLOAT32, &numbers);
    for (int64_t i = 0; numbers && given.values && i < rows * columns; i++)
        ((float *)numbers)[i] = ((const float *)given.values)[is_turned ? i % columns * rows + i / columns : i];
    free(given.values);
    return value;
}

static bool read_flat(struct op_reader *op, enum key key, int64_t count, int *value) {
    *value = op->keys.values[key] ? read_constant_value(op, key, plain_type(TYPE_FLOAT32)) : NO_VALUE;
    struct shape shape = value_at(&op->builder, *value).shape;
    return !op->builder.failed &&
           (*value == NO_VALUE || same_shape(&shape, &(struct shape){1, {count}}) ||
            REFUSE_KEY(&op->keys, key, "needs a list of %" PRId64 ", not %s", count, shape_phrase(&shape).text));
}

static bool read_recurrent_weights(struct op_reader *op, struct recurrence *r) {
    r->weights = read_matrix(op, KEY_WEIGHTS);
    r->recurrent_weights = read_matrix(op, KEY_RECURRENT_WEIGHTS);
    if (op->builder.failed) return false;
    struct shape first = value_at(&op->builder, r->weights).shape,
                 own = value_at(&op->builder, r->recurrent_weights).shape;
    int64_t columns = count_gates(r->cell) * (r->units = own.sizes[0]);
    if (own.sizes[1] != columns || first.sizes[1] != columns)
        return REFUSE(op->keys.error, "both matrices need %" PRId64 " outputs, %d for each of the %" PRId64 " units",
                      columns, count_gates(r->cell), r->units);
    return read_flat(op, KEY_BIAS, columns, &r->bias) &&
           read_flat(op, KEY_RECURRENT_BIAS, columns, &r->recurrent_bias) &&
           read_flat(op, KEY_PEEPHOLES, 3 * r->units, &r->peepholes);
}

static void order_gates(enum framework framework, struct recurrence *r) {
    static const int usual[MOST_GATES] = {0, 1, 2, 3}, update_first[MOST_GATES] = {1, 0, 2},
                     of_onnx[MOST_GATES] = {0, 2, 3, 1};
    const int *places = r->cell == CELL_LSTM
                            ? (framework == FRAMEWORK_ONNX ? of_onnx : usual)
                            : (r->cell == CELL_GRU && framework != FRAMEWORK_PYTORCH ? update_first : usual);
    memcpy(r->places, places, sizeof r->places);
}

static bool read_cell(struct op_reader *op, struct recurrence *r) {
    static const struct word modes[] = {{"reset_after", false}, {"reset_before", true}, {NULL, 0}};
    int resets_first = op->keys.layer->framework == FRAMEWORK_ONNX;
    op->keys.layer->activation = default_activation(SCALAR_TANH);
    bool ok = read_choice(&op->keys, KEY_MODE, modes, &resets_first) &&
              read_flag(&op->keys, KEY_REVERSE, &r->is_reversed) && read_activation(&op->keys) &&
              read_real_key(op, KEY_MAX, &r->cell_limit);
    r->resets_first = resets_first;
    r->activation = op->keys.layer->activation;
    order_gates(op->keys.layer->framework, r);
    return ok && read_recurrent_weights(op, r);
}

static int read_memory(struct op_reader *op, int index, struct shape shape) {
    if (index >= op->input_count) return NO_VALUE;
    return build_reshape(&op->builder, build_floats(&op->builder, op->inputs[index]), shape);
}

static bool read_gate_scales(struct op_reader *op, struct integer_lstm *lstm) {
    const json_t *list = op->keys.values[KEY_SCALE];
    bool fits = json_array_size(list) == 2 * (size_t)MOST_GATES;
    for (size_t i = 0; fits && i < json_array_size(list); i++) {
        float *scale = &lstm->scales[i / MOST_GATES][i % MOST_GATES];
        if (!read_float(&op->keys, KEY_SCALE, json_array_get(list, i), scale)) return false;
        fits = *scale > 0;
    }
    return fits || REFUSE_KEY(&op->keys, KEY_SCALE,
                              "give 8 scales above 0: of each gate's weights, and then of its recurrent ones");
}

static bool has_integer_memory(const struct op_reader *op, struct shape state) {
    static const enum type types[] = {TYPE_INT8, TYPE_INT8, TYPE_INT16};
    for (int i = 0; i < COUNT_OF(types); i++) {
        struct value value = i < op->input_count ? input_value(op, i) : (struct value){0};
        if (value.element_type.type != types[i] || value.element_type.scale == 0 ||
            (i > 0 && !same_shape(&value.shape, &state)))
            return false;
    }
    return input_value(op, 2).element_type.zero_point == 0 && input_value(op, 2).element_type.scale < 1;
}

static bool read_integer_lstm(struct op_reader *op) {
    struct builder *b = &op->builder;
    struct integer_lstm lstm = {.bias = NO_VALUE, .cell_limit = INFINITY};
    if (op->keys.values[KEY_PEEPHOLES] || op->keys.values[KEY_RECURRENT_BIAS] ||
        op->keys.layer->framework == FRAMEWORK_ONNX)
        return REFUSE(op->keys.error, "an integer LSTM is TFLite's, which has one bias and no peepholes");
    for (int i = 0; i < 2 && !b->failed; i++)
        lstm.weights[i] = read_constant_value(op, i ? KEY_RECURRENT_WEIGHTS : KEY_WEIGHTS, plain_type(TYPE_INT8));
    if (op->keys.values[KEY_BIAS] && !b->failed) lstm.bias = read_constant_value(op, KEY_BIAS, plain_type(TYPE_INT32));
    if (b->failed || !read_gate_scales(op, &lstm) || !read_real_key(op, KEY_MAX, &lstm.cell_limit) ||
        !read_flag(&op->keys, KEY_REVERSE, &lstm.is_reversed))
        return false;
    struct shape own = value_at(b, lstm.weights[1]).shape, bias = value_at(b, lstm.bias).shape;
    int64_t units = own.sizes[1], rows = MOST_GATES * units;
    if (own.sizes[0] != rows || value_at(b, lstm.weights[0]).shape.sizes[0] != rows ||
        (lstm.bias != NO_VALUE && shape_count(&bias) != rows))
        return REFUSE(op->keys.error, "the weights and the bias need a row for each unit of each gate");
    if (!has_integer_memory(op, (struct shape){2, {result_value(op).shape.sizes[1], units}}) || !(lstm.cell_limit > 0))
        return REFUSE_KEY(&op->keys, KEY_INPUTS,
                          "it takes int8 frames, an int8 hidden state and an int16 cell, each with its scale");
    for (int i = 0; i < 2; i++)
        if (!plan_raw_dense(op, op->inputs[i], value_at(b, lstm.weights[i]).constant, i == 0 && lstm.bias != NO_VALUE,
                            &lstm.windows[i]))
            return false;
    struct memory memory = {op->inputs[1], op->inputs[2]};
    int sequence = build_integer_lstm(b, op->result, &lstm, &memory);
    return give_several(op, (const int[]){sequence, memory.hidden, memory.cell}, 3);
}

static bool read_recurrent(struct op_reader *op) {
    struct builder *b = &op->builder;
    struct recurrence r = {(enum cell)op->variant, .cell_limit = INFINITY};
    struct shape input = result_value(op).shape;
    if (input.rank != 3)
        return REFUSE(op->keys.error, "the input is %s; it must be frames x batch x inputs", shape_phrase(&input).text);
    if (op->keys.values[KEY_SCALE]) return read_integer_lstm(op);
    if (!read_cell(op, &r)) return false;
    struct shape state = {2, {input.sizes[1], r.units}};
    struct memory memory = {read_memory(op, 1, state), NO_VALUE};
    memory.cell = read_memory(op, 2, state);
    int sequence = build_recurrence(b, build_floats(b, op->result), &r, &memory);
    return give_several(op, (const int[]){sequence, memory.hidden, memory.cell}, r.cell == CELL_LSTM ? 3 : 2);
}

/* Its "next" is looked up when all layers have been read. */
static bool read_state(struct op_reader *op) {
    struct builder *b = &op->builder;
    struct shape shape = {.rank = (int)min64((int64_t)json_array_size(op->keys.values[KEY_SHAPE]), MAX_RANK)};
    int type = TYPE_FLOAT32;
    if (b->graph->streams) return REFUSE(op->keys.error, "a stream has no state but its histories");
    if (!require(op, KEY_SHAPE) || !read_list(op, KEY_SHAPE, shape.rank, 1, shape.sizes) ||
        !read_choice(&op->keys, KEY_DTYPE, type_words, &type))
        return false;
    struct element_type element_type = plain_type((enum type)type);
    if (!read_output_scale(op, &element_type) || !give(op, build_value(b, VALUE_STATE, shape, element_type)))
        return false;
    b->graph->has_variables = true;
    if (json_array_append_new(op->all->states, json_pack("[iO]", op->result, op->json)) != 0)
        return OUT_OF_MEMORY(op->keys.error);
    if (!op->keys.values[KEY_VALUE]) return true;
    struct value first = value_at(b, read_constant_value(op, KEY_VALUE, element_type));
    b->graph->values[op->result].constant = first.constant;
    return !b->failed &&
           (shape_count(&first.shape) == shape_count(&shape) ||
            REFUSE_KEY(&op->keys, KEY_VALUE, "is %s, which does not fill the shape", shape_phrase(&first.shape).text));
}

#define RECURRENT KEY_WEIGHTS, KEY_RECURRENT_WEIGHTS, KEY_BIAS, KEY_RECURRENT_BIAS, KEY_REVERSE, KEY_OUTPUTS

const struct spec_op recurrent_ops[] = {
    {"rnn", read_recurrent, 2, {RECURRENT, KEY_ACTIVATION}, .variant = CELL_RNN},
    {"gru", read_recurrent, 2, {RECURRENT, KEY_MODE}, .variant = CELL_GRU},
    {"lstm", read_recurrent, 3, {RECURRENT, KEY_PEEPHOLES, KEY_MAX, KEY_SCALE}, .variant = CELL_LSTM},
    {"state", read_state, 0, .keys = {KEY_SHAPE, KEY_VALUE, KEY_QUANTIZATION, KEY_NEXT}},
    {0},
};
