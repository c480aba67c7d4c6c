#include "front/spec/vocabulary.h"
#include "tools/report/cuda.h"
#include "tools/report/report.h"

#include <inttypes.h>

static struct phrase per_axis(const struct layer *layer, const int64_t *values) {
    struct shape shape = per_axis_shape(layer, values);
    return shape_phrase(&shape);
}

static void describe_window(struct text *out, const struct layer *layer) {
    text_printf(out, "kernel %s, stride %s", per_axis(layer, layer->kernel).text, per_axis(layer, layer->strides).text);
    if (exceeds_one(layer, layer->dilations)) text_printf(out, ", dilation %s", per_axis(layer, layer->dilations).text);
    if (layer->groups > 1 && !is_pool(layer->op)) text_printf(out, ", %" PRId64 " groups", layer->groups);
    if (layer->ceil_mode) text_add(out, ", ceil_mode");
    if (layer->op == OP_AVERAGE_POOL)
        text_add(out, layer->count_include_pad ? ", padding counted" : ", padding not counted");
    if (layer->activation.op != SCALAR_NONE) text_printf(out, ", %s", scalar_name(layer->activation.op));
    text_add(out, "\n");
}

static void describe_padding(struct text *out, const struct layer *layer, const struct geometry *geometry) {
    const char *word = word_for(padding_words, (int)layer->padding);
    text_printf(out, "padding %s", word ? word : "as given");
    if (layer->border != BORDER_ZEROS) text_printf(out, " (%s)", word_for(border_words, (int)layer->border));
    for (int index = 0; index < layer->rank; index++) {
        const struct axis *axis = &geometry->axes[index];
        const char *verb = geometry->transposed ? "cropped " : "";
        text_printf(out, "%s %s %s%" PRId64 " before, ", index ? ";" : ":", axis_name(layer->rank, index), verb,
                    axis->before);
        text_printf(out, axis->after < 0 ? "%" PRId64 " added after" : "%" PRId64 " after",
                    (int64_t)imaxabs(axis->after));
    }
    text_add(out, "\n");
}

static struct phrase element_type_phrase(const struct element_type *element_type, bool per_channel) {
    struct phrase text = phrase("%s, zero point %" PRId32, type_name(element_type->type), element_type->zero_point);
    if (element_type->scale > 0)
        phrase_append(&text, ", %s",
                      per_channel ? "a scale for each channel"
                                  : phrase("scale %s", float_literal(element_type->scale).text).text);
    return text;
}

static void describe_integers(struct text *out, const struct geometry *geometry) {
    static const char *const roundings[] = {"rounded twice, as TFLite does", "rounded once",
                                            "rounded in float32, ties to even"};
    const struct quantization *all = &geometry->quantization;
    if (!is_integer(all)) return;
    text_printf(out, "input: %s\n", element_type_phrase(&all->input, false).text);
    if (geometry->reduction != REDUCE_PRODUCTS) return;
    text_printf(out, "weights: %s\n", element_type_phrase(&all->weights, all->channel_scales).text);
    if (has_raw_output(all))
        text_add(out, "output: the raw sums, as int32\n");
    else
        text_printf(out, "output: %s; %s; from %" PRId32 " to %" PRId32 "\n",
                    element_type_phrase(&all->output, false).text, roundings[all->rounding],
                    geometry->output_bounds.least, geometry->output_bounds.most);
}

static void describe_stream(struct text *out, const struct planned_layer *planned) {
    if (!is_streamed(&planned->geometry)) return;
    text_printf(out, "a stream: %s of history, in %" PRId64 " bytes of state\n",
                counted(planned->geometry.stream.history, "frame").text, program_state_bytes(planned->program));
}

struct layer_needs find_needs(const struct planned_layer *planned, const struct options *options) {
    const struct schedule *schedule = planned->schedule;
    if (!planned->cuda)
        return (struct layer_needs){packed_bytes(schedule), baked_bytes(schedule),
                                    program_state_bytes(planned->program), scratch_bytes(schedule, options)};
    int64_t weights = cuda_packed_bytes(planned->cuda), baked = planned->geometry.baked_weights ? weights : 0;
    return (struct layer_needs){weights - baked, baked, 0, cuda_scratch_bytes(planned->cuda)};
}

static void describe_weights(struct text *out, const struct layer *layer, const struct geometry *geometry,
                             struct layer_needs needs) {
    if (is_pool(layer->op)) return;
    text_printf(out, "weights %s (%s) %s, %s %" PRId64 " bytes\n", shape_phrase(&geometry->weights_shape).text,
                layer->weights_layout, layer->has_bias ? "and bias" : "without bias",
                geometry->baked_weights ? "baked in as" : "packed at run time into",
                geometry->baked_weights ? needs.baked : needs.packed);
}

static void describe_schedule(struct text *out, const struct schedule *schedule, const struct options *options) {
    const struct extent *tile = &schedule->tile;
    text_printf(out, "%s, %s: tiles of %s by %s", schedule->machine.isa->name, algorithm_name(&schedule->choice).text,
                counted(tile->pixels, "pixel").text, counted(tile->groups * tile->outputs, "channel").text);
    if (schedule->mode->lanes > 1)
        text_printf(out, ", %s in the lanes", word_for(lanes_words, (int)schedule->choice.lanes));
    if (schedule->loopless) text_add(out, ", no loops");
    if (options->threads > 1) text_printf(out, ", %d threads under OpenMP", options->threads);
}

void describe_layer(struct text *out, const struct layer *layer, const struct geometry *geometry) {
    text_printf(out, "%s %s -> %s (%s, %s), by the rules of %s\n", word_for(op_words, (int)layer->op),
                shape_phrase(&geometry->input_shape).text, shape_phrase(&geometry->output_shape).text,
                layout_name(layer).text, type_name(layer->quantization.input.type), framework_title(layer->framework));
    describe_window(out, layer);
    describe_padding(out, layer, geometry);
    describe_integers(out, geometry);
}

void describe_kernel(struct text *out, const struct planned_layer *planned, const struct options *options) {
    const struct geometry *geometry = planned->cuda ? &planned->geometry : planned->schedule->stencil->geometry;
    struct layer_needs needs = find_needs(planned, options);
    describe_stream(out, planned);
    describe_weights(out, planned->layer, geometry, needs);
    if (planned->cuda)
        describe_cuda_plan(out, planned->cuda);
    else
        describe_schedule(out, planned->schedule, options);
    text_printf(out, "\n%s; ",
                counted(multiply_adds(geometry), is_pool(planned->layer->op) ? "tap" : "multiply-add").text);
    text_add(out, needs.scratch ? phrase("%" PRId64 " bytes of scratch\n", needs.scratch).text : "no scratch\n");
}

struct planned_layer planned_layer(const struct program *program) {
    const struct kernel *kernel = layer_kernel(program);
    struct planned_layer planned = {
        .program = program, .layer = kernel->node->window.spec, .schedule = &kernel->schedule};
    (void)resolve_geometry(planned.layer, &planned.geometry, &planned.warnings,
                           &(convgen_error){0}); /* as it did before */
    return planned;
}

struct text report_layer_summary(const struct program *program, const struct options *options) {
    struct planned_layer planned = planned_layer(program);
    struct text out = {0};
    describe_layer(&out, planned.layer, &planned.geometry);
    describe_kernel(&out, &planned, options);
    return out;
}
