/* A network as a list of steps over memory: the order of each value's axes, the kernels' schedules, and one arena. */
#ifndef CONVGEN_PROGRAM_PROGRAM_H
#define CONVGEN_PROGRAM_PROGRAM_H

#include "front/network/network.h"
#include "kernel/schedule.h"

enum { NO_STORE = -1, WEIGHTS_HEADER_BYTES = 64 };

enum store_kind { STORE_ARENA, STORE_INPUT, STORE_OUTPUT, STORE_HISTORY, STORE_CONSTANT, STORE_WEIGHTS };

/* A block of memory. Constants and packed weights lie in the weights file, if there is one. */
struct store {
    enum store_kind kind;
    int index; /* among the inputs or the outputs; a history's or a constant's value; the weights' step */
    int64_t bytes, start;
    bool is_scratch;
    int original; /* the earlier store with the same contents, whose place it shares; or NO_STORE */
    int first_step, last_step;
    int last_node; /* that needs what it holds */
};

/* Where a tensor lies in a store. All in elements. */
struct site {
    int store;
    struct element_type element_type;
    int64_t offset, strides[MAX_RANK];
};

enum map_op { MAP_FILL, MAP_UNARY, MAP_ADD, MAP_SUB, MAP_MUL, MAP_DIV, MAP_PRELU, MAP_BLEND };

enum { MAP_OUTPUT, MAP_FIRST, MAP_SECOND, MAP_SITES };

/* Loops over elements, outermost first. A table, where there is one, gives a site's index in place of the loop's. */
struct map {
    enum map_op op;
    struct shape loops;
    struct site sites[MAP_SITES];
    const int32_t *tables[MAP_SITES][MAX_RANK];
    const float *shares; /* of the second input in a blend, along the loop that has its table */
    struct activation activation;
    enum rounding rounding;
    float number; /* what it fills with, or what a softmax multiplies by */
};

static inline int map_sites(const struct map *map) {
    return map->op == MAP_FILL ? MAP_FIRST : map->op == MAP_UNARY ? MAP_SECOND : MAP_SITES;
}

/* Each part points at the one before it. */
struct kernel {
    const struct layer *layer;
    int weights;              /* among the network's shared tensors, unless it is a pool */
    struct geometry geometry; /* it takes its weights as if they were given at run time */
    struct stencil stencil;
    struct schedule schedule;
};

enum step_kind { STEP_KERNEL, STEP_MAP, STEP_SOFTMAX };

struct step {
    enum step_kind kind;
    int value;      /* that it works towards */
    struct map map; /* a kernel uses only the sites; a softmax has rows and their length as its two loops */
    struct kernel *kernel;
    int weights, scratch; /* stores, or NO_STORE */
};

struct program {
    const struct network *network;
    struct machine machine;
    struct store *stores;
    struct step *steps;
    int store_count, step_count;
    int slots;     /* of each kernel's scratch: the parts that can run at once */
    int alignment; /* of each store */
    int64_t scratch_bytes, history_bytes, weights_bytes;
    int64_t kernel_scratch; /* the most that one slot may have, if scratch is limited */
    int64_t live_bytes;     /* the most that tensors in the arena take at one step */
};

/* First the steps, and then their schedules and their memory. If the options follow a choice, each kernel's schedule
 * has been given its own in between. Free the program either way. */
bool begin_program(const struct network *network, struct machine machine, struct program *program,
                   convgen_error *error);
bool plan_program(struct program *program, const struct options *options, convgen_error *error);
void program_free(struct program *program);

/* Their parts: steps and stores, the stores that repeat others, and a start for each store. */
bool lower_network(struct program *program, convgen_error *error);
bool find_repeated_stores(struct program *program, convgen_error *error);
bool place_stores(struct program *program, convgen_error *error);

/* Gives the store's index, or NO_STORE. */
int add_store(struct program *program, struct store store, convgen_error *error);

/* Fills `weights_bytes` of zeroed memory with the constants and the packed weights. */
void pack_program(const struct program *program, char *bytes);

/* A stream's state starts with what its framing takes, and its histories follow. */
int64_t program_state_bytes(const struct program *program);
struct framing network_framing(const struct network *network);

#endif
