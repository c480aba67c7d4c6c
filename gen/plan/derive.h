/* The plan stage's own steps. */
#ifndef CONVGEN_PLAN_DERIVE_H
#define CONVGEN_PLAN_DERIVE_H

#include "plan/schedule.h"

/* Completes a schedule that has its stencil, target, choice and unrolling. False if the layer does not allow the
 * choice, or if another choice says the same. */
bool derive_schedule(struct schedule *schedule);

void derive_packing(struct schedule *schedule);
void derive_views(struct schedule *schedule);

/* The rows of taps that one output has at most, over all outer walks. */
int64_t outer_taps(const struct schedule *schedule);

/* The weights that one block uses in one row of outputs. */
int64_t row_panel_bytes(const struct schedule *schedule);

/* The input channels that one chunk reads. */
int64_t chunk_inputs(const struct schedule *schedule);

/* Cycles for the whole layer; only the order of two estimates matters. */
double estimate_cycles(const struct schedule *schedule);

#endif
