/* The first and last windows along an axis, as a grid that can be printed or drawn. */
#ifndef CONVGEN_TOOLS_EXPLAIN_PICTURE_H
#define CONVGEN_TOOLS_EXPLAIN_PICTURE_H

#include "graph/geometry.h"

enum { MAX_COLUMNS = 25, MAX_ROWS = 5 };

enum column_kind {
    COLUMN_REAL,
    COLUMN_PADDING,
    COLUMN_REPEATED, /* padding that holds an input */
    COLUMN_OVERHANG, /* past the padding, where ceil_mode lets a window hang */
    COLUMN_CROPPED,
    COLUMN_ELIDED,
};

struct column {
    enum column_kind kind;
    int64_t position, length; /* the latter is 1, unless it is elided */
    char label[16];
};

/* A row is a window, and a column is a place that it may touch. */
struct picture {
    const struct axis *axis;
    const char *row_noun, *column_noun;
    int row_count, column_count, label_width;
    int64_t rows[MAX_ROWS]; /* -1 where some are left out */
    struct column columns[MAX_COLUMNS];
};

struct picture make_picture(const struct geometry *geometry, int index);
bool has_tap(const struct picture *picture, int row, int column);

/* What its marks mean, starting with `tap`. */
struct phrase picture_legend(const struct picture *picture, const char *tap);

#endif
