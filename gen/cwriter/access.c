#include "cwriter/access.h"

#include "base/arith.h"

#include <string.h>

void add_lane(struct access *access, int lane, int64_t offset) {
    access->low = access->live ? min64(access->low, offset) : offset;
    access->high = access->live ? max64(access->high, offset + 1) : offset + 1;
    access->live |= 1U << lane;
    access->offsets[lane] = offset;
}

struct access strided_access(int64_t offset, int64_t stride, int64_t count) {
    struct access access = {0};
    for (int lane = 0; lane < count; lane++) add_lane(&access, lane, offset + lane * stride);
    return access;
}

bool same_access(const struct access *a, const struct access *b) {
    return a->live == b->live && a->zero == b->zero && memcmp(a->offsets, b->offsets, sizeof a->offsets) == 0;
}

static struct instruction reading(enum opcode opcode, int to, const struct address *address, int64_t offset,
                                  uint32_t mask) {
    return (struct instruction){.opcode = opcode,
                                .to = to,
                                .pointer = address->base,
                                .offset = address->offset + offset,
                                .type = address->type,
                                .zero_point = address->zero_point,
                                .mask = mask};
}

void load_vector(struct function *function, int to, const struct address *address, int64_t offset) {
    instruct(function, reading(V_LOAD, to, address, offset, first_lanes(function->mode->lanes)));
}

void load_broadcast(struct function *function, int to, const struct address *address, int64_t offset) {
    instruct(function, reading(V_BROADCAST, to, address, offset, 0));
}

void prefetch(struct function *function, const struct address *address, int64_t offset) {
    instruct(function, reading(V_PREFETCH, 0, address, offset, 0));
}

void store(struct function *function, int from, const struct address *address, int64_t offset, int64_t stride,
           int64_t count) {
    instruct(function, (struct instruction){.opcode = V_STORE,
                                            .a = from,
                                            .pointer = address->base,
                                            .offset = address->offset + offset,
                                            .stride = count > 1 ? stride : 1,
                                            .type = address->type,
                                            .count = (int)count});
}

/* Whether the live lanes lie `stride` apart, and if so where lane 0 would be. */
static bool is_strided(const struct access *access, int64_t stride, int64_t *start) {
    bool started = false;
    for (int lane = 0; lane < MAX_LANES; lane++) {
        if (!has_lane(access->live, lane)) continue;
        if (started && access->offsets[lane] != *start + lane * stride) return false;
        *start = access->offsets[lane] - lane * stride;
        started = true;
    }
    return true;
}

/* Whether the lanes hold two neighbours by turns. */
static bool is_pair(const struct access *access) {
    for (int lane = 0; lane < MAX_LANES; lane++)
        if (has_lane(access->live, lane) ? access->offsets[lane] != access->offsets[0] + lane % 2 : lane < 2)
            return false;
    return !access->zero;
}

/* One or two vectors' worth of memory, blended so that each wanted element keeps its lane, and then permuted. */
struct shuffle {
    int64_t first, second; /* where the vectors start */
    uint32_t from_first, from_second;
    struct instruction permute;
};

static bool plan_shuffle(const struct access *access, int lanes, struct shuffle *shuffle) {
    shuffle->first = access->low;
    shuffle->second = access->high - lanes;
    int32_t *indices = shuffle->permute.indices;
    for (int lane = 0; lane < lanes; lane++) {
        /* An idle lane repeats the pattern of the first four, which may allow a cheaper permutation. */
        indices[lane] = lane < QUAD ? lane : (lane - lane % QUAD + indices[lane % QUAD]) % lanes;
        if (!has_lane(access->live, lane)) continue;
        bool in_first = access->offsets[lane] < shuffle->first + lanes;
        if (!in_first && access->offsets[lane] < shuffle->second) return false;
        indices[lane] = (int32_t)(access->offsets[lane] - (in_first ? shuffle->first : shuffle->second));
        *(in_first ? &shuffle->from_first : &shuffle->from_second) |= 1U << indices[lane];
    }
    return (shuffle->from_first & shuffle->from_second) == 0;
}

static bool load_by_shuffle(struct function *function, int to, const struct address *address,
                            const struct access *access) {
    int lanes = function->mode->lanes;
    struct shuffle shuffle = {.permute = {.opcode = V_PERMUTE, .to = to, .a = to}};
    if (!function->mode->has_shuffles || !plan_shuffle(access, lanes, &shuffle)) return false;
    uint32_t readable = first_lanes((int)min64(lanes, access->high - access->low));
    instruct(function, reading(V_LOAD, to, address, shuffle.first, readable));
    if (shuffle.from_second) instruct(function, reading(V_BLEND, to, address, shuffle.second, shuffle.from_second));
    instruct(function, shuffle.permute);
    if (access->zero) instruct(function, (struct instruction){.opcode = V_KEEP, .to = to, .mask = access->live});
    return true;
}

static void load_by_gather(struct function *function, int to, const struct address *address,
                           const struct access *access) {
    struct instruction gather = reading(V_GATHER, to, address, access->low, access->live);
    for (int lane = 0; lane < function->mode->lanes; lane++)
        if (has_lane(access->live, lane)) gather.indices[lane] = (int32_t)(access->offsets[lane] - access->low);
    instruct(function, gather);
}

void load(struct function *function, int to, const struct address *address, const struct access *access) {
    int64_t start = 0;
    if (!access->zero && is_strided(access, 0, &start)) {
        load_broadcast(function, to, address, start);
    } else if (function->mode->has_pairs && is_pair(access)) {
        instruct(function, reading(V_BROADCAST_PAIR, to, address, access->offsets[0], 0));
    } else if (is_strided(access, 1, &start)) {
        int lanes = function->mode->lanes;
        bool whole = !access->zero && start >= access->low && start + lanes <= access->high;
        instruct(function, reading(V_LOAD, to, address, start, whole ? first_lanes(lanes) : access->live));
    } else if (!load_by_shuffle(function, to, address, access)) {
        load_by_gather(function, to, address, access);
    }
}
