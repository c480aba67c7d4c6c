#include "cli/arguments.h"

#include "base/file.h"
#include "base/identifier.h"
#include "base/words.h"
#include "cuda/gpu.h"
#include "front/spec/vocabulary.h"
#include "kernel/schedule.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum flag {
    FLAG_OUTPUT,
    FLAG_TARGET,
    FLAG_CPU,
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
    FLAG_AS,
    FLAG_EXPECT,
    FLAG_TOLERANCE,
    FLAG_STEP,
    FLAG_DUMP,
    FLAG_SKIP,
    FLAG_CUT,
    FLAG_INPUT_SHAPE,
    FLAG_CONSTANT,
    FLAG_SIGNATURE,
    FLAG_START,
    FLAG_OPERATOR,
    FLAG_BLOCK,
    FLAG_TIME_AXIS,
    FLAG_MEAN,
    FLAG_SCALE,
    FLAG_CALIBRATION,
    FLAG_WEIGHTS_FILE,
    FLAG_PORTABLE_WEIGHTS,
    FLAG_SVG,
    FLAG_JSON, /* from here on they take no value */
    FLAG_EXACT,
    FLAG_TENSORS,
    FLAG_STEPS,
    FLAG_SHARE_IO,
    FLAG_STREAM,
    FLAG_IMAGE,
    FLAG_SELF_TEST,
    FLAG_HELP, /* from here on they are commands, in the same order */
    FLAG_VERSION,
    FLAG_SCHEMA,
    FLAG_OPERATORS,
};

static const struct word flags[] = {
    {"-o", FLAG_OUTPUT},
    {"--output", FLAG_CUT},
    {"--input-shape", FLAG_INPUT_SHAPE},
    {"--constant", FLAG_CONSTANT},
    {"--signature", FLAG_SIGNATURE},
    {"--start", FLAG_START},
    {"--operator", FLAG_OPERATOR},
    {"--tensors", FLAG_TENSORS},
    {"--weights-file", FLAG_WEIGHTS_FILE},
    {"--portable-weights", FLAG_PORTABLE_WEIGHTS},
    {"--target", FLAG_TARGET},
    {"--cpu", FLAG_CPU},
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
    {"--svg", FLAG_SVG},
    {"--as", FLAG_AS},
    {"--expect", FLAG_EXPECT},
    {"--tolerance", FLAG_TOLERANCE},
    {"--step", FLAG_STEP},
    {"--steps", FLAG_STEPS},
    {"--dump", FLAG_DUMP},
    {"--skip", FLAG_SKIP},
    {"--max-scratch", FLAG_MAX_SCRATCH},
    {"--schedule", FLAG_SCHEDULE},
    {"--budget", FLAG_BUDGET},
    {"--exact", FLAG_EXACT},
    {"--share-io", FLAG_SHARE_IO},
    {"--image", FLAG_IMAGE},
    {"--mean", FLAG_MEAN},
    {"--scale", FLAG_SCALE},
    {"--stream", FLAG_STREAM},
    {"--block", FLAG_BLOCK},
    {"--time-axis", FLAG_TIME_AXIS},
    {"--self-test", FLAG_SELF_TEST},
    {"--calibration", FLAG_CALIBRATION},
    {"--help", FLAG_HELP},
    {"-h", FLAG_HELP},
    {"--version", FLAG_VERSION},
    {"--schema", FLAG_SCHEMA},
    {"--operators", FLAG_OPERATORS},
    {NULL, 0},
};

static const struct word commands[] = {
    {"explain", COMMAND_EXPLAIN},   {"run", COMMAND_RUN},   {"check", COMMAND_CHECK},
    {"bench", COMMAND_BENCH},       {"tune", COMMAND_TUNE}, {"import", COMMAND_IMPORT},
    {"quantize", COMMAND_QUANTIZE}, {"help", COMMAND_HELP}, {NULL, 0}};

#define BY(command) (1U << COMMAND_##command)

