/* Trades time for RAM: it chooses the paced groups, and each kernel's scratch. A partition keeps every step's load
 * within a budget, but the arena also has gaps. So several budgets are tried, and each one's buffers are placed. */
#include "program/passes.h"
#include "program/ram/partition.h"
#include "program/strips.h"

#include <float.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { FINE_STEPS = 48, MOST_TRIALS = 12 };

/* How much time is given up for memory. */
struct goal {
    double most_time; /* as a multiple of that with no limit */
    int time_weight;  /* a hundredth more time must save so many hundredths of the memory */
};

static const struct goal LEAST_POSSIBLE = {DBL_MAX, 0}, LEAST_RAM = {TIME_FOR_LEAST_RAM, 1}, SPARING_TIME = {1.1, 64};

struct planner {
    struct program *program;
    struct partition partition;
    int64_t plain_arena; /* of the tensors, with no groups */
};

struct outcome {
    int64_t budget, arena;
    double score;
};

static bool reserve_scratch(struct program *program, int step, int64_t bytes, int *buffer) {
    if (bytes == 0) return true;
    *buffer =
        add_buffer(program, (struct buffer){BUFFER_ARENA, .bytes = bytes, .is_scratch = true}, &(convgen_error){0});
    if (*buffer != NO_BUFFER) program->buffers[*buffer].first_step = program->buffers[*buffer].last_step = step;
    return *buffer != NO_BUFFER;
}

/* A trial changes only the buffers. False if memory runs out. */
static bool follow_partition(struct planner *p, bool is_trial) {
    struct program *program = p->program;
    for (int end = program->step_count; end > 0; end = p->partition.ending_at[end].first_step) {
        struct stretch stretch = p->partition.ending_at[end];
        struct chain chain;
        for (int step = stretch.first_step; step < end; step++)
            if (!reserve_scratch(program, step, scratch_in_partition(&p->partition, end, step),
                                 is_trial ? &(int){0} : &program->steps[step].scratch))
                return false;
        if (stretch.pace == NOT_PACED) continue;
        (void)make_chain(program, stretch.first_step, end - stretch.first_step, true, &chain);
        struct footprint footprint = measure_footprint(&chain, 1, (int64_t)1 << stretch.pace);
        if (is_trial)
            apply_footprint(program, &chain, 1, &footprint);
        else if (!add_group(program, &chain, 1, (int64_t)1 << stretch.pace))
            return false;
    }
    return true;
}

/* The arena that the last partition would give. */
static int64_t try_placing(struct planner *p) {
    struct program *program = p->program;
    int count = program->buffer_count;
    struct buffer *saved = malloc((size_t)count * sizeof *saved);
    if (saved) memcpy(saved, program->buffers, (size_t)count * sizeof *saved);
    p->partition.prices->failed |= !saved || !follow_partition(p, true) || !find_starts(program, &(convgen_error){0});
    if (saved) memcpy(program->buffers, saved, (size_t)count * sizeof *saved);
    program->buffer_count = count;
    free(saved);
    return program->scratch_bytes;
}

/* At which every step has its fastest schedule. */
static int64_t ample_budget(const struct prices *prices) {
    int64_t budget = 0;
    for (int i = 0; i < prices->program->step_count; i++)
        budget =
            max64(budget, prices->loads[i] + prices->program->slots * best_within(&prices->whole[i], INT64_MAX)->bytes);
    return budget;
}

static int64_t least_budget(struct planner *p, double most_time) {
    int64_t low = -1, high = ample_budget(p->partition.prices);
    while (high - low > 1 + high / 512) {
        int64_t middle = low + (high - low) / 2;
        double cycles = find_partition(&p->partition, middle);
        *(cycles < DBL_MAX && cycles / p->partition.prices->best_cycles <= most_time ? &high : &low) = middle;
    }
    return high;
}

static double time_penalty(const struct planner *p, struct goal goal, double cycles) {
    double penalty = 1;
    for (int i = 0; i < goal.time_weight; i++) penalty *= cycles / p->partition.prices->best_cycles;
    return penalty;
}

/* Kernels' scratch should at least not add to what the tensors alone would need. */
static double size_penalty(const struct planner *p, int64_t arena) {
    enum { EXCESS_PENALTY = 1000 };
    return (double)arena * (arena > p->plain_arena ? EXCESS_PENALTY : 1);
}

/* A budget that is spent in full can give no arena below itself, which rules most of them out without a trial. */
static struct outcome pursue(struct planner *p, struct goal goal) {
    int64_t ample = ample_budget(p->partition.prices);
    struct outcome best = {ample, INT64_MAX, DBL_MAX};
    double last_cycles = DBL_MAX;
    for (int64_t budget = least_budget(p, goal.most_time); (double)budget < best.score;
         budget = min64(budget < p->plain_arena ? p->plain_arena : ample, budget + 1 + budget / FINE_STEPS)) {
        double cycles = find_partition(&p->partition, budget), penalty = time_penalty(p, goal, cycles);
        if (cycles < last_cycles && size_penalty(p, budget) * penalty < best.score) {
            int64_t arena = try_placing(p);
            double score = size_penalty(p, arena) * penalty;
            if (score <= best.score) best = (struct outcome){budget, arena, score};
        }
        last_cycles = cycles;
        if (budget >= ample) break;
    }
    return best;
}

/* The gaps that one trial finds come off the next one's budget. */
static struct outcome fit_limit(struct planner *p, int64_t limit) {
    int64_t budget = min64(limit, ample_budget(p->partition.prices));
    for (int trial = 0; trial < MOST_TRIALS && find_partition(&p->partition, budget) < DBL_MAX; trial++) {
        int64_t arena = try_placing(p);
        if (arena <= limit) return (struct outcome){budget, arena, 0};
        budget -= max64((arena - limit) / 2, 1 + budget / FINE_STEPS);
    }
    return pursue(p, LEAST_POSSIBLE);
}

static struct outcome choose_budget(struct planner *p, const struct options *options) {
    if (options->limits_scratch && !options->optimizes_ram) return fit_limit(p, options->max_scratch);
    struct outcome outcome = pursue(p, options->optimizes_ram ? LEAST_RAM : SPARING_TIME);
    return options->limits_scratch && outcome.arena > options->max_scratch ? fit_limit(p, options->max_scratch)
                                                                           : outcome;
}

static bool plan_ram(struct planner *p, const struct options *options, convgen_error *error) {
    if (!find_starts(p->program, error)) return false;
    p->plain_arena = p->program->scratch_bytes;
    struct outcome outcome = choose_budget(p, options);
    if (find_partition(&p->partition, outcome.budget) == DBL_MAX) return OUT_OF_MEMORY(error);
    if (options->limits_scratch && outcome.arena > options->max_scratch)
        return REFUSE(error, "--max-scratch: %" PRId64 " is too little; this network needs at least %" PRId64 " bytes",
                      options->max_scratch, outcome.arena);
    p->program->reserves_scratch = true;
    return follow_partition(p, false) || OUT_OF_MEMORY(error);
}

bool budget_ram(struct program *program, const struct options *options, convgen_error *error) {
    if (!saves_ram(program, options)) return true;
    struct prices prices;
    struct planner planner = {
        program, {&prices, .ending_at = calloc((size_t)program->step_count + 1, sizeof(struct stretch))}, 0};
    bool ok = open_prices(&prices, program, options, error) && (planner.partition.ending_at || OUT_OF_MEMORY(error)) &&
              plan_ram(&planner, options, error);
    close_prices(&prices);
    free(planner.partition.ending_at);
    return ok;
}
