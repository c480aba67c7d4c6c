/* Computes the operators that work on each element, where all their inputs are constants. */
#include "base/arith.h"
#include "base/words.h"
#include "front/import/convert.h"

#include <math.h>

/* clang-format off */
enum formula {
    ADD, SUB, MUL, DIV, FLOOR_DIV, MOD, REMAINDER, POW, MAX, MIN,
    NEG, SQRT, RECIPROCAL, FLOOR, CEIL, ABS,
    EQUAL, LESS, GREATER, NOT,
};

static const struct word formulas[] = {
    {"add", ADD}, {"sub", SUB}, {"mul", MUL}, {"div", DIV}, {"floor_div", FLOOR_DIV}, {"mod", MOD}, {"pow", POW},
    {"max", MAX}, {"min", MIN},
    {"neg", NEG}, {"sqrt", SQRT}, {"reciprocal", RECIPROCAL}, {"floor", FLOOR}, {"ceil", CEIL}, {"abs", ABS},
    {"equal", EQUAL}, {"less", LESS}, {"greater", GREATER}, {"not", NOT},
    {NULL, 0},
};
/* clang-format on */

/* With the divisor's sign, where fmod() has the dividend's. */
static double real_modulo(double a, double b) {
    double rest = fmod(a, b);
    if (rest == 0) return copysign(0, b);
    return (rest < 0) != (b < 0) ? rest + b : rest;
}

static double compute_real(enum formula formula, double a, double b) {
    switch (formula) {
    case ADD: return a + b;
    case SUB: return a - b;
    case MUL: return a * b;
    case DIV:
    case FLOOR_DIV: return a / b;
    case MOD: return real_modulo(a, b);
    case REMAINDER: return fmod(a, b);
    case POW: return pow(a, b);
    case MAX: return isnan(a) || a > b ? a : b;
    case MIN: return isnan(a) || a < b ? a : b;
    case NEG: return -a;
    case SQRT: return sqrt(a);
    case RECIPROCAL: return 1 / a;
    case FLOOR: return floor(a);
    case CEIL: return ceil(a);
    case ABS: return fabs(a);
    case EQUAL: return a == b;
    case LESS: return a < b;
    case GREATER: return a > b;
    case NOT: return a == 0;
    }
    return 0;
}

static uint64_t integer_power(uint64_t base, int64_t exponent) {
    uint64_t result = 1;
    for (; exponent > 0; exponent /= 2, base *= base)
        if (exponent % 2) result *= base;
    return result;
}

/* The divisor is not 0. One of -1 is taken apart, since the least integer's quotient overflows. */
static uint64_t divide(enum formula formula, int64_t a, int64_t b) {
    if (b == -1) return formula == DIV || formula == FLOOR_DIV ? 0 - (uint64_t)a : 0;
    bool rounds_up = a % b != 0 && (a < 0) != (b < 0);
    if (formula == DIV || formula == FLOOR_DIV) return (uint64_t)(a / b - (formula == FLOOR_DIV && rounds_up));
    return (uint64_t)(a % b + (formula == MOD && rounds_up ? b : 0));
}

/* Results wrap round, as they do in the runtimes. */
static uint64_t compute_integer(enum formula formula, int64_t a, int64_t b) {
    switch (formula) {
    case ADD: return (uint64_t)a + (uint64_t)b;
    case SUB: return (uint64_t)a - (uint64_t)b;
    case MUL: return (uint64_t)a * (uint64_t)b;
    case POW: return integer_power((uint64_t)a, b);
    case MAX: return (uint64_t)max64(a, b);
    case MIN: return (uint64_t)min64(a, b);
    case NEG: return 0 - (uint64_t)a;
    case ABS: return a < 0 ? 0 - (uint64_t)a : (uint64_t)a;
    case EQUAL: return a == b;
    case LESS: return a < b;
    case GREATER: return a > b;
    case NOT: return a == 0;
    default: return divide(formula, a, b);
    }
}

/* One element of a tensor. */
struct element {
    const struct tensor *tensor;
    int64_t index;
};

