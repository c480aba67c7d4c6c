/* `convgen run`: .npy in, .npy out. */
#include "cli/crew.h"
#include "cli/output.h"
#include "spec/npy.h"

#include <stdlib.h>

struct tensors {
    struct tensor input, weights, bias, output;
};

static bool load_tensor(const struct job *job, const char *path, convgen_tensor which, struct tensor *tensor) {
    return !path || load_npy(path, tensor_type(job->layer, which), tensor, job->error);
}

static bool check_flags(const struct job *job) {
    const struct arguments *arguments = job->arguments;
    const struct layer *layer = &job->layer->layer;
    const char *spec = text_string(&job->layer->origin);
    bool takes_weights = !is_pool(layer->op) && !layer->weights.values;
    if (takes_weights && !arguments->weights)
        return REFUSE(job->error, "%s: the spec has no weights; give --weights, of shape %s (%s)", spec,
                      shape_phrase(&job->layer->geometry.weights_shape).text, layer->weights_layout);
    if (!takes_weights && (arguments->weights || arguments->bias))
        return REFUSE(job->error, "%s: %s does not apply, since %s", spec, arguments->weights ? "--weights" : "--bias",
                      is_pool(layer->op) ? "the layer is a pool" : "the spec bakes its weights in");
    return !arguments->bias || layer->has_bias ||
           REFUSE(job->error, "%s: --bias does not apply, since the spec says that there is none", spec);
}

static bool refuse_shape(const struct job *job, const char *path, const struct shape *given, const struct shape *wanted,
                         const char *order) {
    return REFUSE(job->error, "%s: has shape %s, but the layer takes %s (%s)", path, shape_phrase(given).text,
                  shape_phrase(wanted).text, order);
}

static bool check_shapes(const struct job *job, const struct tensors *tensors) {
    const struct arguments *arguments = job->arguments;
    const struct layer *layer = &job->layer->layer;
    const struct geometry *geometry = &job->layer->geometry;
    struct shape bias = {1, {layer->out_channels}};
    if (!same_shape(&tensors->input.shape, &geometry->input_shape))
        return refuse_shape(job, arguments->input, &tensors->input.shape, &geometry->input_shape,
                            layout_name(layer).text);
    if (arguments->weights && !weights_fit(layer, &tensors->weights.shape))
        return refuse_shape(job, arguments->weights, &tensors->weights.shape, &geometry->weights_shape,
                            layer->weights_layout);
    return !arguments->bias || same_shape(&tensors->bias.shape, &bias) ||
           refuse_shape(job, arguments->bias, &tensors->bias.shape, &bias, "one for each output channel");
}

static bool compute(struct job *job, struct tensors *tensors) {
    tensors->output = (struct tensor){job->layer->geometry.output_shape, tensor_type(job->layer, CONVGEN_OUTPUT),
                                      malloc(convgen_layer_bytes(job->layer, CONVGEN_OUTPUT))};
    if (!tensors->output.values) return OUT_OF_MEMORY(job->error);
    convgen_kernel *kernel = convgen_compile(job->layer, &job->arguments->options, job->error);
    if (!kernel) return false;
    if (tensors->weights.values) convgen_set_weights(kernel, tensors->weights.values, tensors->bias.values);
    struct crew *crew =
        start_crew(kernel, job->arguments->options.threads, tensors->input.values, tensors->output.values, job->error);
    bool ok = crew != NULL;
    if (ok) run_crew(crew, 1);
    job->note =
        phrase("output %s, target %s", shape_phrase(&tensors->output.shape).text, convgen_kernel_target(kernel));
    stop_crew(crew);
    convgen_kernel_free(kernel);
    return ok;
}

static bool save_output(const struct job *job, const struct tensor *output) {
    struct text file = {0};
    print_npy(&file, output);
    bool ok = file.failed ? OUT_OF_MEMORY(job->error)
                          : write_outputs(&(struct output){job->arguments->output, &file}, 1, job);
    text_free(&file);
    return ok;
}

bool run_command(struct job *job) {
    const struct arguments *arguments = job->arguments;
    struct tensors tensors = {0};
    bool ok = check_flags(job) && load_tensor(job, arguments->input, CONVGEN_INPUT, &tensors.input) &&
              load_tensor(job, arguments->weights, CONVGEN_WEIGHTS, &tensors.weights) &&
              load_tensor(job, arguments->bias, CONVGEN_BIAS, &tensors.bias) && check_shapes(job, &tensors) &&
              compute(job, &tensors) && save_output(job, &tensors.output);
    free(tensors.input.values);
    free(tensors.weights.values);
    free(tensors.bias.values);
    free(tensors.output.values);
    return ok;
}
