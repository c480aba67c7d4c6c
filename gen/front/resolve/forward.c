/* The padding and output size of a convolution or a pool. */
#include "base/arith.h"
#include "front/resolve/rules.h"
#include "front/spec/vocabulary.h"

#include <inttypes.h>

static void warn_of_same_padding(const struct axis_case *given, int64_t needed) {
    const struct layer *layer = given->layer;
    const struct axis *axis = given->axis;
    bool onnx = layer->framework == FRAMEWORK_ONNX;
    bool tensorflow = layer->framework == FRAMEWORK_TENSORFLOW || layer->framework == FRAMEWORK_KERAS;
    const char *other = onnx                 ? "ONNX Runtime"
                        : is_pool(layer->op) ? "TensorFlow's 3-D pool"
                                             : "without oneDNN, TensorFlow's 3-D convolution";

    /* These runtimes split a negative total as they would a positive one, rounding towards zero. */
    int64_t skipped = -((needed + (layer->padding == PADDING_SAME_LOWER)) / 2);
    if (skipped > 0 && (onnx || (tensorflow && layer->rank == 3)))
        add_warning(given->warnings,
                    "%s: the first window starts at the edge of the %s (%s); %s starts it %" PRId64 " inside the input",
                    padding_key(layer), given->name, axis_settings(given).text, other, skipped);
    if (onnx && dilated_size(axis) > axis->kernel)
        add_warning(given->warnings,
                    "%s: the %s is padded for the dilated kernel (%s), as the ONNX text says; ONNX Runtime %s",
                    padding_key(layer), given->name, axis_settings(given).text,
                    is_pool(layer->op) ? "pads for the undilated one, and its output shrinks" : "refuses this layer");
}

static void show_same_padding(const struct axis_case *given, int64_t needed) {
    const struct axis *axis = given->axis;
    int64_t output = ceil_div(axis->input, axis->stride);
    SHOW(given, "same padding aims at ceil(input / stride) = ceil(# / #) = #", axis->input, axis->stride, output);
    if (output < axis->input)
        SHOW(given,
             "  It keeps the size only at stride 1. Here each window starts # inputs after the last, so # become #.",
             axis->stride, axis->input, output);
    SHOW(given,
         needed < 0 ? "padding = (# - 1) * stride + @ - input = # * # + # - # = #, so there is none"
                    : "padding = (# - 1) * stride + @ - input = # * # + # - # = #",
         output, output - 1, axis->stride, dilated_size(axis), axis->input, needed);
    if (needed > 0) show_sides(given, axis->before, axis->after);
}

static bool pad_same(const struct axis_case *given) {
    const struct layer *layer = given->layer;
    struct axis *axis = given->axis;
    if (layer->framework == FRAMEWORK_PYTORCH && layer->padding == PADDING_SAME && axis->stride > 1)
        return REFUSE(given->error,
                      "%s: PyTorch refuses \"same\" with a stride above 1, and %s is %" PRId64 " along the %s\n"
                      "  Give the pads as numbers, or \"same_upper\" for TensorFlow's rule.",
                      padding_key(layer), layer->spellings[KEY_STRIDES], axis->stride, given->name);
    int64_t needed = (ceil_div(axis->input, axis->stride) - 1) * axis->stride + dilated_size(axis) - axis->input;
    int64_t total = max64(0, needed);
    axis->before = layer->padding == PADDING_SAME_LOWER ? total - total / 2 : total / 2;
    axis->after = total - axis->before;
    show_same_padding(given, needed);
    warn_of_same_padding(given, needed);
    return true;
}

static bool check_border(const struct axis_case *given) {
    const struct layer *layer = given->layer;
    const struct axis *axis = given->axis;
    int64_t pad = max64(axis->before, axis->after), most = widest_pad(layer->border, axis->input);
    if (pad <= most || layer->border == BORDER_ZEROS) return true;
    return REFUSE(given->error, "%s: %s can pad a %s of %" PRId64 " by at most %" PRId64 ", but %s asks for %" PRId64,
                  layer->spellings[KEY_PADDING_MODE], word_for(border_words, (int)layer->border), given->name,
                  axis->input, most, padding_key(layer), pad);
}

static bool count_windows(const struct axis_case *given) {
    struct axis *axis = given->axis;
    int64_t padded = axis->input + axis->before + axis->after, room = padded - dilated_size(axis);
    bool rounds_up = given->layer->ceil_mode;
    axis->output = (rounds_up ? ceil_div : floor_div)(room, axis->stride) + 1;
    SHOW(given,
         rounds_up ? "output = ceil((input + before + after - @) / stride) + 1 = ceil((# + # + # - #) / #) + 1 = #"
                   : "output = floor((input + before + after - @) / stride) + 1 = floor((# + # + # - #) / #) + 1 = #",
         axis->input, axis->before, axis->after, dilated_size(axis), axis->stride, axis->output);
    if (rounds_up && (axis->output - 1) * axis->stride >= axis->input + axis->before) {
        axis->output--;
        SHOW(given, "ceil_mode drops the last window, which would start past the input, so output = #", axis->output);
    }
    if (axis->output >= 1) return true;
    return REFUSE(given->error,
                  "%s: a window spans %" PRId64 " (%s), but the padded %s is %" PRId64 " in layout %s\n"
                  "  Use a smaller kernel or more padding, or check the layout.",
                  given->layer->spellings[KEY_KERNEL], dilated_size(axis), axis_settings(given).text, given->name,
                  padded, layout_name(given->layer).text);
}

/* How many windows from this one on read the input through the same first tap. 0 if this one reads none. */
static int64_t windows_that_read(const struct axis *axis, int64_t output) {
    int64_t start = output * axis->stride - axis->before;
    int64_t tap = max64(0, ceil_div(-start, axis->dilation)), position = start + tap * axis->dilation;
    return tap < axis->kernel && position < axis->input ? ceil_div(axis->input - position, axis->stride) : 0;
}

static bool check_pool_windows(const struct axis_case *given) {
    int64_t output = 0;
    while (output < given->axis->output && windows_that_read(given->axis, output) > 0)
        output += windows_that_read(given->axis, output);
    return output >= given->axis->output ||
           REFUSE(given->error,
                  "%s: window %" PRId64 " along the %s holds nothing but padding (%s), so it has no value\n"
                  "  Use less padding or a larger kernel.",
                  padding_key(given->layer), output, given->name, axis_settings(given).text);
}

bool resolve_forward_axis(const struct axis_case *given) {
    const struct layer *layer = given->layer;
    struct axis *axis = given->axis;
    if (layer->padding == PADDING_CAUSAL) {
        axis->before = dilated_size(axis) - 1;
        SHOW(given, "causal padding is all before: @ - 1 = #", axis->before);
    }
    return (!is_same_padding(layer->padding) || pad_same(given)) && check_border(given) && count_windows(given) &&
           (!is_pool(layer->op) || check_pool_windows(given));
}
