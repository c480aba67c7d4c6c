/* Kernels: from a layer to something callable, and calling it. */
#include "handles.h"
#include "kernel/packing.h"
#include "module.h"

#include <stdlib.h>

struct convgen_kernel {
    struct module module;
    unsigned char *packed; /* NULL for a pool */
    void *panels;          /* within that */
    struct packer packer;
    size_t scratch_bytes, state_bytes, latency;
    int steps;
    const char *target;
    convgen_compiler compiler;
};

/* As the generated `_pack` lays it out: where the panels are aligned, the first byte says how far on they start. */
static bool allocate_packed(convgen_kernel *kernel, const struct schedule *schedule) {
    kernel->packer = make_packer(schedule);
    if (!has_weights(schedule)) return true;
    kernel->packed = calloc((size_t)packed_bytes(schedule), 1);
    if (!kernel->packed) return false;
    if (aligns_buffers(schedule->machine.cpu))
        kernel->packed[0] = (unsigned char)(CACHE_LINE - (uintptr_t)kernel->packed % CACHE_LINE);
    kernel->panels = kernel->packed + kernel->packed[0];
    prepare_packed(&kernel->packer, schedule->stencil->geometry, kernel->panels);
    return true;
}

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

static bool build_layer(convgen_kernel *kernel, const convgen_layer *given, struct options options,
                        convgen_error *error) {
    const struct layer *layer = &given->layer;
    options.name = MODULE_NAME;

    /* Baked weights are packed here like any others, rather than printed for a compiler to read back. */
    struct geometry geometry = given->geometry;
    geometry.baked_weights = geometry.baked_bias = NULL;
    struct design design;
    struct source source = {0};
    bool ok = design_geometry(layer, &geometry, &options, &design, error) &&
              generate_source(&design, &options, &source, error);
    if (!compile_source(kernel, &source, ok, &options, error)) return false;
    struct framing framing = layer_framing(&geometry);
    kernel->scratch_bytes = (size_t)part_scratch_bytes(&design.schedule);
    kernel->state_bytes = (size_t)state_bytes(&design.schedule);
    kernel->latency = (size_t)framing_latency(&framing);
    if (!allocate_packed(kernel, &design.schedule)) return OUT_OF_MEMORY(error);
    if (layer->weights.values) convgen_set_weights(kernel, layer->weights.values, layer->bias.values);
    return true;
}

/* A stream's scratch ends with a state, for a call that is given none. */
static bool build_network(convgen_kernel *kernel, const struct network *network, struct options options,
                          convgen_error *error) {
    options.name = "net";
    options.host_name = MODULE_NAME;
    options.separates_weights = true;
    struct program program;
    struct source source = {0};
    bool ok =
        design_network(network, &options, &program, error) && generate_network(&program, &options, &source, error);
    if (compile_source(kernel, &source, ok, &options, error)) {
        struct framing framing = network_framing(network);
        kernel->steps = program.step_count;
        kernel->state_bytes = (size_t)program_state_bytes(&program);
        kernel->scratch_bytes = (size_t)program.scratch_bytes + kernel->state_bytes;
        kernel->latency = network->streams ? (size_t)framing_latency(&framing) : 0;
        kernel->packed = calloc((size_t)program.weights_bytes + CACHE_LINE, 1);
        if (!kernel->packed) error_set(error, "out of memory");
    }
    if (kernel->packed) {
        kernel->panels = kernel->packed + (-(uintptr_t)kernel->packed & (CACHE_LINE - 1));
        pack_program(&program, kernel->panels);
    }
    program_free(&program);
    return kernel->packed != NULL;
}

static bool build_kernel(convgen_kernel *kernel, const convgen_layer *layer, struct options options,
                         convgen_error *error) {
    if (kernel->compiler == CONVGEN_COMPILER_TCC) options.machine = through_tcc(options.machine);
    options.parts = options.threads;
    options.threads = 1;
    kernel->target = options.machine.isa->name;
    return layer->network ? build_network(kernel, layer->network, options, error)
                          : build_layer(kernel, layer, options, error);
}

/* Through libtcc a target without machine code has other vectors, and so other schedules. */
static bool needs_cc(const struct options *options) {
    return options->follows_choice &&
           through_tcc(options->machine).isa->floats->lanes != options->machine.isa->floats->lanes;
}

convgen_kernel *compile_kernel(const convgen_layer *layer, struct options options, convgen_compiler compiler,
                               convgen_error *error) {
    if (compiler == CONVGEN_COMPILER_DEFAULT)
        compiler = has_libtcc && !needs_cc(&options) ? CONVGEN_COMPILER_TCC : CONVGEN_COMPILER_CC;
    convgen_kernel *kernel = calloc(1, sizeof *kernel);
    if (kernel) kernel->compiler = compiler;
    if (kernel ? build_kernel(kernel, layer, options, error) : OUT_OF_MEMORY(error)) return kernel;
    error_locate(error, text_string(&layer->origin));
    convgen_kernel_free(kernel);
    return NULL;
}

