#include "front/resolve/rules.h"

#include "front/spec/vocabulary.h"

#include <inttypes.h>

bool is_same_padding(enum padding padding) {
    return padding == PADDING_SAME || padding == PADDING_SAME_UPPER || padding == PADDING_SAME_LOWER;
}

const char *padding_key(const struct layer *layer) {
    return layer->spellings[layer->has_pads ? KEY_PADS : KEY_PADDING];
}

struct phrase axis_settings(const struct axis_case *given) {
    const struct layer *layer = given->layer;
    const struct axis *axis = given->axis;
    struct phrase settings = phrase("kernel %" PRId64 ", stride %" PRId64, axis->kernel, axis->stride);
    if (axis->dilation > 1) phrase_append(&settings, ", dilation %" PRId64, axis->dilation);
    if (layer->padding == PADDING_EXPLICIT)
        phrase_append(&settings, ", padding [%" PRId64 ", %" PRId64 "]", layer->before[given->index],
                      layer->after[given->index]);
    else
        phrase_append(&settings, ", padding %s", word_for(padding_words, (int)layer->padding));
    return settings;
}

void show_numbers(const struct axis_case *given, const char *line, const int64_t *numbers) {
    if (!given->working) return;
    struct text *out = &given->working->lines;
    for (; *line; line++) {
        if (*line == '#')
            text_printf(out, "%" PRId64, *numbers++);
        else if (*line == '@')
            text_add(out, given->axis->dilation > 1 ? "span" : "kernel");
        else
            text_add_bytes(out, line, 1);
    }
    text_add(out, "\n");
}

void show_sides(const struct axis_case *given, int64_t before, int64_t after) {
    SHOW(given,
         before == after  ? "before = #, after = #: half each"
         : before < after ? "before = #, after = #: the odd one goes after, at the end"
                          : "before = #, after = #: the odd one goes before, at the start",
         before, after);
}
