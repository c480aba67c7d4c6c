/* Writes the sections of a layer's two files. */
#include "module/source.h"

#include "kernel/entry.h"
#include "kernel/packing.h"
#include "kernel/signature.h"
#include "kernel/weights.h"
#include "module/interface.h"
#include "module/sections.h"
#include "module/stream.h"
#include "templates.h"

#include <stdlib.h>

static void emit_helpers(const struct unit *unit, struct sections *sections) {
    for (const struct helper *helper = unit->machine.isa->helpers; helper && helper->suffix; helper++)
        if (uses_helper(unit, &sections->functions, helper) || uses_helper(unit, &sections->part, helper))
            fill_unit(unit, &sections->prelude, helper->definition, NULL);
}

static void emit_pack(const struct unit *unit, struct text *out) {
    if (unit->schedule->choice.algorithm == ALGORITHM_PATCHES) emit_filter_functions(out, unit);
    if (computes_integers(unit->mode)) emit_panel_functions(out, unit);
    struct text loops = emit_pack_loops(unit);
    fill_kernel(unit, out, aligns_buffers(unit->machine.cpu) ? template_pack : template_small_pack,
                (struct hole[]){{"body", .text = &loops}, {0}});
}

/* libtcc needs none of these: its host packs the weights, and knows the sizes. */
static void emit_written_sections(const struct unit *unit, const struct options *options, const struct text *summary,
                                  struct sections *sections) {
    const struct schedule *schedule = unit->schedule;
    emit_frame(unit, summary, sections);
    sections->interface = emit_interface(unit, options);
    if (packs_at_run_time(schedule)) emit_pack(unit, &sections->pack);
    if (packs_at_run_time(schedule) || is_streamed(schedule->geometry))
        fill_unit(unit, &sections->memory, template_memory, NULL);
}

static bool emit_files(struct unit *unit, const struct options *options, const struct text *summary,
                       struct source *source, convgen_error *error) {
    struct entries entries;
    if (!emit_entries(unit, options->threads, &entries, error)) return false;
    struct sections sections = {.constants = entries.constants, .part = entries.part, .whole = entries.whole};
    sections.tables = unit->tables;
    sections.functions = unit->functions;
    unit->tables = unit->functions = (struct text){0};
    if (unit->machine.compiler->has_headers) emit_written_sections(unit, options, summary, &sections);
    if (is_streamed(unit->schedule->geometry)) sections.extras = emit_stream(unit);
    emit_helpers(unit, &sections);
    return ((assemble(unit, &sections, source) && !unit_failed(unit)) || OUT_OF_MEMORY(error)) &&
           check_printed(unit, error);
}

bool check_baked_size(int64_t bytes, const char *remedy, convgen_error *error) {
    return bytes <= MAX_BAKED_BYTES ||
           REFUSE(error, "the packed weights have %d MB, and at most %d MB can be baked into C; %s",
                  (int)min64(ceil_div(bytes, 1 << 20), INT32_MAX), MAX_BAKED_BYTES >> 20, remedy);
}

bool emit_source(const struct schedule *schedule, const struct options *options, const struct text *summary,
                 struct source *source, convgen_error *error) {
    *source = (struct source){0};
    const struct geometry *geometry = schedule->geometry;
    if (geometry->baked_weights && !check_baked_size(baked_bytes(schedule), "give them at run time", error))
        return false;
    void *packed = geometry->baked_weights ? calloc((size_t)baked_bytes(schedule), 1) : NULL;
    if (geometry->baked_weights && !packed) return OUT_OF_MEMORY(error);
    if (packed) pack_weights(schedule, geometry->baked_weights, geometry->baked_bias, packed);

    struct unit unit = begin_kernel_unit(schedule, options->name);
    unit.packed = packed;
    bool ok = emit_files(&unit, options, summary, source, error);
    free_unit(&unit);
    free(packed);
    return ok;
}

void source_free(struct source *source) {
    text_free(&source->code);
    text_free(&source->header);
    text_free(&source->weights);
}
