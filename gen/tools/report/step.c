#include "tools/report/step.h"

#include "front/network/network.h"
#include "front/spec/vocabulary.h"

#include <string.h>

struct phrase step_op(const struct step *step) {
    struct phrase name = step->class->describe(step);
    const struct layer *spec = step->kernel ? step->kernel->node->window.spec : NULL;
    return spec ? phrase("%s%s", word_for(op_words, (int)spec->op), name.text + strcspn(name.text, "+")) : name;
}

int64_t step_multiply_adds(const struct step *step) {
    if (step->class == &matmul_step)
        return shape_count(&step->matmul.batch) * step->matmul.rows * step->matmul.depth * step->matmul.columns;
    return step->kernel && step->kernel->geometry.reduction == REDUCE_PRODUCTS ? multiply_adds(&step->kernel->geometry)
                                                                               : 0;
}

/* One number if all axes have the same. */
static struct phrase per_axis_phrase(const struct layer *layer, const int64_t *values) {
    struct shape shape = per_axis_shape(layer, values);
    bool is_even = true;
    for (int axis = 0; axis < layer->rank; axis++) is_even &= values[axis] == values[0];
    if (is_even) shape.rank = 1;
    return shape_phrase(&shape);
}

struct phrase step_window(const struct step *step) {
    if (!step->kernel) return phrase("%s", "");
    const struct layer *layer = step->kernel->node->window.spec;
    struct shape kernel = per_axis_shape(layer, layer->kernel);
    struct phrase window = shape_phrase(&kernel);
    if (exceeds_one(layer, layer->strides)) phrase_append(&window, "/%s", per_axis_phrase(layer, layer->strides).text);
    if (exceeds_one(layer, layer->dilations))
        phrase_append(&window, " d%s", per_axis_phrase(layer, layer->dilations).text);
    return window;
}

static int64_t ref_bytes(const struct program *program, const struct step *step, int index) {
    const struct tensor_ref *ref = &step->refs.at[index];
    int64_t bytes = type_bytes(ref->element_type.type), whole = program->buffers[ref->buffer].bytes;
    if (program->buffers[ref->buffer].holds_lines) return 0;
    if (step->kernel) {
        const struct geometry *geometry = &step->kernel->geometry;
        return bytes * shape_count(index == REF_FIRST ? &geometry->input_shape : &geometry->output_shape);
    }
    if (step->class != &map_step) return whole;
    for (int i = 0; i < step->map.loops.rank; i++) bytes *= ref->strides[i] ? step->map.loops.sizes[i] : 1;
    return bytes;
}

int64_t step_bytes(const struct program *program, const struct step *step) {
    int weights = planned_step(program, (int)(step - program->steps))->weights;
    int64_t bytes = weights == NO_BUFFER ? 0 : program->buffers[weights].bytes;
    for (int ref = 0; ref < step->refs.count; ref++) bytes += ref_bytes(program, step, ref);
    return bytes;
}
