/* Options, and the C that a layer gives with them. */
#include "gpu_layer.h"
#include "handles.h"
#include "target/headers.h"
#include "tools/tune/file.h"

#include <stdlib.h>
#include <string.h>

static bool resolve_target(const convgen_layer *layer, const convgen_options *given, const char *default_target,
                           struct options *options, convgen_error *error) {
    const char *schedule = given->schedule;
    if (given->target || !schedule) {
        const struct isa *isa =
            find_isa(given->target ? given->target : default_target, has_integer_windows(graph_of(layer)), error);
        if (!isa) return false;
        options->machine = machine_for(isa);
    }
    if (!schedule) return true;
    if (is_network(layer)) return open_network_schedule(schedule, options, error);
    return load_schedule_file(schedule, &layer->layer, &layer->geometry, options, error);
}

/* A saved schedule decides what the CPU's costs would, and it may fit only the caches that it was made with. */
static bool resolve_cpu(const convgen_options *given, const char *default_target, struct machine *machine,
                        convgen_error *error) {
    bool is_native = !given->schedule && same_word(given->target ? given->target : default_target, "native");
    const struct cpu *cpu = NULL;
    if (given->cpu && !same_word(given->cpu, "generic") && find_gpu(given->cpu, error))
        return REFUSE(error, "cpu: %s is a GPU, and needs the target cuda", given->cpu);
    if (!find_cpu(given->cpu ? given->cpu : is_native ? "native" : "generic", &cpu, error)) return false;
    return !cpu || plan_for_cpu(machine, cpu) || !given->cpu || same_word(given->cpu, "native") ||
           REFUSE(error, "cpu: %s is for the x86 targets, and not for %s", cpu->name, machine->isa->name);
}

static bool resolve_paths(const convgen_options *given, struct options *options, convgen_error *error) {
    options->picks_path = given->target && same_word(given->target, "auto");
    if (!options->picks_path) return true;
    if (given->schedule) return REFUSE(error, "target: a schedule is for one instruction set, and auto has several");
    if (options->shares_io)
        return REFUSE(error, "--share-io gives fixed offsets, which the paths of auto do not share");
    return !given->cpu || find_cpu(given->cpu, &options->path_cpu, error);
}

static bool resolve_weights(const convgen_layer *layer, const char *place, struct options *options,
                            convgen_error *error) {
    if (!place || same_word(place, "code")) return true;
    options->separates_weights = true;
    options->packs_at_start = same_word(place, "portable");
    if (!options->packs_at_start && !same_word(place, "file"))
        return REFUSE(error, "weights: \"%.40s\" is not code, file or portable", place);
    if (is_network(layer)) return true;
    error_set(error, "%s is for networks; leave \"weights\" out of a layer to give them at run time",
              options->packs_at_start ? "--portable-weights" : "--weights-file");
    error_locate(error, text_string(&layer->origin));
    return false;
}

static const char *gpu_obstacle(const convgen_layer *layer, const convgen_options *given) {
    if (is_network(layer)) return "networks; it takes a single layer";
    if (is_integer(&layer->geometry.quantization)) return "integer layers; it takes float32";
    if (is_streamed(&layer->geometry)) return "streams";
    if (given->schedule) return "--schedule";
    if (given->threads > 1) return "--threads";
    if (given->full_unroll) return "--unroll full";
    if (given->optimize && same_word(given->optimize, "size")) return "--optimize size";
    return given->self_test ? "--self-test" : NULL;
}

static bool resolve_machine(const convgen_layer *layer, const convgen_options *given, const char *default_target,
                            struct options *options, convgen_error *error) {
    if (!given->target || !same_word(given->target, "cuda"))
        return resolve_target(layer, given, default_target, options, error) &&
               resolve_cpu(given, default_target, &options->machine, error);
    if (gpu_obstacle(layer, given)) {
        error_set(error, "the target cuda is not for %s", gpu_obstacle(layer, given));
        error_locate(error, text_string(&layer->origin));
        return false;
    }
    options->machine = machine_for(&portable_isa);
    options->gpu = find_gpu(given->cpu, error);
    return options->gpu != NULL;
}

