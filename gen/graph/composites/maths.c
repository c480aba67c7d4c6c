#include "graph/composites/maths.h"

#include "graph/composites/layers.h"

#include <math.h>

enum { LARGEST_SIMPLE_POWER = 16 };

static bool holds_plain_integers(const struct builder *b, int value) {
    struct element_type type = value_at(b, value).element_type;
    return is_plain_integer(&type);
}

/* The op that a value's expression ends with, and the first input of that. None unless an expression makes it. */
static enum scalar_op last_op(const struct builder *b, int value, int *input) {
    int producer = b->failed ? NO_NODE : value_at(b, value).producer;
    if (producer == NO_NODE || b->graph->nodes[producer].kind != NODE_ELEMENTWISE) return SCALAR_NONE;
    const struct node *node = &b->graph->nodes[producer];
    *input = node->inputs.at[0];
    return node->elementwise.expr.terms[node->elementwise.expr.result].op;
}

/* Floats are compared on vectors, and the result is then cast to bool. What can take the floats from before that cast
 * stays on vectors too, and the cast is pruned if nothing else needs it. NO_VALUE if there are none. */
static int float_truth(const struct builder *b, int value) {
    int source = NO_VALUE;
    bool is_cast = last_op(b, value, &source) == SCALAR_TO_INTEGER && holds_plain_integers(b, value);
    return is_cast && has_trait(last_op(b, source, &(int){0}), COMPARES) ? source : NO_VALUE;
}

int build_floats(struct builder *b, int input) {
    int truth = float_truth(b, input);
    return truth != NO_VALUE ? truth : build_convert(b, input, plain_type(TYPE_FLOAT32));
}

int build_number(struct builder *b, double number, enum type type) {
    void *numbers = NULL;
    int value = build_zeros(b, (struct shape){0}, type, &numbers);
    if (numbers) set_element(numbers, type, 0, number);
    return value;
}

/* The bounds keep the conversion defined, also for a NaN. */
static int cast_floats(struct builder *b, int input, enum type type) {
    struct expr e = {.domain = STORED_VALUES};
    int x = 0;
    if (!has_trait(last_op(b, input, &(int){0}), COMPARES)) {
        x = binary(&e, SCALAR_LARGER, x, real_constant(&e, -0x1p31F));
        x = binary(&e, SCALAR_SMALLER, x, real_constant(&e, nextafterf(0x1p31F, 0)));
    }
    unary(&e, SCALAR_TO_INTEGER, x);
    return build_elementwise(b, &e, input, NO_VALUE, plain_type(type));
}

int build_cast(struct builder *b, int input, enum type type) {
    struct element_type given = value_at(b, input).element_type, wanted = plain_type(type);
    struct expr e = integer_expr(STORED_VALUES);
    if (given.type == type) return same_element_type(&given, &wanted) ? input : build_reinterpret(b, input, wanted);
    if (is_float_type(given.type)) return cast_floats(b, input, type);
    if (is_float_type(type) && float_truth(b, input) != NO_VALUE) return float_truth(b, input);
    if (is_float_type(type)) unary(&e, SCALAR_TO_FLOAT, 0);
    return build_elementwise(b, &e, input, NO_VALUE, wanted);
}

int build_where(struct builder *b, int condition, int chosen, int other) {
    struct expr e = holds_floats(b, chosen) ? (struct expr){0} : integer_expr(STORED_VALUES);
    if (holds_floats(b, condition)) condition = build_op_with(b, SCALAR_NOT_EQUAL, condition, 0);
    int truth = 0;
    if (holds_floats(b, chosen) && float_truth(b, condition) == NO_VALUE) truth = with_real(&e, SCALAR_NOT_EQUAL, 0, 0);
    if (holds_floats(b, chosen)) condition = build_cast(b, condition, TYPE_FLOAT32);
    ternary(&e, SCALAR_WHERE, truth, 1, 2);
    return build_expression(b, &e, (struct ids){3, (int[]){condition, chosen, other}},
                            value_at(b, chosen).element_type);
}

/* By repeated squaring, for an exponent from 1 up. */
static int append_whole_power(struct expr *e, int exponent) {
    if (exponent == 1) return 0;
    int root = append_whole_power(e, exponent / 2), squared = binary(e, SCALAR_MUL, root, root);
    return exponent % 2 ? binary(e, SCALAR_MUL, squared, 0) : squared;
}

/* The usual powers, such as squares, need no logarithm. False if this is none of them. */
static bool append_simple_power(const struct builder *b, const int *inputs, struct expr *e) {
    struct value given = value_at(b, inputs[1]);
    const void *numbers = constant_numbers(b->graph, inputs[1]);
    if (!numbers || shape_count(&given.shape) > 1 || given.shape.rank > value_at(b, inputs[0]).shape.rank ||
        given.element_type.scale > 0)
        return false;
    double exponent = element_at(numbers, given.element_type.type, 0), size = fabs(exponent);
    if (size == 0.5 ? e->domain != REAL_NUMBERS : size != floor(size) || size < 2 || size > LARGEST_SIMPLE_POWER)
        return false;
    if (exponent < 0 && e->domain != REAL_NUMBERS) return false;
    int power = size == 0.5 ? unary(e, SCALAR_SQRT, 0) : append_whole_power(e, (int)size);
    if (exponent < 0) with_real(e, SCALAR_DIV, 1, power);
    return true;
}

