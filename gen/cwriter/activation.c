#include "cwriter/activation.h"

#include "cwriter/template.h"
#include "cwriter/unit.h"
#include "cwriter/vector_expr.h"
#include "templates.h"

enum { VALUE, FIRST_TEMPORARY };

/* One op lends the function its name. */
static const char *activation_name(const struct expr *activation) {
    enum scalar_op op = last_activation(activation).op;
    return op != SCALAR_NONE && activation->terms[activation->result].arguments[0] == 0 ? scalar_name(op)
                                                                                        : "activation";
}

static void define_as_function(struct unit *unit, struct function function) {
    struct text body = end_function(&function);
    struct phrase attributes = function_attributes(unit, false);
    const struct hole holes[] = {{"attributes", .string = attributes.text},
                                 {"vector", .string = function.mode->vector.type},
                                 {"name", .string = unit->name},
                                 {"activation", .string = activation_name(&unit->activation)},
                                 {"body", .text = &body},
                                 {0}};
    fill_template(&unit->functions, template_activation, holes);
    text_add(&unit->functions, "\n");
}

void define_activation(struct unit *unit) {
    if (is_identity(&unit->activation) || computes_integers(unit->mode)) return;
    struct function function = begin_function(unit);
    if (unit->machine.isa->loopless)
        function.mode = unit->machine.isa->loopless->floats; /* it is called lane by lane */
    name_registers(&function, FOR_SUMS, VALUE, 1);
    name_registers(&function, FOR_TEMPORARIES, FIRST_TEMPORARY, ACTIVATION_REGISTERS);
    function.names[VALUE] = (struct register_name){"value", FOR_SUMS};
    emit_vector_expr(&function, &unit->activation, &(struct expr_registers){{VALUE}, VALUE, FIRST_TEMPORARY});

    if (!prints_machine_code(&function.unit->machine)) {
        define_as_function(unit, function);
        return;
    }
    unit->activation_code = function.block;
    unit->activation_length = function.block_length;
    text_take(&unit->functions, &function.body); /* empty, but for a failure */
}

void activate(struct function *function, int value) {
    const struct expr *activation = &function->unit->activation;
    if (is_identity(activation)) return;
    instruct(function, (struct instruction){.opcode = V_ACTIVATE, .to = value, .pointer = activation_name(activation)});
}
