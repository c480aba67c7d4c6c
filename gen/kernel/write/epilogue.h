/* The epilogue of a float kernel, which a direct tile and Winograd's output transform both end with. */
#ifndef CONVGEN_KERNEL_WRITE_EPILOGUE_H
#define CONVGEN_KERNEL_WRITE_EPILOGUE_H

#include "cwriter/vector_expr.h"

/* Whether a kernel can end with it. A tile has registers to spare only for an addend, and for the last activation. */
bool fits_epilogue(const struct expr *epilogue);

/* All of it but the last activation, for a kernel that accumulates. */
void emit_accumulation(struct function *function, int to, int sum, int addend);

#endif
