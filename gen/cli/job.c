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

bool make_request(const struct job *job, struct request *request) {
    convgen_options given = job->arguments->options;
    request->name = default_name(job);
    if (!given.name) given.name = request->name.text;
    if (!resolve_options(job->layer, &given, "portable", &request->options, job->error)) return false;
    request->options.separates_weights = job->arguments->weights_file != NULL;
    if (job->layer->network || !request->options.separates_weights) return true;
    error_set(job->error, "--weights-file is for networks; leave \"weights\" out of a layer to give them at run time");
    return blame_spec(job);
}
