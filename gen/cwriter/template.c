#include "cwriter/template.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

/* The first hole from this entry on, or NULL. */
static const struct hole *first_hole(const struct hole *entry) {
    while (entry && !entry->name) entry = entry->more;
    return entry;
}

/* `mark` points at the dollar sign. */
static const char *value_of(const char *mark, const struct hole *holes, struct phrase *digits) {
    size_t length = strcspn(mark + 2, "}");
    for (const struct hole *hole = first_hole(holes); hole; hole = first_hole(hole + 1)) {
        if (strncmp(hole->name, mark + 2, length) != 0 || hole->name[length] != '\0') continue;
        if (hole->string) return hole->string;
        if (hole->text) return text_string(hole->text);
        *digits = phrase("%" PRId64, hole->number);
        return digits->text;
    }
    assert(!"a template has a hole that nothing fills");
    return "";
}

static void add_blank_line(struct text *out) {
    const char *end = text_string(out) + out->length;
    if (out->length >= 2 && end[-2] != '\n' && end[-2] != '{') text_add(out, "\n");
}

static void add_lines(struct text *out, int indent, const char *lines) {
    while (*lines) {
        size_t length = strcspn(lines, "\n");
        if (length > 0) text_indent(out, indent);
        text_add_bytes(out, lines, length);
        text_add(out, "\n");
        lines += length + (lines[length] == '\n');
    }
}

static void fill_line(struct text *out, const char *start, const char *end, const struct hole *holes) {
    struct phrase digits;
    for (const char *hole = strstr(start, "${"); hole && hole < end; hole = strstr(start, "${")) {
        text_add_bytes(out, start, (size_t)(hole - start));
        text_add(out, value_of(hole, holes, &digits));
        start = hole + strcspn(hole, "}") + 1;
    }
    text_add_bytes(out, start, (size_t)(end - start));
    text_add(out, "\n");
}

void fill_template(struct text *out, const char *skeleton, const struct hole *holes) {
    struct phrase digits;
    while (*skeleton) {
        const char *start = skeleton + strspn(skeleton, " "), *end = skeleton + strcspn(skeleton, "\n");
        if (start == end)
            add_blank_line(out);
        else if (strncmp(start, "${", 2) == 0 && strchr(start, '}') == end - 1)
            add_lines(out, (int)(start - skeleton), value_of(start, holes, &digits));
        else
            fill_line(out, skeleton, end, holes);
        skeleton = end + (*end == '\n');
    }
    for (const struct hole *hole = first_hole(holes); hole; hole = first_hole(hole + 1)) {
        if (!hole->text) continue;
        out->failed |= hole->text->failed;
        text_free(hole->text);
    }
}
