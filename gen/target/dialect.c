#include "target/dialect.h"

#include <inttypes.h>
#include <stddef.h>
#include <string.h>

struct dialect_printer {
    struct printer printer;
    const struct dialect *dialect;
    const struct instruction *deferred[MAX_REGISTERS]; /* loads that the multiply-adds may take in */
};

/* The first dialect's entry, or the same entry of the nearest base that has it. */
static const char *inherited(const struct dialect *dialect, const char *const *entry) {
    ptrdiff_t offset = (const char *)entry - (const char *)dialect;
    const char *form = NULL;
    for (; dialect && !form; dialect = dialect->base)
        memcpy((void *)&form, (const char *)dialect + offset, sizeof form);
    return form;
}

#define FORM(dialect, entry) inherited(dialect, &(dialect)->entry)

static bool is_narrow(enum type type) {
    return type_bytes(type) < 4;
}

static const char *form_for(const struct dialect *dialect, enum opcode opcode, enum type type) {
    for (; dialect; dialect = dialect->base) {
        if (type == TYPE_FLOAT32 && opcode <= V_GATHER && dialect->float_loads[opcode])
            return dialect->float_loads[opcode];
        if (is_narrow(type) && dialect->narrow_forms[opcode]) return dialect->narrow_forms[opcode];
        if (dialect->forms[opcode]) return dialect->forms[opcode];
    }
    return NULL;
}

static void print_each(const struct dialect_printer *dialect_printer, const struct instruction *instruction,
                       const char *form) {
    struct printer printer = dialect_printer->printer;
    if (instruction->opcode == V_SUM_LANES && printer.mode->lanes == 1) return;
    int registers = form && strstr(form, "$l") ? dialect_printer->dialect->registers : 1;
    for (; printer.register_index < registers; printer.register_index++) print_form(&printer, instruction, form);
}

static void print_load(const struct dialect_printer *dialect_printer, const struct instruction *load) {
    const struct dialect *dialect = dialect_printer->dialect;
    bool is_partial = load->opcode == V_LOAD && load->mask != first_lanes(dialect_printer->printer.mode->lanes);
    if (is_partial && dialect->masked) dialect = dialect->masked;
    if (load->opcode != V_LOAD)
        print_each(dialect_printer, load, form_for(dialect, load->opcode, load->type));
    else if (is_partial && dialect == dialect_printer->dialect)
        print_each(dialect_printer, load, form_for(dialect, V_GATHER, load->type));
    else
        print_each(dialect_printer, load, FORM(dialect, loads[load->type]));
    if (load->zero_point) print_each(dialect_printer, load, FORM(dialect, subtraction));
}

static void print_store(const struct dialect_printer *dialect_printer, const struct instruction *store) {
    const struct dialect *dialect = dialect_printer->dialect;
    struct instruction masked = *store;
    masked.mask = first_lanes(store->count);
    if (store->stride == 1 && store->count == dialect_printer->printer.mode->lanes)
        print_each(dialect_printer, store, FORM(dialect, stores[store->type]));
    else if (store->stride == 1 && dialect->masked)
        print_each(dialect_printer, &masked, FORM(dialect->masked, stores[store->type]));
    else if (FORM(dialect, stores[store->type]))
        print_store_by_lanes(&dialect_printer->printer, store, FORM(dialect, stores[store->type]));
    else
        cannot_print(dialect_printer->printer.block, store);
}

static void catch_up(struct dialect_printer *dialect_printer, int reg) {
    if (dialect_printer->deferred[reg]) print_load(dialect_printer, dialect_printer->deferred[reg]);
    dialect_printer->deferred[reg] = NULL;
}

