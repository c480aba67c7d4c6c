#include "cli/arguments.h"

#include "base/file.h"
#include "base/identifier.h"
#include "base/words.h"
#include "plan/schedule.h"

#include <stdlib.h>
#include <string.h>

const char usage[] =
    "Usage: convgen SPEC [-o kernel.c]                write C for the layer or the network that SPEC describes\n"
    "       convgen explain SPEC [--json]             show its shapes, padding and schedule\n"
    "       convgen run SPEC --input x.npy -o y.npy   compile it in memory and run it\n"
    "       convgen bench SPEC [--json]               compile it in memory and time it\n"
    "       convgen tune SPEC [-o schedule.json]      time many schedules, and save the fastest\n"
    "       convgen import MODEL -o DIR               write a model out as a spec and .npy files\n"
    "\n"
    "SPEC is a .onnx or .tflite model, a JSON file, or - for standard input:\n"
    "  {\"op\": \"conv\", \"input\": [1, 3, 224, 224], \"out_channels\": 64, \"kernel\": 7, \"strides\": 2,\n"
    "   \"padding\": \"same_upper\", \"activation\": \"relu\"}\n"
    "\n"
    "Options:\n"
    "  -o FILE             where to write; C gets a header beside it, and goes to standard output by default\n"
    "  --target TARGET     portable (plain C99), scalar (the same for small cores), avx2, avx512, avx512-vnni,\n"
    "                      neon, neon-dotprod, cortex-m4, cortex-m55, or native: this machine's best.\n"
    "                      The default is portable for written C, and native for run, bench and tune\n"
    "  --unroll MODE       auto (the default), or full: no loops, for small layers\n"
    "  --optimize GOAL     speed (the default), or size: compact loops, and weights of about their own size\n"
    "  --threads N         spread each call over N threads; written C needs -fopenmp for that\n"
    "  --exact             only direct sums: no Winograd, which rounds more and spreads a NaN to its neighbours\n"
    "  --max-scratch BYTES use at most this much scratch; K, M or G may follow the number\n"
    "  --schedule FILE     follow what tune saved, for the target that it was tuned for\n"
    "  --budget SECONDS    for tune: how long to search; the default is 10\n"
    "  --name NAME         the prefix of all that is generated; the default is the spec's name, or FILE's stem\n"
    "  --depfile FILE      also write a Make rule that lists the spec, its weights and the schedule\n"
    "  --input FILE        for run: the input, as .npy or ONNX's .pb. Repeat this and -o if there are more\n"
    "  --weights FILE      for run: the weights, unless the spec bakes them in\n"
    "  --bias FILE         for run: likewise the bias\n"
    "  --compiler NAME     for run, bench and tune: tcc (built in; the default), or cc: the one that $CC names\n"
    "  --json              for explain and bench: print one JSON object\n"
    "  -h, --help          show this\n"
    "  --version           show the version\n"
    "\n"
    "Options for networks:\n"
    "  --weights-file [FILE]  keep the weights out of the C; the default is beside it, and ends in .weights\n"
    "  --output NAME          end at this tensor; may be repeated. For a single layer it means -o\n"
    "  --input-shape SHAPE    fix a model's open sizes, as 1,3,224,224; NAME=SHAPE if it has several inputs\n"
    "  --constant NAME=FILE   bind one of a model's inputs to a .npy or .pb file\n"
    "\n"
    "Exit status: 0; 1 for a refused spec or a failed read or write; 2 for wrong usage.\n";

enum flag {
    FLAG_OUTPUT,
    FLAG_TARGET,
    FLAG_UNROLL,
    FLAG_OPTIMIZE,
    FLAG_THREADS,
    FLAG_NAME,
    FLAG_DEPFILE,
    FLAG_INPUT,
    FLAG_WEIGHTS,
    FLAG_BIAS,
    FLAG_COMPILER,
    FLAG_MAX_SCRATCH,
    FLAG_SCHEDULE,
    FLAG_BUDGET,
    FLAG_CUT,
    FLAG_INPUT_SHAPE,
    FLAG_CONSTANT,
    FLAG_WEIGHTS_FILE,
    FLAG_JSON, /* from here on they take no value */
    FLAG_EXACT,
    FLAG_HELP,
    FLAG_VERSION,
};

