/* A window is an output's taps on the input, or in a transposed layer an input's taps on the output. So one survey
 * serves both: it marks the windows that touch something, and the places that some window touches. */
#include "tools/explain/coverage.h"

#include <stdlib.h>

/* Each tap marks evenly spaced indices. Only their two ends are noted, and one sweep then adds them all up. */
struct marks {
    int32_t *counts;
    int64_t size, step;
};

static void mark(struct marks *marks, int64_t first, int64_t count) {
    if (count <= 0) return;
    marks->counts[first]++;
    if (first + count * marks->step < marks->size) marks->counts[first + count * marks->step]--;
}

static void sweep(struct marks *marks) {
    for (int64_t i = marks->step; i < marks->size; i++) marks->counts[i] += marks->counts[i - marks->step];
}

static void list_gaps(const int32_t *counts, int64_t size, struct gaps *gaps) {
    for (int64_t i = 0; i < size; i++) {
        if (counts[i]) continue;
        gaps->count++;
        if (gaps->listed > 0 && gaps->stretches[gaps->listed - 1].last == i - 1) {
            gaps->stretches[gaps->listed - 1].last = i;
        } else if (gaps->listed < MAX_LISTED_GAPS) {
            gaps->stretches[gaps->listed].first = i;
            gaps->stretches[gaps->listed++].last = i;
        }
    }
}

/* The places start at position `origin`. */
static void mark_taps(const struct axis *axis, int64_t origin, struct marks *windows, struct marks *places) {
    for (int64_t tap = 0; tap < axis->kernel; tap++) {
        int64_t start = tap * axis->dilation - axis->before - origin;
        int64_t first = max64(0, ceil_div(-start, axis->stride));
        int64_t end = min64(windows->size, ceil_div(places->size - start, axis->stride));
        mark(windows, first, end - first);
        mark(places, start + first * axis->stride, end - first);
    }
    sweep(windows);
    sweep(places);
}

/* Padding that repeats the input reads it too. */
static void credit_sources(enum border border, int64_t origin, int64_t size, struct marks *places) {
    for (int64_t i = 0; i < places->size; i++)
        if (places->counts[i]) places->counts[border_source(border, i + origin, size) - origin] = 1;
}

bool survey_axis(const struct geometry *geometry, int index, struct coverage *coverage) {
    const struct axis *axis = &geometry->axes[index];
    bool transposed = geometry->transposed, filled = geometry->border != BORDER_ZEROS;
    if (max64(axis->input, axis->output) > MAX_SURVEYED) return false;
    int64_t size = transposed ? axis->output : axis->input, origin = filled ? -axis->before : 0;
    struct marks windows = {NULL, transposed ? axis->input : axis->output, 1};
    struct marks places = {NULL, size + (filled ? axis->before + axis->after : 0), axis->stride};
    windows.counts = calloc((size_t)(windows.size + places.size), sizeof(int32_t));
    if (!windows.counts) return false;
    places.counts = windows.counts + windows.size;
    mark_taps(axis, origin, &windows, &places);
    if (filled) credit_sources(geometry->border, origin, size, &places);
    *coverage = (struct coverage){0};
    list_gaps(windows.counts, windows.size, transposed ? &coverage->unread_inputs : &coverage->bias_only_outputs);
    list_gaps(places.counts - origin, size, transposed ? &coverage->bias_only_outputs : &coverage->unread_inputs);
    free(windows.counts);
    return true;
}
