/* A network's own keys, its inputs and outputs, and which reader each layer goes to. */
#include "base/arith.h"
#include "front/network/op.h"
#include "graph/passes/passes.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* NULL past the last. */
static const struct spec_op *op_at(int index) {
    static const struct spec_op *const lists[] = {window_ops,  element_ops,   math_ops,  reduce_ops,  index_ops,
                                                  product_ops, recurrent_ops, shape_ops, resample_ops};
    for (int i = 0; i < COUNT_OF(lists); i++)
        for (const struct spec_op *op = lists[i]; op->name; op++)
            if (index-- == 0) return op;
    return NULL;
}

/* A word's value is its op's index, or for a scalar op the negative of its row. */
void list_network_ops(struct word words[MAX_NETWORK_OPS + 1]) {
    int count = 0;
    for (const struct spec_op *op = op_at(0); op; op = op_at(++count)) words[count] = (struct word){op->name, count};
    for (int row = 0; row < count_scalar_ops() && count < MAX_NETWORK_OPS; row++)
        if (has_trait((enum scalar_op)row, IS_SPEC_OP))
            words[count++] = (struct word){scalar_name((enum scalar_op)row), -row};
    assert(count < MAX_NETWORK_OPS);
    words[count] = (struct word){NULL, 0};
}

bool is_network_spec(json_t *spec) {
    return find_member(spec, word_for(key_words, KEY_LAYERS)) != NULL;
}

bool check_layer_op(json_t *spec, convgen_error *error) {
    struct word words[MAX_NETWORK_OPS + 1];
    list_network_ops(words);
    const json_t *op = find_member(spec, word_for(key_words, KEY_OP));
    return !json_is_string(op) || !find_word(words, json_string_value(op)) ||
           REFUSE(error, "op: %s is only for networks; write {\"input\": [...], \"layers\": [this layer]}",
                  quote(op).text);
}

struct value *find_value(const struct network_reader *reader, const char *name) {
    const json_t *index = json_object_get(reader->names, name);
    return index ? &reader->network->graph.values[json_integer_value(index)] : NULL;
}

bool fold_from(struct network_reader *reader, int first_node) {
    return fold_last_nodes(&reader->network->graph, first_node) || OUT_OF_MEMORY(reader->error);
}

static bool find_named(struct network_reader *reader, const json_t *name, int *index) {
    if (!json_is_string(name)) return REFUSE(reader->error, "expected a layer's name, not %s", quote(name).text);
    const struct value *value = find_value(reader, json_string_value(name));
    if (value) *index = (int)(value - reader->network->graph.values);
    return value || REFUSE(reader->error, "no input and no earlier layer is named %s", quote(name).text);
}

/* `words` are the table's names. "linear" is taken as PyTorch means it, and not as the activation. */
static void blame_op(struct reader *keys, const struct word *words, const char *text) {
    const json_t *value = keys->values[KEY_OP];
    const struct word *nearest = same_word(text, "linear") ? find_word(words, "dense") : nearest_word(words, text);
    if (!nearest) nearest = nearest_word(op_words, text);
    blame_key(keys, KEY_OP, "%s; docs/models.md lists the ops%s",
              value ? phrase("unknown value %s", quote(value).text).text : "missing",
              value && nearest ? phrase("; did you mean \"%s\"?", nearest->text).text : "");
}

/* It also gives the op's variant. */
static const struct spec_op *find_op(struct reader *keys, int *variant) {
    const json_t *value = keys->values[KEY_OP];
    const char *text = json_is_string(value) ? json_string_value(value) : "";
    struct word words[MAX_NETWORK_OPS + 1];
    list_network_ops(words);
    const struct word *word = find_word(words, text);
    *variant = !word ? activation_op.variant : word->value < 0 ? -word->value : op_at(word->value)->variant;
    if (word && word->value < 0) return scalar_row((enum scalar_op) - word->value)->arity == 1 ? &unary_op : &binary_op;
    if (word) return op_at(word->value);
    if (recognise_op(text, &(enum op){0}, &(int){0})) return &layer_op;
    if (find_word(activation_words().list, text) && !same_word(text, "linear")) return &activation_op;
    blame_op(keys, words, text);
    return NULL;
}

/* KEY_OP ends the list. */
static bool is_listed(const enum key *list, enum key key) {
    for (; *list != KEY_OP; list++)
        if (*list == key) return true;
    return false;
}

