#include "kernel/write/epilogue.h"

#include "kernel/schedule.h"

bool fits_epilogue(const struct expr *epilogue) {
    struct expr head = *epilogue;
    take_activation(&head);
    return is_identity(&head) || (reads_operand(&head, 1) && temporaries_for(&head, true) == 0);
}

void emit_accumulation(struct function *function, int to, int sum, int addend) {
    struct expr head = function->schedule->geometry->epilogue;
    take_activation(&head);
    emit_vector_expr(function, &head, &(struct expr_registers){.operands = {sum, addend}, .result = to});
}
