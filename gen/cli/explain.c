/* `convgen explain`: why a layer has its shape, what would be written for it, and how another framework says it. */
#include "cli/output.h"
#include "front/spec/vocabulary.h"
#include "tools/report/report.h"
#include "tools/report/translation.h"

static void explain_network(const struct job *job, const struct program *program, const struct options *options,
                            struct text *out) {
    *out = job->arguments->json ? print_json(network_json(program, options, &job->layer->network.warnings))
                                : (job->arguments->svg ? report_network_svg : report_network)(program, options);
}

static bool translate(struct job *job, const struct planned_layer *planned, const struct options *options,
                      struct text *out) {
    enum framework framework = (enum framework)find_word(framework_words, job->arguments->as_framework)->value;
    struct recipe recipe;
    if (!make_recipe(planned->layer, &planned->geometry, framework, &recipe, job->error)) return blame_spec(job);
    json_t *json = job->arguments->json ? layer_json(planned, options) : NULL;
    job->warnings = recipe_warnings(&recipe);
    if (!job->arguments->json) {
        *out = report_recipe(&recipe);
        return true;
    }
    bool ok = set_member(json, "as", recipe_json(&recipe));
    *out = print_json(json);
    return ok || OUT_OF_MEMORY(job->error);
}

static bool explain(struct job *job, const struct program *program, const struct options *options, struct text *out) {
    const struct arguments *arguments = job->arguments;
    if (is_network(job->layer)) {
        explain_network(job, program, options, out);
        return true;
    }
    struct planned_layer planned = planned_layer(program);
    if (arguments->as_framework) return translate(job, &planned, options, out);
    *out = arguments->json ? print_json(layer_json(&planned, options))
                           : (arguments->svg ? report_layer_svg : report_layer)(&planned, options);
    return true;
}

bool explain_command(struct job *job) {
    struct request request;
    struct program program = {0};
    struct text out = {0};
    if (job->arguments->as_framework && is_network(job->layer)) {
        error_set(job->error, "--as takes one layer, and this is a network; pick one with --step N");
        return blame_spec(job);
    }
    bool ok = make_request(job, &request) &&
              (!request.options.picks_path || choose_widest_path(graph_of(job->layer), &request.options, job->error) ||
               blame_spec(job)) &&
              program_job(job, &request.options, &program) && explain(job, &program, &request.options, &out) &&
              (!out.failed || OUT_OF_MEMORY(job->error));
    if (ok && job->arguments->output)
        ok = write_outputs(&(struct output){job->arguments->output, &out}, 1, job);
    else if (ok)
        text_take(&job->printed, &out);
    program_free(&program);
    text_free(&out);
    return ok;
}

bool dump_command(struct job *job) {
    struct request request;
    return make_request(job, &request) &&
           (dump_after(job->arguments->dump, graph_of(job->layer), &request.options, &job->printed, job->error) ||
            blame_spec(job));
}
