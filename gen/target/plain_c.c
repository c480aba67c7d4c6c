/* Plain C99. A vector is an array, and a block is a loop over its lanes, which gcc and clang turn back into vectors.
 * A load or a constant gets no variable: it is written out where it is used, as a person would write it. */
#include "target/form.h"

#include <string.h>

struct lane_printer {
    struct text *out;
    const struct block *block;
    const struct vector_mode *mode;
    int lanes;
    const struct instruction *pending[MAX_REGISTERS]; /* what a register stands for, if it has no variable */

    /* The loop being gathered. Lanes that follow no rule are put in arrays, which stand ahead of it. */
    int loop_lanes, array_count;
    struct text arrays, statements;
};

/* A `$` and a letter stand for what they do in target/form.h. */
static const char *const statements[OPCODE_COUNT] = {
    [V_ADD] = "$d = $a + $b;",
    [V_SUB] = "$d = $a - $b;",
    [V_MUL] = "$d = $a * $b;",
    [V_DIV] = "$d = $a / $b;",
    [V_FMA] = "$d = $a * $b + $c;",
    [V_MIN] = "$d = $a < $b ? $a : $b;",
    [V_MAX] = "$d = $a > $b ? $a : $b;",
    [V_TRUNCATE] = "$d = (float)(int32_t)$a;",
    [V_EXPONENT] = "$d = $n_with_exponent($a);",
    [V_FIELD] = "$d = $n_exponent_field($a);",
    [V_FLOOR] = "$d = $n_floor($a);",
    [V_SQRT] = "$d = $n_sqrt($a);",
    [V_LESS] = "$d = (float)($a < $b);",
    [V_EQUAL] = "$d = (float)($a == $b);",
    [V_SELECT] = "$d = $n_select($a, $b, $c);",
    [V_MULTIPLY_HIGH] = "$d = $n_multiply_high($a, $b);",
    [V_MULTIPLY_FLOOR] = "$d = (int32_t)((int64_t)$a * $b >> 31);",
    [V_ROUND_UP] = "$d = (($a >> $b) + $Z) >> 1;",
    [V_ROUND_AWAY] = "$d = ((($a + ($a >> 31)) >> $b) + $Z) >> 1;",
    [V_SCALE] = "$d = $n_scale($a, $b);",
};

static void print_indented(struct lane_printer *printer, int levels, const char *lines) {
    while (*lines) {
        size_t length = strcspn(lines, "\n") + 1;
        text_indent(printer->out, printer->block->indent + 4 * levels);
        text_add_bytes(printer->out, lines, length);
        lines += length;
    }
}

static void close_lane_loop(struct lane_printer *printer) {
    int scoped = printer->arrays.length > 0, looped = printer->loop_lanes > 1;
    if (scoped) print_indented(printer, 0, "{\n");
    print_indented(printer, scoped, text_string(&printer->arrays));
    if (looped)
        print_indented(printer, scoped,
                       phrase("%s_FOR_LANES(l, %d) {\n", printer->block->macro_prefix, printer->loop_lanes).text);
    print_indented(printer, scoped + looped, text_string(&printer->statements));
    if (looped) print_indented(printer, scoped, "}\n");
    if (scoped) print_indented(printer, 0, "}\n");
    printer->out->failed |= printer->arrays.failed || printer->statements.failed;
    text_free(&printer->arrays);
    text_free(&printer->statements);
    printer->loop_lanes = printer->array_count = 0;
}

static void open_lane_loop(struct lane_printer *printer, int lanes) {
    if (printer->loop_lanes != lanes) close_lane_loop(printer);
    printer->loop_lanes = lanes;
}

static struct phrase element(const struct lane_printer *printer, const char *array, int64_t offset, int64_t stride) {
    if (stride == 0 || printer->loop_lanes == 1) return element_phrase(array, offset);
    struct phrase lane = stride == 1 ? JOINED("l") : JOINED(numeral(stride).text, " * l");
    return offset ? JOINED(array, "[", numeral(offset).text, " + ", lane.text, "]")
                  : JOINED(array, "[", lane.text, "]");
}

