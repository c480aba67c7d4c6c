#include "program/ram/prices.h"

#include "kernel/cost.h"
#include "program/loads.h"
#include "program/passes.h"

#include <stdlib.h>

enum { MOST_STRIPS = 512 }; /* of one member, since each is a line of a table in the code */

/* What a further copy of a kernel's code must not cost more than, as a share of the network's time. */
static const double PORTION_SHARE = 0.0004;

struct rates {
    double element, moved_byte, call; /* in cycles */
};

static struct rates rates_of(const struct program *program) {
    if (!program->machine.cpu->is_small) return (struct rates){0.5, 0.05, 300};
    return program->machine.isa->integers->lanes > 1 ? (struct rates){3, 0.2, 45} : (struct rates){10, 0.6, 45};
}

static bool price_step(struct prices *prices, int index, convgen_error *error) {
    const struct program *program = prices->program;
    const struct step *step = &program->steps[index];
    struct tradeoffs *tradeoffs = &prices->whole[index];
    if (!step->kernel) {
        double elements = (double)shape_count(&program->graph->values[step->value].shape);
        *tradeoffs = (struct tradeoffs){1, {{.cycles = elements * rates_of(program).element}}};
        return true;
    }
    struct stencil stencil = make_stencil(&step->kernel->geometry);
    struct options own = prices->options;
    own.choice = step->kernel->schedule.choice;
    *tradeoffs = find_tradeoffs(&stencil, own);
    own.follows_choice &= !step->kernel->node->window.took_far_pad;
    if (tradeoffs->count == 0) *tradeoffs = find_tradeoffs(&stencil, own);
    if (tradeoffs->count > 0) return true;
    (void)plan_schedule(&stencil, &own, &(struct schedule){0}, error);
    error_locate(error, layer_phrase(program->graph->values[step->value].name).text);
    return false;
}

bool open_prices(struct prices *prices, const struct program *program, const struct options *options,
                 convgen_error *error) {
    size_t steps = (size_t)program->step_count;
    *prices = (struct prices){program, kernel_options(program, options), find_loads(program, false),
                              .whole = calloc(steps, sizeof *prices->whole)};
    prices->options.limits_scratch = false;
    if (may_form_groups(options) && program->buffer_count + program->step_count <= MAX_TIGHT_BUFFERS) {
        prices->paced = (struct tradeoffs * (*)[PACES]) calloc(steps, sizeof *prices->paced);
        prices->chains = calloc(steps, sizeof *prices->chains);
        prices->failed = !prices->paced || !prices->chains;
    }
    if (prices->failed || !prices->loads || !prices->whole) return OUT_OF_MEMORY(error);
    for (int i = 0; i < program->step_count; i++) {
        if (!price_step(prices, i, error)) return false;
        prices->best_cycles += best_within(&prices->whole[i], INT64_MAX)->cycles;
    }
    return true;
}

void close_prices(struct prices *prices) {
    for (int step = 0; prices->paced && prices->chains && step < prices->program->step_count; step++) {
        for (int pace = 0; pace < PACES; pace++) {
            free(prices->paced[step][pace]);
            for (int i = 0; i < MAX_MEMBERS; i++) free(prices->chains[step][i].at[pace]);
        }
    }
    free((void *)prices->paced);
    free(prices->chains);
    free(prices->whole);
    free(prices->loads);
}

/* The pairs of a tap and one of these output rows that meet the input. */
static int64_t real_taps(const struct axis *axis, struct range rows) {
    int64_t taps = 0;
    for (int64_t tap = 0; tap < axis->kernel; tap++) {
        int64_t shift = axis->before - tap * axis->dilation;
        taps += max64(0, min64(end_of(rows), ceil_div(axis->input + shift, axis->stride)) -
                             max64(rows.start, ceil_div(shift, axis->stride)));
    }
    return max64(taps, 1);
}

/* The portion that stands for all. Where tiles run along the rows, one at an edge may need a stage that others do not.
 */
static struct range typical_rows(const struct geometry *geometry, const struct axis *axis, int pace) {
    int64_t length = min64(axis->output, (int64_t)1 << pace), rest = axis->output - length;
    bool is_innermost = row_axis(geometry) == geometry->rank - 1;
    return (struct range){!is_innermost ? rest / 2 : axis->before > 0 ? 0 : rest, length};
}

