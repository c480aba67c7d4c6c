#include "kernel/activation.h"

#include "base/arith.h"
#include "cwriter/template.h"
#include "cwriter/unit.h"
#include "templates.h"

#include <math.h>

/* The value comes and goes in VALUE. Every form lets a NaN through, as PyTorch's do. */
enum { VALUE, CONSTANT, T0, T1, T2, REGISTER_COUNT };

static void with_constant(struct function *function, enum opcode opcode, int to, float constant, int from) {
    set_constant(function, CONSTANT, constant);
    compute(function, opcode, to, CONSTANT, from);
}

static void clamp(struct function *function, int value, float min, float max) {
    if (!isinf(min)) with_constant(function, V_MAX, value, min, value);
    if (!isinf(max)) with_constant(function, V_MIN, value, max, value);
}

/* Splits e^x, with x in T0, as T1 * (1 + T2): a power of two, and a series for what is left, less its leading 1. The
 * power stays finite, since -ffast-math divides by way of a reciprocal, which turns an infinity into a NaN. */
static void split_exponential(struct function *function) {
    static const float series[] = {1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1};
    const float log2_e = 1.44269504F, bias = 127;
    const float ln2_head = 0.693359375F, ln2_tail = -2.12194440e-4F; /* a whole number times the head is exact */
    clamp(function, T0, -87, 88);
    with_constant(function, V_MUL, T1, log2_e, T0);
    with_constant(function, V_ADD, T1, bias + 0.5F, T1);
    set_constant(function, CONSTANT, 0);
    compute(function, V_MAX, T1, T1, CONSTANT); /* no NaN may become an integer; T0 still carries it */
    compute(function, V_TRUNCATE, T1, T1, T1);
    with_constant(function, V_SUB, T2, bias, T1);
    compute(function, V_EXPONENT, T1, T1, T1);
    set_constant(function, CONSTANT, ln2_head);
    multiply_add(function, T0, T2, CONSTANT, T0);
    set_constant(function, CONSTANT, ln2_tail);
    multiply_add(function, T0, T2, CONSTANT, T0);

    set_constant(function, T2, series[0]);
    for (int i = 1; i < COUNT_OF(series); i++) {
        set_constant(function, CONSTANT, series[i]);
        multiply_add(function, T2, T2, T0, CONSTANT);
    }
    compute(function, V_MUL, T2, T2, T0);
}

/* The sigmoid is T1 / T0, where T0 is 1 + e^-x. That stops growing at x = -88, so from there T1 falls from 1 to 0. */
static void logistic_fraction(struct function *function) {
    with_constant(function, V_MUL, T0, -1, VALUE);
    split_exponential(function);
    with_constant(function, V_ADD, T2, 1, T2);
    multiply_add(function, T0, T1, T2, CONSTANT);
    with_constant(function, V_ADD, T1, 89, VALUE);
    clamp(function, T1, 0, 1);
}

static void sigmoid(struct function *function) {
    logistic_fraction(function);
    compute(function, V_DIV, VALUE, T1, T0);
}

static void silu(struct function *function) {
    logistic_fraction(function);
    compute(function, V_MUL, VALUE, VALUE, T1);
    compute(function, V_DIV, VALUE, VALUE, T0);
}

/* m / (m + 2), with m = e^2x - 1 formed without cancellation, so that small values keep their precision. */
static void hyperbolic_tangent(struct function *function) {
    clamp(function, VALUE, -10, 10);
    compute(function, V_ADD, T0, VALUE, VALUE);
    split_exponential(function);
    with_constant(function, V_ADD, T0, -1, T1);
    multiply_add(function, T0, T1, T2, T0);
    with_constant(function, V_ADD, T1, 2, T0);
    compute(function, V_DIV, VALUE, T0, T1);
}

/* The clamp comes last, or -ffast-math could multiply by 6 before it divides, and overflow. */
static void hard_swish(struct function *function) {
    with_constant(function, V_ADD, T0, 3, VALUE);
    with_constant(function, V_MUL, T0, 1.0F / 6, T0);
    clamp(function, T0, 0, 1);
    compute(function, V_MUL, VALUE, VALUE, T0);
}