static bool refuse_key(struct reader *keys, enum key key, const char *subject) {
    return REFUSE_KEY(keys, key, "does not apply to %s; remove it", subject);
}

static bool check_keys(struct reader *keys, const enum key *allowed, const char *subject) {
    for (enum key key = 0; key < KEY_COUNT; key++)
        if (keys->values[key] && !is_listed(allowed, key)) return refuse_key(keys, key, subject);
    return true;
}

static bool check_op_keys(struct reader *keys, const struct spec_op *op) {
    static const enum key of_every_layer[] = {KEY_NAME,   KEY_INPUT, KEY_INPUTS, KEY_FRAMEWORK,
                                              KEY_LAYOUT, KEY_DTYPE, KEY_OP};
    for (enum key key = KEY_OP + 1; key < KEY_COUNT; key++) {
        bool is_a_layers = op == &layer_op && key < FIRST_NETWORK_KEY && key != KEY_STREAM && key != KEY_FORMAT_VERSION;
        if (keys->values[key] && !is_a_layers && !is_listed(of_every_layer, key) && !is_listed(op->keys, key))
            return refuse_key(keys, key, quote(keys->values[KEY_OP]).text);
    }
    return true;
}

/* `input` may be a name too. As a shape, it is only checked. */
static bool read_inputs(struct op_reader *op, int most) {
    const json_t *names = op->keys.values[KEY_INPUTS], *single = op->keys.values[KEY_INPUT];
    if (!names && json_is_string(single)) names = single;
    size_t count = json_is_array(names) ? json_array_size(names) : most > 0 || names;
    if (count > (size_t)most || (count == 0 && most > 0))
        return REFUSE_KEY(&op->keys, KEY_INPUTS, "has %zu, and this op takes %s%d", count, most > 1 ? "from 1 to " : "",
                          most);
    op->inputs = calloc(count + 1, sizeof *op->inputs);
    if (!op->inputs) return OUT_OF_MEMORY(op->keys.error);
    op->inputs[0] = op->all->previous;
    for (op->input_count = 0; (size_t)op->input_count < count; op->input_count++)
        if (names && !find_named(op->all, json_is_array(names) ? json_array_get(names, (size_t)op->input_count) : names,
                                 &op->inputs[op->input_count]))
            return false;
    op->result = op->inputs[0];
    return true;
}

static bool check_input(struct op_reader *op, const struct spec_op *entry) {
    struct value input = input_value(op, 0);
    struct shape stated = input.shape;
    int type = (int)input.element_type.type;
    if (op->input_count == 0) return true;
    if (input.shape.rank == 0 && !entry->takes_scalars)
        return REFUSE(op->keys.error, "the input is a single number, with no axes; reshape it first");
    if (!json_is_string(op->keys.values[KEY_INPUT]) && !read_list(op, KEY_INPUT, stated.rank, 1, stated.sizes))
        return false;
    if (!same_shape(&stated, &input.shape))
        return REFUSE_KEY(&op->keys, KEY_INPUT, "the layer gets %s; remove the key, since shapes flow through",
                          shape_phrase(&input.shape).text);
    return read_choice(&op->keys, KEY_DTYPE, type_words, &type) &&
           (type == (int)input.element_type.type ||
            REFUSE_KEY(&op->keys, KEY_DTYPE, "the layer gets %s; put a quantize or a dequantize layer before it",
                       type_name(input.element_type.type)));
}

/* A layout's letters must fit a convolution, but elsewhere only say at which end the channels are. */
static bool read_conventions(struct reader *keys) {
    int framework = FRAMEWORK_ONNX;
    if (!read_choice(keys, KEY_FRAMEWORK, framework_words, &framework)) return false;
    keys->layer->framework = (enum framework)framework;
    int last = defaults_of(keys->layer->framework)->channels_last;
    bool ok = read_choice(keys, KEY_LAYOUT, layout_words, &last);
    keys->layer->channels_last = last;
    return ok;
}

