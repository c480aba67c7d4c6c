/* `convgen run`: .npy in, .npy out. */
#include "base/json.h"
#include "cli/output.h"
#include "cli/stopwatch.h"
#include "spec/npy.h"

#include <stdlib.h>

static bool check_flags(const struct job *job) {
    const struct arguments *arguments = job->arguments;
    const struct layer *layer = &job->layer->layer;
    const char *spec = text_string(&job->layer->origin);
    bool takes_weights = !job->layer->network && !is_pool(layer->op) && !layer->weights.values;
    if (takes_weights && !arguments->weights)
        return REFUSE(job->error, "%s: the spec has no weights; give --weights, of shape %s (%s)", spec,
                      shape_phrase(&job->layer->geometry.weights_shape).text, layer->weights_layout);
    if (!takes_weights && (arguments->weights || arguments->bias))
        return REFUSE(job->error, "%s: %s does not apply, since %s", spec, arguments->weights ? "--weights" : "--bias",
                      is_pool(layer->op) ? "the layer is a pool" : "the spec bakes its weights in");
    return !arguments->bias || layer->has_bias ||
           REFUSE(job->error, "%s: --bias does not apply, since the spec says that there is none", spec);
}

/* A layer takes the last of several files. */
static bool pick_files(const struct job *job, convgen_tensor kind, const char *const **paths) {
    const struct strings *given = kind == CONVGEN_INPUT ? &job->arguments->inputs : &job->arguments->outputs;
    int count = convgen_layer_count(job->layer, kind);
    *paths = given->items + (job->layer->network ? 0 : given->count - 1);
    return !job->layer->network || given->count == count ||
           REFUSE(job->error, "%s: the network has %s; give %s once for each, in its order",
                  text_string(&job->layer->origin), counted(count, kind == CONVGEN_INPUT ? "input" : "output").text,
                  kind == CONVGEN_INPUT ? "--input" : "-o");
}

static struct phrase order_of(const convgen_layer *layer, convgen_tensor kind, int index) {
    if (layer->network) return quote_string(layer->network->values[layer->network->inputs[index]].name);
    if (kind == CONVGEN_INPUT) return layout_name(&layer->layer);
    return phrase("%s", kind == CONVGEN_WEIGHTS ? layer->layer.weights_layout : "one for each output channel");
}

static bool load_tensor(const struct job *job, const char *path, convgen_tensor kind, int index, void **values) {
    struct tensor wanted = describe_tensor(job->layer, kind, index), given = {0};
    bool ok = !path || load_tensor_file(path, wanted.type, &given, job->error);
    *values = given.values;
    if (!path || !ok) return ok;
    if (given.shape.rank == 0 && job->layer->network) given.shape = (struct shape){1, {1}};
    return (kind == CONVGEN_WEIGHTS ? weights_fit(&job->layer->layer, &given.shape)
                                    : same_shape(&given.shape, &wanted.shape)) ||
           REFUSE(job->error, "%s: has shape %s, but the %s takes %s (%s)", path, shape_phrase(&given.shape).text,
                  job->layer->network ? "network" : "layer", shape_phrase(&wanted.shape).text,
                  order_of(job->layer, kind, index).text);
}

static bool prepare_tensors(const struct job *job, const char *const *inputs, struct samples *tensors) {
    for (int i = 0; i < convgen_layer_count(job->layer, CONVGEN_INPUT); i++)
        if (!load_tensor(job, inputs[i], CONVGEN_INPUT, i, &tensors->ends.inputs[i])) return false;
    for (int i = 0; i < convgen_layer_count(job->layer, CONVGEN_OUTPUT); i++) {
        tensors->ends.outputs[i] = malloc(convgen_layer_bytes_at(job->layer, CONVGEN_OUTPUT, i));
        if (!tensors->ends.outputs[i]) return OUT_OF_MEMORY(job->error);
    }
    return load_tensor(job, job->arguments->weights, CONVGEN_WEIGHTS, 0, &tensors->weights) &&
           load_tensor(job, job->arguments->bias, CONVGEN_BIAS, 0, &tensors->bias);
}

static bool run_once(struct job *job, const struct samples *tensors) {
    convgen_kernel *kernel = convgen_compile(job->layer, &job->arguments->options, job->error);
    if (!kernel) return false;
    if (tensors->weights) convgen_set_weights(kernel, tensors->weights, tensors->bias);
    struct crew *crew = start_crew(kernel, job->arguments->options.threads, &tensors->ends, job->error);
    bool ok = crew != NULL;
    if (ok) run_crew(crew, 1);
    struct shape shape = describe_tensor(job->layer, CONVGEN_OUTPUT, 0).shape;
    job->note = phrase("output %s, target %s", shape_phrase(&shape).text, convgen_kernel_target(kernel));
    stop_crew(crew);
    convgen_kernel_free(kernel);
    return ok;
}

static bool save_outputs(const struct job *job, const char *const *paths, const struct ends *ends) {
    struct text files[MAX_ENDS] = {0};
    struct output outputs[MAX_ENDS];
    int count = convgen_layer_count(job->layer, CONVGEN_OUTPUT);
    bool failed = false;
    for (int i = 0; i < count; i++) {
        struct tensor tensor = describe_tensor(job->layer, CONVGEN_OUTPUT, i);
        tensor.values = ends->outputs[i];
        print_npy(&files[i], &tensor);
        outputs[i] = (struct output){paths[i], &files[i]};
        failed |= files[i].failed;
    }
    bool ok = failed ? OUT_OF_MEMORY(job->error) : write_outputs(outputs, count, job);
    for (int i = 0; i < count; i++) text_free(&files[i]);
    return ok;
}

bool run_command(struct job *job) {
    struct samples tensors = {0};
    const char *const *inputs = NULL, *const *outputs = NULL;
    bool ok = check_flags(job) && pick_files(job, CONVGEN_INPUT, &inputs) &&
              pick_files(job, CONVGEN_OUTPUT, &outputs) && prepare_tensors(job, inputs, &tensors) &&
              run_once(job, &tensors) && save_outputs(job, outputs, &tensors.ends);
    free_samples(&tensors);
    return ok;
}
