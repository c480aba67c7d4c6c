#include "emit/template.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* `hole` points at the dollar sign. */
static const char *value_of(const char *hole, const struct hole *holes) {
    size_t length = strcspn(hole + 2, "}");
    while (holes->name && (strlen(holes->name) != length || strncmp(holes->name, hole + 2, length) != 0)) holes++;
    assert(holes->name && "a template has a hole that nothing fills");
    return holes->name ? holes->value : "";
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
    for (const char *hole = strstr(start, "${"); hole && hole < end; hole = strstr(start, "${")) {
        text_add_bytes(out, start, (size_t)(hole - start));
        text_add(out, value_of(hole, holes));
        start = hole + strcspn(hole, "}") + 1;
    }
    text_add_bytes(out, start, (size_t)(end - start));
    text_add(out, "\n");
}

void fill_template(struct text *out, const char *skeleton, const struct hole *holes) {
    while (*skeleton) {
        const char *start = skeleton + strspn(skeleton, " "), *end = skeleton + strcspn(skeleton, "\n");
        if (start == end)
            add_blank_line(out);
        else if (strncmp(start, "${", 2) == 0 && strchr(start, '}') == end - 1)
            add_lines(out, (int)(start - skeleton), value_of(start, holes));
        else
            fill_line(out, skeleton, end, holes);
        skeleton = end + (*end == '\n');
    }
}

void fill_with_numbers(struct text *out, const char *skeleton, const struct hole *holes,
                       const struct number_hole *numbers) {
    enum { MOST_HOLES = 64, LONGEST_NUMBER = 24 };
    struct hole all[MOST_HOLES + 1] = {{0}};
    char digits[MOST_HOLES][LONGEST_NUMBER];
    int count = 0;
    for (; holes->name && count < MOST_HOLES; holes++) all[count++] = *holes;
    for (; numbers->name && count < MOST_HOLES; numbers++, count++) {
        (void)snprintf(digits[count], LONGEST_NUMBER, "%" PRId64, numbers->value);
        all[count] = (struct hole){numbers->name, digits[count]};
    }
    fill_template(out, skeleton, all);
}
