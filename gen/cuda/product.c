/* A product: for dense layers. */
#include "cuda/writer.h"
#include "templates.h"

#include <inttypes.h>
#include <string.h>

/* The phases of a tile's pixels follow each other, since they share their inputs and their lines of the output. */
static struct text print_block_digits(const struct cuda_writer *writer) {
    const struct cuda_plan *plan = writer->plan;
    struct text out = {0};
    print_digit(&out, "tile.channel", plan->padded_outputs / plan->block_channels, false);
    for (const struct stencil_axis *axis = plan->stencil.axes + plan->stencil.axis_count; axis-- > plan->stencil.axes;)
        if (axis->phases > 1)
            print_digit(&out, phrase("tile.%s_phase", role_name(axis->role)).text, axis->phases, false);
    print_digit(&out, "tile.group", plan->stencil.geometry->groups, false);
    return out;
}

static struct text print_phase_fields(const struct cuda_plan *plan) {
    struct text out = {0};
    for (const struct stencil_axis *axis = plan->stencil.axes; axis < plan->stencil.axes + plan->stencil.axis_count;
         axis++)
        if (axis->phases > 1) text_printf(&out, ", %s_phase", role_name(axis->role));
    return out;
}

static struct text print_pixel_digits(const struct cuda_writer *writer) {
    const struct stencil *stencil = &writer->plan->stencil;
    struct text out = {0};
    for (int index = stencil->axis_count - 1; index >= 0; index--) {
        const struct stencil_axis *axis = &stencil->axes[index];
        print_digit(&out, "index", axis_length(axis), index == 0);
        print_axis_place(&out, writer, index, phrase("tile.%s_phase", role_name(axis->role)).text, "index");
        if (axis->sizes.output % axis->phases != 0)
            text_printf(&out, "at.exists &= at.%s < %" PRId64 ";\n", role_name(axis->role), axis->sizes.output);
    }
    return out;
}

/* From a step's number to its inputs and its taps. */
static struct text print_step_digits(const struct cuda_plan *plan) {
    struct text out = {0};
    print_digit(&out, "const int chunk", plan->padded_inputs / plan->step_inputs, false);
    for (const struct stencil_axis *axis = plan->stencil.axes + plan->stencil.axis_count;
         axis-- > plan->stencil.axes;) {
        struct phrase taps = taps_of(axis);
        if (strcmp(taps.text, "0") == 0) taps = phrase("1"); /* there are no steps then */
        if (axis_taps(axis) > 1)
            text_printf(&out, "const int %s_tap = rest %% %s; rest /= %s;\n", role_name(axis->role), taps.text,
                        taps.text);
    }
    return out;
}

static struct phrase count_steps(const struct cuda_plan *plan) {
    struct phrase steps = phrase("%" PRId64, plan->padded_inputs / plan->step_inputs);
    for (int axis = 0; axis < plan->stencil.axis_count; axis++)
        if (strcmp(taps_of(&plan->stencil.axes[axis]).text, "1") != 0)
            phrase_append(&steps, " * %s", taps_of(&plan->stencil.axes[axis]).text);
    return steps;
}

/* The threads of a warp go along whatever lies side by side in a tensor: channels, or else pixels. */
static void write_summing(struct cuda_writer *writer, const struct hole *sizes) {
    const struct cuda_plan *plan = writer->plan;
    const struct geometry *geometry = plan->stencil.geometry;
    struct text positions = {0}, step_digits = print_step_digits(plan);
    struct phrase input = {""}, weights = phrase("%" PRId64, weights_row(plan)), is_real = {""},
                  steps = count_steps(plan);
    for (int axis = 0; axis < plan->stencil.axis_count; axis++) {
        print_position(&positions, writer, axis, &is_real);
        add_multiple(&input, role_name(plan->stencil.axes[axis].role), plan->stencil.axes[axis].input_stride);
        add_tap_offset(&weights, plan, axis);
    }
    struct phrase left =
        geometry->group_inputs % plan->step_inputs ? phrase("%" PRId64 " - c", geometry->group_inputs) : phrase("4");
    if (is_real.text[0]) left = phrase("!at_edge || (%s) ? %s : 0", is_real.text, left.text);
    const struct hole holes[] = {{"step_digits", .text = &step_digits},
                                 {"positions", .text = &positions},
                                 {"input_offset", .string = input.text},
                                 {"weights_offset", .string = weights.text},
                                 {"inputs_left", .string = left.text},
                                 {"steps", .string = steps.text},
                                 {"inputs", .number = geometry->group_inputs},
                                 {"row", .number = weights_row(plan)},
                                 {.more = sizes}};
    add_cuda(writer, template_cuda_product_sums, holes);
}