/* By its index in `shape`, which the tensor is repeated to fill. */
static struct element broadcast_at(const struct tensor *tensor, const struct shape *shape, int64_t index) {
    const struct shape *own = &tensor->shape;
    int64_t strides[MAX_RANK] = {0};
    for (int axis = 0; axis < own->rank; axis++)
        if (own->sizes[axis] > 1) strides[axis + shape->rank - own->rank] = shape_stride(own, axis);
    return (struct element){tensor, strided_index(shape, strides, index)};
}

/* Only a power mixes integers with floats, or makes a fraction of them. */
static bool apply_to_reals(const struct conversion *c, enum formula formula, double a, double b, struct element to) {
    double value = compute_real(formula, a, b);
    if (!is_float_type(to.tensor->type) && !fits_type(to.tensor->type, trunc(value)))
        return REFUSE(c->error, "a result does not fit %s", type_name(to.tensor->type));
    set_element(to.tensor->values, to.tensor->type, to.index, value);
    if (formula == FLOOR_DIV) /* of the quotient as it was rounded */
        set_element(to.tensor->values, to.tensor->type, to.index, floor(tensor_at(to.tensor, to.index)));
    return true;
}

static bool apply(const struct conversion *c, enum formula formula, struct element a, struct element b,
                  struct element to) {
    double first = tensor_at(a.tensor, a.index), second = tensor_at(b.tensor, b.index);
    if (is_float_type(a.tensor->type) || is_float_type(b.tensor->type) || (formula == POW && second < 0))
        return apply_to_reals(c, formula, first, second, to);
    int64_t left = integer_element_at(a.tensor->values, a.tensor->type, a.index),
            right = integer_element_at(b.tensor->values, b.tensor->type, b.index);
    if ((left < 0 && first > 0) || (right < 0 && second > 0))
        return REFUSE(c->error, "arithmetic on a uint64 beyond 2^63 is not supported");
    if (formula >= DIV && formula <= REMAINDER && right == 0) return REFUSE(c->error, "it divides an integer by 0");
    set_bits(to.tensor->values, to.tensor->type, to.index, compute_integer(formula, left, right));
    return true;
}

static bool read_operand(const struct conversion *c, int index, struct tensor *tensor) {
    *tensor = operand(c, index);
    return index != 1 || align_second(c, &tensor->shape);
}

static bool make_result(struct conversion *c, struct tensor *result) {
    for (int i = 0; i < input_count(c); i++) {
        struct tensor given;
        if (!read_operand(c, i, &given)) return false;
        if (!broadcast_shapes(&result->shape, &given.shape, &result->shape))
            return REFUSE_SIZES(c, "its inputs do not broadcast");
    }
    return new_result(c, result);
}

static bool fold_choice(struct conversion *c) {
    struct tensor condition = operand(c, 0), choices[] = {operand(c, 2), operand(c, 1)},
                  result = {.type = choices->type};
    if (!make_result(c, &result)) return false;
    for (int64_t i = 0; i < shape_count(&result.shape); i++) {
        const struct tensor *chosen =
            &choices[tensor_at(&condition, broadcast_at(&condition, &result.shape, i).index) != 0];
        copy_element(chosen, broadcast_at(chosen, &result.shape, i).index, &result, i);
    }
    return true;
}

/* A unary formula gets its operand twice. With more than two, each further one joins the result so far. */
bool fold_elementwise(struct conversion *c) {
    if (is_quantised(c)) return REFUSE(c->error, "quantised constants are not supported");
    if (is_variant(c, "where")) return fold_choice(c);
    enum formula formula =
        integer_attribute(c, "fmod", 0) ? REMAINDER : (enum formula)find_word(formulas, c->entry->word)->value;
    if (input_count(c) == 1 && formula < NEG) return convert_identity(c);
    struct tensor left = operand(c, 0), right = left, result = {.type = formula >= EQUAL ? TYPE_BOOL : left.type};
    if (!make_result(c, &result)) return false;
    int64_t count = shape_count(&result.shape);
    for (int input = input_count(c) > 1; input < input_count(c); input++, left = result) {
        bool ok = read_operand(c, input, &right) && (input < 2 || use_room(c->graph, count));
        for (int64_t i = 0; ok && i < count; i++)
            ok = apply(c, formula, broadcast_at(&left, &result.shape, i), broadcast_at(&right, &result.shape, i),
                       (struct element){&result, i});
        if (!ok) return false;
    }
    return true;
}