static struct phrase variable(const struct lane_printer *printer, int index) {
    const char *name = printer->block->names[index].text;
    return printer->lanes == 1 ? JOINED(name) : element(printer, name, 0, 1);
}

static int64_t lane_offset(const struct instruction *load, int lane) {
    return load->offset + lane_index(load, lane);
}

static struct phrase constant(const struct lane_printer *printer, const struct instruction *source, int lane) {
    return computes_integers(printer->mode) ? JOINED(numeral(source->indices[lane]).text)
                                            : float_literal(source->values[lane]);
}

static struct phrase irregular_lanes(struct lane_printer *printer, const struct instruction *source) {
    struct phrase name = phrase("lanes%d", printer->array_count++);
    text_printf(&printer->arrays, "const %s %s[%d] = {", printer->mode->vector.type, name.text, printer->loop_lanes);
    for (int lane = 0; lane < printer->loop_lanes; lane++) {
        if (source->opcode == V_VALUES)
            text_add(&printer->arrays, constant(printer, source, lane).text);
        else if (has_lane(source->mask, lane))
            text_add(&printer->arrays, element_phrase(source->pointer, lane_offset(source, lane)).text);
        else
            text_add(&printer->arrays, numeral(source->zero_point).text);
        text_add(&printer->arrays, lane + 1 < printer->loop_lanes ? ", " : "};\n");
    }
    return element(printer, name.text, 0, 1);
}

static struct phrase loaded(struct lane_printer *printer, const struct instruction *load) {
    int64_t start = lane_offset(load, 0), stride = lane_offset(load, 1) - start;
    for (int lane = 0; lane < printer->loop_lanes; lane++)
        if (!has_lane(load->mask, lane) || lane_offset(load, lane) != start + lane * stride)
            return irregular_lanes(printer, load);
    return element(printer, load->pointer, start, stride);
}

static struct phrase expression(struct lane_printer *printer, const struct instruction *source) {
    switch (source->opcode) {
    case V_BROADCAST: return less_zero_point(element(printer, source->pointer, source->offset, 0), source->zero_point);
    case V_CONSTANT: return constant(printer, source, 0);
    case V_VALUES: return irregular_lanes(printer, source);
    case V_LOWEST: return phrase("%s_lowest.value", printer->block->prefix);
    case V_COUNT: return phrase("(float)%s", source->pointer);
    default: return less_zero_point(loaded(printer, source), source->zero_point);
    }
}

static struct phrase operand(struct lane_printer *printer, int index) {
    return printer->pending[index] ? expression(printer, printer->pending[index]) : variable(printer, index);
}

static const char *statement_for(const struct lane_printer *printer, const struct instruction *instruction) {
    if (printer->pending[instruction->to]) return statements[instruction->opcode];
    if (instruction->opcode == V_FMA && instruction->c == instruction->to) return "$d += $a * $b;";
    if (instruction->opcode == V_ADD && instruction->a == instruction->to) return "$d += $b;";
    if (instruction->opcode == V_DIV && instruction->a == instruction->to) return "$d /= $b;";
    return statements[instruction->opcode];
}

static void print_arithmetic(struct lane_printer *printer, const struct instruction *instruction) {
    const char *form = statement_for(printer, instruction);
    const int sources[] = {instruction->a, instruction->b, instruction->c};
    struct phrase operands[4];
    uint32_t spelt = 0; /* each only once, since that may define an array */
    for (const char *hole = strchr(form, '$'); hole; form = hole + 2, hole = strchr(form, '$')) {
        int index = hole[1] - 'a';
        text_add_bytes(&printer->statements, form, (size_t)(hole - form));
        if (hole[1] == 'n' || hole[1] == 'Z') {
            text_add(&printer->statements,
                     hole[1] == 'n' ? printer->block->prefix : numeral(2 * instruction->zero_point + 1).text);
            continue;
        }
        if (!has_lane(spelt, index))
            operands[index] = hole[1] == 'd' ? variable(printer, instruction->to) : operand(printer, sources[index]);
        spelt |= 1U << index;
        text_add(&printer->statements, operands[index].text);
    }
    text_add(&printer->statements, form);
    if (printer->mode->has_narrow_tiles && adds_to_sum(printer->block, instruction))
        text_printf(&printer->statements, " %s_SETTLE(%s);", printer->block->macro_prefix,
                    variable(printer, instruction->to).text);
    text_add(&printer->statements, "\n");
    printer->pending[instruction->to] = NULL;
}

