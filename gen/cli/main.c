/* The command. Only this file prints. */
#include "base/file.h"
#include "cli/commands.h"
#include "cli/stopwatch.h"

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

static convgen_layer *load_layer(const struct arguments *arguments, convgen_error *error) {
    if (strcmp(arguments->spec, "-") != 0) return layer_from_file(arguments->spec, &arguments->changes, error);
    struct text json = {0};
    convgen_layer *layer = NULL;
    if (read_stream(stdin, &json, error))
        layer = layer_from_text(&json, "<stdin>", &arguments->changes, error);
    else
        error_locate(error, "<stdin>");
    text_free(&json);
    return layer;
}

static bool do_job(const struct arguments *arguments, const convgen_layer *layer, convgen_error *error) {
    static bool (*const commands[])(struct job *) = {
        [COMMAND_GENERATE] = generate_command, [COMMAND_EXPLAIN] = explain_command, [COMMAND_RUN] = run_command,
        [COMMAND_BENCH] = bench_command,       [COMMAND_TUNE] = tune_command,       [COMMAND_IMPORT] = import_command};
    for (int i = 0; convgen_layer_warning(layer, i); i++)
        (void)fprintf(stderr, "%s: warning: %s\n", text_string(&layer->origin), convgen_layer_warning(layer, i));
    struct job job = {.arguments = arguments, .layer = layer, .show_progress = show_progress, .error = error};
    bool ok = commands[arguments->command](&job);
    if (arguments->command == COMMAND_TUNE) show_progress("");
    ok = ok && (!job.printed.failed || OUT_OF_MEMORY(error)) && print(text_string(&job.printed), error);
    if (ok && job.note.text[0]) (void)fprintf(stderr, "%s\n", job.note.text);
    text_free(&job.printed);
    return ok;
}

static bool obey(const struct arguments *arguments, convgen_error *error) {
    if (arguments->command == COMMAND_HELP) return print(usage, error);
    if (arguments->command == COMMAND_VERSION) return print(phrase("convgen %s\n", convgen_version()).text, error);
    convgen_layer *layer = load_layer(arguments, error);
    bool ok = layer && do_job(arguments, layer, error);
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
    if (obey(&arguments, &error)) return 0;
    (void)fprintf(stderr, "%s\n", error.message);
    return EXIT_REFUSED;
}