bool resolve_options(const convgen_layer *layer, const convgen_options *given, const char *default_target,
                     struct options *options, convgen_error *error) {
    static const convgen_options defaults = {0};
    if (!layer) return REFUSE(error, "the layer is NULL; the call that should have made it has the reason");
    if (!given) given = &defaults;
    if (memcmp(given->reserved, defaults.reserved, sizeof defaults.reserved) != 0)
        return REFUSE(error, "options: a reserved field is set; zero the options first, or use a newer convgen");
    *options = (struct options){.name = *convgen_layer_name(layer) ? convgen_layer_name(layer)
                                        : is_network(layer)        ? "net"
                                                                   : "layer",
                                .full_unroll = given->full_unroll != 0,
                                .threads = given->threads ? given->threads : 1,
                                .exact = given->exact != 0,
                                .has_self_test = given->self_test != 0,
                                .skipped_passes = layer->skipped_passes,
                                .limits_scratch = given->max_scratch && *given->max_scratch <= INT64_MAX};
    options->optimizes_size = given->optimize && same_word(given->optimize, "size");
    options->optimizes_ram = given->optimize && same_word(given->optimize, "ram");
    if (given->optimize && !options->optimizes_size && !options->optimizes_ram && !same_word(given->optimize, "speed"))
        return REFUSE(error, "optimize: \"%.40s\" is not speed, size or ram", given->optimize);
    options->shares_io = given->share_io != 0;
    if (options->shares_io && !is_network(layer))
        return REFUSE(error, "--share-io is for networks; write {\"input\": [...], \"layers\": [this layer]}");
    if (given->name) options->name = given->name;
    if (options->limits_scratch) options->max_scratch = (int64_t)*given->max_scratch;
    if (!resolve_machine(layer, given, default_target, options, error)) return false;
    if (!resolve_paths(given, options, error) || !resolve_weights(layer, given->weights, options, error)) return false;
    if (options->threads < 1 || options->threads > MAX_THREADS)
        return REFUSE(error, "threads: %d is not from 1 to %d", options->threads, MAX_THREADS);
    const char *fault = identifier_fault(options->name);
    return !fault || REFUSE(error, "name: \"%.80s\" %s", options->name, fault);
}

bool write_source(const convgen_layer *layer, const struct options *options, struct source *source,
                  convgen_error *error) {
    *source = (struct source){0};
    if (options->gpu)
        return check_cuda_name(options->name, error) &&
               generate_gpu_layer(&layer->layer, &layer->geometry, options, source, error);
    struct path_target targets[MAX_PATHS] = {{.isa = options->machine.isa}};
    for (int i = 0, count = options->picks_path ? list_path_targets(false, targets) : 1; i < count; i++)
        if (!check_name(options->name, targets[i].isa, error)) return false;
    if ((options->picks_path ? generate_paths : generate)(graph_of(layer), options, source, error)) return true;
    error_locate(error, text_string(&layer->origin));
    return false;
}

int convgen_layer_generate(const convgen_layer *layer, const convgen_options *given, convgen_files *files,
                           convgen_error *error) {
    convgen_error ignored;
    if (!error) error = &ignored;
    struct options options;
    struct source source = {0};
    bool ok = resolve_options(layer, given, "native", &options, error) && write_source(layer, &options, &source, error);
    if (!ok) source_free(&source);
    *files = (convgen_files){source.code.bytes, source.header.bytes, source.weights.bytes, source.weights.length};
    return ok ? 0 : -1;
}

char *convgen_layer_source(const convgen_layer *layer, const convgen_options *options, convgen_error *error) {
    convgen_files files;
    (void)convgen_layer_generate(layer, options, &files, error);
    free(files.header);
    free(files.weights);
    return files.code;
}

char *convgen_layer_header(const convgen_layer *layer, const convgen_options *options, convgen_error *error) {
    convgen_files files;
    (void)convgen_layer_generate(layer, options, &files, error);
    free(files.code);
    free(files.weights);
    return files.header;
}
