#include "known_answers.h"

#include "base/arith.h"
#include "graph/interpret.h"

#include <math.h>
#include <stdlib.h>

/* As shares of the largest output. Where floats are rounded to integers on the way, a tie may fall either way. */
static const double FLOAT_SLACK = 1e-3, MIXED_SLACK = 0.05;

static bool check_computable(const struct graph *graph, convgen_error *error) {
    for (int i = 0; i < graph->value_count; i++)
        if (graph->values[i].kind == VALUE_PARAMETER)
            return REFUSE(error, "--self-test needs the weights; name them in the spec");
    for (int i = 0; i < graph->node_count; i++)
        if (graph->nodes[i].kind == NODE_EXTERNAL)
            return REFUSE(error, "--self-test cannot know what %s gives", graph->nodes[i].function.text);
    return true;
}

static bool holds_floats(const struct value *value) {
    return is_float_type(value->element_type.type);
}

/* Conversions at the ends of an integer network are exact. */
static double slack_share(const struct graph *graph) {
    bool computes_floats = false, has_integers = false;
    for (const struct node *node = graph->nodes; node < graph->nodes + graph->node_count; node++) {
        if (node->outputs.count == 0 || is_view(node)) continue;
        bool gives_floats = holds_floats(output_of(graph, node, 0));
        computes_floats |= gives_floats && holds_floats(input_of(graph, node, 0));
        has_integers |= !gives_floats;
    }
    return !computes_floats ? 0 : has_integers ? MIXED_SLACK : FLOAT_SLACK;
}

static bool make_up_inputs(struct interpreter *interpreter, uint32_t *seed) {
    for (int i = 0; i < interpreter->graph->input_count; i++) {
        const struct value *value = &interpreter->graph->values[interpreter->graph->inputs[i]];
        void **numbers = &interpreter->numbers[interpreter->graph->inputs[i]];
        struct test_range range = test_range_of(&value->element_type);
        if (!*numbers) *numbers = malloc((size_t)value_bytes(value));
        if (!*numbers) return false;
        for (int64_t j = 0; j < shape_count(&value->shape); j++)
            set_element(*numbers, value->element_type.type, j, (next_test_byte(seed) + range.offset) * range.factor);
    }
    return true;
}

/* One that has no factor in common with the sizes comes to every channel in turn. */
static int64_t spacing_for(int64_t elements) {
    int64_t spacing = ceil_div(elements, MOST_ANSWERS);
    while (gcd64(spacing, elements) > 1) spacing++;
    return spacing;
}

/* False if an answer is not finite. */
static bool take_answers(const struct interpreter *interpreter, int output, int call, struct answers *answers) {
    const struct value *value = &interpreter->graph->values[output];
    double share = larger(slack_share(interpreter->graph), holds_floats(value) ? 1e-6 : 0);
    answers->spacing = spacing_for(shape_count(&value->shape));
    answers->count = ceil_div(shape_count(&value->shape), answers->spacing);
    for (int64_t i = 0; i < answers->count; i++) {
        double answer = element_at(interpreter->numbers[output], value->element_type.type, i * answers->spacing);
        double slack = share * fabs(answer - value->element_type.zero_point);
        if (!isfinite(answer)) return false;
        answers->values[call * answers->count + i] = answer;
        answers->slack = larger(answers->slack, holds_floats(value) ? slack : ceil(slack));
    }
    return true;
}

static bool run_calls(struct interpreter *interpreter, struct answers *answers, convgen_error *error) {
    const struct graph *graph = interpreter->graph;
    uint32_t seed = 1;
    for (int call = 0; call < TEST_CALLS; call++) {
        if (!make_up_inputs(interpreter, &seed) || !interpret(interpreter)) return OUT_OF_MEMORY(error);
        for (int i = 0; i < graph->output_count; i++)
            if (!take_answers(interpreter, graph->outputs[i], call, &answers[i]))
                return REFUSE(error, "--self-test: on inputs from -1 to 1, %s is not finite",
                              layer_phrase(graph->values[graph->outputs[i]].name).text);
    }
    return true;
}

static bool calls_differ(const struct answers *answers, int outputs) {
    for (const struct answers *own = answers; own < answers + outputs; own++)
        for (int64_t i = 0; i < own->count; i++)
            if (fabs(own->values[i] - own->values[own->count + i]) > own->slack) return true;
    return false;
}

static struct answers *compute_answers(const struct graph *graph, struct warnings *warnings, convgen_error *error) {
    struct interpreter interpreter;
    if (!check_computable(graph, error)) return NULL;
    struct answers *answers = calloc((size_t)graph->output_count, sizeof *answers);
    bool ok = open_interpreter(&interpreter, graph) && answers ? run_calls(&interpreter, answers, error)
                                                               : OUT_OF_MEMORY(error);
    for (int i = 0; interpreter.numbers && i < graph->input_count; i++) free(interpreter.numbers[graph->inputs[i]]);
    close_interpreter(&interpreter);
    if (ok && warnings && !calls_differ(answers, graph->output_count))
        add_warning(warnings,
                    "--self-test: its made-up inputs all give the same outputs, so it would miss many faults. "
                    "If a softmax is the cause, test a build that --output ends before that");
    if (!ok) free(answers);
    return ok ? answers : NULL;
}

bool find_answers(const struct graph *graph, const struct options *options, struct answers **answers,
                  convgen_error *error) {
    *answers = options->has_self_test ? compute_answers(graph, options->warnings, error) : NULL;
    return *answers || !options->has_self_test;
}
