/* Prints an instruction from a form: the line of C that it becomes, with a letter after each `$` for an operand.
 *
 *   $d $a $b $c  the registers            $p  the address, as `x + 8`      $e  the element there, as `x[8]`
 *   $m  the mask, in hexadecimal          $k  the mask as -1 and 0         $M  the mask with a bit for each byte
 *   $v  the first value                   $V  all the values               $f  the name in `pointer`
 *   $j  the first index                   $i  all the indices              $L  the element of each lane
 *   $z  the zero point                    $E  the element less that        $q  the address of a copy's source
 *   $n  the prefix of functions           $N  the prefix of macros         $x  the prefix of intrinsics
 *   $l  a register of a vector            $0 to $3  each quad's address    $P $Q  as $p and $q, but as `x, 8`
 *   $t  the table                         $C  the count                    $Z  twice the zero point, plus 1
 */
#ifndef CONVGEN_TARGET_FORM_H
#define CONVGEN_TARGET_FORM_H

#include "base/format.h"
#include "target/mode.h"

struct printer {
    struct text *out;
    const struct block *block;
    const struct vector_mode *mode;
    const char *cast; /* for each of $L; may be NULL */
    int register_index;
};

/* A form may have several lines. It is NULL if the mode has none for the instruction. */
void print_form(const struct printer *printer, const struct instruction *instruction, const char *form);

/* A store that the mode has no quick way for: `whole` is the form that stores all lanes side by side. */
void print_store_by_lanes(const struct printer *printer, const struct instruction *store, const char *whole);

/* V_COPY or V_FILL, in plain C. */
void print_plain_copy(const struct printer *printer, const struct instruction *copy);

#endif
