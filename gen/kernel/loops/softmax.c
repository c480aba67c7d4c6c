#include "kernel/loops/softmax.h"

#include "cwriter/array.h"
#include "cwriter/template.h"
#include "expr/integer_softmax.h"
#include "kernel/write/carry.h"
#include "templates.h"

void define_softmax(struct unit *unit, const struct softmax_rows *softmax, const struct step_refs *refs) {
    const struct element_type *output = &refs->at[REF_OUTPUT].element_type;
    struct integer_softmax integers = integer_softmax(&refs->at[REF_FIRST].element_type, output, softmax->beta);
    bool floats = is_float_type(output->type);
    struct phrase beta = float_literal(softmax->beta);
    const struct hole holes[] = {{"name", .string = unit->name},
                                 {"type", .string = type_in_c(output->type)},
                                 {"beta", .string = beta.text},
                                 {"total", .string = softmax->length > LONGEST_PLAIN_SUM ? "double" : "float"},
                                 {"length", .number = softmax->length},
                                 {"factor", .number = integers.factor},
                                 {"shift", .number = SOFTMAX_SHIFT},
                                 {"zero_point", .number = output->zero_point},
                                 {"most", .number = floats ? 0 : type_most(output->type)},
                                 {0}};
    if (!floats)
        emit_array(&unit->tables, phrase("%s_exponentials", unit->name).text, integers.exponentials, TYPE_INT32,
                   BYTE_VALUES);
    fill_template(&unit->functions, floats ? template_softmax : template_integer_softmax, holes);
}
