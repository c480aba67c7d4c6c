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

/* Machine code follows the calling convention of System V on x86-64, and Arm's own on AArch64. */
#if defined(__x86_64__) && !defined(_WIN32)
enum { ENCODED_FEATURES = FEATURE_AVX2 | FEATURE_AVX512F };
#elif defined(__aarch64__) && !defined(__ARM_BIG_ENDIAN)
enum { ENCODED_FEATURES = FEATURE_NEON };
#else
enum { ENCODED_FEATURES = 0 };
#endif

bool has_machine_code(const struct isa *isa) {
    return isa->for_floats.features & ENCODED_FEATURES;
}

struct machine through_tcc(struct machine machine) {
    if (!has_machine_code(machine.isa) && machine.isa != &scalar_isa) machine = machine_for(portable_isa.loopless);
    machine.compiler = &tcc;
    return machine;
}
