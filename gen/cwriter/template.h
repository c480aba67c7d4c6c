/* Fills the skeletons in templates/. They have named holes, written `${name}`, and no logic. */
#ifndef CONVGEN_CWRITER_TEMPLATE_H
#define CONVGEN_CWRITER_TEMPLATE_H

#include "base/text.h"

/* A hole has one of the three values. A list ends with an entry that has no name, and may go on in its `more`. */
struct hole {
    const char *name;
    const char *string;
    struct text *text; /* filling frees it, and passes on its failure */
    int64_t number;
    const struct hole *more;
};

/* A hole that has a line to itself takes whole lines, and indents each as it is indented. If it is empty the line
 * goes, and so does a blank line that this would double. Values are never searched for holes. */
void fill_template(struct text *out, const char *skeleton, const struct hole *holes);

#endif
