#include "cwriter/unit.h"

#include "base/words.h"

#include <stdlib.h>
#include <string.h>

struct phrase upper_case(const char *name) {
    struct phrase upper = phrase("%s", name);
    for (char *c = upper.text; *c; c++) *c = ascii_upper(*c);
    return upper;
}

struct unit begin_unit(struct machine machine, const char *prefix) {
    return (struct unit){
        .machine = machine, .mode = machine.isa->floats, .name = prefix, .macro_name = upper_case(prefix)};
}

struct phrase function_attributes(const struct unit *unit, bool is_tile) {
    if (!unit->machine.compiler->has_intrinsics || !unit->machine.isa->for_floats.attribute) return phrase("%s", "");
    return phrase("%s_%s ", unit->macro_name.text, is_tile ? "TILE" : "TARGET");
}

void print_list(struct text *out, int column, const char *head, struct text *items, const char *tail) {
    int margin = column + (int)strlen(head) + 1;
    text_printf(out, "%s(", head);
    column = margin;
    for (const char *item = text_string(items); *item;) {
        int length = (int)strcspn(item, "\n");
        if (column > margin && column + 2 + length + 1 + (int)strlen(tail) > LINE_WIDTH) {
            text_printf(out, ",\n%*s", margin, "");
            column = margin;
        } else if (column > margin) {
            text_add(out, ", ");
            column += 2;
        }
        text_add_bytes(out, item, (size_t)length);
        column += length;
        item += length + 1;
    }
    text_printf(out, ")%s", tail);
    out->failed |= items->failed;
    text_free(items);
}

void check_length(struct unit *unit, const struct text *text) {
    unit->too_long |= text->length > MAX_CODE_BYTES;
}

bool check_printed(const struct unit *unit, convgen_error *error) {
    return !unit->unprinted.is_found ||
           REFUSE(error, "the target %s cannot print the vector instruction %d; that is a bug in convgen",
                  unit->machine.isa->name, (int)unit->unprinted.opcode);
}

bool unit_failed(const struct unit *unit) {
    return unit->too_long || unit->functions.failed || unit->tables.failed || unit->pool.words.failed;
}

void free_unit(struct unit *unit) {
    free(unit->activation_code);
    pool_free(&unit->pool);
    text_free(&unit->tables);
    text_free(&unit->functions);
}
