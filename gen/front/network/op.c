#include "front/network/op.h"

#include <stdlib.h>
#include <string.h>

const struct framework_defaults *op_defaults(const struct op_reader *op) {
    return defaults_of(op->keys.layer->framework);
}

struct value input_value(const struct op_reader *op, int index) {
    return op->all->network->values[op->inputs[index]];
}

struct value result_value(const struct op_reader *op) {
    return op->all->network->values[op->result];
}

bool produce(struct op_reader *op, struct node node, struct shape shape, struct element_type element_type) {
    if (node.input_count == 0) {
        node.input_count = 1;
        node.inputs = &op->result;
    }
    node.rounding = op_defaults(op)->rounding == ROUNDING_EVEN ? ROUNDING_EVEN : (enum rounding)op->all->rounding;
    node.output = add_value(op->all->network, op->name, shape, element_type, op->keys.error);
    if (node.output == NO_VALUE) {
        node.inputs = NULL;
        remove_node(&node);
        return false;
    }
    bool added = add_node(op->all->network, node, op->keys.error) != NO_NODE;
    op->result = node.output;
    return added;
}

int share_tensor(struct op_reader *op, struct tensor tensor) {
    int index = add_shared_tensor(op->all->network, tensor);
    if (index == NO_VALUE) error_set(op->keys.error, "out of memory");
    return index;
}

int read_shared_tensor(struct op_reader *op, enum key key, enum type type) {
    struct network *network = op->all->network;
    const char *path = json_string_value(op->keys.values[key]);
    json_t *label = path ? json_sprintf("%d %d %s", key, type, path) : NULL;
    const json_t *known = json_object_get(op->all->tensors, json_string_value(label));
    int index = known ? (int)json_integer_value(known) : NO_VALUE;
    struct tensor tensor = {0};
    if (known)
        network->tensors[index].users++;
    else if (require(op, key) && read_tensor(&op->keys, key, type, &tensor))
        index = share_tensor(op, tensor);
    else
        free(tensor.values);

    /* If memory does not suffice to note it, it is only read again. */
    if (label && index != NO_VALUE)
        (void)json_object_set_new(op->all->tensors, json_string_value(label), json_integer(index));
    json_decref(label);
    return index;
}

int add_constant(struct op_reader *op, int tensor, struct element_type element_type) {
    struct network *network = op->all->network;
    if (tensor == NO_VALUE) return NO_VALUE;
    int index = add_value(network, op->name, network->tensors[tensor].tensor.shape, element_type, op->keys.error);
    if (index != NO_VALUE) network->values[index].constant = network->tensors[tensor].tensor.values;
    return index;
}

bool name_result(struct op_reader *op, const char *name) {
    if (find_value(op->all, name)) return REFUSE(op->keys.error, "the name %s is taken", quote_string(name).text);
    return json_object_set_new(op->all->names, name, json_integer(op->result)) == 0 || OUT_OF_MEMORY(op->keys.error);
}

bool reshape_result(struct op_reader *op, struct shape shape) {
    struct value input = result_value(op);
    return same_shape(&shape, &input.shape) ||
           produce(op, (struct node){.kind = NODE_RESHAPE}, shape, input.element_type);
}

bool transpose_result(struct op_reader *op, const int *order) {
    struct value input = result_value(op);
    struct node node = {.kind = NODE_TRANSPOSE};
    struct shape shape = input.shape;
    for (int axis = 0; axis < shape.rank; axis++) {
        node.order[axis] = order[axis];
        shape.sizes[axis] = input.shape.sizes[order[axis]];
    }
    return produce(op, node, shape, input.element_type);
}

bool convert_result(struct op_reader *op, struct element_type element_type) {
    struct value input = result_value(op);
    if (same_element_type(&input.element_type, &element_type)) return true;
    if (element_type.type != TYPE_FLOAT32 &&
        (element_type.scale == 0 || (input.element_type.type != TYPE_FLOAT32 && input.element_type.scale == 0)))
        return REFUSE_KEY(&op->keys, KEY_QUANTIZATION,
                          "a scale is missing; give \"output\": {\"scale\": ...}, and one for the input");
    return produce(op, (struct node){.kind = NODE_ACTIVATE}, input.shape, element_type);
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
