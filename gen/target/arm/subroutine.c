#include "target/arm/subroutine.h"

#include "base/arith.h"
#include "target/pool.h"

#include <inttypes.h>
#include <string.h>

enum { WORD = 4, SHORT_JUMP = 1 << 18 };

static void append(struct text *words, struct a64_instruction instruction) {
    uint32_t word = a64_encode(instruction);
    text_add_bytes(words, (const char *)&word, WORD);
}

void add_word(struct subroutine *subroutine, struct a64_instruction instruction) {
    append(&subroutine->words, instruction);
}

void add_number(struct subroutine *subroutine, int to, int from, int64_t number) {
    int64_t low = imaxabs(number) & 4095, high = imaxabs(number) >> 12;
    if (high > 4095) {
        for (int quarter = 0; quarter < 4; quarter++)
            add_word(subroutine,
                     (struct a64_instruction){(enum a64_form)(A64_MOVZ + quarter), A64_DISTANCE,
                                              .immediate = (int64_t)((uint64_t)number >> 16 * quarter & 0xFFFF)});
        add_word(subroutine, (struct a64_instruction){A64_ADD_ADDRESS, to, from, A64_DISTANCE, 0});
        return;
    }
    if (high)
        add_word(subroutine, (struct a64_instruction){number < 0 ? A64_SUB_HIGH : A64_ADD_HIGH, to, from, 0, high});
    if (high) from = to;
    if (low || from != to)
        add_word(subroutine, (struct a64_instruction){number < 0 ? A64_SUB_LOW : A64_ADD_LOW, to, from, 0, low});
}

static bool same_argument(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

/* A loop has too few pointers to fill the arguments, so only straight code is ever cut in two. */
int argument_register(struct subroutine *subroutine, const char *name) {
    for (int i = 0; i < subroutine->argument_count; i++)
        if (same_argument(subroutine->arguments[i], name)) return i;
    if (subroutine->argument_count == A64_ARGUMENTS) end_subroutine(subroutine);
    subroutine->arguments[subroutine->argument_count] = name;
    return subroutine->argument_count++;
}

/* Displacements are short, so a far element gets a window, which then serves its neighbours too. */
struct a64_address address_for(struct subroutine *subroutine, enum a64_form access, const char *pointer,
                               int64_t bytes_on) {
    int argument = argument_register(subroutine, pointer);
    if (a64_reaches(access, bytes_on)) return (struct a64_address){argument, bytes_on};
    for (int i = 0; i < min64(subroutine->windows_opened, A64_WINDOWS); i++) {
        const struct window_register *window = &subroutine->windows[i];
        if (window->argument == argument && a64_reaches(access, bytes_on - window->offset))
            return (struct a64_address){A64_FIRST_WINDOW + i, bytes_on - window->offset};
    }
    int oldest = subroutine->windows_opened++ % A64_WINDOWS;
    subroutine->windows[oldest] = (struct window_register){argument, bytes_on};
    add_number(subroutine, A64_FIRST_WINDOW + oldest, argument, bytes_on);
    return (struct a64_address){A64_FIRST_WINDOW + oldest, 0};
}

static const struct loop_pointer *loop_pointer(const struct subroutine *subroutine, int argument) {
    const struct block_loop *loop = subroutine->block->loop;
    for (int i = 0; loop && i < loop->pointer_count; i++)
        if (same_argument(loop->pointers[i].name, subroutine->arguments[argument])) return &loop->pointers[i];
    return NULL;
}

/* The count is one more argument, and may be 0. */
static void wrap_in_loop(struct subroutine *subroutine) {
    int counter = subroutine->argument_count++;
    subroutine->arguments[counter] = subroutine->block->loop->count.text;
    for (int i = 0; i < counter; i++) {
        const struct loop_pointer *moving = loop_pointer(subroutine, i);
        if (moving) add_number(subroutine, i, i, moving->stride * type_bytes(moving->type));
    }
    add_number(subroutine, counter, counter, -1);
    int64_t length = (int64_t)subroutine->words.length / WORD;
    if (length < SHORT_JUMP) {
        add_word(subroutine, (struct a64_instruction){A64_CBNZ, counter, .immediate = -length});
    } else {
        add_word(subroutine, (struct a64_instruction){A64_CBZ, counter, .immediate = 2});
        add_word(subroutine, (struct a64_instruction){A64_B, .immediate = -length - 1});
    }
    struct text whole = {0};
    append(&whole, (struct a64_instruction){A64_CBNZ, counter, .immediate = 2});
    append(&whole, (struct a64_instruction){.form = A64_RET});
    text_take(&whole, &subroutine->words);
    subroutine->words = whole;
}

static void print_call(const struct subroutine *subroutine, int number) {
    const char *prefix = subroutine->block->prefix;
    text_indent(subroutine->out, subroutine->block->indent);
    text_printf(subroutine->out, "((void (*)())%s_code%d)(", prefix, number);
    for (int i = 0; i < subroutine->argument_count; i++) {
        const struct loop_pointer *moving = loop_pointer(subroutine, i);
        text_add(subroutine->out, i ? ", " : "");
        if (subroutine->arguments[i])
            text_add(subroutine->out, moving ? moving->start.text : subroutine->arguments[i]);
        else
            text_printf(subroutine->out, "%s_pool", prefix);
    }
    text_add(subroutine->out, ");\n");
}

void end_subroutine(struct subroutine *subroutine) {
    if (subroutine->words.length > 0 && !subroutine->block->unprinted->is_found) {
        if (subroutine->block->loop) wrap_in_loop(subroutine);
        add_word(subroutine, (struct a64_instruction){.form = A64_RET});
        print_call(subroutine, pool_function(subroutine->block->pool, &subroutine->words));
    }
    subroutine->out->failed |= subroutine->words.failed;
    text_free(&subroutine->words);
    subroutine->argument_count = subroutine->windows_opened = 0;
}
