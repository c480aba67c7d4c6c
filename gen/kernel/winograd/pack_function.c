/* The functions with which `_pack` transforms the weights of a layer that is computed by patches. */
#include "kernel/winograd/weight_transform.h"

#include "cwriter/template.h"
#include "kernel/write/weights.h"
#include "templates.h"

#include <inttypes.h>

static struct text print_matrix(struct winograd_variant variant) {
    struct text out = {0};
    struct matrices matrices = variant_matrices(variant);
    for (int point = 0; point < variant_points(variant); point++) {
        for (int tap = 0; tap < variant.taps; tap++)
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
            for (int tap = 0; tap < bundling->axes[ROWS].variant.taps * bundling->axes[COLUMNS].variant.taps; tap++)
                text_printf(&out, "%s%" PRId64, tap ? ", " : "", filter_tap(filters, phase, piece, tap));
            text_add(&out, piece + 1 < bundling->pieces ? "},\n" : "}},\n");
        }
    }
    return out;
}

static struct text print_across_sum(int taps) {
    struct text out = {0};
    for (int x = 0; x < taps; x++)
        text_printf(&out, "%sacross[j][%d] * filters[y * %d + %d][lane]", x ? " + " : "", x, taps, x);
    return out;
}

static struct text print_down_sum(int taps) {
    struct text out = {0};
    for (int y = 0; y < taps; y++) text_printf(&out, "%sdown[i][%d] * half[%d][lane]", y ? " + " : "", y, y);
    return out;
}

void emit_filter_functions(struct text *out, const struct unit *unit) {
    struct filters filters = make_filters(unit->schedule);
    const struct bundling *bundling = &filters.bundling;
    const struct patching *rows = &bundling->axes[ROWS], *columns = &bundling->axes[COLUMNS];
    int64_t phases = bundling->outer_phases * columns->phases;
    struct text down = print_matrix(rows->variant), across = print_matrix(columns->variant),
                taps = print_taps(&filters, phases), across_sum = print_across_sum(columns->variant.taps),
                down_sum = print_down_sum(rows->variant.taps);
    const struct hole holes[] = {{"name", .string = unit->name},
                                 {"down", .text = &down},
                                 {"across", .text = &across},
                                 {"across_sum", .text = &across_sum},
                                 {"down_sum", .text = &down_sum},
                                 {"taps", .text = &taps},
                                 {"row_taps", .number = rows->variant.taps},
                                 {"row_points", .number = rows->points},
                                 {"column_taps", .number = columns->variant.taps},
                                 {"column_points", .number = columns->points},
                                 {"column_phases", .number = columns->phases},
                                 {"phases", .number = phases},
                                 {"pieces", .number = bundling->pieces},
                                 {"groups", .number = filters.groups},
                                 {"inputs", .number = filters.inputs},
                                 {"outputs", .number = filters.outputs},
                                 {"group_stride", .number = filters.strides.group},
                                 {"input_stride", .number = filters.strides.input},
                                 {"output_stride", .number = filters.strides.output},
                                 {"chunk", .number = bundling->chunk},
                                 {"block", .number = filters.block},
                                 {"panel", .number = filters.panel},
                                 {"point", .number = filters.point},
                                 {"chunk_floats", .number = bundling->points * filters.point},
                                 {0}};
    fill_template(out, template_filters, holes);
}
