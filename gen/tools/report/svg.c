#include "tools/report/svg.h"

#include "base/arith.h"

#include <string.h>

static const char style[] =
    "text { font: 13px monospace; fill: #1f2328; white-space: pre }\n"
    "rect { fill: none; stroke: #d0d7de }\n"
    ".page { fill: white; stroke: none }\n"
    ".real { fill: #ddf4ff } .outside { fill: #fff1e5 } .unused { fill: #d0d7de }\n"
    ".tap { fill: #0969da } .outside-tap { fill: #fb8f44 }\n"
    ".lines { fill: #aceebb } .buffer { stroke: #57606a; fill-opacity: 0.8 } .peak { stroke: #cf222e }\n";

static void add_escaped(struct text *out, const char *text, int length) {
    for (int i = 0; i < length; i++) {
        if (strchr("<>&\"", text[i]))
            text_printf(out, "&#%d;", text[i]);
        else
            text_add_bytes(out, &text[i], 1);
    }
}

void svg_label(struct svg *svg, int left, const char *text, int length) {
    enum { BASELINE = 15 };
    int blanks = (int)min64((int64_t)strspn(text, " "), length);
    if (blanks == length) return;
    text_printf(&svg->body, "<text x=\"%d\" y=\"%d\">", SVG_MARGIN + left + blanks * SVG_LETTER,
                SVG_MARGIN + svg->top + BASELINE);
    add_escaped(&svg->body, text + blanks, length - blanks);
    text_add(&svg->body, "</text>\n");
    svg->width = (int)max64(svg->width, left + length * SVG_LETTER);
}

void svg_area(struct svg *svg, struct svg_area area, const char *kind, const char *title) {
    text_printf(&svg->body, "<rect class=\"%s\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"%s", kind,
                SVG_MARGIN + area.left, SVG_MARGIN + svg->top + area.top, area.width, area.height,
                *title ? "><title>" : "/>\n");
    add_escaped(&svg->body, title, (int)strlen(title));
    if (*title) text_add(&svg->body, "</title></rect>\n");
    svg->width = (int)max64(svg->width, area.left + area.width);
}

void svg_box(struct svg *svg, int left, int width, const char *kind) {
    svg_area(svg, (struct svg_area){left, 0, width, SVG_LINE}, kind, "");
}

void svg_lines(struct svg *svg, struct text *lines) {
    for (const char *line = text_string(lines); *line; svg->top += SVG_LINE) {
        size_t length = strcspn(line, "\n");
        svg_label(svg, 0, line, (int)length);
        line += length + (line[length] != 0);
    }
    svg->body.failed |= lines->failed;
    text_free(lines);
}

struct text finish_svg(struct svg *svg) {
    struct text out = {0};
    int width = svg->width + 2 * SVG_MARGIN, height = svg->top + 2 * SVG_MARGIN;
    text_printf(&out,
                "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" "
                "xml:space=\"preserve\">\n<style>\n%s</style>\n<rect class=\"page\" width=\"%d\" height=\"%d\"/>\n",
                width, height, width, height, style, width, height);
    text_take(&out, &svg->body);
    text_add(&out, "</svg>\n");
    return out;
}
