/* A layer explained for people: as text, or as the same with its pictures drawn. */
#include "tools/report/axis.h"
#include "tools/report/report.h"
#include "tools/report/svg.h"

#include <inttypes.h>
#include <string.h>

static void describe_memory(struct text *out, const struct geometry *geometry) {
    const struct quantization *types = &geometry->quantization;
    text_printf(out, "the input takes %" PRId64 " bytes, and the output %" PRId64 "\n",
                shape_count(&geometry->input_shape) * type_bytes(types->input.type),
                shape_count(&geometry->output_shape) * type_bytes(types->output.type));
}

static const char *cell_style(const struct picture *picture, int row, int column) {
    enum column_kind kind = picture->columns[column].kind;
    if (kind == COLUMN_OVERHANG) return row < 0 || has_tap(picture, row, column) ? "unused" : "empty";
    if (row < 0) return kind == COLUMN_REAL ? "real" : "outside";
    return !has_tap(picture, row, column) ? "empty" : kind == COLUMN_REAL ? "tap" : "outside-tap";
}

static void draw_cell(struct svg *svg, const struct picture *picture, int row, int column, int left, int width) {
    const struct column *place = &picture->columns[column];
    bool is_elided = place->kind == COLUMN_ELIDED;
    int length = (int)strlen(place->label);
    if (!is_elided) svg_box(svg, left, width, cell_style(picture, row, column));
    if (row < 0 || (is_elided && has_tap(picture, row, column)))
        svg_label(svg, left + (width - length * SVG_LETTER) / 2, place->label, length);
}

/* Row -1 is the heading. */
static void draw_picture(struct svg *svg, const struct picture *picture) {
    int indent = 4 * SVG_LETTER, width = (picture->label_width + 2) * SVG_LETTER;
    int start =
        indent + SVG_LETTER * (int)strlen(phrase("output %" PRId64 " ", picture->rows[picture->row_count - 1]).text);
    for (int row = -1; row < picture->row_count; row++, svg->top += SVG_LINE) {
        bool is_elided = row >= 0 && picture->rows[row] < 0;
        struct phrase title = row < 0 || is_elided ? phrase("%s", is_elided ? "..." : picture->column_noun)
                                                   : phrase("%s %" PRId64, picture->row_noun, picture->rows[row]);
        svg_label(svg, indent, title.text, (int)strlen(title.text));
        for (int column = 0; column < picture->column_count && !is_elided; column++)
            draw_cell(svg, picture, row, column, start + column * width, width);
    }
    struct phrase legend = picture_legend(picture, "a filled cell is a tap: blue within the tensor");
    svg_label(svg, indent, legend.text, (int)strlen(legend.text));
    svg->top += SVG_LINE;
}

static void describe_axis(struct text *out, struct svg *svg, const struct layer *layer, const struct geometry *geometry,
                          int index) {
    struct axis_story story;
    out->failed |= !tell_axis(layer, geometry, index, &story);
    if (!out->failed) {
        describe_formulas(out, &story, layer);
        text_add(out, "\n");
        if (svg) svg_lines(svg, out);
        if (svg) draw_picture(svg, &story.picture);
        if (!svg) print_picture(out, &story.picture);
        text_add(out, "\n");
        describe_findings(out, &story, layer, geometry);
    }
    story_free(&story);
}

void describe_shape(struct text *out, struct svg *svg, const struct layer *layer, const struct geometry *geometry) {
    describe_layer(out, layer, geometry);
    for (int index = 0; index < geometry->rank; index++) {
        text_add(out, "\n");
        describe_axis(out, svg, layer, geometry, index);
    }
}

static struct text describe_all(struct svg *svg, const struct planned_layer *planned, const struct options *options) {
    struct text out = {0};
    describe_shape(&out, svg, planned->layer, &planned->geometry);
    text_add(&out, "\n");
    describe_kernel(&out, planned, options);
    describe_memory(&out, &planned->geometry);
    return out;
}

struct text report_layer(const struct planned_layer *planned, const struct options *options) {
    return describe_all(NULL, planned, options);
}

struct text report_layer_svg(const struct planned_layer *planned, const struct options *options) {
    struct svg svg = {0};
    struct text rest = describe_all(&svg, planned, options);
    svg_lines(&svg, &rest);
    return finish_svg(&svg);
}