static void write_kernels(struct cuda_writer *writer, const struct hole *sizes) {
    const struct cuda_plan *plan = writer->plan;
    bool is_split = plan->splits > 1, has_both = has_inner_and_edge_blocks(plan);
    struct phrase offset = output_offset(plan), test = inside_test(plan),
                  finish = phrase("%s_finish(sums, weights, output, tile);", writer->name);
    struct text stores = cuda_text(
        writer, plan->stencil.geometry->output.channel == 1 ? template_cuda_store_channels : template_cuda_store_pixels,
        NULL);
    add_cuda(writer, template_cuda_product_finish,
             (struct hole[]){{"stores", .text = &stores}, {"offset", .string = offset.text}, {.more = sizes}});
    struct text summing = print_summing(writer, "is_inside", "sums, inputs, taps, input, weights, tile, places");
    struct text ending = cuda_text(writer, is_split ? template_cuda_leave_sums : finish.text, sizes);
    struct text inside = has_both ? cuda_text(writer, template_cuda_product_inside,
                                              (struct hole[]){{"test", .string = test.text}, {.more = sizes}})
                                  : (struct text){0};
    add_cuda(
        writer, template_cuda_product,
        (struct hole[]){
            {"summing", .text = &summing}, {"ending", .text = &ending}, {"inside", .text = &inside}, {.more = sizes}});
    if (is_split) add_cuda(writer, template_cuda_join, sizes);
}

void write_product(struct cuda_writer *writer) {
    const struct cuda_plan *plan = writer->plan;
    const struct geometry *geometry = plan->stencil.geometry;
    int quads = plan->step_inputs / CUDA_QUAD, across = plan->block_channels / plan->channels,
        down = plan->block_pixels / plan->pixels;
    bool loads_channels = geometry->input.channel == 1, stores_channels = geometry->output.channel == 1;
    struct phrase load_pixel = loads_channels ? phrase("item / %d", quads) : phrase("item %% %d", plan->block_pixels);
    struct phrase load_quad = loads_channels ? phrase("item %% %d", quads) : phrase("item / %d", plan->block_pixels);
    struct phrase own_pixel = stores_channels ? phrase("/ %d", across) : phrase("%% %d", down);
    struct phrase own_channel = stores_channels ? phrase("%% %d", across) : phrase("/ %d", down);
    const struct hole sizes[] = {
        {"block_pixels", .number = plan->block_pixels},
        {"block_channels", .number = plan->block_channels},
        {"step_inputs", .number = plan->step_inputs},
        {"splits", .number = plan->splits},
        {"input_quads", .number = (int64_t)plan->block_pixels * quads},
        {"weight_quads", .number = (int64_t)plan->block_channels * quads},
        {"input_loads", .number = ceil_div((int64_t)plan->block_pixels * quads, plan->threads)},
        {"weight_loads", .number = ceil_div((int64_t)plan->block_channels * quads, plan->threads)},
        {"load_pixel", .string = load_pixel.text},
        {"load_quad", .string = load_quad.text},
        {"own_pixel", .string = own_pixel.text},
        {"own_channel", .string = own_channel.text},
        {"down", .number = down},
        {"across", .number = across},
        {0}};
    struct text fields = print_phase_fields(plan), block = print_block_digits(writer),
                pixel = print_pixel_digits(writer);
    write_place_type(writer, "exists");
    add_cuda(writer, template_cuda_product_places,
             (struct hole[]){{"phases", .text = &fields},
                             {"block_digits", .text = &block},
                             {"pixel_digits", .text = &pixel},
                             {"phase_pixels", .number = phase_pixels(&plan->stencil)},
                             {.more = sizes}});
    write_summing(writer, sizes);
    write_kernels(writer, sizes);
}
