/* Lets a step write its output over an input that nothing needs afterwards. That saves memory, and cache. */
#include "program/passes.h"

bool can_take_over(const struct program *program, int step, int ref) {
    const struct step *own = &program->steps[step];
    const struct tensor_ref *refs = own->refs.at;
    const struct buffer *input = &program->buffers[refs[ref].buffer];
    for (int other = 0; other < own->refs.count; other++)
        if (other != ref && refs[other].buffer == refs[ref].buffer) return false;
    const struct buffer *output = &program->buffers[refs[REF_OUTPUT].buffer];
    return output->kind == BUFFER_ARENA && !output->is_joint &&
           (input->kind == BUFFER_ARENA || input->kind == BUFFER_ALIAS) && input->last_step == step &&
           refs[ref].element_type.type == refs[REF_OUTPUT].element_type.type && own->class->may_overwrite(own, ref);
}

void take_over(struct program *program, int step, int ref) {
    const struct tensor_ref *refs = program->steps[step].refs.at;
    const struct buffer *input = &program->buffers[refs[ref].buffer];
    struct buffer *output = &program->buffers[refs[REF_OUTPUT].buffer];
    output->original = input->kind == BUFFER_ALIAS ? input->original : refs[ref].buffer;
    output->start = refs[ref].offset + input->start;
    output->kind = BUFFER_ALIAS;
}

void apply_aliases(struct program *program) {
    for (struct step *step = program->steps; step < program->steps + program->step_count; step++) {
        for (struct tensor_ref *ref = step->refs.at; ref < step->refs.at + step->refs.count; ref++) {
            const struct buffer *buffer = &program->buffers[ref->buffer];
            if (buffer->kind != BUFFER_ALIAS) continue;
            ref->buffer = buffer->original;
            ref->offset += buffer->start;
        }
    }
    find_lifetimes(program);
}

bool alias_buffers(struct program *program, const struct options *options, convgen_error *error) {
    (void)options;
    (void)error;
    for (int i = 0; i < program->step_count; i++) {
        const struct step_refs *refs = &program->steps[i].refs;
        bool is_new = program->buffers[refs->at[REF_OUTPUT].buffer].first_step == i;
        for (int ref = REF_FIRST; is_new && ref < refs->count; ref++)
            if (can_take_over(program, i, ref)) take_over(program, i, ref);
    }
    apply_aliases(program);
    return true;
}
