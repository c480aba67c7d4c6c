#include "cwriter/loop.h"

#include "cwriter/unit.h"

#include <inttypes.h>

struct loop loop_over(struct function *function, const char *index, int64_t count) {
    struct loop loop = {.function = function, .count = count, .trip = -1};
    if (count > 1 && !function->unit->is_loopless) loop.index = index;
    return loop;
}

struct loop loop_until(struct function *function, const char *index, const char *bound) {
    return (struct loop){.function = function, .index = index, .bound = bound, .trip = -1};
}

bool next_trip(struct loop *loop) {
    loop->trip++;
    if (!loop->index) return loop->trip < loop->count && !unit_failed(loop->function->unit);
    if (loop->trip == 0)
        open_loop(loop->function, loop->index,
                  loop->bound ? phrase("%s", loop->bound) : phrase("%" PRId64, loop->count));
    else
        close_loop(loop->function);
    return loop->trip == 0;
}

struct address advanced(struct address address, const struct loop *loop, int64_t stride) {
    address = moved(address, loop->start.trips * stride);
    if (loop->start.index) address = indexed(address, loop->start.index, loop->start.step * stride);
    return loop->index ? indexed(address, loop->index, stride) : moved(address, loop->trip * stride);
}
