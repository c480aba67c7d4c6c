/* What several commands do with their job. */
#include "cli/commands.h"

#include <string.h>

static struct phrase default_name(const struct job *job) {
    const struct arguments *arguments = job->arguments;
    if (*convgen_layer_name(job->layer)) return phrase("%s", convgen_layer_name(job->layer));
    if (arguments->output) return identifier_from_path(arguments->output);
    return strcmp(arguments->spec, "-") == 0 ? phrase(is_network(job->layer) ? "net" : "layer")
                                             : identifier_from_path(arguments->spec);
}

bool blame_spec(const struct job *job) {
    error_locate(job->error, text_string(&job->layer->origin));
    return false;
}

bool program_job(const struct job *job, const struct options *options, struct program *program) {
    return build_program(graph_of(job->layer), options, program, job->error) || blame_spec(job);
}

bool make_request(struct job *job, struct request *request) {
    convgen_options given = job->arguments->options;
    request->name = default_name(job);
    if (!given.name) given.name = request->name.text;
    if (job->arguments->step != NO_STEP && !is_network(job->layer)) given.share_io = 0;
    given.self_test = job->arguments->self_test;
    given.weights = job->arguments->weights_file ? "file" : job->arguments->portable_weights ? "portable" : NULL;
    if (!resolve_options(job->layer, &given, "portable", &request->options, job->error)) return false;
    request->options.warnings = &job->warnings;
    return true;
}

convgen_kernel *compile_job(struct job *job) {
    return compile_request(job->layer, &job->arguments->options, &job->warnings, job->error);
}

static const struct node *find_step(struct job *job) {
    struct program program = {0};
    struct request request;
    long step = job->arguments->step;
    const struct node *node = NULL;
    if (make_request(job, &request) && program_job(job, &request.options, &program)) {
        if (step >= program.step_count)
            error_set(job->error, "--step: the network has %s, counted from 0",
                      counted(program.step_count, "step").text);
        else if (!program.steps[step].kernel)
            error_set(job->error, "--step: step %ld is no convolution or pool", step);
        else
            node = program.steps[step].kernel->node;
        if (!node) (void)blame_spec(job);
    }
    program_free(&program);
    job->warnings.count = 0; /* they were about all the steps */
    return node;
}

bool narrow_job(struct job *job, convgen_layer *alone) {
    const convgen_layer *whole = job->layer;
    bool takes_lone = job->arguments->command == COMMAND_CHECK || job->arguments->as_framework;
    const struct node *lone = is_network(whole) && takes_lone ? lone_window(graph_of(whole)) : NULL;
    bool has_step = job->arguments->step != NO_STEP;
    if (has_step && !is_network(whole)) {
        error_set(job->error, "--step is for networks, and this is one layer");
        return blame_spec(job);
    }
    if (!has_step && !lone) return true;
    const struct node *node = has_step ? find_step(job) : lone;
    if (!node) return false;
    *alone = (convgen_layer){.origin = whole->origin, .layer = layer_of_node(graph_of(whole), node)};
    alone->layer.files = whole->network.files;
    job->layer = alone;
    return (resolve_geometry(&alone->layer, &alone->geometry, &alone->network.warnings, job->error) &&
            layer_graph(&alone->layer, &alone->geometry, &alone->network.graph, job->error)) ||
           blame_spec(job);
}
