#include "front/network/op.h"

#include <stdlib.h>
#include <string.h>

const struct framework_defaults *op_defaults(const struct op_reader *op) {
    return defaults_of(op->keys.layer->framework);
}

struct value input_value(const struct op_reader *op, int index) {
    return value_at(&op->builder, op->inputs[index]);
}

struct value result_value(const struct op_reader *op) {
    return value_at(&op->builder, op->result);
}

int read_constant_at(struct op_reader *op, enum key key, enum type type) {
    struct graph *graph = op->builder.graph;
    const char *path = json_string_value(op->keys.values[key]);
    json_t *label = path ? json_sprintf("%d %d %s", key, type, path) : NULL;
    const json_t *known = json_object_get(op->all->constants, json_string_value(label));
    int index = known ? (int)json_integer_value(known) : NO_CONSTANT;
    struct tensor tensor = {0};
    if (known) {
        graph->constants[index].users++;
    } else if (require(op, key) && read_tensor(&op->keys, key, type, &tensor)) {
        index = add_constant(graph, tensor);
        if (index == NO_CONSTANT) error_set(op->keys.error, "out of memory");
    } else {
        free(tensor.values);
    }

    /* If memory does not suffice to note it, it is only read again. */
    if (label && index != NO_CONSTANT)
        (void)json_object_set_new(op->all->constants, json_string_value(label), json_integer(index));
    json_decref(label);
    return index;
}

/* A single number is a scalar. */
static int read_number(struct op_reader *op, enum key key, enum type type) {
    json_t *given = op->keys.values[key];
    struct graph *graph = op->builder.graph;
    if (type == TYPE_FLOAT32) {
        float *number = calloc(1, sizeof *number);
        int index = add_constant(graph, (struct tensor){.values = number});
        bool ok = (index != NO_CONSTANT || OUT_OF_MEMORY(op->keys.error)) &&
                  read_float_or_infinity(&op->keys, key, given, number);
        return ok ? index : NO_CONSTANT;
    }
    op->keys.values[key] = json_pack("[O]", given);
    int index = read_constant_at(op, key, type);
    json_decref(op->keys.values[key]);
    op->keys.values[key] = given;
    if (index != NO_CONSTANT) graph->constants[index].tensor.shape.rank = 0;
    return index;
}

int read_constant_value(struct op_reader *op, enum key key, struct element_type type) {
    int constant =
        is_real_json(op->keys.values[key]) ? read_number(op, key, type.type) : read_constant_at(op, key, type.type);
    op->builder.failed |= constant == NO_CONSTANT;
    return constant == NO_CONSTANT ? NO_VALUE : build_shared_constant(&op->builder, constant, type);
}

int read_second_operand(struct op_reader *op, enum type type) {
    if ((op->input_count == 2) == (op->keys.values[KEY_VALUE] != NULL))
        return refuse_build(&op->builder,
                            "it takes two operands: name both in \"inputs\", or give the second as \"value\"");
    return op->input_count == 2 ? op->inputs[1] : read_constant_value(op, KEY_VALUE, plain_type(type));
}

bool require_inputs(struct op_reader *op, int count) {
    return op->input_count == count ||
           REFUSE_KEY(&op->keys, KEY_INPUTS, "has %d, and this op takes %d", op->input_count, count);
}

void align_with_channels(const struct op_reader *op, const struct shape *tensor, struct shape *list) {
    int channel = channel_axis(op, tensor->rank);
    if (list->rank != 1 || tensor->rank == 0 || list->sizes[0] != tensor->sizes[channel]) return;
    for (; list->rank < tensor->rank - channel; list->rank++) list->sizes[list->rank] = 1;
}

bool read_real_key(struct op_reader *op, enum key key, float *number) {
    return !op->keys.values[key] || read_float(&op->keys, key, op->keys.values[key], number);
}

