/* Machine code as small functions, since tcc has no assembler for AArch64. Each is a constant array of words, which the
 * C calls with its pointers as the arguments. Sums stay in their registers from one call to the next: tcc
 * touches vector registers only for arithmetic on floats, and the C between blocks has none. */
#ifndef CONVGEN_TARGET_ARM_SUBROUTINE_H
#define CONVGEN_TARGET_ARM_SUBROUTINE_H

#include "target/arm/encoder.h"
#include "target/instruction.h"

/* x0 to x7 are the arguments. The windows follow, each of which holds one of those plus a constant. */
enum { A64_ARGUMENTS = 8, A64_WINDOWS = 7, A64_FIRST_WINDOW = 9, A64_ELEMENT = 16, A64_DISTANCE = 17 };

struct subroutine {
    struct text *out;
    const struct block *block;
    struct text words;
    const char *arguments[A64_ARGUMENTS]; /* C expressions; NULL stands for the pool of constants */
    int argument_count;
    struct window_register {
        int argument;
        int64_t offset;
    } windows[A64_WINDOWS];
    int windows_opened;
};

struct a64_address {
    int base;
    int64_t displacement;
};

/* Use what these give before asking for more, since that may end the subroutine. */
int argument_register(struct subroutine *subroutine, const char *name);
struct a64_address address_for(struct subroutine *subroutine, enum a64_form access, const char *pointer,
                               int64_t bytes_on);

void add_word(struct subroutine *subroutine, struct a64_instruction instruction);

/* On general registers. */
void add_number(struct subroutine *subroutine, int to, int from, int64_t number);

/* Prints the call, with the block's loop inside it. */
void end_subroutine(struct subroutine *subroutine);

#endif
