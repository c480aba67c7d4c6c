/* `convgen check`: another runtime's output against the right one. */
#include "cli/tensors.h"
#include "tools/report/verdict.h"

#include <stdlib.h>

static bool judge(const struct job *job, const struct samples *tensors, int index, const struct tensor *given,
                  struct verdict *verdict) {
    const struct layer *layer = &job->layer->layer;
    double tolerance = job->arguments->tolerance;
    if (is_network(job->layer)) {
        struct tensor right = describe_tensor(job->layer, CONVGEN_OUTPUT, index);
        right.values = tensors->io.outputs[index];
        check_tensor(&right, given, tolerance, verdict);
        return true;
    }
    struct operands operands = {tensors->io.inputs[0], tensors->weights ? tensors->weights : layer->weights.values,
                                tensors->weights ? tensors->bias : layer->bias.values};
    return check_layer(layer, &job->layer->geometry, &operands, given, tolerance, verdict, job->error);
}

/* The verdict goes to the job's text, or with --json to `list`. */
static bool check_file(struct job *job, const struct samples *tensors, int index, const char *path, json_t **list) {
    struct tensor given = {0};
    struct verdict verdict;
    bool ok = load_tensor_file(path, describe_tensor(job->layer, CONVGEN_OUTPUT, index).type, &given, job->error) &&
              judge(job, tensors, index, &given, &verdict);
    free(given.values);
    if (!ok) return false;
    job->found_fault |= !is_right(&verdict);
    if (job->arguments->json)
        *list = appended(*list, verdict_json(&verdict, path));
    else
        describe_verdict(&job->printed, &verdict, path, is_network(job->layer));
    return true;
}

static void warn_of_flags(struct job *job) {
    const struct arguments *arguments = job->arguments;
    if (job->found_fault && arguments->weights && !arguments->bias && job->layer->layer.has_bias)
        add_warning(&job->warnings, "no --bias was given, so the right output has none");
    if (arguments->has_tolerance && is_integer(&job->layer->layer.quantization))
        add_warning(&job->warnings, "--tolerance is for floats; integers must be equal");
}

bool check_command(struct job *job) {
    struct samples tensors = {0};
    const char *const *paths = NULL;
    json_t *list = json_array();
    bool ok = pick_files(job, CONVGEN_OUTPUT, &job->arguments->expected, "--expect", &paths) &&
              load_tensors(job, &tensors) && (!is_network(job->layer) || run_once(job, &tensors));
    for (int i = 0; ok && i < convgen_layer_count(job->layer, CONVGEN_OUTPUT); i++)
        ok = check_file(job, &tensors, i, paths[i], &list);
    if (ok && job->arguments->json)
        job->printed = print_json(json_pack("{sb sO}", "right", !job->found_fault, "outputs", list));
    if (ok) warn_of_flags(job);
    json_decref(list);
    free_samples(&tensors);
    return ok;
}
