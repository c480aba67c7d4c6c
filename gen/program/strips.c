#include "program/strips.h"

#include "base/array.h"
#include "program/footprint.h"

/* What tells one of a group's portions from another. A move has the tensor in place of a member. */
struct portion_key {
    bool is_move;
    int of;
    int64_t outputs, inputs, before;
    bool meets_end, continues;
};

struct stripper {
    struct program *program;
    const struct chain *chain;
    struct group *group;
    struct footprint footprint;
    struct portion_key *keys; /* of the portions from `first_portion` on */
    int first_portion, key_count;
    bool failed;
};

static int find_portion(const struct stripper *s, struct portion_key key) {
    for (int i = 0; i < s->key_count; i++) {
        const struct portion_key *known = &s->keys[i];
        if (known->is_move == key.is_move && known->of == key.of && known->outputs == key.outputs &&
            known->inputs == key.inputs && known->before == key.before && known->meets_end == key.meets_end &&
            known->continues == key.continues)
            return s->first_portion + i;
    }
    return NO_STEP;
}

/* It takes the portion's kernel, also if it fails. */
static int add_portion(struct stripper *s, struct portion_key key, struct step portion) {
    struct program *program = s->program;
    int count = all_steps(program);
    s->failed = s->failed || !APPEND(s->keys, s->key_count, key) || !APPEND(program->steps, count, portion);
    if (s->failed) free(portion.kernel);
    program->portion_count += !s->failed;
    return count - 1;
}

/* Where a row of one of the chain's tensors lies now, in bytes. */
static int64_t row_start(const struct stripper *s, const struct row_sweep *sweep, int band, int tensor, int64_t row) {
    const struct chain_tensor *own = &s->chain->tensors[tensor];
    return own->is_inner ? band * s->footprint.line_bytes[tensor] + (row - sweep->lines[tensor].first) * own->row_bytes
                         : row * own->row_bytes;
}

static void add_call(struct stripper *s, struct strip_call call) {
    s->failed = s->failed || !APPEND(s->group->calls, s->group->call_count, call);
}

static void call_member(struct stripper *s, const struct row_sweep *sweep, int band, int index) {
    const struct member *member = &s->chain->members[index];
    struct range rows = sweep->rows[index], inputs = rows_taken(member, REF_FIRST, rows);
    bool is_padded = inputs.length < (rows.length - 1) * member->axis.stride + dilated_size(&member->axis);
    struct portion_key key = {false,
                              index,
                              rows.length,
                              inputs.length,
                              inputs.start - rows.start * member->axis.stride,
                              is_padded && inputs.start + inputs.length == member->axis.input,
                              member->tensors[REF_OUTPUT] == NOT_WRITTEN && rows.start > 0};
    struct strip_call call = {.portion = find_portion(s, key)};
    struct step portion = {0};
    if (call.portion == NO_STEP) {
        s->failed = s->failed || !cut_portion(s->chain, member, rows, &portion);
        call.portion = add_portion(s, key, portion);
    }
    const struct step_refs *refs = &s->program->steps[member->step].refs;
    for (int ref = 0; ref < refs->count; ref++) {
        int64_t row = rows_taken(member, ref, rows).start;
        int tensor = member->tensors[ref], bytes = type_bytes(refs->at[ref].element_type.type);
        call.offsets[ref] =
            refs->at[ref].offset +
            (tensor == NOT_WRITTEN ? row * member->row_strides[ref] : row_start(s, sweep, band, tensor, row) / bytes);
    }
    add_call(s, call);
}

/* The step that first writes one of the chain's tensors. */
static const struct step *writer_of(const struct stripper *s, int tensor) {
    const struct member *member = s->chain->members;
    while (member->tensors[REF_OUTPUT] != tensor) member++;
    return &s->program->steps[member->step];
}

/* It copies row by row, since the rows that it reads and those that it writes may overlap. */
static void call_move(struct stripper *s, const struct row_sweep *sweep, int band, int tensor) {
    struct range moved = sweep->lines[tensor].moved;
    const struct step *writer = writer_of(s, tensor);
    struct tensor_ref ref = writer->refs.at[REF_OUTPUT];
    int64_t bytes = type_bytes(ref.element_type.type), row = s->chain->tensors[tensor].row_bytes / bytes;
    ref = (struct tensor_ref){ref.buffer, ref.element_type, .strides = {row, 1}};
    struct portion_key key = {true, tensor, .outputs = moved.length};
    struct step move = {&map_step,
                        writer->value,
                        {2, {ref, ref}},
                        NO_BUFFER,
                        NO_BUFFER,
                        writer->group,
                        .map = {.loops = {2, {moved.length, row}}}};
    int portion = find_portion(s, key);
    int64_t front = band * s->footprint.line_bytes[tensor] / bytes;
    add_call(s, (struct strip_call){portion == NO_STEP ? add_portion(s, key, move) : portion,
                                    .offsets = {front, front + moved.start * row}});
}

/* Whether the calls of `next` are those that one more repeat of `strip` would make. The second sets its advances. */
static bool repeats(struct group *group, const struct strip *strip, const struct strip *next) {
    if (strip->band != next->band || strip->call_count != next->call_count) return false;
    for (int i = 0; i < strip->call_count; i++) {
        struct strip_call *call = &group->calls[strip->first_call + i];
        const struct strip_call *other = &group->calls[next->first_call + i];
        if (call->portion != other->portion) return false;
        for (int ref = 0; ref < MAX_REFS; ref++) {
            if (strip->repeats == 1) call->advances[ref] = other->offsets[ref] - call->offsets[ref];
            if (other->offsets[ref] != call->offsets[ref] + strip->repeats * call->advances[ref]) return false;
        }
    }
    return true;
}

static void add_strip(struct stripper *s, const struct row_sweep *sweep, int band) {
    struct group *group = s->group;
    struct strip strip = {band, group->call_count, .repeats = 1};
    for (int i = 0; i < s->chain->tensor_count; i++)
        if (sweep->lines[i].moved.length > 0) call_move(s, sweep, band, i);
    for (int i = 0; i < s->chain->count; i++)
        if (sweep->rows[i].length > 0) call_member(s, sweep, band, i);
    strip.call_count = group->call_count - strip.first_call;
    if (s->failed) return;
    if (group->strip_count > 0 && repeats(group, &group->strips[group->strip_count - 1], &strip)) {
        group->strips[group->strip_count - 1].repeats++;
        group->call_count = strip.first_call;
    } else {
        s->failed = !APPEND(group->strips, group->strip_count, strip);
    }
}

bool add_group(struct program *program, const struct chain *chain, int bands, int64_t strip_rows) {
    int first = chain->members[0].step;
    struct group group = {first, first + chain->count - 1, bands, chain->is_paced, strip_rows, .scratch = NO_BUFFER};
    if (!APPEND(program->groups, program->group_count, group)) return false;
    struct stripper s = {program, chain, &program->groups[program->group_count - 1],
                         measure_footprint(chain, bands, strip_rows), .first_portion = all_steps(program)};
    apply_footprint(program, chain, bands, &s.footprint);
    for (int step = first; step <= group.last_step; step++) program->steps[step].group = program->group_count - 1;
    for (int band = 0; band < bands; band++)
        for (struct row_sweep sweep = begin_sweep(chain, band_rows(chain, band, bands), strip_rows);
             !s.failed && next_strip(&sweep);)
            add_strip(&s, &sweep, band);
    free(s.keys);
    return !s.failed;
}
