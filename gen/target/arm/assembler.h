/* What the parts of the AArch64 machine-code printer share. Register numbers here are the CPU's. */
#ifndef CONVGEN_TARGET_ARM_ASSEMBLER_H
#define CONVGEN_TARGET_ARM_ASSEMBLER_H

#include "target/arm/subroutine.h"
#include "target/mode.h"

/* Floats may take every register but the spare one. Integers leave the last four. */
enum { A64_VECTOR_BYTES = 16, A64_INTEGER_REGISTERS = 28, A64_ZERO_POINT = 30, A64_SPARE = 31 };

struct a64_assembler {
    struct subroutine subroutine;
    const struct vector_mode *mode;
    int homes[MAX_REGISTERS]; /* of integers: the first register of each of the block's vectors */

    /* What each register is known to hold. */
    enum a64_content {
        A64_ANYTHING,
        A64_CONSTANT,
        A64_SCALAR /* in its first lane, for all lanes */
    } contents[MAX_REGISTERS];
    uint32_t constants[MAX_REGISTERS];
};

/* An instruction that writes the vector register `d`. */
void a64_emit(struct a64_assembler *assembler, enum a64_form form, int d, int n, int m);
void a64_emit_lane(struct a64_assembler *assembler, enum a64_form form, int d, int n, int m, int lane);

/* Four words, or one number in all lanes of so many bytes. */
void load_words(struct a64_assembler *assembler, int to, const void *words);
void load_repeated(struct a64_assembler *assembler, int to, int32_t value, int lane_bytes);

/* The start of a vector register. */
void load_bytes_at(struct a64_assembler *assembler, int to, const char *pointer, int64_t bytes_on, int bytes);

/* Some of the lanes of an instruction, which one register holds with so many bytes for each. */
struct lane_range {
    int first, count, lane_bytes;
};

/* A V_LOAD, V_BROADCAST or V_GATHER. The elements are widened, and lose their zero point. */
void load_lane_range(struct a64_assembler *assembler, int to, const struct instruction *load, struct lane_range range);

/* One lane of that, counted in the register. The others stay as they are. */
void insert_lane(struct a64_assembler *assembler, int to, const struct instruction *load, int lane,
                 struct lane_range range);

/* The register has them in the type of the store. */
void store_lane_range(struct a64_assembler *assembler, int from, const struct instruction *store,
                      struct lane_range range);

void a64_lower_floats(struct a64_assembler *assembler, const struct instruction *instruction);
void a64_place_integers(struct a64_assembler *assembler);
void a64_lower_integers(struct a64_assembler *assembler, const struct instruction *instruction);

#endif
