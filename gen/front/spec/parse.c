/* Reads a spec's parts in the order in which they depend on each other. */
#include "base/arith.h"
#include "front/spec/reader.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

bool check_format_version(struct reader *reader, json_t *spec) {
    const json_t *version = find_member(spec, word_for(key_words, KEY_FORMAT_VERSION));
    if (json_number_value(version) <= SPEC_FORMAT_VERSION) return true;
    return REFUSE(reader->error, "format_version: %s is later than this convgen knows (%d); use a newer convgen",
                  quote(version).text, SPEC_FORMAT_VERSION);
}

static bool read_streaming(struct reader *reader) {
    struct layer *layer = reader->layer;
    if (!read_flag(reader, KEY_STREAM, &layer->streams)) return false;
    return !layer->streams || !is_pool(layer->op) ||
           REFUSE_KEY(reader, KEY_STREAM, "applies to convolutions, not to %s", word_for(op_words, (int)layer->op));
}

static bool read_op(struct reader *reader, int *named_rank) {
    struct layer *layer = reader->layer;
    const json_t *value = reader->values[KEY_OP];
    if (!value) return REFUSE_KEY(reader, KEY_OP, "missing%s", word_advice(op_words, "").text);
    const char *text = json_is_string(value) ? json_string_value(value) : "";
    if (!recognise_op(text, &layer->op, named_rank))
        return REFUSE_KEY(
            reader, KEY_OP, "unknown value %s%s", quote(value).text,
            word_advice(op_words, same_word(phrase("%.6s", text).text, "deconv") ? "conv_transpose" : text).text);
    layer->assumes_onnx = !reader->values[KEY_FRAMEWORK] && !is_onnx_or_own_op(text);
    for (enum key key = 0; key < KEY_COUNT; key++)
        if (reader->values[key] && !key_applies(key, layer->op))
            return REFUSE_KEY(reader, key, "does not apply to %s; remove it", word_for(op_words, (int)layer->op));
    return true;
}

static bool read_framework(struct reader *reader) {
    struct layer *layer = reader->layer;
    int framework = FRAMEWORK_ONNX;
    if (!read_choice(reader, KEY_FRAMEWORK, framework_words, &framework)) return false;
    layer->framework = (enum framework)framework;
    if (reader->values[KEY_OPSET] && framework != FRAMEWORK_ONNX)
        return REFUSE_KEY(reader, KEY_OPSET, "applies to onnx, not to %s; remove it",
                          word_for(framework_words, framework));
    layer->opset = DEFAULT_OPSET;
    return read_count(reader, KEY_OPSET, &layer->opset);
}

bool read_name(struct reader *reader) {
    const json_t *value = reader->values[KEY_NAME];
    if (!value) return true;
    const char *fault = json_is_string(value) ? identifier_fault(json_string_value(value)) : "is not a string";
    if (fault) return REFUSE_KEY(reader, KEY_NAME, "%s %s", quote(value).text, fault);
    (void)snprintf(reader->layer->name, sizeof reader->layer->name, "%s", json_string_value(value));
    return true;
}

static bool read_layout(struct reader *reader) {
    struct layer *layer = reader->layer;
    const json_t *value = reader->values[KEY_LAYOUT];
    const char *letters = spatial_letters(layer->rank);
    layer->channels_last = !is_channels_first_framework(layer->framework);
    if (!value) return true;
    const struct word *word = json_is_string(value) ? find_word(layout_words, json_string_value(value)) : NULL;
    if (!word || (word->text[0] == 'N' && strlen(word->text) != (size_t)layer->rank + 2))
        return REFUSE_KEY(reader, KEY_LAYOUT,
                          "%s does not fit a %d-D layer; use channels_first (NC%s) or channels_last (N%sC)",
                          quote(value).text, layer->rank, letters, letters);
    layer->channels_last = word->value;
    return true;
}

static bool read_sizes(struct reader *reader, enum key key, struct shape *shape) {
    const json_t *list = reader->values[key];
    shape->rank = (int)json_array_size(list);
    for (int i = 0; i < shape->rank; i++) {
        const json_t *size = json_array_get(list, (size_t)i);
        if (json_is_null(size) || json_number_value(size) == -1)
            return REFUSE_KEY(reader, key, "%s has an open size; a kernel is made for one shape, so give every number",
                              quote(list).text);
        if (!read_whole_number(reader, key, size, 1, &shape->sizes[i])) return false;
    }
    return true;
}

/* A square picture with its colours last, in a spec that says nothing of its layout. */
static void doubt_input(const struct reader *reader, const struct shape *shape) {
    enum { MOST_COLOURS = 4, LEAST_SIDE = 28 };
    const int64_t *sizes = shape->sizes;
    if (reader->values[KEY_LAYOUT] || reader->values[KEY_FRAMEWORK] || reader->layer->assumes_onnx) return;
    if (shape->rank == 4 && sizes[1] == sizes[2] && sizes[1] >= LEAST_SIDE && sizes[3] <= MOST_COLOURS)
        reader->layer->doubt =
            phrase("input: %s is read as NCHW, with %" PRId64 " channels; say which \"layout\" is meant",
                   shape_phrase(shape).text, sizes[1]);
}

