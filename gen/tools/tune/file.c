#include "tools/tune/file.h"

#include "base/file.h"
#include "base/json_text.h"
#include "front/spec/vocabulary.h"

#include <string.h>

enum { LARGEST_COUNT = 1 << 20 };

static const struct word algorithm_words[] = {{"direct", ALGORITHM_DIRECT}, {"patches", ALGORITHM_PATCHES}, {NULL, 0}};
static const struct word staging_words[] = {{"nothing", STAGE_NOTHING},
                                            {"span", STAGE_SPAN},
                                            {"reduced", STAGE_REDUCED},
                                            {"plane", STAGE_PLANE},
                                            {"stacked", STAGE_STACKED},
                                            {"words", STAGE_WORDS},
                                            {NULL, 0}};

/* What makes two layers the same for a schedule: not their names, their weights' values or how they are spelt. */
static json_t *layer_json(const struct layer *layer, const struct geometry *geometry) {
    int64_t before[MAX_SPATIAL_AXES];
    for (int axis = 0; axis < layer->rank; axis++) before[axis] = geometry->axes[axis].before;
    const struct shape *input = &geometry->input_shape, *output = &geometry->output_shape;
    return json_pack("{ss ss so so sI so so so so ss ss ss* sO*}", "op",
                     word_for(op_words, (int)(layer->op == OP_DEPTHWISE_CONV ? OP_CONV : layer->op)), "layout",
                     layout_name(layer).text, "input", shape_json(input), "output", shape_json(output), "groups",
                     (json_int_t)geometry->groups, "kernel", integers_json(layer->kernel, layer->rank), "strides",
                     integers_json(layer->strides, layer->rank), "dilations",
                     integers_json(layer->dilations, layer->rank), "padding_before", integers_json(before, layer->rank),
                     "padding_mode", word_for(border_words, (int)layer->border), "activation",
                     scalar_name(layer->activation.op), "dtype",
                     is_integer(&layer->quantization) ? type_name(layer->quantization.input.type) : NULL, "stream",
                     layer->streams ? json_true() : NULL);
}

static json_t *kernel_json(const struct graph *graph, const struct kernel *kernel) {
    struct layer layer = layer_of_node(graph, kernel->node);
    return layer_json(&layer, &kernel->geometry);
}

json_t *choice_json(const struct choice *choice) {
    const char *algorithm = word_for(algorithm_words, (int)choice->algorithm);
    const struct winograd_variant *variants = choice->variants;
    if (choice->algorithm == ALGORITHM_PATCHES)
        return json_pack("{ss s[ii] s[ii] si si si}", "algorithm", algorithm, "patch", variants[0].outputs,
                         variants[1].outputs, "piece", variants[0].taps, variants[1].taps, "channel_vectors",
                         choice->channel_vectors, "bundle", choice->span, "chunk", choice->chunk);
    return json_pack("{ss ss si si si ss si si}", "algorithm", algorithm, "lanes",
                     word_for(lanes_words, (int)choice->lanes), "axis", choice->inner, "channel_vectors",
                     choice->channel_vectors, "pixel_vectors", choice->pixel_vectors, "staging",
                     word_for(staging_words, (int)choice->staging), "span", choice->span, "chunk", choice->chunk);
}

struct text print_schedule_file(const struct layer *layer, const struct geometry *geometry, const struct choice *choice,
                                const struct isa *isa) {
    return print_json(json_pack("{si ss so so}", "format_version", SCHEDULE_FORMAT_VERSION, "target", isa->name,
                                "layer", layer_json(layer, geometry), "schedule", choice_json(choice)));
}

struct text print_network_schedule(const struct program *program) {
    json_t *entries = json_array();
    for (int i = 0; i < program->step_count; i++) {
        const struct kernel *kernel = program->steps[i].kernel;
        if (kernel)
            entries = appended(entries, json_pack("{so so}", "layer", kernel_json(program->graph, kernel), "schedule",
                                                  choice_json(&kernel->schedule.choice)));
    }
    return print_json(json_pack("{si ss so}", "format_version", SCHEDULE_FORMAT_VERSION, "target",
                                program->machine.isa->name, "kernels", entries));
}

bool same_for_schedules(const struct graph *graph, const struct kernel *a, const struct kernel *b) {
    json_t *first = kernel_json(graph, a), *second = kernel_json(graph, b);
    bool same = first && json_equal(first, second) && a->geometry.input.channel == b->geometry.input.channel &&
                a->geometry.output.channel == b->geometry.output.channel &&
                !is_integer(&a->geometry.quantization); /* zero points decide which schedules fit */
    json_decref(first);
    json_decref(second);
    return same;
}

static bool refuse_fault(const json_error_t *fault, convgen_error *error) {
    return REFUSE(error, "this is not a schedule as `convgen tune` writes it: %s", fault->text);
}

