#include "program/timeline.h"

struct timeline_nodes nodes_above(int steps, int step) {
    struct timeline_nodes nodes = {0};
    for (size_t node = (size_t)steps + (size_t)step; node > 0; node /= 2) nodes.at[nodes.count++] = node;
    return nodes;
}

struct timeline_nodes nodes_within(int steps, struct lifetime lifetime) {
    struct timeline_nodes nodes = {0};
    size_t start = (size_t)steps + (size_t)lifetime.first, end = (size_t)steps + (size_t)lifetime.last + 1;
    for (; start < end; start /= 2, end /= 2) {
        if (start % 2) nodes.at[nodes.count++] = start++;
        if (end % 2) nodes.at[nodes.count++] = --end;
    }
    return nodes;
}
