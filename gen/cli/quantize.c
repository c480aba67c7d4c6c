/* `convgen quantize`: calibrates a float model, writes it out in int8, and reports what that costs each layer. */
#include "base/json.h"
#include "cli/folder.h"
#include "cli/probe.h"
#include "cli/tensors.h"
#include "tools/quantize/ranges.h"
#include "tools/quantize/rewrite.h"
#include "tools/report/errors.h"

#include <math.h>
#include <stdlib.h>

struct calibration {
    struct job *job;
    struct tensor samples[MAX_IO];
    int64_t count;
    struct float_network floats;
};

/* A file holds the input's values one after the other, along a new first axis or along its batch of one. */
static int64_t count_samples(const struct shape *file, const struct shape *input) {
    int skipped = input->rank > 0 && input->sizes[0] == 1 && file->rank == input->rank;
    if (same_shape(file, input)) return 1;
    for (int axis = skipped; axis < input->rank; axis++)
        if (file->sizes[axis + 1 - skipped] != input->sizes[axis]) return 0;
    return file->rank == input->rank + 1 - skipped ? file->sizes[0] : 0;
}

static bool load_samples(struct calibration *c) {
    struct job *job = c->job;
    const char *const *paths = NULL;
    if (!pick_files(job, CONVGEN_INPUT, &job->arguments->inputs, "--calibration", &paths)) return false;
    for (int i = 0; i < graph_of(job->layer)->input_count; i++) {
        struct tensor input = describe_tensor(job->layer, CONVGEN_INPUT, i);
        if (!load_tensor_file(paths[i], input.type, &c->samples[i], job->error)) return false;
        int64_t count = count_samples(&c->samples[i].shape, &input.shape);
        if (count == 0)
            return REFUSE(job->error,
                          "%s: has shape %s, but the model takes %s; stack the samples along the first axis", paths[i],
                          shape_phrase(&c->samples[i].shape).text, shape_phrase(&input.shape).text);
        if (i > 0 && count != c->count)
            return REFUSE(job->error, "%s: has %s, unlike %s", paths[i], counted(count, "sample").text, paths[0]);
        c->count = count;
    }
    return true;
}

struct observations {
    struct histogram histogram;
    json_t *facts;
    double *means; /* summed over the samples; NULL if they are not asked for */
    int axis;
};

static bool observe(struct calibration *c, struct probe *probe, struct observations *all) {
    for (int64_t turn = 0; turn < 2 * c->count; turn++) {
        run_probe(probe, c->samples, turn % c->count);
        for (int i = 0; i < graph_of(&probe->layer)->output_count; i++) {
            const struct value *value = probed_value(probe, i);
            if (turn >= c->count) note_counts(&all[i].histogram, probe->outputs[i], shape_count(&value->shape));
            if (turn >= c->count && all[i].means)
                add_means(all[i].means, probe->outputs[i], &value->shape, all[i].axis);
            if (turn < c->count && !note_extremes(&all[i].histogram, probe->outputs[i], shape_count(&value->shape)))
                return REFUSE(c->job->error, "--calibration: for sample %d, %s is not finite", (int)turn,
                              quote_string(value->name).text);
        }
    }
    return true;
}

static bool begin_observing(struct observations *own, json_t *facts, const struct value *value) {
    const json_t *axis = json_object_get(facts, "axis");
    own->facts = facts;
    own->axis = (int)json_integer_value(axis);
    own->means = axis ? calloc((size_t)value->shape.sizes[own->axis], sizeof *own->means) : NULL;
    return !axis || own->means;
}

static bool check_range(const struct histogram *histogram, const struct value *value, convgen_error *error) {
    return value->kind != VALUE_INPUT || histogram->least < histogram->most ||
           REFUSE(error, "--calibration: %s is 0 in all samples, which gives it no scale",
                  quote_string(value->name).text);
}

/* An input is never clipped: pixels from 0 to 255 then stay exact. */
static bool conclude(const struct observations *own, const struct value *value, int64_t samples) {
    const struct histogram *histogram = &own->histogram;
    json_t *means = json_array();
    for (int64_t i = 0; own->means && i < value->shape.sizes[own->axis]; i++)
        means = appended(means, json_real(own->means[i] / (double)samples));
    return set_member(own->facts, "means", means) &&
           set_member(own->facts, "type",
                      type_json(value->kind == VALUE_INPUT ? covering_type(histogram->least, histogram->most)
                                                           : closest_type(histogram)));
}

