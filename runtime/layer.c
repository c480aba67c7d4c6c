/* Layers: parsing them, asking about them, and their C. */
#include "base/file.h"
#include "handles.h"
#include "tune/file.h"

#include <stdlib.h>
#include <string.h>

const char *convgen_version(void) {
    return CONVGEN_VERSION;
}

static bool fill_layer(convgen_layer *layer, const char *json, size_t length, const char *origin,
                       convgen_error *error) {
    text_add(&layer->origin, origin);
    if (layer->origin.failed) return OUT_OF_MEMORY(error);
    if (!parse_layer(json, length, origin, &layer->layer, error)) return false;
    if (resolve_geometry(&layer->layer, &layer->geometry, &layer->warnings, error)) return true;
    error_locate(error, origin);
    return false;
}

convgen_layer *layer_from_text(const char *json, size_t length, const char *origin, convgen_error *error) {
    convgen_layer *layer = calloc(1, sizeof *layer);
    if (layer ? fill_layer(layer, json, length, origin, error) : OUT_OF_MEMORY(error)) return layer;
    convgen_layer_free(layer);
    return NULL;
}

convgen_layer *convgen_layer_parse(const char *json, convgen_error *error) {
    convgen_error ignored;
    return layer_from_text(json ? json : "", json ? strlen(json) : 0, "spec", error ? error : &ignored);
}

convgen_layer *convgen_layer_load(const char *path, convgen_error *error) {
    convgen_error ignored;
    if (!error) error = &ignored;
    if (!path) path = "";
    struct text json = {0};
    convgen_layer *layer = NULL;
    if (read_file(path, &json, error))
        layer = layer_from_text(text_string(&json), json.length, path, error);
    else
        error_locate(error, path);
    text_free(&json);
    return layer;
}

void convgen_layer_free(convgen_layer *layer) {
    if (!layer) return;
    layer_free(&layer->layer);
    text_free(&layer->origin);
    free(layer);
}

static struct shape shape_of(const convgen_layer *layer, convgen_tensor tensor) {
    switch (tensor) {
    case CONVGEN_INPUT: return layer->geometry.input_shape;
    case CONVGEN_OUTPUT: return layer->geometry.output_shape;
    case CONVGEN_WEIGHTS: return layer->geometry.weights_shape;
    case CONVGEN_BIAS: return (struct shape){layer->geometry.has_bias, {layer->layer.out_channels}};
    }
    return (struct shape){0};
}

int convgen_layer_shape(const convgen_layer *layer, convgen_tensor tensor, int64_t sizes[CONVGEN_MAX_RANK]) {
    struct shape shape = shape_of(layer, tensor);
    for (int i = 0; i < shape.rank; i++) sizes[i] = shape.sizes[i];
    return shape.rank;
}

enum type tensor_type(const convgen_layer *layer, convgen_tensor tensor) {
    const struct quantization *types = &layer->layer.quantization;
    if (tensor == CONVGEN_BIAS) return bias_type(types);
    return tensor == CONVGEN_INPUT    ? types->input.type
           : tensor == CONVGEN_OUTPUT ? types->output.type
                                      : types->weights.type;
}

convgen_type convgen_layer_type(const convgen_layer *layer, convgen_tensor tensor) {
    static const convgen_type types[TYPE_COUNT] = {
        [TYPE_INT8] = CONVGEN_INT8, [TYPE_UINT8] = CONVGEN_UINT8, [TYPE_INT32] = CONVGEN_INT32};
    return types[tensor_type(layer, tensor)];
}

size_t convgen_layer_bytes(const convgen_layer *layer, convgen_tensor tensor) {
    struct shape shape = shape_of(layer, tensor);
    return shape.rank ? (size_t)(shape_count(&shape) * type_bytes(tensor_type(layer, tensor))) : 0;
}

int convgen_layer_pads(const convgen_layer *layer, int64_t before[3], int64_t after[3]) {
    for (int i = 0; i < layer->geometry.rank; i++) {
        before[i] = layer->geometry.axes[i].before;
        after[i] = layer->geometry.axes[i].after;
    }
    return layer->geometry.rank;
}

const char *convgen_layer_warning(const convgen_layer *layer, int index) {
    return index >= 0 && index < layer->warnings.count ? layer->warnings.messages[index] : NULL;
}

static bool resolve_target(const convgen_layer *layer, const convgen_options *given, const char *default_target,
                           struct options *options, convgen_error *error) {
    if (given->target || !given->schedule) {
        options->target =
            find_target(given->target ? given->target : default_target, is_integer(&layer->layer.quantization), error);
        if (!options->target) return false;
    }
    return !given->schedule || load_schedule_file(given->schedule, &layer->layer, &layer->geometry, options, error);
}

bool resolve_options(const convgen_layer *layer, const convgen_options *given, const char *default_target,
                     struct options *options, convgen_error *error) {
    static const convgen_options defaults = {0};
    if (!layer) return REFUSE(error, "the layer is NULL; the call that should have made it has the reason");
    if (!given) given = &defaults;
    if (memcmp(given->reserved, defaults.reserved, sizeof defaults.reserved) != 0)
        return REFUSE(error, "options: a reserved field is set; zero the options first, or use a newer convgen");
    *options = (struct options){.name = layer->layer.name[0] ? layer->layer.name : "layer",
                                .full_unroll = given->full_unroll != 0,
                                .threads = given->threads ? given->threads : 1,
                                .exact = given->exact != 0,
                                .limits_scratch = given->max_scratch && *given->max_scratch <= INT64_MAX};
    options->optimizes_size = given->optimize && same_word(given->optimize, "size");
    if (given->optimize && !options->optimizes_size && !same_word(given->optimize, "speed"))
        return REFUSE(error, "optimize: \"%.40s\" is neither speed nor size", given->optimize);
    if (given->name) options->name = given->name;
    if (options->limits_scratch) options->max_scratch = (int64_t)*given->max_scratch;
    if (!resolve_target(layer, given, default_target, options, error)) return false;
    if (options->threads < 1 || options->threads > MAX_THREADS)
        return REFUSE(error, "threads: %d is not from 1 to %d", options->threads, MAX_THREADS);
    const char *fault = identifier_fault(options->name);
    return !fault || REFUSE(error, "name: \"%.80s\" %s", options->name, fault);
}

static char *generate_text(const convgen_layer *layer, const convgen_options *given, bool header,
                           convgen_error *error) {
    convgen_error ignored;
    if (!error) error = &ignored;
    struct options options;
    if (!resolve_options(layer, given, "native", &options, error)) return NULL;
    struct design design;
    struct source source = {0};
    char *text = NULL;
    if (design_kernel(&layer->layer, &options, &design, error) && generate_source(&design, &options, &source, error)) {
        struct text *wanted = header ? &source.header : &source.code;
        text = wanted->bytes;
        *wanted = (struct text){0};
    } else {
        error_locate(error, text_string(&layer->origin));
    }
    source_free(&source);
    return text;
}

char *convgen_layer_source(const convgen_layer *layer, const convgen_options *options, convgen_error *error) {
    return generate_text(layer, options, false, error);
}

char *convgen_layer_header(const convgen_layer *layer, const convgen_options *options, convgen_error *error) {
    return generate_text(layer, options, true, error);
}
