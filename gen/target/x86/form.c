#include "target/x86/form.h"

#include "templates.h"

#include <inttypes.h>
#include <string.h>

const struct target_macro x86_macros[] = {{"FMA", template_x86_fma}, {"RELOAD", template_x86_reload}, {0}};

static void print_address(struct text *out, const char *pointer, int64_t offset) {
    text_printf(out, "%s %c %" PRId64, pointer, offset < 0 ? '-' : '+', offset < 0 ? -offset : offset);
}

static void print_lanes(const struct printer *printer, const struct instruction *instruction, char letter) {
    for (int lane = 0; lane < printer->target->lanes; lane++) {
        if (lane > 0) text_add(printer->out, ", ");
        if (letter == 'V') text_add(printer->out, float_literal(instruction->values[lane]).text);
        if (letter == 'i') text_printf(printer->out, "%" PRId32, instruction->indices[lane]);
        if (letter == 'k') text_add(printer->out, has_lane(instruction->mask, lane) ? "-1" : "0");
    }
}

static void print_operand(const struct printer *printer, const struct instruction *instruction, char letter) {
    struct text *out = printer->out;
    const struct register_name *names = printer->block->names;
    switch (letter) {
    case 'd': text_add(out, names[instruction->to].text); break;
    case 'a': text_add(out, names[instruction->a].text); break;
    case 'b': text_add(out, names[instruction->b].text); break;
    case 'c': text_add(out, names[instruction->c].text); break;
    case 'p': print_address(out, instruction->pointer, instruction->offset); break;
    case 'e': text_printf(out, "%s[%" PRId64 "]", instruction->pointer, instruction->offset); break;
    case 'm': text_printf(out, "0x%0*" PRIX32, printer->target->lanes / 4, instruction->mask); break;
    case 'v': text_add(out, float_literal(instruction->values[0]).text); break;
    case 'f': text_add(out, instruction->pointer); break;
    case 'n': text_add(out, printer->block->prefix); break;
    case 'N': text_add(out, printer->block->macro_prefix); break;
    case 'i':
    case 'k':
    case 'V': print_lanes(printer, instruction, letter); break;
    default: print_address(out, instruction->pointer, instruction->offset + (letter - '0') * instruction->stride);
    }
}

void print_form(const struct printer *printer, const struct instruction *instruction, const char *form) {
    if (*form) text_indent(printer->out, printer->block->indent);
    while (*form) {
        size_t plain = strcspn(form, "$\n");
        text_add_bytes(printer->out, form, plain);
        form += plain;
        if (*form == '$') {
            print_operand(printer, instruction, form[1]);
            form += 2;
        } else if (*form == '\n') {
            text_add_bytes(printer->out, form++, 1);
            text_indent(printer->out, printer->block->indent);
        }
    }
    text_add(printer->out, "\n");
}

void print_store_by_lanes(const struct printer *printer, const struct instruction *store, const char *spill) {
    print_form(printer, store, phrase("{\n    float lanes[%d];\n    %s", printer->target->lanes, spill).text);
    struct instruction element = *store;
    for (int lane = 0; lane < store->count; lane++, element.offset += store->stride)
        print_form(printer, &element, phrase("    $e = lanes[%d];", lane).text);
    print_form(printer, store, "}");
}

int quad_permutation(const struct instruction *permute, int lanes) {
    int immediate = 0;
    for (int lane = 0; lane < lanes; lane++) {
        int within = permute->indices[lane % QUAD];
        if (within >= QUAD || permute->indices[lane] != lane - lane % QUAD + within) return -1;
        immediate |= within << 2 * (lane % QUAD);
    }
    return immediate;
}
