/* A direct kernel: for depthwise and narrow layers, and for pools. */
#include "cuda/writer.h"
#include "cwriter/unit.h"
#include "templates.h"

#include <inttypes.h>
#include <string.h>

static void print_axis_digit(struct text *out, const struct cuda_writer *writer, int index) {
    const struct cuda_plan *plan = writer->plan;
    const struct stencil_axis *axis = &plan->stencil.axes[index];
    const char *role = role_name(axis->role);
    struct phrase first = {""}, start = {""};
    if (index == plan->tile_axis) {
        add_multiple(&first, role, plan->pixels);
        add_multiple(&start, role, tile_length(plan) * axis->input_step);
        text_printf(out, "at.%s = %s;\nat.%s_start = %s;\n", role, first.text, role, start.text);
    } else if (axis->phases > 1) {
        print_axis_place(out, writer, index, phrase("%s %% %" PRId64, role, axis->output_step).text,
                         phrase("%s / %" PRId64, role, axis->output_step).text);
    } else {
        print_axis_place(out, writer, index, "0", role);
    }
}

static struct text print_locating(const struct cuda_writer *writer) {
    static const char *const fields[] = {
        [DIGIT_LANE] = "at.lane", [DIGIT_CHANNEL] = "at.channel", [DIGIT_GROUP] = "at.group"};
    const struct cuda_plan *plan = writer->plan;
    struct digits digits = direct_digits(plan);
    struct text out = {0}, places = {0}, names = {0};
    int last = digits.count - 1;
    while (last > 0 && digits.list[last].count == 1) last--;
    for (int i = 0; i < digits.count; i++) {
        const struct digit *digit = &digits.list[i];
        const char *name =
            digit->kind == DIGIT_AXIS ? role_name(plan->stencil.axes[digit->axis].role) : fields[digit->kind];
        print_digit(&out, name, digit->count, i == last);
        if (digit->kind != DIGIT_AXIS) continue;
        text_printf(&names, "%s%s", names.length ? ", " : "", name);
        print_axis_digit(&places, writer, digit->axis);
    }
    if (plan->channels > 1) text_printf(&out, "at.channel *= %d;\n", plan->channels);
    text_take(&out, &places);
    return cuda_text(writer, template_cuda_locate_thread,
                     (struct hole[]){{"names", .text = &names}, {"digits", .text = &out}, {0}});
}

/* The loops so far, and what they add to the offsets. */
struct nest {
    const struct cuda_writer *writer;
    struct tile_terms terms;
    struct tile_loops loops;
    struct phrase input, weights, is_real;
};

static void print_input(struct text *out, const struct nest *nest, int input) {
    const struct cuda_plan *plan = nest->writer->plan;
    const struct stencil_axis *axis = &plan->stencil.axes[max64(0, plan->tile_axis)];
    struct phrase offset = phrase("x"), test = phrase("%s", nest->is_real.text[0] ? "is_real" : "");
    if (plan->tile_axis != NO_AXIS) {
        struct phrase position = plus(phrase("at.%s_start", role_name(axis->role)), nest->terms.positions[input]);
        int64_t tiles = ceil_div(axis_length(axis), tile_length(plan)), first = nest->terms.positions[input];
        bool is_before = first < 0,
             is_after = first + (tiles - 1) * tile_length(plan) * axis->input_step >= axis->sizes.input;
        if ((is_before || is_after) && axis->border != BORDER_ZEROS) {
            add_multiple(&offset,
                         phrase("(%s_source<at_edge>(%s, %" PRId64 ") - at.%s_start)", nest->writer->name,
                                position.text, axis->sizes.input, role_name(axis->role))
                             .text,
                         axis->input_stride);
        } else {
            offset = plus(offset, first * axis->input_stride);
            if (is_before) phrase_append(&test, "%s%s >= 0", test.text[0] ? " && " : "", position.text);
            if (is_after)
                phrase_append(&test, "%s%s < %" PRId64, test.text[0] ? " && " : "", position.text, axis->sizes.input);
        }
    }
    if (test.text[0])
        text_printf(out, "const float x%d = !at_edge || (%s) ? input[%s] : empty;\n", input, test.text, offset.text);
    else
        text_printf(out, "const float x%d = input[%s];\n", input, offset.text);
}