static bool read_op(struct op_reader *op) {
    struct reader *keys = &op->keys;
    if (!json_is_object(op->json)) return REFUSE(keys->error, "expected an object, not %s", quote(op->json).text);
    const struct spec_op *entry = collect_keys(keys, op->json) ? find_op(keys, &op->variant) : NULL;
    if (!entry || !check_op_keys(keys, entry)) return false;
    inherit_key(op, keys, KEY_FRAMEWORK);
    inherit_key(op, keys, KEY_LAYOUT);
    const json_t *name = keys->values[KEY_NAME];
    if (name && !json_is_string(name)) return REFUSE_KEY(keys, KEY_NAME, "%s is not a string", quote(name).text);
    int first_node = op->builder.graph->node_count;
    if (!read_conventions(keys)) return false;
    op->builder.rounding =
        op_defaults(op)->rounding == ROUNDING_EVEN ? ROUNDING_EVEN : (enum rounding)op->all->rounding;
    return read_inputs(op, entry->most_inputs) && check_input(op, entry) && entry->read(op) &&
           (!op->builder.graph->streams || entry == &layer_op || check_framewise(op, first_node)) &&
           (!name || name_result(op, op->builder.name));
}

bool read_network_layer(struct network_reader *reader, json_t *json) {
    struct layer conventions = {0};
    const char *name = json_string_value(find_member(json, "name"));
    struct phrase number = phrase("layer %d", ++reader->layers);
    struct op_reader op = {.keys = {.path = reader->path,
                                    .tensor_table = reader->tensor_table,
                                    .layer = &conventions,
                                    .error = reader->error},
                           .builder = {&reader->network->graph, reader->error, .name = name ? name : number.text},
                           .all = reader,
                           .json = json};
    bool ok = read_op(&op);
    if (ok) reader->previous = op.result;
    reader->blames_shapes |= op.builder.blames_shapes;
    text_take(&reader->network->files, &conventions.files);
    layer_free(&conventions);
    free(op.inputs);
    return ok;
}

bool add_stand_in(struct network_reader *reader, const char *name, struct shape shape,
                  struct element_type element_type) {
    struct op_reader op = {.keys = {.error = reader->error},
                           .builder = {&reader->network->graph, reader->error, .name = name},
                           .all = reader};
    return give(&op, build_value(&op.builder, VALUE_COMPUTED, shape, element_type)) && name_result(&op, name);
}

/* `key` is the one that holds its shape. */
static bool read_input(struct network_reader *reader, struct reader *keys, enum key key, const char *name) {
    struct op_reader op = {
        .keys = *keys, .builder = {&reader->network->graph, reader->error, .name = name}, .all = reader};
    size_t rank = json_array_size(keys->values[key]);
    if (!json_is_array(keys->values[key]) || rank > MAX_DIMENSIONS)
        return REFUSE_KEY(keys, key, "give the whole shape, with up to %d sizes, as [1, 3, 224, 224]", MAX_DIMENSIONS);
    struct shape shape = {.rank = (int)rank};
    int type = TYPE_FLOAT32;
    if (!read_list(&op, key, shape.rank, 1, shape.sizes) || !read_choice(keys, KEY_DTYPE, type_words, &type))
        return false;
    struct element_type element_type = {.type = (enum type)type};
    if (!read_scale_of(keys, "input", &element_type)) return false;
    return give(&op, build_value(&op.builder, VALUE_INPUT, shape, element_type)) && name_result(&op, name);
}

static bool read_other_input(struct network_reader *reader, struct reader keys, json_t *json, bool is_first_layer) {
    json_t *dtype = keys.values[KEY_DTYPE];
    memset((void *)keys.values, 0, sizeof keys.values);
    if (!json_is_object(json))
        return REFUSE_KEY(&keys, KEY_INPUTS, "each is an object with a \"name\" and a \"shape\"");
    if (!collect_keys(&keys, json)) return false;
    if (!keys.values[KEY_DTYPE]) keys.values[KEY_DTYPE] = dtype;
    if (is_first_layer) return read_input(reader, &keys, KEY_INPUT, "input");
    const char *name = json_string_value(keys.values[KEY_NAME]);
    return check_keys(&keys, (const enum key[]){KEY_NAME, KEY_SHAPE, KEY_DTYPE, KEY_QUANTIZATION, KEY_OP},
                      "an input") &&
           (name || REFUSE_KEY(&keys, KEY_NAME, "each of the inputs needs one")) &&
           read_input(reader, &keys, KEY_SHAPE, name);
}

