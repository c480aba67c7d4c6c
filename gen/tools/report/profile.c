#include "tools/report/profile.h"

#include "tools/report/step.h"

static double limit_of(const struct step_timing *timing) {
    return larger(timing->arithmetic, timing->memory);
}

static const char *limit_name(const struct step_timing *timing) {
    return timing->arithmetic > timing->memory ? "arithmetic" : "memory";
}

static double total_seconds(const struct program *program, const struct step_timing *timings) {
    double total = 0;
    for (int i = 0; i < program->step_count; i++) total += timings[i].taken;
    return total;
}

struct text report_profile(const struct program *program, const struct step_timing *timings) {
    struct text out = {0};
    double total = total_seconds(program, timings), limit = 0;
    text_printf(&out, "%4s  %-24s %-8s %-17s %10s %6s  %8s %-10s  %s\n", "step", "op", "window", "output", "us", "share",
                "of limit", "set by", "layer");
    for (int i = 0; i < program->step_count; i++) {
        const struct step *step = &program->steps[i];
        const struct step_timing *timing = &timings[i];
        const struct value *value = &program->graph->values[step->value];
        text_printf(&out, "%4d  %-24s %-8s %-17s %10.1f %5.1f%%  %7.0f%% %-10s  %s\n", i, step_op(step).text,
                    step_window(step).text, shape_phrase(&value->shape).text, 1e6 * timing->taken,
                    100 * timing->taken / total, 100 * limit_of(timing) / timing->taken, limit_name(timing),
                    quote_string(value->name).text);
        limit += limit_of(timing);
    }
    text_printf(&out, "%4s  %-51s %10.1f %5.1f%%  %7.0f%%\n", "all", "", 1e6 * total, 100.0, 100 * limit / total);
    return out;
}

static json_t *step_json(const struct program *program, int index, const struct step_timing *timing, double total) {
    const struct step *step = &program->steps[index];
    const struct value *value = &program->graph->values[step->value];
    return json_pack("{ss ss ss so sI sI sf sf sf ss}", "layer", value->name, "op", step_op(step).text, "window",
                     step_window(step).text, "output", shape_json(&value->shape), "multiply_adds",
                     (json_int_t)step_multiply_adds(step), "bytes", (json_int_t)step_bytes(program, step), "seconds",
                     timing->taken, "share", timing->taken / total, "share_of_limit", limit_of(timing) / timing->taken,
                     "limit", limit_name(timing));
}

json_t *profile_json(const struct program *program, const struct step_timing *timings) {
    double total = total_seconds(program, timings);
    json_t *list = json_array();
    for (int i = 0; list && i < program->step_count; i++)
        list = appended(list, step_json(program, i, &timings[i], total));
    return list;
}
