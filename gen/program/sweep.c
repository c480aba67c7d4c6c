#include "program/sweep.h"

static bool reads(const struct member *member, int ref, int tensor) {
    return tensor != NOT_WRITTEN && member->tensors[ref] == tensor && (ref != REF_OUTPUT || member->reads_output);
}

/* The rows of a member's output that later members take, if each computes its `rows`. */
static struct range rows_wanted(const struct chain *chain, int index, const struct range *rows) {
    const struct member *member = &chain->members[index];
    int64_t start = member->axis.output, end = 0;
    for (int later = index + 1; later <= member->last_partner; later++) {
        for (int ref = 0; ref < MAX_REFS && rows[later].length > 0; ref++) {
            if (!reads(&chain->members[later], ref, member->tensors[REF_OUTPUT])) continue;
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

static bool is_needed_outside(const struct chain *chain, const struct member *member) {
    return member->tensors[REF_OUTPUT] == NOT_WRITTEN || !chain->tensors[member->tensors[REF_OUTPUT]].is_inner;
}

struct row_sweep begin_sweep(const struct chain *chain, struct range band, int64_t strip_rows) {
    struct row_sweep sweep = {chain, strip_rows, .ends = {0}};
    for (int i = chain->count - 1; i >= 0; i--) {
        const struct member *member = &chain->members[i];
        sweep.rows[i] = i >= chain->last_kernel            ? band
                        : is_needed_outside(chain, member) ? (struct range){0, member->axis.output}
                                                           : rows_wanted(chain, i, sweep.rows);
        sweep.ends[i] = end_of(sweep.rows[i]);
    }
    for (int i = 0; i < chain->count; i++) sweep.rows[i].length = 0;
    return sweep;
}

/* How far a member must have got before a later one can compute its rows. It must have written what that reads, and be
 * done with what that writes over. */
static int64_t row_awaited(const struct row_sweep *sweep, int index, int later) {
    const struct member *member = &sweep->chain->members[index], *other = &sweep->chain->members[later];
    int64_t row = 0, written = end_of(sweep->rows[later]);
    for (int ref = 0; ref < MAX_REFS && sweep->rows[later].length > 0; ref++) {
        if (reads(other, ref, member->tensors[REF_OUTPUT]))
            row = max64(row, end_of(rows_taken(other, ref, sweep->rows[later])));
        if (member->tensors[ref] != NOT_WRITTEN && member->tensors[ref] == other->tensors[REF_OUTPUT])
            row =
                max64(row, ref == REF_OUTPUT ? written : ceil_div(written + member->axis.before, member->axis.stride));
    }
    return min64(row, sweep->ends[index]);
}

/* The members from `leader` on take their next rows, and the others what those wait for. */
static void choose_rows(struct row_sweep *sweep, int leader) {
    const struct chain *chain = sweep->chain;
    for (int i = chain->count - 1; i >= 0; i--) {
        int64_t start = end_of(sweep->rows[i]), end = i >= leader ? start + sweep->strip_rows : start;
        for (int later = i + 1; i < leader && later <= chain->members[i].last_partner; later++)
            end = max64(end, row_awaited(sweep, i, later));
        if (chain->is_paced && end > start) end = start + sweep->strip_rows;
        sweep->rows[i] = (struct range){start, min64(end, sweep->ends[i]) - start};
    }
}

/* At its pace, a member may not get as far as a later one needs. That one then sits out the strip. */
static void hold_back(struct row_sweep *sweep) {
    for (int i = 0; i < sweep->chain->count; i++)
        for (int later = i + 1; later <= sweep->chain->members[i].last_partner; later++)
            if (row_awaited(sweep, i, later) > end_of(sweep->rows[i])) sweep->rows[later].length = 0;
}

/* It drops the rows that no member will take again. The others move only when new ones need the room. */
static void advance_line_buffer(struct row_sweep *sweep, int index) {
    const struct chain_tensor *tensor = &sweep->chain->tensors[index];
    struct line_buffer *line = &sweep->lines[index];
    int64_t first = INT64_MAX, end = line->end;
    for (int i = tensor->first_user; i <= tensor->last_user; i++) {
        const struct member *member = &sweep->chain->members[i];
        for (int ref = 0; ref < MAX_REFS && sweep->rows[i].start < sweep->ends[i]; ref++)
            if (member->tensors[ref] == index) first = min64(first, rows_taken(member, ref, sweep->rows[i]).start);
        if (member->tensors[REF_OUTPUT] == index && sweep->rows[i].length > 0) end = max64(end, end_of(sweep->rows[i]));
    }
    if (first == INT64_MAX) first = end;
    line->has_kept_rows |= line->end > first;
    line->moved = (struct range){first - line->first, 0};
    if (end == line->end) return;
    if (first > line->first) line->moved.length = max64(0, line->end - first);
    line->first = first;
    line->end = end;
}

bool next_strip(struct row_sweep *sweep) {
    const struct chain *chain = sweep->chain;
    int last = chain->count - 1;
    while (last >= 0 && end_of(sweep->rows[last]) == sweep->ends[last]) last--;
    if (last < (chain->is_paced ? 0 : chain->count - 1)) return false;
    choose_rows(sweep, chain->is_paced ? last : chain->last_kernel);
    if (chain->is_paced) hold_back(sweep);
    for (int i = 0; i < chain->tensor_count; i++)
        if (chain->tensors[i].is_inner) advance_line_buffer(sweep, i);
    return true;
}
