/* With -ffast-math and no FPU, clang turns comparisons into calls of these. A C library would have them. */
float fmaxf(float a, float b) {
    return a > b ? a : b;
}

float fminf(float a, float b) {
    return a < b ? a : b;
}
