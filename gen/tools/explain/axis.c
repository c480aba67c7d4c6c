#include "tools/explain/axis.h"

#include <stdlib.h>

bool tell_axis(const struct layer *layer, const struct geometry *geometry, int index, struct axis_story *story) {
    *story = (struct axis_story){.name = axis_name(layer->rank, index),
                                 .axis = &geometry->axes[index],
                                 .picture = make_picture(geometry, index)};
    story->is_surveyed = survey_axis(geometry, index, &story->coverage);
    return resolve_axis(layer, index, &(struct axis){0}, &story->working) && !story->working.lines.failed &&
           (!geometry->transposed || list_sizes(layer, index, &story->sizes));
}

void story_free(struct axis_story *story) {
    text_free(&story->working.lines);
    free(story->sizes.choices);
}
