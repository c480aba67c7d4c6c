/* Tuning one kernel: heats in which each candidate races the default plan, and a final among the fastest. */
#ifndef CONVGEN_CLI_TUNER_H
#define CONVGEN_CLI_TUNER_H

#include "cli/commands.h"

struct verdict {
    struct choice choice;
    double speed; /* 1 for the default plan */
    int tried, wrong;
};

/* The budget is in seconds. */
bool tune_design(const struct job *job, const struct design *design, const struct options *options, double budget,
                 struct verdict *verdict);

#endif
