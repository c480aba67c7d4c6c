/* Chooses the groups that keep the most of a network's tensors in the L2 cache. Gains and costs are in cycles. */
#include "kernel/cost.h"
#include "program/passes.h"
#include "program/strips.h"

#include <stdlib.h>

enum {
    LEAST_PIXELS = 64, /* of a strip, for its tiles to be full */
    LEAST_ROWS = 2,
    MOST_MEMBERS = 12,
    NARROW_INPUTS = 4,
    MULTIPLY_ADDS_PER_CYCLE = 24,
    L2_BYTES_PER_CYCLE = 24,
    PORTION_CYCLES = 400, /* for each call, whose first tiles find nothing in L1 */
    MEMBER_CYCLES = 5000, /* what a member must gain, to be worth the code of its several portions */
};

/* The best groups among the steps before some step, by the last of them. */
struct grouping {
    double gain;
    int first_step; /* of that group, or NO_STEP if the step before is in none */
    int64_t strip_rows;
};

struct grouper {
    struct program *program;
    int bands;
    double cache_bytes;
};

/* Other kernels spend their time on arithmetic, and Winograd's patches would not fit a strip's few rows. */
static bool waits_for_memory(const struct step *step) {
    const struct geometry *geometry = step->kernel ? &step->kernel->geometry : NULL;
    return !geometry || geometry->group_inputs <= NARROW_INPUTS || geometry->axes[row_axis(geometry)].kernel == 1;
}

static const struct geometry *geometry_of(const struct chain *chain, int index) {
    const struct kernel *kernel = chain->program->steps[chain->members[index].step].kernel;
    return kernel ? &kernel->geometry : NULL;
}

static double weights_bytes(const struct chain *chain) {
    int64_t bytes = 0;
    for (int i = 0; i < chain->count; i++) {
        const struct geometry *geometry = geometry_of(chain, i);
        if (geometry) bytes += shape_count(&geometry->weights_shape) * type_bytes(geometry->quantization.weights.type);
    }
    return (double)bytes;
}

/* A step reads one tensor and writes another, and the cache serves those well up to half of its size. */
static double spilled_bytes(const struct grouper *g, const struct chain *chain) {
    double spilled = 0;
    for (const struct chain_tensor *tensor = chain->tensors; tensor < chain->tensors + chain->tensor_count; tensor++) {
        double bytes = (double)(tensor->rows * tensor->row_bytes);
        if (tensor->is_inner) spilled += bytes * lost_share(2 * bytes / g->bands, g->cache_bytes / 2);
    }
    return spilled;
}

/* One thread would write rows that another has yet to read. */
static bool overwrites_its_input(const struct chain *chain) {
    for (int i = 0; i < chain->last_kernel; i++)
        for (int ref = REF_FIRST; ref < MAX_REFS; ref++)
            if (chain->members[i].tensors[ref] != NOT_WRITTEN &&
                !chain->tensors[chain->members[i].tensors[ref]].is_inner)
                return true;
    return false;
}

/* What two bands both compute. */
static double seam_cost(const struct chain *chain) {
    struct row_sweep upper = begin_sweep(chain, band_rows(chain, 0, 2), 1),
                     lower = begin_sweep(chain, band_rows(chain, 1, 2), 1);
    double work = 0;
    for (int i = 0; i < chain->last_kernel; i++)
        if (geometry_of(chain, i))
            work += (double)max64(0, upper.ends[i] - lower.rows[i].start) *
                    ratio(multiply_adds(geometry_of(chain, i)), chain->members[i].axis.output);
    return work / MULTIPLY_ADDS_PER_CYCLE;
}

struct strip_bytes {
    double held, moved;
};

