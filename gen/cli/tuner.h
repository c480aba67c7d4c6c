/* Tuning one kernel: each candidate is timed briefly against the default plan, and the fastest are timed at length. */
#ifndef CONVGEN_CLI_TUNER_H
#define CONVGEN_CLI_TUNER_H

#include "cli/commands.h"

struct tuning {
    struct choice choice;
    double speed; /* 1 for the default plan */
    int tried, wrong;
};

/* The job is a layer's. The budget is in seconds. */
bool tune_layer_job(const struct job *job, const struct options *options, double budget, struct tuning *tuning);

#endif
