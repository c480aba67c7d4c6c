/* All that can be said of why one axis has its size. */
#ifndef CONVGEN_TOOLS_EXPLAIN_AXIS_H
#define CONVGEN_TOOLS_EXPLAIN_AXIS_H

#include "tools/explain/coverage.h"
#include "tools/explain/picture.h"
#include "tools/explain/sizes.h"

struct axis_story {
    const char *name;
    const struct axis *axis;
    struct working working;
    struct picture picture;
    bool is_surveyed;
    struct coverage coverage;
    struct sizes sizes; /* empty unless the layer is transposed */
};

/* Free the story either way. False if memory runs out. */
bool tell_axis(const struct layer *layer, const struct geometry *geometry, int index, struct axis_story *story);
void story_free(struct axis_story *story);

#endif
