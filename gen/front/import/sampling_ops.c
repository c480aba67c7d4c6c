/* The operators that read an image at places which they compute: a pool's indices, its reverse, and a grid's samples.
 */
#include "base/arith.h"
#include "base/json.h"
#include "front/import/parts.h"

/* One spatial axis of a pool. `stride` is between its neighbours' indices. */
struct pool_axis {
    int64_t input, output, kernel, step, dilation, before, stride;
};

static int64_t entry_or(const struct conversion *c, const char *name, int index, int64_t otherwise) {
    const json_t *entry = json_array_get(attribute(c, name), (size_t)index);
    return entry ? clamp64(json_integer_value(entry), 0, MAX_ELEMENTS) : otherwise;
}

/* With storage_order, the first spatial axis is the innermost. */
static struct pool_axis pool_axis_of(const struct conversion *c, const struct shape *input, const struct shape *output,
                                     int index) {
    struct pool_axis axis = {
        input->sizes[index + 2],          output->sizes[index + 2],           entry_or(c, "kernel_shape", index, 1),
        entry_or(c, "strides", index, 1), entry_or(c, "dilations", index, 1), entry_or(c, "pads", index, 0),
        shape_stride(input, index + 2)};
    axis.dilation = max64(axis.dilation, 1);
    axis.kernel = max64(axis.kernel, 1);
    int64_t total = max64(0, (axis.output - 1) * axis.step + (axis.kernel - 1) * axis.dilation + 1 - axis.input);
    if (has_text(c, "auto_pad", "VALID")) axis.before = 0;
    if (has_text(c, "auto_pad", "SAME_UPPER")) axis.before = total / 2;
    if (has_text(c, "auto_pad", "SAME_LOWER")) axis.before = total - total / 2;
    if (integer_attribute(c, "storage_order", 0)) axis.stride = shape_stride(input, 1) / shape_stride(input, index + 1);
    return axis;
}

/* A tap in the padding repeats the nearest one of its window that is not. */
static int64_t tap_position(const struct pool_axis *axis, int64_t output, int64_t tap) {
    int64_t start = output * axis->step - axis->before;
    tap = min64(max64(tap, ceil_div(-start, axis->dilation)), floor_div(axis->input - 1 - start, axis->dilation));
    return clamp64(start + tap * axis->dilation, 0, axis->input - 1);
}

/* Taps x outputs: the place of each within its plane, in C order or else as the node numbers them. */
static const char *tap_table(struct conversion *c, const struct shape *input, const struct shape *output,
                             bool in_c_order) {
    struct pool_axis axes[MAX_SPATIAL_AXES];
    int spatial = (int)clamp64(input->rank - 2, 0, MAX_SPATIAL_AXES);
    struct tensor table = {{2, {1, shape_stride(output, 1)}}, TYPE_INT32, NULL};
    for (int i = 0; i < spatial; i++) {
        axes[i] = pool_axis_of(c, input, output, i);
        if (in_c_order) axes[i].stride = shape_stride(input, i + 2);
        table.shape.sizes[0] *= axes[i].kernel;
    }
    json_t *layer = constant_layer(c, &table);
    for (int64_t at = 0; layer && at < shape_count(&table.shape); at++) {
        int64_t tap = at / table.shape.sizes[1], pixel = at % table.shape.sizes[1], place = 0;
        for (int i = spatial - 1; i >= 0; i--) {
            int64_t along = take_digit(&pixel, axes[i].output);
            place += tap_position(&axes[i], along, take_digit(&tap, axes[i].kernel)) * axes[i].stride;
        }
        set_integer_element(table.values, table.type, at, place);
    }
    return part(c, layer);
}

static const char *gathered(struct conversion *c, const char *input, const char *indices, int axis) {
    return part(c, with_key(binary_layer("gather", input, indices), "axis", json_integer(axis)));
}

/* Each window's taps are gathered, and the first of the largest says which entry of the table it is. */
bool give_pool_indices(struct conversion *c, const char *pooled) {
    struct shape input = operand(c, 0).shape, output = shape_of(c, pooled);
    if (!pooled) return false;
    int64_t planes = input.sizes[0] * input.sizes[1], outputs = shape_stride(&output, 1);
    const char *rows = reshaped(c, input_part(c, 0), (struct shape){2, {planes, -1}}),
               *table = tap_table(c, &input, &output, true);
    const char *best = part(c, with_key(unary_layer("arg_max", gathered(c, rows, table, 1)), "axis", json_integer(1)));
    const char *row_start = part(c, value_layer("mul", best, (double)outputs));
    const char *entry = part(c, binary_layer("add", row_start, positions_part(c, outputs, 1)));
    if (integer_attribute(c, "storage_order", 0)) table = tap_table(c, &input, &output, false);
    const char *place = gathered(c, reshaped(c, table, (struct shape){1, {-1}}), entry, 0);
    const char *plane_start =
        part(c, value_layer("mul", positions_part(c, planes, 2), (double)shape_stride(&input, 1)));
    return give_output(c, 1, reshaped(c, part(c, binary_layer("add", place, plane_start)), output)) &&
           note_type(c, output_name(c, 1), TYPE_INT64);
}

