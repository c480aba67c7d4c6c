/* The command line. */
#ifndef CONVGEN_CLI_ARGUMENTS_H
#define CONVGEN_CLI_ARGUMENTS_H

#include "front/import/import.h"
#include "generate.h"

enum command {
    COMMAND_GENERATE,
    COMMAND_EXPLAIN,
    COMMAND_RUN,
    COMMAND_CHECK,
    COMMAND_BENCH,
    COMMAND_TUNE,
    COMMAND_IMPORT,
    COMMAND_QUANTIZE,
    COMMAND_HELP, /* from here on they take no spec */
    COMMAND_VERSION,
    COMMAND_SCHEMA,
    COMMAND_OPERATORS,
};

enum { NO_DUMP = -1 };

/* What was not given is NULL or 0. */
struct arguments {
    enum command command;
    const char *spec;             /* "-" is standard input */
    const char *output, *depfile; /* the former is the last of `outputs` */
    struct strings inputs, outputs, expected;
    const char *weights, *bias;
    const char *weights_file; /* empty if it was given no name */
    const char *portable_weights;
    struct model_changes changes;
    const char *as_framework;
    bool json, svg, tensors, steps, self_test, has_tolerance;
    long step;          /* or NO_STEP */
    int dump;           /* the count of passes after which to print, or NO_DUMP */
    double tolerance;   /* it has a default */
    double budget;      /* seconds; it has a default */
    size_t max_scratch; /* the options point at it, if it was given */
    convgen_options options;
};

struct text usage(void);

/* `words` follow the program's name, and end with NULL. */
bool parse_arguments(char **words, struct arguments *arguments, convgen_error *error);

#endif
