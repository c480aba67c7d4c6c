/* The cropping and output size of a transposed convolution, where the frameworks differ most. */
#include "base/arith.h"
#include "front/resolve/rules.h"
#include "front/spec/vocabulary.h"

#include <inttypes.h>

static int64_t uncropped(const struct axis *axis) {
    return (axis->input - 1) * axis->stride + dilated_size(axis);
}

static int64_t extra(const struct axis_case *given) {
    return given->layer->output_padding[given->index];
}

/* 0 if the spec asks for no size. */
static int64_t asked(const struct axis_case *given) {
    return given->layer->output_shape.sizes[spatial_dimension(given->layer, given->index)];
}

static struct phrase range_phrase(int64_t least, int64_t most) {
    if (least == most) return phrase("only %" PRId64, least);
    return phrase("%" PRId64 " %s %" PRId64, least, most == least + 1 ? "or" : "to", most);
}

static bool take_asked_size(const struct axis_case *given, int64_t least, int64_t most) {
    const struct layer *layer = given->layer;
    given->axis->output = asked(given);
    if (given->working) given->working->least = max64(1, least), given->working->most = most;
    SHOW(given, "output = #, as output_shape asks", asked(given));
    if (asked(given) >= least && asked(given) <= most) return true;
    if (most < 1) {
        given->axis->output = most; /* the padding is at fault, and the caller says so */
        return true;
    }
    return REFUSE(
        given->error, "%s: %s %" PRId64 " cannot come from an input of %" PRId64 " (%s)\n  %s accepts %s here.",
        layer->spellings[KEY_OUTPUT_SHAPE], given->name, asked(given), given->axis->input, axis_settings(given).text,
        framework_title(layer->framework), range_phrase(max64(1, least), most).text);
}

/* For when output_padding has already decided the size. */
static bool check_agreement(const struct axis_case *given) {
    const struct layer *layer = given->layer;
    if (!asked(given) || asked(given) == given->axis->output) return true;
    return REFUSE(given->error,
                  "%s: %s %" PRId64 " disagrees with %s %" PRId64 ", which gives %" PRId64 " (%s); keep one of them",
                  layer->spellings[KEY_OUTPUT_SHAPE], given->name, asked(given), layer->spellings[KEY_OUTPUT_PADDING],
                  extra(given), given->axis->output, axis_settings(given).text);
}

static bool resolve_causal(const struct axis_case *given) {
    struct axis *axis = given->axis;
    axis->output = axis->input * axis->stride;
    SHOW(given, "causal padding gives output = input * stride = # * # = #", axis->input, axis->stride, axis->output);
    if (extra(given) > 0)
        return REFUSE(given->error, "%s: causal padding fixes the %s at %" PRId64 ", so only 0 can be added",
                      given->layer->spellings[KEY_OUTPUT_PADDING], given->name, axis->output);
    return !asked(given) || take_asked_size(given, axis->output, axis->output);
}

static bool resolve_explicit(const struct axis_case *given) {
    const struct layer *layer = given->layer;
    struct axis *axis = given->axis;
    int64_t least = uncropped(axis) - axis->before - axis->after;
    if (asked(given) && !layer->has_output_padding) return take_asked_size(given, least, least + axis->stride - 1);
    axis->output = least + extra(given);
    SHOW(given, "output = uncropped - before - after + output_padding = # - # - # + # = #", uncropped(axis),
         axis->before, axis->after, extra(given), axis->output);
    if (extra(given) > 0 && axis->after > 0)
        SHOW(given, "  output_padding takes back from the crop at the end: # - # = #", axis->after, extra(given),
             axis->after - extra(given));
    if (layer->has_output_padding) return check_agreement(given);
    if (is_channels_first_framework(layer->framework) || layer->padding != PADDING_VALID) return true;
    axis->output = max64(least, axis->input * axis->stride);
    if (axis->output > least)
        SHOW(given, "this framework raises that to input * stride = # * # = #", axis->input, axis->stride,
             axis->output);
    return true;
}

static void crop_as_onnx(const struct axis_case *given) {
    const struct layer *layer = given->layer;
    struct axis *axis = given->axis;
    int64_t total = max64(0, uncropped(axis) + extra(given) - axis->output);
    bool odd_unit_last = layer->padding == PADDING_SAME || layer->padding == PADDING_SAME_UPPER;
    if (layer->opset < 11 && asked(given) && total % 2 == 1) {
        odd_unit_last = !odd_unit_last;
        add_warning(given->warnings,
                    "%s: the odd unit of the %s is cropped at the %s, as the text of opset %" PRId64
                    " says; ONNX Runtime ignores the opset and crops it at the other side",
                    layer->spellings[KEY_OPSET], given->name, odd_unit_last ? "end" : "start", layer->opset);
    }
    axis->before = odd_unit_last ? total / 2 : total - total / 2;
    SHOW(given, "crop = max(0, uncropped + output_padding - output) = max(0, # + # - #) = #", uncropped(axis),
         extra(given), axis->output, total);
    if (total > 0) show_sides(given, axis->before, total - axis->before);
}

static bool resolve_onnx_output_shape(const struct axis_case *given) {
    const struct layer *layer = given->layer;
    struct axis *axis = given->axis;
    if (!take_asked_size(given, 1, uncropped(axis) + max64(axis->stride, axis->dilation) - 1)) return false;
    bool has_pads = axis->before > 0 || axis->after > 0;
    crop_as_onnx(given);
    if (has_pads || (layer->padding == PADDING_EXPLICIT && axis->before > 0))
        add_warning(given->warnings, "%s: ignored along the %s, where %s decides the pads, as in ONNX Runtime",
                    padding_key(layer), given->name, layer->spellings[KEY_OUTPUT_SHAPE]);
    return true;
}

