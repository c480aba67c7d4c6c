/* From a choice to the tile and the loops around it. */
#include "kernel/derive.h"

#include "base/arith.h"

enum {
    LOOP_BODY_TERMS = 40,     /* multiply-adds that hide the cost of a loop's trip */
    UNROLLED_ROW_TERMS = 128, /* up to this, a kernel row has no loop over input channels */
    SMALL_BODY_TERMS = 24,    /* the same two on a small CPU */
    SMALL_ROW_TERMS = 64,
    NARROW_BODY_TERMS = 128, /* of which one channel's loop has a quarter or so */
    FUNCTION_TERMS = 4096,   /* compile time grows faster than a function does */
    SHORT_ROW_TILES = 10,
    TILES_PER_SPAN = 16,
    SHORTEST_SPAN = 40, /* pixels that repay bringing a panel into L1 */
    PIECE_STEPS = 8,
    MAX_RESIDUES = 16,
};

static bool derive_axes(struct schedule *schedule) {
    const struct stencil *stencil = schedule->stencil;
    const struct choice *choice = &schedule->choice;
    const struct stencil_axis *innermost = &stencil->axes[stencil->axis_count - 1];
    if (choice->inner < 0 || choice->inner >= stencil->axis_count) return false;
    if (schedule->loopless && choice->staging) return false;
    schedule->inner = &stencil->axes[choice->inner];

    /* Tiles leave the contiguous axis only if it is too short to fill them. */
    if (schedule->inner != innermost &&
        (axis_length(innermost) >= schedule->mode->registers || axis_length(schedule->inner) <= axis_length(innermost)))
        return false;
    for (int i = 0; i < stencil->axis_count; i++) {
        if (i == choice->inner) continue;
        if (has_filled_padding(&stencil->axes[i]) && !choice->staging && !schedule->loopless) return false;
        schedule->outer[schedule->outer_count++] = &stencil->axes[i];
    }
    return true;
}

/* Each run of rows has its own code for staging, and that is unrolled over a pixel's rows and channels. */
static bool allows_stacking(const struct schedule *schedule) {
    enum { MOST_ELEMENTS = 32, MOST_EDGES = 12 };
    const struct geometry *geometry = schedule->geometry;
    const struct stencil_axis *rows = schedule->outer[schedule->outer_count - 1];
    struct phase phase = axis_phase(rows, 0);
    return schedule->machine.cpu->is_small && schedule->choice.lanes == LANES_DOTS && geometry->groups == 1 &&
           !geometry->transposed && geometry->border == BORDER_ZEROS && schedule->inner->spacing == 1 &&
           axis_taps(rows) == outer_taps(schedule) && geometry->group_inputs * axis_taps(rows) <= MOST_ELEMENTS &&
           axis_edge_outputs(rows, &phase) <= MOST_EDGES &&
           (schedule->outer_count == 1 || schedule->outer[schedule->outer_count - 2]->role == ROLE_IMAGE);
}

static bool allows_staging(const struct schedule *schedule) {
    if (schedule->choice.staging < STAGE_REDUCED) return true;
    if (schedule->choice.staging == STAGE_WORDS) return schedule->mode->has_narrow_tiles;
    if (outer_taps(schedule) == 1) return false;
    if (schedule->choice.staging == STAGE_STACKED) return allows_stacking(schedule);
    if (schedule->choice.staging == STAGE_REDUCED) return !has_weights(schedule);
    for (int level = 0; level + 1 < schedule->outer_count; level++)
        if (schedule->outer[level]->role != ROLE_IMAGE) return false;
    return !has_filled_padding(schedule->outer[schedule->outer_count - 1]);
}

/* Only where they save a half of the last vector. */
static bool allows_pairs(const struct schedule *schedule) {
    const struct geometry *geometry = schedule->geometry;
    int64_t lanes = schedule->mode->lanes;
    return schedule->mode->has_pairs && has_weights(schedule) && !schedule->loopless && !schedule->choice.staging &&
           geometry->groups == 1 && geometry->group_inputs % 2 == 0 && geometry->input.channel == 1 &&
           geometry->output.channel == 1 && (geometry->group_outputs - 1) % lanes < lanes / 2;
}

