/* Compiles generated kernels, runs them between guard pages, and compares them with the naive reference. */
#ifndef CONVGEN_TESTS_TRIALS_H
#define CONVGEN_TESTS_TRIALS_H

#include "support/generator.h"
#include "support/layers.h"

struct trial {
    struct naive_layer layer;
    const char *spec; /* NULL for the spec that says the same as the layer */
    bool baked, full_unroll, optimizes_size;
    bool any_schedule;           /* one drawn from all that the layer allows, in place of the planner's */
    bool prefers_patches;        /* that draw is from the schedules with patches, if there are any */
    const struct choice *choice; /* or else this very one */
    bool is_exact;               /* no Winograd */
    bool accumulates;            /* as in a residual sum: floats, channels last, and not on a board */
    const char *expected_code;   /* if set, a part of the C */
    int threads;                 /* 0 is 1 */

    /* If set, these stand in for random values. With them each output must be right to its own size. */
    const float *input, *weights, *bias;
    double tolerance; /* that size's share; 0 is 1e-6 */
};

/* How written C is compiled. The flags come after the usual ones. */
struct build {
    bool by_clang; /* or else by $CC, or by the board's gcc */
    const char *flags;
    bool has_fast_math; /* and so only the bounds hold that the manual gives for that */
};

extern struct build kernel_build;

/* The kernels share one file, which compiles much faster than many. */
void run_trials(const struct trial *trials, int count, const struct isa *target, struct dice *dice);

/* The same through the library and libtcc. */
void run_jit_trials(const struct trial *trials, int count, const struct isa *target, struct dice *dice);

/* The same for --target cuda, through the stand-in. */
void run_cuda_trials(const struct trial *trials, int count, struct dice *dice);

/* The same on the emulated board of this name; examples/bare-metal/board lists them. */
extern const char *board_name;
void run_board_trials(const struct trial *trials, int count, const struct isa *target, struct dice *dice);

/* Makes kernels.elf of generated C and of a host in tests/boards. */
void build_for_board(const char *code, const char *host);

enum { MOST_TRIALS = 128 };

struct trials {
    struct trial list[MOST_TRIALS];
    int count;
};

void add_trial(struct trials *trials, struct trial trial);

struct runner {
    const struct isa *target;
    void (*run)(const struct trial *trials, int count, const struct isa *target, struct dice *dice);
    int rounds; /* libtcc compiles so much faster that it gets several times the layers */
};

/* From a program's arguments: a target, and then nothing, "jit" or a board. If it is not 0, exit with the result:
 * Meson then shows a suite that this CPU cannot run as skipped. With $CONVGEN_TEST_SAMPLE, the runner takes only
 * every fifth trial. */
int choose_runner(int argc, char **argv, bool integers, struct runner *runner);

/* In each round, `count` trials like `kind` of random layers: floats, or else integers. */
void run_random_trials(const struct runner *runner, uint64_t seed, int count, long most_multiply_adds,
                       struct trial kind, bool integers);

#endif
