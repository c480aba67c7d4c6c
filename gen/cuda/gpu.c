#include "cuda/gpu.h"

#include "base/words.h"

enum { SM_75, SM_80, SM_86, SM_89, SM_90 };

/* The cards are the T4, the A100, the RTX 3090, the RTX 4090 and the H100. */
static const struct gpu gpus[] = {[SM_75] = {"sm_75", 40, 2, 32},
                                  [SM_80] = {"sm_80", 108, 2, 64},
                                  [SM_86] = {"sm_86", 82, 4, 48},
                                  [SM_89] = {"sm_89", 128, 4, 48},
                                  [SM_90] = {"sm_90", 132, 4, 64}};

const struct gpu *find_gpu(const char *name, convgen_error *error) {
    static const struct word names[] = {{"sm_75", SM_75},  {"sm_80", SM_80},   {"sm_86", SM_86},  {"sm_89", SM_89},
                                        {"sm_90", SM_90},  {"turing", SM_75},  {"ampere", SM_80}, {"ada", SM_89},
                                        {"hopper", SM_90}, {"generic", SM_86}, {NULL, 0}};
    const struct word *word = find_word(names, name ? name : "generic");
    if (!word)
        error_set(error,
                  "cpu: for the target cuda, \"%.40s\" is not sm_75, sm_80, sm_86, sm_89 or sm_90; for a later GPU, "
                  "give sm_90",
                  name);
    return word ? &gpus[word->value] : NULL;
}
