/* Along each axis: where an output lies, where its taps meet the input, and which of those need a test. */
#include "cuda/writer.h"
#include "templates.h"

#include <inttypes.h>

static const struct stencil_axis *axis_of(const struct cuda_plan *plan, int axis) {
    return &plan->stencil.axes[axis];
}

static bool has_phase_table(const struct cuda_plan *plan, int axis) {
    return axis_of(plan, axis)->phases > 1 && axis != plan->tile_axis;
}

static void write_phase_table(struct cuda_writer *writer, const struct stencil_axis *axis) {
    struct text rows = {0};
    for (int64_t index = 0; index < axis->phases; index++) {
        struct phase phase = axis_phase(axis, index);
        text_printf(&rows, "{%" PRId64 ", %" PRId64 ", %" PRId64 "},\n", phase.origin, phase.first_tap, phase.taps);
    }
    add_cuda(writer, template_cuda_phases,
             (struct hole[]){{"axis", .string = role_name(axis->role)},
                             {"stride", .number = axis->output_step},
                             {"rows", .text = &rows},
                             {0}});
}

static void write_source_function(struct cuda_writer *writer) {
    static const char *const sources[] = {
        [BORDER_REFLECT] = "position < 0 ? -position : position < size ? position : 2 * (size - 1) - position",
        [BORDER_REPLICATE] = "position",
        [BORDER_CIRCULAR] = "position < 0 ? position + size : position < size ? position : position - size"};
    add_cuda(writer, template_cuda_source,
             (struct hole[]){{"source", .string = sources[writer->plan->stencil.geometry->border]}, {0}});
}

void write_place_type(struct cuda_writer *writer, const char *more_fields) {
    const struct cuda_plan *plan = writer->plan;
    struct text fields = {0};
    for (int axis = 0; axis < plan->stencil.axis_count; axis++) {
        const char *role = role_name(axis_of(plan, axis)->role);
        text_printf(&fields, "%s%s, %s_start", axis ? ", " : "", role, role);
        if (!has_phase_table(plan, axis)) continue;
        text_printf(&fields, ", %s_first_tap, %s_taps", role, role);
        write_phase_table(writer, axis_of(plan, axis));
    }
    if (plan->stencil.geometry->border != BORDER_ZEROS && has_edges(plan)) write_source_function(writer);
    add_cuda(writer, template_cuda_place,
             (struct hole[]){{"fields", .text = &fields}, {"more", .string = more_fields}, {0}});
}

void print_axis_place(struct text *out, const struct cuda_writer *writer, int axis, const char *phase,
                      const char *index) {
    const struct stencil_axis *own = axis_of(writer->plan, axis);
    const char *role = role_name(own->role);
    struct phrase output = {""}, start = {""}, entry = phrase("%s_%s_phases[%s]", writer->name, role, phase);
    add_multiple(&output, index, own->output_step);
    add_multiple(&start, index, own->input_step);
    if (own->phases == 1) {
        text_printf(out, "at.%s = %s;\nat.%s_start = %s;\n", role, output.text, role,
                    plus(start, axis_phase(own, 0).origin).text);
        return;
    }
    text_printf(out, "at.%s = %s + %s;\nat.%s_start = %s + %s.origin;\n", role, output.text, phase, role, start.text,
                entry.text);
    text_printf(out, "at.%s_first_tap = %s.first_tap;\nat.%s_taps = %s.taps;\n", role, entry.text, role, entry.text);
}

struct phrase taps_of(const struct stencil_axis *axis) {
    int64_t taps = axis_phase(axis, 0).taps;
    for (int64_t index = 1; index < axis->phases; index++)
        if (axis_phase(axis, index).taps != taps) return phrase("at.%s_taps", role_name(axis->role));
    return phrase("%" PRId64, taps);
}

/* The last tile of an axis may have pixels beyond its end, which read on all the same. */
bool axis_has_edges(const struct cuda_plan *plan, int axis) {
    int64_t length = axis_length(axis_of(plan, axis));
    return meets_padding(axis_of(plan, axis), axis == plan->tile_axis ? round_up(length, tile_length(plan)) : length);
}

bool has_edges(const struct cuda_plan *plan) {
    for (int axis = 0; axis < plan->stencil.axis_count; axis++)
        if (axis_has_edges(plan, axis)) return true;
    return false;
}