static bool resolve_onnx_same(const struct axis_case *given) {
    struct axis *axis = given->axis;
    int64_t scaled = axis->input * axis->stride;
    axis->output = min64(scaled, uncropped(axis) + extra(given));
    SHOW(given, "same padding gives output = min(input * stride, uncropped + output_padding) = min(# * #, # + #) = #",
         axis->input, axis->stride, uncropped(axis), extra(given), axis->output);
    crop_as_onnx(given);
    if (axis->output < scaled)
        add_warning(given->warnings, "%s: the %s is %" PRId64 " (%s), as in ONNX Runtime; the ONNX text says %" PRId64,
                    padding_key(given->layer), given->name, axis->output, axis_settings(given).text, scaled);
    else if (extra(given) > 0)
        add_warning(given->warnings,
                    "%s: the %s stays %" PRId64 ", as in ONNX Runtime; ONNX shape inference says %" PRId64,
                    given->layer->spellings[KEY_OUTPUT_PADDING], given->name, scaled, scaled + extra(given));
    return true;
}

static bool size_keras_same(const struct axis_case *given, int64_t least, int64_t most) {
    struct axis *axis = given->axis;
    int64_t base = (axis->input - 1) * axis->stride + dilated_size(axis) % 2;
    axis->output = base + extra(given);
    SHOW(given, "same padding gives output = (input - 1) * stride + @ mod 2 + output_padding = # * # + # + # = #",
         axis->input - 1, axis->stride, dilated_size(axis) % 2, extra(given), axis->output);
    if (axis->output >= least && axis->output <= most) return check_agreement(given);
    return REFUSE(given->error,
                  "%s: %" PRId64 " gives a %s of %" PRId64 " from an input of %" PRId64 " (%s)\n"
                  "  %s accepts a %s of %s here; leave the key out for %" PRId64 ".",
                  given->layer->spellings[KEY_OUTPUT_PADDING], extra(given), given->name, axis->output, axis->input,
                  axis_settings(given).text, framework_title(given->layer->framework), given->name,
                  range_phrase(least, most).text, most);
}

static bool resolve_tensorflow_same(const struct axis_case *given) {
    const struct layer *layer = given->layer;
    struct axis *axis = given->axis;
    if (layer->framework == FRAMEWORK_PYTORCH || layer->padding == PADDING_SAME_LOWER)
        return REFUSE(given->error, "%s: %s has no \"%s\" for a transposed convolution; give the pads as numbers",
                      padding_key(layer), framework_title(layer->framework),
                      word_for(padding_words, (int)layer->padding));
    int64_t most = axis->input * axis->stride, least = most - axis->stride + 1;
    axis->output = most;
    if (!layer->has_output_padding && !asked(given))
        SHOW(given, "same padding gives output = input * stride = # * # = #", axis->input, axis->stride, most);
    bool ok = layer->has_output_padding ? size_keras_same(given, least, most)
                                        : !asked(given) || take_asked_size(given, least, most);
    int64_t total = max64(0, uncropped(axis) - axis->output);
    axis->before = total / 2;
    SHOW(given, "crop = max(0, uncropped - output) = max(0, # - #) = #", uncropped(axis), axis->output, total);
    if (total > 0) show_sides(given, axis->before, total - axis->before);
    return ok;
}

static bool apply_rule(const struct axis_case *given) {
    const struct layer *layer = given->layer;
    bool onnx = layer->framework == FRAMEWORK_ONNX;
    if (layer->padding == PADDING_CAUSAL) return resolve_causal(given);
    if (onnx && asked(given)) return resolve_onnx_output_shape(given);
    if (!is_same_padding(layer->padding)) return resolve_explicit(given);
    return onnx ? resolve_onnx_same(given) : resolve_tensorflow_same(given);
}

bool resolve_transposed_axis(const struct axis_case *given) {
    const struct layer *layer = given->layer;
    struct axis *axis = given->axis;
    if (axis->stride > MAX_TRANSPOSED_STRIDE)
        return REFUSE(given->error, "%s: %" PRId64 " is too large for a transposed convolution; the most is %d",
                      layer->spellings[KEY_STRIDES], axis->stride, MAX_TRANSPOSED_STRIDE);
    if (extra(given) >= max64(axis->stride, axis->dilation))
        return REFUSE(given->error,
                      "%s: %" PRId64 " along the %s must be below the stride (%" PRId64 ") or the dilation (%" PRId64
                      ")",
                      layer->spellings[KEY_OUTPUT_PADDING], extra(given), given->name, axis->stride, axis->dilation);
    SHOW(given, "uncropped = (input - 1) * stride + @ = (# - 1) * # + # = #", axis->input, axis->stride,
         dilated_size(axis), uncropped(axis));
    if (!apply_rule(given)) return false;
    axis->after = uncropped(axis) - axis->before - axis->output;
    if (axis->output >= 1) return true;
    return REFUSE(given->error,
                  "%s: crops away the whole %s of %" PRId64 " (%s)\n"
                  "  A transposed convolution's padding is taken off its output; use less.",
                  padding_key(layer), given->name, uncropped(axis), axis_settings(given).text);
}
