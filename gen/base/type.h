/* The types of the elements of arrays. */
#ifndef CONVGEN_BASE_TYPE_H
#define CONVGEN_BASE_TYPE_H

#include <stdint.h>

enum type { TYPE_FLOAT32, TYPE_INT8, TYPE_UINT8, TYPE_INT16, TYPE_INT32, TYPE_COUNT };

/* As NumPy spells it, and as C does. */
const char *type_name(enum type type);
const char *type_in_c(enum type type);

int type_bytes(enum type type);

/* The range of an integer type. */
int32_t type_least(enum type type);
int32_t type_most(enum type type);

/* A double holds every value of every type. One that is stored must fit. */
double element_at(const void *values, enum type type, int64_t index);
void set_element(void *values, enum type type, int64_t index, double value);

/* How a file stores an element: 'f' for floats, 'b' for bfloat16, 'i' and 'u' for integers. */
struct stored_type {
    char kind;
    int bytes;
};

double stored_value(struct stored_type stored, uint64_t bits);

#endif
