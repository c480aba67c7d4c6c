/* Writing the body of a generated function: lines of C, loops, and blocks of vector instructions between them. */
#ifndef CONVGEN_CWRITER_FUNCTION_H
#define CONVGEN_CWRITER_FUNCTION_H

#include "cwriter/address.h"
#include "cwriter/identifiers.h"
#include "target/mode.h"

struct unit;
struct schedule;

enum { MAX_PARAMETERS = 16 };

enum access_right { READ_ONLY, WRITABLE };

/* For machine code, a loop is held back until it is clear whether it has more in it than one block. */
struct held_loop {
    const char *index; /* NULL if none is held */
    struct block_loop loop;
    enum access_right rights[LOOP_POINTERS];
};

struct function {
    struct unit *unit;
    const struct schedule *schedule; /* for the kernel's own code; nothing here reads it */
    const struct vector_mode *mode;
    struct text body;
    int depth;
    bool has_loops;
    enum type types[MAX_PARAMETERS]; /* of the parameters' elements */

    struct instruction *block; /* not yet printed */
    int block_length, block_capacity;
    struct register_name names[MAX_REGISTERS];
    struct held_loop held;
    int sums;
    int carried;                   /* how many of those have totals: see kernel/write/carry.h */
    int named[REGISTER_USE_COUNT]; /* the most registers that each use has had */
};

struct function begin_function(struct unit *unit);

/* Gives the declarations and the statements, and frees the rest. */
struct text end_function(struct function *function);

/* Prints the instructions so far, with the names that their registers have now. */
void print_block(struct function *function);

void line(struct function *function, const char *format, ...) PRINTF_LIKE(2);
void blank_line(struct function *function);

/* `head` and a brace. */
void open_scope(struct function *function, const char *head);
void close_scope(struct function *function);

/* `index` counts from 0 up to `count`, which is a C expression. */
void open_loop(struct function *function, const char *index, struct phrase count);
void close_loop(struct function *function);

/* A pointer variable for an address that moves with a loop, so that instructions can add a constant to it. */
struct address bind_pointer(struct function *function, enum access_right right, const char *name,
                            struct address address);

/* Sums, or the values of a transform, start at register 0. Only they outlive a block. */
void name_registers(struct function *function, enum register_use use, int first, int count);

void instruct(struct function *function, struct instruction instruction);
void begin_paragraph(struct function *function);
void compute(struct function *function, enum opcode opcode, int to, int a, int b);
void multiply_add(struct function *function, int to, int a, int b, int c);
void set_constant(struct function *function, int to, float value);
void set_integer(struct function *function, int to, int32_t value);

#endif