static bool derive_vector(struct schedule *schedule) {
    const struct geometry *geometry = schedule->geometry;
    struct extent *vector = &schedule->vector;
    int64_t lanes = schedule->mode->lanes;
    *vector = (struct extent){1, 1, 1, 1, 1};
    switch (schedule->choice.lanes) {
    case LANES_CHANNELS:
        vector->outputs = min64(lanes, geometry->group_outputs);
        vector->groups = min64(lanes / vector->outputs, geometry->groups);
        return true;
    case LANES_PIXELS:
        vector->pixels = lanes;
        return lanes > 1 && axis_length(schedule->inner) > 1 && schedule->inner->input_step <= MAX_RESIDUES;
    case LANES_DOTS:
        vector->outputs = min64(lanes, geometry->group_outputs);
        vector->inputs = schedule->mode->multiplier.step;
        return true;
    case LANES_PAIRS:
        vector->outputs = min64(lanes / 2, geometry->group_outputs);
        vector->inputs = 2;
        return allows_pairs(schedule);
    case LANES_INPUTS: vector->inputs = lanes; return lanes > 1 && geometry->group_inputs > 1;
    case LANES_TAPS:
        vector->taps = lanes;
        return lanes > 1 && schedule->inner->tap_step == 1 && axis_taps(schedule->inner) > 1;
    default: return false;
    }
}

bool is_balanced(int64_t total, int64_t each) {
    return each >= 1 && each == ceil_div(total, ceil_div(total, each));
}

static bool derive_block(struct schedule *schedule) {
    const struct geometry *geometry = schedule->geometry;
    const struct extent *vector = &schedule->vector;
    struct extent *tile = &schedule->tile;
    int64_t vectors = schedule->choice.channel_vectors, per_group = ceil_div(geometry->group_outputs, vector->outputs);
    schedule->units_are_groups = geometry->groups > 1 && vectors >= per_group && schedule->choice.lanes != LANES_DOTS;
    if (schedule->units_are_groups) {
        schedule->units = geometry->groups;
        schedule->block = tile->groups = min64(geometry->groups, vectors / per_group * vector->groups);
        tile->outputs = geometry->group_outputs;
        return vectors % per_group == 0 && is_balanced(ceil_div(geometry->groups, vector->groups), vectors / per_group);
    }
    schedule->units = geometry->group_outputs;
    schedule->block = tile->outputs = min64(geometry->group_outputs, vectors * vector->outputs);
    tile->groups = 1;
    return is_balanced(per_group, vectors);
}

/* Masks and permutations take registers too. */
static int pattern_registers(const struct schedule *schedule) {
    const struct stencil_axis *inner = schedule->inner;
    if (!schedule->mode->has_shuffles || schedule->loopless) return 0;
    if (schedule->vector.groups > 1) return schedule->vector.outputs > 1 || schedule->geometry->group_inputs > 1;
    if (schedule->vector.pixels == 1 || schedule->choice.staging) return 0;
    struct phase phase = axis_phase(inner, 0);
    return inner->input_step * inner->input_stride > 1 || axis_edge_outputs(inner, &phase) > 0 ? 2 : 0;
}

/* Each addition waits for the one before it, so a few sums alone would leave a wide core's pipes idle. */
static int count_partial_sums(const struct schedule *schedule, int accumulators) {
    enum { SUMS_IN_FLIGHT = 8, LEAST_STEPS = 4 };
    if (has_weights(schedule) || schedule->loopless || schedule->saves_code || counts_instructions(schedule)) return 1;
    int64_t steps = axis_taps(schedule->inner) / schedule->vector.taps;
    int count = 1;
    while (2 * count * accumulators <= SUMS_IN_FLIGHT && steps / LEAST_STEPS / 2 >= count) count *= 2;
    return count;
}

