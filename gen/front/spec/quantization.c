/* Reads a layer's types, and the scales and zero points of an integer layer. */
#include "base/arith.h"
#include "front/spec/reader.h"

#include <inttypes.h>
#include <stdlib.h>

enum part { PART_INPUT, PART_WEIGHTS, PART_OUTPUT };

static const struct word part_words[] = {
    {"input", PART_INPUT}, {"weights", PART_WEIGHTS}, {"output", PART_OUTPUT}, {NULL, 0}};
static const struct word element_type_words[] = {{"scale", 0}, {"zero_point", 1}, {NULL, 0}};

static bool read_type(struct reader *reader, enum key key, enum type *type) {
    int word = (int)*type;
    bool ok = read_choice(reader, key, type_words, &word);
    *type = (enum type)word;
    return ok;
}

static bool check_types(struct reader *reader) {
    const struct quantization *all = &reader->layer->quantization;
    const char *name = type_name(all->input.type);
    bool integer = is_integer(all), raw = integer && has_raw_output(all) && !is_pool(reader->layer->op);
    if (all->input.type == TYPE_INT32)
        return REFUSE_KEY(reader, KEY_DTYPE, "int32 is only for output_dtype; use float32, int8 or uint8");
    if (all->input.type == TYPE_INT16)
        return REFUSE_KEY(reader, KEY_DTYPE, "int16 is only for networks; use float32, int8 or uint8");
    if (integer ? type_bytes(all->weights.type) != 1 : all->weights.type != TYPE_FLOAT32)
        return REFUSE_KEY(reader, KEY_WEIGHTS_DTYPE, "%s does not go with dtype %s; use %s",
                          type_name(all->weights.type), name, integer ? "int8 or uint8" : "float32");
    if (all->output.type != all->input.type && !raw)
        return REFUSE_KEY(reader, KEY_OUTPUT_DTYPE,
                          "%s does not go with dtype %s; only an integer convolution may differ, with int32",
                          type_name(all->output.type), name);
    return true;
}

bool read_types(struct reader *reader) {
    struct quantization *all = &reader->layer->quantization;
    if (!read_type(reader, KEY_DTYPE, &all->input.type)) return false;
    all->weights.type = is_integer(all) ? TYPE_INT8 : TYPE_FLOAT32;
    all->output.type = all->input.type;
    return read_type(reader, KEY_WEIGHTS_DTYPE, &all->weights.type) &&
           read_type(reader, KEY_OUTPUT_DTYPE, &all->output.type) && check_types(reader);
}

/* `where` opens a message. */
static bool check_members(struct reader *reader, const char *where, json_t *object, const struct word *words,
                          const char *example) {
    if (!json_is_object(object))
        return REFUSE_KEY(reader, KEY_QUANTIZATION, "%sexpected an object such as %s, not %s", where, example,
                          quote(object).text);
    for (void *entry = json_object_iter(object); entry; entry = json_object_iter_next(object, entry)) {
        const char *name = json_object_iter_key(entry);
        if (!find_word(words, name) && !same_word(name, "comment"))
            return REFUSE_KEY(reader, KEY_QUANTIZATION, "%sunknown key %s%s", where, quote_string(name).text,
                              word_advice(words, name).text);
        if (find_member(object, name) != json_object_iter_value(entry))
            return REFUSE_KEY(reader, KEY_QUANTIZATION, "%s%s is there twice", where, quote_string(name).text);
    }
    return true;
}

static json_t *given_member(json_t *object, const char *name) {
    json_t *value = find_member(object, name);
    return json_is_null(value) ? NULL : value;
}

/* Frameworks store even a single scale or zero point in a list. */
static size_t list_length(const json_t *value) {
    return json_is_array(value) ? json_array_size(value) : 1;
}

static const json_t *list_entry(const json_t *value, size_t index) {
    return json_is_array(value) ? json_array_get(value, index) : value;
}

