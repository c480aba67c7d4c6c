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

bool read_axis(struct op_reader *op, int rank, int *axis) {
    const json_t *value = op->keys.values[KEY_AXIS];
    int64_t given = *axis;
    if (value && !read_whole_number(&op->keys, KEY_AXIS, value, -rank, &given)) return false;
    *axis = (int)(given < 0 ? given + rank : given);
    return given < rank || REFUSE_KEY(&op->keys, KEY_AXIS, "the input has only %d axes", rank);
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