/* A bit for each command that takes it. */
static unsigned takers(enum flag flag) {
    switch (flag) {
    case FLAG_OUTPUT: return ~(BY(CHECK) | BY(BENCH));
    case FLAG_CUT:
    case FLAG_INPUT_SHAPE:
    case FLAG_SIGNATURE:
    case FLAG_START:
    case FLAG_OPERATOR:
    case FLAG_CONSTANT: return ~0U;
    case FLAG_DUMP:
    case FLAG_WEIGHTS_FILE:
    case FLAG_PORTABLE_WEIGHTS:
    case FLAG_NAME: return BY(GENERATE) | BY(EXPLAIN);
    case FLAG_SELF_TEST:
    case FLAG_DEPFILE: return BY(GENERATE);
    case FLAG_INPUT:
    case FLAG_WEIGHTS:
    case FLAG_BIAS: return BY(RUN) | BY(CHECK);
    case FLAG_CALIBRATION: return BY(QUANTIZE);
    case FLAG_COMPILER: return BY(QUANTIZE) | BY(RUN) | BY(CHECK) | BY(BENCH) | BY(TUNE);
    case FLAG_SCHEDULE: return ~(BY(TUNE) | BY(IMPORT) | BY(QUANTIZE));
    case FLAG_BUDGET: return BY(TUNE);
    case FLAG_STEPS: return BY(BENCH);
    case FLAG_JSON: return BY(QUANTIZE) | BY(EXPLAIN) | BY(CHECK) | BY(BENCH);
    case FLAG_STEP: return BY(EXPLAIN) | BY(CHECK);
    case FLAG_AS:
    case FLAG_TENSORS:
    case FLAG_SVG: return BY(EXPLAIN);
    case FLAG_EXPECT:
    case FLAG_TOLERANCE: return BY(CHECK);
    default: return ~(BY(IMPORT) | BY(QUANTIZE));
    }
}

