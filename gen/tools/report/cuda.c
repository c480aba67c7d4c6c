#include "tools/report/cuda.h"

static const char *kernel_name(const struct cuda_plan *plan) {
    return plan->is_product ? "product" : "direct";
}

void describe_cuda_plan(struct text *out, const struct cuda_plan *plan) {
    text_printf(out, "cuda for %s, %s: %s of %d threads, with tiles of %s by %s", plan->gpu->name, kernel_name(plan),
                counted(plan->blocks * plan->splits, "block").text, plan->threads, counted(plan->pixels, "pixel").text,
                counted(plan->channels, "channel").text);
    if (plan->splits * plan->lanes > 1) text_printf(out, ", sums split %d ways", plan->splits * plan->lanes);
}

json_t *cuda_plan_json(const struct cuda_plan *plan) {
    return json_pack("{ss ss ss si si sI si si sI}", "target", "cuda", "gpu", plan->gpu->name, "algorithm",
                     kernel_name(plan), "tile_pixels", plan->pixels, "tile_channels", plan->channels, "blocks",
                     (json_int_t)plan->blocks * plan->splits, "threads", plan->threads, "splits",
                     plan->splits * plan->lanes, "shared_bytes", (json_int_t)cuda_shared_bytes(plan));
}
