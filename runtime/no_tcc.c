/* Stands in for tcc.c where libtcc is not linked. */
#include "module.h"

const bool has_libtcc = false;

bool compile_with_tcc(const struct text *code, struct module *module, convgen_error *error) {
    (void)code;
    (void)module;
    return REFUSE(error, "this build of convgen has no libtcc; use the cc compiler, or build it with libtcc");
}
