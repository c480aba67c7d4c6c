/* The command. Only this file prints. */
#include "base/file.h"
#include "cli/commands.h"
#include "cli/stopwatch.h"
#include "tools/report/operators.h"
#include "tools/report/schema.h"
#include "tools/report/tensors.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_REFUSED = 1, EXIT_USAGE = 2 };

static bool print(const char *text, convgen_error *error) {
    if (fputs(text, stdout) != EOF && fflush(stdout) == 0) return true;
    return REFUSE(error, "standard output: cannot write: %s", strerror(errno));
}

/* A terminal has one line that is rewritten, and an empty one clears it. A log gets a line each second. */
static void show_progress(const char *line) {
    static double shown;
    if (isatty(STDERR_FILENO)) {
        (void)fprintf(stderr, "\r%s\033[K", line);
    } else if (*line && now() >= shown + 1) {
        (void)fprintf(stderr, "%s\n", line);
        shown = now();
    }
}

static const char *origin_of(const struct arguments *arguments) {
    return strcmp(arguments->spec, "-") == 0 ? "<stdin>" : arguments->spec;
}

static convgen_layer *load_layer(const struct arguments *arguments, convgen_error *error) {
    if (strcmp(arguments->spec, "-") != 0) return layer_from_file(arguments->spec, &arguments->changes, error);
    struct text json = {0};
    convgen_layer *layer = NULL;
    if (read_stream(stdin, MAX_JSON_BYTES, &json, error))
        layer = layer_from_text(&json, origin_of(arguments), &arguments->changes, error);
    else
        error_locate(error, origin_of(arguments));
    text_free(&json);
    return layer;
}

static void print_warnings(const char *origin, const struct warnings *warnings) {
    for (int i = 0; i < warnings->count; i++) (void)fprintf(stderr, "%s: warning: %s\n", origin, warnings->messages[i]);
}

static bool do_job(struct job *job) {
    static bool (*const commands[])(struct job *) = {
        [COMMAND_GENERATE] = generate_command, [COMMAND_EXPLAIN] = explain_command,  [COMMAND_RUN] = run_command,
        [COMMAND_CHECK] = check_command,       [COMMAND_BENCH] = bench_command,      [COMMAND_TUNE] = tune_command,
        [COMMAND_IMPORT] = import_command,     [COMMAND_QUANTIZE] = quantize_command};
    convgen_layer alone = {0};
    const convgen_layer *whole = job->layer;
    print_warnings(text_string(&whole->origin), &whole->network.warnings);
    bool ok = narrow_job(job, &alone) &&
              (job->arguments->dump == NO_DUMP ? commands[job->arguments->command] : dump_command)(job);
    job->layer = whole;
    graph_free(&alone.network.graph);
    if (job->arguments->command == COMMAND_TUNE) show_progress("");
    print_warnings(text_string(&whole->origin), &job->warnings);
    ok = ok && (!job->printed.failed || OUT_OF_MEMORY(job->error)) && print(text_string(&job->printed), job->error);
    if (ok && job->note.text[0]) (void)fprintf(stderr, "%s\n", job->note.text);
    text_free(&job->printed);
    return ok;
}

/* It takes the text. */
static bool print_text(struct text text, convgen_error *error) {
    bool ok = text.failed ? OUT_OF_MEMORY(error) : print(text_string(&text), error);
    text_free(&text);
    return ok;
}

/* The list is for finding a cut, so it is also given of a model that is refused. */
static bool list_tensors(const struct arguments *arguments, convgen_error *error) {
    struct model_report *report = arguments->changes.report;
    report->tensors = json_array();
    if (!report->tensors) return OUT_OF_MEMORY(error);
    convgen_layer_free(load_layer(arguments, error));
    text_free(&report->refusal);
    print_warnings(origin_of(arguments), &report->warnings);
    bool ok =
        report->is_complete && print_text(arguments->json ? print_json(json_pack("{sO}", "tensors", report->tensors))
                                                          : report_tensors(report->tensors),
                                          error);
    json_decref(report->tensors);
    return ok;
}

static void print_refusal(const struct arguments *arguments, const convgen_error *error) {
    const struct text *whole = &arguments->changes.report->refusal;
    if (whole->length > 0 && !whole->failed)
        (void)fprintf(stderr, "%s: %s\n", origin_of(arguments), whole->bytes);
    else
        (void)fprintf(stderr, "%s\n", error->message);
}

static bool obey(struct job *job) {
    enum command command = job->arguments->command;
    if (command == COMMAND_HELP) return print_text(usage(), job->error);
    if (command == COMMAND_VERSION) return print(phrase("convgen %s\n", convgen_version()).text, job->error);
    if (command == COMMAND_SCHEMA) return print_text(print_json(spec_schema()), job->error);
    if (command == COMMAND_OPERATORS) return print_text(report_operators(), job->error);
    if (job->arguments->tensors) return list_tensors(job->arguments, job->error);
    convgen_layer *layer = load_layer(job->arguments, job->error);
    job->layer = layer;
    bool ok = layer && do_job(job);
    convgen_layer_free(layer);
    return ok;
}

int main(int argc, char **argv) {
    /* As failed writes, these get a message and leave no temporary file. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);

    convgen_error error;
    struct arguments arguments;
    if (!parse_arguments(argv + (argc > 0), &arguments, &error)) {
        (void)fprintf(stderr, "convgen: %s\nSee convgen --help.\n", error.message);
        return EXIT_USAGE;
    }
    struct model_report report = {0};
    arguments.changes.report = &report;
    struct job job = {.arguments = &arguments, .show_progress = show_progress, .error = &error};
    if (obey(&job)) return job.found_fault ? EXIT_REFUSED : 0;
    print_refusal(&arguments, &error);
    text_free(&report.refusal);
    return EXIT_REFUSED;
}
