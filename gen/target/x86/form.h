/* Prints an instruction from a form: the line of C that it becomes, with a letter after each `$` for an operand.
 *
 *   $d $a $b $c  the registers            $p  the address, as `x + 8`      $e  the element there, as `x[8]`
 *   $m  the mask, in hexadecimal          $k  the mask as -1 and 0         $i  the indices
 *   $v  the first value                   $V  all the values               $f  the name in `pointer`
 *   $n  the prefix of functions           $N  the prefix of macros         $0 to $3  the address of each quad
 */
#ifndef CONVGEN_TARGET_X86_FORM_H
#define CONVGEN_TARGET_X86_FORM_H

#include "target/target.h"

extern const struct target_macro x86_macros[];

struct printer {
    struct text *out;
    const struct block *block;
    const struct target *target;
};

/* A form may have several lines. */
void print_form(const struct printer *printer, const struct instruction *instruction, const char *form);

/* A strided store, for targets that have no quick one: `spill` stores the register to the array `lanes`. */
void print_store_by_lanes(const struct printer *printer, const struct instruction *store, const char *spill);

/* The immediate of a permutation that does the same within each four lanes, or -1. */
int quad_permutation(const struct instruction *permute, int lanes);

/* Without it, the host's SSE code would run slowly afterwards. */
#define VZEROUPPER "__asm__ volatile(\".byte 0xc5,0xf8,0x77\");\n"

/* The block printer for libtcc. */
void print_machine_code(struct text *out, const struct block *block, const struct target *target);

#endif
