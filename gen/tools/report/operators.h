/* What --operators prints. */
#ifndef CONVGEN_TOOLS_REPORT_OPERATORS_H
#define CONVGEN_TOOLS_REPORT_OPERATORS_H

#include "base/text.h"

/* A paragraph for each format, and one for networks' specs. */
struct text report_operators(void);

#endif
