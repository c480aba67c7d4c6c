#include "target/machine.h"

static const struct compiler optimising_compiler = {.optimises = true, .has_intrinsics = true, .has_headers = true};
static const struct compiler tcc = {0};

struct machine machine_for(const struct isa *isa) {
    return (struct machine){isa, isa->usual_cpu, &optimising_compiler};
}

bool plan_for_cpu(struct machine *machine, const struct cpu *cpu) {
    bool is_x86 = machine->isa->for_floats.features & (FEATURE_AVX2 | FEATURE_AVX512F);
    if (is_x86) machine->cpu = cpu;
    return is_x86;
}

struct machine through_tcc(struct machine machine) {
#if defined(__x86_64__) && !defined(_WIN32)
    bool has_machine_code = machine.isa->print_machine_code != NULL;
#else
    bool has_machine_code = false; /* it follows the System V convention for x86-64 */
#endif
    if (!has_machine_code && machine.isa != &scalar_isa) machine = machine_for(portable_isa.loopless);
    machine.compiler = &tcc;
    return machine;
}
