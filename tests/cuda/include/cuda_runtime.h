/* As much of CUDA as generated kernels use, for a C++ compiler. ../blocks.c runs their threads. */
#ifndef CONVGEN_TESTS_CUDA_RUNTIME_H
#define CONVGEN_TESTS_CUDA_RUNTIME_H

extern "C" {
#include "../blocks.h"
}

#include <cuda_runtime_api.h>
#include <math.h>
#include <string.h>
#include <utility>

#define __global__
#define __device__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))

/* Blocks run one after another, so one copy serves. It lies in a section that is filled with NaNs before each. ASan
 * leaves such variables without red zones, so under it they are ordinary ones. */
#ifdef __SANITIZE_ADDRESS__
#define __shared__ static
#else
#define __shared__ static __attribute__((section("shared_memory")))
#endif

#define threadIdx (current_thread)
#define blockIdx (current_block)

struct alignas(16) float4 {
    float x, y, z, w;
};

struct dim3 {
    unsigned x, y;
    dim3(unsigned along_x, unsigned along_y = 1) : x(along_x), y(along_y) {}
};

struct cudaFuncAttributes {};

inline float4 make_float4(float x, float y, float z, float w) {
    return {x, y, z, w};
}

template <typename To, typename From> inline To same_bits(From from) {
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

#define __int_as_float same_bits<float, int>
#define __uint_as_float same_bits<float, unsigned>
#define __float_as_int same_bits<int, float>
#define __float2int_rz(number) (isnan(number) ? 0 : (int)(number))
#define __syncthreads() (void)meet_block(1)
#define __syncthreads_and meet_block
#define __shfl_xor_sync(mask, value, distance) swap_in_warp(value, distance)
#define cudaFuncGetAttributes(attributes, kernel) ((void)(attributes), cudaSuccess)
#define cudaGetLastError() cudaSuccess

template <typename... Parameters> struct launch {
    void (*kernel)(Parameters...);
    void **arguments;

    template <typename Type> Type argument(size_t index) const {
        Type value;
        memcpy(&value, arguments[index], sizeof value);
        return value;
    }

    template <size_t... indices> void call(std::index_sequence<indices...>) const {
        kernel(argument<Parameters>(indices)...);
    }

    static void run(void *self) {
        static_cast<launch *>(self)->call(std::index_sequence_for<Parameters...>());
    }
};

template <typename... Parameters>
cudaError_t cudaLaunchKernel(void (*kernel)(Parameters...), dim3 grid, dim3 block, void **arguments, size_t,
                             cudaStream_t) {
    launch<Parameters...> all = {kernel, arguments};
    if (grid.x == 0 || block.x > MOST_THREADS) return cudaErrorInvalidConfiguration;
    run_grid({grid.x, grid.y}, block.x, all.run, &all);
    return cudaSuccess;
}

#endif
