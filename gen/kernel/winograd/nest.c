#include "kernel/winograd/nest.h"

#include "base/arith.h"
#include "kernel/direct/span.h"

#include <inttypes.h>

struct bundles {
    struct product product;
    struct address weights, bias; /* of the group */
    int64_t *total_work;          /* NULL unless the layer is divided into parts */
};

/* Each point's product is one span of a pointwise layer. */
static struct callee define_multiply(struct unit *unit, const struct product *product, int64_t patches, int64_t sums) {
    const struct bundling *bundling = &unit->schedule->bundling;
    struct text key = {0};
    ADD_NUMBERS(&key, KIND_MULTIPLY, patches, sums);
    struct callee callee;
    if (find_cached(unit, &key, &callee)) return callee;
    struct function function = begin_function(unit);
    function.schedule = &product->schedule;
    struct span span = {.units = sums, .count = patches};
    struct cursor start = inside(&(struct cursor){.divisor = 1});
    for (struct loop loop = loop_over(&function, "point", bundling->points); next_trip(&loop);) {
        struct cursor cursor = start;
        const struct address *stage = &start.at[PARAMETER_STAGE];
        cursor.at[PARAMETER_INPUT] = advanced(moved(*stage, bundling->gathered.start), &loop, bundling->gathered.line);
        cursor.at[PARAMETER_OUTPUT] = advanced(moved(*stage, bundling->products.start), &loop, bundling->products.line);
        cursor.at[PARAMETER_WEIGHTS] = advanced(start.at[PARAMETER_WEIGHTS], &loop, point_floats(unit->schedule));
        emit_span(&function, &span, cursor);
    }
    struct phrase comment =
        phrase("For each point, %s for each of %" PRId64 " patches.", counted(sums, "sum").text, patches);
    return add_to_cache(unit, &key, define_function(&function, KIND_MULTIPLY, comment.text));
}

/* `count` chunks of `channels` each, from chunk `first` on. */
static void call_chunks(const struct box *bundle, int64_t phase, int64_t first, int64_t count, int64_t channels) {
    struct function *function = bundle->function;
    const struct schedule *schedule = function->schedule;
    const struct bundling *bundling = &schedule->bundling;
    const struct bundles *all = bundle->context;
    int64_t sums = round_up((bundling->axes[COLUMNS].phases - 1) * bundling->chunk + channels, schedule->mode->lanes);
    int64_t floats = bundling->points * point_floats(schedule), plane = schedule->geometry->output.channel;
    struct address weights = moved(all->weights, (phase * bundling->chunks + first) * floats);
    struct address output = moved(bundle->output, output_anchor(bundle) + first * bundling->chunk * plane);
    struct callee scatter = define_output_transform(bundle, phase, channels);
    for (struct loop loop = loop_over(function, "chunk", count); next_trip(&loop);) {
        struct cursor cursor = inside(&(struct cursor){0});
        cursor.at[PARAMETER_WEIGHTS] = advanced(weights, &loop, floats);
        cursor.at[PARAMETER_BIAS] = advanced(moved(all->bias, first * bundling->chunk), &loop, bundling->chunk);
        cursor.at[PARAMETER_OUTPUT] = advanced(output, &loop, bundling->chunk * plane);
        if (all->total_work) begin_share(function, 0);
        if (scatter.number)
            call(function, define_multiply(function->unit, &all->product, box_patches(bundle), sums), &cursor);
        call(function, scatter, &cursor);
        if (all->total_work) end_share(function, channels * box_patches(bundle), "");
    }
}

/* Parts may share a bundle's chunks, and then each gathers it. */
static void call_bundle(const struct box *bundle) {
    struct function *function = bundle->function;
    const struct bundling *bundling = &function->schedule->bundling;
    int64_t outputs = function->schedule->geometry->group_outputs, rest = outputs % bundling->chunk;
    int64_t work = bundling->outer_phases * outputs * box_patches(bundle);
    int64_t last_chunk = work - (rest ? rest : bundling->chunk) * box_patches(bundle);
    int64_t *total_work = ((const struct bundles *)bundle->context)->total_work;
    if (total_work) *total_work += bundle->times * work;

    struct cursor cursor = inside(&(struct cursor){0});
    cursor.at[PARAMETER_INPUT] = moved(bundle->input, input_anchor(bundle));
    if (total_work) begin_share(function, last_chunk);
    call(function, define_input_transform(bundle), &cursor);
    if (total_work) close_scope(function);
    for (int64_t phase = 0; phase < bundling->outer_phases; phase++) {
        call_chunks(bundle, phase, 0, outputs / bundling->chunk, bundling->chunk);
        if (rest > 0) call_chunks(bundle, phase, outputs / bundling->chunk, 1, rest);
    }
}

struct text emit_bundles(struct unit *unit, int64_t *total_work) {
    const struct geometry *geometry = unit->schedule->geometry;
    const struct bundling *bundling = &unit->schedule->bundling;
    int64_t group_floats = bundling->outer_phases * bundling->chunks * bundling->points * point_floats(unit->schedule);
    struct function function = begin_function(unit);
    struct bundles all = {.total_work = total_work};
    if (total_work) *total_work = 0;
    plan_product(unit->schedule, &all.product);
    struct box layer = {.function = &function, .context = &all};
    layer.input_pixel = bundling->axes[COLUMNS].whole.input_stride;
    layer.output_pixel = bundling->axes[COLUMNS].whole.output_stride;
    for (int level = 0; level < ROLE_COUNT; level++) layer.count[level] = bundling->axes[level].count;
    for (struct loop loop = loop_over(&function, "group", geometry->groups); next_trip(&loop);) {
        layer.times = loop.count;
        layer.input = advanced(address_at("input"), &loop, geometry->group_inputs * geometry->input.channel);
        layer.output = advanced(address_at("output"), &loop, geometry->group_outputs * geometry->output.channel);
        all.weights = advanced(address_at("weights"), &loop, group_floats);
        all.bias = advanced(address_at("bias"), &loop, geometry->group_outputs);
        divide_box(&layer, bundling->extents, 0, ROLE_COUNT, call_bundle);
    }
    return end_function(&function);
}
