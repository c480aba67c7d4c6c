/* The functions with which `_pack` packs an integer layer. */
#include "kernel/direct/panels.h"

#include "base/arith.h"
#include "cwriter/template.h"
#include "kernel/direct/scaling.h"
#include "kernel/write/weights.h"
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
    if (panels->packing.corrects_bias)
        return phrase("*bias = (int32_t)((uint32_t)*bias + sum * (uint32_t)%" PRId32
                      "); /* takes the input's zero point off */",
                      -panels->input_zero_point);
    if (!panels->packing.correction) return phrase("(void)sum, (void)bias;");
    return phrase("sum *= (uint32_t)%" PRId32 "; /* takes the input's zero point off this run */\n"
                  "%s_MEMCPY(run + 4 * lane, &sum, 4);\n(void)bias;",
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
    struct phrase copy_bias = phrase("rows[%" PRId64 " + lane] = rows[lane];", packing->corrected_bias);
    struct phrase block_ends = phrase("++lane == %" PRId64, panels.block);
    if (!panels.joins_groups) phrase_append(&block_ends, " || o == %" PRId64, panels.outputs - 1);
    const struct hole holes[] = {{"name", .string = unit->name},
                                 {"NAME", .string = unit->macro_name.text},
                                 {"weight", .string = type_in_c(panels.given)},
                                 {"element", .string = type_in_c(packing->type)},
                                 {"cast", .string = cast.text},
                                 {"scalings", .text = &scalings},
                                 {"scale", .string = scale.text},
                                 {"correct", .string = correct.text},
                                 {"block_ends", .string = block_ends.text},
                                 {"phases", .number = min64(panels.tap_step, panels.inner.count)},
                                 {"taps", .number = panels.inner.count},
                                 {"tap_step", .number = panels.tap_step},
                                 {"tap_stride", .number = panels.inner.stride},
                                 {"tap_rounding", .number = panels.tap_rounding},
                                 {"count0", .number = panels.outer[0].count},
                                 {"count1", .number = panels.outer[1].count},
                                 {"count2", .number = panels.outer[2].count},
                                 {"stride0", .number = panels.outer[0].stride},
                                 {"stride1", .number = panels.outer[1].stride},
                                 {"stride2", .number = panels.outer[2].stride},
                                 {"stack", .number = panels.stack.count},
                                 {"stack_stride", .number = panels.stack.stride},
                                 {"copy_bias", .string = packing->corrected_bias ? copy_bias.text : ""},
                                 {"corrected_bias", .number = packing->corrected_bias},
                                 {"groups", .number = panels.groups},
                                 {"outputs", .number = panels.outputs},
                                 {"inputs", .number = panels.inputs},
                                 {"group_stride", .number = panels.strides.group},
                                 {"output_stride", .number = panels.strides.output},
                                 {"input_stride", .number = panels.strides.input},
                                 {"origin", .number = panels.origin},
                                 {"shift", .number = panels.shift},
                                 {"lanes", .number = panels.lanes},
                                 {"step", .number = panels.step},
                                 {"depth", .number = panels.depth},
                                 {"block", .number = panels.block},
                                 {"width", .number = packing->width},
                                 {"rows", .number = packing->rows},
                                 {"panel", .number = packing->panel},
                                 {"correction", .number = packing->correction},
                                 {"zero_point", .number = packing->zero_point},
                                 {"first_panel", .number = packing->first_panel},
                                 {"panel_bytes", .number = 4 * (packing->words - packing->first_panel)},
                                 {0}};
    fill_template(out, template_integer_pack, holes);
}