static bool check_length(struct reader *reader, enum part part, const char *what, const json_t *value) {
    int64_t length = (int64_t)list_length(value), channels = reader->layer->out_channels;
    if (length == 1 || (part == PART_WEIGHTS && length == channels)) return true;
    return REFUSE_KEY(
        reader, KEY_QUANTIZATION, "%s: %s has %" PRId64 " values; give one%s", part_words[part].text, what, length,
        part == PART_WEIGHTS ? phrase(", or %" PRId64 ": one for each output channel", channels).text : "");
}

static bool read_scale(struct reader *reader, enum part part, const json_t *value, float *scale) {
    if (json_is_number(value) && !read_float(reader, KEY_QUANTIZATION, value, scale)) return false;
    return (json_is_number(value) && *scale > 0) ||
           REFUSE_KEY(reader, KEY_QUANTIZATION, "%s: scale %s must be a float32 above 0", part_words[part].text,
                      quote(value).text);
}

static bool read_scales(struct reader *reader, enum part part, const json_t *value, struct element_type *element_type) {
    struct quantization *all = &reader->layer->quantization;
    if (!check_length(reader, part, "scale", value) ||
        !read_scale(reader, part, list_entry(value, 0), &element_type->scale))
        return false;
    if (list_length(value) == 1) return true;
    all->channel_scales = calloc(list_length(value), sizeof(float));
    if (!all->channel_scales) return OUT_OF_MEMORY(reader->error);
    for (size_t i = 0; i < list_length(value); i++)
        if (!read_scale(reader, part, list_entry(value, i), &all->channel_scales[i])) return false;
    return true;
}

static bool read_zero_point(struct reader *reader, enum part part, const json_t *value,
                            struct element_type *element_type) {
    if (!check_length(reader, part, "zero_point", value)) return false;
    int32_t least =
        has_raw_output(&reader->layer->quantization) && part == PART_OUTPUT ? 0 : type_least(element_type->type);
    int32_t most = least == type_least(element_type->type) ? type_most(element_type->type) : 0;
    for (size_t i = 0; i < list_length(value); i++) {
        const json_t *entry = list_entry(value, i);
        double number = json_number_value(entry);
        if (!json_is_number(entry) || number < least || number > most || number != (int32_t)number)
            return REFUSE_KEY(reader, KEY_QUANTIZATION,
                              "%s: zero_point %s must be a whole number from %" PRId32 " to %" PRId32 " for %s%s",
                              part_words[part].text, quote(entry).text, least, most, type_name(element_type->type),
                              part == PART_WEIGHTS ? ", the weights_dtype" : "");
        if (i > 0 && number != element_type->zero_point)
            return REFUSE_KEY(reader, KEY_QUANTIZATION, "weights: zero_point %s must be the same for every channel",
                              quote(value).text);
        element_type->zero_point = (int32_t)number;
    }
    return true;
}

static bool read_element_type(struct reader *reader, enum part part, bool needs_scale,
                              struct element_type *element_type) {
    static const char example[] = "{\"scale\": 0.02, \"zero_point\": 0}";
    json_t *object = given_member(reader->values[KEY_QUANTIZATION], part_words[part].text);
    if (object &&
        !check_members(reader, phrase("%s: ", part_words[part].text).text, object, element_type_words, example))
        return false;
    const json_t *scale = given_member(object, "scale"), *zero_point = given_member(object, "zero_point");
    if (!scale && needs_scale)
        return REFUSE_KEY(reader, KEY_QUANTIZATION, "the scale of the %s is missing; give \"%s\": %s",
                          part_words[part].text, part_words[part].text, example);
    return (!scale || read_scales(reader, part, scale, element_type)) &&
           (!zero_point || read_zero_point(reader, part, zero_point, element_type));
}