static void print_multiply_add(struct dialect_printer *dialect_printer, const struct instruction *fma) {
    const struct dialect *dialect = dialect_printer->dialect;
    if (dialect_printer->deferred[fma->b]) catch_up(dialect_printer, fma->a);
    const struct instruction *load =
        dialect_printer->deferred[fma->a] ? dialect_printer->deferred[fma->a] : dialect_printer->deferred[fma->b];
    if (!load && dialect->outside_loops && !dialect_printer->printer.block->is_nested) {
        print_each(dialect_printer, fma, dialect->outside_loops);
        return;
    }
    if (!load) {
        print_each(dialect_printer, fma,
                   dialect->to_sum && adds_to_sum(dialect_printer->printer.block, fma)
                       ? dialect->to_sum
                       : form_for(dialect, V_FMA, fma->type));
        return;
    }
    struct instruction fused = *load;
    fused.to = fma->to;
    fused.b = load->to;
    fused.a = load->to == fma->a ? fma->b : fma->a;
    print_each(dialect_printer, &fused, load->opcode == V_BROADCAST ? dialect->by_scalar : dialect->by_memory);
    if (load->opcode != V_BROADCAST) dialect_printer->deferred[load->to] = NULL;
}

/* Whether the load can wait, since what reads it first adds a product to a sum. All its other readers then do. */
static bool can_defer(const struct dialect_printer *dialect_printer, const struct instruction *load) {
    const struct block *block = dialect_printer->printer.block;
    bool fuses = load->opcode == V_BROADCAST ? dialect_printer->dialect->by_scalar != NULL
                                             : dialect_printer->dialect->by_memory && is_narrow(load->type);
    if (!fuses || load->to < block->kept) return false;
    const struct instruction *next = load + 1, *end = block->instructions + block->count;
    while (next < end && next->a != load->to && next->b != load->to) next++;
    return next < end && adds_to_sum(block, next);
}

static void defer(struct dialect_printer *dialect_printer, const struct instruction *load) {
    const char *form = dialect_printer->dialect->scalar_load;
    if (form) print_form(&dialect_printer->printer, load, form);
    dialect_printer->deferred[load->to] = load;
}

static void print_copy(const struct printer *printer, const struct instruction *copy) {
    const struct vector_mode *mode = printer->mode;
    bool is_whole = copy->opcode == V_COPY && copy->stride == 1 && copy->count == mode->multiplier.copy_lanes;
    const char *form = is_whole ? FORM(mode->dialect, copies[copy->source.type][copy->type]) : NULL;
    if (form)
        print_form(printer, copy, form);
    else
        print_plain_copy(printer, copy);
}

/* The helper takes signed bytes, so it first flips the sign of others. */
static void print_square(const struct printer *printer, const struct instruction *copy) {
    bool is_wide = type_bytes(copy->type) > 1;
    int flip = (is_wide ? copy->source.type == TYPE_UINT8 : copy->zero_point != 0) ? INT8_MIN : 0;
    print_form(printer, copy,
               !printer->mode->multiplier.copies_squares
                   ? NULL
                   : phrase("$n_transpose($p, %" PRId64 ", $q, %" PRId64 ", %d, %d, %d);", copy->source.spacing,
                            copy->stride, flip, is_wide, is_wide ? copy->zero_point + flip : 0)
                         .text);
}

static void print_instruction(struct dialect_printer *dialect_printer, const struct instruction *instruction) {
    enum opcode opcode = instruction->opcode;
    if (opcode < V_STORE) dialect_printer->deferred[instruction->to] = NULL;
    if (opcode <= V_GATHER && can_defer(dialect_printer, instruction))
        defer(dialect_printer, instruction);
    else if (opcode <= V_GATHER)
        print_load(dialect_printer, instruction);
    else if (opcode == V_STORE)
        print_store(dialect_printer, instruction);
    else if (opcode == V_FMA)
        print_multiply_add(dialect_printer, instruction);
    else if (opcode == V_COPY_SQUARE)
        print_square(&dialect_printer->printer, instruction);
    else if (opcode == V_COPY || opcode == V_FILL)
        print_copy(&dialect_printer->printer, instruction);
    else
        print_each(dialect_printer, instruction,
                   opcode == V_PARAGRAPH ? "" : form_for(dialect_printer->dialect, opcode, instruction->type));
}

void print_dialect(struct text *out, const struct block *block, const struct vector_mode *mode) {
    struct dialect_printer dialect_printer = {.printer = {out, block, mode, mode->dialect->cast, 0},
                                              .dialect = mode->dialect};
    for (int i = 0; i < block->count; i++) print_instruction(&dialect_printer, &block->instructions[i]);
}