static bool read_network_inputs(struct network_reader *reader, struct reader *keys) {
    json_t *list = keys->values[KEY_INPUTS], *first = json_array_get(keys->values[KEY_LAYERS], 0);
    if (list && (keys->values[KEY_INPUT] || json_array_size(list) == 0))
        return REFUSE_KEY(keys, KEY_INPUTS, "give either a list of at least one here, or \"input\"");
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!read_other_input(reader, *keys, json_array_get(list, i), false)) return false;
    if (list) return true;
    return !keys->values[KEY_INPUT] && find_member(first, "input") ? read_other_input(reader, *keys, first, true)
                                                                   : read_input(reader, keys, KEY_INPUT, "input");
}

static bool read_head(struct network_reader *reader, struct reader *keys, json_t *head) {
    static const enum key inherited[] = {KEY_FRAMEWORK, KEY_LAYOUT, KEY_OPSET, KEY_ROUNDING};
    struct graph *graph = &reader->network->graph;
    static const enum key own[] = {KEY_FRAMEWORK,      KEY_LAYOUT, KEY_OPSET,   KEY_ROUNDING, KEY_NAME,
                                   KEY_FORMAT_VERSION, KEY_INPUT,  KEY_INPUTS,  KEY_DTYPE,    KEY_QUANTIZATION,
                                   KEY_STREAM,         KEY_LAYERS, KEY_OUTPUTS, KEY_OP};
    if (!check_format_version(keys, head) || !collect_keys(keys, head)) return false;
    for (int i = 0; i < COUNT_OF(inherited); i++) {
        json_t *value = keys->values[inherited[i]];
        if (value && json_object_set(reader->defaults, word_for(key_words, (int)inherited[i]), value) != 0)
            return OUT_OF_MEMORY(reader->error);
    }
    if (!check_keys(keys, own, "a network, but to its layers") ||
        !read_count(keys, KEY_FORMAT_VERSION, &(int64_t){0}) || !read_conventions(keys) || !read_name(keys) ||
        !read_choice(keys, KEY_ROUNDING, rounding_words, &reader->rounding) ||
        !read_flag(keys, KEY_STREAM, &graph->streams) || !read_network_inputs(reader, keys))
        return false;
    memcpy(reader->network->name, keys->layer->name, sizeof keys->layer->name);
    graph->time_axis = graph->output_time_axis = keys->layer->channels_last ? 1 : 2;
    for (int i = 0; i < graph->input_count && graph->streams; i++)
        if (graph->values[graph->inputs[i]].shape.rank != 3)
            return REFUSE_KEY(keys, KEY_STREAM, "needs 1-D inputs, each of 3 sizes");
    return true;
}

bool open_network(struct network_reader *reader, json_t *head) {
    struct layer conventions = {0};
    struct reader keys = {.path = reader->path, .layer = &conventions, .error = reader->error};
    reader->names = json_object();
    reader->constants = json_object();
    reader->defaults = json_object();
    reader->states = json_array();
    return ((reader->names && reader->constants && reader->defaults && reader->states) ||
            OUT_OF_MEMORY(reader->error)) &&
           read_head(reader, &keys, head);
}

/* A layer without a name is shown as "layer 3", and an output may be asked for so. It is the last value made. */
static bool find_output(struct network_reader *reader, const json_t *name, int *index) {
    const char *text = json_string_value(name);
    bool is_unnamed = text && strncmp(text, "layer ", strlen("layer ")) == 0 && !json_object_get(reader->names, text);
    for (*index = reader->network->graph.value_count - 1; is_unnamed && *index >= 0; --*index)
        if (strcmp(reader->network->graph.values[*index].name, text) == 0) return true;
    return find_named(reader, name, index);
}

/* A state that names no next value keeps its own. */
static bool find_next(struct network_reader *reader, int state, const json_t *name, int *next) {
    const struct value *values = reader->network->graph.values;
    *next = state;
    bool ok = (!name || json_is_null(name) || find_named(reader, name, next)) &&
              ((shape_count(&values[*next].shape) == shape_count(&values[state].shape) &&
                values[*next].element_type.type == values[state].element_type.type) ||
               REFUSE(reader->error, "%s is %s %s, unlike the state", quote(name).text,
                      type_name(values[*next].element_type.type), shape_phrase(&values[*next].shape).text));
    if (!ok) error_locate(reader->error, phrase("%s: next", layer_phrase(values[state].name).text).text);
    return ok;
}

