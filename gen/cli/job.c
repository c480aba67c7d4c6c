/* What several commands do with their job. */
#include "cli/commands.h"

#include <string.h>

static struct phrase default_name(const struct job *job) {
    const struct arguments *arguments = job->arguments;
    if (*own_name(job->layer)) return phrase("%s", own_name(job->layer));
    if (arguments->output) return identifier_from_path(arguments->output);
    return strcmp(arguments->spec, "-") == 0 ? phrase(job->layer->network ? "net" : "layer")
                                             : identifier_from_path(arguments->spec);
}

bool blame_spec(const struct job *job) {
    error_locate(job->error, text_string(&job->layer->origin));
    return false;
}

bool design_job(const struct job *job, const struct options *options, struct design *design) {
    return design_kernel(&job->layer->layer, options, design, job->error) || blame_spec(job);
}

bool program_job(const struct job *job, const struct options *options, struct program *program) {
    return design_network(job->layer->network, options, program, job->error) || blame_spec(job);
}

bool make_request(struct job *job, struct request *request) {
    convgen_options given = job->arguments->options;
    request->name = default_name(job);
    if (!given.name) given.name = request->name.text;
    if (!resolve_options(job->layer, &given, "portable", &request->options, job->error)) return false;
    request->options.warnings = &job->warnings;
    request->options.separates_weights = job->arguments->weights_file != NULL;
    if (job->layer->network || !request->options.separates_weights) return true;
    error_set(job->error, "--weights-file is for networks; leave \"weights\" out of a layer to give them at run time");
    return blame_spec(job);
}

convgen_kernel *compile_job(struct job *job) {
    const convgen_options *given = &job->arguments->options;
    struct options options;
    if (!resolve_options(job->layer, given, "native", &options, job->error) ||
        !check_request(job->layer, &options, given->compiler, job->error))
        return NULL;
    options.warnings = &job->warnings;
    return compile_kernel(job->layer, options, given->compiler, job->error);
}

static const struct layer *find_step(struct job *job) {
    struct program program = {0};
    struct request request;
    long step = job->arguments->step;
    const struct layer *layer = NULL;
    if (make_request(job, &request) && program_job(job, &request.options, &program)) {
        if (step >= program.step_count)
            error_set(job->error, "--step: the network has %s, counted from 0",
                      counted(program.step_count, "step").text);
        else if (!program.steps[step].kernel)
            error_set(job->error, "--step: step %ld is no convolution or pool", step);
        else
            layer = program.steps[step].kernel->layer;
        if (!layer) (void)blame_spec(job);
    }
    program_free(&program);
    job->warnings.count = 0; /* they were about all the steps */
    return layer;
}

bool narrow_job(struct job *job, convgen_layer *alone) {
    bool takes_lone = job->arguments->command == COMMAND_CHECK || job->arguments->as_framework;
    const struct network *network = job->layer->network;
    const struct node *lone = network && takes_lone ? lone_kernel(network) : NULL;
    bool has_step = job->arguments->step != NO_STEP;
    if (has_step && !network) {
        error_set(job->error, "--step is for networks, and this is one layer");
        return blame_spec(job);
    }
    if (!has_step && !lone) return true;
    const struct layer *layer = has_step ? find_step(job) : lone->layer;
    if (!layer) return false;
    *alone = (convgen_layer){.origin = job->layer->origin, .layer = *layer};
    alone->layer.files = network->files;
    job->layer = alone;
    return resolve_geometry(&alone->layer, &alone->geometry, &alone->warnings, job->error) || blame_spec(job);
}
