#include "cuda/writer.h"

#include "cwriter/unit.h"

#include <inttypes.h>

/* A position in the padding gets an offset too, so the tensors' sizes alone do not say what an offset can reach. */
static bool needs_long_offsets(const struct cuda_plan *plan) {
    const struct geometry *geometry = plan->stencil.geometry;
    double reach = (double)(shape_count(&geometry->input_shape) + shape_count(&geometry->output_shape) +
                            cuda_packed_bytes(plan) + cuda_scratch_bytes(plan));
    for (const struct stencil_axis *axis = plan->stencil.axes; axis < plan->stencil.axes + plan->stencil.axis_count;
         axis++) {
        struct range inputs = span_inputs(axis, 0, axis_length(axis) + MOST_TILE_PIXELS);
        reach += (double)(imaxabs(inputs.start) + inputs.length) * (double)axis->input_stride;
    }
    return reach + (double)plan->blocks * plan->threads * plan->pixels > INT32_MAX / 2;
}

struct text cuda_text(const struct cuda_writer *writer, const char *skeleton, const struct hole *more) {
    const struct cuda_plan *plan = writer->plan;
    const struct geometry *geometry = plan->stencil.geometry;
    struct phrase macro = upper_case(writer->name), baked = phrase("const float *weights = %s_baked;", writer->name);
    bool is_long = needs_long_offsets(plan), takes_packed = is_given_weights(plan);
    const struct hole holes[] = {
        {"name", .string = writer->name},
        {"NAME", .string = macro.text},
        {"index", .string = is_long ? "long long" : "int"},
        {"number", .string = is_long ? "unsigned long long" : "unsigned"},
        {"threads", .number = plan->threads},
        {"blocks", .number = plan->blocks},
        {"pixels", .number = plan->pixels},
        {"channels", .number = plan->channels},
        {"outputs", .number = geometry->group_outputs},
        {"padded_outputs", .number = plan->padded_outputs},
        {"input_channel", .number = geometry->input.channel},
        {"output_channel", .number = geometry->output.channel},
        {"weights_parameter", .string = takes_packed ? "const float *__restrict__ weights, " : ""},
        {"find_weights", .string = geometry->baked_weights ? baked.text : ""},
        {"tensors", .string = takes_packed ? "const float *input, const void *packed, float *output"
                                           : "const float *input, float *output"},
        {"arguments", .string = takes_packed ? "input, packed, output" : "input, output"},
        {"addresses", .string = takes_packed ? "&input, &packed, &output" : "&input, &output"},
        {.more = more}};
    struct text out = {0};
    fill_template(&out, skeleton, holes);
    return out;
}

void add_cuda(struct cuda_writer *writer, const char *skeleton, const struct hole *more) {
    struct text text = cuda_text(writer, skeleton, more);
    text_take(&writer->out, &text);
    text_add(&writer->out, "\n");
}

void add_multiple(struct phrase *sum, const char *value, int64_t factor) {
    if (factor == 0) return;
    phrase_append(sum, "%s%s", sum->text[0] ? (factor < 0 ? " - " : " + ") : factor < 0 ? "-" : "", value);
    if (imaxabs(factor) != 1) phrase_append(sum, " * %" PRId64, (int64_t)imaxabs(factor));
}

struct phrase plus(struct phrase sum, int64_t number) {
    if (!sum.text[0]) return phrase("%" PRId64, number);
    if (number) phrase_append(&sum, " %c %" PRId64, number < 0 ? '-' : '+', (int64_t)imaxabs(number));
    return sum;
}

void print_digit(struct text *out, const char *variable, int64_t count, bool is_last) {
    if (count == 1)
        text_printf(out, "%s = 0;\n", variable);
    else if (is_last)
        text_printf(out, "%s = rest;\n", variable);
    else
        text_printf(out, "%s = rest %% %" PRId64 "; rest /= %" PRId64 ";\n", variable, count, count);
}
