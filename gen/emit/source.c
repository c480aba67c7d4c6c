/* Puts the pieces of the two generated files together. */
#include "emit/source.h"

#include "base/words.h"
#include "emit/activation.h"
#include "emit/bundle.h"
#include "emit/interface.h"
#include "emit/nest.h"
#include "emit/stream.h"
#include "emit/template.h"
#include "emit/weights.h"
#include "plan/packing.h"
#include "templates.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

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
    struct table tables[MAX_OUTER_WALKS];
    struct text pieces[PIECE_COUNT];
    bool uses_baked_weights;
};

/* Fills a template with what all of them may use, and with `body`, which it frees. */
static void fill(const struct file *file, struct text *out, const char *skeleton, struct text body, int64_t number) {
    const struct unit *unit = &file->unit;
    const struct target *target = unit->schedule->target;
    const struct geometry *geometry = unit->schedule->stencil->geometry;
    struct phrase digits = phrase("%" PRId64, number), tensors = tensor_parameters(unit->schedule);
    struct phrase entry = phrase("%s%s", unit->name, is_streamed(geometry) ? "_joined" : "");
    const struct hole holes[] = {{"name", unit->name},
                                 {"NAME", unit->macro_name.text},
                                 {"target", target->name},
                                 {"intrinsics", target->intrinsics},
                                 {"features", target->features},
                                 {"vector", target->vector.type},
                                 {"cpuid_test", target->cpuid_test},
                                 {"xcr0_bits", target->xcr0_bits},
                                 {"linkage", is_streamed(geometry) ? "static " : ""},
                                 {"entry", entry.text},
                                 {"weight", type_in_c(geometry->quantization.weights.type)},
                                 {"bias", type_in_c(bias_type(&geometry->quantization))},
                                 {"tensors", tensors.text},
                                 {"arguments", tensor_arguments(unit->schedule)},
                                 {"body", text_string(&body)},
                                 {"number", digits.text},
                                 {0}};
    fill_template(out, skeleton, holes);
    out->failed |= body.failed;
    text_free(&body);
}

static void fill_plain(const struct file *file, struct text *out, const char *skeleton) {
    fill(file, out, skeleton, (struct text){0}, 0);
}

static struct phrase start_of_packed(const struct unit *unit) {
    const struct schedule *schedule = unit->schedule;
    if (!packs_at_run_time(schedule))
        return phrase("%s_baked%s", unit->name, computes_integers(schedule->target) ? ".rows" : "");
    if (aligns_buffers(schedule)) return phrase("%s_panels(packed)", unit->name);
    return phrase("(const %s *)packed", type_in_c(bias_type(&schedule->stencil->geometry->quantization)));
}

static void declare_weights(struct file *file, struct text *out, const struct text *nest) {
    const struct unit *unit = &file->unit;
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
        text_printf(out, "const %s *bias = %s;\n", type_in_c(bias_type(&schedule->stencil->geometry->quantization)),
                    start.text);
    if (uses_weights) text_printf(out, "const %s *weights = %s;\n", type, weights.text);
    if (packs_at_run_time(schedule) && !uses_bias && !uses_weights) text_printf(out, "(void)%s;\n", start.text);
    file->uses_baked_weights = unit->packed && (uses_bias || uses_weights);
}

static void declare_stage(const struct schedule *schedule, struct text *out) {
    const char *type = type_in_c(schedule->input.type);
    if (aligns_buffers(schedule))
        text_printf(out, "%s *stage = (%s *)((char *)scratch + (-(uintptr_t)scratch & %d));\n", type, type,
                    CACHE_LINE - 1);
    else
        text_printf(out, "%s *stage = scratch;\n", type);
}

static bool has_patches(const struct file *file) {
    return file->unit.schedule->choice.algorithm == ALGORITHM_PATCHES;
}

/* The nest, after the variables that it needs. */
static struct text entry_body(struct file *file, int64_t *total_work) {
    struct text body = {0};
    struct text nest =
        has_patches(file) ? emit_bundles(&file->unit, total_work) : emit_nest(&file->unit, file->tables, total_work);
    declare_weights(file, &body, &nest);
    if (mentions(&nest, "stage"))
        declare_stage(file->unit.schedule, &body);
    else
        text_add(&body, "(void)scratch;\n");
    if (!mentions(&nest, "input")) text_add(&body, "(void)input;\n");
    text_add(&body, "\n");
    text_take(&body, &nest);
    if (prints_machine_code(file->unit.schedule->target)) text_add(&body, file->unit.schedule->target->leave);
    return body;
}

static void emit_entry_points(struct file *file) {
    const struct schedule *schedule = file->unit.schedule;
    int64_t work = 0;
    struct text part = entry_body(file, &work);
    fill(file, &file->pieces[PIECE_PART], template_part, part, work);
    if (file->options->threads == 1) {
        fill(file, &file->pieces[PIECE_WHOLE], template_whole, entry_body(file, NULL), 0);
        return;
    }
    struct text scratch = {0};
    if (part_scratch_bytes(schedule) > 0)
        text_printf(&scratch, "(char *)scratch + (size_t)part * %s_PART_SCRATCH_BYTES", file->unit.macro_name.text);
    else
        text_add(&scratch, "scratch");
    fill(file, &file->pieces[PIECE_WHOLE], template_threads, scratch, file->options->threads);
}

