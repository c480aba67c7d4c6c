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

static void look_up(struct function *function, const char *table, struct address to, struct address from,
                    int64_t count) {
    instruct(function, (struct instruction){V_LOOK_UP, .pointer = to.base, .offset = to.offset, .type = to.type,
                                            .source = {from.base, from.offset, .type = from.type}, .table = table,
                                            .count = (int)count});
}

/* The loop leaves so much that the rest divides into one or two look-ups. */
static void look_up_vectors(const struct map_body *body, const char *table, int64_t count) {
    struct function *function = body->function;
    struct address to = body->addresses[REF_OUTPUT], from = body->addresses[REF_FIRST];
    int64_t trips = count / LONGEST_LOOK_UP, rest = count % LONGEST_LOOK_UP;
    if (rest > 0 && rest < SHORTEST_LOOK_UP) trips--;
    for (struct loop loop = loop_over(function, "i", trips); next_trip(&loop);) {
        struct address next = bind_pointer(function, WRITABLE, "to", advanced(to, &loop, LONGEST_LOOK_UP));
        look_up(function, table, next,
                bind_pointer(function, READ_ONLY, "from", advanced(from, &loop, LONGEST_LOOK_UP)), LONGEST_LOOK_UP);
    }
    for (int64_t done = trips * LONGEST_LOOK_UP; done < count; done += rest) {
        rest = count - done > LONGEST_LOOK_UP ? SHORTEST_LOOK_UP : count - done;
        look_up(function, table, moved(to, done), moved(from, done), rest);
    }
    print_block(function); /* which still points at the table's name */
}

/* Of `count` elements, which start `first` on from where the loop stands. */
static void look_up_elements(const struct map_body *body, const char *table, const struct loop *loop, int64_t first,
                             int64_t count) {
    for (int64_t i = first; i < first + count; i++) {
        struct phrase elements[REF_SECOND];
        for (int ref = 0; ref < REF_SECOND; ref++) {
            int64_t stride = body->refs->at[ref].strides[body->map->loops.rank - 1];
            struct address index = moved(advanced(address_at(NULL), loop, count * stride), i * stride);
            elements[ref] = phrase("%s[%s]", body->addresses[ref].base, address_phrase(&index).text);
        }
        line(body->function, "%s = %s[(uint8_t)%s];", elements[REF_OUTPUT].text, table, elements[REF_FIRST].text);
    }
}

void emit_table_line(const struct map_body *body, int64_t count) {
    struct function *function = body->function;
    const struct tensor_ref *refs = body->refs->at;
    int last = body->map->loops.rank - 1;
    struct phrase table = define_table(body);
    bool is_dense = refs[REF_OUTPUT].strides[last] == 1 && refs[REF_FIRST].strides[last] == 1;
    if (is_dense && count >= SHORTEST_LOOK_UP && looks_up_vectors(function->unit)) {
        look_up_vectors(body, table.text, count);
        return;
    }
    int64_t each = bodies_per_trip(function->unit);
    for (struct loop loop = loop_over(function, "i", count / each); next_trip(&loop);)
        look_up_elements(body, table.text, &loop, 0, each);
    look_up_elements(body, table.text, &(struct loop){0}, count - count % each, count % each);
}
