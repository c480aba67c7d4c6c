#include "base/json.h"
#include "report/report.h"
#include "spec/vocabulary.h"

#include <inttypes.h>

static struct phrase step_op(const struct step *step) {
    static const char *const maps[] = {"fill", "copy", "add", "sub", "mul", "div", "prelu", "interpolate"};
    const struct map *map = &step->map;
    const struct activation *activation = step->kernel ? &step->kernel->geometry.activation : &map->activation;
    const char *last = activation->type == ACTIVATION_NONE ? "" : word_for(activation_words, (int)activation->type);
    if (step->kind == STEP_SOFTMAX) return phrase("softmax");
    if (step->kind == STEP_MAP && map->op == MAP_UNARY)
        return phrase("%s", *last                                                                        ? last
                            : same_coding(&map->sites[MAP_FIRST].coding, &map->sites[MAP_OUTPUT].coding) ? "copy"
                                                                                                         : "convert");
    return phrase("%s%s%s%s", step->kernel ? word_for(op_words, (int)step->kernel->layer->op) : maps[map->op],
                  step->kernel && step->kernel->geometry.accumulates ? "+add" : "", *last ? "+" : "", last);
}

static int64_t step_multiply_adds(const struct step *step) {
    return step->weights == NO_STORE ? 0 : multiply_adds(&step->kernel->geometry);
}

static void describe_ends(struct text *out, const struct network *network, const int *ends, int count) {
    for (int i = 0; i < count; i++) {
        const struct value *value = &network->values[ends[i]];
        text_printf(out, "%s%s (%s)", i ? ", " : "", shape_phrase(&value->shape).text, type_name(value->coding.type));
    }
}

struct text report_network_summary(const struct program *program, const struct options *options) {
    const struct network *network = program->network;
    struct text out = {0};
    text_add(&out, "network ");
    describe_ends(&out, network, network->inputs, network->input_count);
    text_add(&out, " -> ");
    describe_ends(&out, network, network->outputs, network->output_count);
    text_printf(&out, "\n%s, %s, %s", options->target->name, counted(program->step_count, "step").text,
                counted(network_multiply_adds(network), "multiply-add").text);
    if (options->threads > 1) text_printf(&out, ", %d threads under OpenMP", options->threads);
    text_printf(&out, "\n%" PRId64 " bytes of weights, %s\n", program->weights_bytes - WEIGHTS_HEADER_BYTES,
                options->separates_weights ? "in a file of their own" : "baked in");
    text_printf(&out, "%" PRId64 " bytes of scratch; tensors take at most %" PRId64 " of them at once\n",
                program->scratch_bytes, program->live_bytes);
    if (network->streams)
        text_printf(&out, "a stream, with %" PRId64 " bytes of state\n", program_state_bytes(program));
    return out;
}

struct text report_network(const struct program *program, const struct options *options) {
    struct text out = report_network_summary(program, options);
    text_printf(&out, "\n%4s  %-22s %-18s %13s  %-22s %s\n", "step", "op", "output", "multiply-adds", "algorithm",
                "layer");
    for (int i = 0; i < program->step_count; i++) {
        const struct step *step = &program->steps[i];
        const struct value *value = &program->network->values[step->value];
        text_printf(&out, "%4d  %-22s %-18s %13" PRId64 "  %-22s %s\n", i, step_op(step).text,
                    shape_phrase(&value->shape).text, step_multiply_adds(step),
                    step->kernel ? algorithm_name(&step->kernel->schedule.choice).text : "",
                    quote_string(value->name).text);
    }
    return out;
}

static json_t *ends_json(const struct network *network, const int *ends, int count) {
    json_t *list = json_array();
    for (int i = 0; i < count; i++) {
        const struct value *value = &network->values[ends[i]];
        const struct coding *coding = &value->coding;
        list = appended(list, json_pack("{ss so ss so* so*}", "name", value->name, "shape", shape_json(&value->shape),
                                        "dtype", type_name(coding->type), "scale",
                                        coding->scale > 0 ? json_real(coding->scale) : NULL, "zero_point",
                                        coding->scale > 0 ? json_integer(coding->zero_point) : NULL));
    }
    return list;
}

static json_t *steps_json(const struct program *program) {
    json_t *list = json_array();
    for (int i = 0; i < program->step_count; i++) {
        const struct step *step = &program->steps[i];
        const struct value *value = &program->network->values[step->value];
        list = appended(
            list,
            json_pack("{ss ss so sI ss* sI}", "layer", value->name, "op", step_op(step).text, "output",
                      shape_json(&value->shape), "multiply_adds", (json_int_t)step_multiply_adds(step), "algorithm",
                      step->kernel ? algorithm_name(&step->kernel->schedule.choice).text : NULL, "scratch_bytes",
                      (json_int_t)(step->scratch == NO_STORE ? 0 : program->stores[step->scratch].bytes)));
    }
    return list;
}

struct text report_network_json(const struct program *program, const struct options *options) {
    const struct network *network = program->network;
    json_t *warnings = json_array();
    for (int i = 0; i < network->warnings.count; i++)
        warnings = appended(warnings, json_string(network->warnings.messages[i]));
    return print_json(json_pack(
        "{so so so so ss sI sI sI sI sI so so}", "input", shape_json(&network->values[network->inputs[0]].shape),
        "output", shape_json(&network->values[network->outputs[0]].shape), "inputs",
        ends_json(network, network->inputs, network->input_count), "outputs",
        ends_json(network, network->outputs, network->output_count), "target", options->target->name, "multiply_adds",
        (json_int_t)network_multiply_adds(network), "weights_bytes",
        (json_int_t)program->weights_bytes - WEIGHTS_HEADER_BYTES, "state_bytes",
        (json_int_t)program_state_bytes(program), "scratch_bytes", (json_int_t)program->scratch_bytes, "live_bytes",
        (json_int_t)program->live_bytes, "steps", steps_json(program), "warnings", warnings));
}
