/* The sizes of the memory that a kernel keeps, and that its caller provides. */
#include "base/arith.h"
#include "plan/derive.h"

enum { MALLOC_ALIGNMENT = 16 };

bool packs_bias(const struct schedule *schedule) {
    return geometry_of(schedule)->has_bias || (has_weights(schedule) && computes_integers(schedule->target));
}

bool aligns_buffers(const struct schedule *schedule) {
    return !schedule->target->is_small;
}

/* Callers align buffers only as malloc does, so each has room to start its contents on a cache line. */
static int64_t buffer_bytes(const struct schedule *schedule, int64_t bytes) {
    if (!aligns_buffers(schedule)) return round_up(bytes, MALLOC_ALIGNMENT);
    return bytes > 0 ? round_up(bytes, CACHE_LINE) + CACHE_LINE : 0;
}

int64_t baked_bytes(const struct schedule *schedule) {
    return geometry_of(schedule)->baked_weights ? schedule->packing.words * (int64_t)sizeof(int32_t) : 0;
}

int64_t packed_bytes(const struct schedule *schedule) {
    if (geometry_of(schedule)->baked_weights) return 0;
    return buffer_bytes(schedule, schedule->packing.words * (int64_t)sizeof(int32_t));
}

int64_t stage_bytes(const struct schedule *schedule) {
    return (schedule->staged_inputs + schedule->staged_outputs) * type_bytes(staged_type(schedule));
}

int64_t joined_bytes(const struct schedule *schedule) {
    const struct geometry *geometry = geometry_of(schedule);
    int64_t bytes = shape_count(&geometry->input_shape) * type_bytes(geometry->quantization.input.type);
    return is_streamed(geometry) ? round_up(bytes, MALLOC_ALIGNMENT) : 0;
}

/* A counter, the buffered output, and then the history and the buffered input, which together are the joined input. */
int64_t state_bytes(const struct schedule *schedule) {
    const struct geometry *geometry = geometry_of(schedule);
    if (!is_streamed(geometry)) return 0;
    const struct quantization *types = &geometry->quantization;
    return round_up((int64_t)sizeof(int32_t) + shape_count(&geometry->output_shape) * type_bytes(types->output.type) +
                        shape_count(&geometry->input_shape) * type_bytes(types->input.type),
                    MALLOC_ALIGNMENT);
}

int64_t part_scratch_bytes(const struct schedule *schedule) {
    return joined_bytes(schedule) + buffer_bytes(schedule, stage_bytes(schedule));
}

int64_t scratch_bytes(const struct schedule *schedule, const struct options *options) {
    return options->threads * part_scratch_bytes(schedule);
}