struct tile_shape shape_tile(const struct schedule *schedule, int64_t groups, int64_t outputs, int64_t pixels) {
    struct tile_shape shape = {.groups = (int)ceil_div(groups, schedule->vector.groups),
                               .outputs = (int)ceil_div(outputs, schedule->vector.outputs),
                               .pixels = (int)ceil_div(pixels, schedule->vector.pixels)};
    shape.accumulators = shape.groups * shape.outputs * shape.pixels;
    shape.partial_sums = count_partial_sums(schedule, shape.accumulators);
    const struct vector_mode *mode = schedule->mode;
    int unused = mode->registers - shape.accumulators * (mode->sum_registers ? mode->sum_registers : 1),
        holders = unused - 1 - pattern_registers(schedule);
    int per_weights = mode->weight_registers ? mode->weight_registers : 1;
    if (unused < (mode->spare_registers ? mode->spare_registers : ACTIVATION_REGISTERS)) return shape;
    shape.holds_weights = shape.outputs <= shape.pixels;
    if (!has_weights(schedule))
        shape.batch = LONGEST_UNROLLED_ROW;
    else if (shape.holds_weights)
        shape.batch = holders / (shape.outputs * per_weights);
    else
        shape.batch = holders + 1 - per_weights >= shape.pixels;
    return shape;
}

/* A short row has tiles of two sizes, a vector apart, so that none is too small to keep the pipes full. In a long row
 * one small tile at the end costs less than the code for another size. */
struct tiling next_tiles(const struct schedule *schedule, int64_t pixels) {
    int64_t lanes = schedule->vector.pixels, whole = schedule->tile.pixels;
    int64_t vectors = ceil_div(pixels, lanes), tiles = ceil_div(pixels, whole);
    bool is_short = axis_length(schedule->inner) <= SHORT_ROW_TILES * whole;
    int64_t size = min64(pixels, is_short ? ceil_div(vectors, tiles) * lanes : whole);
    int64_t count = is_short && vectors % tiles != 0 ? vectors % tiles : tiles;
    return (struct tiling){min64(count, pixels / size), size};
}

static int64_t input_steps_per_trip(const struct schedule *schedule, int64_t row_terms) {
    int64_t steps = ceil_div(row_inputs(schedule, axis_taps(schedule->inner)), schedule->vector.inputs);
    bool permuted = schedule->vector.groups > 1 && steps <= schedule->mode->lanes; /* each step has its own pattern */
    bool is_small = schedule->machine.cpu->is_small;
    if (schedule->loopless || (permuted && schedule->mode->has_shuffles)) return steps;
    if (schedule->saves_code || (schedule->mode->is_slow_to_compile && !permuted && steps > QUAD)) return 1;
    if (permuted || steps * row_terms <= (is_small ? SMALL_ROW_TERMS : UNROLLED_ROW_TERMS)) return steps;
    int64_t unroll = 1;
    int64_t body = schedule->mode->has_narrow_tiles ? NARROW_BODY_TERMS : is_small ? SMALL_BODY_TERMS : LOOP_BODY_TERMS;
    while (unroll * row_terms < body && 2 * unroll <= steps) unroll *= 2;
    return unroll;
}

static bool derive_tile(struct schedule *schedule) {
    const struct extent *vector = &schedule->vector;
    struct extent *tile = &schedule->tile;
    int64_t length = axis_length(schedule->inner);
    if (!is_balanced(ceil_div(length, vector->pixels), schedule->choice.pixel_vectors)) return false;
    tile->pixels = min64(length, schedule->choice.pixel_vectors * vector->pixels);
    struct tile_shape shape = shape_tile(schedule, tile->groups, tile->outputs, tile->pixels);
    if (shape.batch == 0) return false;

    int64_t row_steps = schedule->joins_taps ? 1 : ceil_div(axis_taps(schedule->inner), vector->taps);
    int64_t input_steps = input_steps_per_trip(schedule, row_steps * shape.accumulators);
    tile->inputs = input_steps * vector->inputs;
    tile->taps = axis_taps(schedule->inner);
    int64_t terms = shape.accumulators * row_steps * input_steps * outer_taps(schedule);
    return !schedule->loopless || shape.accumulators == 1 || terms <= FUNCTION_TERMS;
}

int64_t row_panel_bytes(const struct schedule *schedule) {
    int64_t elements = schedule->packing.panel;
    for (int i = 0; i < schedule->outer_count; i++)
        elements = elements / schedule->outer[i]->sizes.kernel * axis_taps(schedule->outer[i]);
    return elements * type_bytes(schedule->packing.type);
}

