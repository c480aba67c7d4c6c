/* The shorter forms of arithmetic on two bytes, against the frameworks' own on every pair. */
#include "expr/integer_lanes.h"
#include "expr/linear_sum.h"
#include "support/layers.h"
#include "support/testing.h"

enum { CASES = 90, SAMPLED_CASES = 30 };

/* Some scales are powers of two, which make exact ties. */
static struct element_type random_coding(struct dice *dice, enum type type, bool makes_ties) {
    float scale = makes_ties ? 1.0F / (float)(16 << roll(dice, 0, 2)) : (float)roll(dice, 100000, 450000) / 7654321;
    return (struct element_type){type, scale, (int32_t)roll(dice, type_least(type), type_most(type))};
}

static void assert_same_on_all_pairs(const struct expr *right, const struct expr *form, enum type type) {
    for (int pair = 0; pair < BYTE_VALUES * BYTE_VALUES; pair++) {
        int a = type_least(type) + pair / BYTE_VALUES, b = type_least(type) + pair % BYTE_VALUES;
        const double operands[MAX_OPERANDS] = {a, b};
        if (evaluate(form, operands) != evaluate(right, operands))
            FAIL("%d and %d give %g, not %g", a, b, evaluate(form, operands), evaluate(right, operands));
    }
}

static void shorter_forms_give_the_same_bytes(void **state) {
    (void)state;
    static const enum scalar_op ops[] = {SCALAR_ADD, SCALAR_ADD, SCALAR_SUB, SCALAR_MUL};
    struct dice dice = seeded_dice(1);
    int count = getenv("CONVGEN_TEST_SAMPLE") ? SAMPLED_CASES : CASES, shortened = 0, in_lanes = 0;
    for (int i = 0; i < count; i++) {
        enum type type = roll(&dice, 0, 1) ? TYPE_INT8 : TYPE_UINT8;
        struct expr_types types = {2, .rounding = (enum rounding)roll(&dice, ROUNDING_DOUBLE, ROUNDING_EVEN)};
        for (int j = 0; j < 3; j++)
            *(j < 2 ? &types.operands[j] : &types.result) = random_coding(&dice, type, i % 5 == 0);
        struct expr real = expr_of_op(ops[i % LENGTH(ops)]), lanes;
        if (i % 3 == 0) append_activation(&real, &(struct activation){.op = SCALAR_RELU6});
        struct expr right = on_stored_values(&real, &types), shortest = shortest_on_stored_values(&real, &types);
        bool has_lanes = for_integer_lanes(&shortest, &lanes);
        assert_same_on_all_pairs(&right, has_lanes ? &lanes : &shortest, type);
        shortened += count_terms(&shortest, shortest.result) < count_terms(&right, right.result);
        in_lanes += has_lanes;
    }
    assert_in_range(shortened, count * 2 / 5, count);
    assert_int_equal(in_lanes, count);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(shorter_forms_give_the_same_bytes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
