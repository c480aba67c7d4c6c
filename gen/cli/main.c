/* The command. Only this file prints. */
#include "base/file.h"
#include "cli/arguments.h"
#include "cli/output.h"
#include "report/report.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

enum { EXIT_REFUSED = 1, EXIT_USAGE = 2 };

static bool reads_standard_input(const struct arguments *arguments) {
    return strcmp(arguments->spec, "-") == 0;
}

static const char *spec_name(const struct arguments *arguments) {
    return reads_standard_input(arguments) ? "<stdin>" : arguments->spec;
}

static bool print(const char *text, convgen_error *error) {
    if (fputs(text, stdout) != EOF && fflush(stdout) == 0) return true;
    return REFUSE(error, "standard output: cannot write: %s", strerror(errno));
}

static bool load_layer(const struct arguments *arguments, struct layer *layer, convgen_error *error) {
    struct text json = {0};
    bool ok =
        reads_standard_input(arguments) ? read_stream(stdin, &json, error) : read_file(arguments->spec, &json, error);
    if (!ok) error_locate(error, spec_name(arguments));
    ok = ok && parse_layer(text_string(&json), json.length, spec_name(arguments), layer, error);
    text_free(&json);
    return ok;
}

static struct phrase kernel_name(const struct arguments *arguments, const struct layer *layer) {
    if (arguments->options.name) return phrase("%s", arguments->options.name);
    if (layer->name[0]) return phrase("%s", layer->name);
    if (arguments->output) return identifier_from_path(arguments->output);
    return reads_standard_input(arguments) ? phrase("layer") : identifier_from_path(arguments->spec);
}

static bool explain(const struct arguments *arguments, const struct design *design, const struct options *options,
                    convgen_error *error) {
    struct text report = arguments->json ? report_json(design, options) : report_summary(design, options);
    bool ok = report.failed ? OUT_OF_MEMORY(error) : print(text_string(&report), error);
    text_free(&report);
    return ok;
}

static bool generate(const struct arguments *arguments, const struct design *design, const struct options *options,
                     convgen_error *error) {
    struct source source;
    bool ok = generate_source(design, options, &source, error);
    if (!ok) error_locate(error, spec_name(arguments));
    ok = ok && (arguments->output ? write_source(&source, arguments->output, arguments->spec, error)
                                  : print(text_string(&source.code), error));
    source_free(&source);
    if (ok)
        (void)fprintf(stderr, "%s: output %s, target %s%s\n", options->name,
                      shape_phrase(&design->geometry.output_shape).text, options->target->name,
                      arguments->named_target ? "" : " (--target native is faster on this machine)");
    return ok;
}

static bool process_layer(const struct arguments *arguments, const struct layer *layer, convgen_error *error) {
    struct phrase name = kernel_name(arguments, layer);
    struct options options = arguments->options;
    options.name = name.text;
    struct design design;
    if (!design_kernel(layer, &options, &design, error)) {
        error_locate(error, spec_name(arguments));
        return false;
    }
    for (int i = 0; i < design.warnings.count; i++)
        (void)fprintf(stderr, "%s: warning: %s\n", spec_name(arguments), design.warnings.messages[i]);
    return arguments->command == COMMAND_EXPLAIN ? explain(arguments, &design, &options, error)
                                                 : generate(arguments, &design, &options, error);
}

static bool run_command(const struct arguments *arguments, convgen_error *error) {
    if (arguments->command == COMMAND_HELP) return print(usage, error);
    if (arguments->command == COMMAND_VERSION) return print("convgen " CONVGEN_VERSION "\n", error);
    struct layer layer = {0};
    bool ok = load_layer(arguments, &layer, error) && process_layer(arguments, &layer, error);
    layer_free(&layer);
    return ok;
}

int main(int argc, char **argv) {
    /* As failed writes, these get a message and leave no temporary file. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);

    convgen_error error;
    struct arguments arguments;
    if (!parse_arguments(argc, argv, &arguments, &error)) {
        (void)fprintf(stderr, "convgen: %s\nSee convgen --help.\n", error.message);
        return EXIT_USAGE;
    }
    if (run_command(&arguments, &error)) return 0;
    (void)fprintf(stderr, "%s\n", error.message);
    return EXIT_REFUSED;
}
