/* Large constants as string literals, which take a third of the text that numbers do and compile ten times as fast. */
#ifndef CONVGEN_CWRITER_LITERALS_H
#define CONVGEN_CWRITER_LITERALS_H

#include "base/tensor.h"
#include "cwriter/unit.h"

/* Smaller constants stay numbers that can be read. So do all on small CPUs, whose compilers and bytes vary more. */
bool needs_literals(const struct unit *unit, int64_t bytes);

struct literal_object {
    const char *name;
    struct phrase declaration; /* of what the bytes are, with the name `values` */
    const void *bytes;
    int64_t count;
};

/* The code around it can use the name as if it had been declared in that way. */
void emit_literals(struct text *out, const struct unit *unit, const struct literal_object *object);

/* An array that lies with the weights, in whichever form suits its size. */
void emit_baked_array(struct text *out, const struct unit *unit, const char *name, const struct tensor *tensor);

#endif
