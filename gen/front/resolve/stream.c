/* A stream's call is an unpadded layer over the history and the new block, joined. */
#include "base/arith.h"
#include "front/resolve/rules.h"

#include <inttypes.h>

static bool check_stream(const struct layer *layer, const struct geometry *geometry, convgen_error *error) {
    const struct axis *axis = &geometry->axes[0];
    const char *key = layer->spellings[KEY_STREAM];
    if (layer->rank != 1) return REFUSE(error, "%s: needs a 1-D layer, and this one is %d-D", key, layer->rank);
    bool causal = geometry->transposed ? axis->before == 0 && axis->output == axis->input * axis->stride
                                       : axis->before == dilated_size(axis) - 1 && axis->after == 0;
    if (!causal)
        return REFUSE(error, "%s: no output may wait for a later input; write \"%s\": \"causal\"", key,
                      layer->spellings[KEY_PADDING]);
    if (layer->border != BORDER_ZEROS)
        return REFUSE(error, "%s: a stream starts from zeros, so %s must be zeros", key,
                      layer->spellings[KEY_PADDING_MODE]);
    return geometry->transposed || axis->input % axis->stride == 0 ||
           REFUSE(error, "%s: a block of %" PRId64 " frames in %s is not a multiple of the stride, %" PRId64, key,
                  axis->input, layer->spellings[KEY_INPUT], axis->stride);
}

bool resolve_stream(const struct layer *layer, struct geometry *geometry, convgen_error *error) {
    if (!check_stream(layer, geometry, error)) return false;
    const struct axis *axis = &geometry->axes[0];
    struct stream *stream = &geometry->stream;
    *stream = (struct stream){.block = geometry->input_shape, .dimension = spatial_dimension(layer, 0)};
    stream->history = geometry->transposed ? (dilated_size(axis) - 1) / axis->stride : axis->before;
    return shape_count(&stream->block) / axis->input * (axis->input + stream->history) <= MAX_ELEMENTS ||
           REFUSE(error, "%s: a block and its history would have more than %" PRId64 " elements",
                  layer->spellings[KEY_STREAM], MAX_ELEMENTS);
}
