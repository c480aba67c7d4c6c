/* The weights in the generated file: a function that packs them, or the packed array itself. */
#ifndef CONVGEN_KERNEL_WEIGHTS_H
#define CONVGEN_KERNEL_WEIGHTS_H

#include "cwriter/array.h"
#include "kernel/callee.h"

/* The statements of `_pack` that copy from `weights` and `bias` to `panels`. */
struct text emit_pack_loops(const struct unit *unit);

/* What those statements call if the layer is computed by patches. */
void emit_filter_functions(struct text *out, const struct unit *unit);

/* And if it has integers. */
void emit_panel_functions(struct text *out, const struct unit *unit);

/* The definition of the baked weights. */
void emit_baked(struct text *out, const struct unit *unit);

#endif
