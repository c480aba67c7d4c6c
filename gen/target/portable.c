/* The targets that are plain C99: one for compilers that vectorise, and one for small cores without vectors. */
#include "target/target.h"
#include "templates.h"

static const struct helper helpers[] = {{"multiply_high", template_multiply_high},
                                        {"scale", template_scale},
                                        {"to_int8", template_to_int8},
                                        {"to_uint8", template_to_uint8},
                                        {0}};

#define PLAIN_C .supported = template_portable_supported, .helpers = helpers, .print_block = print_plain_c
#define PORTABLE PLAIN_C, .name = "portable", .l1_bytes = 32 << 10, .l2_bytes = 512 << 10
#define SCALAR PLAIN_C, SMALL_CORE_FACTS, .name = "scalar", .lanes = 1, .prelude = ""

static const struct target one_lane_integers = {
    PORTABLE,
    .lanes = 1,
    .registers = 14,
    .multiplier = {1, 1, TYPE_INT16, TYPE_INT16, 1},
    .costs = {2, 2, 1, 1, 1, 12, 3},
    .vector = {"int32_t", ""},
    .prelude = "",
};

static const struct target one_lane_target = {
    PORTABLE, .lanes = 1, .registers = 16, .integers = &one_lane_integers, .vector = {"float", ""}, .prelude = "",
};

static const struct target portable_integers = {
    PORTABLE,
    .lanes = 8,
    .registers = 12,
    .multiplier = {1, 1, TYPE_INT16, TYPE_INT16, 16},
    .costs = {4, 4, 1, 2, 2, 40, 4},
    .vector = {"int32_t", "[8]"},
    .prelude = template_portable_prelude,
};

const struct target portable_target = {
    PORTABLE,
    .lanes = 8,
    .registers = 14, /* of the usual 16, since a vectorising compiler wastes some */
    .loopless = &one_lane_target,
    .integers = &portable_integers,
    .vector = {"float", "[8]"},
    .prelude = template_portable_prelude,
};

/* A Cortex-M0 computes in eight registers, and can park a few more values in the others. */
static const struct target scalar_integers = {
    SCALAR,
    .registers = 7,
    .spare_registers = 3,
    .multiplier = {1, 1, TYPE_INT8, TYPE_INT16, 1},
    .costs = {2, 2, 1, 1, 1, 20, 4},
    .vector = {"int32_t", ""},
};

const struct target scalar_target = {
    SCALAR, .registers = 8, .costs = {2, 2, 1, 1, 0, 5, 2}, .integers = &scalar_integers, .vector = {"float", ""},
};
