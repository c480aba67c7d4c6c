#include "kernel/write/weights.h"

#include "cwriter/literals.h"
#include "kernel/packing.h"
#include "kernel/write/signature.h"
#include "templates.h"

#include <inttypes.h>
#include <string.h>

/* Packing is no part of the computation, so it keeps its loops even where that has none. */
static void print_copy(struct text *out, int depth, const char *source, const struct pack_copy *copy) {
    struct address from = {.offset = copy->from}, to = {.offset = copy->to};
    for (int i = 0; i < copy->loop_count; i++) {
        const struct pack_loop *loop = &copy->loops[i];
        text_indent(out, INDENT * depth++);
        text_printf(out, "for (ptrdiff_t %s = 0; %s < %" PRId64 "; %s++)\n", loop->index, loop->index, loop->count,
                    loop->index);
        from = indexed(from, loop->index, loop->from);
        to = indexed(to, loop->index, loop->to);
    }
    struct phrase left = phrase("panels[%s] =", address_phrase(&to).text);
    struct phrase right = phrase("%s[%s];", source, address_phrase(&from).text);
    int indent = INDENT * depth;
    bool fits = INDENT + indent + (int)(strlen(left.text) + 1 + strlen(right.text)) <= LINE_WIDTH;
    text_printf(out, "%*s%s%s%*s%s\n", indent, "", left.text, fits ? "" : "\n", fits ? 1 : indent + INDENT, "",
                right.text);
}

static void print_copies(struct text *out, int depth, const char *source, const struct pack_copies *all) {
    for (int i = 0; i < all->count; i++) print_copy(out, depth, source, &all->copies[i]);
}

static struct text emit_pack_loops(const struct unit *unit) {
    struct text out = {0};
    struct packer packer = make_packer(unit->schedule);
    if (packer.has_integers) {
        text_printf(&out, "%s%s_pack_channels(weights, %s, panels);\n", packer.takes_bias ? "" : "(void)bias;\n",
                    unit->name, packer.takes_bias ? "bias" : "NULL");
        return out;
    }
    if (packer.transforms)
        text_printf(&out, "%s_transform_weights(weights, panels + %" PRId64 ");\n", unit->name,
                    packer.filters.first_panel);
    print_copies(&out, 0, "weights", &packer.weights);
    if (!unit->schedule->geometry->has_bias) {
        text_add(&out, "(void)bias;\n");
        return out;
    }
    text_add(&out, "if (bias) {\n");
    print_copies(&out, 1, "bias", &packer.bias);
    text_add(&out, "}\n");
    return out;
}

void emit_pack(struct text *out, const struct unit *unit) {
    if (unit->schedule->choice.algorithm == ALGORITHM_PATCHES) emit_filter_functions(out, unit);
    if (computes_integers(unit->mode)) emit_panel_functions(out, unit);
    struct text loops = emit_pack_loops(unit);
    const char *for_layer = aligns_buffers(unit->machine.cpu) ? template_pack : template_small_pack;
    fill_kernel(unit, out, unit->is_given_panels ? template_step_pack : for_layer,
                (struct hole[]){{"body", .text = &loops}, {"bytes", .number = 4 * unit->schedule->packing.words}, {0}});
}

static void emit_baked_bytes(struct text *out, const struct unit *unit, int64_t row_words, int64_t elements) {
    const struct packing *packing = &unit->schedule->packing;
    struct phrase name = phrase("%s_baked", unit->name);
    struct literal_object object = {name.text, phrase("float values[%" PRId64 "]", elements), unit->packed,
                                    packing->words * 4};
    if (computes_integers(unit->mode))
        object.declaration = phrase("struct { int32_t rows[%" PRId64 "]; %s weights[%" PRId64 "]; } values", row_words,
                                    type_in_c(packing->type), elements);
    emit_literals(out, unit, &object);
}

void emit_baked(struct text *out, const struct unit *unit) {
    const struct packing *packing = &unit->schedule->packing;
    bool integer = computes_integers(unit->mode);
    int64_t row_words = integer ? packing->first_panel : 0;
    int64_t elements = (packing->words - row_words) * 4 / type_bytes(packing->type);
    if (needs_literals(unit, packing->words * 4)) {
        emit_baked_bytes(out, unit, row_words, elements);
        return;
    }
    struct text rows = initialisers(unit->packed, TYPE_INT32, row_words), placement = {0};
    struct text weights = initialisers((const int32_t *)unit->packed + row_words, packing->type, elements);
    emit_placement(&placement, unit);
    const struct hole holes[] = {{"placement", .text = &placement},
                                 {"first_panel", .number = row_words},
                                 {"rows", .text = &rows},
                                 {"element", .string = type_in_c(packing->type)},
                                 {"elements", .number = elements},
                                 {"weights", .text = &weights},
                                 {0}};
    fill_unit(unit, out, integer ? template_baked_integers : template_baked, holes);
}
