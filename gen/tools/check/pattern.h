/* What the differences themselves show, where no reading of the layer gives the output. */
#ifndef CONVGEN_TOOLS_CHECK_PATTERN_H
#define CONVGEN_TOOLS_CHECK_PATTERN_H

#include "tools/check/verdict.h"

/* Its kind is NULL if they show nothing. `geometry` says where the channels lie, and may be NULL. */
struct finding find_pattern(const struct tensor *right, const struct tensor *given, const struct geometry *geometry,
                            const struct differences *found);

#endif