static bool read_meaning(const struct word *words, const char *key, const char *text, int *meaning,
                         convgen_error *error) {
    const struct word *word = find_word(words, text);
    if (word) *meaning = word->value;
    return word || REFUSE(error, "%s: %s is unknown%s", key, quote_string(text).text, word_advice(words, text).text);
}

static bool read_direct(json_t *json, struct choice *choice, convgen_error *error) {
    const char *algorithm = NULL, *lanes_word = NULL, *staging_word = NULL;
    int lanes = 0, staging = 0;
    json_error_t fault;
    if (json_unpack_ex(json, &fault, JSON_STRICT, "{ss ss si si si ss si si}", "algorithm", &algorithm, "lanes",
                       &lanes_word, "axis", &choice->inner, "channel_vectors", &choice->channel_vectors,
                       "pixel_vectors", &choice->pixel_vectors, "staging", &staging_word, "span", &choice->span,
                       "chunk", &choice->chunk) != 0)
        return refuse_fault(&fault, error);
    bool ok = read_meaning(lanes_words, "lanes", lanes_word, &lanes, error) &&
              read_meaning(staging_words, "staging", staging_word, &staging, error);
    choice->lanes = (enum lanes)lanes;
    choice->staging = (enum staging)staging;
    return ok;
}

static bool read_patches(json_t *json, struct choice *choice, convgen_error *error) {
    const char *algorithm = NULL;
    struct winograd_variant *variants = choice->variants;
    json_error_t fault;
    return json_unpack_ex(json, &fault, JSON_STRICT, "{ss s[ii] s[ii] si si si}", "algorithm", &algorithm, "patch",
                          &variants[0].outputs, &variants[1].outputs, "piece", &variants[0].taps, &variants[1].taps,
                          "channel_vectors", &choice->channel_vectors, "bundle", &choice->span, "chunk",
                          &choice->chunk) == 0 ||
           refuse_fault(&fault, error);
}

/* jansson would cut a number down to an int without a word. */
static bool check_counts(json_t *value, const char *key, convgen_error *error) {
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!check_counts(json_array_get(value, i), key, error)) return false;
    return (json_integer_value(value) >= 0 && json_integer_value(value) <= LARGEST_COUNT) ||
           REFUSE(error, "%s: %s is not from 0 to %d", quote_string(key).text, quote(value).text, LARGEST_COUNT);
}

bool read_choice_json(json_t *json, struct choice *choice, convgen_error *error) {
    const char *algorithm = NULL;
    int meaning = 0;
    json_error_t fault;
    if (json_unpack_ex(json, &fault, 0, "{ss}", "algorithm", &algorithm) != 0) return refuse_fault(&fault, error);
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at))
        if (!check_counts(json_object_iter_value(at), json_object_iter_key(at), error)) return false;
    if (!read_meaning(algorithm_words, "algorithm", algorithm, &meaning, error)) return false;
    *choice = (struct choice){.algorithm = (enum algorithm)meaning};
    return meaning == ALGORITHM_DIRECT ? read_direct(json, choice, error) : read_patches(json, choice, error);
}

/* Keys that only some layers have make it necessary to go through those of both. */
static bool check_keys(json_t *keys, json_t *saved, json_t *own, convgen_error *error) {
    for (void *at = json_object_iter(keys); at; at = json_object_iter_next(keys, at)) {
        const char *key = json_object_iter_key(at);
        json_t *value = json_object_get(own, key), *other = json_object_get(saved, key);
        bool matters = value || strcmp(key, "dtype") == 0 || strcmp(key, "stream") == 0;
        if (matters && !json_equal(value, other))
            return REFUSE(error, "the schedule is for another layer: its %s is %s, and this one's is %s; tune this one",
                          key, other ? quote(other).text : "missing", value ? quote(value).text : "the default");
    }
    return true;
}

static bool check_layer(json_t *saved, json_t *own, convgen_error *error) {
    return (own || OUT_OF_MEMORY(error)) && check_keys(own, saved, own, error) && check_keys(saved, saved, own, error);
}

static bool check_target(const char *name, struct options *options, convgen_error *error) {
    const struct isa *isa = find_isa(name, false, error);
    if (!isa) return false;
    if (!same_word(name, isa->name))
        return REFUSE(error, "target: %s is not the same on every machine", quote_string(name).text);
    if (!options->machine.isa) options->machine = machine_for(isa);
    return options->machine.isa == isa ||
           REFUSE(error, "the schedule is for the target %s, not %s; tune again for that, or name no target", isa->name,
                  options->machine.isa->name);
}

static bool read_head(json_t *file, const char *key, struct options *options, convgen_error *error) {
    const char *target = NULL;
    json_int_t version = json_integer_value(json_object_get(file, "format_version"));
    if (version > SCHEDULE_FORMAT_VERSION)
        return REFUSE(error, "format_version: %lld is later than %d, which this convgen knows; use a newer one",
                      (long long)version, SCHEDULE_FORMAT_VERSION);
    json_error_t fault;
    if (json_unpack_ex(file, &fault, 0, "{so ss sI}", key, &(json_t *){0}, "target", &target, "format_version",
                       &version) != 0)
        return refuse_fault(&fault, error);
    if (version < 1) return REFUSE(error, "format_version: %lld is not a version; they start at 1", (long long)version);
    return check_target(target, options, error);
}

