#include "cwriter/address.h"

#include "base/format.h"

#include <assert.h>
#include <inttypes.h>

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
    assert(address.term_count < MAX_INDICES);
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
