/* The steps that are plain loops, with nothing to plan. */
#include "cwriter/fill.h"
#include "kernel/loops/external.h"
#include "program/program.h"

#include <string.h>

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

/* For a step that reads an input after it has written the output's like element. */
static bool never_overwrites(const struct step *step, int ref) {
    (void)step;
    (void)ref;
    return false;
}

static bool emit_softmax(const struct step *step, const struct options *options, struct unit *unit,
                         struct entries *entries, convgen_error *error) {
    (void)options;
    (void)error;
    define_softmax(unit, &step->softmax, &step->refs);
    emit_pool(unit, &entries->constants);
    return true;
}

static int64_t softmax_outer_loop(const struct step *step) {
    return step->softmax.rows;
}

const struct step_class softmax_step = {"softmax", describe_softmax, never_overwrites,
                                        NULL,      emit_softmax,     softmax_outer_loop};

static struct phrase describe_lines(const struct step *step) {
    static const char *const reductions[] = {
        [SCALAR_ADD] = "sum", [SCALAR_MUL] = "prod", [SCALAR_SMALLER] = "min", [SCALAR_LARGER] = "max"};
    if (step->lines.kind != LINES_REDUCE) return phrase("%s", lines_name(&step->lines));
    return phrase("reduce_%s%s", reductions[step->lines.op], step->lines.squares ? "_square" : "");
}

static bool emit_lines(const struct step *step, const struct options *options, struct unit *unit,
                       struct entries *entries, convgen_error *error) {
    (void)options;
    (void)error;
    define_lines(unit, &step->lines, &step->refs);
    emit_pool(unit, &entries->constants);
    return true;
}

static int64_t lines_outer_loop(const struct step *step) {
    return step->lines.outer;
}

const struct step_class lines_step = {"lines", describe_lines, never_overwrites, NULL, emit_lines, lines_outer_loop};

static struct phrase describe_matmul(const struct step *step) {
    (void)step;
    return phrase("matmul");
}

static bool emit_matmul(const struct step *step, const struct options *options, struct unit *unit,
                        struct entries *entries, convgen_error *error) {
    (void)options;
    (void)error;
    define_matmul(unit, &step->matmul, &step->refs);
    emit_pool(unit, &entries->constants);
    return true;
}

static int64_t matmul_outer_loop(const struct step *step) {
    return step->matmul.batch.sizes[0];
}

const struct step_class matmul_step = {"matmul", describe_matmul, never_overwrites,
                                       NULL,     emit_matmul,     matmul_outer_loop};

static struct phrase describe_external(const struct step *step) {
    return phrase("%s()", step->function);
}

static bool emit_external(const struct step *step, const struct options *options, struct unit *unit,
                          struct entries *entries, convgen_error *error) {
    size_t prefix = strlen(options->name);
    (void)entries;
    if (options->host_name)
        return REFUSE(error, "the function %s is yours to link, so this network can only be written as C",
                      step->function);
    if (strncmp(step->function, options->name, prefix) == 0 &&
        (!step->function[prefix] || step->function[prefix] == '_'))
        return REFUSE(error, "the function %s starts with the network's name; give another --name", step->function);
    define_external_call(unit, step->function, &step->refs);
    return true;
}

static int64_t single_trip(const struct step *step) {
    (void)step;
    return 1;
}

const struct step_class external_step = {"call", describe_external, never_overwrites, NULL, emit_external, single_trip};