/* ONNX's text and ONNX Runtime disagree on what the indices mean in a larger output than the usual. */
bool convert_unpool(struct conversion *c) {
    struct shape shape = operand(c, 0).shape;
    struct numbers asked;
    if (!read_numbers(c, 2, "", &asked)) return false;
    for (int i = 0, spatial = shape.rank - 2; i < spatial; i++)
        shape.sizes[i + 2] = (shape.sizes[i + 2] - 1) * entry_or(c, "strides", i, 1) +
                             entry_or(c, "kernel_shape", i, 1) - entry_or(c, "pads", i, 0) -
                             entry_or(c, "pads", spatial + i, 0);
    for (int i = 0; i < shape.rank; i++)
        if (shape.sizes[i] < 1 || (asked.count > 0 && (asked.count != shape.rank || asked.at[i] != shape.sizes[i])))
            return REFUSE_SIZES(c, "only an output of %s is supported", shape_phrase(&shape).text);
    const struct shape flat = {1, {-1}};
    const char *zero =
        reshaped(c, number_part(c, 0, TYPE_FLOAT32), (struct shape){shape.rank, {1, 1, 1, 1, 1, 1, 1, 1}});
    const char *zeros = reshaped(c, part(c, with_key(unary_layer("tile", zero), "repeats", shape_json(&shape))), flat);
    const char *indices = reshaped(c, input_part(c, 1), flat), *values = reshaped(c, input_part(c, 0), flat);
    return give_output(
        c, 0,
        reshaped(c, part(c, json_pack("{ss s[sss]}", "op", "scatter_elements", "inputs", zeros, indices, values)),
                 shape));
}

/* ---- GridSample ---- */

/* The samples' neighbours along one axis: where each lies, and its weight, which is 0 outside the image. */
struct neighbours {
    const char *places[2], *weights[2];
};

static const char *limited(struct conversion *c, const char *input, int64_t size) {
    return part(c, json_pack("{ss s[s] si sI}", "op", "clip", "inputs", input, "min", 0, "max", (json_int_t)size - 1));
}

static struct neighbours neighbours_of(struct conversion *c, const char *shares, int64_t size, int count) {
    struct neighbours found = {{NULL}, {NULL}};
    double last = (double)size - 1;
    const char *scaled =
        part(c, value_layer("mul", shares, (integer_attribute(c, "align_corners", 0) ? last : last + 1) / 2));
    const char *at = part(c, value_layer("add", scaled, last / 2));
    if (has_text(c, "padding_mode", "border")) at = limited(c, at, size);
    const char *first = part(c, unary_layer(count == 1 ? "round" : "floor", at));
    for (int i = 0; i < count; i++) {
        const char *place = i ? part(c, value_layer("add", first, 1)) : first, *within = limited(c, place, size);
        found.weights[i] = part(c, cast_layer(part(c, binary_layer("equal", place, within)), TYPE_FLOAT32));
        found.places[i] = part(c, cast_layer(within, TYPE_INT32));
        if (count == 1) break;
        const char *distance = part(c, unary_layer("abs", part(c, binary_layer("sub", at, place))));
        found.weights[i] =
            part(c, binary_layer("sub", found.weights[i], part(c, binary_layer("mul", distance, found.weights[i]))));
    }
    return found;
}

/* The pixels are gathered with their channels side by side. */
bool convert_grid_sample(struct conversion *c) {
    struct shape image = operand(c, 0).shape, grid = operand(c, 1).shape;
    if (image.rank != 4 || grid.rank != 4 || grid.sizes[3] != 2)
        return REFUSE(c->error, "only 2-D images are supported");
    int count = has_text(c, "mode", "nearest") ? 1 : 2;
    const char *pixels = reshaped(c, with_axis_moved(c, input_part(c, 0), 1, 3),
                                  (struct shape){3, {image.sizes[0], -1, image.sizes[1]}}),
               *sum = NULL;
    struct neighbours columns = neighbours_of(c, range_of(c, input_part(c, 1), 3, 0, 1), image.sizes[3], count);
    struct neighbours rows = neighbours_of(c, range_of(c, input_part(c, 1), 3, 1, 2), image.sizes[2], count);
    for (int i = 0; i < count * count; i++) {
        const char *place =
            part(c, binary_layer("add", part(c, value_layer("mul", rows.places[i / 2], (double)image.sizes[3])),
                                 columns.places[i % 2]));
        const char *taken = part(c, with_key(binary_layer("gather_nd", pixels, place), "batch_dims", json_integer(1)));
        const char *term = part(
            c, binary_layer("mul", taken, part(c, binary_layer("mul", rows.weights[i / 2], columns.weights[i % 2]))));
        sum = sum ? part(c, binary_layer("add", sum, term)) : term;
    }
    return give_output(c, 0, with_axis_moved(c, sum, 3, 1));
}