static void emit_constants(struct file *file) {
    const struct schedule *schedule = file->unit.schedule;
    struct text *out = &file->pieces[PIECE_CONSTANTS];
    if (packs_at_run_time(schedule) && aligns_buffers(schedule)) fill_plain(file, out, template_panels);
    if (schedule->stencil->geometry->reduction == REDUCE_MAX && !computes_integers(schedule->target))
        fill_plain(file, out, template_lowest);
    if (file->unit.pool.length > 0)
        fill(file, out, template_pool, emit_pool_words(&file->unit),
             (int64_t)(file->unit.pool.length / sizeof(uint32_t)));
    if (file->uses_baked_weights) emit_baked(out, &file->unit);
}

static void emit_prelude(struct file *file) {
    const struct unit *unit = &file->unit;
    const struct target *target = unit->schedule->target;
    if (!target->for_tcc) fill_plain(file, &file->pieces[PIECE_PRELUDE], target->prelude);
    for (const struct helper *helper = target->helpers; helper && helper->suffix; helper++) {
        bool is_macro = helper->suffix[0] == ascii_upper(helper->suffix[0]);
        struct phrase name = phrase("%s_%s", is_macro ? unit->macro_name.text : unit->name, helper->suffix);
        if (mentions(&unit->functions, name.text) || mentions(&file->pieces[PIECE_PART], name.text))
            fill_plain(file, &file->pieces[PIECE_PRELUDE], helper->definition);
    }
}

static void emit_pack(struct file *file) {
    const struct unit *unit = &file->unit;
    struct text *out = &file->pieces[PIECE_PACK];
    if (has_patches(file)) emit_filter_functions(out, unit);
    if (computes_integers(unit->schedule->target)) emit_panel_functions(out, unit);
    fill(file, out, aligns_buffers(unit->schedule) ? template_pack : template_small_pack, emit_pack_loops(unit), 0);
}

static void emit_banner(struct text *out, const char *name, const struct text *summary) {
    const char *lines = text_string(summary);
    text_printf(out, "/* %s: " GENERATED_MARK "; do not edit.", name);
    while (*lines) {
        int length = (int)strcspn(lines, "\n");
        text_printf(out, "\n * %.*s", length, lines);
        lines += length + 1;
    }
    text_add(out, " */\n");
    out->failed |= summary->failed;
}

static void emit_pieces(struct file *file, const struct text *summary) {
    struct unit *unit = &file->unit;
    const struct schedule *schedule = unit->schedule;
    define_activation(unit);
    fill_plain(file, &unit->functions, has_patches(file) ? template_patches_legend : template_legend);
    for (int level = 0; level < schedule->outer_count; level++) file->tables[level] = define_table(unit, level);
    emit_entry_points(file);
    emit_constants(file);
    emit_prelude(file);
    if (is_streamed(schedule->stencil->geometry)) file->pieces[PIECE_STREAM] = emit_stream(unit);
    if (schedule->target->for_tcc) return;
    emit_banner(&file->pieces[PIECE_BANNER], unit->name, summary);
    file->pieces[PIECE_INTERFACE] = emit_interface(unit, file->options);
    fill_plain(file, &file->pieces[PIECE_SUPPORTED], schedule->target->supported);
    if (packs_at_run_time(schedule)) emit_pack(file);
    if (packs_at_run_time(schedule) || is_streamed(schedule->stencil->geometry))
        fill_plain(file, &file->pieces[PIECE_MEMORY], template_memory);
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
    emit_pieces(file, summary);
    if (file->unit.too_long)
        return REFUSE(error,
                      "the kernel would be over %d MB of C, because very many of its outputs lie in the padding; "
                      "try --optimize size, or a larger --max-scratch",
                      MAX_CODE_BYTES >> 20);
    assemble(file, source);
    bool failed = unit_failed(&file->unit) || source->code.failed || source->header.failed;
    for (enum piece piece = 0; piece < PIECE_COUNT; piece++) failed |= file->pieces[piece].failed;
    return !failed || OUT_OF_MEMORY(error);
}

static void *pack_baked_weights(const struct schedule *schedule) {
    const struct geometry *geometry = schedule->stencil->geometry;
    struct packer packer = make_packer(schedule);
    void *words = calloc((size_t)packer.words, sizeof(int32_t));
    if (!words) return NULL;
    prepare_packed(&packer, geometry, words);
    run_packer(&packer, geometry->baked_weights, geometry->baked_bias, words);
    return words;
}

bool emit_source(const struct schedule *schedule, const struct options *options, const struct text *summary,
                 struct source *source, convgen_error *error) {
    *source = (struct source){0};
    bool bakes = schedule->stencil->geometry->baked_weights != NULL;
    void *packed = bakes ? pack_baked_weights(schedule) : NULL;
    if (bakes && !packed) return OUT_OF_MEMORY(error);

    struct file file = {.unit = {.schedule = schedule,
                                 .name = options->name,
                                 .macro_name = phrase("%s", options->name),
                                 .packed = packed},
                        .options = options};
    for (char *c = file.unit.macro_name.text; *c; c++) *c = ascii_upper(*c);
    bool ok = emit_file(&file, summary, source, error);
    for (enum piece piece = 0; piece < PIECE_COUNT; piece++) text_free(&file.pieces[piece]);
    free_unit(&file.unit);
    free(packed);
    return ok;
}

void source_free(struct source *source) {
    text_free(&source->code);
    text_free(&source->header);
}
