/* Decodes a TFLite file into a model graph. Its nodes are those of the chosen signature's subgraph, and the subgraphs
 * that those run become bodies. */
#include "base/arith.h"
#include "base/json.h"
#include "front/import/flexbuffer.h"
#include "front/import/operators.h"
#include "front/import/outline.h"
#include "front/import/tflite_schema.h"
#include "front/import/tflite_signature.h"
#include "front/import/tflite_sparse.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The slots of the schema's tables. */
enum { MODEL_CODES = 1, MODEL_SUBGRAPHS, MODEL_BUFFERS = 4 };
enum { GRAPH_TENSORS, GRAPH_INPUTS, GRAPH_OUTPUTS, GRAPH_OPERATORS };
enum {
    TENSOR_SHAPE,
    TENSOR_TYPE,
    TENSOR_BUFFER,
    TENSOR_NAME,
    TENSOR_QUANTIZATION,
    TENSOR_SPARSITY = 6,
    TENSOR_SIGNATURE
};
enum { BUFFER_DATA, BUFFER_OFFSET, BUFFER_SIZE };
enum {
    OPERATOR_CODE,
    OPERATOR_INPUTS,
    OPERATOR_OUTPUTS,
    OPERATOR_OPTIONS_TYPE,
    OPERATOR_OPTIONS,
    OPERATOR_CUSTOM_OPTIONS
};
enum { CODE_OLD, CODE_CUSTOM, CODE_VERSION, CODE_BUILTIN };
enum { QUANTIZATION_SCALE = 2, QUANTIZATION_ZERO_POINT, QUANTIZATION_DETAILS_TYPE, QUANTIZATION_AXIS = 6 };

enum { JSON_COST = 16 };

static const struct stored_type byte = {'i', 1}, word = {'i', 4}, wide = {'i', 8};

struct decoder {
    struct model_graph *graph;
    struct flatbuffer file;
    struct flat_vector tensors, buffers, codes;
    json_t *known;  /* the declared tensors of the subgraph at hand, by their indices */
    json_t *nodes;  /* of that */
    json_t *called; /* the numbers of the subgraphs that nodes have named so far */
};

/* Tables may share their vectors, so a small file could describe a huge model. */
static bool spend(struct decoder *decoder, int64_t items) {
    decoder->graph->room -= JSON_COST * items;
    decoder->file.broken |= decoder->graph->room < 0;
    return !decoder->file.broken;
}

/* A constant of int4, which becomes one of int8. */
static bool has_nibbles(struct flat_table tensor) {
    return strcmp(tflite_type_name((int64_t)flat_number(tensor, TENSOR_TYPE, byte, 0)), "int4") == 0 &&
           flat_has(tensor, TENSOR_BUFFER) && !flat_has(tensor, TENSOR_SPARSITY);
}

/* The lower half of a byte comes first. */
static void decode_nibbles(const uint8_t *bytes, struct tensor *tensor) {
    for (int64_t i = 0; i < shape_count(&tensor->shape); i++)
        set_integer_element(tensor->values, tensor->type, i, ((bytes[i / 2] >> 4 * (i % 2) & 15) ^ 8) - 8);
}

/* A tensor whose values are scaled in some special way counts as one of another type. A variable's handle is a number.
 */
static const char *tensor_type(struct flat_table tensor) {
    if (flat_number(flat_child(tensor, TENSOR_QUANTIZATION), QUANTIZATION_DETAILS_TYPE, byte, 0) != 0)
        return "specially quantised";
    const char *name = tflite_type_name((int64_t)flat_number(tensor, TENSOR_TYPE, byte, 0));
    return strcmp(name, "resource") == 0 ? "int32" : has_nibbles(tensor) ? "int8" : name;
}

static json_t *text_json(struct flat_table table, int slot, int64_t longest) {
    struct flat_vector text = flat_numbers(table, slot, byte);
    return name_json((const char *)table.file->bytes + text.at, (size_t)min64(text.count, longest));
}

