/* A page of SVG that grows downwards, line by line. */
#ifndef CONVGEN_TOOLS_REPORT_SVG_H
#define CONVGEN_TOOLS_REPORT_SVG_H

#include "base/text.h"

/* In pixels, of the one monospaced font. */
enum { SVG_MARGIN = 16, SVG_LETTER = 8, SVG_LINE = 20 };

struct svg {
    struct text body;
    int top, width; /* of the next line, and of all so far */
};

/* These draw on the current line, `left` of the margin. `kind` is a class of the style sheet. */
void svg_label(struct svg *svg, int left, const char *text, int length);
void svg_box(struct svg *svg, int left, int width, const char *kind);

/* From the current line down. A viewer shows the title, unless that is empty, to one who points at the area. */
struct svg_area {
    int left, top, width, height;
};

void svg_area(struct svg *svg, struct svg_area area, const char *kind, const char *title);

/* Takes the text, and moves down past it. */
void svg_lines(struct svg *svg, struct text *lines);

struct text finish_svg(struct svg *svg);

#endif
