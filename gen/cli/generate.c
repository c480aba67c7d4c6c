/* Writing C. */
#include "cli/commands.h"
#include "cli/depfile.h"
#include "cli/output.h"

static bool write_files(struct job *job, const struct source *source) {
    const struct arguments *arguments = job->arguments;
    const char *code = arguments->output ? arguments->output : "";
    const char *weights = arguments->portable_weights ? arguments->portable_weights : arguments->weights_file;
    struct text header = with_extension(code, ".h"), beside = with_extension(code, ".weights");
    struct text rule = {0};
    struct output outputs[4] = {{*code ? code : STANDARD_OUTPUT, &source->code}};
    int count = *code || weights; /* the weights must not be replaced if their C is lost */
    bool ok = ((!header.failed && !beside.failed) || OUT_OF_MEMORY(job->error)) &&
              (!arguments->depfile || make_depfile(job, &rule));
    if (ok && *code && !is_stream(code)) {
        outputs[count++] = (struct output){text_string(&header), &source->header};
        ok = check_header(code, text_string(&header), job->error);
    }
    if (weights) outputs[count++] = (struct output){*weights ? weights : text_string(&beside), &source->weights};
    if (arguments->depfile) outputs[count++] = (struct output){arguments->depfile, &rule};
    ok = ok && write_outputs(outputs, count, job);
    text_free(&header);
    text_free(&beside);
    text_free(&rule);
    return ok;
}

static struct phrase describe_result(const struct job *job, const struct options *options,
                                     const struct source *source) {
    enum { LARGE_SOURCE = 128 << 20, LARGE_WEIGHTS = 1 << 20 };
    struct shape shape = describe_tensor(job->layer, CONVGEN_OUTPUT, 0).shape;
    int more = convgen_layer_count(job->layer, CONVGEN_OUTPUT) - 1;
    struct phrase note = phrase("%s: output %s%s, target %s", options->name, shape_phrase(&shape).text,
                                more ? phrase(" and %d more", more).text : "",
                                options->gpu          ? "cuda"
                                : options->picks_path ? "auto"
                                                      : options->machine.isa->name);
    if (!job->arguments->options.target && !options->follows_choice)
        phrase_append(&note, " (--target auto is fast on any machine, and --target native is this one's best)");
    if (source->baked_bytes >= LARGE_WEIGHTS)
        phrase_append(&note, "\n%.1f MB of weights are in the C, %s", (double)source->baked_bytes / 1e6,
                      options->picks_path ? "as the model has them" : "in the order in which the kernels read them");
    if (is_network(job->layer) && source->code.length > LARGE_SOURCE && !options->separates_weights)
        phrase_append(&note, "\nwarning: %zu MB of C is slow to compile; see --portable-weights",
                      source->code.length >> 20);
    return note;
}

bool generate_command(struct job *job) {
    struct request request;
    if (!make_request(job, &request)) return false;
    struct source source;
    bool ok = write_source(job->layer, &request.options, &source, job->error) && write_files(job, &source);
    job->note = describe_result(job, &request.options, &source);
    if (ok && !job->arguments->output && !request.options.separates_weights) text_take(&job->printed, &source.code);
    source_free(&source);
    return ok;
}
