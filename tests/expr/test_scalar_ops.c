/* Every row of the table of scalar ops keeps its promises. A new row is tested here without a change. */
#include "cwriter/activation.h"
#include "cwriter/vector_expr.h"
#include "handles.h"
#include "support/generator.h"
#include "support/testing.h"
#include "tools/translate/library.h"

#include <float.h>
#include <math.h>

/* False past the last. */
static bool next_activation(struct activation *activation) {
    int op = (int)activation->op + 1;
    while (op < count_scalar_ops() && !has_trait((enum scalar_op)op, IS_ACTIVATION)) op++;
    if (op == count_scalar_ops()) return false;
    *activation = default_activation((enum scalar_op)op);
    for (int i = 0; i < MAX_OP_PARAMETERS; i++)
        if (!isfinite(activation->parameters[i])) activation->parameters[i] = 0.25F + (float)i;
    return true;
}

/* The errors that the manual states. */
static double allowed_error(enum scalar_op op, const double *x, double right) {
    const char *name = scalar_name(op);
    if (op == SCALAR_HARD_SIGMOID || strncmp(name, "gelu", 4) == 0) return 1e-6 * fabs(right) + 3e-7;
    if (op == SCALAR_POW) return 1e-35 + fabs(right) * (1e-6 + 3e-7 * fmin(200, fabs(x[1] * log(fabs(x[0])))));
    bool is_periodic = op == find_scalar_op("sin") || op == find_scalar_op("cos") || op == find_scalar_op("tan");
    return is_periodic && fabs(x[0]) > 1e4 ? INFINITY : 1e-6 * fabs(right) + 1e-35;
}

static void assert_formula(enum scalar_op op, const struct expr *expr, const struct expr *expanded, const double *x) {
    double right = evaluate(expr, x), found = evaluate(expanded, x);
    if (right == found || (isnan(right) && isnan(found)) || fabs(found - right) <= allowed_error(op, x, right)) return;
    FAIL("%s(%.9g, %.9g) is %.9g, not %.9g", scalar_name(op), x[0], x[1], found, right);
}

static void formulas_give_the_reference_values(void **state) {
    (void)state;
    static const float edges[] = {0, 87.5F, 88.5F, 1e30F, FLT_MAX};
    for (struct activation activation = {0}; next_activation(&activation);) {
        struct expr expr = expr_of_activation(&activation), expanded = expand_formulas(&expr);
        for (int i = 0; i < 4000; i++) {
            float size = i / 2 < LENGTH(edges) ? edges[i / 2] : 1e-12F * powf(1.0085F, (float)i);
            assert_formula(activation.op, &expr, &expanded, (const double[MAX_OPERANDS]){i % 2 ? -size : size});
        }
        assert_true(isnan(evaluate(&expr, (const double[MAX_OPERANDS]){NAN})));
        assert_true(isnan(evaluate(&expanded, (const double[MAX_OPERANDS]){NAN})));
    }
}

/* Of both signs: some whole numbers and halves, and then `count` sizes in equal ratios from 1 / most to most. */
static double sample(int index, int count, float most) {
    static const float special[] = {0, 0.5F, 1, 1.5F, 2, 2.5F, 3};
    float size = index / 2 < LENGTH(special) ? special[index / 2] : powf(most, 2 * (float)index / (float)count - 1);
    return index % 2 ? -size : size;
}

static void functions_keep_their_stated_errors(void **state) {
    (void)state;
    for (enum scalar_op op = SCALAR_NONE; (int)op < count_scalar_ops(); op++) {
        if (!has_trait(op, IS_SPEC_OP) || !scalar_row(op)->real) continue;
        struct expr expr = expr_of_op(op), expanded = expand_formulas(&expr);
        for (int i = 0; i < 10000; i++) {
            double x[MAX_OPERANDS] = {sample(i, 10000, 1e20F)};
            if (scalar_row(op)->arity == 2) x[0] = sample(i % 100, 100, 1e3F);
            x[1] = sample(i / 100, 100, 1e3F);
            if (x[1] != 0 || scalar_row(op)->arity == 1 || !has_trait(op, DIVIDES))
                assert_formula(op, &expr, &expanded, x);
        }
        assert_in_range(temporaries_for(&expr, true), 0, 7); /* Helium has eight registers */
    }
}

static void every_activation_fits_beside_a_tile(void **state) {
    (void)state;
    for (struct activation activation = {0}; next_activation(&activation);) {
        struct expr expr = expr_of_activation(&activation);
        assert_in_range(temporaries_for(&expr, true), 1, ACTIVATION_REGISTERS);
    }
}

static void every_activation_has_its_python(void **state) {
    (void)state;
    for (struct activation activation = {0}; next_activation(&activation);) {
        const struct activation_spellings *row = spellings_of(&activation);
        if (!row->torch || !row->tensorflow || !row->keras) FAIL("%s is missing", scalar_name(activation.op));
    }
}

/* The function takes a whole vector, or on `portable` one lane of a loop that the compiler vectorises. */
static void assert_vectorised(const char *spec, const struct isa *isa, const char *name) {
    char *json = double_quoted(spec);
    convgen_error error;
    convgen_layer *layer = convgen_layer_parse(json, &error);
    char *code = layer ? convgen_layer_source(layer, &(convgen_options){.target = isa->name}, &error) : NULL;
    if (!code) FAIL("%s", error.message);
    assert_contains(code, phrase("_%s(%s value)", name, isa->floats->vector.type).text);
    assert_lacks(code, "math.h");
    if (is_network(layer)) assert_contains(code, "_STEPS 1\n");
    free(code);
    free(json);
    convgen_layer_free(layer);
}

#define FIVE_FILTERS "[[[1, 2]], [[3, 4]], [[5, 6]], [[7, 8]], [[9, 0]]]"

static void every_activation_is_vector_code_alone_and_as_an_epilogue(void **state) {
    (void)state;
    for (struct activation activation = {0}; next_activation(&activation);) {
        const struct scalar_op_row *row = scalar_row(activation.op);
        struct phrase op = phrase("{'op': '%s'%s}", row->name,
                                  row->arity > 1 ? phrase(", '%s': 0.25", row->parameters[0].name).text : "");
        for (int i = 0; i < TARGET_COUNT; i++) {
            assert_vectorised(phrase("{'input': [1, 4096], 'layers': [%s]}", op.text).text, all_targets[i], row->name);
            assert_vectorised(
                phrase("{'input': [1, 1, 4096], 'layers': [{'op': 'conv', 'weights': " FIVE_FILTERS "}, %s]}", op.text)
                    .text,
                all_targets[i], row->name);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(formulas_give_the_reference_values),
        cmocka_unit_test(functions_keep_their_stated_errors),
        cmocka_unit_test(every_activation_fits_beside_a_tile),
        cmocka_unit_test(every_activation_has_its_python),
        cmocka_unit_test(every_activation_is_vector_code_alone_and_as_an_epilogue),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
