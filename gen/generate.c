#include "generate.h"

#include "graph/print.h"
#include "kernel/winograd/causality.h"
#include "known_answers.h"
#include "program/passes.h"
#include "program/print.h"
#include "tools/report/report.h"
#include "tools/tune/file.h"

#include <stdlib.h>

/* One warning serves for all the layers, since a stack of them is usual. */
static void warn_of_leaks(const struct program *program, struct warnings *warnings) {
    const struct step *first = NULL;
    int count = 0;
    for (const struct step *step = program->steps; step < program->steps + all_steps(program); step++) {
        if (!step->kernel || is_member(program, (int)(step - program->steps))) continue;
        const struct layer *spec = step->kernel->node->window.spec;
        bool is_causal = program->graph->streams || (spec && spec->padding == PADDING_CAUSAL);
        if (leaks_later_inputs(&step->kernel->schedule, is_causal) && count++ == 0) first = step;
    }
    if (!first) return;
    struct phrase subject = phrase("the causal %s", layer_phrase(program->graph->values[first->value].name).text);
    if (count > 1) phrase_append(&subject, " (the first of %d)", count);
    warn_of_leak(warnings, program->graph->is_layer ? "this causal layer" : subject.text, &first->kernel->schedule);
}

/* A schedule file is for whole layers, so it is read before they are cut. */
static bool form_and_load_steps(struct program *program, const struct options *options, convgen_error *error) {
    return form_steps(program, options, error) &&
           (!options->schedule_file || load_network_schedule(options->schedule_file, program, error));
}

static bool plan(struct program *program, const struct options *options, convgen_error *error) {
    if (!plan_steps(program, options, error)) return false;
    if (options->warnings) warn_of_leaks(program, options->warnings);
    return true;
}

static const struct {
    const char *name;
    program_pass *run;
    bool is_optional;
} program_passes[] = {
    {"homes", find_homes, true},     {"layout", choose_layouts, false}, {"steps", form_and_load_steps, false},
    {"group", group_steps, true},    {"order", order_steps, true},      {"alias", alias_buffers, true},
    {"strips", cut_strips, true},    {"budget", budget_ram, false},     {"plan", plan, false},
    {"place", place_buffers, false},
};

enum { ALL_PASSES = GRAPH_PASSES + COUNT_OF(program_passes) };

static bool skips(const struct options *options, int index) {
    return options->skipped_passes >> (GRAPH_PASSES + index) & 1;
}

/* The budget forms groups too, so it has to know if strips are not wanted. */
static bool run_passes(int passes, const struct graph *graph, const struct options *options, struct program *program,
                       convgen_error *error) {
    struct options own = *options;
    for (int i = 0; i < COUNT_OF(program_passes); i++)
        own.keeps_layers_whole |= program_passes[i].run == cut_strips && skips(options, i);
    *program = empty_program(graph, &own);
    if (options->gpu)
        return REFUSE(error, "the target cuda is only for writing a layer's source, and for a plain explain");
    for (int i = 0; GRAPH_PASSES + i < passes; i++)
        if (!skips(options, i) && !program_passes[i].run(program, &own, error)) return false;
    return true;
}

bool build_program(const struct graph *graph, const struct options *options, struct program *program,
                   convgen_error *error) {
    return run_passes(ALL_PASSES, graph, options, program, error);
}

bool write_program(const struct program *program, const struct options *options, struct source *source,
                   convgen_error *error) {
    bool is_read = options->machine.compiler->has_headers && !options->host_name;
    struct text summary = {0};
    if (is_read) summary = (program->graph->is_layer ? report_layer_summary : report_network_summary)(program, options);
    struct answers *answers = NULL;
    bool ok = find_answers(program->graph, options, &answers, error) &&
              write_module(program, options, &summary, answers, source, error);
    free(answers);
    text_free(&summary);
    return ok;
}

bool generate(const struct graph *graph, const struct options *options, struct source *source, convgen_error *error) {
    struct program program;
    *source = (struct source){0};
    bool ok = build_program(graph, options, &program, error) && write_program(&program, options, source, error);
    program_free(&program);
    return ok;
}

void list_passes(struct word words[MAX_PASSES + 1]) {
    _Static_assert((int)ALL_PASSES < MAX_PASSES, "the list needs more room");
    words[0] = (struct word){"build", 0};
    for (int i = 0; i < ALL_PASSES; i++)
        words[i + 1] = (struct word){
            i < GRAPH_PASSES ? graph_pass_name((enum graph_pass)i) : program_passes[i - GRAPH_PASSES].name, i + 1};
    words[ALL_PASSES + 1] = (struct word){NULL, 0};
}

unsigned optional_passes(void) {
    unsigned passes = ~graph_passes_after(GRAPH_PASSES) & ~(1U << PASS_PRUNE);
    for (int i = 0; i < COUNT_OF(program_passes); i++)
        passes |= (unsigned)program_passes[i].is_optional << (GRAPH_PASSES + i);
    return passes;
}

unsigned graph_passes_after(int passes) {
    return ~0U << passes;
}

bool dump_after(int passes, const struct graph *graph, const struct options *options, struct text *out,
                convgen_error *error) {
    struct program program;
    bool ok = run_passes(passes, graph, options, &program, error);
    if (ok) *out = passes <= GRAPH_PASSES ? print_graph(graph) : print_program(&program, passes == ALL_PASSES);
    program_free(&program);
    return ok;
}
