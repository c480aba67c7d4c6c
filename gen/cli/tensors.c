#include "cli/tensors.h"

#include "base/json.h"
#include "front/spec/weights_layout.h"

#include <stdlib.h>

static bool check_flags(const struct job *job) {
    const struct arguments *arguments = job->arguments;
    const struct layer *layer = &job->layer->layer;
    const char *spec = text_string(&job->layer->origin);
    bool takes_weights = !is_network(job->layer) && !is_pool(layer->op) && !layer->weights.values;
    if (takes_weights && !arguments->weights)
        return REFUSE(job->error, "%s: the spec has no weights; give --weights, of shape %s (%s)", spec,
                      shape_phrase(&job->layer->geometry.weights_shape).text, layer->weights_layout);
    if (!takes_weights && (arguments->weights || arguments->bias))
        return REFUSE(job->error, "%s: %s does not apply, since %s", spec, arguments->weights ? "--weights" : "--bias",
                      is_pool(layer->op) ? "the layer is a pool" : "the spec bakes its weights in");
    return !arguments->bias || layer->has_bias ||
           REFUSE(job->error, "%s: --bias does not apply, since the spec says that there is none", spec);
}

bool pick_files(const struct job *job, convgen_tensor kind, const struct strings *given, const char *flag,
                const char *const **paths) {
    int count = convgen_layer_count(job->layer, kind);
    *paths = given->items + (is_network(job->layer) ? 0 : given->count - 1);
    return !is_network(job->layer) || given->count == count ||
           REFUSE(job->error, "%s: the network has %s; give %s once for each, in its order",
                  text_string(&job->layer->origin), counted(count, kind == CONVGEN_INPUT ? "input" : "output").text,
                  flag);
}

static struct phrase axes_phrase(const convgen_layer *layer, convgen_tensor kind, int index) {
    if (is_network(layer)) return quote_string(graph_of(layer)->values[graph_of(layer)->inputs[index]].name);
    if (kind == CONVGEN_INPUT) return layout_name(&layer->layer);
    return phrase("%s", kind == CONVGEN_WEIGHTS ? layer->layer.weights_layout : "one for each output channel");
}

static struct phrase advice_for(const convgen_layer *handle, convgen_tensor kind, const struct shape *given) {
    struct layer other = handle->layer;
    if (kind == CONVGEN_WEIGHTS) return weights_layout_advice(&other, given);
    other.channels_last = !other.channels_last;
    struct shape turned = layer_tensor_shape(&other, other.in_channels, other.input);
    if (is_network(handle) || kind != CONVGEN_INPUT || !same_shape(given, &turned)) return phrase("%s", "");
    return phrase("\n  It would fit as %s. Transpose it, or give the spec that \"layout\" and this \"input\".",
                  layout_name(&other).text);
}

/* In a file, a scalar and a list of one stand in for each other. */
static void match_scalar(struct shape *given, const struct shape *wanted) {
    if (given->rank + wanted->rank == 1 && shape_count(given) == shape_count(wanted)) *given = *wanted;
}

static bool load_tensor(const struct job *job, const char *path, convgen_tensor kind, int index, void **values) {
    struct tensor wanted = describe_tensor(job->layer, kind, index), given = {0};
    bool ok = !path || load_tensor_file(path, wanted.type, &given, job->error);
    *values = given.values;
    if (!path || !ok) return ok;
    if (is_network(job->layer)) match_scalar(&given.shape, &wanted.shape);
    return (kind == CONVGEN_WEIGHTS ? weights_fit(&job->layer->layer, &given.shape)
                                    : same_shape(&given.shape, &wanted.shape)) ||
           REFUSE(job->error, "%s: has shape %s, but the %s takes %s (%s)%s", path, shape_phrase(&given.shape).text,
                  is_network(job->layer) ? "network" : "layer", shape_phrase(&wanted.shape).text,
                  axes_phrase(job->layer, kind, index).text, advice_for(job->layer, kind, &given.shape).text);
}

bool load_tensors(const struct job *job, struct samples *tensors) {
    const char *const *inputs = NULL;
    if (!check_flags(job) || !pick_files(job, CONVGEN_INPUT, &job->arguments->inputs, "--input", &inputs)) return false;
    for (int i = 0; i < convgen_layer_count(job->layer, CONVGEN_INPUT); i++)
        if (!load_tensor(job, inputs[i], CONVGEN_INPUT, i, &tensors->io.inputs[i])) return false;
    for (int i = 0; i < convgen_layer_count(job->layer, CONVGEN_OUTPUT); i++) {
        tensors->io.outputs[i] = malloc(convgen_layer_bytes_at(job->layer, CONVGEN_OUTPUT, i));
        if (!tensors->io.outputs[i]) return OUT_OF_MEMORY(job->error);
    }
    return load_tensor(job, job->arguments->weights, CONVGEN_WEIGHTS, 0, &tensors->weights) &&
           load_tensor(job, job->arguments->bias, CONVGEN_BIAS, 0, &tensors->bias);
}

bool run_once(struct job *job, const struct samples *tensors) {
    convgen_kernel *kernel = compile_job(job);
    if (!kernel) return false;
    if (tensors->weights) convgen_set_weights(kernel, tensors->weights, tensors->bias);
    struct runner *runner = open_runner(kernel, job->arguments->options.threads, &tensors->io, job->error);
    bool ok = runner != NULL;
    if (ok) run_calls(runner, 1);
    struct shape shape = describe_tensor(job->layer, CONVGEN_OUTPUT, 0).shape;
    job->note = phrase("output %s, target %s", shape_phrase(&shape).text, convgen_kernel_target(kernel));
    close_runner(runner);
    convgen_kernel_free(kernel);
    return ok;
}