static bool read_input(struct reader *reader, int named_rank) {
    struct layer *layer = reader->layer;
    const json_t *value = reader->values[KEY_INPUT];
    if (!value) return REFUSE_KEY(reader, KEY_INPUT, "missing; give the whole shape, as [1, 3, 224, 224]");
    if (json_array_size(value) < 3 || json_array_size(value) > MAX_DIMENSIONS)
        return REFUSE_KEY(reader, KEY_INPUT, "%s is not a list of batch, channels and 1 to 3 spatial sizes",
                          quote(value).text);
    struct shape shape = {0};
    if (!read_sizes(reader, KEY_INPUT, &shape)) return false;
    if (shape_count(&shape) > MAX_ELEMENTS)
        return REFUSE_KEY(reader, KEY_INPUT, "%s has more than %" PRId64 " elements", quote(value).text, MAX_ELEMENTS);
    layer->rank = shape.rank - 2;
    if (named_rank && named_rank != layer->rank)
        return REFUSE_KEY(reader, KEY_OP, "%s needs an input of %d sizes, with the batch and the channels; %s has %d",
                          quote(reader->values[KEY_OP]).text, named_rank + 2, quote(value).text, shape.rank);
    if (!read_layout(reader)) return false;
    doubt_input(reader, &shape);
    layer->batch = shape.sizes[0];
    layer->in_channels = shape.sizes[channel_dimension(layer)];
    for (int axis = 0; axis < layer->rank; axis++) layer->input[axis] = shape.sizes[spatial_dimension(layer, axis)];
    return true;
}

/* Leaves out_channels at 0 if only the weights can tell. */
static bool read_channels(struct reader *reader) {
    struct layer *layer = reader->layer;
    int64_t stated = layer->in_channels, multiplier = 0;
    layer->groups = key_applies(KEY_GROUPS, layer->op) ? 1 : layer->in_channels;
    if (!read_count(reader, KEY_IN_CHANNELS, &stated) || !read_count(reader, KEY_GROUPS, &layer->groups) ||
        !read_count(reader, KEY_OUT_CHANNELS, &layer->out_channels) ||
        !read_count(reader, KEY_DEPTH_MULTIPLIER, &multiplier))
        return false;
    if (stated != layer->in_channels)
        return REFUSE_KEY(reader, KEY_IN_CHANNELS, "%" PRId64 " disagrees with input %s, which has %" PRId64 " as %s",
                          stated, quote(reader->values[KEY_INPUT]).text, layer->in_channels, layout_name(layer).text);
    if (!key_applies(KEY_OUT_CHANNELS, layer->op) && (multiplier || !reader->values[KEY_WEIGHTS]))
        layer->out_channels = layer->in_channels * max64(multiplier, 1);
    if (layer->in_channels % layer->groups != 0)
        return REFUSE_KEY(reader, KEY_GROUPS, "%" PRId64 " does not divide the %" PRId64 " channels of the input (%s)",
                          layer->groups, layer->in_channels, layout_name(layer).text);
    if (layer->out_channels % layer->groups != 0)
        return REFUSE_KEY(reader, KEY_GROUPS, "%" PRId64 " does not divide %s, which is %" PRId64, layer->groups,
                          layer->spellings[KEY_OUT_CHANNELS], layer->out_channels);
    if (layer->out_channels == 0 && !reader->values[KEY_WEIGHTS])
        return REFUSE_KEY(reader, KEY_OUT_CHANNELS, "missing; give it, or the weights");
    return true;
}

static bool read_kernel(struct reader *reader) {
    if (!reader->values[KEY_KERNEL] && !reader->values[KEY_WEIGHTS])
        return REFUSE_KEY(reader, KEY_KERNEL, "missing; give one size, or one for each spatial axis");
    return read_per_axis(reader, KEY_KERNEL, 1, reader->layer->kernel) &&
           (is_pool(reader->layer->op) || read_weights(reader));
}

static bool read_steps(struct reader *reader) {
    struct layer *layer = reader->layer;
    bool steps_by_window = is_pool(layer->op) && layer->framework != FRAMEWORK_ONNX;
    for (int axis = 0; axis < layer->rank; axis++) {
        layer->strides[axis] = steps_by_window ? layer->kernel[axis] : 1;
        layer->dilations[axis] = 1;
    }
    return read_per_axis(reader, KEY_STRIDES, 1, layer->strides) &&
           read_per_axis(reader, KEY_DILATIONS, 1, layer->dilations);
}

static bool read_output_shape(struct reader *reader) {
    struct layer *layer = reader->layer;
    const json_t *value = reader->values[KEY_OUTPUT_SHAPE];
    if (!value) return true;
    if (json_array_size(value) == (size_t)layer->rank + 2)
        return read_sizes(reader, KEY_OUTPUT_SHAPE, &layer->output_shape);
    int64_t spatial[MAX_SPATIAL_AXES];
    if (!read_per_axis(reader, KEY_OUTPUT_SHAPE, 1, spatial)) return false;
    layer->output_shape = layer_tensor_shape(layer, layer->out_channels, spatial);
    return true;
}

bool read_layer_keys(struct reader *reader) {
    int named_rank = 0;
    int64_t version = SPEC_FORMAT_VERSION;
    return read_count(reader, KEY_FORMAT_VERSION, &version) && read_op(reader, &named_rank) && read_types(reader) &&
           read_framework(reader) && read_name(reader) && read_input(reader, named_rank) && read_channels(reader) &&
           read_kernel(reader) && read_steps(reader) && read_padding(reader) && read_output_shape(reader) &&
           read_activation(reader) && read_quantization(reader) && read_streaming(reader);
}

bool read_layer(json_t *spec, const char *path, struct layer *layer, convgen_error *error) {
    *layer = (struct layer){0};
    struct reader reader = {.path = path, .layer = layer, .error = error};
    if (!json_is_object(spec))
        return REFUSE(error, "a spec is a JSON object, as {\"op\": \"conv\", ...}, not %s", quote(spec).text);
    return check_format_version(&reader, spec) && collect_keys(&reader, spec) && read_layer_keys(&reader);
}
