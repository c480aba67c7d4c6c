/* ONNX's numbers for the types of elements. */
#ifndef CONVGEN_IMPORT_ONNX_TYPES_H
#define CONVGEN_IMPORT_ONNX_TYPES_H

#include "base/arith.h"
#include "base/type.h"

enum { ONNX_UINT8 = 2 };

/* Its kind is 0 if convgen has no use for it. Booleans are bytes. */
static inline struct stored_type onnx_element_type(int64_t number) {
    static const struct stored_type types[] = {{0, 0},   {'f', 4}, {'u', 1}, {'i', 1}, {'u', 2}, {'i', 2},
                                               {'i', 4}, {'i', 8}, {0, 0},   {'u', 1}, {'f', 2}, {'f', 8},
                                               {'u', 4}, {'u', 8}, {0, 0},   {0, 0},   {'b', 2}};
    return types[number > 0 && number < COUNT_OF(types) ? number : 0];
}

#endif
