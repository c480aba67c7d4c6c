/* Writing C, and explaining what would be written. */
#include "cli/commands.h"
#include "cli/output.h"
#include "report/report.h"

#include <string.h>

struct request {
    struct phrase name;
    struct options options;
    struct design design;
};

static struct phrase default_name(const struct job *job) {
    const struct arguments *arguments = job->arguments;
    if (job->layer->layer.name[0]) return phrase("%s", job->layer->layer.name);
    if (arguments->output) return identifier_from_path(arguments->output);
    return strcmp(arguments->spec, "-") == 0 ? phrase("layer") : identifier_from_path(arguments->spec);
}

static bool blame_spec(const struct job *job) {
    error_locate(job->error, text_string(&job->layer->origin));
    return false;
}

bool design_job(const struct job *job, const struct options *options, struct design *design) {
    return design_kernel(&job->layer->layer, options, design, job->error) || blame_spec(job);
}

static bool design(const struct job *job, struct request *request) {
    convgen_options given = job->arguments->options;
    request->name = default_name(job);
    if (!given.name) given.name = request->name.text;
    return resolve_options(job->layer, &given, "portable", &request->options, job->error) &&
           design_job(job, &request->options, &request->design);
}

bool explain_command(struct job *job) {
    struct request request;
    if (!design(job, &request)) return false;
    job->printed = (job->arguments->json ? report_json : report_summary)(&request.design, &request.options);
    return true;
}

static void print_make_word(struct text *rule, const char *path) {
    for (; *path; path++) {
        if (strchr(" \t#:", *path)) text_add(rule, "\\");
        if (*path == '$') text_add(rule, "$");
        text_add_bytes(rule, path, 1);
    }
}

/* The schedule and the baked files in turn, from NULL to NULL. */
static const char *next_prerequisite(const struct job *job, const char *last) {
    const char *schedule = job->arguments->options.schedule;
    return schedule && !last ? schedule : next_baked_file(&job->layer->layer, last == schedule ? NULL : last);
}

static struct text make_rule(const struct job *job) {
    struct text rule = {0};
    print_make_word(&rule, job->arguments->output);
    text_add(&rule, ": ");
    if (strcmp(job->arguments->spec, "-") != 0) print_make_word(&rule, job->arguments->spec);
    for (const char *file = next_prerequisite(job, NULL); file; file = next_prerequisite(job, file)) {
        text_add(&rule, " ");
        print_make_word(&rule, file);
    }
    text_add(&rule, "\n");

    /* Without a rule of its own, a file that is later renamed would stop Make. */
    for (const char *file = next_prerequisite(job, NULL); file; file = next_prerequisite(job, file)) {
        print_make_word(&rule, file);
        text_add(&rule, ":\n");
    }
    return rule;
}

static bool write_kernel(const struct job *job, const struct source *source) {
    const struct arguments *arguments = job->arguments;
    struct text header = header_path(arguments->output), rule = make_rule(job);
    struct output outputs[MAX_OUTPUTS] = {{arguments->output, &source->code}};
    int count = 1;
    bool ok = (!header.failed && !rule.failed) || OUT_OF_MEMORY(job->error);
    if (ok && !is_stream(arguments->output)) {
        outputs[count++] = (struct output){text_string(&header), &source->header};
        ok = check_header(arguments->output, text_string(&header), job->error);
    }
    if (arguments->depfile) outputs[count++] = (struct output){arguments->depfile, &rule};
    ok = ok && write_outputs(outputs, count, job);
    text_free(&header);
    text_free(&rule);
    return ok;
}

bool generate_command(struct job *job) {
    struct request request;
    if (!design(job, &request)) return false;
    struct source source;
    bool ok = (generate_source(&request.design, &request.options, &source, job->error) || blame_spec(job)) &&
              (!job->arguments->output || write_kernel(job, &source));
    if (ok && !job->arguments->output) text_take(&job->printed, &source.code);
    source_free(&source);
    job->note = phrase("%s: output %s, target %s%s", request.options.name,
                       shape_phrase(&request.design.geometry.output_shape).text, request.options.target->name,
                       job->arguments->options.target || request.options.follows_choice
                           ? ""
                           : " (--target native is this machine's best)");
    return ok;
}
