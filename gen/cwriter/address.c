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

struct place place_at(const char *base) {
    return (struct place){.base = base};
}

struct place renamed(struct place place, const char *base) {
    return (struct place){.base = base, .offset = place.offset, .type = place.type, .zero_point = place.zero_point};
}

struct place moved(struct place place, int64_t offset) {
    place.offset += offset;
    return place;
}

struct place indexed(struct place place, const char *index, int64_t stride) {
    if (stride == 0) return place;
    assert(place.term_count < MAX_TERMS);
    place.terms[place.term_count].index = index;
    place.terms[place.term_count++].stride = stride;
    return place;
}

static struct phrase plus_term(const struct phrase *sum, int64_t sign, const char *term) {
    if (!sum->text[0]) return JOINED(sign < 0 ? "-" : "", term);
    return JOINED(sum->text, sign < 0 ? " - " : " + ", term);
}

struct phrase place_phrase(const struct place *place) {
    struct phrase sum = JOINED(place->base ? place->base : "");
    if (place->offset != 0 || (!place->base && place->term_count == 0))
        sum = plus_term(&sum, place->offset, numeral(imaxabs(place->offset)).text);
    for (int i = 0; i < place->term_count; i++) {
        const char *index = place->terms[i].index;
        int64_t stride = place->terms[i].stride;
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
    cursor.at[PARAMETER_INPUT] = (struct place){.type = types->input.type, .zero_point = input_zero_point(geometry)};
    cursor.at[PARAMETER_WEIGHTS] = (struct place){.type = packing->type,
                                                  .zero_point = packing->zero_point,
                                                  .origin = packing->first_panel * 4 / type_bytes(packing->type)};
    cursor.at[PARAMETER_BIAS] = (struct place){.type = bias_type(types)};
    cursor.at[PARAMETER_OUTPUT] = (struct place){.type = types->output.type};
    cursor.at[PARAMETER_STAGE] = (struct place){.type = schedule->input.type, .zero_point = schedule->input.zero_point};
    return inside(&cursor);
}
