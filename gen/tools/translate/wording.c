#include "tools/translate/wording.h"

#include <string.h>

enum pad_guess { GUESS_VALID, GUESS_SAME, GUESS_CAUSAL, GUESS_EVEN, GUESS_EXACT, GUESS_LATE_SAME, PAD_GUESSES };
enum size_guess { BY_DEFAULT, BY_OUTPUT_PADDING, BY_OUTPUT_SHAPE, SIZE_GUESSES };

int64_t windows_end(const struct axis *axis) {
    return (axis->output - 1) * axis->stride - axis->before + dilated_size(axis);
}

struct interval counted_interval(const struct geometry *geometry, int index) {
    const struct axis *axis = &geometry->axes[index];
    bool counts = geometry->counts_padding;
    return (struct interval){counts ? -axis->before : 0,
                             min64(windows_end(axis), axis->input + (counts ? axis->after : 0))};
}

static bool same_windows(const struct geometry *found, const struct geometry *wanted) {
    for (int i = 0; i < wanted->rank; i++) {
        struct interval a = counted_interval(found, i), b = counted_interval(wanted, i);
        if (found->axes[i].before != wanted->axes[i].before || found->axes[i].output != wanted->axes[i].output ||
            (wanted->reduction == REDUCE_AVERAGE && (a.start != b.start || a.end != b.end)))
            return false;
    }
    return true;
}

bool resolve_cleanly(const struct layer *layer, struct geometry *geometry) {
    struct layer floats = *layer;
    struct warnings warnings = {0};
    floats.quantization = (struct quantization){0};
    return resolve_geometry(&floats, geometry, &warnings, &(convgen_error){0}) && warnings.count == 0;
}

/* ONNX and PyTorch are mostly given numbers, and the others words. */
static bool guess_padding(struct layer *layer, const struct geometry *wanted, enum pad_guess guess) {
    static const enum padding words[PAD_GUESSES] = {PADDING_VALID,    PADDING_SAME,     PADDING_CAUSAL,
                                                    PADDING_EXPLICIT, PADDING_EXPLICIT, PADDING_SAME};
    layer->padding = words[guess];
    for (int i = 0; i < layer->rank; i++) {
        const struct axis *axis = &wanted->axes[i];
        bool is_explicit = layer->padding == PADDING_EXPLICIT;
        layer->before[i] = is_explicit ? axis->before : 0;
        layer->after[i] = guess == GUESS_EXACT ? max64(0, axis->after) : layer->before[i];
    }
    return guess != GUESS_SAME || !is_channels_first_framework(layer->framework);
}

static void guess_size(struct layer *layer, const struct geometry *wanted, enum size_guess guess) {
    int64_t outputs[MAX_SPATIAL_AXES] = {0};
    layer->has_output_padding = guess == BY_OUTPUT_PADDING;
    for (int i = 0; i < layer->rank; i++) {
        struct axis plain = {0};
        outputs[i] = wanted->axes[i].output;
        if (guess != BY_OUTPUT_PADDING) continue;
        (void)resolve_axis(layer, i, &plain, NULL);
        layer->output_padding[i] = max64(0, outputs[i] - plain.output);
    }
    if (guess == BY_OUTPUT_SHAPE) layer->output_shape = layer_tensor_shape(layer, layer->out_channels, outputs);
}

/* The last digit varies first, so that a plain wording comes before one with more keys. */
static bool guess_all(struct layer *layer, const struct geometry *wanted, int64_t *digits) {
    layer->output_shape = (struct shape){0};
    memset(layer->output_padding, 0, sizeof layer->output_padding);
    layer->count_include_pad = layer->op == OP_AVERAGE_POOL && take_digit(digits, 2) != wanted->counts_padding;
    enum size_guess size = (enum size_guess)take_digit(digits, wanted->transposed ? SIZE_GUESSES : 1);
    bool is_usual = guess_padding(layer, wanted, (enum pad_guess)take_digit(digits, PAD_GUESSES));
    layer->ceil_mode = is_pool(layer->op) && take_digit(digits, 2);
    guess_size(layer, wanted, size);
    return is_usual;
}

bool find_wording(struct layer *layer, const struct geometry *wanted, bool (*allows)(const struct layer *layer)) {
    for (int64_t number = 0;; number++) {
        struct layer guess = *layer;
        struct geometry found;
        int64_t digits = number;
        bool is_usual = guess_all(&guess, wanted, &digits);
        if (digits > 0) return false;
        if (!is_usual || !allows(&guess) || !resolve_cleanly(&guess, &found) || !same_windows(&found, wanted)) continue;
        *layer = guess;
        return true;
    }
}