static const struct word flags[] = {
    {"-o", FLAG_OUTPUT},
    {"--output", FLAG_CUT},
    {"--input-shape", FLAG_INPUT_SHAPE},
    {"--constant", FLAG_CONSTANT},
    {"--weights-file", FLAG_WEIGHTS_FILE},
    {"--target", FLAG_TARGET},
    {"--unroll", FLAG_UNROLL},
    {"--optimize", FLAG_OPTIMIZE},
    {"--threads", FLAG_THREADS},
    {"--name", FLAG_NAME},
    {"--depfile", FLAG_DEPFILE},
    {"--input", FLAG_INPUT},
    {"--weights", FLAG_WEIGHTS},
    {"--bias", FLAG_BIAS},
    {"--compiler", FLAG_COMPILER},
    {"--json", FLAG_JSON},
    {"--max-scratch", FLAG_MAX_SCRATCH},
    {"--schedule", FLAG_SCHEDULE},
    {"--budget", FLAG_BUDGET},
    {"--exact", FLAG_EXACT},
    {"--help", FLAG_HELP},
    {"-h", FLAG_HELP},
    {"--version", FLAG_VERSION},
    {NULL, 0},
};

static const struct word commands[] = {{"explain", COMMAND_EXPLAIN},
                                       {"run", COMMAND_RUN},
                                       {"bench", COMMAND_BENCH},
                                       {"tune", COMMAND_TUNE},
                                       {"import", COMMAND_IMPORT},
                                       {"help", COMMAND_HELP},
                                       {NULL, 0}};

static bool flag_applies(enum flag flag, enum command command) {
    if (command == COMMAND_IMPORT) return flag == FLAG_OUTPUT || (flag >= FLAG_CUT && flag <= FLAG_CONSTANT);
    switch (flag) {
    case FLAG_OUTPUT: return command == COMMAND_GENERATE || command == COMMAND_RUN || command == COMMAND_TUNE;
    case FLAG_WEIGHTS_FILE:
    case FLAG_NAME: return command == COMMAND_GENERATE || command == COMMAND_EXPLAIN;
    case FLAG_DEPFILE: return command == COMMAND_GENERATE;
    case FLAG_INPUT:
    case FLAG_WEIGHTS:
    case FLAG_BIAS: return command == COMMAND_RUN;
    case FLAG_COMPILER: return command == COMMAND_RUN || command == COMMAND_BENCH || command == COMMAND_TUNE;
    case FLAG_SCHEDULE: return command != COMMAND_TUNE;
    case FLAG_BUDGET: return command == COMMAND_TUNE;
    case FLAG_JSON: return command == COMMAND_EXPLAIN || command == COMMAND_BENCH;
    default: return true;
    }
}

struct parser {
    char **words;
    struct arguments *arguments;
    unsigned given; /* a bit for each flag */
    convgen_error *error;
};

/* Sets `is_second` to whether the value is the second word. */
static bool choose(const char *flag, const char *value, const char *first, const char *second, int *is_second,
                   convgen_error *error) {
    *is_second = same_word(value, second);
    return *is_second || same_word(value, first) ||
           REFUSE(error, "%s takes %s or %s, not \"%s\"", flag, first, second, value);
}

static bool set_compiler(convgen_options *options, const char *value, convgen_error *error) {
    int is_cc = 0;
    bool ok = choose("--compiler", value, "tcc", "cc", &is_cc, error);
    options->compiler = is_cc ? CONVGEN_COMPILER_CC : CONVGEN_COMPILER_TCC;
    return ok;
}

static bool set_threads(convgen_options *options, const char *value, convgen_error *error) {
    char *end = NULL;
    long threads = strtol(value, &end, 10);
    if (*end || threads < 1 || threads > MAX_THREADS)
        return REFUSE(error, "--threads takes a whole number from 1 to %d, not \"%s\"", MAX_THREADS, value);
    options->threads = (int)threads;
    return true;
}

