/* Searches for a smaller arena than the quick strategies give, and lets outputs overlap their inputs. Each buffer in
 * turn takes the lowest place that is free, and the search is over the order of their turns. */
#include "base/array.h"
#include "program/loads.h"
#include "program/passes.h"

enum { MOST_ROUNDS = 2000, MOST_WORK = 4000000 };

struct item {
    int buffer;
    int64_t bytes, start;
    int *rivals, rival_count; /* the items that are alive at the same time */
};

/* The starts that a rival rules out lie between these two. */
struct barrier {
    int64_t low, high;
};

struct tightener {
    struct program *program;
    struct item *items;
    int count;
    int *order, *trial;
    struct barrier *barriers;
    int64_t work;
    uint32_t dice;
};

enum { UNPLACED = -1 };

static bool list_items(struct tightener *t) {
    const struct buffer *buffers = t->program->buffers;
    for (int i = 0; i < t->program->buffer_count; i++)
        if (lies_in_arena(t->program, &buffers[i]))
            t->items[t->count++] = (struct item){i, .bytes = round_up(buffers[i].bytes, t->program->alignment)};
    for (struct item *item = t->items; item < t->items + t->count; item++) {
        for (int other = 0; other < t->count; other++) {
            const struct buffer *a = &buffers[item->buffer], *b = &buffers[t->items[other].buffer];
            if (a != b && a->first_step <= b->last_step && b->first_step <= a->last_step &&
                !APPEND(item->rivals, item->rival_count, other))
                return false;
        }
    }
    return true;
}

static struct barrier barrier_of(const struct tightener *t, const struct item *item, const struct item *rival) {
    struct overlap own = t->program->buffers[item->buffer].overlap, other = t->program->buffers[rival->buffer].overlap;
    return (struct barrier){rival->start - (own.input == rival->buffer ? min64(own.lead, item->bytes) : item->bytes),
                            rival->start +
                                (other.input == item->buffer ? min64(other.lead, rival->bytes) : rival->bytes)};
}

static int by_low(const void *a, const void *b) {
    const struct barrier *first = a, *second = b;
    return (first->low > second->low) - (first->low < second->low);
}

static int64_t lowest_start(struct tightener *t, const struct item *item) {
    int count = 0;
    int64_t start = 0;
    for (int i = 0; i < item->rival_count; i++)
        if (t->items[item->rivals[i]].start != UNPLACED)
            t->barriers[count++] = barrier_of(t, item, &t->items[item->rivals[i]]);
    qsort(t->barriers, (size_t)count, sizeof *t->barriers, by_low);
    for (int i = 0; i < count && t->barriers[i].low < start; i++) start = max64(start, t->barriers[i].high);
    t->work += 1 + item->rival_count;
    return start;
}

struct placing {
    int64_t size;
    int highest, highest_count; /* the first turn that reaches the size, and how many do */
};

static struct placing place_in_order(struct tightener *t, const int *order) {
    struct placing placing = {0};
    for (int i = 0; i < t->count; i++) t->items[i].start = UNPLACED;
    for (int turn = 0; turn < t->count; turn++) {
        struct item *item = &t->items[order[turn]];
        item->start = lowest_start(t, item);
        if (item->start + item->bytes > placing.size) placing = (struct placing){item->start + item->bytes, turn, 0};
        placing.highest_count += item->start + item->bytes == placing.size;
    }
    return placing;
}

/* The same numbers on every machine. */
static int roll(struct tightener *t, int sides) {
    t->dice = t->dice * 1664525 + 1013904223;
    return (int)((uint64_t)t->dice * (uint32_t)sides >> 32);
}

/* The highest item, or one of those that it rests on, gets another turn. */
static void vary_order(struct tightener *t, int highest) {
    int item = t->order[highest], from = 0;
    for (int hops = roll(t, 4); hops > 0 && t->items[item].rival_count > 0; hops--)
        item = t->items[item].rivals[roll(t, t->items[item].rival_count)];
    for (int to = roll(t, t->count), turn = 0; turn < t->count; turn++) {
        if (turn != to && t->order[from] == item) from++;
        t->trial[turn] = turn == to ? item : t->order[from++];
    }
}

/* An output starts below the input that it overlaps, so the later tensors go first. Scratch fills the gaps. */
static bool goes_before(const struct buffer *a, const struct buffer *b) {
    bool is_minor = a->is_scratch || a->holds_lines;
    if (is_minor != (b->is_scratch || b->holds_lines)) return !is_minor;
    if (!is_minor) return a->first_step != b->first_step ? a->first_step > b->first_step : a->last_step > b->last_step;
    return a->last_step - a->first_step > b->last_step - b->first_step;
}

static void start_order(struct tightener *t) {
    const struct buffer *buffers = t->program->buffers;
    for (int i = 0; i < t->count; i++) {
        int turn = i;
        for (; turn > 0 && goes_before(&buffers[t->items[i].buffer], &buffers[t->items[t->order[turn - 1]].buffer]);
             turn--)
            t->order[turn] = t->order[turn - 1];
        t->order[turn] = i;
    }
}

static void search(struct tightener *t, int64_t least, int64_t *size) {
    start_order(t);
    struct placing best = place_in_order(t, t->order);
    for (int round = 0; round < MOST_ROUNDS && t->work < MOST_WORK && min64(best.size, *size) > least; round++) {
        vary_order(t, best.highest);
        struct placing placing = place_in_order(t, t->trial);
        if (placing.size > best.size || (placing.size == best.size && placing.highest_count > best.highest_count))
            continue;
        best = placing;
        memcpy(t->order, t->trial, (size_t)t->count * sizeof *t->order);
    }
    if (best.size >= *size) return;
    *size = place_in_order(t, t->order).size;
    for (int i = 0; i < t->count; i++) t->program->buffers[t->items[i].buffer].start = t->items[i].start;
}

bool tighten_arena(struct program *program, int64_t *size) {
    size_t most = (size_t)program->buffer_count;
    int *orders = calloc(2 * most, sizeof *orders);
    struct tightener t = {program, calloc(most, sizeof *t.items), .order = orders,
                          .trial = orders ? orders + most : NULL, .barriers = calloc(most, sizeof *t.barriers)};
    int64_t *loads = find_loads(program, true), least = 0;
    bool ok = t.items && orders && t.barriers && loads && list_items(&t);
    for (int i = 0; ok && i < program->step_count; i++) least = max64(least, round_up(loads[i], program->alignment));
    if (ok && t.count > 0) search(&t, least, size);
    for (int i = 0; i < t.count; i++) free(t.items[i].rivals);
    free(t.items);
    free(orders);
    free(t.barriers);
    free(loads);
    return ok;
}
