#include "explain/picture.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { PICTURE_WIDTH = 80 };

static struct column column_at(const struct geometry *geometry, const struct axis *axis, int64_t position) {
    int64_t size = geometry->transposed ? axis->output : axis->input;
    int64_t source = border_source(geometry->border, position, size);
    if (source < 0 && geometry->transposed) return (struct column){COLUMN_CROPPED, position, "x"};
    if (source < 0 && position >= size + axis->after) return (struct column){COLUMN_OVERHANG, position, "-"};
    if (source < 0) return (struct column){COLUMN_PADDING, position, "p"};
    struct column column = {source == position ? COLUMN_REAL : COLUMN_REPEATED, position, ""};
    (void)snprintf(column.label, sizeof column.label, source == position ? "%d" : "(%d)", (int)source);
    return column;
}

/* The index of the `n`th of `shown` things, which stand for `count`. -1 for the middle one, if some are left out. */
static int64_t nth_shown(int n, int shown, int64_t count) {
    if (count == shown || n < shown / 2) return n;
    return n == shown / 2 ? -1 : count - (shown - n);
}

static void add_columns(struct picture *picture, const struct geometry *geometry, int64_t windows) {
    const struct axis *axis = picture->axis;
    int64_t size = geometry->transposed ? axis->output : axis->input;
    int64_t count = max64(axis->before + size + max64(0, axis->after), (windows - 1) * axis->stride + axis_span(axis));
    picture->label_width =
        (int)strlen(phrase(geometry->border == BORDER_ZEROS ? "%" PRId64 : "(%" PRId64 ")", size - 1).text);
    int most = (int)min64(MAX_COLUMNS, PICTURE_WIDTH / (picture->label_width + 1) | 1);
    picture->column_count = (int)min64(count, most);
    for (int n = 0; n < picture->column_count; n++) {
        int64_t index = nth_shown(n, picture->column_count, count);
        picture->columns[n] =
            index < 0 ? (struct column){COLUMN_ELIDED, 0, "..."} : column_at(geometry, axis, index - axis->before);
    }
}

struct picture make_picture(const struct geometry *geometry, int index) {
    const struct axis *axis = &geometry->axes[index];
    int64_t windows = geometry->transposed ? axis->input : axis->output;
    struct picture picture = {.axis = axis,
                              .row_noun = geometry->transposed ? "input" : "output",
                              .column_noun = geometry->transposed ? "output" : "input",
                              .row_count = (int)min64(windows, MAX_ROWS)};
    for (int n = 0; n < picture.row_count; n++) picture.rows[n] = nth_shown(n, picture.row_count, windows);
    add_columns(&picture, geometry, windows);
    return picture;
}

bool has_tap(const struct picture *picture, int row, int column) {
    const struct axis *axis = picture->axis;
    int64_t offset = picture->columns[column].position + axis->before - picture->rows[row] * axis->stride;
    return picture->rows[row] >= 0 && picture->columns[column].kind != COLUMN_ELIDED && offset >= 0 &&
           offset < axis_span(axis) && offset % axis->dilation == 0;
}

struct phrase picture_legend(const struct picture *picture) {
    static const char *const meanings[] = {[COLUMN_PADDING] = "p is padding",
                                           [COLUMN_REPEATED] = "(n) is padding that repeats input n",
                                           [COLUMN_OVERHANG] = "- is past the padding, and is left out",
                                           [COLUMN_CROPPED] = "x is cropped"};
    struct phrase legend = {""};
    for (enum column_kind kind = COLUMN_PADDING; kind <= COLUMN_CROPPED; kind++) {
        bool is_shown = false;
        for (int n = 0; n < picture->column_count; n++) is_shown |= picture->columns[n].kind == kind;
        if (is_shown) phrase_append(&legend, "%s%s", legend.text[0] ? "; " : "", meanings[kind]);
    }
    return legend;
}