/* As many blocks of groups as the stage has room for, in whole vectors of its copy. */
static int64_t staged_blocks(const struct schedule *schedule) {
    bool is_plane = schedule->choice.staging == STAGE_PLANE;
    int64_t rows = is_plane ? schedule->outer[schedule->outer_count - 1]->sizes.input : outer_taps(schedule);
    int64_t length =
        span_inputs(schedule->inner, 0, is_plane ? axis_length(schedule->inner) : schedule->tile.pixels).length;
    int64_t channels = schedule->block * schedule->geometry->group_inputs,
            blocks = ceil_div(schedule->units, schedule->block);
    int64_t room = stage_room(schedule) / type_bytes(staged_type(schedule));
    int64_t fitting = max64(1, room / max64(1, length) / rows / channels);
    int64_t least = copy_lanes(schedule->mode) / gcd64(channels, copy_lanes(schedule->mode));
    if (fitting >= blocks) return blocks;
    while (blocks % fitting != 0 && fitting > max64(least, blocks / 8)) fitting--;
    return max64(least, fitting - fitting % least);
}

/* As many blocks as share their input and keep their weights in the L2 cache. */
static int64_t blocks_per_chunk(const struct schedule *schedule) {
    const struct geometry *geometry = schedule->geometry;
    int64_t blocks = ceil_div(schedule->units, schedule->block);
    if (schedule->choice.chunk > 0) return schedule->choice.chunk;
    if (schedule->loopless) return min64(blocks, TILES_PER_SPAN);
    if (schedule->units_are_groups && geometry->input.channel != 1) return 1;
    if (schedule->units_are_groups && schedule->choice.staging && counts_instructions(schedule))
        return staged_blocks(schedule);
    int64_t input_bytes = shape_count(&geometry->input_shape) * type_bytes(geometry->quantization.input.type);
    int64_t panel = row_panel_bytes(schedule);
    if (schedule->machine.cpu->is_small || panel == 0 || blocks * panel <= schedule->machine.cpu->l2_bytes / 2)
        return blocks;
    if (!schedule->choice.staging && input_bytes <= schedule->machine.cpu->l2_bytes / 2) return 1;
    int64_t fitting = max64(1, schedule->machine.cpu->l2_bytes / 2 / panel);
    return ceil_div(blocks, ceil_div(blocks, fitting));
}

/* With no cache to keep warm, a span is as long as its stage may be. */
static int64_t small_span_tiles(const struct schedule *schedule) {
    const struct stencil_axis *inner = schedule->inner;
    if (!schedule->choice.staging) return MAX_ELEMENTS;
    if (schedule->choice.staging == STAGE_WORDS && axis_taps(inner) == 1) return 1; /* so that its offsets stay small */
    int64_t rows = schedule->choice.staging == STAGE_REDUCED ? 1 : outer_taps(schedule);
    int64_t positions = stage_room(schedule) / type_bytes(staged_type(schedule)) / chunk_inputs(schedule) / rows;
    int64_t pixels = (positions - span_inputs(inner, 0, 1).length) / inner->input_step + 1;
    return max64(1, pixels / schedule->tile.pixels);
}

static int64_t tiles_per_span(const struct schedule *schedule) {
    const struct stencil_axis *inner = schedule->inner;
    int64_t blocks = ceil_div(schedule->chunk, schedule->block);
    bool staged = schedule->choice.staging || schedule->stages_output;
    if (schedule->choice.span > 0) return schedule->choice.span;
    if (schedule->machine.cpu->is_small && !schedule->loopless) return small_span_tiles(schedule);

    /* Weights that stay in L1 anyway need no reuse, so all blocks go by at each tile and memory is read in order. */
    bool in_order = schedule->geometry->output.channel == 1 && blocks > 1 && !staged;
    if (in_order &&
        (schedule->units_are_groups || blocks * row_panel_bytes(schedule) <= schedule->machine.cpu->l1_bytes / 2))
        return 1;

    int64_t tile_inputs = saturating_mul(chunk_inputs(schedule) * schedule->tile.pixels,
                                         schedule->choice.staging == STAGE_REDUCED ? 1 : outer_taps(schedule));
    int64_t room = schedule->choice.staging ? schedule->machine.cpu->l1_bytes / 2 : schedule->machine.cpu->l2_bytes / 4;
    int64_t fitting = room / type_bytes(staged_type(schedule)) / inner->input_step / max64(1, tile_inputs);
    bool broadcasts_weights = schedule->vector.pixels > 1 && schedule->choice.staging;
    int64_t least = broadcasts_weights ? 1 : ceil_div(SHORTEST_SPAN, schedule->tile.pixels);
    int64_t tiles = clamp64(fitting, least, max64(least, TILES_PER_SPAN));

    /* A staged span copies the kernel's reach too, and each span that touches the padding has code of its own. */
    int64_t reach = (axis_taps(inner) - 1) * inner->spacing / inner->input_step;
    return schedule->choice.staging ? max64(tiles, reach / schedule->tile.pixels) : tiles;
}

