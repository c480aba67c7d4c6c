/* Winograd's algorithm mixes all the inputs of a patch into each of its outputs, and counts on the wrong ones to
 * cancel. They do so only to rounding, so a causal layer's outputs then depend a little on later inputs. */
#ifndef CONVGEN_KERNEL_WINOGRAD_CAUSALITY_H
#define CONVGEN_KERNEL_WINOGRAD_CAUSALITY_H

#include "kernel/schedule.h"

/* Whether that happens in this schedule. `is_causal` is for a layer that is so by its word or as part of a stream,
 * which its pads need not show. */
bool leaks_later_inputs(const struct schedule *schedule, bool is_causal);

/* `subject` has that schedule, as in "this causal layer". */
void warn_of_leak(struct warnings *warnings, const char *subject, const struct schedule *schedule);

#endif
