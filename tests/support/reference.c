#include "support/reference.h"

#include <math.h>
#include <stdlib.h>

struct point {
    long image, channel, at[3];
};

long naive_input_count(const struct naive_layer *layer) {
    long count = layer->batch * layer->inputs;
    for (int i = 0; i < layer->rank; i++) count *= layer->axes[i].input;
    return count;
}

long naive_output_count(const struct naive_layer *layer) {
    long count = layer->batch * layer->outputs;
    for (int i = 0; i < layer->rank; i++) count *= layer->axes[i].output;
    return count;
}

static int axis_of_letter(const struct naive_layer *layer, char letter) {
    return layer->rank - (letter == 'W' ? 1 : letter == 'H' ? 2 : 3);
}

long naive_weights_shape(const struct naive_layer *layer, long shape[5]) {
    if (layer->op == MAX_POOL || layer->op == AVERAGE_POOL) return 0;
    long count = 1;
    for (int i = 0; i < layer->rank + 2; i++) {
        char letter = layer->weights_layout[i];
        if (letter == 'O')
            shape[i] = layer->op == CONV ? layer->outputs : layer->outputs / layer->groups;
        else if (letter == 'I')
            shape[i] = layer->op == CONV ? layer->inputs / layer->groups : layer->inputs;
        else
            shape[i] = layer->axes[axis_of_letter(layer, letter)].kernel;
        count *= shape[i];
    }
    return count;
}

static long weight_index(const struct naive_layer *layer, long output, long input, const long tap[3]) {
    long shape[5] = {0}, index = 0;
    naive_weights_shape(layer, shape);
    for (int i = 0; i < layer->rank + 2; i++) {
        char letter = layer->weights_layout[i];
        long at = letter == 'O' ? output : letter == 'I' ? input : tap[axis_of_letter(layer, letter)];
        index = index * shape[i] + (shape[i] ? at % shape[i] : 0);
    }
    return index;
}

static long input_index(const struct naive_layer *layer, const struct point *point) {
    long index = layer->channels_last ? point->image : point->image * layer->inputs + point->channel;
    for (int i = 0; i < layer->rank; i++) index = index * layer->axes[i].input + point->at[i];
    return layer->channels_last ? index * layer->inputs + point->channel : index;
}

static long take(long *number, long base) {
    long digit = *number % base;
    *number /= base;
    return digit;
}

static struct point output_point(const struct naive_layer *layer, long index) {
    struct point point = {0};
    if (layer->channels_last) point.channel = take(&index, layer->outputs);
    for (int i = layer->rank - 1; i >= 0; i--) point.at[i] = take(&index, layer->axes[i].output);
    if (!layer->channels_last) point.channel = take(&index, layer->outputs);
    point.image = index;
    return point;
}

enum meeting { MEETS_INPUT, MEETS_PADDING, MEETS_NOTHING };

static enum meeting meet(const struct naive_layer *layer, const struct naive_axis *axis, long output, long tap,
                         long *at) {
    if (layer->op == CONV_TRANSPOSE) {
        long scaled = output + axis->before - tap * axis->dilation;
        *at = scaled / axis->stride;
        return scaled >= 0 && scaled % axis->stride == 0 && *at < axis->input ? MEETS_INPUT : MEETS_NOTHING;
    }
    *at = output * axis->stride - axis->before + tap * axis->dilation;
    if (*at >= axis->input + axis->after) return MEETS_NOTHING;
    if (layer->fill == REFLECT) *at = axis->input - 1 - labs(axis->input - 1 - labs(*at));
    if (layer->fill == REPLICATE) *at = *at < 0 ? 0 : *at < axis->input ? *at : axis->input - 1;
    if (layer->fill == CIRCULAR) *at = (*at + axis->input) % axis->input;
    return *at >= 0 && *at < axis->input ? MEETS_INPUT : MEETS_PADDING;
}

/* Splits the tap's number into `tap`, and finds the input that it reads for this output. */
static enum meeting meet_window(const struct naive_layer *layer, const struct point *output, long number, long tap[3],
                                struct point *source) {
    enum meeting worst = MEETS_INPUT;
    for (int i = 0; i < layer->rank; i++) {
        tap[i] = take(&number, layer->axes[i].kernel);
        enum meeting meeting = meet(layer, &layer->axes[i], output->at[i], tap[i], &source->at[i]);
        if (meeting > worst) worst = meeting;
    }
    return worst;
}

