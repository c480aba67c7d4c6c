#include "emit/entry.h"

#include "emit/activation.h"
#include "emit/bundle.h"
#include "emit/fill.h"
#include "emit/interface.h"
#include "emit/nest.h"
#include "emit/weights.h"
#include "templates.h"

struct writer {
    struct unit *unit;
    struct table tables[MAX_OUTER_WALKS];
    bool uses_baked_weights;
};

/* A network hands each of its kernels the panels themselves. */
static bool finds_panels(const struct unit *unit) {
    return packs_at_run_time(unit->schedule) && aligns_buffers(unit->schedule) && !unit->is_step;
}

static struct phrase start_of_packed(const struct unit *unit) {
    const struct schedule *schedule = unit->schedule;
    if (!packs_at_run_time(schedule))
        return phrase("%s_baked%s", unit->name, computes_integers(schedule->target) ? ".rows" : "");
    if (finds_panels(unit)) return phrase("%s_panels(packed)", unit->name);
    return phrase("(const %s *)packed", type_in_c(bias_type(&schedule->geometry->quantization)));
}

static void declare_weights(struct writer *writer, struct text *out, const struct text *nest) {
    const struct unit *unit = writer->unit;
    const struct schedule *schedule = unit->schedule;
    const char *type = type_in_c(schedule->packing.type);
    bool uses_bias = mentions(nest, "bias"), uses_weights = mentions(nest, "weights");
    struct phrase start = start_of_packed(unit);
    struct place panels = moved(place_at(uses_bias ? "bias" : start.text), schedule->packing.first_panel);
    struct phrase weights = place_phrase(&panels);
    if (computes_integers(schedule->target))
        weights =
            unit->packed ? phrase("%s_baked.weights", unit->name) : phrase("(const %s *)(%s)", type, weights.text);
    if (uses_bias)
        text_printf(out, "const %s *bias = %s;\n", type_in_c(bias_type(&schedule->geometry->quantization)), start.text);
    if (uses_weights) text_printf(out, "const %s *weights = %s;\n", type, weights.text);
    if (packs_at_run_time(schedule) && !uses_bias && !uses_weights) text_printf(out, "(void)%s;\n", start.text);
    writer->uses_baked_weights = unit->packed && (uses_bias || uses_weights);
}

static void declare_stage(const struct schedule *schedule, struct text *out) {
    const char *type = type_in_c(schedule->input.type);
    if (aligns_buffers(schedule))
        text_printf(out, "%s *stage = (%s *)((char *)scratch + (-(uintptr_t)scratch & %d));\n", type, type,
                    CACHE_LINE - 1);
    else
        text_printf(out, "%s *stage = scratch;\n", type);
}

static bool has_patches(const struct writer *writer) {
    return writer->unit->schedule->choice.algorithm == ALGORITHM_PATCHES;
}

/* The nest, after the variables that it needs. */
static struct text entry_body(struct writer *writer, int64_t *total_work) {
    struct text body = {0};
    struct text nest = has_patches(writer) ? emit_bundles(writer->unit, total_work)
                                           : emit_nest(writer->unit, writer->tables, total_work);
    declare_weights(writer, &body, &nest);
    if (mentions(&nest, "stage"))
        declare_stage(writer->unit->schedule, &body);
    else
        text_add(&body, "(void)scratch;\n");
    if (!mentions(&nest, "input")) text_add(&body, "(void)input;\n");
    text_add(&body, "\n");
    text_take(&body, &nest);
    if (prints_machine_code(writer->unit->schedule->target)) text_add(&body, writer->unit->schedule->target->leave);
    return body;
}

static void emit_entry_points(struct writer *writer, int threads, struct entries *entries) {
    const struct schedule *schedule = writer->unit->schedule;
    int64_t work = 0;
    struct text part = entry_body(writer, &work);
    fill_unit(writer->unit, &entries->part, template_part, part, work);
    if (threads == 1) {
        fill_unit(writer->unit, &entries->whole, template_whole, entry_body(writer, NULL), 0);
        return;
    }
    struct text scratch = {0};
    if (part_scratch_bytes(schedule) > 0)
        text_printf(&scratch, "(char *)scratch + (size_t)part * %s_PART_SCRATCH_BYTES", writer->unit->macro_name.text);
    else
        text_add(&scratch, "scratch");
    fill_unit(writer->unit, &entries->whole, template_threads, scratch, threads);
}

static void emit_constants(struct writer *writer, struct text *out) {
    const struct schedule *schedule = writer->unit->schedule;
    if (finds_panels(writer->unit)) fill_plain(writer->unit, out, template_panels);
    if (schedule->geometry->reduction == REDUCE_MAX && !computes_integers(schedule->target))
        fill_plain(writer->unit, out, template_lowest);
    emit_pool(writer->unit, out);
    if (writer->uses_baked_weights) emit_baked(out, writer->unit);
}

bool emit_entries(struct unit *unit, int threads, struct entries *entries, convgen_error *error) {
    struct writer writer = {.unit = unit};
    define_activation(unit);
    if (!unit->is_step)
        fill_plain(unit, &unit->functions, has_patches(&writer) ? template_patches_legend : template_legend);
    for (int level = 0; level < unit->schedule->outer_count; level++) writer.tables[level] = define_table(unit, level);
    emit_entry_points(&writer, threads, entries);
    emit_constants(&writer, &entries->constants);
    return !unit->too_long ||
           REFUSE(error,
                  "the kernel would be over %d MB of C, because very many of its outputs lie in the padding; "
                  "try --optimize size, or a larger --max-scratch",
                  MAX_CODE_BYTES >> 20);
}
