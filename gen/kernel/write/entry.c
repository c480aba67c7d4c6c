#include "kernel/write/entry.h"

#include "cwriter/activation.h"
#include "kernel/direct/length.h"
#include "kernel/direct/nest.h"
#include "kernel/winograd/nest.h"
#include "kernel/write/signature.h"
#include "kernel/write/weights.h"
#include "templates.h"

struct entry_writer {
    struct unit *unit;
    struct table tables[MAX_OUTER_AXES];
    bool uses_baked_weights;
};

static bool finds_panels(const struct unit *unit) {
    return packs_at_run_time(unit->schedule) && aligns_buffers(unit->machine.cpu) && !unit->is_given_panels;
}

static struct phrase start_of_packed(const struct unit *unit) {
    const struct schedule *schedule = unit->schedule;
    if (!packs_at_run_time(schedule))
        return phrase("%s_baked%s", unit->name, computes_integers(schedule->mode) ? ".rows" : "");
    if (finds_panels(unit)) return phrase("%s_panels(packed)", unit->name);
    return phrase("(const %s *)packed", type_in_c(bias_type(&schedule->geometry->quantization)));
}

static void declare_weights(struct entry_writer *writer, struct text *out, const struct text *nest) {
    const struct unit *unit = writer->unit;
    const struct schedule *schedule = unit->schedule;
    const char *type = type_in_c(schedule->packing.type);
    bool uses_bias = uses_identifier(nest, "bias"), uses_weights = uses_identifier(nest, "weights");
    struct phrase start = start_of_packed(unit);
    struct address panels = moved(address_at(uses_bias ? "bias" : start.text), schedule->packing.first_panel);
    struct phrase weights = address_phrase(&panels);
    if (computes_integers(schedule->mode))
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
    if (aligns_buffers(schedule->machine.cpu))
        text_printf(out, "%s *stage = (%s *)(void *)((char *)scratch + (-(uintptr_t)scratch & %d));\n", type, type,
                    CACHE_LINE - 1);
    else
        text_printf(out, "%s *stage = (%s *)scratch;\n", type, type);
}

static bool has_patches(const struct entry_writer *writer) {
    return writer->unit->schedule->choice.algorithm == ALGORITHM_PATCHES;
}

/* The nest, after the variables that it needs. */
static struct text entry_body(struct entry_writer *writer, int64_t *total_work) {
    struct text body = {0};
    struct text nest = has_patches(writer) ? emit_bundles(writer->unit, total_work)
                                           : emit_nest(writer->unit, writer->tables, total_work);
    if (unit_failed(writer->unit)) {
        text_free(&nest);
        return body;
    }
    declare_weights(writer, &body, &nest);
    if (uses_identifier(&nest, "stage"))
        declare_stage(writer->unit->schedule, &body);
    else
        text_add(&body, "(void)scratch;\n");
    if (!uses_identifier(&nest, "input")) text_add(&body, "(void)input;\n");
    text_add(&body, "\n");
    text_take(&body, &nest);
    if (prints_machine_code(&writer->unit->machine)) text_add(&body, writer->unit->machine.isa->leave);
    return body;
}

static void emit_part(struct entry_writer *writer, struct text *out) {
    int64_t work = 0;
    struct text body = entry_body(writer, &work);
    fill_kernel(writer->unit, out, template_part,
                (struct hole[]){{"work", .number = work}, {"body", .text = &body}, {0}});
}

static void emit_whole(struct entry_writer *writer, struct text *out) {
    struct text body = entry_body(writer, NULL);
    fill_kernel(writer->unit, out, template_whole, (struct hole[]){{"body", .text = &body}, {0}});
}

static void emit_threads(const struct unit *unit, int threads, struct text *out) {
    struct phrase scratch = phrase("scratch");
    if (part_scratch_bytes(unit->schedule) > 0)
        scratch = phrase("(char *)scratch + (size_t)part * %s_PART_SCRATCH_BYTES", unit->macro_name.text);
    const struct hole holes[] = {{"threads", .number = threads}, {"own_scratch", .string = scratch.text}, {0}};
    fill_kernel(unit, out, template_threads, holes);
}

static void emit_constants(struct entry_writer *writer, struct text *out) {
    const struct schedule *schedule = writer->unit->schedule;
    if (finds_panels(writer->unit)) fill_kernel(writer->unit, out, template_panels, NULL);
    if (schedule->geometry->reduction == REDUCE_MAX && !computes_integers(schedule->mode))
        fill_unit(writer->unit, out, template_lowest, NULL);
    emit_pool(writer->unit, out);
}

static bool refuse_length(struct entries *entries, convgen_error *error) {
    text_free(&entries->part);
    text_free(&entries->whole);
    return REFUSE(error,
                  "the kernel would be over %d MB of C, because very many of its outputs lie in the padding; "
                  "try --optimize size, or a larger --max-scratch",
                  MAX_CODE_BYTES >> 20);
}

static bool write_entries(struct unit *unit, int threads, struct entries *entries, convgen_error *error) {
    struct entry_writer writer = {.unit = unit};
    *entries = (struct entries){0};
    if (has_too_long_edges(unit->schedule)) return refuse_length(entries, error);
    define_activation(unit);
    if (unit->role >= AS_LAYER)
        fill_unit(unit, &unit->functions, has_patches(&writer) ? template_patches_legend : template_legend, NULL);
    for (int level = 0; level < unit->schedule->outer_count; level++) writer.tables[level] = define_table(unit, level);
    if (unit->role != AS_PORTION) emit_part(&writer, &entries->part);
    if (threads == 1 || unit->role == AS_PORTION)
        emit_whole(&writer, &entries->whole);
    else if (unit->role != AS_NETWORK_STEP)
        emit_threads(unit, threads, &entries->whole);
    if (unit->too_long) return refuse_length(entries, error);
    emit_constants(&writer, &entries->constants);
    if (writer.uses_baked_weights) emit_baked(&entries->baked, unit);
    if (packs_at_run_time(unit->schedule) && !unit->is_given_panels && unit->machine.compiler->has_headers)
        emit_pack(&entries->pack, unit);
    return true;
}

bool emit_entries(struct unit *unit, int threads, struct entries *entries, convgen_error *error) {
    struct callees callees = {0};
    unit->callees = &callees;
    bool ok = write_entries(unit, threads, entries, error);
    free_callees(&callees);
    unit->callees = NULL;
    return ok;
}
