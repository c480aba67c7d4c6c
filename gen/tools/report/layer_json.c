/* A layer explained for programs. */
#include "front/spec/vocabulary.h"
#include "tools/report/axis.h"
#include "tools/report/cuda.h"
#include "tools/report/report.h"

json_t *axes_json(const struct geometry *geometry) {
    json_t *axes = json_array();
    for (int index = 0; index < geometry->rank; index++) {
        const struct axis *axis = &geometry->axes[index];
        axes = appended(axes, json_pack("{ss sI sI sI sI sI sI sI}", "name", axis_name(geometry->rank, index), "input",
                                        (json_int_t)axis->input, "output", (json_int_t)axis->output, "kernel",
                                        (json_int_t)axis->kernel, "stride", (json_int_t)axis->stride, "dilation",
                                        (json_int_t)axis->dilation, "before", (json_int_t)axis->before, "after",
                                        (json_int_t)axis->after));
    }
    return axes;
}

static json_t *gaps_json(const struct gaps *gaps) {
    json_t *ranges = json_array();
    for (int i = 0; i < gaps->listed; i++)
        ranges = appended(ranges, integers_json((int64_t[]){gaps->stretches[i].first, gaps->stretches[i].last}, 2));
    return json_pack("{sI so}", "count", (json_int_t)gaps->count, "ranges", ranges);
}

static json_t *sizes_json(const struct sizes *sizes) {
    json_t *list = json_array();
    for (const struct size_choice *choice = sizes->choices; choice < sizes->choices + sizes->count; choice++)
        list = appended(list, json_pack("{sI sI sI sb sb so* so*}", "size", (json_int_t)choice->size, "before",
                                        (json_int_t)choice->before, "after", (json_int_t)choice->after, "taken",
                                        choice->is_taken, "default", choice->by_default, "output_padding",
                                        choice->output_padding < 0 ? NULL : json_integer(choice->output_padding),
                                        "output_shape", choice->by_output_shape ? json_integer(choice->size) : NULL));
    return list;
}

static bool add_story(json_t *axis, const struct axis_story *story) {
    const struct coverage *coverage = &story->coverage;
    const struct sizes *sizes = &story->sizes;
    struct text picture = {0};
    print_picture(&picture, &story->picture);
    bool ok = set_member(axis, "formulas", lines_json(&story->working.lines)) &&
              set_member(axis, "picture", lines_json(&picture));
    text_free(&picture);
    if (story->is_surveyed)
        ok = ok && set_member(axis, "unread_inputs", gaps_json(&coverage->unread_inputs)) &&
             set_member(axis, "bias_only_outputs", gaps_json(&coverage->bias_only_outputs));
    if (sizes->count > 0)
        ok = ok && set_member(axis, "output_sizes", sizes_json(sizes)) &&
             set_member(axis, "output_shape_range", integers_json((int64_t[]){sizes->least, sizes->most}, 2));
    return ok;
}

static json_t *stories_json(const struct planned_layer *planned) {
    json_t *axes = axes_json(&planned->geometry);
    bool ok = axes != NULL;
    for (int index = 0; ok && index < planned->geometry.rank; index++) {
        struct axis_story story;
        ok = tell_axis(planned->layer, &planned->geometry, index, &story) &&
             add_story(json_array_get(axes, (size_t)index), &story);
        story_free(&story);
    }
    if (!ok) json_decref(axes);
    return ok ? axes : NULL;
}

static json_t *schedule_json(const struct schedule *schedule) {
    const struct extent *tile = &schedule->tile;
    return json_pack("{ss ss ss sI sI sb sb sb}", "target", schedule->machine.isa->name, "algorithm",
                     algorithm_name(&schedule->choice).text, "lanes",
                     word_for(lanes_words, (int)schedule->choice.lanes), "tile_pixels", (json_int_t)tile->pixels,
                     "tile_channels", (json_int_t)tile->groups * tile->outputs, "stages_input",
                     schedule->choice.staging != STAGE_NOTHING, "stages_output", schedule->stages_output,
                     "fully_unrolled", schedule->loopless);
}

static bool set_weights(json_t *report, const struct planned_layer *planned) {
    return is_pool(planned->layer->op) ||
           (set_member(report, "weights", shape_json(&planned->geometry.weights_shape)) &&
            set_member(report, "weights_layout", json_string(planned->layer->weights_layout)));
}

json_t *layer_json(const struct planned_layer *planned, const struct options *options) {
    const struct layer *layer = planned->layer;
    const struct geometry *geometry = &planned->geometry;
    struct layer_needs needs = find_needs(planned, options);
    json_t *report = json_object();
    bool ok =
        set_member(report, "op", json_string(word_for(op_words, (int)layer->op))) &&
        set_member(report, "framework", json_string(word_for(framework_words, (int)layer->framework))) &&
        set_member(report, "layout", json_string(layout_name(layer).text)) &&
        set_member(report, "dtype", json_string(type_name(layer->quantization.input.type))) &&
        set_member(report, "output_dtype", json_string(type_name(layer->quantization.output.type))) &&
        set_member(report, "input", shape_json(&geometry->input_shape)) &&
        set_member(report, "output", shape_json(&geometry->output_shape)) && set_weights(report, planned) &&
        set_member(report, "axes", stories_json(planned)) &&
        set_member(report, "multiply_adds", json_integer(multiply_adds(geometry))) &&
        set_member(report, "input_bytes",
                   json_integer(shape_count(&geometry->input_shape) * type_bytes(layer->quantization.input.type))) &&
        set_member(report, "output_bytes",
                   json_integer(shape_count(&geometry->output_shape) * type_bytes(layer->quantization.output.type))) &&
        set_member(report, "packed_bytes", json_integer(needs.packed)) &&
        set_member(report, "baked_bytes", json_integer(needs.baked)) &&
        set_member(report, "state_bytes", json_integer(needs.state)) &&
        set_member(report, "scratch_bytes", json_integer(needs.scratch)) &&
        set_member(report, "schedule",
                   planned->cuda ? cuda_plan_json(planned->cuda) : schedule_json(planned->schedule)) &&
        set_member(report, "warnings", warnings_json(&planned->warnings, options->warnings));
    if (!ok) json_decref(report);
    return ok ? report : NULL;
}
