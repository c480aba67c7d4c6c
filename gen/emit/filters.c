/* The functions with which `_pack` transforms the weights of a layer that is computed by patches. */
#include "plan/filters.h"

#include "base/arith.h"
#include "emit/template.h"
#include "emit/weights.h"
#include "templates.h"

#include <inttypes.h>

static struct text print_matrix(struct form form) {
    struct text out = {0};
    struct matrices matrices = form_matrices(form);
    for (int point = 0; point < form_points(form); point++) {
        for (int tap = 0; tap < form.taps; tap++)
            text_printf(&out, "%s%s", tap ? ", " : "{", double_literal(matrices.weights[point][tap]).text);
        text_add(&out, "},\n");
    }
    return out;
}

static struct text print_taps(const struct filters *filters, int64_t phases) {
    const struct bundling *bundling = &filters->bundling;
    struct text out = {0};
    for (int64_t phase = 0; phase < phases; phase++) {
        for (int64_t piece = 0; piece < bundling->pieces; piece++) {
            text_add(&out, piece ? " {" : "{{");
            for (int tap = 0; tap < bundling->axes[ROWS].form.taps * bundling->axes[COLUMNS].form.taps; tap++)
                text_printf(&out, "%s%" PRId64, tap ? ", " : "", filter_tap(filters, phase, piece, tap));
            text_add(&out, piece + 1 < bundling->pieces ? "},\n" : "}},\n");
        }
    }
    return out;
}

void emit_filter_functions(struct text *out, const struct unit *unit) {
    struct filters filters = make_filters(unit->schedule);
    const struct bundling *bundling = &filters.bundling;
    const struct patching *rows = &bundling->axes[ROWS], *columns = &bundling->axes[COLUMNS];
    int64_t phases = bundling->outer_phases * columns->phases;
    struct text down = print_matrix(rows->form), across = print_matrix(columns->form),
                taps = print_taps(&filters, phases);
    const struct {
        const char *name;
        int64_t value;
    } numbers[] = {
        {"row_taps", rows->form.taps},
        {"row_points", rows->points},
        {"column_taps", columns->form.taps},
        {"column_points", columns->points},
        {"column_phases", columns->phases},
        {"phases", phases},
        {"pieces", bundling->pieces},
        {"groups", filters.groups},
        {"inputs", filters.inputs},
        {"outputs", filters.outputs},
        {"group_stride", filters.strides.group},
        {"input_stride", filters.strides.input},
        {"output_stride", filters.strides.output},
        {"chunk", bundling->chunk},
        {"block", filters.block},
        {"panel", filters.panel},
        {"point", filters.point},
        {"chunk_floats", bundling->points * filters.point},
    };
    enum { TEXTS = 4 };
    struct phrase digits[COUNT_OF(numbers)];
    struct hole holes[TEXTS + COUNT_OF(numbers) + 1] = {{"name", unit->name},
                                                        {"down", text_string(&down)},
                                                        {"across", text_string(&across)},
                                                        {"taps", text_string(&taps)}};
    for (int i = 0; i < COUNT_OF(numbers); i++) {
        digits[i] = phrase("%" PRId64, numbers[i].value);
        holes[TEXTS + i] = (struct hole){numbers[i].name, digits[i].text};
    }
    fill_template(out, template_filters, holes);
    out->failed |= down.failed || across.failed || taps.failed;
    text_free(&down);
    text_free(&across);
    text_free(&taps);
}
