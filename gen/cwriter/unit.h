/* The static functions of the generated file. Equal ones are kept once, which is how phases, spans and rows come to
 * share their code without any of them knowing of the others. */
#ifndef CONVGEN_CWRITER_UNIT_H
#define CONVGEN_CWRITER_UNIT_H

#include "base/arith.h"
#include "cwriter/loop.h"
#include "kernel/direct/length.h"
#include "target/pool.h"

enum { INDENT = 4, LINE_WIDTH = 120 };

enum function_kind {
    KIND_TILE,
    KIND_STAGE,
    KIND_UNSTAGE,
    KIND_SPAN,
    KIND_ROW,
    KIND_PASS,
    KIND_TRANSPOSE,
    KIND_GATHER,
    KIND_MULTIPLY,
    KIND_SCATTER,
    KIND_COUNT
};

struct callee {
    enum function_kind kind;
    int number;          /* 0 if the function would do nothing */
    unsigned parameters; /* a bit for each that its body mentions */
};

/* The functions of a unit, found by their body or by their cache key. */
struct callees {
    struct string_set keys;
    struct callee *list;
    int count;
};

struct unit {
    const struct target *target;
    struct activation activation;
    const struct schedule *schedule; /* NULL unless it is a kernel */
    const char *name;
    struct phrase macro_name;
    const void *packed; /* the baked weights, or NULL */
    bool is_step;       /* of a network, and so all static */

    struct text tables, functions;
    struct pool pool;
    struct instruction *activation_steps; /* for machine code, which repeats them for every sum */
    int activation_length;
    struct callees by_body, by_key;
    int numbers[KIND_COUNT];
    bool has_float_vectors, too_long;
    struct unprinted unprinted;
};

/* `prefix` is the name of the file's kernel or network, and of the unit unless it is given another. */
struct unit begin_unit(const struct target *target, const char *prefix);
struct unit begin_kernel_unit(const struct schedule *schedule, const char *prefix);

struct phrase upper_case(const char *name);

/* Ends the function, and defines it unless the unit has its like. */
struct callee define_function(struct function *function, enum function_kind kind, const char *comment);
void call(struct function *caller, struct callee callee, const struct cursor *cursor);

/* A cache key is all the numbers that a function follows from. With it, one that is called from many places is written
 * only once. A cursor adds what such a function knows of the outer axes. */
void add_cursor(struct text *key, const struct cursor *cursor);

/* The first frees the cache key if it knows it, and the second always does. Code without loops depends on where it
 * stands, so none of it is cached. */
bool find_cached(const struct unit *unit, struct text *key, struct callee *callee);
struct callee add_to_cache(struct unit *unit, struct text *key, struct callee callee);

/* `head(a, b, c)tail`, broken into lines that fit; it takes the list, whose items each end with a newline. */
void print_list(struct text *out, int column, const char *head, struct text *items, const char *tail);

/* What stands between `static` and a function's type. */
struct phrase function_attributes(const struct unit *unit, bool is_tile);

void check_length(struct unit *unit, const struct text *text);

/* Refuses a unit that has an instruction which its target could not print. */
bool check_printed(const struct unit *unit, convgen_error *error);
bool unit_failed(const struct unit *unit);
void free_unit(struct unit *unit);

#endif