static int build_on_integers(struct builder *b, enum scalar_op op, const int *inputs, struct element_type type) {
    const struct scalar_op_row *row = scalar_row(op);
    struct expr e = integer_expr(WRAPPING_INTEGERS);
    bool is_power = op == SCALAR_POW && append_simple_power(b, inputs, &e);
    if (!is_power) {
        if (!row->integer || !(row->in_c || row->wrapping_c))
            return refuse_build(b, "%s takes no integers without a scale; cast them first", row->name);
        ternary(&e, op, 0, 1, 2);
    }
    return build_elementwise(b, &e, inputs[0], row->arity > 1 && !is_power ? inputs[1] : NO_VALUE,
                             has_trait(op, COMPARES) ? plain_type(TYPE_UINT8) : type);
}

static bool computes_on_integers(const struct builder *b, enum scalar_op op, const int *inputs,
                                 struct element_type type) {
    int last = inputs[scalar_row(op)->arity - 1];
    if (!holds_plain_integers(b, inputs[0]) || !holds_plain_integers(b, last)) return false;
    if (!has_trait(op, COMPARES)) return is_plain_integer(&type);
    return float_truth(b, inputs[0]) == NO_VALUE && float_truth(b, last) == NO_VALUE;
}

/* An extreme of bytes that all stand for numbers in one way is that of the bytes. */
static bool keeps_bytes(const struct builder *b, enum scalar_op op, const int *inputs, struct element_type type) {
    if ((op != SCALAR_MAX && op != SCALAR_MIN) || is_float_type(type.type)) return false;
    struct element_type first = value_at(b, inputs[0]).element_type, second = value_at(b, inputs[1]).element_type;
    return same_element_type(&first, &type) && same_element_type(&second, &type);
}

static bool compares_as_tflite(const struct builder *b, enum scalar_op op, const int *inputs) {
    if (b->rounding == ROUNDING_EVEN || !has_trait(op, COMPARES) || scalar_row(op)->arity != 2) return false;
    struct element_type first = value_at(b, inputs[0]).element_type, second = value_at(b, inputs[1]).element_type;
    return type_bytes(first.type) == 1 && first.type == second.type && smaller(first.scale, second.scale) > 0 &&
           larger(first.scale, second.scale) < 1;
}

/* TFLite rounds both sides to 256ths, and compares those. */
static int build_rounded_comparison(struct builder *b, enum scalar_op op, const int *inputs) {
    struct expr e = integer_expr(STORED_VALUES);
    int sides[2];
    for (int i = 0; i < 2; i++) {
        struct element_type type = value_at(b, inputs[i]).element_type;
        int fine = with_integer(&e, SCALAR_MUL, with_integer(&e, SCALAR_SUB, i, type.zero_point), 256);
        sides[i] = append_rescaling(&e, fine, fixed_point(type.scale), b->rounding);
    }
    binary(&e, op, sides[0], sides[1]);
    return build_elementwise(b, &e, inputs[0], inputs[1], plain_type(TYPE_UINT8));
}

int build_scalar_op(struct builder *b, enum scalar_op op, const int *inputs, struct element_type type) {
    const struct scalar_op_row *row = scalar_row(op);
    struct element_type floats = plain_type(TYPE_FLOAT32), first = value_at(b, inputs[0]).element_type;
    struct expr e = {0};
    if (b->failed) return NO_VALUE;
    if (computes_on_integers(b, op, inputs, type) || keeps_bytes(b, op, inputs, type))
        return build_on_integers(b, op, inputs, type);
    if (!row->real) return refuse_build(b, "%s takes only integers without a scale", row->name);
    if (compares_as_tflite(b, op, inputs)) return build_rounded_comparison(b, op, inputs);
    bool is_power = op == SCALAR_POW && append_simple_power(b, inputs, &e);
    if (!is_power) e = expr_of_op(op);
    if (has_trait(op, COMPARES)) {
        int left = build_floats(b, inputs[0]), right = row->arity > 1 ? build_floats(b, inputs[1]) : NO_VALUE;
        return build_cast(b, build_elementwise(b, &e, left, right, floats), TYPE_UINT8);
    }
    if (row->arity > 1 && !is_power) return build_arithmetic(b, &e, inputs[0], inputs[1], type);
    if (type_bytes(first.type) == 1 && first.scale > 0) return build_elementwise(b, &e, inputs[0], NO_VALUE, type);
    return build_convert(b, build_elementwise(b, &e, build_floats(b, inputs[0]), NO_VALUE, floats), type);
}

int build_op(struct builder *b, enum scalar_op op, int first, int second) {
    return build_scalar_op(b, op, (const int[]){first, second}, value_at(b, first).element_type);
}

int build_op_with(struct builder *b, enum scalar_op op, int first, double number) {
    return build_op(b, op, first, build_number(b, number, holds_plain_integers(b, first) ? TYPE_INT32 : TYPE_FLOAT32));
}
