/* The command line. */
#ifndef CONVGEN_CLI_ARGUMENTS_H
#define CONVGEN_CLI_ARGUMENTS_H

#include "plan/schedule.h"

enum command { COMMAND_GENERATE, COMMAND_EXPLAIN, COMMAND_HELP, COMMAND_VERSION };

struct arguments {
    enum command command;
    const char *spec;   /* "-" is standard input */
    const char *output; /* NULL is standard output */
    bool json, named_target;
    struct options options; /* without a name unless one was given */
};

extern const char usage[];

bool parse_arguments(int count, char **words, struct arguments *arguments, convgen_error *error);

#endif
