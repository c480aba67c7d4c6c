#include "program/program.h"

#include "base/arith.h"
#include "base/array.h"
#include "kernel/packing.h"

#include <inttypes.h>

int add_store(struct program *program, struct store store, convgen_error *error) {
    store.first_step = store.last_step = -1;
    store.original = NO_STORE;
    if (APPEND(program->stores, program->store_count, store)) return program->store_count - 1;
    error_set(error, "out of memory");
    return NO_STORE;
}

static bool add_weights_store(struct program *program, int index, convgen_error *error) {
    struct step *step = &program->steps[index];
    const struct schedule *schedule = &step->kernel->schedule;
    if (!has_weights(schedule)) return true;
    int64_t bytes = schedule->packing.words * (int64_t)sizeof(int32_t);
    step->weights = add_store(program, (struct store){STORE_WEIGHTS, index, .bytes = bytes}, error);
    return step->weights != NO_STORE;
}

static bool add_scratch_store(struct program *program, int index, convgen_error *error) {
    struct step *step = &program->steps[index];
    int64_t bytes = program->slots * part_scratch_bytes(&step->kernel->schedule);
    if (bytes == 0) return true;
    step->scratch = add_store(program, (struct store){STORE_ARENA, .bytes = bytes, .is_scratch = true}, error);
    if (step->scratch == NO_STORE) return false;
    program->stores[step->scratch].first_step = program->stores[step->scratch].last_step = index;
    return true;
}

static bool plan_kernel(struct program *program, int index, struct options options, convgen_error *error) {
    struct kernel *kernel = program->steps[index].kernel;
    options.choice = kernel->schedule.choice;
    kernel->stencil = make_stencil(&kernel->geometry);
    return plan_schedule(&kernel->stencil, &options, &kernel->schedule, error) &&
           add_weights_store(program, index, error) && add_scratch_store(program, index, error);
}

static bool plan_kernels(struct program *program, struct options options, convgen_error *error) {
    for (int i = 0; i < program->step_count; i++) {
        const struct step *step = &program->steps[i];
        if (!step->kernel || plan_kernel(program, i, options, error)) continue;
        error_locate(error, layer_phrase(program->network->values[step->value].name).text);
        return false;
    }
    return true;
}

/* The limit is for the whole arena, so each kernel may have what the tensors leave of it. */
static bool share_out_scratch(struct program *program, struct options *options, convgen_error *error) {
    if (!place_stores(program, error)) return false;
    int64_t tensors = program->scratch_bytes;
    if (tensors > options->max_scratch)
        return REFUSE(error,
                      "--max-scratch: %" PRId64 " is too little; this network's tensors alone need %" PRId64 " bytes",
                      options->max_scratch, tensors);
    program->kernel_scratch = options->max_scratch =
        max64(0, options->max_scratch - max64(tensors, program->alignment)) / program->slots;
    return true;
}

bool begin_program(const struct network *network, struct machine machine, struct program *program,
                   convgen_error *error) {
    *program = (struct program){
        .network = network, .machine = machine, .alignment = machine.cpu->is_small ? MALLOC_ALIGNMENT : CACHE_LINE};
    return lower_network(program, error);
}

bool plan_program(struct program *program, const struct options *options, convgen_error *error) {
    struct options each = *options;
    each.parts = options->parts ? options->parts : options->threads;
    each.threads = 1;
    program->slots = each.parts;
    if ((each.limits_scratch && !share_out_scratch(program, &each, error)) || !plan_kernels(program, each, error) ||
        !find_repeated_stores(program, error) || !place_stores(program, error))
        return false;
    return !options->limits_scratch || program->scratch_bytes <= options->max_scratch ||
           REFUSE(error, "--max-scratch: with its gaps the arena takes %" PRId64 " bytes; try another limit",
                  program->scratch_bytes);
}

void program_free(struct program *program) {
    for (int i = 0; i < program->step_count; i++) free(program->steps[i].kernel);
    free(program->steps);
    free(program->stores);
    *program = (struct program){0};
}

void pack_program(const struct program *program, char *bytes) {
    for (int i = 0; i < program->store_count; i++) {
        const struct store *store = &program->stores[i];
        if (store->original != NO_STORE) continue;
        if (store->kind == STORE_CONSTANT)
            memcpy(bytes + store->start, program->network->values[store->index].constant, (size_t)store->bytes);
        if (store->kind != STORE_WEIGHTS) continue;
        const struct kernel *kernel = program->steps[store->index].kernel;
        pack_weights(&kernel->schedule, kernel->layer->weights.values, kernel->layer->bias.values,
                     bytes + store->start);
    }
}

struct framing network_framing(const struct network *network) {
    const struct value *input = &network->values[network->inputs[0]], *output = &network->values[network->outputs[0]];
    return (struct framing){input->shape,         output->shape,      input->element_type,
                            output->element_type, network->time_axis, 0};
}

int64_t program_state_bytes(const struct program *program) {
    if (!program->network->streams) return 0;
    struct framing framing = network_framing(program->network);
    return framing_bytes(&framing) + program->history_bytes;
}
