/* A layer's expression as a device function. */
#include "cuda/writer.h"
#include "expr/evaluate.h"
#include "templates.h"

#include <inttypes.h>
#include <math.h>

/* With `$a`, `$b` and `$c` for the arguments. Every formula comes down to these. */
static const char *form_of(enum scalar_op op) {
    switch (op) {
    case SCALAR_FMA: return "fmaf($a, $b, $c)";
    case SCALAR_TRUNCATE: return "truncf($a)";
    case SCALAR_FLOOR: return "floorf($a)";
    case SCALAR_SQRT: return "sqrtf($a)";
    case SCALAR_POWER_OF_TWO: return "__int_as_float((int)((unsigned)__float2int_rz($a) << 23))";
    case SCALAR_EXPONENT_FIELD: return "(float)(__float_as_int($a) >> 23)";
    default: return scalar_row(op)->in_c;
    }
}

static struct phrase term_name(const struct expr *expr, int term) {
    if (term == 0) return phrase("sum");
    if (!is_constant_term(expr, term)) return phrase("t%d", term);
    float value = expr->terms[term].real;
    return isinf(value) ? phrase("__uint_as_float(0x%" PRIX32 "u)", (uint32_t)float_bits(value)) : float_literal(value);
}

static void print_term(struct text *out, const struct expr *expr, int index) {
    const struct term *term = &expr->terms[index];
    text_printf(out, "const float t%d = ", index);
    for (const char *form = form_of(term->op); *form; form++) {
        if (*form == '$')
            text_add(out, term_name(expr, term->arguments[*++form - 'a']).text);
        else
            text_add_bytes(out, form, 1);
    }
    text_add(out, ";\n");
}

void write_epilogue(struct cuda_writer *writer) {
    const struct expr *epilogue = &writer->plan->stencil.geometry->epilogue;
    struct expr expr = expand_formulas(epilogue);
    struct term_facts facts[MAX_TERMS];
    struct text terms = {0};
    find_term_facts(&expr, facts);
    for (int term = MAX_OPERANDS; term <= expr.result; term++)
        if (facts[term].is_needed && !is_constant_term(&expr, term)) print_term(&terms, &expr, term);
    struct phrase result = term_name(&expr, expr.result),
                  about = is_identity(epilogue) ? phrase("none") : expr_name(epilogue);
    add_cuda(writer, template_cuda_epilogue,
             (struct hole[]){
                 {"terms", .text = &terms}, {"result", .string = result.text}, {"about", .string = about.text}, {0}});
}
