/* What maps and softmaxes do with bytes, worked out here: a byte has few enough values for a table of them all. */
#ifndef CONVGEN_PROGRAM_BYTES_H
#define CONVGEN_PROGRAM_BYTES_H

#include "front/network/rounding.h"
#include "kernel/direct/scaling.h"
#include "program/program.h"

enum { BYTE_VALUES = 256, SOFTMAX_SHIFT = 40 };

/* Each entry is for one stored value, from the least up. */
struct byte_table {
    enum type type;
    union {
        int32_t entries[BYTE_VALUES]; /* room for integers, in that type */
        float reals[BYTE_VALUES];
    };
};

/* The whole of a map with one input. */
struct byte_table unary_table(const struct map *map);

/* The floats that an operand's bytes stand for. */
struct byte_table real_table(const struct map *map, int site);

/* TFLite brings both addends to one fine scale, and rescales their sum. A product it rescales at once. */
struct byte_table addend_table(const struct map *map, int site);
struct fixed_point result_ratio(const struct map *map);

/* The exponential of each distance below the largest input. The output is its share of the total, times
 * softmax_factor() / 2^SOFTMAX_SHIFT. */
struct byte_table softmax_table(const struct map *map);
int64_t softmax_factor(const struct map *map);

#endif
