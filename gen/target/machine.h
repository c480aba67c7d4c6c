/* All that code is generated for: an instruction set, a CPU that has it, and the compiler that gets the C. */
#ifndef CONVGEN_TARGET_MACHINE_H
#define CONVGEN_TARGET_MACHINE_H

#include "target/isa.h"

struct compiler {
    bool optimises;      /* if not, the writer hoists addresses out of loops and inlines short functions itself */
    bool has_intrinsics; /* if not, blocks are machine code or plain C */
    bool has_headers;    /* if not, it gets the functions alone, with no includes, comments or prototypes */
};

struct machine {
    const struct isa *isa;
    const struct cpu *cpu;
    const struct compiler *compiler;
};

/* With its usual CPU, and a compiler such as gcc or clang. */
struct machine machine_for(const struct isa *isa);

/* Plans for that CPU from now on. The named CPUs are all x86, so this gives false for other instruction sets. */
bool plan_for_cpu(struct machine *machine, const struct cpu *cpu);

/* Whether libtcc gets vector code for it, on the machine that convgen runs on. */
bool has_machine_code(const struct isa *isa);

/* The same CPU through libtcc. An instruction set without machine code gives way to scalar C. */
struct machine through_tcc(struct machine machine);

static inline bool prints_machine_code(const struct machine *machine) {
    return !machine->compiler->has_intrinsics && machine->isa->print_machine_code;
}

#endif
