/* Kernels: from a layer to something callable. */
#include "kernel.h"

#include "handles.h"

#include <stdlib.h>

/* It takes the source, which is whole if `ok`. */
static bool compile_source(convgen_kernel *kernel, struct source *source, bool ok, const struct options *options,
                           convgen_error *error) {
    ok = ok &&
         (kernel->compiler == CONVGEN_COMPILER_TCC
              ? compile_with_tcc(&source->code, &kernel->module, error)
              : compile_with_cc(&source->code, !options->machine.isa->for_floats.attribute, &kernel->module, error));
    source_free(source);
    return ok;
}

/* A network's scratch ends with a state, for a call that is given none. A layer does without. */
static void note_sizes(convgen_kernel *kernel, const struct program *program) {
    struct framing framing = graph_framing(program->graph);
    kernel->state_bytes = (size_t)program_state_bytes(program);
    if (program->graph->streams) {
        kernel->latency = (size_t)framing_latency(&framing);
        kernel->framing = (convgen_framing){program->graph->time_axis, program->graph->output_time_axis,
                                            (size_t)frames_in(&framing), (size_t)frames_out(&framing)};
    }
    if (!program->graph->is_layer) {
        kernel->steps = program->step_count;
        kernel->scratch_bytes = (size_t)program->scratch_bytes + kernel->state_bytes;
        return;
    }
    const struct schedule *schedule = &layer_kernel(program)->schedule;
    kernel->scratch_bytes = (size_t)part_scratch_bytes(schedule);
    kernel->takes_weights = has_weights(schedule);
    kernel->lacks_weights = kernel->takes_weights &&
                            !constant_numbers(program->graph, layer_kernel(program)->node->inputs.at[WINDOW_WEIGHTS]);
    kernel->packer = make_packer(schedule);
}

static bool pack(convgen_kernel *kernel, const struct program *program, convgen_error *error) {
    kernel->memory = calloc((size_t)program->weights_bytes + CACHE_LINE, 1);
    if (!kernel->memory) return OUT_OF_MEMORY(error);
    kernel->packed = kernel->memory + (-(uintptr_t)kernel->memory & (CACHE_LINE - 1));
    pack_program(program, kernel->packed);
    return true;
}

/* Baked weights are packed here like any others, rather than printed for a compiler to read back. */
struct options hosted_options(struct options options, convgen_compiler compiler) {
    if (compiler == CONVGEN_COMPILER_TCC) options.machine = through_tcc(options.machine);
    options.parts = options.threads;
    options.threads = 1;
    options.name = "net";
    options.host_name = MODULE_NAME;
    options.separates_weights = true;
    options.picks_path = options.packs_at_start = options.has_self_test = false;
    return options;
}

static bool build_kernel(convgen_kernel *kernel, const convgen_layer *layer, struct options options,
                         convgen_error *error) {
    options = hosted_options(options, kernel->compiler);
    kernel->parts = options.parts;
    kernel->target = options.machine.isa->name;
    struct program program;
    struct source source = {0};
    bool ok =
        build_program(graph_of(layer), &options, &program, error) && write_program(&program, &options, &source, error);
    ok = compile_source(kernel, &source, ok, &options, error) && pack(kernel, &program, error);
    if (ok) note_sizes(kernel, &program);
    program_free(&program);
    return ok;
}

/* Through libtcc a target without machine code has other vectors, and so other schedules. */
static bool needs_cc(const struct options *options) {
    return options->follows_choice &&
           through_tcc(options->machine).isa->floats->lanes != options->machine.isa->floats->lanes;
}

static convgen_kernel *compile_with(const convgen_layer *layer, struct options options, convgen_compiler compiler,
                                    convgen_error *error) {
    convgen_kernel *kernel = calloc(1, sizeof *kernel);
    if (kernel) kernel->compiler = compiler;
    if (kernel ? build_kernel(kernel, layer, options, error) : OUT_OF_MEMORY(error)) return kernel;
    error_locate(error, text_string(&layer->origin));
    convgen_kernel_free(kernel);
    return NULL;
}

/* On a CPU for which libtcc gets only scalar code, the system's compiler is tens of times better, if there is one. */
convgen_kernel *compile_kernel(const convgen_layer *layer, struct options options, convgen_compiler compiler,
                               convgen_error *error) {
    if (compiler != CONVGEN_COMPILER_DEFAULT) return compile_with(layer, options, compiler, error);
    bool can_use_tcc = has_libtcc && !needs_cc(&options);
    if (!can_use_tcc || !has_machine_code(native_isa(false))) {
        convgen_kernel *kernel = compile_with(layer, options, CONVGEN_COMPILER_CC, error);
        if (kernel || !can_use_tcc) return kernel;
    }
    return compile_with(layer, options, CONVGEN_COMPILER_TCC, error);
}

bool check_request(const convgen_layer *layer, const struct options *options, convgen_compiler compiler,
                   convgen_error *error) {
    if ((unsigned)compiler > CONVGEN_COMPILER_CC)
        return REFUSE(error, "compiler: %d is none of the CONVGEN_COMPILER values", (int)compiler);
    if (options->gpu)
        return REFUSE(error, "the target cuda cannot be compiled in memory; write its source, and give that to nvcc");
    if (compiler == CONVGEN_COMPILER_TCC && needs_cc(options))
        return REFUSE(error, "a schedule for the target %s needs the compiler cc, not tcc", options->machine.isa->name);
    bool integer = has_integer_windows(graph_of(layer));
    return host_runs(options->machine.isa, integer) ||
           REFUSE(error, "this CPU cannot run the target %s; its best is %s", options->machine.isa->name,
                  native_isa(integer)->name);
}

convgen_kernel *compile_request(const convgen_layer *layer, const convgen_options *given, struct warnings *warnings,
                                convgen_error *error) {
    convgen_compiler compiler = given ? given->compiler : CONVGEN_COMPILER_DEFAULT;
    struct options options;
    if (!resolve_options(layer, given, "native", &options, error) || !check_request(layer, &options, compiler, error))
        return NULL;
    options.warnings = warnings;
    return compile_kernel(layer, options, compiler, error);
}

convgen_kernel *convgen_compile(const convgen_layer *layer, const convgen_options *options, convgen_error *error) {
    convgen_error ignored;
    return compile_request(layer, options, NULL, error ? error : &ignored);
}

void convgen_kernel_free(convgen_kernel *kernel) {
    if (!kernel) return;
    if (kernel->module.release) kernel->module.release(&kernel->module);
    free(kernel->memory);
    free(kernel);
}

const char *convgen_kernel_target(const convgen_kernel *kernel) {
    return kernel->target;
}

convgen_compiler convgen_kernel_compiler(const convgen_kernel *kernel) {
    return kernel->compiler;
}

int convgen_set_weights(convgen_kernel *kernel, const void *weights, const void *bias) {
    if (!kernel || !kernel->takes_weights || !weights || (bias && !kernel->packer.takes_bias)) return -1;
    run_packer(&kernel->packer, weights, bias, kernel->packed);
    kernel->lacks_weights = false;
    return 0;
}

int convgen_lacks_weights(const convgen_kernel *kernel) {
    return kernel->lacks_weights;
}