static struct text print_terms(const struct nest *nest) {
    const struct cuda_plan *plan = nest->writer->plan;
    const char *name = nest->writer->name;
    struct text out = {0};
    for (int i = 0, loaded = 0; i < nest->terms.count; i++) {
        const struct tile_term *term = &nest->terms.list[i];
        if (multiplies(plan) && (i == 0 || term[-1].tap != term->tap))
            text_printf(&out, "%s_get_weights(tap, weights + %s);\n", name,
                        plus(phrase("w"), term->tap * tap_stride(plan, plan->tile_axis)).text);
        if (term->input == loaded) print_input(&out, nest, loaded++);
        text_printf(&out, "%s_add(sums[%d], x%d%s);\n", name, term->pixel, term->input,
                    multiplies(plan) ? ", tap" : "");
    }
    return out;
}

static struct text print_body(const struct nest *nest) {
    const struct cuda_plan *plan = nest->writer->plan;
    struct text out = {0}, terms = print_terms(nest);
    struct phrase input = nest->input;
    if (plan->tile_axis != NO_AXIS)
        add_multiple(&input, phrase("at.%s_start", role_name(plan->stencil.axes[plan->tile_axis].role)).text,
                     plan->stencil.axes[plan->tile_axis].input_stride);
    if (nest->is_real.text[0]) text_printf(&out, "const bool is_real = %s;\n", nest->is_real.text);
    text_printf(&out, "const auto x = %s;\n", input.text);
    if (multiplies(plan))
        text_printf(&out, "const auto w = %s;\nfloat tap[%d];\n", nest->weights.text,
                    plan->channels == 3 ? CUDA_QUAD : plan->channels);
    text_take(&out, &terms);
    return out;
}

static struct text print_loops(struct nest *nest, int level) {
    if (level == nest->loops.count) return print_body(nest);
    const struct cuda_plan *plan = nest->writer->plan;
    const struct tile_loop *loop = &nest->loops.list[level];
    const struct stencil_axis *axis = &plan->stencil.axes[max64(0, loop->axis)];
    bool is_inputs = loop->axis == NO_AXIS, is_shared = loop->axis == plan->lane_axis && plan->lanes > 1;
    struct phrase index = is_inputs ? phrase("c") : phrase("%s_tap", role_name(axis->role));
    struct phrase count = is_inputs ? phrase("%" PRId64, plan->stencil.geometry->group_inputs) : taps_of(axis);
    bool is_single = strcmp(count.text, "1") == 0 && (is_inputs || axis_taps(axis) == 1);
    struct text body = {0};
    if (!is_inputs) {
        print_position(&body, nest->writer, loop->axis, &nest->is_real);
        add_multiple(&nest->input, role_name(axis->role), axis->input_stride);
        add_tap_offset(&nest->weights, plan, loop->axis);
    } else if (!is_single) {
        add_multiple(&nest->input, "c", plan->stencil.geometry->input.channel);
        add_multiple(&nest->weights, "c", weights_row(plan));
    }
    struct text inner = print_loops(nest, level + 1);
    text_take(&body, &inner);
    if (is_single) return body;
    struct phrase step = is_shared ? phrase(" += %d", plan->lanes) : phrase("++");
    const struct hole holes[] = {{"unrolled", .number = loop->unrolled},
                                 {"i", .string = index.text},
                                 {"first", .string = is_shared ? "at.lane" : "0"},
                                 {"count", .string = count.text},
                                 {"step", .string = step.text},
                                 {"body", .text = &body},
                                 {0}};
    return cuda_text(nest->writer, template_cuda_loop, holes);
}

static struct text print_nest(const struct cuda_writer *writer) {
    const struct cuda_plan *plan = writer->plan;
    const struct geometry *geometry = plan->stencil.geometry;
    struct nest nest = {.writer = writer, .weights = phrase("%" PRId64 " + at.channel", weights_row(plan))};
    list_tile_terms(plan, &nest.terms);
    nest.loops = list_tile_loops(plan, &nest.terms);
    add_multiple(&nest.input, "at.group", geometry->group_inputs * geometry->input.channel);
    add_multiple(&nest.weights, "at.group", plan->padded_outputs);
    return print_loops(&nest, 0);
}

