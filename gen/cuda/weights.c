/* Packed weights: a row of biases, and then for each tap and input a row with a weight for each output. */
#include "cuda/writer.h"
#include "cwriter/array.h"
#include "templates.h"

#include <inttypes.h>
#include <stdlib.h>

/* All taps of one pair of channels, along the axes from this one on. */
static void pack_taps(const struct cuda_plan *plan, int axis, const float *from, float *to) {
    if (axis == plan->stencil.axis_count) {
        *to = *from;
        return;
    }
    for (int64_t tap = 0; tap < plan->stencil.axes[axis].sizes.kernel; tap++)
        pack_taps(plan, axis + 1, from + tap * plan->stencil.axes[axis].weights_stride,
                  to + tap * tap_stride(plan, axis));
}

static void pack_weights(const struct cuda_plan *plan, float *packed) {
    const struct geometry *geometry = plan->stencil.geometry;
    const float *weights = geometry->baked_weights, *bias = geometry->baked_bias;
    for (int64_t channel = 0; channel < geometry->groups * geometry->group_outputs; channel++) {
        int64_t group = channel / geometry->group_outputs, output = channel % geometry->group_outputs;
        const float *from = weights + plan->stencil.weights_origin + group * geometry->weights.group +
                            output * geometry->weights.output;
        float *to = packed + group * plan->padded_outputs + output;
        if (bias) *to = bias[channel];
        for (int64_t input = 0; input < geometry->group_inputs; input++)
            pack_taps(plan, 0, from + input * geometry->weights.input, to + (1 + input) * weights_row(plan));
    }
}

void write_baked_weights(struct cuda_writer *writer) {
    int64_t count = cuda_packed_bytes(writer->plan) / (int64_t)sizeof(float);
    float *packed = calloc((size_t)count, sizeof(float));
    writer->out.failed |= !packed;
    if (!packed) return;
    pack_weights(writer->plan, packed);
    struct text values = initialisers(packed, TYPE_FLOAT32, count);
    free(packed);
    add_cuda(writer, template_cuda_baked,
             (struct hole[]){{"count", .number = count}, {"values", .text = &values}, {0}});
}

void write_cuda_pack(struct cuda_writer *writer) {
    const struct cuda_plan *plan = writer->plan;
    const struct geometry *geometry = plan->stencil.geometry;
    struct text loops = {0};
    struct phrase from = {""}, to = {""};
    int depth = 0;
    add_multiple(&from, "group", geometry->weights.group);
    add_multiple(&from, "output", geometry->weights.output);
    add_multiple(&from, "input", geometry->weights.input);
    add_multiple(&to, "(1 + input)", weights_row(plan));
    for (int axis = 0; axis < plan->stencil.axis_count; axis++) {
        const struct stencil_axis *own = &plan->stencil.axes[axis];
        const char *role = role_name(own->role);
        if (own->sizes.kernel == 1) continue;
        text_printf(&loops, "%*sfor (ptrdiff_t %s = 0; %s < %" PRId64 "; %s++)\n", INDENT * depth++, "", role, role,
                    own->sizes.kernel, role);
        add_multiple(&from, role, own->weights_stride);
        add_multiple(&to, role, tap_stride(plan, axis));
    }
    text_printf(&loops, "%*sto[%s] =\n%*sweights[%s];\n", INDENT * depth, "", to.text, INDENT * (depth + 1), "",
                plus(from, plan->stencil.weights_origin).text);
    struct phrase bias = geometry->has_bias
                             ? phrase("if (bias) *to = bias[group * %" PRId64 " + output];", geometry->group_outputs)
                             : phrase("(void)bias;");
    add_cuda(writer, template_cuda_pack,
             (struct hole[]){{"groups", .number = geometry->groups},
                             {"inputs", .number = geometry->group_inputs},
                             {"bias", .string = bias.text},
                             {"loops", .text = &loops},
                             {0}});
}
