/* FNV-1a over words, with the high bits folded down. Generated code computes the same. */
#ifndef CONVGEN_MODULE_CHECKSUM_H
#define CONVGEN_MODULE_CHECKSUM_H

#include <stdint.h>

#define FIRST_CHECKSUM 2166136261U

static inline uint32_t add_to_checksum(uint32_t sum, uint32_t word) {
    sum = (sum ^ word) * 16777619U;
    return sum ^ sum >> 15;
}

#endif