static void leaky_relu(struct function *function, float alpha) {
    with_constant(function, V_MIN, T0, 0, VALUE);
    compute(function, V_MAX, VALUE, CONSTANT, VALUE);
    set_constant(function, CONSTANT, alpha);
    multiply_add(function, VALUE, T0, CONSTANT, VALUE);
}

static void hard_sigmoid(struct function *function, const struct activation *activation) {
    with_constant(function, V_MUL, VALUE, activation->alpha, VALUE);
    with_constant(function, V_ADD, VALUE, activation->beta, VALUE);
    clamp(function, VALUE, 0, 1);
}

/* max(x, 0) + alpha * (e^min(x, 0) - 1) */
static void elu(struct function *function, float alpha) {
    with_constant(function, V_MIN, T0, 0, VALUE);
    compute(function, V_MAX, VALUE, CONSTANT, VALUE);
    split_exponential(function);
    with_constant(function, V_ADD, T0, -1, T1);
    multiply_add(function, T0, T1, T2, T0);
    set_constant(function, CONSTANT, alpha);
    multiply_add(function, VALUE, T0, CONSTANT, VALUE);
}

static void apply(struct function *function, const struct activation *activation) {
    switch (activation->type) {
    case ACTIVATION_NONE: break;
    case ACTIVATION_RELU: clamp(function, VALUE, 0, INFINITY); break;
    case ACTIVATION_RELU6: clamp(function, VALUE, 0, 6); break;
    case ACTIVATION_CLIP: clamp(function, VALUE, activation->min, activation->max); break;
    case ACTIVATION_LEAKY_RELU: leaky_relu(function, activation->alpha); break;
    case ACTIVATION_HARD_SWISH: hard_swish(function); break;
    case ACTIVATION_HARD_SIGMOID: hard_sigmoid(function, activation); break;
    case ACTIVATION_ELU: elu(function, activation->alpha); break;
    case ACTIVATION_SIGMOID: sigmoid(function); break;
    case ACTIVATION_SILU: silu(function); break;
    case ACTIVATION_TANH: hyperbolic_tangent(function); break;
    }
}

static void define_as_function(struct unit *unit, struct function function) {
    struct text body = end_function(&function);
    struct phrase attributes = function_attributes(unit, false);
    const struct hole holes[] = {{"attributes", .string = attributes.text},
                                 {"vector", .string = function.mode->vector.type},
                                 {"name", .string = unit->name},
                                 {"activation", .string = word_for(activation_words, (int)unit->activation.type)},
                                 {"body", .text = &body},
                                 {0}};
    fill_template(&unit->functions, template_activation, holes);
    text_add(&unit->functions, "\n");
}

void define_activation(struct unit *unit) {
    const struct activation *activation = &unit->activation;
    if (activation->type == ACTIVATION_NONE || computes_integers(unit->mode)) return;
    struct function function = begin_function(unit);
    if (unit->machine.isa->loopless)
        function.mode = unit->machine.isa->loopless->floats; /* it is called lane by lane */
    name_registers(&function, FOR_SUMS, VALUE, 1);
    name_registers(&function, FOR_TEMPORARIES, CONSTANT, REGISTER_COUNT - CONSTANT);
    function.names[VALUE] = (struct register_name){"value"};
    apply(&function, activation);

    if (!prints_machine_code(&function.unit->machine)) {
        define_as_function(unit, function);
        return;
    }
    unit->activation_steps = function.block;
    unit->activation_length = function.block_length;
    text_take(&unit->functions, &function.body); /* empty, but for a failure */
}

void activate(struct function *function, int value) {
    enum activation_type type = function->unit->activation.type;
    if (type == ACTIVATION_NONE) return;
    instruct(function,
             (struct instruction){.opcode = V_ACTIVATE, .to = value, .pointer = word_for(activation_words, (int)type)});
}