static bool set_max_scratch(struct arguments *arguments, const char *value, convgen_error *error) {
    static const struct word units[] = {{"K", 10}, {"M", 20}, {"G", 30}, {NULL, 0}};
    size_t digits = strspn(value, "0123456789");
    const struct word *unit = find_word(units, value + digits);
    if (digits == 0 || (value[digits] && !unit))
        return REFUSE(error, "--max-scratch takes a whole number of bytes, such as 0, 65536 or 64K, not \"%s\"", value);
    unsigned long long count = strtoull(value, NULL, 10);
    int shift = unit ? unit->value : 0;
    arguments->max_scratch = count > SIZE_MAX >> shift ? SIZE_MAX : (size_t)count << shift;
    arguments->options.max_scratch = &arguments->max_scratch;
    return true;
}

static bool set_budget(struct arguments *arguments, const char *value, convgen_error *error) {
    enum { A_DAY = 86400 };
    char *end = NULL;
    arguments->budget = strtod(value, &end);
    return (!*end && arguments->budget > 0 && arguments->budget <= A_DAY) ||
           REFUSE(error, "--budget takes a number of seconds above 0 and up to %d, not \"%s\"", A_DAY, value);
}

static bool add_string(struct strings *list, enum flag flag, const char *value, convgen_error *error) {
    if (list->count == MAX_ENDS)
        return REFUSE(error, "%s is given more than %d times", word_for(flags, (int)flag), MAX_ENDS);
    list->items[list->count++] = value;
    return true;
}

static bool set_value(struct arguments *arguments, enum flag flag, const char *value, convgen_error *error) {
    convgen_options *options = &arguments->options;
    switch (flag) {
    case FLAG_OUTPUT:
        arguments->output = strcmp(value, "-") == 0 ? NULL : value;
        return add_string(&arguments->outputs, flag, value, error);
    case FLAG_CUT: return add_string(&arguments->changes.cuts, flag, value, error);
    case FLAG_INPUT_SHAPE: return add_string(&arguments->changes.shapes, flag, value, error);
    case FLAG_CONSTANT:
        return (strchr(value, '=') || REFUSE(error, "--constant takes NAME=FILE, not \"%s\"", value)) &&
               add_string(&arguments->changes.constants, flag, value, error);
    case FLAG_WEIGHTS_FILE: arguments->weights_file = value; return true;
    case FLAG_DEPFILE: arguments->depfile = value; return true;
    case FLAG_INPUT: return add_string(&arguments->inputs, flag, value, error);
    case FLAG_WEIGHTS: arguments->weights = value; return true;
    case FLAG_BIAS: arguments->bias = value; return true;
    case FLAG_SCHEDULE: options->schedule = value; return true;
    case FLAG_MAX_SCRATCH: return set_max_scratch(arguments, value, error);
    case FLAG_BUDGET: return set_budget(arguments, value, error);
    case FLAG_UNROLL: return choose("--unroll", value, "auto", "full", &options->full_unroll, error);
    case FLAG_OPTIMIZE:
        options->optimize = value;
        return choose("--optimize", value, "speed", "size", &(int){0}, error);
    case FLAG_COMPILER: return set_compiler(options, value, error);
    case FLAG_THREADS: return set_threads(options, value, error);
    case FLAG_TARGET: options->target = value; return find_target(value, false, error) != NULL;
    default:
        options->name = value;
        return !identifier_fault(value) || REFUSE(error, "--name: \"%s\" %s", value, identifier_fault(value));
    }
}

/* Whether the word that follows --weights-file is something else than its value. */
static bool is_own_word(const struct arguments *arguments, const char *word) {
    return !word || word[0] == '-' || (!arguments->spec && (has_model_name(word) || has_extension(word, ".json")));
}

/* Takes an option and its value, which follows it or an equals sign. */
static bool take_option(struct parser *parser) {
    struct arguments *arguments = parser->arguments;
    convgen_error *error = parser->error;
    const char *word = *parser->words++, *equals = strchr(word, '=');
    struct phrase name = phrase("%.*s", (int)strcspn(word, "="), word);
    const struct word *flag = find_word(flags, name.text), *nearest = nearest_word(flags, name.text);
    if (!flag && nearest && strlen(name.text) > 2 && strlen(nearest->text) > 2)
        return REFUSE(error, "unknown option %s; did you mean %s?", name.text, nearest->text);
    if (!flag) return REFUSE(error, "unknown option %s", name.text);
    parser->given |= 1U << flag->value;
    if (flag->value >= FLAG_JSON) {
        arguments->json |= flag->value == FLAG_JSON;
        arguments->options.exact |= flag->value == FLAG_EXACT;
        if (flag->value >= FLAG_HELP) arguments->command = flag->value == FLAG_HELP ? COMMAND_HELP : COMMAND_VERSION;
        return !equals || REFUSE(error, "%s takes no value", name.text);
    }
    const char *value = equals ? equals + 1 : *parser->words;
    if (flag->value == FLAG_WEIGHTS_FILE && !equals && is_own_word(arguments, value))
        return set_value(arguments, FLAG_WEIGHTS_FILE, "", error);
    if (!value || !*value || (!equals && strncmp(value, "--", 2) == 0))
        return REFUSE(error, "%s needs a value", name.text);
    if (!equals) parser->words++;
    return set_value(arguments, (enum flag)flag->value, value, error);
}

