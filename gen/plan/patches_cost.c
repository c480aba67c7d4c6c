/* What the algorithm by patches costs. */
#include "base/arith.h"
#include "plan/cost.h"

static double all_patches(const struct schedule *schedule) {
    double patches = (double)schedule->stencil->geometry->groups;
    for (int level = 0; level < ROLE_COUNT; level++) patches *= (double)schedule->bundling.axes[level].count;
    return patches;
}

double least_patches_cycles(const struct schedule *schedule) {
    const struct bundling *b = &schedule->bundling;
    const struct geometry *g = schedule->stencil->geometry;
    double in = (double)(b->pieces * ceil_div(g->group_inputs, schedule->target->lanes));
    double out = (double)(b->outer_phases * ceil_div(b->axes[COLUMNS].phases * g->group_outputs, schedule->target->lanes));
    return all_patches(schedule) * (double)b->points * (out * (double)b->depth / 2 + 3 * (in + out));
}

double patches_cycles(const struct schedule *schedule) {
    return least_patches_cycles(schedule) * (1 + 4 / (double)schedule->bundling.patches) + (double)schedule->staged_inputs;
}
