/* Which names stand in a piece of code, each as a whole. Functions declare and take only what their bodies mention. */
#ifndef CONVGEN_CWRITER_IDENTIFIERS_H
#define CONVGEN_CWRITER_IDENTIFIERS_H

#include "base/text.h"

bool uses_identifier(const struct text *code, const char *name);

struct sought_name {
    const char *name;
    bool is_found;
    struct sought_name *next; /* the search's own */
};

/* The same for many names of two or more characters, in one pass over the code. */
void find_names(const struct text *code, struct sought_name *names, int count);

#endif
