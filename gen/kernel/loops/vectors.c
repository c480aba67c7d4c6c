/* A line of a map, in the vector vocabulary. */
#include "base/arith.h"
#include "cwriter/access.h"
#include "cwriter/activation.h"
#include "cwriter/vector_expr.h"
#include "kernel/loops/body.h"

enum { RESULT, FIRST = REF_FIRST, SECOND = REF_SECOND, THIRD = REF_THIRD, KEPT };

static int64_t stride_of(const struct map_body *body, int ref) {
    return body->refs->at[ref].strides[body->map->loops.rank - 1];
}

/* A single input is loaded where its result will be. */
static bool works_in_place(const struct map_body *body) {
    return body->refs->count == REF_SECOND;
}

/* Such an operand is loaded once, ahead of the loop. */
static bool is_repeated(const struct map_body *body, int ref) {
    return stride_of(body, ref) == 0 && !works_in_place(body);
}

static void emit_vector(const struct map_body *body, const struct expr *head, int64_t first, int64_t count) {
    struct function *function = body->function;
    struct expr_registers registers = {{works_in_place(body) ? RESULT : FIRST, SECOND, THIRD}, RESULT, KEPT};
    for (int ref = REF_FIRST; ref < body->refs->count; ref++) {
        struct access access = strided_access(first * stride_of(body, ref), stride_of(body, ref), count);
        if (!is_repeated(body, ref))
            load(function, registers.operands[ref - REF_FIRST], &body->addresses[ref], &access);
    }
    emit_vector_expr(function, head, &registers);
    activate(function, RESULT);
    begin_paragraph(function); /* the output may be an input, and a compiler must see that all is read first */
    store(function, RESULT, &body->addresses[REF_OUTPUT], first * stride_of(body, REF_OUTPUT),
          stride_of(body, REF_OUTPUT), count);
}

void emit_vector_line(const struct map_body *body, const struct expr *head, int64_t count) {
    static const char *const names[MAX_REFS] = {"to", "from_a", "from_b", "from_c"};
    struct function *function = body->function;
    int64_t lanes = function->mode->lanes,
            each = lanes * (computes_integers(function->mode) ? bodies_per_trip(function->unit) : 1);
    name_registers(function, FOR_VALUES, 0, KEPT);
    name_registers(function, FOR_TEMPORARIES, KEPT, temporaries_for(head, works_in_place(body)));
    for (int ref = REF_FIRST; ref < body->refs->count; ref++)
        if (is_repeated(body, ref)) load_broadcast(function, ref, &body->addresses[ref], 0);
    if (body->map->shares) load_broadcast(function, THIRD, &body->addresses[REF_THIRD], 0);
    for (struct loop loop = loop_over(function, "i", count / each); next_trip(&loop);) {
        struct map_body inner = *body;
        for (int ref = 0; ref < body->refs->count && ref < MAX_REFS; ref++)
            inner.addresses[ref] = bind_pointer(function, ref == REF_OUTPUT ? WRITABLE : READ_ONLY, names[ref],
                                                advanced(body->addresses[ref], &loop, each * stride_of(body, ref)));
        for (int64_t first = 0; first < each; first += lanes) emit_vector(&inner, head, first, lanes);
    }
    for (int64_t first = count - count % each; first < count; first += lanes)
        emit_vector(body, head, first, min64(lanes, count - first));
}
