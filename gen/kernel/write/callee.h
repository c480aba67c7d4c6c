/* The static functions of a kernel. Equal ones are kept once, which is how phases, spans and rows come to share their
 * code without any of them knowing of the others. */
#ifndef CONVGEN_KERNEL_WRITE_CALLEE_H
#define CONVGEN_KERNEL_WRITE_CALLEE_H

#include "base/arith.h"
#include "cwriter/unit.h"
#include "kernel/write/cursor.h"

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

struct callee_index {
    struct string_set keys;
    struct callee *list;
    int count;
};

/* All zeros at first. A unit points at them while its kernel is written. */
struct callees {
    struct callee_index by_body, by_key;
    int numbers[KIND_COUNT];
};

void free_callees(struct callees *callees);

/* Makes a new unit that of this kernel. */
void turn_to_kernel(struct unit *unit, const struct schedule *schedule);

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

#endif
