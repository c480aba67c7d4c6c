#include "kernel/write/epilogue.h"

#include "kernel/schedule.h"

void emit_accumulation(struct function *function, int to, int sum, int addend) {
    struct expr head = epilogue_head(&function->schedule->geometry->epilogue);
    emit_vector_expr(function, &head, &(struct expr_registers){.operands = {sum, addend}, .result = to});
}
