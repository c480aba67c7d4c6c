/* Fills the skeletons in templates/. They have named holes, written `${name}`, and no logic. */
#ifndef CONVGEN_EMIT_TEMPLATE_H
#define CONVGEN_EMIT_TEMPLATE_H

#include "base/text.h"

/* A list of holes ends with a NULL name. */
struct hole {
    const char *name, *value;
};

/* A hole that has a line to itself takes whole lines, and indents each as it is indented. If it is empty the line
 * goes, and so does a blank line that this would double. Values are never searched for holes. */
void fill_template(struct text *out, const char *skeleton, const struct hole *holes);

struct number_hole {
    const char *name;
    int64_t value;
};

void fill_with_numbers(struct text *out, const char *skeleton, const struct hole *holes,
                       const struct number_hole *numbers);

#endif
