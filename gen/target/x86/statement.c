#include "target/x86/statement.h"

#include <inttypes.h>
#include <string.h>

enum { WORD = 4, REACH = 1 << 28 /* elements that a displacement may cover */ };

static const int pointer_registers[STATEMENT_POINTERS] = {X86_RDI, X86_RSI, X86_RDX, X86_RCX, X86_RAX};
static const char constraints[STATEMENT_POINTERS] = {'D', 'S', 'd', 'c', 'a'};

static bool same_binding(const struct binding *a, const struct binding *b) {
    bool same_name = a->name && b->name ? strcmp(a->name, b->name) == 0 : a->name == b->name;
    return same_name && a->offset == b->offset;
}

static struct x86_operand bound_operand(struct statement *statement, struct binding binding, int64_t displacement) {
    int slot = 0;
    while (slot < statement->pointer_count && !same_binding(&statement->pointers[slot], &binding)) slot++;
    if (slot == STATEMENT_POINTERS) {
        end_statement(statement);
        slot = 0;
    }
    if (slot == statement->pointer_count) statement->pointers[statement->pointer_count++] = binding;
    return (struct x86_operand){pointer_registers[slot], true, (int32_t)displacement};
}

struct x86_operand element_operand(struct statement *statement, const char *pointer, int64_t offset) {
    return bound_operand(statement, (struct binding){pointer, false, offset - offset % REACH}, offset % REACH * WORD);
}

struct x86_operand variable_operand(struct statement *statement, const char *name) {
    return bound_operand(statement, (struct binding){name, true, 0}, 0);
}

/* Each constant is kept once, on a multiple of its size. */
struct x86_operand constant_operand(struct statement *statement, const void *words, int count) {
    struct text *pool = statement->block->pool;
    size_t size = (size_t)count * WORD, at = 0;
    while (at + size <= pool->length && memcmp(pool->bytes + at, words, size) != 0) at += size;
    if (at + size > pool->length) {
        while (pool->length % size != 0 && !pool->failed) text_add_bytes(pool, "\0\0\0", WORD);
        at = pool->length;
        text_add_bytes(pool, words, size);
    }
    return bound_operand(statement, (struct binding){0}, (int64_t)at);
}

void add_instruction(struct statement *statement, struct x86_instruction instruction) {
    uint8_t bytes[X86_LONGEST];
    int length = x86_encode(&instruction, statement->avx512, bytes);
    text_add_bytes(&statement->bytes, (const char *)bytes, (size_t)length);
}

/* Four bytes to a number where there are four, since tcc's time goes with the count of tokens. */
static void print_bytes(struct text *out, const unsigned char *bytes, size_t count) {
    static const char digits[] = "0123456789abcdef";
    for (size_t done = 0; done < count;) {
        size_t width = count - done >= WORD ? WORD : 1, length = 3;
        bool starts_list = done == 0 || done == count - count % WORD;
        if (starts_list) text_add(out, width == WORD ? ".long" : ";.byte");
        char number[3 + 2 * WORD] = {starts_list ? ' ' : ',', '0', 'x'};
        for (size_t i = width; i-- > 0;) {
            number[length++] = digits[bytes[done + i] >> 4];
            number[length++] = digits[bytes[done + i] & 15];
        }
        text_add_bytes(out, number, length);
        done += width;
    }
}

static void print_binding(const struct statement *statement, int slot) {
    const struct binding *binding = &statement->pointers[slot];
    text_printf(statement->out, "%s \"%c\"(", slot ? "," : " ::", constraints[slot]);
    if (binding->name)
        text_printf(statement->out, "%s%s", binding->takes_address ? "&" : "", binding->name);
    else
        text_printf(statement->out, "&%s_pool[0]", statement->block->prefix);
    if (binding->offset) text_printf(statement->out, " + %" PRId64, binding->offset);
    text_add(statement->out, ")");
}

void end_statement(struct statement *statement) {
    if (statement->bytes.length > 0) {
        text_indent(statement->out, statement->block->indent);
        text_add(statement->out, "__asm__ volatile(\"");
        print_bytes(statement->out, (const unsigned char *)statement->bytes.bytes, statement->bytes.length);
        text_add(statement->out, "\"");
        for (int slot = 0; slot < statement->pointer_count; slot++) print_binding(statement, slot);
        text_add(statement->out, ");\n");
    }
    statement->out->failed |= statement->bytes.failed;
    text_free(&statement->bytes);
    statement->pointer_count = 0;
}
