/* The sizes of the memory that a kernel keeps, and that its caller provides. */
#include "base/arith.h"
#include "kernel/derive.h"

bool packs_at_run_time(const struct schedule *schedule) {
    return has_weights(schedule) && !schedule->geometry->baked_weights;
}

bool packs_bias(const struct schedule *schedule) {
    return schedule->geometry->has_bias || (has_weights(schedule) && computes_integers(schedule->mode));
}

/* Callers align buffers only as malloc does, so each has room to start its contents on a cache line. */
static int64_t buffer_bytes(const struct schedule *schedule, int64_t bytes) {
    if (!aligns_buffers(schedule->machine.cpu)) return round_up(bytes, MALLOC_ALIGNMENT);
    return bytes > 0 ? round_up(bytes, CACHE_LINE) + CACHE_LINE : 0;
}

int64_t baked_bytes(const struct schedule *schedule) {
    return schedule->geometry->baked_weights ? schedule->packing.words * (int64_t)sizeof(int32_t) : 0;
}

int64_t packed_bytes(const struct schedule *schedule) {
    if (schedule->geometry->baked_weights) return 0;
    return buffer_bytes(schedule, schedule->packing.words * (int64_t)sizeof(int32_t));
}

int64_t stage_bytes(const struct schedule *schedule) {
    return (schedule->staged_inputs + schedule->staged_outputs) * type_bytes(staged_type(schedule));
}

int64_t joined_bytes(const struct schedule *schedule) {
    const struct geometry *geometry = schedule->geometry;
    int64_t bytes = shape_count(&geometry->input_shape) * type_bytes(geometry->quantization.input.type);
    return is_streamed(geometry) ? round_up(bytes, MALLOC_ALIGNMENT) : 0;
}

int64_t framing_bytes(const struct framing *framing) {
    struct shape joined = framing->block;
    joined.sizes[framing->dimension] += framing->history;
    int64_t output_bytes = shape_count(&framing->output) * type_bytes(framing->output_element_type.type);
    return round_up((int64_t)sizeof(int32_t) + round_up(output_bytes, type_bytes(framing->input_element_type.type)) +
                        shape_count(&joined) * type_bytes(framing->input_element_type.type),
                    MALLOC_ALIGNMENT);
}

int64_t state_bytes(const struct schedule *schedule) {
    struct framing framing = layer_framing(schedule->geometry);
    return is_streamed(schedule->geometry) ? framing_bytes(&framing) : 0;
}

int64_t part_scratch_bytes(const struct schedule *schedule) {
    return joined_bytes(schedule) + buffer_bytes(schedule, stage_bytes(schedule));
}

int64_t scratch_bytes(const struct schedule *schedule, const struct options *options) {
    return options->threads * part_scratch_bytes(schedule);
}
