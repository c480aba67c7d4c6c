/* `convgen explain`: why a layer has its shape, what would be written for it, and how another framework says it. */
#include "cli/output.h"
#include "front/spec/vocabulary.h"
#include "tools/report/report.h"
#include "tools/report/translation.h"

static bool explain_network(const struct job *job, const struct options *options, struct text *out) {
    const struct arguments *arguments = job->arguments;
    struct program program = {0};
    if (arguments->as_framework) {
        error_set(job->error, "--as takes one layer, and this is a network; pick one with --step N");
        return blame_spec(job);
    }
    bool ok = program_job(job, options, &program);
    if (ok && arguments->json) *out = print_json(network_json(&program, options));
    if (ok && !arguments->json) *out = (arguments->svg ? report_network_svg : report_network)(&program, options);
    program_free(&program);
    return ok;
}

static bool translate(struct job *job, const struct design *design, const struct options *options, struct text *out) {
    enum framework framework = (enum framework)find_word(framework_words, job->arguments->as_framework)->value;
    struct recipe recipe;
    if (!make_recipe(design->layer, &design->geometry, framework, &recipe, job->error)) return blame_spec(job);
    json_t *json = job->arguments->json ? layer_json(design, options) : NULL;
    job->warnings = recipe_warnings(&recipe);
    if (!job->arguments->json) {
        *out = report_recipe(&recipe);
        return true;
    }
    bool ok = set_member(json, "as", recipe_json(&recipe));
    *out = print_json(json);
    return ok || OUT_OF_MEMORY(job->error);
}

static bool explain_layer(struct job *job, const struct options *options, struct text *out) {
    const struct arguments *arguments = job->arguments;
    struct design design;
    if (!design_job(job, options, &design)) return false;
    if (arguments->as_framework) return translate(job, &design, options, out);
    *out = arguments->json ? print_json(layer_json(&design, options))
                           : (arguments->svg ? report_layer_svg : report_layer)(&design, options);
    return true;
}

bool explain_command(struct job *job) {
    struct request request;
    struct text out = {0};
    bool ok = make_request(job, &request) &&
              (job->layer->network ? explain_network(job, &request.options, &out)
                                   : explain_layer(job, &request.options, &out)) &&
              (!out.failed || OUT_OF_MEMORY(job->error));
    if (ok && job->arguments->output)
        ok = write_outputs(&(struct output){job->arguments->output, &out}, 1, job);
    else if (ok)
        text_take(&job->printed, &out);
    text_free(&out);
    return ok;
}
