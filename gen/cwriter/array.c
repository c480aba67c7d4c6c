#include "cwriter/array.h"

#include "base/arith.h"
#include "cwriter/fill.h"
#include "templates.h"

#include <inttypes.h>
#include <string.h>

struct text initialisers(const void *values, enum type type, int64_t count) {
    struct text out = {0};
    size_t line_start = 0;
    for (int64_t i = 0; i < count && !out.failed; i++) {
        double number = element_at(values, type, i);
        struct phrase value = type == TYPE_FLOAT32 ? float_literal((float)number) : phrase("%" PRId32, (int32_t)number);
        bool fits = INDENT + out.length - line_start + strlen(value.text) + 2 <= LINE_WIDTH;
        if (i > 0) text_add(&out, fits ? " " : "\n");
        if (!fits) line_start = out.length;
        text_add(&out, value.text);
        text_add(&out, ",");
    }
    return out;
}

void emit_array(struct text *out, const char *name, const void *values, enum type type, int64_t count) {
    struct text lines = initialisers(values, type, count);
    const struct hole holes[] = {{"name", .string = name},
                                 {"type", .string = type_in_c(type)},
                                 {"count", .number = count},
                                 {"values", .text = &lines},
                                 {0}};
    fill_template(out, template_array, holes);
    text_add(out, "\n");
}

void emit_placement(struct text *out, const struct unit *unit) {
    const struct hole holes[] = {{"alignment", .number = aligns_buffers(unit->machine.cpu) ? CACHE_LINE : 4}, {0}};
    fill_unit(unit, out, template_placement, holes);
}

bool check_baked_size(int64_t bytes, const char *remedy, convgen_error *error) {
    return bytes <= MAX_BAKED_BYTES ||
           REFUSE(error, "the packed weights have %d MB, and at most %d MB can be baked into C; %s",
                  (int)min64(ceil_div(bytes, 1 << 20), INT32_MAX), MAX_BAKED_BYTES >> 20, remedy);
}
