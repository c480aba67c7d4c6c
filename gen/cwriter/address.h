/* Addresses in the generated code: a pointer, plus a constant, plus a multiple of each loop index around it. */
#ifndef CONVGEN_CWRITER_ADDRESS_H
#define CONVGEN_CWRITER_ADDRESS_H

#include "base/error.h"
#include "base/type.h"

enum { MAX_INDICES = 12 };

/* `base + index * stride + ... + offset`. Without a base it is an integer. */
struct address {
    const char *base;
    int64_t offset;
    int64_t origin; /* where `base` points in the packed weights; meaningful only in code without loops */
    enum type type;
    int32_t zero_point; /* what a load takes off each element */
    int term_count;
    struct {
        const char *index;
        int64_t stride;
    } terms[MAX_INDICES];
};

struct address address_at(const char *base);

/* The same address, now that `base` names all of it but the offset. */
struct address renamed(struct address address, const char *base);
struct address moved(struct address address, int64_t offset);
struct address indexed(struct address address, const char *index, int64_t stride);
struct phrase address_phrase(const struct address *address);

#endif
