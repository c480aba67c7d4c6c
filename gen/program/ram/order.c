/* Orders a network's branches so that the fewest bytes are alive at its peak. It is a beam search over the sets of
 * steps that may have run. */
#include "program/loads.h"
#include "program/passes.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_STEPS = 512, WORD_BITS = 64, WORDS = MOST_STEPS / WORD_BITS, BEAM = 32 };

struct step_set {
    uint64_t words[WORDS];
};

struct progress {
    struct step_set done;
    int64_t alive, peak;
    int step, parent; /* the one that ran last, and the place of what came before that in its own beam */
};

struct beam {
    int count;
    struct progress at[BEAM];
};

struct sorter {
    struct program *program;
    struct step_set *users, *awaited; /* of each buffer; by each step */
    struct beam *beams;               /* after each number of steps */
};

static void include(struct step_set *set, int step) {
    set->words[step / WORD_BITS] |= (uint64_t)1 << step % WORD_BITS;
}

static bool has_step(const struct step_set *set, int step) {
    return set->words[step / WORD_BITS] >> step % WORD_BITS & 1;
}

static bool has_all(const struct step_set *set, const struct step_set *some) {
    for (int i = 0; i < WORDS; i++)
        if (some->words[i] & ~set->words[i]) return false;
    return true;
}

static bool has_any(const struct step_set *set, const struct step_set *some) {
    for (int i = 0; i < WORDS; i++)
        if (some->words[i] & set->words[i]) return true;
    return false;
}

static bool touches(const struct step *step, int buffer, int refs) {
    for (int ref = 0; ref < refs; ref++)
        if (step->refs.at[ref].buffer == buffer) return true;
    return false;
}

/* Two steps keep their order if one writes a buffer that the other uses. */
static void find_dependences(struct sorter *s) {
    const struct step *steps = s->program->steps;
    for (int i = 0; i < s->program->step_count; i++) {
        for (int ref = 0; ref < steps[i].refs.count; ref++) include(&s->users[steps[i].refs.at[ref].buffer], i);
        for (int j = 0; j < i; j++)
            if (touches(&steps[i], steps[j].refs.at[REF_OUTPUT].buffer, steps[i].refs.count) ||
                touches(&steps[j], steps[i].refs.at[REF_OUTPUT].buffer, steps[j].refs.count))
                include(&s->awaited[i], j);
    }
}

static struct progress after_step(const struct sorter *s, struct progress progress, int index) {
    const struct step *step = &s->program->steps[index];
    int written = step->refs.at[REF_OUTPUT].buffer;
    const struct buffer *output = &s->program->buffers[written];
    int64_t born =
        lies_in_arena(s->program, output) && !has_any(&progress.done, &s->users[written]) ? output->bytes : 0;
    int64_t during = progress.alive + born;
    include(&progress.done, progress.step = index);
    progress.alive = during;
    for (int ref = 0; ref < step->refs.count; ref++) {
        int own = step->refs.at[ref].buffer;
        const struct buffer *buffer = &s->program->buffers[own];
        if (!lies_in_arena(s->program, buffer) || buffer->kind == BUFFER_OUTPUT || touches(step, own, ref) ||
            !has_all(&progress.done, &s->users[own]))
            continue;
        progress.alive -= buffer->bytes;
        if (ref == REF_OUTPUT || buffer->bytes != born || !step->class->may_overwrite(step, ref)) continue;
        during -= born;
        born = 0;
    }
    progress.peak = max64(progress.peak, during);
    return progress;
}

static bool is_better(const struct progress *a, const struct progress *b) {
    return a->peak != b->peak ? a->peak < b->peak : a->alive < b->alive;
}

/* The beam stays sorted, and has each set of steps once. */
static void offer(struct beam *beam, const struct progress *progress) {
    int place = 0;
    while (place < beam->count && memcmp(&beam->at[place].done, &progress->done, sizeof progress->done) != 0) place++;
    if (place == BEAM) place--;
    if (place < beam->count && !is_better(progress, &beam->at[place])) return;
    beam->count += place == beam->count;
    for (; place > 0 && is_better(progress, &beam->at[place - 1]); place--) beam->at[place] = beam->at[place - 1];
    beam->at[place] = *progress;
}

static void extend_beam(const struct sorter *s, const struct beam *from, struct beam *to) {
    for (int parent = 0; parent < from->count; parent++) {
        const struct progress *before = &from->at[parent];
        for (int step = 0; step < s->program->step_count; step++) {
            if (has_step(&before->done, step) || !has_all(&before->done, &s->awaited[step])) continue;
            struct progress progress = after_step(s, *before, step);
            progress.parent = parent;
            offer(to, &progress);
        }
    }
}

/* The model's own order stays unless another is better. `sorted` is room for the steps. */
static void sort_steps(struct sorter *s, struct step *sorted) {
    struct program *program = s->program;
    struct progress given = {0};
    find_dependences(s);
    for (const struct buffer *buffer = program->buffers; buffer < program->buffers + program->buffer_count; buffer++)
        if (buffer->kind == BUFFER_INPUT && lies_in_arena(program, buffer)) given.alive += buffer->bytes;
    s->beams[0] = (struct beam){1, {given}};
    for (int i = 0; i < program->step_count; i++) {
        extend_beam(s, &s->beams[i], &s->beams[i + 1]);
        given = after_step(s, given, i);
    }
    if (s->beams[program->step_count].at[0].peak >= given.peak) return;
    for (int i = program->step_count, place = 0; i > 0; place = s->beams[i--].at[place].parent)
        sorted[i - 1] = program->steps[s->beams[i].at[place].step];
    memcpy(program->steps, sorted, (size_t)program->step_count * sizeof *sorted);
    find_lifetimes(program);
}

bool order_steps(struct program *program, const struct options *options, convgen_error *error) {
    size_t steps = (size_t)program->step_count;
    if (!saves_ram(program, options) || steps > MOST_STEPS) return true;
    struct sorter sorter = {program, calloc((size_t)program->buffer_count, sizeof(struct step_set)),
                            calloc(steps, sizeof(struct step_set)), calloc(steps + 1, sizeof(struct beam))};
    struct step *sorted = calloc(steps, sizeof *sorted);
    bool ok = sorter.users && sorter.awaited && sorter.beams && sorted;
    if (ok) sort_steps(&sorter, sorted);
    free(sorter.users);
    free(sorter.awaited);
    free(sorter.beams);
    free(sorted);
    return ok || OUT_OF_MEMORY(error);
}
