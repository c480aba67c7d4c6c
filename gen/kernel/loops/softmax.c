#include "kernel/loops/softmax.h"

#include "cwriter/array.h"
#include "cwriter/template.h"
#include "expr/exponential.h"
#include "expr/integer_softmax.h"
#include "kernel/loops/body.h"
#include "kernel/loops/reduce.h"
#include "templates.h"

#include <inttypes.h>

static void define_integer_softmax(struct unit *unit, const struct softmax_rows *softmax,
                                   const struct step_refs *refs) {
    const struct element_type *output = &refs->at[REF_OUTPUT].element_type;
    struct integer_softmax how =
        integer_softmax(&refs->at[REF_FIRST].element_type, output, softmax->beta, softmax->rounding);
    const struct hole holes[] = {{"name", .string = unit->name},
                                 {"input", .string = type_in_c(refs->at[REF_FIRST].element_type.type)},
                                 {"type", .string = type_in_c(output->type)},
                                 {"early_shift", .number = how.dropped_bits - 1},
                                 {"length", .number = softmax->length},
                                 {"factor", .number = how.factor},
                                 {"shift", .number = SOFTMAX_SHIFT},
                                 {"zero_point", .number = output->zero_point},
                                 {"most", .number = type_most(output->type)},
                                 {0}};
    emit_array(&unit->tables, phrase("%s_exponentials", unit->name).text, how.exponentials, TYPE_INT32, BYTE_VALUES);
    fill_template(&unit->functions, how.is_tflites ? template_tflite_softmax : template_integer_softmax, holes);
}

/* Of an element and the largest. What is negligible becomes 0, since subnormal numbers are slow on some CPUs. */
static struct expr weight_of(float beta) {
    struct expr e = {0};
    int distance = binary(&e, SCALAR_SUB, 0, 1);
    if (beta != 1) distance = with_real(&e, SCALAR_MUL, beta, distance);
    int weight = exponential(&e, distance);
    binary(&e, SCALAR_MUL, weight, with_real(&e, SCALAR_LESS, -80, distance));
    return e;
}

/* Reduces the row at `from`, and then writes the expression of each element and of that result. */
static void emit_pass(struct function *function, int64_t length, const char *from, enum scalar_op op,
                      struct expr expr) {
    struct map map = {expr, .loops = {1, {length}}};
    struct step_refs refs = {REF_THIRD, {{.strides = {1}}, {.strides = {1}}}};
    struct map_body body = {function, &map, &refs, {address_at("y0"), address_at(from), address_at("reduced")}};
    emit_reduction(function, &(struct lines){.length = length, .inner = 1, .op = op}, address_at(from),
                   address_at("reduced"));
    emit_vector_line(&body, &body.map->expr, length);
}

void define_softmax(struct unit *unit, const struct softmax_rows *softmax, const struct step_refs *refs) {
    if (!is_float_type(refs->at[REF_OUTPUT].element_type.type)) {
        define_integer_softmax(unit, softmax, refs);
        return;
    }
    struct function function = begin_function(unit);
    open_numbered_loop(&function, 0, softmax->rows);
    for (int ref = 0; ref < refs->count; ref++)
        (void)advance_pointer(&function, refs, ref, phrase("%s", ref_name(ref)), "i0", 0, softmax->length);
    line(&function, "float reduced[1];");
    emit_pass(&function, softmax->length, "a0", SCALAR_LARGER, weight_of(softmax->beta));
    emit_pass(&function, softmax->length, "y0", SCALAR_ADD, expr_of_op(SCALAR_DIV));
    close_scope(&function);
    define_loops(&function, refs, phrase("The softmax of rows of %" PRId64 ".", softmax->length), true);
}
