/* The epilogue of a float kernel, which a direct tile and Winograd's output transform both end with. */
#ifndef CONVGEN_KERNEL_WRITE_EPILOGUE_H
#define CONVGEN_KERNEL_WRITE_EPILOGUE_H

#include "cwriter/vector_expr.h"

/* The epilogue's head, for a kernel that accumulates. Its tail is the unit's activation. */
void emit_accumulation(struct function *function, int to, int sum, int addend);

#endif
