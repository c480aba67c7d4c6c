#include "cwriter/address.h"

#include "base/spelling.h"

#include <assert.h>
#include <inttypes.h>

static const char *const parameter_names[PARAMETER_COUNT] = {
    "input",  "weights", "bias", "output",  "stage",         "destination",   "ahead",       "divisor",
    "images", "planes",  "rows", "columns", "image_sources", "plane_sources", "row_sources", "column_sources",
};

const char *parameter_name(enum parameter parameter) {
    return parameter_names[parameter];
}

struct phrase parameter_type(enum parameter parameter, enum type type) {
    if (parameter >= PARAMETER_SOURCES) return phrase("const ptrdiff_t *");
    if (parameter >= PARAMETER_DIVISOR) return phrase("ptrdiff_t ");
    if (parameter >= PARAMETER_DESTINATION) return phrase("const %s *", type_in_c(type));
    return phrase("%s%s *restrict ", parameter >= PARAMETER_OUTPUT ? "" : "const ", type_in_c(type));
}

struct address address_at(const char *base) {
    return (struct address){.base = base};
}

struct address renamed(struct address address, const char *base) {
    return (struct address){
        .base = base, .offset = address.offset, .type = address.type, .zero_point = address.zero_point};
}

struct address moved(struct address address, int64_t offset) {
    address.offset += offset;
    return address;
}

struct address indexed(struct address address, const char *index, int64_t stride) {
    if (stride == 0) return address;
    assert(address.term_count < MAX_TERMS);
    address.terms[address.term_count].index = index;
    address.terms[address.term_count++].stride = stride;
    return address;
}

static struct phrase plus_term(const struct phrase *sum, int64_t sign, const char *term) {
    if (!sum->text[0]) return JOINED(sign < 0 ? "-" : "", term);
    return JOINED(sum->text, sign < 0 ? " - " : " + ", term);
}

struct phrase address_phrase(const struct address *address) {
    struct phrase sum = JOINED(address->base ? address->base : "");
    if (address->offset != 0 || (!address->base && address->term_count == 0))
        sum = plus_term(&sum, address->offset, numeral(imaxabs(address->offset)).text);
    for (int i = 0; i < address->term_count; i++) {
        const char *index = address->terms[i].index;
        int64_t stride = address->terms[i].stride;
        sum = plus_term(&sum, stride,
                        imaxabs(stride) == 1 ? index : JOINED(index, " * ", numeral(imaxabs(stride)).text).text);
    }
    return sum;
}

struct cursor inside(const struct cursor *caller) {
    struct cursor cursor = *caller;
    for (enum parameter parameter = 0; parameter < PARAMETER_COUNT; parameter++) {
        cursor.at[parameter] = renamed(caller->at[parameter], parameter_name(parameter));
        cursor.at[parameter].offset = 0;
        cursor.at[parameter].origin = caller->at[parameter].origin + caller->at[parameter].offset;
    }
    return cursor;
}

struct cursor first_cursor(const struct schedule *schedule) {
    const struct geometry *geometry = schedule->geometry;
    const struct quantization *types = &geometry->quantization;
    const struct packing *packing = &schedule->packing;
    struct cursor cursor = {.divisor = 1};
    cursor.at[PARAMETER_INPUT] = (struct address){.type = types->input.type, .zero_point = input_zero_point(geometry)};
    cursor.at[PARAMETER_WEIGHTS] = (struct address){.type = packing->type,
                                                    .zero_point = packing->zero_point,
                                                    .origin = packing->first_panel * 4 / type_bytes(packing->type)};
    cursor.at[PARAMETER_BIAS] = (struct address){.type = bias_type(types)};
    cursor.at[PARAMETER_OUTPUT] = (struct address){.type = types->output.type};
    cursor.at[PARAMETER_STAGE] =
        (struct address){.type = schedule->input.type, .zero_point = schedule->input.zero_point};
    return inside(&cursor);
}