static bool update_states(struct network_reader *reader) {
    struct builder b = {&reader->network->graph, reader->error, .name = ""};
    int count = (int)json_array_size(reader->states), *states = calloc(2 * (size_t)count + 1, sizeof *states);
    bool ok = states || OUT_OF_MEMORY(reader->error);
    for (int i = 0; ok && i < count; i++) {
        const json_t *pair = json_array_get(reader->states, (size_t)i);
        states[i] = (int)json_integer_value(json_array_get(pair, 0));
        ok = find_next(reader, states[i], find_member(json_array_get(pair, 1), "next"), &states[count + i]);
    }
    if (ok) build_updates(&b, (struct ids){count, states}, states + count);
    free(states);
    return ok && !b.failed;
}

bool read_network_outputs(struct network_reader *reader, const json_t *names) {
    struct graph *graph = &reader->network->graph;
    size_t count = json_is_array(names) ? json_array_size(names) : 1;
    if (count < 1 || count > MAX_IO) return REFUSE(reader->error, "outputs: give from 1 to %d names", MAX_IO);
    graph->output_count = (int)count;
    graph->outputs[0] = reader->previous;
    for (size_t i = 0; i < count; i++) {
        if (names &&
            !find_output(reader, json_is_array(names) ? json_array_get(names, i) : names, &graph->outputs[i])) {
            error_locate(reader->error, "outputs");
            return false;
        }
        const struct value *output = &graph->values[graph->outputs[i]];
        if (output->shape.rank > MAX_DIMENSIONS || (graph->streams && output->shape.rank != 3))
            return REFUSE(reader->error, "outputs: %s has %d axes, which is too %s", quote_string(output->name).text,
                          output->shape.rank, output->shape.rank > 3 ? "many" : "few");
    }
    return !graph->has_variables || update_states(reader);
}

void close_network(struct network_reader *reader) {
    json_decref(reader->names);
    json_decref(reader->constants);
    json_decref(reader->defaults);
    json_decref(reader->states);
}

bool refuse_size(size_t layers, convgen_error *error) {
    if (layers > MAX_NODES) return REFUSE(error, "the network has %zu layers, and the limit is %d", layers, MAX_NODES);
    return REFUSE(error, "the network has %zu layers, but some count as several, and the limit is %d", layers,
                  MAX_NODES);
}

/* Some ops make no node if they would leave their input as it is. */
static bool makes_a_node(json_t *layer) {
    static const char *const may_make_none[] = {"constant",   "reshape",  "flatten",    "squeeze", "resize", "none",
                                                "activation", "quantize", "dequantize", "cast",    "state"};
    const char *op = json_string_value(find_member(layer, "op"));
    for (int i = 0; op && i < COUNT_OF(may_make_none); i++)
        if (same_word(op, may_make_none[i])) return false;
    return true;
}

/* Refuses the layers if it is plain, without reading them, that they make too many nodes. */
static bool check_layer_count(const json_t *layers, convgen_error *error) {
    int nodes = 0;
    for (size_t i = 0; i < json_array_size(layers) && nodes <= MAX_NODES; i++)
        nodes += makes_a_node(json_array_get(layers, i));
    return nodes <= MAX_NODES || refuse_size(json_array_size(layers), error);
}

static bool read_layers(struct network_reader *reader, const json_t *layers) {
    if (!json_is_array(layers)) return REFUSE(reader->error, "layers: expected a list, not %s", quote(layers).text);
    bool ok = check_layer_count(layers, reader->error);
    for (size_t i = 0; ok && i < json_array_size(layers); i++) {
        const char *name = json_string_value(find_member(json_array_get(layers, i), "name"));
        ok = read_network_layer(reader, json_array_get(layers, i));
        if (!ok) error_locate(reader->error, (name ? layer_phrase(name) : phrase("layer %d", reader->layers)).text);
    }
    return reader->network->graph.is_overfull ? refuse_size(json_array_size(layers), reader->error) : ok;
}

bool read_whole_network(struct network_reader *reader, json_t *spec, const json_t *outputs) {
    const json_t *layers = find_member(spec, "layers"), *named = find_member(spec, "outputs");
    if (!outputs && !json_is_null(named)) outputs = named;
    return open_network(reader, spec) && read_layers(reader, layers) && read_network_outputs(reader, outputs);
}

bool read_network(json_t *spec, const char *path, const json_t *outputs, struct network *network,
                  convgen_error *error) {
    struct network_reader reader = {.network = network, .path = path, .error = error};
    bool ok = read_whole_network(&reader, spec, outputs);
    close_network(&reader);
    return ok;
}