struct parser {
    char **words;
    struct arguments *arguments;
    uint64_t given; /* a bit for each flag */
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

static bool set_tolerance(struct arguments *arguments, const char *value, convgen_error *error) {
    char *end = NULL;
    arguments->tolerance = strtod(value, &end);
    return (!*end && arguments->tolerance >= 0 && arguments->tolerance <= 1) ||
           REFUSE(error, "--tolerance takes a share of the largest output, from 0 to 1, not \"%s\"", value);
}

static bool set_step(struct arguments *arguments, const char *value, convgen_error *error) {
    char *end = NULL;
    arguments->step = strtol(value, &end, 10);
    return (!*end && arguments->step >= 0) ||
           REFUSE(error, "--step takes a number from the table that explain prints, not \"%s\"", value);
}

static bool set_optimize(convgen_options *options, const char *value, convgen_error *error) {
    options->optimize = value;
    return same_word(value, "speed") || same_word(value, "size") || same_word(value, "ram") ||
           REFUSE(error, "--optimize takes speed, size or ram, not \"%s\"", value);
}

static bool set_stream(struct stream_request *stream, enum flag flag, const char *value, convgen_error *error) {
    char *end = NULL;
    long number = strtol(value, &end, 10), most = flag == FLAG_BLOCK ? INT32_MAX : MAX_DIMENSIONS - 1;
    if (*end || number < 1 || number > most)
        return REFUSE(error, "%s takes a whole number from 1 to %ld, not \"%s\"", word_for(flags, (int)flag), most,
                      value);
    if (flag == FLAG_BLOCK)
        stream->block = number;
    else
        stream->axis = (int)number;
    return true;
}

static bool set_channels(struct channel_numbers *numbers, enum flag flag, const char *value, convgen_error *error) {
    const char *rest = value;
    for (numbers->count = 0; numbers->count < MAX_IMAGE_CHANNELS;) {
        char *end = NULL;
        float number = numbers->at[numbers->count++] = strtof(rest, &end);
        if (end == rest || !isfinite(number) || (*end && *end != ',')) break;
        if (!*end) return true;
        rest = end + 1;
    }
    return REFUSE(error, "%s takes a number, or one for each channel as 1.5,2,2.5; not \"%s\"",
                  word_for(flags, (int)flag), value);
}

static bool set_dump(struct arguments *arguments, const char *value, convgen_error *error) {
    struct word passes[MAX_PASSES + 1];
    list_passes(passes);
    const struct word *pass = find_word(passes, value);
    if (!pass) return REFUSE(error, "--dump: unknown pass \"%s\"%s", value, word_advice(passes, value).text);
    arguments->dump = pass->value;
    arguments->changes.skipped_passes |= graph_passes_after(pass->value);
    return true;
}

static bool skip_pass(struct arguments *arguments, const char *value, convgen_error *error) {
    struct word passes[MAX_PASSES + 1], *end = passes;
    list_passes(passes);
    for (const struct word *pass = passes + 1; pass->text; pass++)
        if (optional_passes() >> (pass->value - 1) & 1) *end++ = *pass;
    *end = (struct word){NULL, 0};
    const struct word *pass = find_word(passes, value);
    if (!pass)
        return REFUSE(error, "--skip: \"%s\" is no pass that can be left out%s", value,
                      word_advice(passes, value).text);
    arguments->changes.skipped_passes |= 1U << (pass->value - 1);
    return true;
}

static bool add_string(struct strings *list, enum flag flag, const char *value, convgen_error *error) {
    if (list->count == MAX_IO)
        return REFUSE(error, "%s is given more than %d times", word_for(flags, (int)flag), MAX_IO);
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
    case FLAG_START: return add_string(&arguments->changes.starts, flag, value, error);
    case FLAG_OPERATOR: return add_string(&arguments->changes.operators, flag, value, error);
    case FLAG_SIGNATURE: arguments->changes.signature = value; return true;
    case FLAG_PORTABLE_WEIGHTS: arguments->portable_weights = value; return true;
    case FLAG_WEIGHTS_FILE: arguments->weights_file = value; return true;
    case FLAG_DEPFILE: arguments->depfile = value; return true;
    case FLAG_INPUT: return add_string(&arguments->inputs, flag, value, error);
    case FLAG_EXPECT: return add_string(&arguments->expected, flag, value, error);
    case FLAG_TOLERANCE: return set_tolerance(arguments, value, error);
    case FLAG_DUMP: return set_dump(arguments, value, error);
    case FLAG_SKIP: return skip_pass(arguments, value, error);
    case FLAG_STEP: return set_step(arguments, value, error);
    case FLAG_SVG: arguments->svg = true; return !*value || set_value(arguments, FLAG_OUTPUT, value, error);
    case FLAG_AS:
        arguments->as_framework = value;
        return find_word(framework_words, value) ||
               REFUSE(error, "--as: unknown framework \"%s\"%s", value, word_advice(framework_words, value).text);
    case FLAG_WEIGHTS: arguments->weights = value; return true;
    case FLAG_BIAS: arguments->bias = value; return true;
    case FLAG_SCHEDULE: options->schedule = value; return true;
    case FLAG_MAX_SCRATCH: return set_max_scratch(arguments, value, error);
    case FLAG_BUDGET: return set_budget(arguments, value, error);
    case FLAG_UNROLL: return choose("--unroll", value, "auto", "full", &options->full_unroll, error);
    case FLAG_OPTIMIZE: return set_optimize(options, value, error);
    case FLAG_BLOCK:
    case FLAG_TIME_AXIS: return set_stream(&arguments->changes.stream, flag, value, error);
    case FLAG_MEAN: return set_channels(&arguments->changes.image.mean, flag, value, error);
    case FLAG_SCALE: return set_channels(&arguments->changes.image.scale, flag, value, error);
    case FLAG_CALIBRATION: return add_string(&arguments->inputs, flag, value, error);
    case FLAG_COMPILER: return set_compiler(options, value, error);
    case FLAG_THREADS: return set_threads(options, value, error);
    case FLAG_CPU:
        options->cpu = value;
        return find_gpu(value, error) ||
               (strncmp(value, "sm_", 3) != 0 && find_cpu(value, &(const struct cpu *){NULL}, error));
    case FLAG_TARGET: options->target = value; return find_isa(value, false, error) != NULL;
    default:
        options->name = value;
        return !identifier_fault(value) || REFUSE(error, "--name: \"%s\" %s", value, identifier_fault(value));
    }
}

