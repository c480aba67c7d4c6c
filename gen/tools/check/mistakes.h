/* The mistakes that runtimes make with a layer, each as a change to a reading. */
#ifndef CONVGEN_TOOLS_CHECK_MISTAKES_H
#define CONVGEN_TOOLS_CHECK_MISTAKES_H

#include "front/spec/layer.h"
#include "tools/check/reading.h"

struct mistake {
    const char *kind;
    int variants;
    bool is_vague; /* it takes in others, which say more */

    /* False if that variant is none, or would change nothing. It says what it did in `words`. */
    bool (*make)(struct reading *reading, const struct layer *layer, int variant, struct phrase *words);
};

/* They end with a NULL kind. */
extern const struct mistake mistakes[];

/* Has the reading write its output in the layout that the layer does not have. */
void write_other_layout(struct reading *reading, const struct layer *layer, struct phrase *words);

#endif
