/* The rule that --depfile writes. Make and Ninja must both read it, and they agree on few ways to escape a character.
 */
#ifndef CONVGEN_CLI_DEPFILE_H
#define CONVGEN_CLI_DEPFILE_H

#include "cli/commands.h"

/* Refuses a path that either of them would misread. Free the rule either way. */
bool make_depfile(const struct job *job, struct text *rule);

/* Whether the file holds such a rule for the same target or for a .c file, and nothing else. Ninja allows no comment to
 * mark it by. */
bool is_earlier_depfile(const char *path, const struct text *rule);

#endif