/* Two flags may go without their value. This says whether the word that follows one is something else. */
static bool lacks_value(const struct arguments *arguments, enum flag flag, const char *word) {
    if (flag == FLAG_SVG) return !word || !has_extension(word, ".svg");
    return flag == FLAG_WEIGHTS_FILE &&
           (!word || word[0] == '-' || (!arguments->spec && (has_model_name(word) || has_extension(word, ".json"))));
}

/* Takes an option and its value, which follows it or an equals sign. */
static bool take_option(struct parser *parser) {
    struct arguments *arguments = parser->arguments;
    convgen_error *error = parser->error;
    const char *word = *parser->words++, *equals = strchr(word, '=');
    struct phrase name = phrase("%.*s", (int)strcspn(word, "="), word);
    const struct word *flag = find_word(flags, name.text), *nearest = flag ? NULL : nearest_word(flags, name.text);
    if (nearest && strlen(name.text) > 2 && strlen(nearest->text) > 2)
        return REFUSE(error, "unknown option %s; did you mean %s?", name.text, nearest->text);
    if (!flag) return REFUSE(error, "unknown option %s", name.text);
    parser->given |= (uint64_t)1 << flag->value;
    if (flag->value >= FLAG_JSON) {
        arguments->json |= flag->value == FLAG_JSON;
        arguments->tensors |= flag->value == FLAG_TENSORS;
        arguments->steps |= flag->value == FLAG_STEPS;
        arguments->self_test |= flag->value == FLAG_SELF_TEST;
        arguments->changes.stream.is_wanted |= flag->value == FLAG_STREAM;
        arguments->changes.image.is_wanted |= flag->value == FLAG_IMAGE;
        arguments->options.share_io |= flag->value == FLAG_SHARE_IO;
        arguments->options.exact |= flag->value == FLAG_EXACT;
        if (flag->value >= FLAG_HELP) arguments->command = (enum command)(COMMAND_HELP + flag->value - FLAG_HELP);
        return !equals || REFUSE(error, "%s takes no value", name.text);
    }
    const char *value = equals ? equals + 1 : *parser->words;
    if (!equals && lacks_value(arguments, (enum flag)flag->value, value))
        return set_value(arguments, (enum flag)flag->value, "", error);
    if (!value || !*value || (!equals && strncmp(value, "--", 2) == 0))
        return REFUSE(error, "%s needs a value", name.text);
    if (!equals) parser->words++;
    return set_value(arguments, (enum flag)flag->value, value, error);
}

static bool take_operand(struct parser *parser) {
    struct arguments *arguments = parser->arguments;
    const char *word = *parser->words++;
    const struct word *command = arguments->command == COMMAND_GENERATE ? find_word(commands, word) : NULL;
    if (arguments->spec && arguments->command == COMMAND_GENERATE && strcmp(arguments->spec, "verify") == 0)
        return REFUSE(parser->error,
                      "verify is in the Python package; pip install gives a convgen command that has it");
    if (arguments->spec && arguments->command == COMMAND_GENERATE && !strpbrk(arguments->spec, "./"))
        return REFUSE(parser->error, "unknown command \"%s\"%s", arguments->spec,
                      word_advice(commands, arguments->spec).text);
    if (arguments->spec)
        return REFUSE(parser->error, "\"%s\" is the spec, so \"%s\" is one too many; %s", arguments->spec, word,
                      arguments->command == COMMAND_CHECK ? "tensors follow --input and --expect"
                                                          : "an output follows -o");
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
    bool takes_cuts = given.count > 0 && arguments->spec && names_network(arguments->spec),
         has_file = arguments->output;
    arguments->changes.cuts.count = 0;
    arguments->changes.keeps_spec = arguments->command == COMMAND_IMPORT || arguments->command == COMMAND_QUANTIZE;
    for (int i = 0; i < given.count; i++) {
        const char *word = given.items[i];
        bool is_file =
            !takes_cuts ||
            (!has_file && (has_extension(word, ".c") || has_extension(word, ".npy") || has_extension(word, ".json")));
        if (is_file) parser->given |= (uint64_t)1 << FLAG_OUTPUT;
        if (!set_value(arguments, is_file ? FLAG_OUTPUT : FLAG_CUT, word, parser->error)) return false;
    }
    return true;
}

