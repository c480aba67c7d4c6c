/* The vector vocabulary. Every algorithm is written once in it, as straight-line blocks on numbered registers with
 * `pointer + constant` operands; each mode prints a block in its own way. Loops are ordinary C around the blocks. */
#ifndef CONVGEN_TARGET_INSTRUCTION_H
#define CONVGEN_TARGET_INSTRUCTION_H

#include "base/text.h"
#include "base/type.h"

enum { MAX_LANES = 16, MAX_REGISTERS = 32, QUAD = 4, SQUARE = 8 };
enum { SHORTEST_LOOK_UP = 16, LONGEST_LOOK_UP = 32 };

/* Below, `p` is `pointer + offset` and `l` is a lane.
 *
 * In an integer layer, constants are in `indices`. A load takes `zero_point` off each element, and a store saturates.
 * Where the mode has dot products, V_BROADCAST and a V_LOAD of weights read a whole step, and V_FMA adds it up. */
enum opcode {
    V_LOAD,      /* to[l] = p[l] where the mask has l, else 0; nothing else is read */
    V_BROADCAST, /* to[l] = p[0] */
    V_GATHER,    /* to[l] = p[indices[l]] where the mask has l, else 0 */
    V_CONSTANT,  /* to[l] = values[0] */
    V_VALUES,    /* to[l] = values[l] */
    V_LOWEST,    /* to[l] = minus infinity */
    V_COUNT,     /* to[l] = the integer variable that `pointer` names */
    V_STORE,     /* p[l * stride] = a[l], for the first `count` lanes */

    V_ADD,
    V_SUB,
    V_MUL,
    V_DIV,
    V_FMA,         /* to = a * b + c */
    V_MIN,         /* to = a < b ? a : b, so a NaN in either gives b */
    V_MAX,         /* to = a > b ? a : b */
    V_TRUNCATE,    /* to = a without its fraction, for a from 0 to 256 */
    V_EXPONENT,    /* to = the float whose exponent field is the whole number a, and whose other bits are 0 */
    V_FIELD,       /* to = the exponent field of a, which is not negative, as a number */
    V_FLOOR,       /* to = a, rounded down */
    V_SQRT,        /* to = the square root of a */
    V_LESS,        /* to = a < b ? 1 : 0 */
    V_EQUAL,       /* to = a == b ? 1 : 0 */
    V_SELECT,      /* to = a ? b : c, where a is 0 or 1. Machine code needs the last register for it */
    V_SUM_LANES,   /* to[0] = the sum of its lanes */
    V_MAX_LANES,   /* to[0] = the largest of its lanes */
    V_UNSUPPORTED, /* stands for a scalar op without vector code; no mode prints it */
    V_ACTIVATE,    /* to = the unit's activation of it; `pointer` names the function */

    /* Only for integers. */
    V_MULTIPLY_HIGH,  /* to = a * b / 2^31 to the nearest, ties up; b is from 2^30 up */
    V_MULTIPLY_FLOOR, /* to = a * b / 2^31, rounded down */
    V_ROUND_UP,       /* to = a / 2^(b + 1) to the nearest, ties up; plus `zero_point` where the mode allows one */
    V_ROUND_AWAY,     /* the same with ties away from zero */
    V_SCALE,          /* to = a * the float whose bits are b, in float32, to the nearest, ties to even */
    V_BEGIN_DOTS,     /* from here `to` may be kept in a form that suits dot products, */
    V_END_DOTS,       /* and from here it is a vector again */
    V_CORRECT,        /* to[l] += the l-th int32 at p, which points at bytes */
    V_COPY,           /* p[l] = source[l * stride] - zero_point, for `count` elements */
    V_COPY_SQUARE,    /* p[j * source.spacing + l] = source[l * stride + j] - zero_point, for SQUARE of each */
    V_FILL,           /* p[l] = indices[0], for `count` elements */

    /* Only for the mode of integer maps, where a lane may also hold a float. Each of these rounds on its own, whatever
     * the compiler is allowed to do with floats. */
    V_SHIFT_DOWN, /* to = a / 2^b, rounded down */
    V_TO_REAL,
    V_TO_INTEGER, /* towards zero */
    V_TO_NEAREST, /* with ties to even */
    V_REAL_CONSTANT,
    V_REAL_ADD,
    V_REAL_SUB,
    V_REAL_MUL,
    V_REAL_DIV,
    V_REAL_MIN,
    V_REAL_MAX,
    V_LOOK_UP, /* p[l] = table[source[l] as an unsigned byte], for `count` elements; it needs every register */

