#include "cwriter/loop.h"

#include "cwriter/unit.h"

#include <inttypes.h>

struct loop loop_over(struct function *function, const char *index, int64_t count) {
    struct loop loop = {.function = function, .count = count, .trip = -1};
    bool unrolls = function->schedule && function->schedule->loopless;
    if (count > 1 && !unrolls) loop.index = index;
    return loop;
}

struct loop loop_until(struct function *function, const char *index, const char *bound) {
    return (struct loop){.function = function, .index = index, .bound = bound, .trip = -1};
}

struct loop loop_over_taps(struct function *function, const struct cursor *cursor, int level) {
    enum role role = function->schedule->outer[level]->role;
    if (cursor->taps[level] != VARIES) return loop_over(function, role_name(role), cursor->taps[level]);
    return loop_until(function, role_name(role), parameter_name(PARAMETER_TAPS + (enum parameter)role));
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

void begin_share(struct function *function, int64_t reach) {
    struct phrase end = reach ? phrase("done + (int64_t)parts * %" PRId64, reach) : phrase("done");
    open_scope(function, phrase("if (first <= %s && done < last)", end.text).text);
}

void end_share(struct function *function, int64_t work, const char *factors) {
    close_scope(function);
    line(function, "done += (int64_t)parts * %" PRId64 "%s;", work, factors);
}