/* The cost model's errors must not make strips seem faster than the whole. */
static void price_member(struct prices *prices, const struct chain *chain, const struct member *member, int pace) {
    struct tradeoffs **tradeoffs = &prices->paced[member->step][pace];
    const struct kernel *kernel = prices->program->steps[member->step].kernel;
    if (*tradeoffs || !kernel) return;
    struct range typical = typical_rows(&kernel->geometry, &member->axis, pace);
    struct step portion;
    *tradeoffs = malloc(sizeof **tradeoffs);
    prices->failed |= !*tradeoffs || !cut_portion(chain, member, typical, &portion);
    if (prices->failed) return;
    struct stencil stencil = make_stencil(&portion.kernel->geometry);
    struct options own = prices->options;
    own.parts = 1;
    own.tiles_last_axis = true;
    own.follows_choice = false;
    **tradeoffs = find_tradeoffs(&stencil, own);
    double times =
        ratio(real_taps(&member->axis, (struct range){0, member->axis.output}), real_taps(&member->axis, typical));
    for (struct tradeoff *each = (*tradeoffs)->at; each < (*tradeoffs)->at + (*tradeoffs)->count; each++)
        each->cycles = larger(each->cycles * times, best_within(&prices->whole[member->step], INT64_MAX)->cycles);
    free(portion.kernel);
}

/* Those at the two edges, beside the one for the middle. */
static int64_t count_edge_portions(const struct axis *axis, int64_t strip_rows) {
    int64_t beyond = (axis->output - 1) * axis->stride - axis->before + dilated_size(axis) - axis->input;
    int64_t edges = ceil_div(axis->before, strip_rows * axis->stride) +
                    max64(ceil_div(beyond, strip_rows * axis->stride), axis->output % strip_rows != 0);
    return min64(edges, ceil_div(axis->output, strip_rows) - 1);
}

/* What lies in the arena all through the group, less its line buffers. */
static int64_t outer_load(const struct prices *prices, const struct chain *chain, const struct footprint *footprint) {
    const struct program *program = prices->program;
    int first = chain->members[0].step;
    int64_t load = prices->loads[first];
    for (int i = 0; i < chain->count; i++) {
        const struct buffer *output = &program->buffers[program->steps[first + i].refs.at[REF_OUTPUT].buffer];
        int tensor = chain->members[i].tensors[REF_OUTPUT];
        bool is_inner = tensor != NOT_WRITTEN && chain->tensors[tensor].is_inner;
        if (!lies_in_arena(program, output) || output->first_step != first + i) continue;
        load += i == 0 ? -is_inner * output->bytes : !is_inner * output->bytes;
    }
    if (footprint->output == NO_BUFFER) return load;
    return load - shared_bytes(program, program->buffers[footprint->output].bytes, footprint->overlap);
}

static void price_chain(struct prices *prices, const struct chain *chain, int pace, struct group_price *price) {
    struct footprint footprint = measure_footprint(chain, 1, (int64_t)1 << pace);
    struct rates rates = rates_of(prices->program);
    int64_t outer = outer_load(prices, chain, &footprint);
    price->cycles = (double)footprint.calls * rates.call + (double)footprint.moved_bytes * rates.moved_byte;
    for (int i = 0; i < chain->count && !prices->failed; i++) {
        price_member(prices, chain, &chain->members[i], pace);
        price->cycles += (double)count_edge_portions(&chain->members[i].axis, (int64_t)1 << pace) * PORTION_SHARE *
                         prices->best_cycles;
        price->loads[i] = outer;
        for (int t = 0; t < chain->tensor_count; t++)
            if (footprint.outlasts_strips[t] || (chain->tensors[t].first_user <= i && i <= chain->tensors[t].last_user))
                price->loads[i] += footprint.line_bytes[t];
    }
}

static bool suits_pace(const struct chain *chain, int pace) {
    int64_t rows = 0;
    for (int i = 0; i < chain->count; i++) rows = max64(rows, chain->members[i].axis.output);
    return rows >> pace > 1 && rows >> pace <= MOST_STRIPS;
}

const struct group_price *price_group(struct prices *prices, int first_step, int count, int pace) {
    struct chain_prices *own = &prices->chains[first_step][count - 1];
    struct chain chain;
    if (own->is_invalid || own->known >> pace & 1) return own->at[pace];
    own->known |= 1U << pace;
    own->is_invalid = !make_chain(prices->program, first_step, count, true, &chain);
    if (own->is_invalid || !suits_pace(&chain, pace)) return NULL;
    own->at[pace] = malloc(sizeof *own->at[pace]);
    prices->failed |= !own->at[pace];
    if (!prices->failed) price_chain(prices, &chain, pace, own->at[pace]);
    return prices->failed ? NULL : own->at[pace];
}