/* Names need not differ in the file. */
static json_t *unique_name(struct decoder *decoder, struct flat_table tensor, int64_t index) {
    json_t *name = text_json(tensor, TENSOR_NAME, LONGEST_NAME);
    while (name &&
           (json_string_length(name) == 0 || json_object_get(decoder->graph->declared, json_string_value(name)))) {
        json_t *longer = json_sprintf("%s#%" PRId64, json_string_value(name), index);
        json_decref(name);
        name = longer;
    }
    return name;
}

static json_t *quantization_json(struct decoder *decoder, struct flat_table tensor) {
    enum type type = TYPE_FLOAT32;
    (void)find_type(tensor_type(tensor), &type);
    struct flat_table quantization = flat_child(tensor, TENSOR_QUANTIZATION);
    struct flat_vector scales = flat_numbers(quantization, QUANTIZATION_SCALE, (struct stored_type){'f', 4}),
                       zero_points = flat_numbers(quantization, QUANTIZATION_ZERO_POINT, wide);
    bool is_blank = scales.count == 0 || (scales.count == 1 && flat_number_at(scales, 0) == 0);
    if (is_float_type(type) || is_blank || !spend(decoder, scales.count + zero_points.count)) return json_null();
    return json_pack("{so so si ss}", "scale", flat_json(scales), "zero_point",
                     zero_points.count ? flat_json(zero_points) : json_pack("[i]", 0), "axis",
                     (int)flat_number(quantization, QUANTIZATION_AXIS, word, 0), "dtype", type_name(type));
}

/* In a very large file, data lies after the FlatBuffer. */
static struct flat_vector data_of(struct decoder *decoder, struct flat_table tensor) {
    int64_t index = (int64_t)flat_number(tensor, TENSOR_BUFFER, word, 0);
    struct flat_table buffer = index ? flat_child_at(decoder->buffers, index) : (struct flat_table){&decoder->file, 0};
    struct flat_vector data = flat_numbers(buffer, BUFFER_DATA, byte);
    if (flat_number(buffer, BUFFER_OFFSET, wide, 0) > 1) {
        data.at = (int64_t)smaller(flat_number(buffer, BUFFER_OFFSET, wide, 0), 0x1p62);
        data.count = (int64_t)smaller(flat_number(buffer, BUFFER_SIZE, wide, 0), 0x1p62);
    }
    return data;
}

static bool read_data(struct decoder *decoder, struct flat_table tensor, struct flat_vector sizes, const char *name) {
    struct flat_vector data = data_of(decoder, tensor);
    struct tensor constant = {.shape = {.rank = (int)sizes.count}};
    for (int i = 0; i < constant.shape.rank; i++) constant.shape.sizes[i] = max64(0, (int64_t)flat_number_at(sizes, i));
    if (has_nibbles(tensor) && data.count == 0)
        return REFUSE(decoder->graph->error, "int4 is supported only for constants");
    if (!find_type(tensor_type(tensor), &constant.type) || (data.count == 0 && shape_count(&constant.shape) > 0))
        return true;
    if (flat_has(tensor, TENSOR_SPARSITY))
        return name_constant(decoder->graph, name,
                             add_tflite_sparse(decoder->graph, flat_child(tensor, TENSOR_SPARSITY), constant, data));
    const uint8_t *bytes = flat_bytes(&decoder->file, data.at, data.count);
    int64_t whole_bytes = saturating_mul(shape_count(&constant.shape), type_bytes(constant.type));
    decoder->file.broken |= (has_nibbles(tensor) ? whole_bytes - whole_bytes / 2 : whole_bytes) != data.count;
    if (decoder->file.broken || !name_constant(decoder->graph, name, add_tensor(decoder->graph, &constant)))
        return false;
    (has_nibbles(tensor) ? decode_nibbles : decode_elements)(bytes, &constant);
    return true;
}

