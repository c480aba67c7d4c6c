/* Computes the operators that work on each element, where all their inputs are constants. */
#include "base/words.h"
#include "import/convert.h"

#include <math.h>

enum { MOST_OPERANDS = 3 };

/* clang-format off */
enum formula {
    ADD, SUB, MUL, DIV, FLOOR_DIV, MOD, POW, MAX, MIN,
    NEG, SQRT, RECIPROCAL, FLOOR, CEIL, ABS,
    WHERE, EQUAL, LESS, GREATER, NOT,
};

static const struct word formulas[] = {
    {"add", ADD}, {"sub", SUB}, {"mul", MUL}, {"div", DIV}, {"floor_div", FLOOR_DIV}, {"mod", MOD}, {"pow", POW},
    {"max", MAX}, {"min", MIN},
    {"neg", NEG}, {"sqrt", SQRT}, {"reciprocal", RECIPROCAL}, {"floor", FLOOR}, {"ceil", CEIL}, {"abs", ABS},
    {"where", WHERE}, {"equal", EQUAL}, {"less", LESS}, {"greater", GREATER}, {"not", NOT},
    {NULL, 0},
};
/* clang-format on */

static double compute(enum formula formula, double a, double b, double c) {
    switch (formula) {
    case ADD: return a + b;
    case SUB: return a - b;
    case MUL: return a * b;
    case DIV: return a / b;
    case FLOOR_DIV: return floor(a / b);
    case MOD: return a - b * floor(a / b);
    case POW: return pow(a, b);
    case MAX: return fmax(a, b);
    case MIN: return fmin(a, b);
    case NEG: return -a;
    case SQRT: return sqrt(a);
    case RECIPROCAL: return 1 / a;
    case FLOOR: return floor(a);
    case CEIL: return ceil(a);
    case ABS: return fabs(a);
    case WHERE: return a != 0 ? b : c;
    case EQUAL: return a == b;
    case LESS: return a < b;
    case GREATER: return a > b;
    case NOT: return a == 0;
    }
    return 0;
}

/* Booleans are bytes. */
static enum type result_type(enum formula formula, const struct tensor *operands) {
    if (formula == EQUAL || formula == LESS || formula == GREATER || formula == NOT) return TYPE_UINT8;
    return operands[formula == WHERE ? 1 : 0].type;
}

/* By its index in `shape`, which the tensor is repeated to fill. 0 if the tensor is absent. */
static double broadcast_at(const struct tensor *tensor, const struct shape *shape, int64_t index) {
    const struct shape *own = &tensor->shape;
    int64_t strides[MAX_RANK] = {0};
    if (!tensor->values) return 0;
    for (int axis = 0; axis < own->rank; axis++)
        if (own->sizes[axis] > 1) strides[axis + shape->rank - own->rank] = shape_stride(own, axis);
    return tensor_at(tensor, strided_index(shape, strides, index));
}

bool fold_elementwise(struct conversion *c) {
    enum formula formula = (enum formula)find_word(formulas, c->word)->value;
    struct tensor operands[MOST_OPERANDS] = {operand(c, 0), operand(c, 1), operand(c, 2)};
    struct tensor result = {.type = result_type(formula, operands)};
    if (!need_constants(c)) return false;
    if (has_input(c, formula == WHERE ? 3 : 2) || integer_attribute(c, "fmod", 0))
        return REFUSE(c->error, "this form is not supported on constants");
    for (int i = 0; i < MOST_OPERANDS; i++)
        if (!broadcast_shapes(&result.shape, &operands[i].shape, &result.shape))
            return REFUSE(c->error, "its inputs do not broadcast");
    if (!new_result(c, &result)) return false;
    for (int64_t i = 0; i < shape_count(&result.shape); i++) {
        double values[MOST_OPERANDS];
        for (int j = 0; j < MOST_OPERANDS; j++) values[j] = broadcast_at(&operands[j], &result.shape, i);
        set_saturated(&result, i, compute(formula, values[0], values[1], values[2]));
    }
    return true;
}