static bool read_pool_element_types(struct reader *reader) {
    struct quantization *all = &reader->layer->quantization;
    if (given_member(reader->values[KEY_QUANTIZATION], "weights"))
        return REFUSE_KEY(reader, KEY_QUANTIZATION, "a pool has no weights; remove them");
    if (!read_element_type(reader, PART_INPUT, true, &all->input)) return false;
    all->output = all->input;
    if (!read_element_type(reader, PART_OUTPUT, false, &all->output)) return false;
    return (all->output.scale == all->input.scale && all->output.zero_point == all->input.zero_point) ||
           REFUSE_KEY(reader, KEY_QUANTIZATION, "a pool does not rescale, so its output is as its input; remove it");
}

static bool read_element_types(struct reader *reader) {
    struct quantization *all = &reader->layer->quantization;
    json_t *object = reader->values[KEY_QUANTIZATION];
    bool pool = is_pool(reader->layer->op), scaled = !has_raw_output(all);
    if (!object && scaled)
        return REFUSE_KEY(reader, KEY_QUANTIZATION, "missing; %s needs {\"scale\": ..., \"zero_point\": ...} for %s",
                          type_name(all->input.type),
                          pool ? "\"input\"" : "\"input\", \"weights\" and \"output\", or \"output_dtype\": \"int32\"");
    if (object && !check_members(reader, "", object, part_words, "{\"input\": {\"scale\": 0.02}, ...}")) return false;
    if (pool) return read_pool_element_types(reader);
    return read_element_type(reader, PART_INPUT, scaled, &all->input) &&
           read_element_type(reader, PART_WEIGHTS, scaled, &all->weights) &&
           read_element_type(reader, PART_OUTPUT, scaled, &all->output);
}

static bool read_rounding(struct reader *reader) {
    struct layer *layer = reader->layer;
    bool in_floats = is_channels_first_framework(layer->framework);
    int rounding = in_floats ? ROUNDING_EVEN : ROUNDING_DOUBLE;
    if (reader->values[KEY_ROUNDING] && (in_floats || has_raw_output(&layer->quantization)))
        return REFUSE_KEY(reader, KEY_ROUNDING,
                          "chooses between TFLite's two ways, and does not apply to %s; remove it",
                          in_floats ? word_for(framework_words, (int)layer->framework) : "int32 output");
    bool ok = read_choice(reader, KEY_ROUNDING, rounding_words, &rounding);
    layer->quantization.rounding = (enum rounding)rounding;
    return ok;
}

static bool check_activation(struct reader *reader) {
    enum scalar_op type = reader->layer->activation.op;
    const char *name = scalar_name(type);
    if (type == SCALAR_NONE) return true;
    if (has_raw_output(&reader->layer->quantization))
        return REFUSE_KEY(reader, KEY_ACTIVATION, "%s cannot follow int32 output, which is the raw sums; remove it",
                          name);
    return only_clamps(&reader->layer->activation) ||
           REFUSE_KEY(reader, KEY_ACTIVATION, "%s does not apply to an integer layer, which takes relu, relu6 or clip",
                      name);
}

bool read_quantization(struct reader *reader) {
    static const enum key keys[] = {KEY_QUANTIZATION, KEY_ROUNDING};
    if (is_integer(&reader->layer->quantization))
        return read_element_types(reader) && read_rounding(reader) && check_activation(reader);
    for (int i = 0; i < COUNT_OF(keys); i++)
        if (reader->values[keys[i]])
            return REFUSE_KEY(reader, keys[i], "does not apply to a float32 layer; remove it, or give a \"dtype\"");
    return true;
}

bool read_scale_of(struct reader *reader, const char *part, struct element_type *element_type) {
    json_t *object = reader->values[KEY_QUANTIZATION];
    if (object && !check_members(reader, "", object, part_words, "{\"output\": {\"scale\": 0.02}}")) return false;
    if (!given_member(object, part)) return true;
    if (element_type->type == TYPE_FLOAT32)
        return REFUSE_KEY(reader, KEY_QUANTIZATION, "the %s is float32, and has no scale", part);
    return read_element_type(reader, (enum part)find_word(part_words, part)->value, true, element_type);
}
