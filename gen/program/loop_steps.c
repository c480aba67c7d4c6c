/* The steps that are plain loops: maps and softmaxes. */
#include "cwriter/fill.h"
#include "program/program.h"

static struct phrase describe_map(const struct step *step) {
    return map_name(&step->map, &step->refs);
}

/* A copy is left out, since it may fill only a part of its output. */
static bool map_may_overwrite(const struct step *step, int ref) {
    return !is_plain_copy(&step->map, &step->refs) && !step->map.shares &&
           same_strides(&step->refs.at[ref], &step->refs.at[REF_OUTPUT], &step->map.loops);
}

static bool emit_map(const struct step *step, const struct options *options, struct unit *unit, struct entries *entries,
                     convgen_error *error) {
    (void)options;
    (void)error;
    define_map(unit, &step->map, &step->refs);
    emit_pool(unit, &entries->constants);
    return true;
}

static int64_t map_outer_loop(const struct step *step) {
    return step->map.loops.sizes[0];
}

const struct step_class map_step = {"map", describe_map, map_may_overwrite, NULL, emit_map, map_outer_loop};

static struct phrase describe_softmax(const struct step *step) {
    (void)step;
    return phrase("softmax");
}

/* It reads each row more than once. */
static bool softmax_may_overwrite(const struct step *step, int ref) {
    (void)step;
    (void)ref;
    return false;
}

static bool emit_softmax(const struct step *step, const struct options *options, struct unit *unit,
                         struct entries *entries, convgen_error *error) {
    (void)options;
    (void)entries;
    (void)error;
    define_softmax(unit, &step->softmax, &step->refs);
    return true;
}

static int64_t softmax_outer_loop(const struct step *step) {
    return step->softmax.rows;
}

const struct step_class softmax_step = {"softmax", describe_softmax, softmax_may_overwrite,
                                        NULL,      emit_softmax,     softmax_outer_loop};