/* Converters leave nearly every batch size open, and TFLite then takes the one in the shape. */
static json_t *declared_shape(struct flat_vector sizes, struct flat_vector signature) {
    json_t *shape = json_array();
    for (int64_t i = 0; i < sizes.count; i++)
        shape = appended(shape, json_integer((json_int_t)flat_number_at(
                                    i > 0 && signature.count == sizes.count ? signature : sizes, i)));
    return shape;
}

static bool read_tensor_table(struct decoder *decoder, int64_t index) {
    struct flat_table tensor = flat_child_at(decoder->tensors, index);
    struct flat_vector sizes = flat_numbers(tensor, TENSOR_SHAPE, word),
                       signature = flat_numbers(tensor, TENSOR_SIGNATURE, word);
    if (sizes.count > MAX_RANK) return REFUSE(decoder->graph->error, "a tensor has more than %d axes", MAX_RANK);
    json_t *known = json_pack("{so so ss so}", "name", unique_name(decoder, tensor, index), "shape",
                              declared_shape(sizes, signature), "dtype", tensor_type(tensor), "quantization",
                              quantization_json(decoder, tensor));
    return add_to(decoder->graph, decoder->known, known) &&
           set_in(decoder->graph, decoder->graph->declared, text_at(known, "name"), json_incref(known)) &&
           spend(decoder, 8 + (int64_t)strlen(text_at(known, "name")) / 32) &&
           read_data(decoder, tensor, sizes, text_at(known, "name"));
}

/* What is known under `key` of each tensor in the list, or all of it for NULL. An index of -1 stands for none. */
static json_t *list_tensors(struct decoder *decoder, struct flat_table table, int slot, const char *key) {
    struct flat_vector indices = flat_numbers(table, slot, word);
    json_t *list = json_array();
    for (int64_t i = 0; i < indices.count && spend(decoder, 1); i++) {
        double index = flat_number_at(indices, i);
        json_t *known = index < 0 ? NULL : json_array_get(decoder->known, (size_t)index);
        decoder->file.broken |= !known && (index != -1 || slot != OPERATOR_INPUTS || !key);
        list = appended(list, !known ? json_null() : json_incref(key ? json_object_get(known, key) : known));
    }
    return list;
}

static struct flat_table code_of(const struct decoder *decoder, struct flat_table table) {
    return flat_child_at(decoder->codes, (int64_t)flat_number(table, OPERATOR_CODE, word, 0));
}

static struct phrase code_name(struct flat_table code) {
    return tflite_operator_name(
        (int64_t)larger(flat_number(code, CODE_OLD, byte, 0), flat_number(code, CODE_BUILTIN, word, 0)));
}

/* As TFLite does, it takes options of another operator's type for absent. */
static json_t *read_options(const struct operator_entry *entry, struct flat_table table) {
    int type = entry ? tflite_options_type(entry) : 0;
    struct flat_vector custom = flat_numbers(table, OPERATOR_CUSTOM_OPTIONS, byte);
    if (type < 0) return type == FLEX_OPTIONS ? flex_options(custom) : bare_options(entry->attributes, custom);
    bool has_own = type && flat_number(table, OPERATOR_OPTIONS_TYPE, (struct stored_type){'u', 1}, 0) == type;
    return tflite_options(entry ? entry->attributes : "",
                          has_own ? flat_child(table, OPERATOR_OPTIONS) : (struct flat_table){table.file, 0});
}

static void check_version(struct model_graph *graph, const struct operator_entry *entry, struct flat_table code) {
    int version = (int)flat_number(code, CODE_VERSION, word, 1);
    if (entry && version > entry->version)
        add_warning(graph->warnings, "%s has version %d, and is read as in %d, the last that convgen knows",
                    entry->name, version, entry->version);
}