bool give_several(struct op_reader *op, const int *values, int count) {
    const json_t *names = op->keys.values[KEY_OUTPUTS];
    if (names && (!json_is_array(names) || json_array_size(names) > (size_t)count))
        return REFUSE_KEY(&op->keys, KEY_OUTPUTS, "give a list of up to %d names", count);
    for (size_t i = 0; i < json_array_size(names) && give(op, values[i]); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (!name) return REFUSE_KEY(&op->keys, KEY_OUTPUTS, "expected names, not %s", quote(names).text);
        if (!rename_value(op->builder.graph, op->result, name)) return OUT_OF_MEMORY(op->keys.error);
        if (!name_result(op, name)) return false;
    }
    return give(op, values[0]);
}

bool give(struct op_reader *op, int value) {
    op->result = value;
    return !op->builder.failed;
}

bool name_result(struct op_reader *op, const char *name) {
    if (json_object_get(op->all->names, name))
        return REFUSE(op->keys.error, "the name %s is taken", quote_string(name).text);
    return json_object_set_new(op->all->names, name, json_integer(op->result)) == 0 || OUT_OF_MEMORY(op->keys.error);
}

bool read_output_scale(struct op_reader *op, struct element_type *element_type) {
    return read_scale_of(&op->keys, "output", element_type);
}

int channel_axis(const struct op_reader *op, int rank) {
    return op->keys.layer->channels_last || rank == 1 ? rank - 1 : 1;
}

int first_spatial_axis(const struct op_reader *op) {
    return op->keys.layer->channels_last ? 1 : 2;
}

static bool read_axis_from(struct op_reader *op, const json_t *value, int rank, int *axis) {
    int64_t given = *axis;
    if (value && !read_whole_number(&op->keys, KEY_AXIS, value, -rank, &given)) return false;
    *axis = (int)(given < 0 ? given + rank : given);
    return given < rank || REFUSE_KEY(&op->keys, KEY_AXIS, "the input has only %d axes", rank);
}

bool read_axis(struct op_reader *op, int rank, int *axis) {
    return read_axis_from(op, op->keys.values[KEY_AXIS], rank, axis);
}

bool read_axes(struct op_reader *op, int rank, unsigned *axes) {
    const json_t *given = op->keys.values[KEY_AXIS];
    if (given) *axes = 0;
    for (size_t i = 0; given && i < (json_is_array(given) ? json_array_size(given) : 1); i++) {
        int axis = 0;
        if (!read_axis_from(op, json_is_array(given) ? json_array_get(given, i) : given, rank, &axis)) return false;
        *axes |= 1U << axis;
    }
    return true;
}

bool read_list(struct op_reader *op, enum key key, int count, int64_t least, int64_t *numbers) {
    const json_t *list = op->keys.values[key];
    if (list && (!json_is_array(list) || json_array_size(list) != (size_t)count))
        return REFUSE_KEY(&op->keys, key, "expected a list of %d, not %s", count, quote(list).text);
    for (int i = 0; list && i < count; i++)
        if (!read_whole_number(&op->keys, key, json_array_get(list, (size_t)i), least, &numbers[i])) return false;
    return true;
}

bool require(struct op_reader *op, enum key key) {
    return op->keys.values[key] || REFUSE_KEY(&op->keys, key, "missing");
}

void inherit_key(const struct op_reader *op, struct reader *keys, enum key key) {
    if (!keys->values[key]) keys->values[key] = json_object_get(op->all->defaults, word_for(key_words, (int)key));
}

bool read_new_shape(struct op_reader *op, struct shape *shape) {
    const json_t *list = op->keys.values[KEY_SHAPE];
    struct shape given = *shape;
    if (!json_is_array(list) || json_array_size(list) > MAX_RANK)
        return REFUSE_KEY(&op->keys, KEY_SHAPE, "give a list of up to %d sizes", MAX_RANK);
    shape->rank = (int)json_array_size(list);
    return read_list(op, KEY_SHAPE, shape->rank, -1, shape->sizes) &&
           (fill_open_size(shape, shape_count(&given)) ||
            REFUSE_SHAPES_AT(op, KEY_SHAPE, "%s cannot hold the input, %s; one size may be -1", quote(list).text,
                             shape_phrase(&given).text));
}

bool convert_result(struct op_reader *op, struct element_type type) {
    return give(op, build_convert(&op->builder, op->result, type));
}

bool reshape_result(struct op_reader *op, struct shape shape) {
    return give(op, build_reshape(&op->builder, op->result, shape));
}
