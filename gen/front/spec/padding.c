/* Reads the keys that say how a layer is padded. What they amount to is for front/resolve. */
#include "front/spec/reader.h"

#include <stdint.h>

static bool read_pair(struct reader *reader, const json_t *entry, int64_t *before, int64_t *after) {
    bool paired = json_is_array(entry);
    if (paired && json_array_size(entry) != 2)
        return REFUSE_KEY(reader, KEY_PADDING, "%s is not a pair [before, after]", quote(entry).text);
    return read_whole_number(reader, KEY_PADDING, paired ? json_array_get(entry, 0) : entry, 0, before) &&
           read_whole_number(reader, KEY_PADDING, paired ? json_array_get(entry, 1) : entry, 0, after);
}

static bool is_zero_pair(const json_t *entry) {
    const json_t *before = json_array_get(entry, 0), *after = json_array_get(entry, 1);
    return json_array_size(entry) == 2 && json_is_number(before) && json_is_number(after) &&
           json_number_value(before) == 0 && json_number_value(after) == 0;
}

/* TensorFlow's explicit padding has a pair for every dimension, zero for the batch and the channels. */
static bool is_tensorflow_form(const struct layer *layer, const json_t *list) {
    return json_array_size(list) == (size_t)layer->rank + 2 && is_zero_pair(json_array_get(list, 0)) &&
           is_zero_pair(json_array_get(list, (size_t)channel_dimension(layer)));
}

static bool read_explicit_padding(struct reader *reader, const json_t *value) {
    struct layer *layer = reader->layer;
    bool listed = json_is_array(value), whole = is_tensorflow_form(layer, value);
    if (json_array_size(value) == 2 * (size_t)layer->rank && json_is_number(json_array_get(value, 0)))
        return REFUSE_KEY(reader, KEY_PADDING,
                          "%s is ambiguous, since frameworks order such a list differently\n"
                          "  Give [before, after] for each axis, as %s, or \"pads\": all starts, then all ends.",
                          quote(value).text, layer->rank == 1 ? "[[1, 2]]" : "[[1, 2], [1, 2], ...]");
    if (listed && !whole && json_array_size(value) != (size_t)layer->rank)
        return REFUSE_KEY(reader, KEY_PADDING,
                          "%s does not fit a %d-D layer; give a number or [before, after] for each spatial axis",
                          quote(value).text, layer->rank);
    layer->padding = PADDING_EXPLICIT;
    for (int axis = 0; axis < layer->rank; axis++) {
        size_t index = (size_t)(whole ? spatial_dimension(layer, axis) : axis);
        if (!read_pair(reader, listed ? json_array_get(value, index) : value, &layer->before[axis],
                       &layer->after[axis]))
            return false;
    }
    return true;
}

static bool read_pads(struct reader *reader, const json_t *pads) {
    struct layer *layer = reader->layer;
    size_t rank = (size_t)layer->rank;
    if (json_array_size(pads) != 2 * rank)
        return REFUSE_KEY(reader, KEY_PADS, "%s does not fit a %d-D layer; give %d numbers: all starts, then all ends",
                          quote(pads).text, layer->rank, 2 * layer->rank);
    layer->padding = PADDING_EXPLICIT;
    for (size_t axis = 0; axis < rank; axis++)
        if (!read_whole_number(reader, KEY_PADS, json_array_get(pads, axis), 0, &layer->before[axis]) ||
            !read_whole_number(reader, KEY_PADS, json_array_get(pads, rank + axis), 0, &layer->after[axis]))
            return false;
    return true;
}

static bool read_amounts(struct reader *reader) {
    const json_t *padding = reader->values[KEY_PADDING], *pads = reader->values[KEY_PADS];
    if (json_is_string(padding) && same_word(json_string_value(padding), "NOTSET")) padding = NULL;
    if (padding && pads)
        return REFUSE_KEY(reader, KEY_PADDING, "%s cannot stand beside %s; keep one of them", quote(padding).text,
                          reader->layer->spellings[KEY_PADS]);
    if (pads) return read_pads(reader, pads);
    if (!padding) return true;
    if (!json_is_string(padding)) return read_explicit_padding(reader, padding);
    int word = PADDING_VALID;
    if (!read_word(reader, KEY_PADDING, padding, padding_words, &word)) return false;
    reader->layer->padding = (enum padding)word;
    return true;
}

static bool read_border(struct reader *reader) {
    struct layer *layer = reader->layer;
    int border = BORDER_ZEROS;
    if (!read_choice(reader, KEY_PADDING_MODE, border_words, &border)) return false;
    layer->border = (enum border)border;
    if (border == BORDER_ZEROS || layer->op == OP_CONV || layer->op == OP_DEPTHWISE_CONV) return true;
    return REFUSE_KEY(reader, KEY_PADDING_MODE, "%s applies to conv and depthwise_conv; %s takes only zeros",
                      word_for(border_words, border), word_for(op_words, (int)layer->op));
}

bool read_padding(struct reader *reader) {
    struct layer *layer = reader->layer;
    layer->has_pads = reader->values[KEY_PADS] != NULL;
    layer->has_output_padding = reader->values[KEY_OUTPUT_PADDING] != NULL;
    layer->count_include_pad = layer->framework == FRAMEWORK_PYTORCH;
    return read_amounts(reader) && read_border(reader) &&
           read_per_axis(reader, KEY_OUTPUT_PADDING, 0, layer->output_padding) &&
           read_flag(reader, KEY_CEIL_MODE, &layer->ceil_mode) &&
           read_flag(reader, KEY_COUNT_INCLUDE_PAD, &layer->count_include_pad);
}
