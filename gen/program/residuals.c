/* Joins steps that can run as one. A kernel and the map that adds to its sums do, if the kernel can write over the
 * addend: the map's expression becomes its epilogue, and the sums never go through memory. */
#include "program/passes.h"

static bool can_join(const struct program *program, int first) {
    const struct step *step = &program->steps[first], *next = step + 1;
    if (!step->kernel || next->class != &map_step || next->refs.count != REF_THIRD) return false;
    const struct geometry *geometry = &step->kernel->geometry;
    const struct tensor_ref *refs = next->refs.at;
    int sums = step->refs.at[REF_OUTPUT].buffer;
    return refs[REF_OUTPUT].buffer == sums && refs[REF_FIRST].buffer == sums &&
           accumulates(&step->kernel->node->window.geometry) && geometry->output.channel == 1 &&
           refs[REF_SECOND].buffer != step->refs.at[REF_FIRST].buffer && can_take_over(program, first + 1, REF_SECOND);
}

bool group_steps(struct program *program, const struct options *options, convgen_error *error) {
    int kept = 0;
    (void)options;
    (void)error;
    for (int i = 0; i < program->step_count; i++) {
        bool joins = i + 1 < program->step_count && can_join(program, i);
        program->steps[kept++] = program->steps[i];
        if (!joins) continue;
        take_over(program, ++i, REF_SECOND);
        struct kernel *kernel = program->steps[kept - 1].kernel;
        kernel->geometry.epilogue = kernel->node->window.geometry.epilogue;
        kernel->geometry.own_result = kernel->node->window.geometry.own_result;
    }
    program->step_count = kept;
    apply_aliases(program);
    return true;
}
