/* AVX-512 for CPUs that have only AVX2: each such instruction traps, and is decoded and carried out here, from the
 * processor manual's definitions and with none of the encoder's tables. It knows only what kernels use. */
#ifndef CONVGEN_TESTS_EMULATOR_H
#define CONVGEN_TESTS_EMULATOR_H

#include <stdbool.h>

/* cmocka takes the signal back before each test. False where the system is not Linux on x86-64. */
bool emulate_avx512(void);

#endif
