#include "front/import/tflite_sparse.h"

#include "base/arith.h"

#include <stdlib.h>

enum { SPARSITY_ORDER, SPARSITY_BLOCKS, SPARSITY_LEVELS };
enum { LEVEL_FORMAT, LEVEL_SIZE, LEVEL_SEGMENTS_TYPE, LEVEL_SEGMENTS, LEVEL_INDICES_TYPE, LEVEL_INDICES };

static const struct stored_type byte = {'u', 1}, word = {'i', 4};

/* The elements are stored in nested levels: one for each axis, in units of blocks, and one for each axis of a block. A
 * level is dense, or lists the indices that each entry of the level before it has. */
struct level {
    bool is_dense;
    int64_t size, stride;
    struct flat_vector segments, indices;
};

struct walk {
    struct flatbuffer *file;
    struct level levels[2 * MAX_RANK];
    int depth;
    int64_t *places, count, most, patience;
};

static struct flat_vector index_list(struct flat_table level, int slot) {
    static const struct stored_type types[] = {{'i', 4}, {'i', 4}, {'u', 2}, {'u', 1}};
    return flat_numbers(flat_child(level, slot + 1), 0, types[(int)flat_number(level, slot, byte, 0) % 4]);
}

static void visit(struct walk *walk, int depth, int64_t entry, int64_t place) {
    const struct level *level = &walk->levels[depth % COUNT_OF(walk->levels)];
    walk->file->broken |= walk->patience-- <= 0 || (depth == walk->depth && walk->count == walk->most);
    if (walk->file->broken) return;
    if (depth == walk->depth) {
        walk->places[walk->count++] = place;
        return;
    }
    int64_t first = level->is_dense ? entry * level->size : (int64_t)flat_number_at(level->segments, entry);
    int64_t end = level->is_dense ? first + level->size : (int64_t)flat_number_at(level->segments, entry + 1);
    for (int64_t at = first; at < end && !walk->file->broken; at++) {
        int64_t index = level->is_dense ? at - first : (int64_t)flat_number_at(level->indices, at);
        walk->file->broken |= index < 0 || index >= level->size || at < 0 || at > MAX_ELEMENTS;
        visit(walk, depth + 1, at, place + index * level->stride);
    }
}

/* The levels of the blocks come last, and are read first, since they give the other levels' units. */
static void read_levels(struct walk *walk, struct flat_table sparsity, const struct shape *shape) {
    struct flat_vector order = flat_numbers(sparsity, SPARSITY_ORDER, word),
                       blocks = flat_numbers(sparsity, SPARSITY_BLOCKS, word);
    int64_t units[MAX_RANK] = {1, 1, 1, 1, 1, 1, 1, 1};
    walk->file->broken |= order.count != shape->rank + blocks.count || blocks.count > shape->rank;
    walk->depth = walk->file->broken ? 0 : (int)order.count;
    for (int i = walk->depth - 1; i >= 0 && !walk->file->broken; i--) {
        struct flat_table table = flat_child_at(flat_children(sparsity, SPARSITY_LEVELS), i);
        int64_t axis = (int64_t)flat_number_at(order, i), size = (int64_t)flat_number(table, LEVEL_SIZE, word, 0);
        bool is_block = i >= shape->rank;
        if (is_block) axis = (int64_t)flat_number_at(blocks, axis - shape->rank);
        walk->file->broken |=
            axis < 0 || axis >= shape->rank || (is_block && (size < 1 || size > shape->sizes[axis] / units[axis]));
        if (walk->file->broken) return;
        walk->levels[i] = (struct level){flat_number(table, LEVEL_FORMAT, byte, 0) == 0,
                                         is_block ? size : shape->sizes[axis] / units[axis],
                                         shape_stride(shape, (int)axis) * units[axis],
                                         index_list(table, LEVEL_SEGMENTS_TYPE), index_list(table, LEVEL_INDICES_TYPE)};
        if (is_block) units[axis] *= size;
    }
}

int add_tflite_sparse(struct model_graph *graph, struct flat_table sparsity, struct tensor dense,
                      struct flat_vector data) {
    const uint8_t *bytes = flat_bytes(sparsity.file, data.at, data.count);
    struct tensor elements = {{1, {data.count / type_bytes(dense.type)}}, dense.type, NULL};
    struct walk walk = {.file = sparsity.file, .most = elements.shape.sizes[0]};
    if (!bytes || !use_room(graph, shape_count(&dense.shape)) || add_tensor(graph, &elements) == NO_TENSOR)
        return NO_TENSOR;
    decode_elements(bytes, &elements);
    walk.patience = COUNT_OF(walk.levels) * (shape_count(&dense.shape) + 1);
    walk.places = calloc((size_t)walk.most + 1, sizeof *walk.places);
    if (!walk.places) {
        error_set(graph->error, "out of memory");
        return NO_TENSOR;
    }
    read_levels(&walk, sparsity, &dense.shape);
    visit(&walk, 0, 0, 0);
    walk.file->broken |= walk.count != walk.most;
    int place = walk.file->broken ? NO_TENSOR : add_sparse_tensor(graph, dense.shape, &elements, walk.places);
    free(walk.places);
    return place;
}