    /* Only for modes with shuffles. */
    V_BLEND,          /* to[l] = p[l] where the mask has l, else as it was; all of p is read */
    V_PERMUTE,        /* to[l] = a[indices[l]] */
    V_BROADCAST_PAIR, /* to[l] = p[l % 2], where the mode has pairs */
    V_KEEP,           /* to[l] = 0 where the mask lacks l */
    V_LOAD_QUADS,     /* the q-th four lanes come from p + q * stride */
    V_ZIP_LOW,        /* within each four lanes: a[0], b[0], a[1], b[1] */
    V_ZIP_HIGH,       /* within each four lanes: a[2], b[2], a[3], b[3] */

    V_PREFETCH,  /* a hint that p, which need not exist, will soon be used */
    V_PARAGRAPH, /* what follows uses no register from before, other than the sums */
    V_FENCE,     /* what is loaded again after this must not be kept in a register from before */
    OPCODE_COUNT,
};

struct instruction {
    enum opcode opcode;
    int to, a, b, c;
    const char *pointer;
    int64_t offset, stride;
    enum type type; /* of what `pointer` points at; in V_FMA, of the weights in memory */
    int32_t zero_point;
    struct {
        const char *pointer;
        int64_t offset, spacing;
        enum type type;
    } source;
    const char *table;
    int count;
    uint32_t mask;
    union {
        int32_t indices[MAX_LANES];
        float values[MAX_LANES];
    };
};

enum register_use { FOR_SUMS, FOR_VALUES, FOR_INPUTS, FOR_WEIGHTS, FOR_TEMPORARIES, REGISTER_USE_COUNT };

struct register_name {
    char text[16];
    enum register_use use;
};

enum { LOOP_POINTERS = 3, LOOP_REACH = 1 << 28 };

/* A loop that holds one block and nothing else. Machine code runs it itself, with its pointers in registers. Every
 * stride, and every offset in the block, is below LOOP_REACH. */
struct block_loop {
    struct phrase count; /* a C expression, which may be 0 */
    int pointer_count;
    struct loop_pointer {
        const char *name;
        struct phrase start;
        int64_t stride;
        enum type type;
    } pointers[LOOP_POINTERS];
};

/* The first instruction that a mode had no way to print, if there was one. */
struct unprinted {
    bool is_found;
    enum opcode opcode;
};

struct block {
    const struct instruction *instructions;
    int count;
    const struct register_name *names;
    int kept;           /* registers below this hold their values from one block to the next */
    const char *prefix; /* of the file's own functions */
    const char *macro_prefix, *intrinsics;
    int indent;
    bool is_nested; /* in a loop or another scope */
    struct unprinted *unprinted;

    /* For machine code, which has no literals and calls no function. */
    struct constant_pool *pool;
    const struct instruction *activation;
    int activation_length;
    const struct block_loop *loop; /* or NULL */
};

/* Generation then fails. To leave the instruction out would give a kernel that is silently wrong. */
static inline void cannot_print(const struct block *block, const struct instruction *instruction) {
    if (!block->unprinted->is_found) *block->unprinted = (struct unprinted){true, instruction->opcode};
}

/* It changes no value, so a mode with no use for it prints nothing. */
static inline bool is_hint(enum opcode opcode) {
    return opcode == V_BEGIN_DOTS || opcode == V_END_DOTS || opcode >= V_PREFETCH;
}

static inline uint32_t first_lanes(int count) {
    return ((uint32_t)1 << count) - 1;
}

static inline int has_lane(uint32_t mask, int lane) {
    return (int)(mask >> lane & 1);
}

/* Where a lane of a V_LOAD or a V_GATHER reads, from `p`. */
static inline int64_t lane_index(const struct instruction *load, int lane) {
    return load->opcode == V_GATHER ? load->indices[lane] : lane;
}

/* The load with which a V_COPY starts. */
static inline struct instruction source_of_copy(const struct instruction *copy) {
    struct instruction load = {.opcode = copy->stride == 1 ? V_LOAD : V_GATHER,
                               .pointer = copy->source.pointer,
                               .offset = copy->source.offset,
                               .type = copy->source.type,
                               .zero_point = copy->zero_point,
                               .mask = first_lanes(copy->count)};
    for (int lane = 0; lane < copy->count; lane++) load.indices[lane] = (int32_t)(lane * copy->stride);
    return load;
}

/* One instruction of a V_ACTIVATE in machine code. The activation's register 0 is the value, and its others are those
 * after the sums. */
static inline struct instruction activation_step(const struct block *block, int index, int value) {
    struct instruction step = block->activation[index];
    int *registers[] = {&step.to, &step.a, &step.b, &step.c};
    for (int i = 0; i < 4; i++) *registers[i] = *registers[i] ? block->kept + *registers[i] - 1 : value;
    return step;
}

/* Whether it is a V_FMA that adds to one of a tile's sums. */
static inline bool adds_to_sum(const struct block *block, const struct instruction *instruction) {
    return instruction->opcode == V_FMA && instruction->c == instruction->to && instruction->to < block->kept;
}

#endif
