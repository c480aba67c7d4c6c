#include "program/footprint.h"

static const struct step_refs *refs_of(const struct chain *chain, const struct member *member) {
    return &chain->program->steps[member->step].refs;
}

static bool goes_through_in_order(const struct chain *chain, int buffer) {
    for (const struct member *member = chain->members; member < chain->members + chain->count; member++)
        for (int ref = 0; ref < refs_of(chain, member)->count; ref++)
            if (refs_of(chain, member)->at[ref].buffer == buffer && !sees_whole_rows(chain, member, ref)) return false;
    return true;
}

/* The largest buffer whose life starts in the chain and goes on after it, or else one whose life ends there. */
static int largest_crossing(const struct chain *chain, bool leaves) {
    const struct program *program = chain->program;
    int first = chain->members[0].step, last = first + chain->count - 1, largest = NO_BUFFER;
    for (const struct member *member = chain->members; member < chain->members + chain->count; member++) {
        for (int ref = 0; ref < refs_of(chain, member)->count; ref++) {
            int index = refs_of(chain, member)->at[ref].buffer;
            const struct buffer *buffer = &program->buffers[index];
            bool enters = buffer->first_step < first || buffer->kind == BUFFER_INPUT;
            bool lasts = buffer->last_step > last || buffer->kind == BUFFER_OUTPUT;
            if (lies_in_arena(program, buffer) && lasts == leaves && enters != leaves &&
                (largest == NO_BUFFER || buffer->bytes > program->buffers[largest].bytes) &&
                goes_through_in_order(chain, index))
                largest = index;
        }
    }
    return largest;
}

static int64_t row_bytes(const struct chain *chain, const struct member *member, int ref) {
    return member->row_strides[ref] * type_bytes(refs_of(chain, member)->at[ref].element_type.type);
}

/* The first byte of the buffer that is still needed when it is this member's turn. */
static int64_t first_needed_byte(const struct row_sweep *sweep, int turn, int buffer) {
    const struct chain *chain = sweep->chain;
    int64_t first = INT64_MAX;
    for (int i = 0; i < chain->count; i++) {
        const struct member *member = &chain->members[i];
        struct range next = {i < turn ? end_of(sweep->rows[i]) : sweep->rows[i].start, 1};
        for (int ref = 0; next.start < sweep->ends[i] && ref < refs_of(chain, member)->count; ref++)
            if (refs_of(chain, member)->at[ref].buffer == buffer)
                first = min64(first, rows_taken(member, ref, next).start * row_bytes(chain, member, ref));
    }
    return first;
}

static void measure_strip(const struct row_sweep *sweep, struct footprint *footprint) {
    const struct chain *chain = sweep->chain;
    for (int i = 0; i < chain->tensor_count; i++) {
        const struct line_buffer *line = &sweep->lines[i];
        int64_t held = round_up((line->end - line->first) * chain->tensors[i].row_bytes, chain->program->alignment);
        footprint->line_bytes[i] = max64(footprint->line_bytes[i], held);
        footprint->outlasts_strips[i] = line->has_kept_rows || !chain->is_paced;
        footprint->moved_bytes += line->moved.length * chain->tensors[i].row_bytes;
        footprint->calls += line->moved.length > 0;
    }
    for (int i = 0; i < chain->count; i++) {
        const struct member *member = &chain->members[i];
        footprint->calls += sweep->rows[i].length > 0;
        if (sweep->rows[i].length == 0 || refs_of(chain, member)->at[REF_OUTPUT].buffer != footprint->output) continue;
        int64_t written = end_of(sweep->rows[i]) * row_bytes(chain, member, REF_OUTPUT);
        footprint->overlap.lead =
            max64(footprint->overlap.lead, written - first_needed_byte(sweep, i, footprint->overlap.input));
    }
}

struct footprint measure_footprint(const struct chain *chain, int bands, int64_t strip_rows) {
    struct footprint footprint = {.output = NO_BUFFER};
    int input = chain->is_paced ? largest_crossing(chain, false) : NO_BUFFER;
    if (input != NO_BUFFER) {
        footprint.output = largest_crossing(chain, true);
        footprint.overlap = (struct overlap){input, -chain->program->buffers[input].bytes};
    }
    for (int band = 0; band < bands; band++)
        for (struct row_sweep sweep = begin_sweep(chain, band_rows(chain, band, bands), strip_rows);
             next_strip(&sweep);)
            measure_strip(&sweep, &footprint);
    footprint.overlap.lead = round_up(footprint.overlap.lead, chain->program->alignment);
    return footprint;
}

/* Each strip goes through the members in their order. So a line buffer that keeps no rows for the next strip has the
 * lifetime that it had, and all else is in use for as long as the group runs. */
void apply_footprint(struct program *program, const struct chain *chain, int bands, const struct footprint *footprint) {
    int first = chain->members[0].step, last = first + chain->count - 1;
    for (const struct member *member = chain->members; member < chain->members + chain->count; member++) {
        for (int ref = 0; ref < refs_of(chain, member)->count; ref++) {
            struct buffer *buffer = &program->buffers[refs_of(chain, member)->at[ref].buffer];
            int tensor = member->tensors[ref];
            buffer->holds_lines = tensor != NOT_WRITTEN && chain->tensors[tensor].is_inner;
            if (buffer->holds_lines) buffer->bytes = footprint->line_bytes[tensor] * bands;
            if (buffer->holds_lines && !footprint->outlasts_strips[tensor]) continue;
            buffer->first_step = (int)min64(buffer->first_step, first);
            buffer->last_step = (int)max64(buffer->last_step, last);
        }
    }
    if (footprint->output != NO_BUFFER) program->buffers[footprint->output].overlap = footprint->overlap;
}
