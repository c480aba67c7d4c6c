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

int64_t part_scratch_bytes(const struct schedule *schedule) {
    return schedule->reserved_scratch + buffer_bytes(schedule, stage_bytes(schedule));
}

int64_t scratch_bytes(const struct schedule *schedule, const struct options *options) {
    return options->threads * part_scratch_bytes(schedule);
}
