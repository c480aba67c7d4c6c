/* Tries the mistakes on a reading, first alone and then in pairs. */
#ifndef CONVGEN_TOOLS_CHECK_SEARCH_H
#define CONVGEN_TOOLS_CHECK_SEARCH_H

#include "tools/check/verdict.h"

/* A NaN agrees with a NaN. */
bool agrees(double given, double right, double allowed);

/* Adds to the verdict's causes. False if memory runs out. */
bool search_causes(const struct layer *layer, const struct reading *base, const struct operands *operands,
                   const struct tensor *given, struct verdict *verdict);

#endif
