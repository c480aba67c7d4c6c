/* A vector mode: one way to use an instruction set's registers, with the printer for it. An instruction set has a mode
 * for floats and several for integers, which differ in their lanes and in how they multiply. A kernel has one mode. */
#ifndef CONVGEN_TARGET_MODE_H
#define CONVGEN_TARGET_MODE_H

#include "target/instruction.h"

struct dialect;

/* What stands before and after a register's name where it is declared. */
struct declarator {
    const char *type, *suffix;
};

/* In instructions, or on a wide core in issue slots. Each is for one vector. */
struct instruction_counts {
    double term, scalar_term; /* a multiply-add, and one with a broadcast operand */
    double weights, input;    /* loads */
    double subtraction;       /* of a zero point from what was loaded */
    double epilogue;          /* from a sum to the output */
    double copy;              /* into the stage */
};

/* How an integer mode multiplies. Its lanes hold int32, and each adds up `step` products at once. */
struct multiplier {
    int step;
    int depth; /* of those `step` weights of a lane, how many lie side by side before the next lane's */

    /* As int16, or as int16 in the low half of an int32, weights and inputs have their zero point taken off. */
    enum type weights, staged;
    int copy_lanes;
    bool copies_squares; /* it has V_COPY_SQUARE */
};

struct vector_mode {
    enum type lane_type; /* what the lanes compute in, whatever is loaded into them */
    int lanes, registers;
    int spare_registers;                        /* that an epilogue needs beside the sums; 0 is the usual number */
    int sum_registers, weight_registers;        /* that one vector of each takes; 0 is 1 */
    bool has_shuffles, has_masks, has_prefetch; /* with masks, a partial vector costs little */
    int load_distance; /* the multiply-adds by which loads should come before their use, if the core may run in order */
    bool has_pairs;    /* it has V_BROADCAST_PAIR */
    bool fuses_pairs;  /* one x86 instruction both multiplies pairs of int16 and adds them to the sum */
    bool rounds_with_zero_point; /* its V_ROUND_UP and V_ROUND_AWAY add one for nothing */
    bool needs_every_register;   /* so a tile with loops is never inlined, and has its pointers moved on by ADVANCE */
    bool lacks_reals, lacks_look_up; /* of a mode for maps */
    bool is_slow_to_compile;         /* each vector is a loop, so code is not repeated for a small gain */
    bool has_narrow_tiles;           /* for a core with few registers, each tile has a second body: see direct/tile.c */
    struct multiplier multiplier;    /* for integers */
    struct instruction_counts costs; /* for integers, and for small cores */

    struct declarator vector, input, weights; /* the last two only where they differ from the first */
    const struct dialect *dialect;            /* if print_block needs one */
    void (*print_block)(struct text *out, const struct block *block, const struct vector_mode *mode);
};

static inline bool computes_integers(const struct vector_mode *mode) {
    return !is_float_type(mode->lane_type);
}

/* The block printer for plain C. */
void print_plain_c(struct text *out, const struct block *block, const struct vector_mode *mode);

#endif
