/* Runs x86 kernels on any CPU: compile them with `-include` of this file. SIMDe does nearly all of it. The
 * instructions below are those that its older releases lack, or get wrong by reading masked lanes. */
#ifndef CONVGEN_TESTS_SIMDE_H
#define CONVGEN_TESTS_SIMDE_H

/* Otherwise every instruction is inlined as a loop, and a kernel takes minutes to compile. */
#define SIMDE_NO_INLINE
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>
#include <simde/x86/fma.h>

union shim_lanes {
    simde__m256 narrow;
    simde__m256i narrow_integers;
    simde__m512 wide;
    simde__m512i wide_integers;
    float values[16];
    int32_t integers[16];
    simde__m128i quad;
    int8_t bytes[64];
};

#define SHIM static __attribute__((noinline, unused))

SHIM simde__m256 shim_maskload(const float *from, simde__m256i mask) {
    union shim_lanes lanes = {.narrow_integers = mask};
    for (int l = 0; l < 8; l++) lanes.values[l] = lanes.integers[l] < 0 ? from[l] : 0;
    return lanes.narrow;
}

SHIM simde__m512 shim_maskz_loadu(unsigned mask, const float *from) {
    union shim_lanes lanes;
    for (int l = 0; l < 16; l++) lanes.values[l] = mask >> l & 1 ? from[l] : 0;
    return lanes.wide;
}

SHIM void shim_mask_storeu(float *to, unsigned mask, simde__m512 vector) {
    union shim_lanes lanes = {.wide = vector};
    for (int l = 0; l < 16; l++)
        if (mask >> l & 1) to[l] = lanes.values[l];
}

SHIM simde__m512 shim_mask_gather(simde__m512 others, unsigned mask, simde__m512i indices, const void *from,
                                  int scale) {
    union shim_lanes lanes = {.wide = others}, at = {.wide_integers = indices};
    for (int l = 0; l < 16; l++)
        if (mask >> l & 1) lanes.values[l] = *(const float *)((const char *)from + (int64_t)at.integers[l] * scale);
    return lanes.wide;
}

SHIM float shim_reduce(simde__m512 vector, int takes_largest) {
    union shim_lanes lanes = {.wide = vector};
    float result = lanes.values[0];
    for (int l = 1; l < 16; l++)
        result = !takes_largest ? result + lanes.values[l] : result > lanes.values[l] ? result : lanes.values[l];
    return result;
}

SHIM simde__m512i shim_to_integers(simde__m512 vector) {
    union shim_lanes lanes = {.wide = vector};
    for (int l = 0; l < 16; l++) lanes.integers[l] = (int32_t)lanes.values[l];
    return lanes.wide_integers;
}

SHIM simde__m512 shim_to_floats(simde__m512i vector) {
    union shim_lanes lanes = {.wide_integers = vector};
    for (int l = 0; l < 16; l++) lanes.values[l] = (float)lanes.integers[l];
    return lanes.wide;
}

SHIM simde__m512i shim_shift_right(simde__m512i vector, simde__m512i counts) {
    union shim_lanes lanes = {.wide_integers = vector}, by = {.wide_integers = counts};
    for (int l = 0; l < 16; l++) lanes.integers[l] >>= (uint32_t)by.integers[l] < 32 ? by.integers[l] : 31;
    return lanes.wide_integers;
}

SHIM simde__m512i shim_widen(simde__m128i vector, int32_t mask) {
    union shim_lanes from = {.quad = vector}, to;
    for (int l = 0; l < 16; l++) to.integers[l] = from.bytes[l] & mask;
    return to.wide_integers;
}

SHIM simde__m128i shim_narrow(simde__m512i vector, int32_t least, int32_t most) {
    union shim_lanes from = {.wide_integers = vector}, to;
    for (int l = 0; l < 16; l++)
        to.bytes[l] = (int8_t)(from.integers[l] < least ? least : from.integers[l] > most ? most : from.integers[l]);
    return to.quad;
}

SHIM int32_t shim_add_lanes(simde__m512i vector) {
    union shim_lanes lanes = {.wide_integers = vector};
    for (int l = 1; l < 16; l++) lanes.integers[0] += lanes.integers[l];
    return lanes.integers[0];
}

