/* Moving vectors to and from memory. Algorithms say what each lane needs; the cheapest instructions are chosen here. */
#ifndef CONVGEN_CWRITER_ACCESS_H
#define CONVGEN_CWRITER_ACCESS_H

#include "cwriter/function.h"

/* A lane that is neither live nor zero may hold anything. Offsets count from the address that goes with the access. */
struct access {
    uint32_t live, zero;
    int64_t offsets[MAX_LANES];
    int64_t low, high; /* all of [low, high) may be read */
};

void add_lane(struct access *access, int lane, int64_t offset);
struct access strided_access(int64_t offset, int64_t stride, int64_t count);
bool same_access(const struct access *a, const struct access *b);

/* The address must not move with a loop: see bind_pointer(). */
void load(struct function *function, int to, const struct address *address, const struct access *access);
void load_vector(struct function *function, int to, const struct address *address, int64_t offset);
void load_broadcast(struct function *function, int to, const struct address *address, int64_t offset);
void prefetch(struct function *function, const struct address *address, int64_t offset);
void store(struct function *function, int from, const struct address *address, int64_t offset, int64_t stride,
           int64_t count);

#endif
