/* A unit is the C that one step becomes: its tables, its constants and its static functions. */
#ifndef CONVGEN_CWRITER_UNIT_H
#define CONVGEN_CWRITER_UNIT_H

#include "cwriter/loop.h"
#include "expr/activation.h"
#include "target/machine.h"
#include "target/pool.h"

enum { INDENT = 4, LINE_WIDTH = 120, MAX_CODE_BYTES = 64 << 20 };

struct unit {
    struct machine machine;
    const struct vector_mode *mode;
    bool saves_code;
    bool is_loopless;       /* all its loops are unrolled */
    struct expr activation; /* of one operand */
    const char *name;
    struct phrase macro_name;

    /* For a kernel's own code. Nothing here reads them. */
    const struct schedule *schedule;
    struct callees *callees;
    const void *packed;   /* the baked weights, or NULL */
    bool is_given_panels; /* its `packed` points at the panels themselves, and it has no `_pack` */
    enum { AS_NETWORK_STEP, AS_PORTION, AS_LAYER, AS_LAYER_OF_STREAM } role;

    struct text tables, functions;
    struct constant_pool pool;
    struct instruction *activation_code; /* for machine code, which repeats them for every sum */
    int activation_length;
    bool has_float_vectors, too_long;
    struct unprinted unprinted;
};

/* `prefix` is the name of the file's kernel or network, and of the unit unless it is given another. */
struct unit begin_unit(struct machine machine, const char *prefix);

struct phrase upper_case(const char *name);

/* `head(a, b, c)tail`, broken into lines that fit; it takes the list, whose items each end with a newline. */
void print_list(struct text *out, int column, const char *head, struct text *items, const char *tail);

/* What stands between `static` and a function's type. */
struct phrase function_attributes(const struct unit *unit, bool is_tile);

void check_length(struct unit *unit, const struct text *text);

/* Refuses a unit that has an instruction which its target could not print. */
bool check_printed(const struct unit *unit, convgen_error *error);
bool unit_failed(const struct unit *unit);
void free_unit(struct unit *unit);

#endif
