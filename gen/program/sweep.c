#include "program/sweep.h"

static int64_t end_of(struct range range) {
    return range.start + range.length;
}

static bool reads(const struct member *member, int ref, int tensor) {
    return member->tensors[ref] == tensor && (ref != REF_OUTPUT || member->reads_output);
}

/* The rows of a member's output that later members take, if each computes its `rows`. */
static struct range rows_wanted(const struct chain *chain, int index, const struct range *rows) {
    int tensor = chain->members[index].tensors[REF_OUTPUT];
    int64_t start = chain->tensors[tensor].rows, end = 0;
    for (int later = index + 1; later < chain->count; later++) {
        for (int ref = 0; ref < MAX_REFS && rows[later].length > 0; ref++) {
            if (!reads(&chain->members[later], ref, tensor)) continue;
            struct range taken = rows_taken(&chain->members[later], ref, rows[later]);
            start = min64(start, taken.start);
            end = max64(end, end_of(taken));
        }
    }
    return (struct range){start, max64(0, end - start)};
}

struct range band_rows(const struct chain *chain, int band, int bands) {
    int64_t rows = chain->members[chain->last_kernel].axis.output, start = rows * band / bands;
    return (struct range){start, rows * (band + 1) / bands - start};
}

struct row_sweep begin_sweep(const struct chain *chain, struct range band, int64_t strip_rows) {
    struct row_sweep sweep = {chain, strip_rows, .ends = {0}};
    for (int i = chain->count - 1; i >= 0; i--) {
        sweep.rows[i] = i >= chain->last_kernel ? band : rows_wanted(chain, i, sweep.rows);
        sweep.ends[i] = end_of(sweep.rows[i]);
    }
    for (int i = 0; i < chain->count; i++) sweep.rows[i].length = 0;
    return sweep;
}

/* A member must be done with the rows that a later one writes over, so it may have to run ahead to this row. */
static int64_t row_clear_of_writers(const struct row_sweep *sweep, int index) {
    const struct chain *chain = sweep->chain;
    const struct member *member = &chain->members[index];
    int64_t row = 0;
    for (int later = index + 1; later < chain->count; later++) {
        int64_t written = end_of(sweep->rows[later]);
        for (int ref = 0; ref < MAX_REFS; ref++)
            if (member->tensors[ref] == chain->members[later].tensors[REF_OUTPUT] && sweep->rows[later].length > 0)
                row = max64(row,
                            ref == REF_OUTPUT ? written : ceil_div(written + member->axis.before, member->axis.stride));
    }
    return row;
}

static void choose_rows(struct row_sweep *sweep) {
    const struct chain *chain = sweep->chain;
    for (int i = chain->count - 1; i >= 0; i--) {
        int64_t start = end_of(sweep->rows[i]), end = start + sweep->strip_rows;
        if (i < chain->last_kernel) {
            struct range wanted = rows_wanted(chain, i, sweep->rows);
            end = max64(wanted.length ? end_of(wanted) : 0, row_clear_of_writers(sweep, i));
        }
        sweep->rows[i] = (struct range){start, clamp64(end, start, sweep->ends[i]) - start};
    }
}

/* It drops the rows that no member will take again, and makes room for those of this strip. */
static void advance_line_buffer(struct row_sweep *sweep, int tensor) {
    struct line_buffer *line = &sweep->lines[tensor];
    int64_t first = INT64_MAX, end = line->end;
    for (int i = 0; i < sweep->chain->count; i++) {
        const struct member *member = &sweep->chain->members[i];
        for (int ref = 0; ref < MAX_REFS && sweep->rows[i].start < sweep->ends[i]; ref++)
            if (member->tensors[ref] == tensor) first = min64(first, rows_taken(member, ref, sweep->rows[i]).start);
        if (member->tensors[REF_OUTPUT] == tensor && sweep->rows[i].length > 0)
            end = max64(end, end_of(sweep->rows[i]));
    }
    if (first == INT64_MAX) first = end;
    struct range moved = {first - line->first, first > line->first ? max64(0, line->end - first) : 0};
    *line = (struct line_buffer){first, end, moved};
}

bool next_strip(struct row_sweep *sweep) {
    int last = sweep->chain->count - 1;
    if (end_of(sweep->rows[last]) == sweep->ends[last]) return false;
    choose_rows(sweep);
    for (int i = 0; i < sweep->chain->tensor_count; i++)
        if (sweep->chain->tensors[i].is_inner) advance_line_buffer(sweep, i);
    return true;
}