static bool calibrate_some(struct calibration *c, const json_t *names, json_t *facts) {
    struct probe probe;
    struct observations *all = calloc(MAX_IO, sizeof *all);
    int count = (int)json_array_size(names);
    bool ok = open_probe(&probe, c->job, &c->job->layer->model, names) && (all || OUT_OF_MEMORY(c->job->error));
    for (int i = 0; ok && i < count; i++)
        ok = begin_observing(&all[i], json_object_get(facts, json_string_value(json_array_get(names, (size_t)i))),
                             probed_value(&probe, i)) ||
             OUT_OF_MEMORY(c->job->error);
    ok = ok && observe(c, &probe, all);
    for (int i = 0; ok && i < count; i++)
        ok = check_range(&all[i].histogram, probed_value(&probe, i), c->job->error) &&
             (conclude(&all[i], probed_value(&probe, i), c->count) || OUT_OF_MEMORY(c->job->error));
    for (int i = 0; all && i < count; i++) free(all[i].means);
    close_probe(&probe);
    free(all);
    return ok;
}

static double real_at(const struct probe *probe, int output, int64_t index) {
    const struct element_type *type = &probed_value(probe, output)->element_type;
    return (element_at(probe->outputs[output], type->type, index) - type->zero_point) * scale_of(type);
}

static void add_errors(const struct probe *floats, const struct probe *bytes, double (*sums)[2]) {
    for (int i = 0; i < graph_of(&floats->layer)->output_count; i++) {
        for (int64_t j = 0, count = shape_count(&probed_value(floats, i)->shape); j < count; j++) {
            double right = real_at(floats, i, j), error = real_at(bytes, i, j) - right;
            sums[i][0] += error * error;
            sums[i][1] += right * right;
        }
    }
}

/* Each entry of `rows` has a layer's name. It gains its type and its error. */
static bool compare_some(struct calibration *c, const struct model *quantised, const json_t *names, json_t *rows) {
    struct probe floats = {0}, bytes = {0};
    double sums[MAX_IO][2] = {{0}};
    bool ok = open_probe(&floats, c->job, &c->job->layer->model, names) && open_probe(&bytes, c->job, quantised, names);
    for (int64_t sample = 0; ok && sample < c->count; sample++) {
        run_probe(&floats, c->samples, sample);
        run_probe(&bytes, c->samples, sample);
        add_errors(&floats, &bytes, sums);
    }
    for (int i = 0; ok && i < (int)json_array_size(names); i++)
        ok = describe_error(json_object_get(rows, json_string_value(json_array_get(names, (size_t)i))),
                            &probed_value(&bytes, i)->element_type, sqrt(sums[i][0] / larger(sums[i][1], 1e-60))) ||
             OUT_OF_MEMORY(c->job->error);
    close_probe(&floats);
    close_probe(&bytes);
    return ok;
}

/* A network has only so many outputs, so the object's keys go in batches. With no model they are calibrated. */
static bool probe_keys(struct calibration *c, const struct model *quantised, json_t *object) {
    bool ok = true;
    for (void *entry = json_object_iter(object); ok && entry;) {
        json_t *names = json_array();
        for (int i = 0; entry && i < MAX_IO; i++, entry = json_object_iter_next(object, entry))
            names = appended(names, json_string(json_object_iter_key(entry)));
        ok = (names || OUT_OF_MEMORY(c->job->error)) &&
             (quantised ? compare_some(c, quantised, names, object) : calibrate_some(c, names, object));
        json_decref(names);
    }
    return ok;
}

static bool report(struct calibration *c, const struct model *quantised) {
    json_t *rows = json_object();
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(c->floats.layers); i++) {
        const json_t *layer = json_array_get(c->floats.layers, i);
        const char *name = json_string_value(json_object_get(layer, "name"));
        const struct value *value = name ? named_value(&c->floats, name) : NULL;
        if (!value || value->kind == VALUE_CONSTANT || value->shape.rank > MAX_DIMENSIONS) continue;
        ok = set_member(rows, name, json_pack("{ss ss}", "layer", name, "op", op_of(layer))) ||
             OUT_OF_MEMORY(c->job->error);
    }
    ok = ok && probe_keys(c, quantised, rows);
    if (ok) c->job->printed = report_errors(rows, c->count, c->job->arguments->json);
    json_decref(rows);
    return ok;
}

static bool quantize(struct calibration *c, json_t *facts) {
    const struct model *model = &c->job->layer->model;
    struct model draft = {0}, quantised = {0};
    bool ok = rewrite_in_int8(model, &c->floats, facts, &draft, c->job->error) && probe_keys(c, NULL, facts) &&
              rewrite_in_int8(model, &c->floats, facts, &quantised, c->job->error) && report(c, &quantised) &&
              write_folder(c->job, &quantised);
    model_free(&draft);
    model_free(&quantised);
    return ok;
}

bool quantize_command(struct job *job) {
    struct calibration c = {.job = job};
    if (!require_model(job, "quantize")) return false;
    json_t *facts = json_object();
    bool ok = (open_float_network(&job->layer->model, &c.floats, job->error) || blame_spec(job)) && load_samples(&c) &&
              quantize(&c, facts);
    for (int i = 0; i < MAX_IO; i++) free(c.samples[i].values);
    close_float_network(&c.floats);
    json_decref(facts);
    return ok;
}