static bool note_calls(struct decoder *decoder, const json_t *node) {
    static const char *const keys[] = {"condition", "body", "then_branch", "else_branch"};
    for (int i = 0; i < COUNT_OF(keys); i++) {
        json_t *number = json_object_get(json_object_get(node, "attributes"), keys[i]);
        if (json_is_integer(number) && !add_to(decoder->graph, decoder->called, json_incref(number))) return false;
    }
    return true;
}

static bool read_operator(struct decoder *decoder, struct flat_table table) {
    struct flat_table code = code_of(decoder, table);
    struct phrase op = code_name(code);
    json_t *custom = strcmp(op.text, "CUSTOM") == 0 ? text_json(code, CODE_CUSTOM, 60) : NULL;
    json_t *results = list_tensors(decoder, table, OPERATOR_OUTPUTS, NULL), *first = json_array_get(results, 0);
    if (custom) phrase_append(&op, " %s", json_string_value(custom));
    const struct operator_entry *entry = find_tflite_operator(op.text);
    struct phrase number = phrase("operator %zu", json_array_size(decoder->nodes));
    check_version(decoder->graph, entry, code);
    json_t *node =
        json_pack("{ss ss so so so so sO*}", "op", op.text, "name", first ? text_at(first, "name") : number.text,
                  "inputs", list_tensors(decoder, table, OPERATOR_INPUTS, "name"), "outputs",
                  list_tensors(decoder, table, OPERATOR_OUTPUTS, "name"), "attributes", read_options(entry, table),
                  "input_quantizations", list_tensors(decoder, table, OPERATOR_INPUTS, "quantization"), "quantization",
                  json_object_get(first, "quantization"));
    json_decref(custom);
    json_decref(results);
    return add_to(decoder->graph, decoder->nodes, node) && spend(decoder, 16) && note_calls(decoder, node);
}

static bool extend(struct model_graph *graph, json_t *list, json_t *items) {
    bool ok = json_array_extend(list, items) == 0 || OUT_OF_MEMORY(graph->error);
    json_decref(items);
    return ok;
}

/* The tensor's index, or else the one past them all. */
static int64_t listed_tensor(const struct decoder *decoder, struct flat_vector indices, int64_t at) {
    int64_t index = (int64_t)flat_number_at(indices, at);
    return index >= 0 && index < decoder->tensors.count ? index : decoder->tensors.count;
}

static void outline_operator(struct decoder *decoder, struct flat_table table, struct outline *outline, int *sources) {
    struct flat_vector inputs = flat_numbers(table, OPERATOR_INPUTS, word);
    struct flat_vector outputs = flat_numbers(table, OPERATOR_OUTPUTS, word);
    if (!spend(decoder, inputs.count + outputs.count)) return;
    int source = outline_node(outline, code_name(code_of(decoder, table)).text);
    for (int64_t i = 0; i < inputs.count; i++) outline_input(outline, sources[listed_tensor(decoder, inputs, i)]);
    for (int64_t i = 0; i < outputs.count; i++) sources[listed_tensor(decoder, outputs, i)] = source;
    sources[decoder->tensors.count] = UNKNOWN_SOURCE;
}

static bool check_size(struct decoder *decoder, struct flat_table subgraph, struct flat_vector operators) {
    if (!needs_outline(decoder->graph, (size_t)operators.count)) return true;
    struct flat_vector inputs = flat_numbers(subgraph, GRAPH_INPUTS, word);
    struct flat_vector outputs = flat_numbers(subgraph, GRAPH_OUTPUTS, word);
    struct outline outline = {.graph = decoder->graph};
    int *sources = calloc((size_t)decoder->tensors.count + 1, sizeof *sources);
    if (!sources) return OUT_OF_MEMORY(decoder->graph->error);
    int64_t room = decoder->graph->room; /* what an outline spends, it gives back */
    for (int64_t i = 0; i < inputs.count; i++) {
        int64_t index = listed_tensor(decoder, inputs, i);
        if (data_of(decoder, flat_child_at(decoder->tensors, index)).count == 0) sources[index] = MODEL_INPUT;
    }
    for (int64_t i = 0; i < operators.count; i++)
        outline_operator(decoder, flat_child_at(operators, i), &outline, sources);
    for (int64_t i = 0; i < outputs.count; i++) outline_output(&outline, sources[listed_tensor(decoder, outputs, i)]);
    decoder->graph->room = room;
    free(sources);
    return check_outline(&outline);
}

