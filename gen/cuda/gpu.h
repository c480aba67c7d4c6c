/* The generations of NVIDIA's GPUs, as far as the planner tells them apart. The code runs on any of them. */
#ifndef CONVGEN_CUDA_GPU_H
#define CONVGEN_CUDA_GPU_H

#include "base/error.h"

enum { WARP = 32, REGISTERS_PER_MULTIPROCESSOR = 65536 };

struct gpu {
    const char *name;
    int multiprocessors; /* of a usual card */
    int warps_per_cycle; /* whose multiply-adds one of those can start */
    int resident_warps;  /* the most that it holds */
};

/* NULL and "generic" give the default. */
const struct gpu *find_gpu(const char *name, convgen_error *error);

#endif