static double reduce(const struct naive_layer *layer, const struct point *output, const float *input,
                     const float *weights) {
    long taps = 1, divisor = 0, group_inputs = layer->inputs / layer->groups;
    for (int i = 0; i < layer->rank; i++) taps *= layer->axes[i].kernel;
    long group = output->channel / (layer->outputs / layer->groups);
    double result = layer->op == MAX_POOL ? -INFINITY : 0;
    for (long number = 0; number < taps; number++) {
        long tap[3] = {0};
        struct point source = *output;
        enum meeting meeting = meet_window(layer, output, number, tap, &source);
        divisor += meeting == MEETS_INPUT || (meeting == MEETS_PADDING && layer->counts_padding);
        if (meeting == MEETS_PADDING && layer->counts_padding && layer->op == AVERAGE_POOL)
            result += layer->integers.input_zero;
        for (long c = 0; c < group_inputs && meeting == MEETS_INPUT; c++) {
            source.channel = group * group_inputs + c;
            double value = input[input_index(layer, &source)];
            if (layer->op <= CONV_TRANSPOSE)
                value = (value - layer->integers.input_zero) *
                        ((double)weights[weight_index(layer, output->channel, source.channel, tap)] -
                         layer->integers.weights_zero);
            result = layer->op == MAX_POOL ? fmax(result, value) : result + value;
        }
    }
    return layer->op == AVERAGE_POOL ? result / (double)divisor : result;
}

double naive_activate(enum naive_activation activation, double value) {
    if (isnan(value)) return value;
    switch (activation) {
    case RELU: return fmax(value, 0);
    case RELU6: return fmin(fmax(value, 0), 6);
    case SIGMOID: return 1 / (1 + exp(-value));
    case TANH: return tanh(value);
    case HARD_SWISH: return value * fmin(fmax(value + 3, 0), 6) / 6;
    case SILU: return value / (1 + exp(-value));
    case LEAKY: return value < 0 ? value * 0.125 : value;
    case CLIP: return fmin(fmax(value, -0.5), 0.75);
    default: return value;
    }
}

float naive_weights_scale(const struct naive_integers *integers, long channel) {
    float scale = integers->weights_scale;
    for (long i = 0; i < channel % 64 && integers->scale_growth > 0; i++) scale *= integers->scale_growth;
    return scale;
}

/* A long double holds the product of an int32 and a multiplier exactly, on x86 and on AArch64. */
static double requantise(const struct naive_integers *integers, long channel, double sum) {
    float weights_scale = naive_weights_scale(integers, channel), both = integers->input_scale * weights_scale;
    if (integers->rounding == IN_FLOATS) return nearbyintf((float)sum * (both / integers->output_scale));
    int exponent = 0;
    double multiplier =
        round(ldexp(frexp((double)integers->input_scale * weights_scale / integers->output_scale, &exponent), 31));
    if (multiplier == 0x1p31) multiplier /= 2, exponent++;
    if (exponent < -31) return 0;
    int early = integers->rounding == ONCE || exponent > 0 ? exponent : 0;
    return (double)roundl(ldexpl(floorl(ldexpl((long double)sum * multiplier, early - 31) + 0.5L), exponent - early));
}

static double integer_output(const struct naive_layer *layer, long channel, double value) {
    const struct naive_integers *integers = &layer->integers;
    if (integers->raw) return value;
    if (layer->op <= CONV_TRANSPOSE) value = requantise(integers, channel, value) + integers->output_zero;
    value = integers->rounding == IN_FLOATS ? nearbyint(value) : round(value);
    float least = (float)naive_activate(layer->activation, -INFINITY),
          most = (float)naive_activate(layer->activation, INFINITY);
    value = fmax(value, (double)roundf(least / integers->output_scale) + integers->output_zero);
    value = fmin(value, (double)roundf(most / integers->output_scale) + integers->output_zero);
    return integers->input == SIGNED_BYTES ? fmin(fmax(value, -128), 127) : fmin(fmax(value, 0), 255);
}

void naive_compute(const struct naive_layer *layer, const float *input, const float *weights, const float *bias,
                   double *output) {
    long count = naive_output_count(layer);
    for (long index = 0; index < count; index++) {
        struct point point = output_point(layer, index);
        double value = reduce(layer, &point, input, weights) + (bias ? bias[point.channel] : 0);
        output[index] = layer->integers.input ? integer_output(layer, point.channel, value)
                                              : naive_activate(layer->activation, value);
    }
}
