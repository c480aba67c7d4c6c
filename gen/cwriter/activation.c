#include "cwriter/activation.h"

#include "cwriter/template.h"
#include "cwriter/unit.h"
#include "cwriter/vector_expr.h"
#include "templates.h"

enum { VALUE, FIRST_TEMPORARY };

static void define_as_function(struct unit *unit, struct function function) {
    struct text body = end_function(&function);
    struct phrase attributes = function_attributes(unit, false);
    const struct hole holes[] = {{"attributes", .string = attributes.text},
                                 {"vector", .string = function.mode->vector.type},
                                 {"name", .string = unit->name},
                                 {"activation", .string = scalar_name(unit->activation.op)},
                                 {"body", .text = &body},
                                 {0}};
    fill_template(&unit->functions, template_activation, holes);
    text_add(&unit->functions, "\n");
}

void define_activation(struct unit *unit) {
    const struct activation *activation = &unit->activation;
    if (activation->op == SCALAR_NONE || computes_integers(unit->mode)) return;
    struct function function = begin_function(unit);
    if (unit->machine.isa->loopless)
        function.mode = unit->machine.isa->loopless->floats; /* it is called lane by lane */
    name_registers(&function, FOR_SUMS, VALUE, 1);
    name_registers(&function, FOR_TEMPORARIES, FIRST_TEMPORARY, ACTIVATION_REGISTERS);
    function.names[VALUE] = (struct register_name){"value"};
    struct expr expr = expr_of_activation(activation);
    emit_vector_expr(&function, &expr, &(struct expr_registers){{VALUE}, VALUE, FIRST_TEMPORARY});

    if (!prints_machine_code(&function.unit->machine)) {
        define_as_function(unit, function);
        return;
    }
    unit->activation_code = function.block;
    unit->activation_length = function.block_length;
    text_take(&unit->functions, &function.body); /* empty, but for a failure */
}

void activate(struct function *function, int value) {
    enum scalar_op type = function->unit->activation.op;
    if (type == SCALAR_NONE) return;
    instruct(function, (struct instruction){.opcode = V_ACTIVATE, .to = value, .pointer = scalar_name(type)});
}
