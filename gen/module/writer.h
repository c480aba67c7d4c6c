/* A module while it is written, and the parts of the writer that have files of their own. */
#ifndef CONVGEN_MODULE_WRITER_H
#define CONVGEN_MODULE_WRITER_H

#include "cwriter/template.h"
#include "module/calls.h"
#include "module/module.h"
#include "module/sections.h"
#include "module/stored_tensors.h"

struct module_writer {
    const struct program *program;
    const struct options *options;
    struct routines routines;
    struct unit unit; /* has the file's names and machine, and no code */
    struct text parameters, arguments, hosted_arguments;
    struct interface_sizes sizes;
    struct stored_tensors stored; /* if the weights are portable */
    struct sections sections;
};

/* Close it either way. */
bool open_writer(struct module_writer *writer, const struct program *program, const struct options *options,
                 convgen_error *error);
void close_writer(struct module_writer *writer);

/* False if memory has run out. */
bool finish_files(struct module_writer *writer, struct source *source);

/* Fills a template with what is known of the module, and adds a blank line. `more` may be NULL. */
void fill_module(const struct module_writer *writer, struct text *out, const char *skeleton, const struct hole *more);

/* The same for a function whose body calls steps. */
void fill_caller(const struct module_writer *writer, struct text *out, const char *skeleton, enum call_kind kind);

/* The same with what is known of a stream. */
void fill_stream(const struct module_writer *writer, struct text *out, const char *skeleton, const struct hole *more);

/* The macros and the prototypes, which both files have. */
void write_interface(struct module_writer *writer);

/* The definitions of the entry points. */
void write_layer_entries(struct module_writer *writer);
void write_network_entries(struct module_writer *writer, const struct text *weights);

/* A stream's `_reset` and `_push`. The first goes before the entry points that take a block, and the second after them.
 */
void write_stream_state(struct module_writer *writer);
void write_variables(struct module_writer *writer);
void write_stream_push(struct module_writer *writer);

/* There are answers for each output. */
void write_self_test(struct module_writer *writer, const struct answers *answers);

static inline bool can_push(const struct graph *graph) {
    return graph->streams && graph->input_count == 1 && graph->output_count == 1;
}

#endif
