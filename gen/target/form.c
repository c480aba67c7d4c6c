#include "target/form.h"

#include <inttypes.h>
#include <string.h>

static void print_address(struct text *out, const char *pointer, int64_t offset) {
    text_add(out, JOINED(pointer, offset < 0 ? " - " : " + ", numeral(imaxabs(offset)).text).text);
}

/* A lane that is left out becomes 0 when the zero point is taken off. */
static void print_lane_element(const struct printer *printer, const struct instruction *load, int lane) {
    int64_t offset = load->offset + lane_index(load, lane);
    if (printer->cast) text_add(printer->out, printer->cast);
    text_add(printer->out,
             has_lane(load->mask, lane) ? element_phrase(load->pointer, offset).text : numeral(load->zero_point).text);
}

static uint32_t byte_mask(uint32_t mask, int lanes) {
    uint32_t bytes = 0;
    for (int byte = 0; byte < MAX_LANES; byte++) bytes |= (uint32_t)has_lane(mask, byte * lanes / MAX_LANES) << byte;
    return bytes;
}

static void print_lanes(const struct printer *printer, const struct instruction *instruction, char letter) {
    for (int lane = 0; lane < printer->mode->lanes; lane++) {
        if (lane > 0) text_add(printer->out, ", ");
        if (letter == 'V') text_add(printer->out, float_literal(instruction->values[lane]).text);
        if (letter == 'i') text_add(printer->out, numeral(instruction->indices[lane]).text);
        if (letter == 'L') print_lane_element(printer, instruction, lane);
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
    case 'P': text_add(out, JOINED(instruction->pointer, ", ", numeral(instruction->offset).text).text); break;
    case 'Q':
        text_add(out, JOINED(instruction->source.pointer, ", ", numeral(instruction->source.offset).text).text);
        break;
    case 'q': print_address(out, instruction->source.pointer, instruction->source.offset); break;
    case 'e': text_add(out, element_phrase(instruction->pointer, instruction->offset).text); break;
    case 'E':
        text_add(
            out,
            less_zero_point(element_phrase(instruction->pointer, instruction->offset), instruction->zero_point).text);
        break;
    case 'z': text_add(out, numeral(instruction->zero_point).text); break;
    case 'Z': text_add(out, numeral(2 * instruction->zero_point + 1).text); break;
    case 'j': text_add(out, numeral(instruction->indices[0]).text); break;
    case 'l': text_add(out, numeral(printer->register_index).text); break;
    case 'x': text_add(out, printer->block->intrinsics); break;
    case 'M': text_printf(out, "0x%04" PRIX32, byte_mask(instruction->mask, printer->mode->lanes)); break;
    case 'm': text_printf(out, "0x%0*" PRIX32, printer->mode->lanes / 4, instruction->mask); break;
    case 'v': text_add(out, float_literal(instruction->values[0]).text); break;
    case 'f': text_add(out, instruction->pointer); break;
    case 't': text_add(out, instruction->table); break;
    case 'C': text_add(out, numeral(instruction->count).text); break;
    case 'n': text_add(out, printer->block->prefix); break;
    case 'N': text_add(out, printer->block->macro_prefix); break;
    case 'i':
    case 'k':
    case 'L':
    case 'V': print_lanes(printer, instruction, letter); break;
    default: print_address(out, instruction->pointer, instruction->offset + (letter - '0') * instruction->stride);
    }
}

void print_form(const struct printer *printer, const struct instruction *instruction, const char *form) {
    if (!form && !is_hint(instruction->opcode)) cannot_print(printer->block, instruction);
    if (!form) return;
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

void print_store_by_lanes(const struct printer *printer, const struct instruction *store, const char *whole) {
    struct block deeper = *printer->block;
    struct printer inside = *printer;
    struct instruction spill = *store, element = *store;
    deeper.indent += 4;
    inside.block = &deeper;
    spill.pointer = "lanes";
    spill.offset = 0;
    print_form(printer, store, phrase("{\n    %s lanes[%d];", type_in_c(store->type), printer->mode->lanes).text);
    print_form(&inside, &spill, whole);
    for (int lane = 0; lane < store->count; lane++, element.offset += store->stride)
        print_form(&inside, &element, phrase("$e = lanes[%d];", lane).text);
    print_form(printer, store, "}");
}

void print_plain_copy(const struct printer *printer, const struct instruction *copy) {
    bool loops = copy->count > 1;
    struct phrase form = loops
                             ? phrase("for (int l = 0; l < %d; l++) $f[%" PRId64 " + l] = ", copy->count, copy->offset)
                             : phrase("$e = ");
    struct phrase lane = !loops              ? phrase("%s", "")
                         : copy->stride == 1 ? phrase(" + l")
                                             : phrase(" + l * %" PRId64, copy->stride);
    if (copy->opcode == V_FILL) {
        phrase_append(&form, "$j;");
    } else {
        struct phrase source = phrase("%s[%" PRId64 "%s]", copy->source.pointer, copy->source.offset, lane.text);
        phrase_append(&form, "(%s)%s;", type_in_c(copy->type), less_zero_point(source, copy->zero_point).text);
    }
    print_form(printer, copy, form.text);
}
