#include "target/dialect.h"

#include <stddef.h>
#include <string.h>

struct speaker {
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
        if (is_narrow(type) && dialect->narrow_forms[opcode]) return dialect->narrow_forms[opcode];
        if (dialect->forms[opcode]) return dialect->forms[opcode];
    }
    return NULL;
}

static void say(const struct speaker *speaker, const struct instruction *instruction, const char *form) {
    struct printer printer = speaker->printer;
    if (instruction->opcode == V_SUM_LANES && printer.target->lanes == 1) return;
    int pieces = form && strstr(form, "$l") ? speaker->dialect->pieces : 1;
    for (; printer.piece < pieces; printer.piece++) print_form(&printer, instruction, form);
}

static void say_load(const struct speaker *speaker, const struct instruction *load) {
    const struct dialect *dialect = speaker->dialect;
    bool is_partial = load->opcode == V_LOAD && load->mask != first_lanes(speaker->printer.target->lanes);
    if (is_partial && dialect->masked) dialect = dialect->masked;
    if (load->opcode != V_LOAD)
        say(speaker, load, form_for(dialect, load->opcode, load->type));
    else if (is_partial && dialect == speaker->dialect)
        say(speaker, load, form_for(dialect, V_GATHER, load->type));
    else
        say(speaker, load, FORM(dialect, loads[load->type]));
    if (load->zero_point) say(speaker, load, FORM(dialect, subtraction));
}

static void say_store(const struct speaker *speaker, const struct instruction *store) {
    const struct dialect *dialect = speaker->dialect;
    struct instruction masked = *store;
    masked.mask = first_lanes(store->count);
    if (store->stride == 1 && store->count == speaker->printer.target->lanes)
        say(speaker, store, FORM(dialect, stores[store->type]));
    else if (store->stride == 1 && dialect->masked)
        say(speaker, &masked, FORM(dialect->masked, stores[store->type]));
    else if (FORM(dialect, stores[store->type]))
        print_store_by_lanes(&speaker->printer, store, FORM(dialect, stores[store->type]));
    else
        cannot_print(speaker->printer.block, store);
}

static void catch_up(struct speaker *speaker, int reg) {
    if (speaker->deferred[reg]) say_load(speaker, speaker->deferred[reg]);
    speaker->deferred[reg] = NULL;
}

static void say_multiply_add(struct speaker *speaker, const struct instruction *fma) {
    const struct dialect *dialect = speaker->dialect;
    if (speaker->deferred[fma->b]) catch_up(speaker, fma->a);
    const struct instruction *load = speaker->deferred[fma->a] ? speaker->deferred[fma->a] : speaker->deferred[fma->b];
    if (!load) {
        say(speaker, fma,
            dialect->to_sum && adds_to_sum(speaker->printer.block, fma) ? dialect->to_sum
                                                                        : form_for(dialect, V_FMA, fma->type));
        return;
    }
    struct instruction fused = *load;
    fused.to = fma->to;
    fused.b = load->to;
    fused.a = load->to == fma->a ? fma->b : fma->a;
    say(speaker, &fused, load->opcode == V_BROADCAST ? dialect->by_scalar : dialect->by_memory);
    if (load->opcode != V_BROADCAST) speaker->deferred[load->to] = NULL;
}

/* Whether the load can wait, since what reads it first adds a product to a sum. All its other readers then do. */
static bool can_defer(const struct speaker *speaker, const struct instruction *load) {
    const struct block *block = speaker->printer.block;
    bool fuses = load->opcode == V_BROADCAST ? speaker->dialect->by_scalar != NULL
                                             : speaker->dialect->by_memory && is_narrow(load->type);
    if (!fuses || load->to < block->kept) return false;
    const struct instruction *next = load + 1, *end = block->instructions + block->count;
    while (next < end && next->a != load->to && next->b != load->to) next++;
    return next < end && adds_to_sum(block, next);
}

static void print_copy(const struct printer *printer, const struct instruction *copy) {
    const struct target *target = printer->target;
    bool is_whole = copy->opcode == V_COPY && copy->stride == 1 && copy->count == target->multiplier.copy_lanes;
    const char *form = is_whole ? FORM(target->dialect, copies[copy->source.type][copy->type]) : NULL;
    if (form)
        print_form(printer, copy, form);
    else
        print_plain_copy(printer, copy);
}

static void say_instruction(struct speaker *speaker, const struct instruction *instruction) {
    enum opcode opcode = instruction->opcode;
    if (opcode < V_STORE) speaker->deferred[instruction->to] = NULL;
    if (opcode <= V_GATHER && can_defer(speaker, instruction))
        speaker->deferred[instruction->to] = instruction;
    else if (opcode <= V_GATHER)
        say_load(speaker, instruction);
    else if (opcode == V_STORE)
        say_store(speaker, instruction);
    else if (opcode == V_FMA)
        say_multiply_add(speaker, instruction);
    else if (opcode == V_COPY || opcode == V_FILL)
        print_copy(&speaker->printer, instruction);
    else
        say(speaker, instruction, opcode == V_PARAGRAPH ? "" : form_for(speaker->dialect, opcode, instruction->type));
}

void print_dialect(struct text *out, const struct block *block, const struct target *target) {
    struct speaker speaker = {.printer = {out, block, target, target->dialect->cast, 0}, .dialect = target->dialect};
    for (int i = 0; i < block->count; i++) say_instruction(&speaker, &block->instructions[i]);
}