/* The taps that count, as a product over the axes. */
static struct text print_divisor(const struct cuda_writer *writer) {
    const struct cuda_plan *plan = writer->plan;
    struct text out = {0};
    int64_t constant = 1;
    for (int index = 0; index < plan->stencil.axis_count; index++) {
        const struct stencil_axis *axis = &plan->stencil.axes[index];
        struct phase phase = axis_phase(axis, 0);
        struct run run = axis_run(axis, &phase, 0);
        struct phrase start = phrase("at.%s_start", role_name(axis->role));
        if (index == plan->tile_axis)
            add_multiple(&start, "pixel", axis->input_step), start = plus(start, phase.origin);
        if (run.length == phase.outputs)
            constant *= run.divisor;
        else
            text_printf(&out, "divisor *= %s_count_taps(%s, %" PRId64 ", %" PRId64 ", %" PRId64 ", %" PRId64 ");\n",
                        writer->name, start.text, axis->spacing, phase.taps,
                        axis->counts_padding ? -axis->sizes.before : 0,
                        axis->sizes.input + (axis->counts_padding ? axis->sizes.after : 0));
    }
    struct text whole = {0};
    text_printf(&whole, "float divisor = %s;\n", float_literal((float)constant).text);
    text_take(&whole, &out);
    return whole;
}

static void write_operations(struct cuda_writer *writer, const struct text *divisor) {
    const struct cuda_plan *plan = writer->plan;
    bool is_maximum = plan->stencil.geometry->reduction == REDUCE_MAX;
    if (multiplies(plan))
        add_cuda(writer, plan->channels > 2 ? template_cuda_weight_quads : template_cuda_weights, NULL);
    add_cuda(writer, multiplies(plan) ? template_cuda_multiply_add : template_cuda_pool_add,
             (struct hole[]){{"joined", .string = is_maximum ? "fmaxf(sums[0], x)" : "sums[0] + x"}, {0}});
    if (strstr(text_string(divisor), "_count_taps(")) add_cuda(writer, template_cuda_count_taps, NULL);
}

static struct text print_surplus_test(const struct cuda_plan *plan) {
    struct text out = {0};
    const struct stencil_axis *axis = &plan->stencil.axes[max64(0, plan->tile_axis)];
    if (axis->sizes.output % plan->pixels != 0)
        text_printf(&out, "if (at.%s + pixel >= %" PRId64 ") break;\n", role_name(axis->role), axis->sizes.output);
    return out;
}

void write_direct(struct cuda_writer *writer) {
    const struct cuda_plan *plan = writer->plan;
    const struct geometry *geometry = plan->stencil.geometry;
    bool is_maximum = geometry->reduction == REDUCE_MAX, is_average = geometry->reduction == REDUCE_AVERAGE;
    struct text divisor = is_average ? print_divisor(writer) : (struct text){0}, surplus = print_surplus_test(plan);
    write_place_type(writer, "lane, group, channel");
    write_operations(writer, &divisor);
    struct text locating = print_locating(writer), nest = print_nest(writer), exchange = {0};
    struct text summing = print_summing(writer, inside_test(plan).text,
                                        multiplies(plan) ? "sums, input, weights, at" : "sums, input, at");
    if (plan->lanes > 1)
        exchange = cuda_text(writer, template_cuda_exchange,
                             (struct hole[]){{"lanes", .number = plan->lanes},
                                             {"joined", .string = is_maximum ? "fmaxf(sums[pixel][c], other)"
                                                                             : "sums[pixel][c] + other"},
                                             {0}});
    struct phrase offset = output_offset(plan),
                  bias =
                      phrase("sums[pixel][c] + weights[at.group * %" PRId64 " + at.channel + c]", plan->padded_outputs);
    if (plan->tile_axis != NO_AXIS) add_multiple(&offset, "pixel", plan->stencil.axes[plan->tile_axis].output_stride);
    const struct hole holes[] = {
        {"locating", .text = &locating},
        {"nest", .text = &nest},
        {"summing", .text = &summing},
        {"exchange", .text = &exchange},
        {"surplus", .text = &surplus},
        {"divisor", .text = &divisor},
        {"offset", .string = offset.text},
        {"weights", .string = multiplies(plan) ? "const float *__restrict__ weights, " : ""},
        {"empty", .string = is_maximum ? "__uint_as_float(0xFF800000u); /* minus infinity */" : "0;"},
        {"result", .string = geometry->has_bias ? bias.text
                             : is_average       ? "sums[pixel][c] / divisor"
                                                : "sums[pixel][c]"},
        {"count", .number = direct_threads(plan)},
        {"room", .number = round_up(plan->channels, CUDA_QUAD)},
        {"channels_left", .string = geometry->group_outputs % plan->channels ? "at.channel" : "0"},
        {"most", .number = geometry->group_outputs % plan->channels ? geometry->group_outputs : plan->channels},
        {"quad", .number = min64(plan->channels, CUDA_QUAD)},
        {0}};
    add_cuda(writer, template_cuda_direct, holes);
}
