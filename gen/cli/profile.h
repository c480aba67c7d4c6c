/* Times each step of a network, and what this machine could do at best with the same work. */
#ifndef CONVGEN_CLI_PROFILE_H
#define CONVGEN_CLI_PROFILE_H

#include "cli/commands.h"
#include "cli/runner.h"
#include "tools/report/profile.h"

struct profile {
    struct program program; /* as the kernel was compiled from it */
    struct step_timing *timings;
};

/* The pool runs the job's kernel. Free the profile either way. */
bool take_profile(const struct job *job, const convgen_kernel *kernel, struct runner *pool, struct profile *profile);
void free_profile(struct profile *profile);

#endif
