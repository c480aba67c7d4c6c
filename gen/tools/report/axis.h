/* An axis's story as lines of text, in the parts that stand before, as, and after its picture. */
#ifndef CONVGEN_TOOLS_REPORT_AXIS_H
#define CONVGEN_TOOLS_REPORT_AXIS_H

#include "tools/explain/axis.h"

void describe_formulas(struct text *out, const struct axis_story *story, const struct layer *layer);
void print_picture(struct text *out, const struct picture *picture);
void describe_findings(struct text *out, const struct axis_story *story, const struct layer *layer,
                       const struct geometry *geometry);

#endif
