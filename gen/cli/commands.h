/* What the command does with a layer or a network. None of these prints: each leaves its words for main. */
#ifndef CONVGEN_CLI_COMMANDS_H
#define CONVGEN_CLI_COMMANDS_H

#include "cli/arguments.h"
#include "handles.h"

struct job {
    const struct arguments *arguments;
    const convgen_layer *layer;
    struct text printed;      /* for standard output */
    struct phrase note;       /* a line for standard error, if any */
    struct warnings warnings; /* beyond the layer's own */
    bool found_fault;         /* by `check`, which has then done its job all the same */
    void (*show_progress)(const char *line);
    convgen_error *error;
};

/* The options for written C. They point at the name. */
struct request {
    struct phrase name;
    struct options options;
};

bool make_request(struct job *job, struct request *request);

/* convgen_compile(), but the job gets the plan's warnings. */
convgen_kernel *compile_job(struct job *job);

/* Puts the spec's name before the message, and is false. */
bool blame_spec(const struct job *job);

/* build_program(), with the spec's name in a message. */
bool program_job(const struct job *job, const struct options *options, struct program *program);

/* Turns the job to one kernel of its network: the one that --step names, or the only one if the command can say more
 * of a layer. `alone` holds it as a layer, of which only the graph is freed. Any other job is left as it is. */
bool narrow_job(struct job *job, convgen_layer *alone);

bool generate_command(struct job *job);
bool explain_command(struct job *job);
bool dump_command(struct job *job);
bool quantize_command(struct job *job);
bool run_command(struct job *job);
bool check_command(struct job *job);
bool bench_command(struct job *job);
bool tune_command(struct job *job);
bool import_command(struct job *job);

#endif