bool check_request(const convgen_layer *layer, const struct options *options, convgen_compiler compiler,
                   convgen_error *error) {
    if ((unsigned)compiler > CONVGEN_COMPILER_CC)
        return REFUSE(error, "compiler: %d is none of the CONVGEN_COMPILER values", (int)compiler);
    if (compiler == CONVGEN_COMPILER_TCC && needs_cc(options))
        return REFUSE(error, "a schedule for the target %s needs the compiler cc, not tcc", options->machine.isa->name);
    bool integer = has_integers(layer);
    return host_runs(options->machine.isa, integer) ||
           REFUSE(error, "this CPU cannot run the target %s; its best is %s", options->machine.isa->name,
                  native_isa(integer)->name);
}

convgen_kernel *convgen_compile(const convgen_layer *layer, const convgen_options *options, convgen_error *error) {
    convgen_error ignored;
    if (!error) error = &ignored;
    convgen_compiler compiler = options ? options->compiler : CONVGEN_COMPILER_DEFAULT;
    struct options resolved;
    if (!resolve_options(layer, options, "native", &resolved, error) ||
        !check_request(layer, &resolved, compiler, error))
        return NULL;
    return compile_kernel(layer, resolved, compiler, error);
}

void convgen_kernel_free(convgen_kernel *kernel) {
    if (!kernel) return;
    if (kernel->module.release) kernel->module.release(&kernel->module);
    free(kernel->packed);
    free(kernel);
}

const char *convgen_kernel_target(const convgen_kernel *kernel) {
    return kernel->target;
}

convgen_compiler convgen_kernel_compiler(const convgen_kernel *kernel) {
    return kernel->compiler;
}

int convgen_set_weights(convgen_kernel *kernel, const void *weights, const void *bias) {
    if (!kernel || !kernel->packed || kernel->steps || !weights || (bias && !kernel->packer.takes_bias)) return -1;
    run_packer(&kernel->packer, weights, bias, kernel->panels);
    return 0;
}

size_t convgen_scratch_bytes(const convgen_kernel *kernel) {
    return kernel->scratch_bytes;
}

void convgen_run(const convgen_kernel *kernel, const void *input, void *output, void *scratch) {
    convgen_run_many(kernel, &input, &output, NULL, scratch);
}

void convgen_run_part(const convgen_kernel *kernel, const void *input, void *output, void *scratch, int part,
                      int parts) {
    if (kernel->steps) {
        if (part == 0) convgen_run(kernel, input, output, scratch);
    } else if (kernel->state_bytes)
        kernel->module.part.stream_part(input, kernel->packed, output, NULL, scratch, part, parts);
    else if (kernel->packed)
        kernel->module.part.part(input, kernel->packed, output, scratch, part, parts);
    else
        kernel->module.part.pool_part(input, output, scratch, part, parts);
}

void convgen_run_many(const convgen_kernel *kernel, const void *const *inputs, void *const *outputs, void *state,
                      void *scratch) {
    if (kernel->steps && kernel->state_bytes && !state) {
        state = (char *)scratch + kernel->scratch_bytes - kernel->state_bytes;
        convgen_reset(kernel, state);
    }
    if (kernel->steps)
        kernel->module.whole.network(inputs, kernel->panels, outputs, state, scratch);
    else if (kernel->state_bytes)
        kernel->module.whole.stream_whole(inputs[0], kernel->packed, outputs[0], state, scratch);
    else if (kernel->packed)
        kernel->module.whole.whole(inputs[0], kernel->packed, outputs[0], scratch);
    else
        kernel->module.whole.pool_whole(inputs[0], outputs[0], scratch);
}

int convgen_steps(const convgen_kernel *kernel) {
    return kernel->steps;
}

void convgen_run_step(const convgen_kernel *kernel, const void *const *inputs, void *const *outputs, void *state,
                      void *scratch, int step, int part, int parts) {
    if (kernel->steps) kernel->module.part.step(inputs, kernel->panels, outputs, state, scratch, step, part, parts);
}

size_t convgen_state_bytes(const convgen_kernel *kernel) {
    return kernel->state_bytes;
}

void convgen_reset(const convgen_kernel *kernel, void *state) {
    if (kernel->state_bytes) kernel->module.reset.reset(state);
}

size_t convgen_push(const convgen_kernel *kernel, const void *input, void *output, void *state, void *scratch,
                    size_t frames) {
    const void *packed = kernel->steps ? kernel->panels : kernel->packed;
    return kernel->module.push.address ? kernel->module.push.push(input, packed, output, state, scratch, frames) : 0;
}

size_t convgen_latency(const convgen_kernel *kernel) {
    return kernel->latency;
}
