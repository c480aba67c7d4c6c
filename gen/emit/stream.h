/* A stream's entry points, which keep its history around a kernel that knows nothing of it. */
#ifndef CONVGEN_EMIT_STREAM_H
#define CONVGEN_EMIT_STREAM_H

#include "emit/unit.h"

struct text emit_stream(const struct unit *unit);

#endif
