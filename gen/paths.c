#include "paths.h"

#include "known_answers.h"
#include "module/dispatcher.h"

#include <stdlib.h>

/* A network's paths all take their weights packed, and a layer's have a `_pack` even if the layer's are baked. */
static struct options path_options(const struct graph *graph, const struct options *options,
                                   const struct path_target *target, const char *name) {
    struct options own = *options;
    own.machine = machine_for(target->isa);
    if (options->path_cpu) (void)plan_for_cpu(&own.machine, options->path_cpu);
    own.outer_name = options->name;
    own.name = name;
    own.separates_weights = own.packs_at_start = !graph->is_layer;
    own.picks_path = own.has_self_test = false;
    return own;
}

/* Free the program either way. */
static bool write_path(const struct graph *graph, const struct options *own, struct program *program, struct path *path,
                       convgen_error *error) {
    struct source source = {0};
    bool ok = build_program(graph, own, program, error) && write_program(program, own, &source, error);
    if (ok) path->sizes = find_sizes(program, own);
    text_take(&path->code, &source.code);
    source_free(&source);
    return ok;
}

bool generate_paths(const struct graph *graph, const struct options *options, struct source *source,
                    convgen_error *error) {
    struct path_target targets[MAX_PATHS];
    struct program program = {0};
    struct paths paths = {.count = list_path_targets(has_integer_windows(graph), targets), .program = &program};
    struct answers *answers = NULL;
    struct text summary = {0};
    bool ok = find_answers(graph, options, &answers, error);
    text_add(&summary, "auto: it runs the best of these that the CPU has:");
    for (int i = 0; ok && i < paths.count; i++) {
        paths.list[i] = (struct path){targets[i].condition, .name = phrase("%s_%s", options->name, targets[i].suffix)};
        struct options own = path_options(graph, options, &targets[i], paths.list[i].name.text);
        if (i > 0) own.warnings = NULL;
        program_free(&program);
        ok = write_path(graph, &own, &program, &paths.list[i], error);
        text_printf(&summary, " %s%s", targets[i].isa->name, i + 1 < paths.count ? "," : "\n");
    }
    ok = ok && write_dispatcher(&paths, options, &summary, answers, source, error);
    for (int i = 0; i < paths.count; i++) text_free(&paths.list[i].code);
    program_free(&program);
    text_free(&summary);
    free(answers);
    return ok;
}

bool choose_widest_path(const struct graph *graph, struct options *options, convgen_error *error) {
    struct path_target targets[MAX_PATHS];
    const struct options given = *options;
    int64_t most = -1;
    bool ok = true;
    for (int i = 0, count = list_path_targets(has_integer_windows(graph), targets); ok && i < count; i++) {
        struct options own = path_options(graph, &given, &targets[i], given.name);
        struct program program;
        own.warnings = NULL;
        ok = build_program(graph, &own, &program, error);
        int64_t scratch = ok ? find_sizes(&program, &own).scratch : -1;
        if (scratch > most) {
            most = scratch;
            *options = own;
        }
        program_free(&program);
    }
    options->warnings = given.warnings;
    return ok;
}