SHIM simde__m512i shim_to_nearest(simde__m512 vector) {
    union shim_lanes lanes = {.wide = vector};
    for (int l = 0; l < 16; l++) {
        volatile double whole = (double)lanes.values[l] + 0x1.8p52; /* -ffast-math would cancel the two */
        lanes.integers[l] = (int32_t)(whole - 0x1.8p52);
    }
    return lanes.wide_integers;
}

SHIM simde__m512i shim_dot_bytes(simde__m512i sums, simde__m512i inputs, simde__m512i weights) {
    union shim_lanes lanes = {.wide_integers = sums}, x = {.wide_integers = inputs}, w = {.wide_integers = weights};
    for (int i = 0; i < 64; i++)
        lanes.integers[i / 4] = (int32_t)((int64_t)lanes.integers[i / 4] + (uint8_t)x.bytes[i] * w.bytes[i]);
    return lanes.wide_integers;
}

SHIM simde__m128i shim_load_bytes(unsigned mask, const void *from) {
    union shim_lanes lanes;
    for (int l = 0; l < 16; l++) lanes.bytes[l] = (int8_t)(mask >> l & 1 ? ((const int8_t *)from)[l] : 0);
    return lanes.quad;
}

SHIM void shim_store_bytes(void *to, unsigned mask, simde__m128i vector) {
    union shim_lanes lanes = {.quad = vector};
    for (int l = 0; l < 16; l++)
        if (mask >> l & 1) ((int8_t *)to)[l] = lanes.bytes[l];
}

SHIM void shim_store_integers(int32_t *to, unsigned mask, simde__m512i vector) {
    union shim_lanes lanes = {.wide_integers = vector};
    for (int l = 0; l < 16; l++)
        if (mask >> l & 1) to[l] = lanes.integers[l];
}

#undef _mm_maskz_loadu_epi8
#undef _mm_mask_storeu_epi8
#undef _mm512_mask_storeu_epi32
#undef _mm256_maskload_ps
#undef _mm512_maskz_loadu_ps
#undef _mm512_mask_storeu_ps
#undef _mm512_mask_i32gather_ps
#undef _mm512_reduce_add_ps
#undef _mm512_reduce_max_ps
#undef _mm512_cvttps_epi32
#undef _mm512_cvtepi32_ps
#undef _mm512_srav_epi32
#undef _mm512_srai_epi32
#undef _mm512_cvtepi8_epi32
#undef _mm512_cvtepu8_epi32
#undef _mm512_cvtsepi32_epi8
#undef _mm512_cvtusepi32_epi8
#undef _mm512_reduce_add_epi32
#undef _mm512_cvtps_epi32
#undef _mm512_dpbusd_epi32
#undef _mm512_madd_epi16
#define _mm_maskz_loadu_epi8 shim_load_bytes
#define _mm_mask_storeu_epi8 shim_store_bytes
#define _mm512_mask_storeu_epi32 shim_store_integers
#define _mm256_maskload_ps shim_maskload
#define _mm512_maskz_loadu_ps shim_maskz_loadu
#define _mm512_mask_storeu_ps shim_mask_storeu
#define _mm512_mask_i32gather_ps shim_mask_gather
#define _mm512_reduce_add_ps(vector) shim_reduce(vector, 0)
#define _mm512_reduce_max_ps(vector) shim_reduce(vector, 1)
#define _mm512_cvttps_epi32 shim_to_integers
#define _mm512_cvtepi32_ps shim_to_floats
#define _mm512_srav_epi32 shim_shift_right
#define _mm512_srai_epi32(vector, count) shim_shift_right(vector, _mm512_set1_epi32(count))
#define _mm512_cvtepi8_epi32(vector) shim_widen(vector, -1)
#define _mm512_cvtepu8_epi32(vector) shim_widen(vector, 0xFF)
#define _mm512_cvtsepi32_epi8(vector) shim_narrow(vector, -128, 127)
#define _mm512_cvtusepi32_epi8(vector) shim_narrow(vector, 0, 255)
#define _mm512_reduce_add_epi32 shim_add_lanes
#define _mm512_cvtps_epi32 shim_to_nearest
#define _mm512_dpbusd_epi32 shim_dot_bytes
#define _mm512_madd_epi16 simde_mm512_madd_epi16

#endif
