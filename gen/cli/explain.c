/* `convgen explain`: why a layer has its shape, what would be written for it, and how another framework says it. */
#include "cli/output.h"
#include "front/spec/vocabulary.h"
#include "tools/report/report.h"
#include "tools/report/translation.h"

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

static bool explain_as_other(struct job *job, struct options options, struct text *out) {
    if (is_network(job->layer)) {
        error_set(job->error, "--as takes one layer, and this is a network; pick one with --step N");
        return blame_spec(job);
    }
    struct program program;
    bool ok = plan_for_report(job->layer, &options, &program, job->error);
    if (ok) {
        struct planned_layer planned = planned_layer(&program);
        ok = translate(job, &planned, &options, out) && (!out->failed || OUT_OF_MEMORY(job->error));
    }
    program_free(&program);
    return ok;
}

bool explain_command(struct job *job) {
    struct request request;
    struct text out = {0};
    convgen_format format = job->arguments->json ? CONVGEN_JSON : job->arguments->svg ? CONVGEN_SVG : CONVGEN_TEXT;
    bool ok = make_request(job, &request) &&
              (job->arguments->as_framework ? explain_as_other(job, request.options, &out)
                                            : explain_layer(job->layer, request.options, format, &out, job->error));
    if (ok && job->arguments->output)
        ok = write_outputs(&(struct output){job->arguments->output, &out}, 1, job);
    else if (ok)
        text_take(&job->printed, &out);
    text_free(&out);
    return ok;
}

bool dump_command(struct job *job) {
    struct request request;
    return make_request(job, &request) &&
           (dump_after(job->arguments->dump, graph_of(job->layer), &request.options, &job->printed, job->error) ||
            blame_spec(job));
}
