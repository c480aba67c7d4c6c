#include "cwriter/function.h"

#include "base/format.h"
#include "cwriter/early_loads.h"
#include "cwriter/unit.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *const register_prefixes[REGISTER_USE_COUNT] = {"acc", "v", "x", "w", "t"};

static struct register_name register_name(enum register_use use, int number) {
    struct register_name name = {{0}, use};
    struct phrase text = JOINED(register_prefixes[use], numeral(number).text);
    memcpy(name.text, text.text, strlen(text.text));
    return name;
}

struct function begin_function(struct unit *unit) {
    return (struct function){.unit = unit, .schedule = unit->schedule, .mode = unit->mode};
}

static struct phrase pointed_type(enum access_right right, enum type type) {
    return phrase("%s%s", right == READ_ONLY ? "const " : "", type_in_c(type));
}

static void print_instructions(struct function *function, const struct block_loop *loop) {
    if (function->block_length == 0) return;
    move_loads_up(function->block, function->block_length, function->mode->load_distance);
    struct block block = {.instructions = function->block,
                          .count = function->block_length,
                          .names = function->names,
                          .kept = function->sums,
                          .prefix = function->unit->name,
                          .macro_prefix = function->unit->macro_name.text,
                          .intrinsics = function->unit->machine.isa->intrinsics,
                          .is_nested = function->depth > 1,
                          .indent = INDENT * function->depth,
                          .unprinted = &function->unit->unprinted,
                          .pool = &function->unit->pool,
                          .activation = function->unit->activation_code,
                          .activation_length = function->unit->activation_length,
                          .loop = loop};
    const struct machine *machine = &function->unit->machine;
    (prints_machine_code(machine) ? machine->isa->print_machine_code
                                  : function->mode->print_block)(&function->body, &block, function->mode);
    function->block_length = 0;
    function->unit->too_long |= function->unit->pool.code_bytes > MAX_CODE_BYTES;
}

static struct phrase loop_head(const char *index, const char *bound) {
    return phrase("for (ptrdiff_t %s = 0; %s < %s; %s++)", index, index, bound, index);
}

/* Prints the held loop's opening as C after all. */
static void release_loop(struct function *function) {
    const struct held_loop *held = &function->held;
    if (!held->index) return;
    text_printf(&function->body, "%*s%s {\n", INDENT * function->depth++, "",
                loop_head(held->index, held->loop.count.text).text);
    for (int i = 0; i < held->loop.pointer_count; i++) {
        const struct loop_pointer *pointer = &held->loop.pointers[i];
        text_printf(&function->body, "%*s%s *%s = %s + %s * %" PRId64 ";\n", INDENT * function->depth, "",
                    pointed_type(held->rights[i], pointer->type).text, pointer->name, pointer->start.text, held->index,
                    pointer->stride);
    }
    function->held.index = NULL;
}

void print_block(struct function *function) {
    release_loop(function);
    print_instructions(function, NULL);
}

static bool hold_pointer(struct function *function, enum access_right right, const char *name, struct address address) {
    struct held_loop *held = &function->held;
    int64_t stride = address.terms[--address.term_count].stride;
    if (!held->index || address.terms[address.term_count].index != held->index || imaxabs(stride) >= LOOP_REACH ||
        held->loop.pointer_count == LOOP_POINTERS)
        return false;
    held->rights[held->loop.pointer_count] = right;
    held->loop.pointers[held->loop.pointer_count++] =
        (struct loop_pointer){name, address_phrase(&address), stride, address.type};
    return true;
}

void open_loop(struct function *function, const char *index, struct phrase count) {
    function->has_loops = true;
    print_block(function);
    if (prints_machine_code(&function->unit->machine))
        function->held = (struct held_loop){.index = index, .loop = {.count = count}};
    else
        open_scope(function, loop_head(index, count.text).text);
}

static bool is_within_reach(const struct instruction *instruction) {
    int64_t reach = imaxabs(instruction->offset) + imaxabs(instruction->source.offset) +
                    MAX_LANES * (imaxabs(instruction->stride) + instruction->source.spacing);
    for (int lane = 0; lane < MAX_LANES && instruction->opcode == V_GATHER; lane++) reach += instruction->indices[lane];
    return reach < LOOP_REACH;
}

void close_loop(struct function *function) {
    bool is_leaf = function->held.index != NULL;
    for (int i = 0; is_leaf && i < function->block_length; i++) is_leaf = is_within_reach(&function->block[i]);
    if (!is_leaf) {
        close_scope(function);
        return;
    }
    print_instructions(function, &function->held.loop);
    function->held.index = NULL;
}

static const struct declarator *declarator_for(const struct vector_mode *mode, enum register_use use) {
    const struct declarator *own = use == FOR_INPUTS ? &mode->input : use == FOR_WEIGHTS ? &mode->weights : NULL;
    return own && own->type ? own : &mode->vector;
}