static bool read_entry(json_t *entry, const struct layer *layer, const struct geometry *geometry, struct choice *choice,
                       convgen_error *error) {
    json_t *saved = NULL, *schedule = NULL;
    json_error_t fault;
    if (json_unpack_ex(entry, &fault, 0, "{so so}", "schedule", &schedule, "layer", &saved) != 0)
        return refuse_fault(&fault, error);
    json_t *own = layer_json(layer, geometry);
    bool ok = check_layer(saved, own, error) && read_choice_json(schedule, choice, error);
    json_decref(own);
    return ok;
}

static json_t *open_file(const char *path, convgen_error *error) {
    struct text content = {0};
    bool ok = read_file(path, MAX_JSON_BYTES, &content, error);
    if (!ok) error_locate(error, path);
    json_t *file = ok ? load_json(text_string(&content), content.length, path, "schedule", error) : NULL;
    text_free(&content);
    return file;
}

static bool close_file(json_t *file, bool ok, const char *path, convgen_error *error) {
    if (file && !ok) error_locate(error, path);
    json_decref(file);
    return ok;
}

bool load_schedule_file(const char *path, const struct layer *layer, const struct geometry *geometry,
                        struct options *options, convgen_error *error) {
    json_t *file = open_file(path, error);
    options->follows_choice = file && read_head(file, "schedule", options, error) &&
                              read_entry(file, layer, geometry, &options->choice, error);
    return close_file(file, options->follows_choice, path, error);
}

bool open_network_schedule(const char *path, struct options *options, convgen_error *error) {
    json_t *file = open_file(path, error);
    options->schedule_file = path;
    options->follows_choice = file && read_head(file, "kernels", options, error);
    return close_file(file, options->follows_choice, path, error);
}

/* A file may have a pool for a TFLite model's integer mean, which has no kernel. */
static bool may_be_mean(const json_t *entry) {
    const json_t *layer = json_object_get(entry, "layer"), *op = json_object_get(layer, "op");
    return json_is_string(op) && same_word(json_string_value(op), "average_pool") && json_object_get(layer, "dtype");
}

/* The count of the entries if there is none for this layer. */
static size_t find_entry(const json_t *entries, const struct layer *layer, const struct geometry *geometry) {
    json_t *own = layer_json(layer, geometry);
    size_t index = 0;
    while (index < json_array_size(entries) &&
           !check_layer(json_object_get(json_array_get(entries, index), "layer"), own, &(convgen_error){0}))
        index++;
    json_decref(own);
    return index;
}

static struct geometry without_far_pads(const struct kernel *kernel) {
    const struct window *window = &kernel->node->window;
    struct geometry geometry = kernel->geometry;
    for (int axis = 0; axis < geometry.rank && window->took_far_pad; axis++) {
        geometry.axes[axis] = window->near_axes[axis];
        geometry.input_shape.sizes[axis + (window->channels_last ? 1 : 2)] = window->near_axes[axis].input;
    }
    return geometry;
}

/* Takes the first entry for the kernel's layer off the list. Passes may have changed the order of the kernels since the
 * file was saved, so that can be any. If there is none, the error is about the first. */
static bool read_kernel(json_t *entries, const struct graph *graph, struct kernel *kernel, convgen_error *error) {
    struct layer layer = layer_of_node(graph, kernel->node);
    struct geometry geometry = without_far_pads(kernel);
    size_t index = find_entry(entries, &layer, &geometry);
    if (index == json_array_size(entries)) {
        geometry = kernel->geometry;
        index = find_entry(entries, &layer, &geometry);
    }
    if (index == json_array_size(entries)) index = 0;
    return read_entry(json_array_get(entries, index), &layer, &geometry, &kernel->schedule.choice, error) &&
           json_array_remove(entries, index) == 0;
}

static bool read_kernels(json_t *entries, const struct program *program, convgen_error *error) {
    size_t count = 0, saved = json_array_size(entries);
    for (int i = 0; i < program->step_count; i++) {
        if (!program->steps[i].kernel || ++count > saved) continue;
        if (read_kernel(entries, program->graph, program->steps[i].kernel, error)) continue;
        error_locate(error, phrase("kernel %zu", count).text);
        return false;
    }
    size_t means = 0;
    while (may_be_mean(json_array_get(entries, means))) means++;
    return count + means == saved ||
           REFUSE(error, "the schedule is for a network of %s, and this one has %zu; tune this one",
                  counted((int64_t)saved, "kernel").text, count);
}

bool load_network_schedule(const char *path, const struct program *program, convgen_error *error) {
    json_t *file = open_file(path, error);
    return close_file(file, file && read_kernels(json_object_get(file, "kernels"), program, error), path, error);
}
