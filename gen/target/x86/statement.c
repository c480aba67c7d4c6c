#include "target/x86/statement.h"

#include "target/pool.h"

#include <inttypes.h>
#include <string.h>

enum { WORD = 4, REACH = LOOP_REACH /* elements that a displacement may cover */ };

static const int pointer_registers[STATEMENT_POINTERS] = {X86_RDI, X86_RSI, X86_RDX, X86_RCX, X86_RAX};
static const char *const register_names[STATEMENT_POINTERS] = {"rdi", "rsi", "rdx", "rcx", "rax"};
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

struct x86_operand element_operand(struct statement *statement, const char *pointer, int64_t offset, enum type type) {
    return bound_operand(statement, (struct binding){pointer, false, offset - offset % REACH},
                         offset % REACH * type_bytes(type));
}

struct x86_operand variable_operand(struct statement *statement, const char *name) {
    return bound_operand(statement, (struct binding){name, true, 0}, 0);
}

struct x86_operand constant_operand(struct statement *statement, const void *words, int count) {
    return bound_operand(statement, (struct binding){0}, (int64_t)pool_offset(statement->block->pool, words, count));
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

static const struct loop_pointer *loop_pointer(const struct statement *statement, int slot) {
    const struct block_loop *loop = statement->block->loop;
    const char *name = statement->pointers[slot].name;
    for (int i = 0; loop && name && i < loop->pointer_count; i++)
        if (strcmp(loop->pointers[i].name, name) == 0) return &loop->pointers[i];
    return NULL;
}

static void print_binding(const struct statement *statement, int slot) {
    const struct binding *binding = &statement->pointers[slot];
    const struct loop_pointer *moving = loop_pointer(statement, slot);
    text_printf(statement->out, "%s \"%c\"(", slot ? "," : " ::", constraints[slot]);
    if (binding->name)
        text_printf(statement->out, "%s%s", binding->takes_address ? "&" : "",
                    moving ? moving->start.text : binding->name);
    else
        text_printf(statement->out, "&%s_pool[0]", statement->block->prefix);
    if (binding->offset) text_printf(statement->out, " + %" PRId64, binding->offset);
    text_add(statement->out, ")");
}

/* tcc keeps nothing in registers from one statement to the next, so the loop may change its inputs. */
static void print_loop(struct statement *statement) {
    struct text *out = statement->out;
    int slot = statement->pointer_count++;
    statement->pointers[slot] = (struct binding){statement->block->loop->count.text, false, 0};
    const char *counter = register_names[slot];
    text_printf(out, "test %%%%%s,%%%%%s;jz 2f;1:", counter, counter);
    print_bytes(out, (const unsigned char *)statement->bytes.bytes, statement->bytes.length);
    for (int i = 0; i < slot; i++)
        if (loop_pointer(statement, i))
            text_printf(out, ";add $%" PRId64 ",%%%%%s",
                        loop_pointer(statement, i)->stride * type_bytes(loop_pointer(statement, i)->type),
                        register_names[i]);
    text_printf(out, ";dec %%%%%s;jnz 1b;2:", counter);
}

void end_statement(struct statement *statement) {
    if (statement->bytes.length > 0) {
        text_indent(statement->out, statement->block->indent);
        text_add(statement->out, "__asm__ volatile(\"");
        if (statement->block->loop)
            print_loop(statement);
        else
            print_bytes(statement->out, (const unsigned char *)statement->bytes.bytes, statement->bytes.length);
        text_add(statement->out, "\"");
        for (int slot = 0; slot < statement->pointer_count; slot++) print_binding(statement, slot);
        text_add(statement->out, ");\n");
    }
    statement->out->failed |= statement->bytes.failed;
    text_free(&statement->bytes);
    statement->pointer_count = 0;
}
