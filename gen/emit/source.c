/* Puts the pieces of the two generated files together. */
#include "emit/source.h"

#include "emit/entry.h"
#include "emit/fill.h"
#include "emit/interface.h"
#include "emit/stream.h"
#include "emit/template.h"
#include "emit/weights.h"
#include "plan/packing.h"
#include "templates.h"

#include <stdlib.h>

enum piece {
    PIECE_BANNER,
    PIECE_INTERFACE,
    PIECE_MEMORY,
    PIECE_PRELUDE,
    PIECE_CONSTANTS,
    PIECE_PACK,
    PIECE_PART,
    PIECE_WHOLE,
    PIECE_STREAM,
    PIECE_SUPPORTED,
    PIECE_COUNT,
};

struct file {
    struct unit unit;
    const struct options *options;
    struct text pieces[PIECE_COUNT];
};

static void emit_prelude(struct file *file) {
    const struct unit *unit = &file->unit;
    const struct target *target = unit->schedule->target;
    if (!target->for_tcc) fill_plain(unit, &file->pieces[PIECE_PRELUDE], target->prelude);
    for (const struct helper *helper = target->helpers; helper && helper->suffix; helper++)
        if (uses_helper(unit, &unit->functions, helper) || uses_helper(unit, &file->pieces[PIECE_PART], helper))
            fill_plain(unit, &file->pieces[PIECE_PRELUDE], helper->definition);
}

static void emit_pack(struct file *file) {
    const struct unit *unit = &file->unit;
    struct text *out = &file->pieces[PIECE_PACK];
    if (unit->schedule->choice.algorithm == ALGORITHM_PATCHES) emit_filter_functions(out, unit);
    if (computes_integers(unit->schedule->target)) emit_panel_functions(out, unit);
    fill_unit(unit, out, aligns_buffers(unit->schedule) ? template_pack : template_small_pack, emit_pack_loops(unit),
              0);
}

/* All that goes around the computation. */
static void emit_surroundings(struct file *file, const struct text *summary) {
    struct unit *unit = &file->unit;
    const struct schedule *schedule = unit->schedule;
    emit_prelude(file);
    if (is_streamed(schedule->geometry)) file->pieces[PIECE_STREAM] = emit_stream(unit);
    if (schedule->target->for_tcc) return;
    emit_banner(&file->pieces[PIECE_BANNER], unit->name, summary);
    file->pieces[PIECE_INTERFACE] = emit_interface(unit, file->options);
    fill_plain(unit, &file->pieces[PIECE_SUPPORTED], schedule->target->supported);
    if (packs_at_run_time(schedule)) emit_pack(file);
    if (packs_at_run_time(schedule) || is_streamed(schedule->geometry))
        fill_plain(unit, &file->pieces[PIECE_MEMORY], template_memory);
}

static void assemble(const struct file *file, struct source *source) {
    const struct hole holes[] = {{"NAME", file->unit.macro_name.text},
                                 {"banner", text_string(&file->pieces[PIECE_BANNER])},
                                 {"interface", text_string(&file->pieces[PIECE_INTERFACE])},
                                 {"memory", text_string(&file->pieces[PIECE_MEMORY])},
                                 {"prelude", text_string(&file->pieces[PIECE_PRELUDE])},
                                 {"constants", text_string(&file->pieces[PIECE_CONSTANTS])},
                                 {"tables", text_string(&file->unit.tables)},
                                 {"functions", text_string(&file->unit.functions)},
                                 {"pack", text_string(&file->pieces[PIECE_PACK])},
                                 {"part", text_string(&file->pieces[PIECE_PART])},
                                 {"whole", text_string(&file->pieces[PIECE_WHOLE])},
                                 {"stream", text_string(&file->pieces[PIECE_STREAM])},
                                 {"supported", text_string(&file->pieces[PIECE_SUPPORTED])},
                                 {0}};
    bool bare = file->unit.schedule->target->for_tcc;
    fill_template(&source->code, bare ? template_bare : template_kernel, holes);
    if (!bare) fill_template(&source->header, template_header, holes);
}

static bool emit_file(struct file *file, const struct text *summary, struct source *source, convgen_error *error) {
    struct entries entries = {0};
    bool fits = emit_entries(&file->unit, file->options->threads, &entries, error);
    file->pieces[PIECE_CONSTANTS] = entries.constants;
    file->pieces[PIECE_PART] = entries.part;
    file->pieces[PIECE_WHOLE] = entries.whole;
    if (!fits) return false;
    emit_surroundings(file, summary);
    assemble(file, source);
    bool failed = unit_failed(&file->unit) || source->code.failed || source->header.failed;
    for (enum piece piece = 0; piece < PIECE_COUNT; piece++) failed |= file->pieces[piece].failed;
    return !failed || OUT_OF_MEMORY(error);
}

bool emit_source(const struct schedule *schedule, const struct options *options, const struct text *summary,
                 struct source *source, convgen_error *error) {
    *source = (struct source){0};
    const struct geometry *geometry = schedule->geometry;
    void *packed = geometry->baked_weights ? calloc((size_t)baked_bytes(schedule), 1) : NULL;
    if (geometry->baked_weights && !packed) return OUT_OF_MEMORY(error);
    if (packed) pack_weights(schedule, geometry->baked_weights, geometry->baked_bias, packed);

    struct file file = {.unit = {.schedule = schedule,
                                 .name = options->name,
                                 .macro_name = upper_case(options->name),
                                 .packed = packed},
                        .options = options};
    bool ok = emit_file(&file, summary, source, error);
    for (enum piece piece = 0; piece < PIECE_COUNT; piece++) text_free(&file.pieces[piece]);
    free_unit(&file.unit);
    free(packed);
    return ok;
}

void source_free(struct source *source) {
    text_free(&source->code);
    text_free(&source->header);
    text_free(&source->weights);
}
