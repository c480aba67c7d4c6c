#include "program/rows.h"

#include <stdlib.h>

int row_axis(const struct geometry *geometry) {
    int axis = 0;
    while (axis + 1 < geometry->rank && geometry->axes[axis].input == 1 && geometry->axes[axis].output == 1) axis++;
    return axis;
}

/* Every output row must have an input row within its window. */
static bool kernel_goes_by_rows(const struct geometry *geometry) {
    const struct axis *axis = &geometry->axes[row_axis(geometry)];
    int64_t last_start = (axis->output - 1) * axis->stride - axis->before;
    return geometry->batch == 1 && !geometry->transposed && geometry->border == BORDER_ZEROS && axis->before >= 0 &&
           axis->before < dilated_size(axis) && last_start < axis->input;
}

static bool sums_rows(const struct step *step) {
    return step->class == &lines_step && step->lines.kind == LINES_REDUCE && step->lines.op == SCALAR_ADD &&
           step->lines.outer == 1 && step->lines.inner > 1;
}

bool goes_by_rows(const struct step *step) {
    if (step->kernel) return kernel_goes_by_rows(&step->kernel->geometry);
    if (step->class != &map_step || step->map.shares) return sums_rows(step);
    for (int i = 0; i < step->map.loops.rank; i++)
        if (step->map.tables[REF_FIRST][i]) return false;
    return true;
}

/* Whether its two loops are one long line that was cut only for the sake of threads. */
static bool is_one_line(const struct step *step) {
    for (const struct tensor_ref *ref = step->refs.at; ref < step->refs.at + step->refs.count; ref++)
        if (ref->strides[0] != ref->strides[1] * step->map.loops.sizes[1]) return false;
    return step->map.loops.rank == 2;
}

/* The trips of the loop that runs along its rows, and which loop that is. */
static int64_t trips_along_rows(const struct step *step, int *loop) {
    *loop = is_one_line(step);
    return *loop ? shape_count(&step->map.loops) : step->map.loops.sizes[0];
}

static bool view_map(const struct step *step, int64_t rows, struct member *member) {
    int loop = 0;
    int64_t trips = trips_along_rows(step, &loop);
    member->axis = (struct axis){rows, rows, 1, 1, 1, 0, 0};
    for (int ref = 0; ref < step->refs.count; ref++)
        member->row_strides[ref] = trips / rows * step->refs.at[ref].strides[loop];
    return trips % rows == 0;
}

static bool view_sum(const struct lines *lines, int64_t rows, struct member *member) {
    member->axis = (struct axis){rows, rows, 1, 1, 1, 0, 0};
    member->row_strides[REF_FIRST] = lines->length / rows * lines->inner;
    return lines->length % rows == 0;
}

static void view_kernel(const struct geometry *geometry, struct member *member) {
    int axis = row_axis(geometry);
    member->axis = geometry->axes[axis];
    member->row_strides[REF_OUTPUT] = geometry->output.spatial[axis];
    member->row_strides[REF_FIRST] = geometry->input.spatial[axis];
    member->reads_output = accumulates(geometry);
}

/* Those that the first kernel reads. With no kernel, any even division of the first map will do. */
static int64_t first_rows(const struct chain *chain, const struct step *steps) {
    enum { MAP_ROWS = 64 };
    for (const struct step *step = steps; step < steps + chain->count; step++)
        if (step->kernel) return step->kernel->geometry.axes[row_axis(&step->kernel->geometry)].input;
    if (!chain->is_paced || steps->class != &map_step) return 0;
    int64_t trips = trips_along_rows(steps, &(int){0}), rows = MAP_ROWS;
    while (trips % rows != 0) rows--;
    return rows;
}

/* Any other step is taken to have the rows of the kernel before it. */
static bool view_members(struct chain *chain, int first_step) {
    const struct step *steps = &chain->program->steps[first_step];
    int64_t rows = first_rows(chain, steps);
    for (int i = 0; i < chain->count; i++) {
        struct member *member = &chain->members[i];
        *member = (struct member){.step = first_step + i};
        if (rows == 0 || !goes_by_rows(&steps[i])) return false;
        if (sums_rows(&steps[i]))
            return chain->is_paced && i == chain->count - 1 && view_sum(&steps[i].lines, rows, member);
        if (!steps[i].kernel && !view_map(&steps[i], rows, member)) return false;
        if (!steps[i].kernel) continue;
        view_kernel(&steps[i].kernel->geometry, member);
        rows = member->axis.output;
        chain->last_kernel = i;
    }
    return true;
}

static int find_tensor(const struct chain *chain, int buffer) {
    for (int i = 0; i < chain->tensor_count; i++)
        if (chain->tensors[i].buffer == buffer) return i;
    return NOT_WRITTEN;
}

/* With bands, only the last members may write what other steps read, since only their rows are divided without
 * overlap. */
