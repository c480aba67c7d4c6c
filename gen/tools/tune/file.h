/* Schedule files: a choice, with the layer and the target that it was made for. docs/tuning.md has the format. */
#ifndef CONVGEN_TOOLS_TUNE_FILE_H
#define CONVGEN_TOOLS_TUNE_FILE_H

#include "front/network/network.h"
#include "program/program.h"

#include <jansson.h>

enum { SCHEDULE_FORMAT_VERSION = 1 };

/* The "schedule" of a file. The first gives NULL if memory runs out. */
json_t *choice_json(const struct choice *choice);
bool read_choice_json(json_t *json, struct choice *choice, convgen_error *error);

struct text print_schedule_file(const struct layer *layer, const struct geometry *geometry, const struct choice *choice,
                                const struct isa *isa);

/* Has the options follow the file's choice. If they have no target yet, they get the file's. */
bool load_schedule_file(const char *path, const struct layer *layer, const struct geometry *geometry,
                        struct options *options, convgen_error *error);

/* A network's file has a choice for each kernel. Its target is read first, since the kernels follow from that. */
struct text print_network_schedule(const struct program *program);
bool open_network_schedule(const char *path, struct options *options, convgen_error *error);
bool load_network_schedule(const char *path, const struct program *program, convgen_error *error);

/* Whether one choice serves both. */
bool same_for_schedules(const struct graph *graph, const struct kernel *a, const struct kernel *b);

#endif