void print_position(struct text *out, const struct cuda_writer *writer, int axis, struct phrase *is_real) {
    const struct stencil_axis *own = axis_of(writer->plan, axis);
    const char *role = role_name(own->role);
    struct phrase position = phrase("at.%s_start", role);
    if (axis_taps(own) > 1) add_multiple(&position, phrase("%s_tap", role).text, own->spacing);
    bool has_edge = axis_has_edges(writer->plan, axis);
    if (has_edge && own->border != BORDER_ZEROS)
        position = phrase("%s_source<at_edge>(%s, %" PRId64 ")", writer->name, position.text, own->sizes.input);
    else if (has_edge)
        phrase_append(is_real, "%s%s >= 0 && %s < %" PRId64, is_real->text[0] ? " && " : "", role, role,
                      own->sizes.input);
    text_printf(out, "const auto %s = %s;\n", role, position.text);
}

void add_tap_offset(struct phrase *sum, const struct cuda_plan *plan, int axis) {
    const struct stencil_axis *own = axis_of(plan, axis);
    const char *role = role_name(own->role);
    int64_t stride = tap_stride(plan, axis);
    if (axis_taps(own) > 1) add_multiple(sum, phrase("%s_tap", role).text, own->tap_step * stride);
    if (own->phases > 1)
        add_multiple(sum, phrase("at.%s_first_tap", role).text, stride);
    else
        *sum = plus(*sum, axis_phase(own, 0).first_tap * stride);
}

struct phrase inside_test(const struct cuda_plan *plan) {
    struct phrase test = {""};
    for (int axis = 0; axis < plan->stencil.axis_count; axis++) {
        const struct stencil_axis *own = axis_of(plan, axis);
        const char *role = role_name(own->role);
        struct range reach = axis == plan->tile_axis ? span_inputs(own, 0, tile_length(plan))
                                                     : (struct range){0, (axis_taps(own) - 1) * own->spacing + 1};
        if (axis_has_edges(plan, axis))
            phrase_append(&test, "%sat.%s_start >= %" PRId64 " && at.%s_start <= %" PRId64, test.text[0] ? " && " : "",
                          role, -reach.start, role, own->sizes.input - end_of(reach));
    }
    return test;
}

/* The pixels that a block has, in the order of the output. */
static int64_t pixels_of_block(const struct cuda_plan *plan) {
    if (plan->is_product) return plan->block_pixels;
    struct digits digits = direct_digits(plan);
    int64_t threads = plan->threads;
    for (int i = 0; digits.list[i].kind != DIGIT_AXIS; i++) threads = ceil_div(threads, digits.list[i].count);
    return threads;
}

/* A block is a stretch of pixels. If that is longer than the inner run of an axis, it always has some at the edge. */
bool has_inner_and_edge_blocks(const struct cuda_plan *plan) {
    int64_t covered = pixels_of_block(plan);
    for (int axis = plan->stencil.axis_count - 1; axis >= 0; axis--) {
        const struct stencil_axis *own = axis_of(plan, axis);
        struct phase phase = axis_phase(own, 0);
        int64_t inner = phase.outputs - axis_edge_outputs(own, &phase), length = axis_length(own);
        if (axis == plan->tile_axis) inner /= tile_length(plan), length = ceil_div(length, tile_length(plan));
        if (axis_has_edges(plan, axis) && inner < covered) return false;
        covered = ceil_div(covered, length);
    }
    return has_edges(plan);
}

struct text print_summing(const struct cuda_writer *writer, const char *is_inside, const char *arguments) {
    const struct hole holes[] = {{"is_inside", .string = is_inside},
                                 {"passed", .string = arguments},
                                 {"at_edge", .string = has_edges(writer->plan) ? "true" : "false"},
                                 {0}};
    bool has_both = has_inner_and_edge_blocks(writer->plan);
    return cuda_text(writer, has_both ? template_cuda_either_sum : "${name}_add_up<${at_edge}>(${passed});", holes);
}

struct phrase output_offset(const struct cuda_plan *plan) {
    struct phrase sum = {""};
    for (int axis = 0; axis < plan->stencil.axis_count; axis++)
        add_multiple(&sum, phrase("at.%s", role_name(axis_of(plan, axis)->role)).text,
                     axis_of(plan, axis)->output_stride);
    return sum;
}
