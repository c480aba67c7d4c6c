#include "kernel/loops/lines.h"

#include "cwriter/fill.h"
#include "expr/scalar_op.h"
#include "kernel/loops/reduce.h"
#include "templates.h"

#include <inttypes.h>

/* Their sum cannot overflow. Compilers vectorise the plain loop themselves, but not for small cores. */
enum { MAX_SUMMED_BYTES = 1 << 23 };

static void define_vector_reduction(struct unit *unit, const struct lines *lines, const struct step_refs *refs) {
    struct function function = begin_function(unit);
    open_numbered_loop(&function, 0, lines->outer);
    struct phrase to = advance_pointer(&function, refs, REF_OUTPUT, phrase("y"), "i0", 0, lines->inner);
    struct phrase from =
        advance_pointer(&function, refs, REF_FIRST, phrase("a"), "i0", 0, lines->length * lines->inner);
    struct address input = address_at(from.text), output = address_at(to.text);
    input.type = refs->at[REF_FIRST].element_type.type;
    output.type = refs->at[REF_OUTPUT].element_type.type;
    emit_reduction(&function, lines, input, output);
    close_scope(&function);
    define_loops(&function, refs,
                 phrase("Reduces the middle axis of %" PRId64 "x%" PRId64 "x%" PRId64 ".", lines->outer, lines->length,
                        lines->inner),
                 true);
}

/* Of the variables `old` and `x`. */
static struct phrase combination(enum scalar_op op, enum type type) {
    const char *sign = op == SCALAR_ADD ? "+" : "*";
    if (op == SCALAR_NONE) return phrase("x");
    if (op == SCALAR_LARGER || op == SCALAR_SMALLER)
        return phrase("x %s old ? x : old", op == SCALAR_LARGER ? ">" : "<");
    if (is_float_type(type)) return phrase("old %s x", sign);
    return phrase("(%s)((uint32_t)old %s (uint32_t)x)", type_in_c(type), sign);
}

static const char *template_for(const struct lines *lines) {
    switch (lines->kind) {
    case LINES_REDUCE: return template_reduce;
    case LINES_SCAN: return template_scan;
    case LINES_TOP_K: return template_top_k;
    case LINES_GATHER: return lines->has_inner_indices ? template_gather_elements : template_gather_rows;
    case LINES_SCATTER: return template_scatter;
    default: return template_suppress;
    }
}

void define_lines(struct unit *unit, const struct lines *lines, const struct step_refs *refs) {
    enum type input = refs->at[REF_FIRST].element_type.type, output = refs->at[REF_OUTPUT].element_type.type;
    bool sums_bytes = lines->kind == LINES_REDUCE && lines->op == SCALAR_ADD && type_bytes(input) == 1 &&
                      lines->inner >= QUAD && lines->length < MAX_SUMMED_BYTES && unit->machine.cpu->is_small;
    if (sums_bytes) unit->mode = unit->machine.isa->integers;
    if (sums_bytes || (lines->kind == LINES_REDUCE && is_float_type(input))) {
        define_vector_reduction(unit, lines, refs);
        return;
    }
    struct phrase combined = combination(lines->op, output);
    struct phrase start = phrase("for (ptrdiff_t i = 0; i < %" PRId64 "; i++) to[i] = from[i];", lines->inner);
    struct phrase precedes = phrase("%s%s", lines->op == SCALAR_LARGER ? ">" : "<", lines->prefers_last ? "=" : "");
    struct phrase least_score = float_literal(lines->least_score), most_overlap = float_literal(lines->most_overlap);
    const struct hole holes[] = {{"input", .string = type_in_c(input)},
                                 {"output", .string = type_in_c(output)},
                                 {"length", .number = lines->length},
                                 {"inner", .number = lines->inner},
                                 {"count", .number = lines->count},
                                 {"start", .string = lines->continues ? "" : start.text},
                                 {"first", .number = !lines->continues},
                                 {"combined", .string = combined.text},
                                 {"precedes", .string = precedes.text},
                                 {"outer_index_stride", .number = outer_index_stride(lines)},
                                 {"index_stride", .number = index_stride(lines)},
                                 {"inner_index", .string = lines->has_inner_indices ? " + i" : ""},
                                 {"least_score", .string = least_score.text},
                                 {"most_overlap", .string = most_overlap.text},
                                 {0}};
    fill_unit(unit, &unit->functions, template_for(lines), holes);
}
