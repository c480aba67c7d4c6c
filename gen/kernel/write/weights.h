/* The weights in the generated file: a function that packs them, or the packed array itself. */
#ifndef CONVGEN_KERNEL_WRITE_WEIGHTS_H
#define CONVGEN_KERNEL_WRITE_WEIGHTS_H

#include "cwriter/array.h"
#include "kernel/write/callee.h"

/* The definition of `_pack`; or for a unit that is given its panels, of a static function that fills those. */
void emit_pack(struct text *out, const struct unit *unit);

/* What that calls if the layer is computed by patches. */
void emit_filter_functions(struct text *out, const struct unit *unit);

/* And if it has integers. */
void emit_panel_functions(struct text *out, const struct unit *unit);

/* The definition of the baked weights. */
void emit_baked(struct text *out, const struct unit *unit);

#endif