/* Of the second strip, which is like most. */
static struct strip_bytes measure_strip(const struct chain *chain, int64_t strip_rows) {
    struct row_sweep sweep = begin_sweep(chain, band_rows(chain, 0, 1), strip_rows);
    struct strip_bytes bytes = {0};
    for (int strips = 0; strips < 2 && next_strip(&sweep);) strips++;
    for (int i = 0; i < chain->tensor_count; i++) {
        const struct line_buffer *line = &sweep.lines[i];
        bytes.held +=
            (double)((chain->tensors[i].is_inner ? line->end - line->first : strip_rows) * chain->tensors[i].row_bytes);
        bytes.moved += (double)(line->moved.length * chain->tensors[i].row_bytes);
    }
    return bytes;
}

/* With the tallest strips that fit. The gain is 0 if none do. */
static struct grouping weigh_chain(const struct grouper *g, const struct chain *chain) {
    const struct geometry *last = geometry_of(chain, chain->last_kernel);
    int64_t all_rows = chain->members[chain->last_kernel].axis.output, rows = ceil_div(all_rows, g->bands);
    int64_t row_pixels = shape_count(&last->output_shape) / (all_rows * last->groups * last->group_outputs);
    double spilled = spilled_bytes(g, chain), weights = weights_bytes(chain);
    if (spilled == 0 || (g->bands > 1 && overwrites_its_input(chain))) return (struct grouping){0};
    for (int64_t strips = 2; ceil_div(rows, strips) >= max64(LEAST_ROWS, ceil_div(LEAST_PIXELS, row_pixels));
         strips += 1 + strips / 8) {
        struct strip_bytes bytes = measure_strip(chain, ceil_div(rows, strips));
        if (bytes.held + weights > g->cache_bytes / 2) continue;
        double cost = (double)(strips * g->bands) *
                      ((2 * bytes.moved + weights) / L2_BYTES_PER_CYCLE + chain->count * PORTION_CYCLES);
        if (g->bands > 1) cost += (g->bands - 1) * seam_cost(chain);
        return (struct grouping){spilled * g->program->machine.cpu->spill_cycles - cost - chain->count * MEMBER_CYCLES,
                                 chain->members[0].step, ceil_div(rows, strips)};
    }
    return (struct grouping){0};
}

static struct grouping best_ending_at(const struct grouper *g, const struct grouping *best, int end) {
    struct grouping result = {best[end - 1].gain, NO_STEP, 0};
    for (int first = end - 1; first >= 0 && end - first <= MOST_MEMBERS; first--) {
        const struct step *step = &g->program->steps[first];
        struct chain chain;
        if (!goes_by_rows(step) || !waits_for_memory(step)) break;
        if (!make_chain(g->program, first, end - first, false, &chain)) continue;
        struct grouping own = weigh_chain(g, &chain);
        own.gain += best[first].gain;
        if (own.strip_rows > 0 && own.gain > result.gain) result = own;
    }
    return result;
}

bool cut_strips(struct program *program, const struct options *options, convgen_error *error) {
    struct grouper g = {program, count_parts(options), (double)program->machine.cpu->l2_bytes};
    if (program->graph->is_layer || program->graph->streams || program->machine.cpu->is_small ||
        saves_ram(program, options) || options->optimizes_size || !may_form_groups(options))
        return true;
    /* A group has kernels of their own for its first and last rows. */
    if (program->machine.isa->floats->is_slow_to_compile) return true;
    struct grouping *best = calloc((size_t)program->step_count + 1, sizeof *best);
    bool ok = best != NULL;
    for (int end = 1; ok && end <= program->step_count; end++) best[end] = best_ending_at(&g, best, end);
    for (int end = program->step_count; ok && end > 0;
         end = best[end].first_step == NO_STEP ? end - 1 : best[end].first_step) {
        struct chain chain;
        int first = best[end].first_step;
        if (first != NO_STEP && make_chain(program, first, end - first, false, &chain))
            ok = add_group(program, &chain, g.bands, best[end].strip_rows);
    }
    free(best);
    return ok || OUT_OF_MEMORY(error);
}
