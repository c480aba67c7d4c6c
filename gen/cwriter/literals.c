/* C99 guarantees strings of only 4095 characters, so an object is a struct of many. C++ wants room for each one's
 * terminating zero. So each string is cut where the bytes have a zero of their own, which the terminator supplies. */
#include "cwriter/literals.h"

#include "base/arith.h"
#include "cwriter/array.h"
#include "cwriter/fill.h"
#include "templates.h"

#include <inttypes.h>

enum { LEAST_BYTES = 64 << 10, LONGEST_STRING = 4095, LINE_BYTES = 512, MOST_MEMBERS = 1000, MEMBERS_PER_LINE = 8 };

bool needs_literals(const struct unit *unit, int64_t bytes) {
    return bytes >= LEAST_BYTES && !unit->machine.cpu->is_small;
}

static bool is_octal_digit(unsigned char byte) {
    return byte >= '0' && byte <= '7';
}

/* Gives the end. A question mark could start a trigraph. */
static char *escape(char *to, unsigned char byte, bool precedes_digit) {
    bool is_printable = byte >= ' ' && byte <= '~';
    if (!is_printable || byte == '"' || byte == '\\' || byte == '?') *to++ = '\\';
    if (is_printable) {
        *to++ = (char)byte;
        return to;
    }
    for (int shift = 6; shift >= 0; shift -= 3)
        if (byte >> shift || precedes_digit || shift == 0) *to++ = (char)('0' + (byte >> shift & 7));
    return to;
}

static void print_string(struct text *out, const unsigned char *bytes, int64_t count) {
    char line[4 * LINE_BYTES + 4];
    int64_t at = 0;
    do {
        char *to = line;
        *to++ = '"';
        for (int64_t end = min64(count, at + LINE_BYTES); at < end; at++)
            to = escape(to, bytes[at], at + 1 < end && is_octal_digit(bytes[at + 1]));
        *to++ = '"';
        if (at == count) *to++ = ',';
        *to++ = '\n';
        text_add_bytes(out, line, (size_t)(to - line));
    } while (at < count);
}

/* Gives the size of the member. Bytes without any zero have to be a list of numbers. */
static int64_t print_member(struct text *out, const unsigned char *bytes, int64_t left) {
    int64_t length = min64(left, LONGEST_STRING);
    while (length >= 0 && length < left && bytes[length] != 0) length--;
    if (length >= 0) {
        print_string(out, bytes, length);
        return length + 1;
    }
    struct text numbers = initialisers(bytes, TYPE_UINT8, LONGEST_STRING);
    text_add(out, "{");
    text_take(out, &numbers);
    text_add(out, "},\n");
    return LONGEST_STRING;
}

/* A struct may have only so many members, too. Gives the bytes that it holds. */
static int64_t print_struct(struct text *members, struct text *strings, const unsigned char *bytes, int64_t left) {
    int64_t done = 0;
    text_add(members, "struct {");
    text_add(strings, "{\n");
    for (int i = 0; i < MOST_MEMBERS && done < left; i++) {
        int64_t size = print_member(strings, bytes + done, left - done);
        const char *lead = i % MEMBERS_PER_LINE ? ", " : i ? ";\n    unsigned char " : "\n    unsigned char ";
        text_printf(members, "%ss%d[%" PRId64 "]", lead, i, size);
        done += size;
    }
    text_add(strings, "},\n");
    return done;
}

void emit_literals(struct text *out, const struct unit *unit, const struct literal_object *object) {
    struct text members = {0}, strings = {0}, placement = {0};
    int64_t done = 0;
    for (int part = 0; done < object->count; part++) {
        done += print_struct(&members, &strings, (const unsigned char *)object->bytes + done, object->count - done);
        text_printf(&members, ";\n} part%d;\n", part);
    }
    emit_placement(&placement, unit);
    const struct hole holes[] = {{"object", .string = object->name},
                                 {"declaration", .string = object->declaration.text},
                                 {"byte_order", .number = __BYTE_ORDER__},
                                 {"placement", .text = &placement},
                                 {"members", .text = &members},
                                 {"strings", .text = &strings},
                                 {0}};
    fill_unit(unit, out, template_literals, holes);
}

void emit_baked_array(struct text *out, const struct unit *unit, const char *name, const struct tensor *tensor) {
    int64_t count = shape_count(&tensor->shape), bytes = count * type_bytes(tensor->type);
    if (needs_literals(unit, bytes)) {
        struct phrase declaration = phrase("%s values[%" PRId64 "]", type_in_c(tensor->type), count);
        emit_literals(out, unit, &(struct literal_object){name, declaration, tensor->values, bytes});
        text_add(out, "\n");
    } else {
        emit_placement(out, unit);
        emit_array(out, name, tensor->values, tensor->type, count);
    }
}
