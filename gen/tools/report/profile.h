/* Where a network's time goes: what `bench --steps` prints. */
#ifndef CONVGEN_TOOLS_REPORT_PROFILE_H
#define CONVGEN_TOOLS_REPORT_PROFILE_H

#include "base/json.h"
#include "program/program.h"

/* In seconds: what a step took, and the least that its arithmetic and its pass over memory each take on the machine. */
struct step_timing {
    double taken, arithmetic, memory;
};

/* There is a timing for each step. */
struct text report_profile(const struct program *program, const struct step_timing *timings);
json_t *profile_json(const struct program *program, const struct step_timing *timings);

#endif