static bool read_subgraph(struct decoder *decoder, struct flat_table subgraph, json_t *nodes) {
    struct flat_vector operators = flat_children(subgraph, GRAPH_OPERATORS);
    bool ok = json_array_clear(decoder->known) == 0 || OUT_OF_MEMORY(decoder->graph->error);
    decoder->tensors = flat_children(subgraph, GRAPH_TENSORS);
    decoder->nodes = nodes;
    for (int64_t i = 0; ok && i < decoder->tensors.count; i++) ok = read_tensor_table(decoder, i);
    for (int64_t i = 0; ok && i < operators.count; i++) ok = read_operator(decoder, flat_child_at(operators, i));
    return ok;
}

/* The list of those that are called grows while they are read. */
static bool read_bodies(struct decoder *decoder, struct flat_vector subgraphs) {
    struct model_graph *graph = decoder->graph;
    for (size_t i = 0; i < json_array_size(decoder->called); i++) {
        const json_t *number = json_array_get(decoder->called, i);
        if (json_object_get(graph->bodies, quote(number).text)) continue;
        struct flat_table subgraph = flat_child_at(subgraphs, json_integer_value(number));
        json_t *body = json_pack("{s[]}", "nodes");
        if (!set_in(graph, graph->bodies, quote(number).text, body) ||
            !read_subgraph(decoder, subgraph, json_object_get(body, "nodes")) ||
            !set_in(graph, body, "inputs", list_tensors(decoder, subgraph, GRAPH_INPUTS, "name")) ||
            !set_in(graph, body, "outputs", list_tensors(decoder, subgraph, GRAPH_OUTPUTS, "name")))
            return false;
    }
    return true;
}

static bool read_model(struct decoder *decoder) {
    struct flat_table model = flat_root(&decoder->file);
    int64_t index = 0;
    if (!choose_subgraph(decoder->graph, model, &index)) return false;
    struct flat_table subgraph = flat_child_at(flat_children(model, MODEL_SUBGRAPHS), index);
    struct flat_vector operators = flat_children(subgraph, GRAPH_OPERATORS);
    decoder->tensors = flat_children(subgraph, GRAPH_TENSORS);
    decoder->buffers = flat_children(model, MODEL_BUFFERS);
    decoder->codes = flat_children(model, MODEL_CODES);
    return check_size(decoder, subgraph, operators) && read_subgraph(decoder, subgraph, decoder->graph->nodes) &&
           extend(decoder->graph, decoder->graph->inputs, list_tensors(decoder, subgraph, GRAPH_INPUTS, NULL)) &&
           extend(decoder->graph, decoder->graph->outputs, list_tensors(decoder, subgraph, GRAPH_OUTPUTS, "name")) &&
           read_bodies(decoder, flat_children(model, MODEL_SUBGRAPHS));
}

bool decode_tflite(const struct text *file, struct model_graph *graph) {
    graph->framework = FRAMEWORK_TFLITE;
    if (file->length < 8 || memcmp(file->bytes + 4, "TFL3", 4) != 0)
        return REFUSE(graph->error, "this is not a TFLite model: it lacks the mark TFL3");
    struct decoder decoder = {.graph = graph,
                              .file = {(const uint8_t *)file->bytes, (int64_t)file->length, false},
                              .known = json_array(),
                              .called = json_array()};
    bool ok = read_model(&decoder);
    json_decref(decoder.known);
    json_decref(decoder.called);
    return decoder.file.broken ? REFUSE(graph->error, "the model is truncated or corrupt") : ok;
}
