#include "cli/arguments.h"

#include "base/words.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_THREADS = 1024 };

const char usage[] =
    "Usage: convgen SPEC [-o kernel.c] [options]   write a C kernel for the layer that SPEC describes\n"
    "       convgen explain SPEC [--json]          show its shapes, padding and schedule\n"
    "\n"
    "SPEC is a JSON file, or - for standard input:\n"
    "  {\"op\": \"conv\", \"input\": [1, 3, 224, 224], \"out_channels\": 64, \"kernel\": 7, \"strides\": 2,\n"
    "   \"padding\": \"same_upper\", \"activation\": \"relu\"}\n"
    "\n"
    "Options:\n"
    "  -o, --output FILE   write FILE and a header beside it; the default is standard output\n"
    "  --target TARGET     portable (plain C99; the default), avx2, avx512, or native: this machine's best\n"
    "  --unroll MODE       auto (the default), or full: no loops, for small layers\n"
    "  --threads N         spread each call over N threads, when compiled with -fopenmp\n"
    "  --name NAME         the prefix of all that is generated; the default is the spec's name, or FILE's stem\n"
    "  --json              explain as one JSON object\n"
    "  -h, --help          show this\n"
    "  --version           show the version\n"
    "\n"
    "Exit status: 0; 1 for a refused spec or a failed read or write; 2 for wrong usage.\n";

enum flag { FLAG_OUTPUT, FLAG_TARGET, FLAG_UNROLL, FLAG_THREADS, FLAG_NAME, FLAG_JSON, FLAG_HELP, FLAG_VERSION };

static const struct word flags[] = {
    {"-o", FLAG_OUTPUT},
    {"--output", FLAG_OUTPUT},
    {"--target", FLAG_TARGET},
    {"--unroll", FLAG_UNROLL},
    {"--threads", FLAG_THREADS},
    {"--name", FLAG_NAME},
    {"--json", FLAG_JSON},
    {"--help", FLAG_HELP},
    {"-h", FLAG_HELP},
    {"--version", FLAG_VERSION},
    {NULL, 0},
};

static bool set_unroll(struct options *options, const char *value, convgen_error *error) {
    options->full_unroll = same_word(value, "full");
    return options->full_unroll || same_word(value, "auto") ||
           REFUSE(error, "--unroll takes auto or full, not \"%s\"", value);
}

static bool set_threads(struct options *options, const char *value, convgen_error *error) {
    char *end = NULL;
    long threads = strtol(value, &end, 10);
    if (*end || threads < 1 || threads > MAX_THREADS)
        return REFUSE(error, "--threads takes a whole number from 1 to %d, not \"%s\"", MAX_THREADS, value);
    options->threads = (int)threads;
    return true;
}

static bool set_value(struct arguments *arguments, enum flag flag, const char *value, convgen_error *error) {
    struct options *options = &arguments->options;
    switch (flag) {
    case FLAG_OUTPUT: arguments->output = strcmp(value, "-") == 0 ? NULL : value; return true;
    case FLAG_UNROLL: return set_unroll(options, value, error);
    case FLAG_THREADS: return set_threads(options, value, error);
    case FLAG_TARGET:
        arguments->named_target = true;
        options->target = find_target(value, error);
        return options->target != NULL;
    default:
        options->name = value;
        return !identifier_fault(value) || REFUSE(error, "--name: \"%s\" %s", value, identifier_fault(value));
    }
}

/* Takes the option at `**words` and its value, which follows it or an equals sign. */
static bool take_option(char ***words, struct arguments *arguments, convgen_error *error) {
    const char *word = *(*words)++, *equals = strchr(word, '=');
    struct phrase name = phrase("%.*s", (int)strcspn(word, "="), word);
    const struct word *flag = find_word(flags, name.text), *nearest = nearest_word(flags, name.text);
    if (!flag && nearest && strlen(name.text) > 2)
        return REFUSE(error, "unknown option %s; did you mean %s?", name.text, nearest->text);
    if (!flag) return REFUSE(error, "unknown option %s", name.text);
    if (flag->value >= FLAG_JSON) {
        arguments->json |= flag->value == FLAG_JSON;
        if (flag->value != FLAG_JSON) arguments->command = flag->value == FLAG_HELP ? COMMAND_HELP : COMMAND_VERSION;
        return !equals || REFUSE(error, "%s takes no value", name.text);
    }
    const char *value = equals ? equals + 1 : **words;
    if (!value || !*value) return REFUSE(error, "%s needs a value", name.text);
    if (!equals) ++*words;
    return set_value(arguments, (enum flag)flag->value, value, error);
}

static bool take_operand(const char *word, struct arguments *arguments, convgen_error *error) {
    if (arguments->spec)
        return REFUSE(error, "\"%s\" is not a command, so it is the spec, and \"%s\" is one too many", arguments->spec,
                      word);
    if (arguments->command == COMMAND_GENERATE && strcmp(word, "explain") == 0)
        arguments->command = COMMAND_EXPLAIN;
    else
        arguments->spec = word;
    return true;
}

static bool check_combination(const struct arguments *arguments, convgen_error *error) {
    if (!arguments->spec) return REFUSE(error, "no spec was given");
    if (arguments->command == COMMAND_EXPLAIN)
        return !arguments->output || REFUSE(error, "explain prints to standard output, and takes no -o");
    return !arguments->json || REFUSE(error, "--json belongs to explain");
}

bool parse_arguments(int count, char **words, struct arguments *arguments, convgen_error *error) {
    *arguments = (struct arguments){.options = {.target = &portable_target, .threads = 1}};
    bool options_ended = false;
    for (words += count > 0; *words;) {
        bool is_option = !options_ended && (*words)[0] == '-' && (*words)[1];
        if (is_option && strcmp(*words, "--") == 0)
            options_ended = *words++;
        else if (is_option ? !take_option(&words, arguments, error) : !take_operand(*words++, arguments, error))
            return false;
        if (arguments->command == COMMAND_HELP || arguments->command == COMMAND_VERSION) return true;
    }
    return check_combination(arguments, error);
}
