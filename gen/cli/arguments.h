/* The command line. */
#ifndef CONVGEN_CLI_ARGUMENTS_H
#define CONVGEN_CLI_ARGUMENTS_H

#include "base/error.h"

enum command {
    COMMAND_GENERATE,
    COMMAND_EXPLAIN,
    COMMAND_RUN,
    COMMAND_BENCH,
    COMMAND_TUNE,
    COMMAND_HELP,
    COMMAND_VERSION
};

/* What was not given is NULL or 0. */
struct arguments {
    enum command command;
    const char *spec; /* "-" is standard input */
    const char *output, *depfile;
    const char *input, *weights, *bias;
    bool json;
    double budget;      /* seconds; it has a default */
    size_t max_scratch; /* the options point at it, if it was given */
    convgen_options options;
};

extern const char usage[];

/* `words` follow the program's name, and end with NULL. */
bool parse_arguments(char **words, struct arguments *arguments, convgen_error *error);

#endif
