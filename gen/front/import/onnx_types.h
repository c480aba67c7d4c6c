/* ONNX's numbers for the types of elements. */
#ifndef CONVGEN_FRONT_IMPORT_ONNX_TYPES_H
#define CONVGEN_FRONT_IMPORT_ONNX_TYPES_H

#include "base/arith.h"

/* Of those that convgen has, it is what type_name() gives. */
static inline const char *onnx_type_name(int64_t number) {
    static const char *const names[] = {
        "unknown",   "float32",    "uint8",      "int8",         "uint16",         "int16",      "int32",
        "int64",     "string",     "bool",       "float16",      "float64",        "uint32",     "uint64",
        "complex64", "complex128", "bfloat16",   "float8e4m3fn", "float8e4m3fnuz", "float8e5m2", "float8e5m2fnuz",
        "uint4",     "int4",       "float4e2m1", "float8e8m0",   "uint2",          "int2"};
    return names[number > 0 && number < COUNT_OF(names) ? number : 0];
}

#endif