static bool take_operand(struct parser *parser) {
    struct arguments *arguments = parser->arguments;
    const char *word = *parser->words++;
    const struct word *command = arguments->command == COMMAND_GENERATE ? find_word(commands, word) : NULL;
    if (arguments->spec && arguments->command == COMMAND_GENERATE && !strpbrk(arguments->spec, "./"))
        return REFUSE(parser->error, "unknown command \"%s\"%s", arguments->spec,
                      word_advice(commands, arguments->spec).text);
    if (arguments->spec)
        return REFUSE(parser->error, "\"%s\" is the spec, so \"%s\" is one too many; an output follows -o",
                      arguments->spec, word);
    if (command)
        arguments->command = (enum command)command->value;
    else
        arguments->spec = word;
    return true;
}

/* For a layer, --output is the long form of -o. For a network it is so only where it plainly names a file. */
static bool settle_outputs(struct parser *parser) {
    struct arguments *arguments = parser->arguments;
    struct strings given = arguments->changes.cuts;
    bool is_network = given.count > 0 && arguments->spec && names_network(arguments->spec),
         has_file = arguments->output;
    arguments->changes.cuts.count = 0;
    arguments->changes.keeps_spec = arguments->command == COMMAND_IMPORT;
    for (int i = 0; i < given.count; i++) {
        const char *word = given.items[i];
        bool is_file =
            !is_network ||
            (!has_file && (has_extension(word, ".c") || has_extension(word, ".npy") || has_extension(word, ".json")));
        if (is_file) parser->given |= 1U << FLAG_OUTPUT;
        if (!set_value(arguments, is_file ? FLAG_OUTPUT : FLAG_CUT, word, parser->error)) return false;
    }
    return true;
}

static bool check_combination(const struct parser *parser) {
    const struct arguments *arguments = parser->arguments;
    const char *command = word_for(commands, (int)arguments->command);
    if (!arguments->spec) return REFUSE(parser->error, "no spec was given");
    for (enum flag flag = 0; flag < FLAG_HELP; flag++)
        if (parser->given >> flag & 1 && !flag_applies(flag, arguments->command))
            return REFUSE(parser->error, "%s does not apply to %s", word_for(flags, (int)flag),
                          command ? command : "writing C");
    if (arguments->command == COMMAND_RUN && (!arguments->inputs.count || !arguments->output))
        return REFUSE(parser->error, "run needs two files: --input x.npy and -o y.npy");
    if (arguments->command == COMMAND_IMPORT && !arguments->output)
        return REFUSE(parser->error, "import needs a folder to write to: -o DIR");
    if (arguments->command == COMMAND_GENERATE && arguments->weights_file && !*arguments->weights_file &&
        !arguments->output)
        return REFUSE(parser->error, "--weights-file needs a name, or -o to take one from");
    return !arguments->depfile || arguments->output ||
           REFUSE(parser->error, "--depfile needs -o, to name the rule's target");
}

bool parse_arguments(char **words, struct arguments *arguments, convgen_error *error) {
    *arguments = (struct arguments){.budget = 10};
    struct parser parser = {words, arguments, 0, error};
    for (bool options_ended = false; *parser.words;) {
        const char *word = *parser.words;
        bool is_option = !options_ended && word[0] == '-' && word[1];
        if (is_option && strcmp(word, "--") == 0)
            options_ended = *parser.words++;
        else if (!(is_option ? take_option(&parser) : take_operand(&parser)))
            return false;
        if (arguments->command >= COMMAND_HELP) return true;
    }
    return settle_outputs(&parser) && check_combination(&parser);
}
