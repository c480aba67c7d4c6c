/* For libFuzzer: any bytes as a spec, through to C and to all that `explain` prints. */
#include "front/spec/reader.h"
#include "front/spec/write.h"
#include "graph/print.h"
#include "handles.h"
#include "program/print.h"
#include "tools/report/report.h"
#include "tools/report/translation.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count);

enum { MOST_TAPS = 1 << 10, MOST_ELEMENTS = 1 << 14 };

/* Under the sanitisers, megabytes of C would leave time for little else. Tensors of any size stay in. */
static bool is_quick(const convgen_layer *layer) {
    struct shape kernel = per_axis_shape(&layer->layer, layer->layer.kernel);
    for (int i = 0; is_network(layer) && i < graph_of(layer)->value_count; i++)
        if (shape_count(&graph_of(layer)->values[i].shape) > MOST_ELEMENTS) return false;
    return shape_count(&kernel) <= MOST_TAPS;
}

static void drop(struct text text) {
    text_free(&text);
}

/* Whatever a layer is, its spec for another framework must give the same windows. */
static void translate(const convgen_layer *layer, enum framework framework) {
    struct recipe recipe;
    struct layer again;
    struct geometry geometry;
    convgen_error error;
    if (!make_recipe(&layer->layer, &layer->geometry, framework, &recipe, &error)) return;
    drop(report_recipe(&recipe));
    json_t *spec = layer_spec(&recipe.whole);
    if (!read_layer(spec, "", &again, &error) || !resolve_geometry(&again, &geometry, &(struct warnings){0}, &error))
        abort();
    for (int i = 0; i < geometry.rank; i++)
        if (geometry.axes[i].before != layer->geometry.axes[i].before ||
            geometry.axes[i].output != layer->geometry.axes[i].output)
            abort();
    layer_free(&again);
    json_decref(spec);
}

static void explain(const convgen_layer *layer, const convgen_options *given, bool draws) {
    struct options options;
    struct program program = {0};
    convgen_error error;
    if (!resolve_options(layer, given, "portable", &options, &error)) abort();
    bool ok = build_program(graph_of(layer), &options, &program, &error);
    if (ok && is_network(layer)) {
        drop((draws ? report_network_svg : report_network)(&program, &options));
        drop(print_json(network_json(&program, &options, &layer->network.warnings)));
    } else if (ok) {
        struct planned_layer planned = planned_layer(&program);
        drop((draws ? report_layer_svg : report_layer)(&planned, &options));
        drop(print_json(layer_json(&planned, &options)));
    }
    if (ok) drop(print_program(&program, true));
    drop(print_graph(graph_of(layer)));
    program_free(&program);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    static const char *const targets[] = {"portable", "scalar",       "avx2",      "avx512",    "avx512-vnni",
                                          "neon",     "neon-dotprod", "cortex-m4", "cortex-m55"};
    struct text file = {0};
    convgen_error error;
    int64_t digits = 0; /* the options follow from the bytes, so that a finding can be run again */
    for (size_t i = 0; i < count; i++) digits += bytes[i];
    convgen_options options = {.target = targets[take_digit(&digits, COUNT_OF(targets))]};
    options.optimize = take_digit(&digits, 4) ? "speed" : "size";
    options.threads = (int)take_digit(&digits, 3);
    text_add_bytes(&file, (const char *)bytes, count);

    /* An absolute path could name any file of this machine. */
    bool is_contained = !strstr(text_string(&file), "\"/") && !strstr(text_string(&file), "\\/");
    convgen_layer *layer = is_contained ? layer_from_text(&file, "nowhere/spec.json", NULL, &error) : NULL;
    if (layer && !is_network(layer)) translate(layer, (enum framework)(count % 5));
    if (layer && is_quick(layer)) {
        free(convgen_layer_source(layer, &options, &error));
        if (take_digit(&digits, 2)) explain(layer, &options, count % 2);
    }
    convgen_layer_free(layer);
    text_free(&file);
    return 0;
}