/* By halves, as the vector targets do it. */
static void print_across_lanes(struct lane_printer *printer, const struct instruction *instruction) {
    const char *name = printer->block->names[instruction->to].text;
    open_lane_loop(printer, 1);
    for (int half = printer->lanes / 2; half > 0; half /= 2) {
        for (int lane = 0; lane < half; lane++) {
            struct phrase low = element(printer, name, lane, 0), high = element(printer, name, lane + half, 0);
            if (instruction->opcode == V_SUM_LANES)
                text_printf(&printer->statements, "%s += %s;\n", low.text, high.text);
            else
                text_printf(&printer->statements, "if (%s > %s) %s = %s;\n", high.text, low.text, low.text, high.text);
        }
    }
}

static void add_assignment(struct lane_printer *printer, const char *to, const char *value) {
    text_add(&printer->statements, to);
    text_add(&printer->statements, " = ");
    text_add(&printer->statements, value);
    text_add(&printer->statements, ";\n");
}

static void print_store(struct lane_printer *printer, const struct instruction *store) {
    open_lane_loop(printer, store->count);
    struct phrase value = operand(printer, store->a);
    if (type_bytes(store->type) == 1)
        value = phrase("%s_to_%s(%s)", printer->block->prefix, type_name(store->type), value.text);
    add_assignment(printer, element(printer, store->pointer, store->offset, store->stride).text, value.text);
}

static void print_assignment(struct lane_printer *printer, const struct instruction *instruction) {
    open_lane_loop(printer, printer->lanes);
    if (statements[instruction->opcode]) {
        print_arithmetic(printer, instruction);
        return;
    }
    struct phrase to = variable(printer, instruction->to);
    struct phrase value = instruction->opcode == V_ACTIVATE
                              ? phrase("%s_%s(%s)", printer->block->prefix, instruction->pointer, to.text)
                              : expression(printer, instruction);
    bool looks_like_memcpy = instruction->opcode == V_LOAD && printer->lanes > 1 && instruction->type == TYPE_FLOAT32;
    add_assignment(printer, to.text, looks_like_memcpy ? JOINED("0.0f + ", value.text).text : value.text);
}

void print_plain_c(struct text *out, const struct block *block, const struct vector_mode *mode) {
    struct lane_printer printer = {.out = out, .block = block, .mode = mode, .lanes = mode->lanes};
    for (int i = 0; i < block->count; i++) {
        const struct instruction *instruction = &block->instructions[i];
        enum opcode opcode = instruction->opcode;
        if (opcode < V_STORE && instruction->to >= block->kept)
            printer.pending[instruction->to] = instruction;
        else if (opcode == V_STORE)
            print_store(&printer, instruction);
        else if (opcode == V_COPY || opcode == V_FILL)
            print_plain_copy(&(struct printer){.out = out, .block = block, .mode = mode}, instruction);
        else if (opcode == V_SUM_LANES || opcode == V_MAX_LANES)
            print_across_lanes(&printer, instruction);
        else if (opcode == V_PARAGRAPH && printer.lanes > 1)
            close_lane_loop(&printer);
        else if (opcode < V_STORE || opcode == V_ACTIVATE || statements[opcode])
            print_assignment(&printer, instruction);
        else if (!is_hint(opcode))
            cannot_print(block, instruction);
    }
    close_lane_loop(&printer);
}
