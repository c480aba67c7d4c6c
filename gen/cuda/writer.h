/* What the writers of both kinds of kernel share. */
#ifndef CONVGEN_CUDA_WRITER_H
#define CONVGEN_CUDA_WRITER_H

#include "cuda/plan.h"
#include "cwriter/template.h"

struct cuda_writer {
    const struct cuda_plan *plan;
    const char *name;
    struct text out;
};

/* With the holes that any template may use, and with `more`, which may be NULL. The second adds it to the file. */
struct text cuda_text(const struct cuda_writer *writer, const char *skeleton, const struct hole *more);
void add_cuda(struct cuda_writer *writer, const char *skeleton, const struct hole *more);

/* `sum` gains `value * factor`, where the value is C. */
void add_multiple(struct phrase *sum, const char *value, int64_t factor);
struct phrase plus(struct phrase sum, int64_t number);

/* `variable` is the next digit of `rest`. */
void print_digit(struct text *out, const char *variable, int64_t count, bool is_last);

/* A place is a struct that the generated code calls `at`. For each axis it has the output's coordinate, as `row`, and
 * the position of its first tap, as `row_start`; where the axis has several phases, also `row_first_tap` and
 * `row_taps`. */
void write_place_type(struct cuda_writer *writer, const char *more_fields);

/* Sets those for an output of a phase. Both are C. */
void print_axis_place(struct text *out, const struct cuda_writer *writer, int axis, const char *phase,
                      const char *index);

/* How many taps that output has: a literal if all phases agree. */
struct phrase taps_of(const struct stencil_axis *axis);

/* Declares the position of the tap `row_tap` as `row`. Where the axis has padding, the position is moved into the
 * input, or else `is_real` gains its test. */
void print_position(struct text *out, const struct cuda_writer *writer, int axis, struct phrase *is_real);

/* Of that tap among the packed weights. */
void add_tap_offset(struct phrase *sum, const struct cuda_plan *plan, int axis);

/* Whether all the place's taps are within the input, and whether whole blocks of such places are worth code of their
 * own. */
struct phrase inside_test(const struct cuda_plan *plan);
bool has_inner_and_edge_blocks(const struct cuda_plan *plan);
bool has_edges(const struct cuda_plan *plan);
bool axis_has_edges(const struct cuda_plan *plan, int axis);

/* The statement that calls `_add_up`, whose template argument says whether it tests bounds. */
struct text print_summing(const struct cuda_writer *writer, const char *is_inside, const char *arguments);

struct phrase output_offset(const struct cuda_plan *plan);

void write_epilogue(struct cuda_writer *writer);
void write_direct(struct cuda_writer *writer);
void write_product(struct cuda_writer *writer);

/* The array that holds baked weights, and the function that packs others. */
void write_baked_weights(struct cuda_writer *writer);
void write_cuda_pack(struct cuda_writer *writer);

#endif
