#include "tools/report/profile.h"

#include "tools/report/step.h"

/* A line of the profile: a step, or all members of a group, which cannot be timed apart. */
struct entry {
    int first, last;
    struct step_timing timing;
    double limit;
    int64_t multiply_adds, bytes;
};

static struct entry entry_from(const struct program *program, const struct step_timing *timings, int first) {
    int group = program->steps[first].group;
    struct entry entry = {first, group == NO_GROUP ? first : program->groups[group].last_step, .limit = 0};
    for (int i = first; i <= entry.last; i++) {
        entry.timing.taken += timings[i].taken;
        entry.timing.arithmetic += timings[i].arithmetic;
        entry.timing.memory += timings[i].memory;
        entry.multiply_adds += step_multiply_adds(&program->steps[i]);
        entry.bytes += step_bytes(program, &program->steps[i]);
    }
    entry.limit = larger(entry.timing.arithmetic, entry.timing.memory);
    return entry;
}

static struct phrase entry_op(const struct program *program, const struct entry *entry) {
    return entry->first == entry->last ? step_op(&program->steps[entry->last])
                                       : phrase("steps %d to %d in strips", entry->first, entry->last);
}

static struct phrase entry_window(const struct program *program, const struct entry *entry) {
    return entry->first == entry->last ? step_window(&program->steps[entry->last]) : phrase("%s", "");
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
    text_printf(&out, "%4s  %-24s %-8s %-17s %10s %6s  %8s %-10s  %s\n", "step", "op", "window", "output", "us",
                "share", "of limit", "set by", "layer");
    for (struct entry entry = {.last = -1}; entry.last + 1 < program->step_count;) {
        entry = entry_from(program, timings, entry.last + 1);
        limit += entry.limit;
        const struct value *value = &program->graph->values[program->steps[entry.last].value];
        double taken = entry.timing.taken;
        text_printf(&out, "%4d  %-24s %-8s %-17s %10.1f %5.1f%%  %7.0f%% %-10s  %s\n", entry.last,
                    entry_op(program, &entry).text, entry_window(program, &entry).text,
                    shape_phrase(&value->shape).text, 1e6 * taken, 100 * taken / total, 100 * entry.limit / taken,
                    limit_name(&entry.timing), quote_string(value->name).text);
    }
    text_printf(&out, "%4s  %-51s %10.1f %5.1f%%  %7.0f%%\n", "all", "", 1e6 * total, 100.0, 100 * limit / total);
    return out;
}

static json_t *entry_json(const struct program *program, const struct entry *entry, double total) {
    const struct value *value = &program->graph->values[program->steps[entry->last].value];
    double taken = entry->timing.taken;
    return json_pack("{si ss ss ss so sI sI sf sf sf ss}", "step", entry->last, "layer", value->name, "op",
                     entry_op(program, entry).text, "window", entry_window(program, entry).text, "output",
                     shape_json(&value->shape), "multiply_adds", (json_int_t)entry->multiply_adds, "bytes",
                     (json_int_t)entry->bytes, "seconds", taken, "share", taken / total, "share_of_limit",
                     entry->limit / taken, "limit", limit_name(&entry->timing));
}

json_t *profile_json(const struct program *program, const struct step_timing *timings) {
    double total = total_seconds(program, timings);
    json_t *list = json_array();
    for (struct entry entry = {.last = -1}; list && entry.last + 1 < program->step_count;) {
        entry = entry_from(program, timings, entry.last + 1);
        list = appended(list, entry_json(program, &entry, total));
    }
    return list;
}
