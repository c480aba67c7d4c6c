#include "program/framing.h"

#include "target/cpu.h"

/* An output without the time axis is one frame. */
struct framing graph_framing(const struct graph *graph) {
    const struct value *input = &graph->values[graph->inputs[0]], *output = &graph->values[graph->outputs[0]];
    struct framing framing = {input->shape,         output->shape,    input->element_type,
                              output->element_type, graph->time_axis, graph->output_time_axis};
    if (framing.output_dimension != NO_TIME_AXIS) return framing;
    framing.output = (struct shape){2, {1, shape_count(&output->shape)}};
    framing.output_dimension = 0;
    return framing;
}

int64_t framing_bytes(const struct framing *framing) {
    int64_t input_size = type_bytes(framing->input_element_type.type);
    int64_t output_bytes = shape_count(&framing->output) * type_bytes(framing->output_element_type.type);
    return round_up((int64_t)sizeof(int32_t) + round_up(output_bytes, input_size) +
                        shape_count(&framing->block) * input_size,
                    MALLOC_ALIGNMENT);
}

static int64_t periods(const struct framing *framing) {
    return gcd64(framing->block.sizes[framing->dimension], framing->output.sizes[framing->output_dimension]);
}

int64_t frames_in(const struct framing *framing) {
    return framing->block.sizes[framing->dimension] / periods(framing);
}

int64_t frames_out(const struct framing *framing) {
    return framing->output.sizes[framing->output_dimension] / periods(framing);
}

int64_t framing_latency(const struct framing *framing) {
    return framing->output.sizes[framing->output_dimension] - frames_out(framing);
}
