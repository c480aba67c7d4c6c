/* The names that an instruction set's headers take, beyond those that no kernel may have. */
#ifndef CONVGEN_TARGET_HEADERS_H
#define CONVGEN_TARGET_HEADERS_H

#include "target/isa.h"

/* Refuses a name that the generated file's own includes would declare. */
bool check_name(const char *name, const struct isa *isa, convgen_error *error);
bool check_cuda_name(const char *name, convgen_error *error);

#endif
