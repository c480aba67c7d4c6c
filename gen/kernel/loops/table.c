/* A line of a map from bytes to bytes, as look-ups in a table of all its results. */
#include "cwriter/array.h"
#include "kernel/loops/body.h"

/* Its entries are in the order of the input's bytes as unsigned numbers. */
static struct phrase define_table(const struct map_body *body) {
    struct unit *unit = body->function->unit;
    enum type from = body->refs->at[REF_FIRST].element_type.type, to = body->refs->at[REF_OUTPUT].element_type.type;
    struct phrase name = phrase("%s_results", unit->name);
    uint8_t results[BYTE_VALUES];
    struct expr expr = stored_expr(body->map, body->refs);
    for (int i = 0; i < BYTE_VALUES && !body->map->results; i++) {
        double operand = element_at(&(uint8_t){(uint8_t)i}, from, 0);
        set_element(results, to, i, evaluate(&expr, (const double[MAX_OPERANDS]){operand}));
    }
    emit_array(&unit->tables, name.text, body->map->results ? body->map->results : results, to, BYTE_VALUES);
    return name;
}

static void look_up_vectors(const struct map_body *body, const char *table, int64_t vectors) {
    struct function *function = body->function;
    for (struct loop loop = loop_over(function, "i", vectors); next_trip(&loop);) {
        struct address to = advanced(body->addresses[REF_OUTPUT], &loop, LOOKED_UP_BYTES);
        struct address from = advanced(body->addresses[REF_FIRST], &loop, LOOKED_UP_BYTES);
        to = bind_pointer(function, WRITABLE, "to", to);
        from = bind_pointer(function, READ_ONLY, "from", from);
        instruct(function, (struct instruction){V_LOOK_UP, .pointer = to.base, .offset = to.offset, .type = to.type,
                                                .source = {from.base, from.offset, .type = from.type}, .table = table});
    }
    print_block(function); /* which still points at the table's name */
}

static struct phrase element_at_trip(const struct map_body *body, int ref, const struct loop *loop, int64_t first) {
    int64_t stride = body->refs->at[ref].strides[body->map->loops.rank - 1];
    struct address index = advanced(moved(address_at(NULL), first * stride), loop, stride);
    return phrase("%s[%s]", body->addresses[ref].base, address_phrase(&index).text);
}

void emit_table_line(const struct map_body *body, int64_t count) {
    struct function *function = body->function;
    const struct tensor_ref *refs = body->refs->at;
    int last = body->map->loops.rank - 1;
    struct phrase table = define_table(body);
    bool is_dense = refs[REF_OUTPUT].strides[last] == 1 && refs[REF_FIRST].strides[last] == 1;
    int64_t vectors = is_dense && function->mode == function->unit->machine.isa->maps ? count / LOOKED_UP_BYTES : 0;
    int64_t done = vectors * LOOKED_UP_BYTES;
    look_up_vectors(body, table.text, vectors);
    for (struct loop loop = loop_over(function, "i", count - done); next_trip(&loop);)
        line(function, "%s = %s[(uint8_t)%s];", element_at_trip(body, REF_OUTPUT, &loop, done).text, table.text,
             element_at_trip(body, REF_FIRST, &loop, done).text);
}