static bool list_tensors(struct chain *chain) {
    const struct program *program = chain->program;
    int first_step = chain->members[0].step;
    for (int i = 0; i < chain->count && !sums_rows(&program->steps[first_step + i]); i++) {
        int index = program->steps[first_step + i].refs.at[REF_OUTPUT].buffer;
        const struct buffer *buffer = &program->buffers[index];
        int64_t rows = chain->members[i].axis.output;
        bool is_inner = buffer->kind == BUFFER_ARENA && buffer->first_step >= first_step &&
                        buffer->last_step < first_step + chain->count;
        if (!is_inner && i < chain->last_kernel && !chain->is_paced) return false;
        if (find_tensor(chain, index) == NOT_WRITTEN)
            chain->tensors[chain->tensor_count++] =
                (struct chain_tensor){index, rows, buffer->bytes / rows, is_inner, .first_user = i};
    }
    return true;
}

static int64_t count_rows(const struct member *member, int ref) {
    return ref == REF_OUTPUT ? member->axis.output : member->axis.input;
}

bool sees_whole_rows(const struct chain *chain, const struct member *member, int ref) {
    const struct tensor_ref *own = &chain->program->steps[member->step].refs.at[ref];
    int64_t stride = member->row_strides[ref];
    return own->offset < stride && count_rows(member, ref) * stride * type_bytes(own->element_type.type) ==
                                       chain->program->buffers[own->buffer].bytes;
}

/* All members must agree on what a row of a written tensor is. */
static bool link_member(struct chain *chain, int index) {
    struct member *member = &chain->members[index];
    const struct step_refs *refs = &chain->program->steps[member->step].refs;
    for (int ref = 0; ref < MAX_REFS; ref++) {
        member->tensors[ref] = ref < refs->count ? find_tensor(chain, refs->at[ref].buffer) : NOT_WRITTEN;
        if (member->tensors[ref] == NOT_WRITTEN) continue;
        struct chain_tensor *tensor = &chain->tensors[member->tensors[ref]];
        if (count_rows(member, ref) != tensor->rows || !sees_whole_rows(chain, member, ref)) return false;
        tensor->first_user = (int)min64(tensor->first_user, index);
        tensor->last_user = index;
        for (int i = tensor->first_user; i <= index; i++) chain->members[i].last_partner = index;
    }
    return true;
}

/* The last kernel keeps pace with the maps after it, so they would write over rows that it has yet to read. */
static bool loses_last_input(const struct chain *chain) {
    const struct member *kernel = &chain->members[chain->last_kernel];
    for (const struct member *map = kernel + 1; map < chain->members + chain->count; map++)
        if (map->tensors[REF_OUTPUT] == kernel->tensors[REF_FIRST])
            return kernel->axis.kernel > 1 || kernel->axis.stride > 1;
    return false;
}

bool make_chain(const struct program *program, int first_step, int count, bool is_paced, struct chain *chain) {
    *chain = (struct chain){.program = program, .count = count, .is_paced = is_paced};
    if (!view_members(chain, first_step) || !list_tensors(chain)) return false;
    for (int i = 0; i < count; i++)
        if (!link_member(chain, i)) return false;
    return is_paced || !loses_last_input(chain);
}

struct range rows_taken(const struct member *member, int ref, struct range rows) {
    const struct axis *axis = &member->axis;
    if (ref == REF_OUTPUT) return rows;
    int64_t start = clamp64(rows.start * axis->stride - axis->before, 0, axis->input);
    int64_t end = (rows.start + rows.length - 1) * axis->stride - axis->before + dilated_size(axis);
    return (struct range){start, min64(end, axis->input) - start};
}

static void cut_geometry(struct kernel *kernel, struct range inputs, struct range outputs) {
    struct geometry *geometry = &kernel->geometry;
    struct axis *axis = &geometry->axes[row_axis(geometry)];
    int dimension = row_axis(geometry) + (kernel->node->window.channels_last ? 1 : 2);
    axis->before = inputs.start - (outputs.start * axis->stride - axis->before);
    if (end_of(inputs) < axis->input) axis->after = 0;
    axis->input = geometry->input_shape.sizes[dimension] = inputs.length;
    axis->output = geometry->output_shape.sizes[dimension] = outputs.length;
}

static void cut_map(struct step *portion, int64_t rows, int64_t of_rows) {
    int loop = 0;
    int64_t trips = trips_along_rows(portion, &loop) / of_rows;
    portion->map.loops.sizes[0] = loop ? 1 : rows * trips;
    if (loop) portion->map.loops.sizes[1] = rows * trips;
}

bool cut_portion(const struct chain *chain, const struct member *member, struct range rows, struct step *portion) {
    const struct step *whole = &chain->program->steps[member->step];
    *portion = *whole;
    if (sums_rows(whole)) {
        portion->lines.length = whole->lines.length / member->axis.input * rows.length;
        portion->lines.continues = rows.start > 0;
        return true;
    }
    if (!whole->kernel) {
        cut_map(portion, rows.length, member->axis.output);
        return true;
    }
    portion->kernel = malloc(sizeof *portion->kernel);
    if (!portion->kernel) return false;
    *portion->kernel = *whole->kernel;
    cut_geometry(portion->kernel, rows_taken(member, REF_FIRST, rows), rows);
    return true;
}
