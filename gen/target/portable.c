/* The targets that are plain C99: one for compilers that vectorise, and one for small cores without vectors. */
#include "target/isa.h"
#include "templates.h"

#define SHARED_HELPERS                                                                                                 \
    {"scale", template_scale}, {"to_int8", template_to_int8}, {"to_uint8", template_to_uint8},                         \
        {"floor", template_floor}, {"with_exponent", template_exponent}, {"exponent_field", template_field},           \
        {"sqrt", template_sqrt}, {                                                                                     \
        "select", template_select                                                                                      \
    }

static const struct helper helpers[] = {{"multiply_high", template_multiply_high}, SHARED_HELPERS, {0}};
static const struct helper scalar_helpers[] = {{"FEW_REGISTERS", template_few_registers},
                                               {"SETTLE", template_settle},
                                               {"multiply_high", template_scalar_multiply_high},
                                               SHARED_HELPERS,
                                               {0}};

#define PLAIN_C .print_block = print_plain_c
#define FLOATS PLAIN_C, .lane_type = TYPE_FLOAT32
#define INTEGERS PLAIN_C, .lane_type = TYPE_INT32
#define NO_FEATURES .supported = template_portable_supported, .helpers = helpers

static const struct vector_mode one_float = {FLOATS, .lanes = 1, .registers = 16, .vector = {"float", ""}};

static const struct vector_mode one_integer = {
    INTEGERS,
    .lanes = 1,
    .registers = 14,
    .multiplier = {1, 1, TYPE_INT16, TYPE_INT16, 1, false},
    .costs = {2, 2, 1, 1, 1, 12, 3},
    .vector = {"int32_t", ""},
};

static const struct isa one_lane_isa = {
    NO_FEATURES,          .name = "portable",       .usual_cpu = &generic_cpu,
    .floats = &one_float, .integers = &one_integer, .prelude = "",
};

/* A vectorising compiler wastes some of the usual 16 registers. */
static const struct vector_mode portable_floats = {FLOATS, .lanes = 8, .registers = 14, .is_slow_to_compile = true,
                                                   .vector = {"float", "[8]"}};

static const struct vector_mode portable_integers = {
    INTEGERS,
    .lanes = 8,
    .registers = 12,
    .multiplier = {1, 1, TYPE_INT16, TYPE_INT16, 16, false},
    .costs = {4, 4, 1, 2, 2, 40, 4},
    .vector = {"int32_t", "[8]"},
};

const struct isa portable_isa = {
    NO_FEATURES,
    .name = "portable",
    .usual_cpu = &generic_cpu,
    .floats = &portable_floats,
    .integers = &portable_integers,
    .loopless = &one_lane_isa,
    .prelude = template_portable_prelude,
};

static const struct vector_mode scalar_floats = {
    FLOATS, .lanes = 1, .registers = 8, .costs = {2, 2, 1, 1, 0, 5, 2}, .vector = {"float", ""},
};

/* The registers are those of RV32. */
static const struct vector_mode scalar_integers = {
    INTEGERS,
    .lanes = 1,
    .registers = 22,
    .spare_registers = 3,
    .rounds_with_zero_point = true,
    .has_narrow_tiles = true,
    .multiplier = {1, 1, TYPE_INT8, TYPE_INT16, 1, false},
    .costs = {2, 2, 1, 1, 1, 14, 4},
    .vector = {"int32_t", ""},
};

const struct isa scalar_isa = {
    .name = "scalar",
    .usual_cpu = &small_cpu,
    .floats = &scalar_floats,
    .integers = &scalar_integers,
    .prelude = "",
    .supported = template_portable_supported,
    .helpers = scalar_helpers,
};
