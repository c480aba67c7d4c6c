#include "base/json.h"
#include "report/report.h"
#include "spec/vocabulary.h"

static json_t *axes_json(const struct geometry *geometry) {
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

static json_t *schedule_json(const struct schedule *schedule) {
    const struct extent *tile = &schedule->tile;
    return json_pack("{ss ss ss sI sI sb sb sb}", "target", schedule->target->name, "algorithm",
                     algorithm_name(&schedule->choice).text, "lanes",
                     word_for(lanes_words, (int)schedule->choice.lanes), "tile_pixels", (json_int_t)tile->pixels,
                     "tile_channels", (json_int_t)tile->groups * tile->outputs, "stages_input",
                     schedule->choice.staging != STAGE_NOTHING, "stages_output", schedule->stages_output,
                     "fully_unrolled", schedule->loopless);
}

static json_t *warnings_json(const struct warnings *warnings) {
    json_t *list = json_array();
    for (int i = 0; i < warnings->count; i++) list = appended(list, json_string(warnings->messages[i]));
    return list;
}

static bool set(json_t *object, const char *key, json_t *value) {
    return json_object_set_new(object, key, value) == 0;
}

static bool set_weights(json_t *report, const struct design *design) {
    return is_pool(design->layer->op) || (set(report, "weights", shape_json(&design->geometry.weights_shape)) &&
                                          set(report, "weights_layout", json_string(design->layer->weights_layout)));
}

struct text report_json(const struct design *design, const struct options *options) {
    const struct layer *layer = design->layer;
    const struct geometry *geometry = &design->geometry;
    json_t *report = json_object();
    bool ok = set(report, "op", json_string(word_for(op_words, (int)layer->op))) &&
              set(report, "framework", json_string(word_for(framework_words, (int)layer->framework))) &&
              set(report, "layout", json_string(layout_name(layer).text)) &&
              set(report, "dtype", json_string(type_name(layer->quantization.input.type))) &&
              set(report, "output_dtype", json_string(type_name(layer->quantization.output.type))) &&
              set(report, "input", shape_json(&geometry->input_shape)) &&
              set(report, "output", shape_json(&geometry->output_shape)) && set_weights(report, design) &&
              set(report, "axes", axes_json(geometry)) &&
              set(report, "multiply_adds", json_integer(multiply_adds(geometry))) &&
              set(report, "packed_bytes", json_integer(packed_bytes(&design->schedule))) &&
              set(report, "baked_bytes", json_integer(baked_bytes(&design->schedule))) &&
              set(report, "state_bytes", json_integer(state_bytes(&design->schedule))) &&
              set(report, "scratch_bytes", json_integer(scratch_bytes(&design->schedule, options))) &&
              set(report, "schedule", schedule_json(&design->schedule)) &&
              set(report, "warnings", warnings_json(&design->warnings));
    if (!ok) json_decref(report);
    return print_json(ok ? report : NULL);
}
