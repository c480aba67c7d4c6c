#include "tools/explain/sizes.h"

#include "base/array.h"

/* Either may be absent: the first as -1, and the second as 0. */
static bool try_keys(const struct layer *layer, int index, int64_t output_padding, int64_t output_shape,
                     struct axis *axis, struct working *working) {
    struct layer other = *layer;
    other.has_output_padding = output_padding >= 0;
    other.output_padding[index] = max64(0, output_padding);
    other.output_shape.sizes[spatial_dimension(layer, index)] = output_shape;
    return resolve_axis(&other, index, axis, working);
}

/* NULL if memory runs out. */
static struct size_choice *choice_for(struct sizes *sizes, const struct axis *axis) {
    for (int i = sizes->count - 1; i >= 0; i--)
        if (sizes->choices[i].size == axis->output && sizes->choices[i].before == axis->before)
            return &sizes->choices[i];
    struct size_choice choice = {
        .size = axis->output, .before = axis->before, .after = axis->after, .output_padding = -1};
    return APPEND(sizes->choices, sizes->count, choice) ? &sizes->choices[sizes->count - 1] : NULL;
}

static bool note_keys(struct sizes *sizes, const struct layer *layer, int index, int64_t output_padding,
                      int64_t output_shape) {
    struct axis axis;
    if (!try_keys(layer, index, output_padding, output_shape, &axis, NULL)) return true;
    struct size_choice *choice = choice_for(sizes, &axis);
    if (!choice) return false;
    if (choice->output_padding < 0) choice->output_padding = output_padding;
    choice->by_output_shape |= output_shape > 0;
    choice->by_default |= output_padding < 0 && output_shape == 0;
    return true;
}

static void find_range(struct sizes *sizes, const struct layer *layer, int index) {
    struct working working = {0};
    (void)try_keys(layer, index, -1, 1, &(struct axis){0}, &working);
    text_free(&working.lines);
    sizes->least = working.least;
    sizes->most = working.most;
}

static int compare_choices(const void *a, const void *b) {
    const struct size_choice *first = a, *second = b;
    int64_t difference = first->size != second->size ? first->size - second->size : first->before - second->before;
    return (difference > 0) - (difference < 0);
}

bool list_sizes(const struct layer *layer, int index, struct sizes *sizes) {
    struct axis own;
    *sizes = (struct sizes){0};
    (void)resolve_axis(layer, index, &own, NULL);
    find_range(sizes, layer, index);
    struct size_choice *taken = choice_for(sizes, &own);
    if (taken) taken->is_taken = true;
    bool ok = taken && note_keys(sizes, layer, index, -1, 0);
    int64_t tries = min64(max64(own.stride, own.dilation), MAX_TRANSPOSED_STRIDE);
    for (int64_t extra = 0; ok && extra < tries; extra++) ok = note_keys(sizes, layer, index, extra, 0);

    /* Only ONNX's range is longer than the stride. */
    bool is_whole = sizes->most - sizes->least < own.stride;
    for (int64_t size = sizes->least; ok && is_whole && size <= sizes->most; size++)
        ok = note_keys(sizes, layer, index, -1, size);
    for (int i = 0, known = sizes->count; ok && !is_whole && i < known; i++)
        ok = note_keys(sizes, layer, index, -1, sizes->choices[i].size);
    if (ok) qsort(sizes->choices, (size_t)sizes->count, sizeof *sizes->choices, compare_choices);
    return ok;
}
