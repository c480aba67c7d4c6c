#include "tools/check/verdict.h"

#include "front/resolve/resolve.h"
#include "tools/check/mistakes.h"
#include "tools/check/pattern.h"
#include "tools/check/search.h"

#include <math.h>
#include <stdlib.h>

/* float32's rounding with some room, as a share of a value. */
static const double FLOAT_ERROR = 1e-6;

bool is_right(const struct verdict *verdict) {
    return verdict->is_compared && !verdict->layout.kind && !verdict->size.kind && verdict->differences.count == 0;
}

static void note_difference(struct differences *found, const struct shape *shape, int64_t offset) {
    struct shape index = {.rank = shape->rank};
    for (int i = shape->rank - 1; i >= 0; i--) index.sizes[i] = take_digit(&offset, shape->sizes[i]);
    if (found->count++ == 0) found->first = found->low = found->high = index;
    for (int i = 0; i < shape->rank; i++) {
        found->low.sizes[i] = min64(found->low.sizes[i], index.sizes[i]);
        found->high.sizes[i] = max64(found->high.sizes[i], index.sizes[i]);
    }
}

/* `noise` is allowed however small the outputs are, since large terms may have cancelled. */
static struct differences compare(const struct tensor *right, const struct tensor *given, double tolerance,
                                  double noise) {
    struct differences found = {0};
    int64_t count = shape_count(&given->shape);
    for (int64_t i = 0; i < count; i++) {
        double value = fabs(element_at(right->values, right->type, i));
        if (isfinite(value)) found.scale = larger(found.scale, value);
    }
    found.allowed = given->type == TYPE_FLOAT32 ? tolerance * found.scale + noise : 0;
    for (int64_t i = 0; i < count; i++) {
        double value = element_at(given->values, given->type, i), own = element_at(right->values, right->type, i);
        if (agrees(value, own, 0)) continue;
        found.largest = larger(found.largest, isnan(value - own) ? INFINITY : fabs(value - own));
        found.inexact += !agrees(value, own, FLOAT_ERROR * found.scale + noise);
        if (agrees(value, own, found.allowed)) continue;
        if (found.count == 0) found.first_given = value, found.first_right = own;
        note_difference(&found, &given->shape, i);
    }
    return found;
}

static struct verdict open_verdict(const struct shape *right, const struct tensor *given) {
    return (struct verdict){.right_shape = *right,
                            .given_shape = given->shape,
                            .is_integer = given->type != TYPE_FLOAT32,
                            .is_compared =
                                same_shape(right, &given->shape) ||
                                (right->rank != given->shape.rank && shape_count(right) == shape_count(&given->shape))};
}

void check_tensor(const struct tensor *right, const struct tensor *given, double tolerance, struct verdict *verdict) {
    *verdict = open_verdict(&right->shape, given);
    if (!verdict->is_compared) return;
    verdict->differences = compare(right, given, tolerance, 0);
    verdict->pattern = find_pattern(right, given, NULL, &verdict->differences);
}

/* Gives the reading the spatial sizes of that shape, if its batch and its channels stand where the layer has them. */
static bool take_sizes(const struct layer *layer, const struct shape *shape, struct geometry *geometry) {
    if (shape->rank != layer->rank + 2 || shape->sizes[0] != layer->batch ||
        shape->sizes[channel_dimension(layer)] != layer->out_channels)
        return false;
    for (int i = 0; i < layer->rank; i++) geometry->axes[i].output = shape->sizes[spatial_dimension(layer, i)];
    return true;
}

static bool gives_sizes(const struct layer *layer, const struct geometry *geometry) {
    struct axis axis;
    for (int i = 0; i < layer->rank; i++)
        if (!resolve_axis(layer, i, &axis, NULL) || axis.output != geometry->axes[i].output) return false;
    return true;
}

static struct phrase name_size(const struct layer *layer, const struct geometry *geometry) {
    struct layer rounded = *layer, unpadded = *layer, same = *layer;
    rounded.ceil_mode = !layer->ceil_mode;
    unpadded.padding = PADDING_VALID;
    same.padding = PADDING_SAME_UPPER;
    for (int i = 0; i < layer->rank; i++) unpadded.before[i] = unpadded.after[i] = 0;
    if (layer->op == OP_CONV_TRANSPOSE) return phrase("it is cropped or extended differently; explain lists the sizes");
    if (gives_sizes(&rounded, geometry))
        return phrase("its size is rounded %s, as with \"ceil_mode\": %s", rounded.ceil_mode ? "up" : "down",
                      rounded.ceil_mode ? "true" : "false");
    if (gives_sizes(&unpadded, geometry)) return phrase("its size is that of no padding");
    if (gives_sizes(&same, geometry)) return phrase("its size is that of same padding");
    return phrase("it has another number of windows, as with other pads or strides");
}

/* A wrong shape says what to compare with: the other layout, or more or fewer windows. */
static void follow_shape(const struct layer *layer, struct reading *reading, struct verdict *verdict) {
    struct layer other = *layer;
    struct geometry turned = reading->geometry;
    other.channels_last = !layer->channels_last;
    bool may_turn = take_sizes(&other, &verdict->given_shape, &turned);
    bool turns =
        (may_turn && gives_sizes(layer, &turned)) || !take_sizes(layer, &verdict->given_shape, &reading->geometry);
    if (turns && !may_turn) return;
    if (turns) reading->geometry = turned;
    lay_out_tensors(layer, &reading->geometry);
    if (turns) write_other_layout(reading, layer, &verdict->layout.words), verdict->layout.kind = "layout";
    if (!gives_sizes(layer, &reading->geometry))
        verdict->size = (struct finding){"size", name_size(layer, &reading->geometry)};
    verdict->is_compared = true;
}

/* Gives the largest bulk. A raw sum wraps, and so does not always fit. */
static double read_outputs(const struct reading *reading, const struct operands *operands, struct tensor *outputs) {
    double most = 0, bulk = 0;
    for (int64_t number = 0, count = shape_count(&outputs->shape); number < count; number++) {
        struct spot spot = nth_spot(&reading->geometry, number);
        double value = read_output(reading, operands, &spot, &bulk);
        if (outputs->type == TYPE_INT32) value = larger(smaller(value, INT32_MAX), INT32_MIN);
        set_element(outputs->values, outputs->type, spot_offset(reading, &spot), value);
        if (isfinite(bulk)) most = larger(most, bulk);
    }
    return most;
}

bool check_layer(const struct layer *layer, const struct geometry *geometry, const struct operands *operands,
                 const struct tensor *given, double tolerance, struct verdict *verdict, convgen_error *error) {
    struct reading reading = right_reading(geometry);
    struct tensor right;
    *verdict = open_verdict(&geometry->output_shape, given);
    if (!verdict->is_compared) follow_shape(layer, &reading, verdict);
    if (!verdict->is_compared) return true;
    if (!copy_tensor(given, &right)) return OUT_OF_MEMORY(error);
    double bulk = read_outputs(&reading, operands, &right);
    verdict->differences = compare(&right, given, tolerance, FLOAT_ERROR * bulk);
    bool ok = verdict->differences.count == 0 || search_causes(layer, &reading, operands, given, verdict);
    if (verdict->cause_count == 0)
        verdict->pattern = find_pattern(&right, given, &reading.geometry, &verdict->differences);
    free(right.values);
    return ok || OUT_OF_MEMORY(error);
}