/* Text in a file of such a name is never what was meant. */
static void follow_extension(struct arguments *arguments) {
    if (arguments->command != COMMAND_EXPLAIN || !arguments->output || arguments->json || arguments->svg) return;
    arguments->svg = has_extension(arguments->output, ".svg");
    arguments->json = has_extension(arguments->output, ".json");
}

static bool check_flags_apply(const struct parser *parser) {
    const struct arguments *arguments = parser->arguments;
    const char *command = word_for(commands, (int)arguments->command);
    if (arguments->command == COMMAND_CHECK && parser->given >> FLAG_OUTPUT & 1)
        return REFUSE(parser->error, "check writes no file; the output to check follows --expect");
    for (enum flag flag = 0; flag < FLAG_HELP; flag++)
        if (parser->given >> flag & 1 && !(takers(flag) >> arguments->command & 1))
            return REFUSE(parser->error, "%s does not apply to %s", word_for(flags, (int)flag),
                          command ? command : "writing C");
    return true;
}

static bool check_files(const struct parser *parser) {
    const struct arguments *arguments = parser->arguments;
    if (arguments->command == COMMAND_RUN && (!arguments->inputs.count || !arguments->output))
        return REFUSE(parser->error, "run needs two files: --input x.npy and -o y.npy");
    if (arguments->command == COMMAND_CHECK && (!arguments->inputs.count || !arguments->expected.count))
        return REFUSE(parser->error, "check needs two files: --input x.npy and --expect y.npy");
    if (arguments->weights_file && arguments->portable_weights)
        return REFUSE(parser->error, "--weights-file does not go with --portable-weights");
    if (arguments->command == COMMAND_IMPORT && !arguments->output)
        return REFUSE(parser->error, "import needs a folder to write to: -o DIR");
    if (arguments->command == COMMAND_QUANTIZE && (!arguments->inputs.count || !arguments->output))
        return REFUSE(parser->error,
                      "quantize needs sample inputs and a folder to write to: --calibration x.npy -o DIR");
    return true;
}

static bool check_combination(const struct parser *parser) {
    const struct arguments *arguments = parser->arguments;
    if (!arguments->spec) return REFUSE(parser->error, "no spec was given");
    if (!check_flags_apply(parser) || !check_files(parser)) return false;
    if (!arguments->changes.stream.is_wanted && (arguments->changes.stream.block || arguments->changes.stream.axis))
        return REFUSE(parser->error, "%s needs --stream", arguments->changes.stream.block ? "--block" : "--time-axis");
    const struct image_request *image = &arguments->changes.image;
    if (!image->is_wanted && (image->mean.count || image->scale.count))
        return REFUSE(parser->error, "--mean and --scale need --image");
    if (arguments->svg && (arguments->json || arguments->as_framework))
        return REFUSE(parser->error, "--svg does not go with %s", arguments->json ? "--json" : "--as");
    if (arguments->dump != NO_DUMP && (arguments->output || arguments->depfile || arguments->json || arguments->svg ||
                                       arguments->as_framework || arguments->tensors || arguments->step != NO_STEP))
        return REFUSE(parser->error,
                      "--dump prints text, and does not go with -o, --depfile, or another kind of report");
    if (arguments->tensors &&
        (arguments->svg || arguments->as_framework || arguments->output || arguments->step != NO_STEP))
        return REFUSE(parser->error, "--tensors prints a list, and does not go with --svg, --as, --step or -o");
    if (arguments->command == COMMAND_GENERATE && arguments->weights_file && !*arguments->weights_file &&
        !arguments->output)
        return REFUSE(parser->error, "--weights-file needs a name, or -o to take one from");
    return !arguments->depfile || arguments->output ||
           REFUSE(parser->error, "--depfile needs -o, to name the rule's target");
}

bool parse_arguments(char **words, struct arguments *arguments, convgen_error *error) {
    *arguments = (struct arguments){.budget = 10, .tolerance = 1e-4, .step = NO_STEP, .dump = NO_DUMP};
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
    if (!settle_outputs(&parser)) return false;
    follow_extension(arguments);
    arguments->has_tolerance = parser.given >> FLAG_TOLERANCE & 1;
    return check_combination(&parser);
}
