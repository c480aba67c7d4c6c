/* The functions with which `_pack` packs an integer layer. */
#include "plan/panels.h"

#include "base/arith.h"
#include "emit/template.h"
#include "emit/weights.h"
#include "plan/scaling.h"
#include "templates.h"

#include <inttypes.h>

/* One line for each channel, or one for all of them. */
static void print_scalings(struct text *out, const struct geometry *geometry) {
    int steps = channel_scaling(geometry, 0).count;
    int64_t lines = geometry->quantization.channel_scales ? geometry->groups * geometry->group_outputs : 1;
    if (steps == 0) return;
    text_printf(out, "static const int32_t scalings[%" PRId64 "][%d] = {\n", lines, steps);
    for (int64_t channel = 0; channel < lines; channel++) {
        struct scaling scaling = channel_scaling(geometry, channel);
        for (int i = 0; i < steps; i++) text_printf(out, "%s%" PRId32, i ? ", " : "    {", scaling.steps[i].parameter);
        text_add(out, "},\n");
    }
    text_add(out, "};\n");
}

static struct phrase scale_statement(const struct panels *panels, const struct geometry *geometry) {
    int steps = channel_scaling(geometry, 0).count;
    if (steps == 0) return phrase("%s", "");
    return phrase("for (int i = 0; i < %d; i++) rows[(i + 1) * %" PRId64 " + lane] = scalings[%s][i];", steps,
                  panels->packing.row, geometry->quantization.channel_scales ? "channel" : "0");
}

static struct phrase correct_statement(const struct unit *unit, const struct panels *panels) {
    if (!panels->packing.correction) return phrase("(void)sum;");
    return phrase("sum *= (uint32_t)%" PRId32 "; /* takes the input's zero point off this run */\n"
                  "%s_MEMCPY(run + 4 * lane, &sum, 4);",
                  -panels->input_zero_point, unit->macro_name.text);
}

void emit_panel_functions(struct text *out, const struct unit *unit) {
    const struct geometry *geometry = unit->schedule->geometry;
    struct panels panels = make_panels(unit->schedule);
    const struct packing *packing = &panels.packing;
    struct text scalings = {0};
    print_scalings(&scalings, geometry);
    struct phrase scale = scale_statement(&panels, geometry), correct = correct_statement(unit, &panels);
    struct phrase cast = phrase("(%s)", packing->type == TYPE_INT32 ? "uint16_t" : type_in_c(packing->type));
    struct phrase block_ends = phrase("++lane == %" PRId64, panels.block);
    if (!panels.joins_groups) phrase_append(&block_ends, " || o == %" PRId64, panels.outputs - 1);
    const struct hole holes[] = {{"name", unit->name},
                                 {"NAME", unit->macro_name.text},
                                 {"weight", type_in_c(panels.given)},
                                 {"element", type_in_c(packing->type)},
                                 {"cast", cast.text},
                                 {"scalings", text_string(&scalings)},
                                 {"scale", scale.text},
                                 {"correct", correct.text},
                                 {"block_ends", block_ends.text},
                                 {0}};
    const struct number_hole numbers[] = {{"phases", min64(panels.tap_step, panels.inner.count)},
                                          {"taps", panels.inner.count},
                                          {"tap_step", panels.tap_step},
                                          {"tap_stride", panels.inner.stride},
                                          {"tap_rounding", panels.tap_rounding},
                                          {"count0", panels.outer[0].count},
                                          {"count1", panels.outer[1].count},
                                          {"count2", panels.outer[2].count},
                                          {"stride0", panels.outer[0].stride},
                                          {"stride1", panels.outer[1].stride},
                                          {"stride2", panels.outer[2].stride},
                                          {"groups", panels.groups},
                                          {"outputs", panels.outputs},
                                          {"inputs", panels.inputs},
                                          {"group_stride", panels.strides.group},
                                          {"output_stride", panels.strides.output},
                                          {"input_stride", panels.strides.input},
                                          {"origin", panels.origin},
                                          {"shift", panels.shift},
                                          {"lanes", panels.lanes},
                                          {"step", panels.step},
                                          {"depth", panels.depth},
                                          {"block", panels.block},
                                          {"width", packing->width},
                                          {"rows", packing->rows},
                                          {"panel", packing->panel},
                                          {"correction", packing->correction},
                                          {"zero_point", packing->zero_point},
                                          {"first_panel", packing->first_panel},
                                          {"panel_bytes", 4 * (packing->words - packing->first_panel)},
                                          {0}};
    fill_with_numbers(out, template_integer_pack, holes, numbers);
    out->failed |= scalings.failed;
    text_free(&scalings);
}