static void declare_found(struct text *out, const struct declarator *declarator, const struct sought_name *names,
                          int count) {
    enum { PER_LINE = 12 };
    int declared = 0;
    for (int i = 0; i < count; i++) {
        if (!names[i].is_found) continue;
        if (declared++ % PER_LINE == 0)
            text_printf(out, "%s%s ", declared > 1 ? ";\n" : "", declarator->type);
        else
            text_add(out, ", ");
        text_add(out, names[i].name);
        text_add(out, declarator->suffix);
    }
    if (declared > 0) text_add(out, ";\n");
}

static void declare_registers(struct text *out, const struct function *function) {
    struct register_name texts[REGISTER_USE_COUNT * MAX_REGISTERS];
    struct sought_name names[REGISTER_USE_COUNT * MAX_REGISTERS];
    int starts[REGISTER_USE_COUNT], count = 0;
    for (enum register_use use = 0; use < REGISTER_USE_COUNT; use++) {
        starts[use] = count;
        for (int i = 0; i < function->named[use]; i++, count++) {
            texts[count] = register_name(use, i);
            names[count] = (struct sought_name){.name = texts[count].text};
        }
    }
    find_names(&function->body, names, count);
    for (enum register_use use = 0; use < REGISTER_USE_COUNT; use++)
        declare_found(out, declarator_for(function->mode, use), names + starts[use], function->named[use]);
}

struct text end_function(struct function *function) {
    print_block(function);
    free(function->block);
    struct text text = {0};
    if (!unit_failed(function->unit)) declare_registers(&text, function);
    if (text.length == 0 && !text.failed) return function->body;
    text_add(&text, "\n");
    text_take(&text, &function->body);
    return text;
}

void line(struct function *function, const char *format, ...) {
    print_block(function);
    text_indent(&function->body, INDENT * function->depth);
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&function->body, format, arguments);
    va_end(arguments);
    text_add(&function->body, "\n");
    check_length(function->unit, &function->body);
}

void blank_line(struct function *function) {
    print_block(function);
    text_add(&function->body, "\n");
}

void open_scope(struct function *function, const char *head) {
    line(function, *head ? "%s {" : "%s{", head);
    function->depth++;
}

void close_scope(struct function *function) {
    print_block(function);
    function->depth--;
    line(function, "}");
}

struct address bind_pointer(struct function *function, enum access_right right, const char *name,
                            struct address address) {
    if (address.term_count == 0) return address;
    struct address moving = moved(address, -address.offset);
    if (!hold_pointer(function, right, name, moving))
        line(function, "%s *%s = %s;", pointed_type(right, address.type).text, name, address_phrase(&moving).text);
    return renamed(address, name);
}

void name_registers(struct function *function, enum register_use use, int first, int count) {
    print_block(function);
    for (int i = 0; i < count; i++) function->names[first + i] = register_name(use, i);
    if (use == FOR_SUMS || use == FOR_VALUES) function->sums = count;
    if (prints_machine_code(&function->unit->machine)) return; /* it declares nothing */
    if (count > function->named[use]) function->named[use] = count;
}

static bool grow_block(struct function *function) {
    int capacity = 2 * function->block_capacity + 64;
    struct instruction *block = realloc(function->block, (size_t)capacity * sizeof *block);
    function->body.failed |= block == NULL;
    if (!block) return false;
    function->block = block;
    function->block_capacity = capacity;
    return true;
}

void instruct(struct function *function, struct instruction instruction) {
    function->unit->has_float_vectors |= !computes_integers(function->mode) || instruction.opcode == V_SCALE;
    if (function->block_length < function->block_capacity || grow_block(function))
        function->block[function->block_length++] = instruction;
}

/* A long block is printed as it grows, so that it neither fills the memory nor hides its length. */
void begin_paragraph(struct function *function) {
    enum { LONG_BLOCK = 8192 };
    if (function->block_length == 0 || function->block[function->block_length - 1].opcode >= V_PARAGRAPH) return;
    instruct(function, (struct instruction){.opcode = V_PARAGRAPH});
    if (function->block_length < LONG_BLOCK) return;
    print_block(function);
    check_length(function->unit, &function->body);
}

void compute(struct function *function, enum opcode opcode, int to, int a, int b) {
    instruct(function, (struct instruction){.opcode = opcode, .to = to, .a = a, .b = b});
}

void multiply_add(struct function *function, int to, int a, int b, int c) {
    instruct(function, (struct instruction){.opcode = V_FMA, .to = to, .a = a, .b = b, .c = c});
}

void set_constant(struct function *function, int to, float value) {
    instruct(function, (struct instruction){.opcode = V_CONSTANT, .to = to, .values = {value}});
}

void set_integer(struct function *function, int to, int32_t value) {
    instruct(function, (struct instruction){.opcode = V_CONSTANT, .to = to, .indices = {value}});
}