/* Bytes need whole squares. Under a limit on scratch they are stored one by one, so that a tile without any remains. */
static bool should_stage_output(const struct schedule *schedule) {
    const struct geometry *geometry = schedule->geometry;
    if (!lanes_hold_channels(schedule) || geometry->output.channel == 1 || schedule->inner->output_stride != 1 ||
        schedule->loopless)
        return false;
    if (!computes_integers(schedule->mode)) return schedule->mode->has_shuffles;
    return schedule->mode->multiplier.copies_squares && !schedule->limits_scratch &&
           type_bytes(geometry->quantization.output.type) == 1 &&
           min64(schedule->tile.groups * schedule->tile.outputs, schedule->inner->sizes.output) >= SQUARE;
}

static void derive_loops(struct schedule *schedule) {
    const struct geometry *geometry = schedule->geometry;
    schedule->stages_output = should_stage_output(schedule);
    schedule->unrolls_rows = should_unroll_rows(schedule);

    /* An integer average's divisors have to be constants. */
    schedule->spells_out_runs = schedule->loopless || schedule->unrolls_rows || stacked_rows(schedule) > 1 ||
                                (computes_integers(schedule->mode) && geometry->reduction == REDUCE_AVERAGE);
    schedule->chunk = min64(schedule->units, blocks_per_chunk(schedule) * schedule->block);
    int64_t length = axis_length(schedule->inner), tiles = ceil_div(length, schedule->tile.pixels);
    int64_t spans = schedule->choice.staging == STAGE_PLANE ? 1 : ceil_div(tiles, tiles_per_span(schedule));
    schedule->span = min64(length, ceil_div(tiles, spans) * schedule->tile.pixels);
}

bool divides_rows(const struct schedule *schedule) {
    enum { ENOUGH_ROWS = 64 };
    int64_t rows = ceil_div(schedule->units, schedule->chunk);
    if (!schedule->units_are_groups) rows *= schedule->geometry->groups;
    for (int level = 0; level < schedule->outer_count; level++) rows *= schedule->outer[level]->sizes.output;
    return rows < ENOUGH_ROWS;
}

/* tcc inlines nothing itself, and one of its calls would take a good share of a short tile's time. */
bool inlines_tile(const struct schedule *schedule, const struct tile_shape *shape, int64_t taps) {
    enum { SHORT_TERMS = 2000, FEW_PHASES = 4 };
    if (schedule->machine.compiler->optimises) return false;
    int64_t terms = saturating_mul(shape->accumulators * taps * schedule->geometry->group_inputs, outer_taps(schedule));
    return schedule->loopless ||
           (prints_machine_code(&schedule->machine) && terms <= SHORT_TERMS && schedule->inner->phases <= FEW_PHASES);
}

bool derive_lanes(struct schedule *schedule) {
    return (schedule->choice.lanes != LANES_DOTS || take_dots(schedule)) && derive_axes(schedule) &&
           allows_staging(schedule) && derive_vector(schedule) &&
           (!computes_integers(schedule->mode) || derive_integer_lanes(schedule));
}

bool derive_tiles(struct schedule *schedule) {
    if (!derive_block(schedule) || !derive_tile(schedule)) return false;
    derive_packing(schedule);
    if (schedule->packing.words > MAX_ELEMENTS) return false;
    derive_loops(schedule);
    derive_views(schedule);
    derive_prefetching(schedule);
    schedule->piece = round_up(PIECE_STEPS * schedule->vector.taps, schedule->input.residues);
    bool too_large = schedule->choice.staging == STAGE_PLANE &&
                     schedule->staged_inputs * type_bytes(schedule->input.type) > schedule->machine.cpu->l2_bytes;
    return !too_large && schedule->staged_inputs <= MAX_ELEMENTS && schedule->staged_outputs <= MAX_ELEMENTS;
}
