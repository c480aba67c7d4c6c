/* The maps that have integers, and softmax. They are plain C, an element at a time. */
#include "cwriter/template.h"
#include "kernel/carry.h"
#include "kernel/loops/map.h"
#include "kernel/weights.h"
#include "program/bytes.h"
#include "templates.h"

#include <inttypes.h>

struct element {
    struct function *function;
    const struct map *map;
    const struct address *addresses;
    const struct element_type *output;
    int32_t least, most; /* of the output, less its zero point */
};

static struct phrase plus(const char *value, int64_t number) {
    return number ? phrase("%s %c %" PRId64, value, number < 0 ? '-' : '+', (int64_t)imaxabs(number))
                  : phrase("%s", value);
}

static struct phrase operand(const struct element *element, int site, int64_t less) {
    return plus(phrase("*%s", element->addresses[site].base).text, -less);
}

static struct phrase centred(const struct element *element, int site) {
    return phrase("(%s)", operand(element, site, element->map->sites[site].element_type.zero_point).text);
}

static struct phrase real_value(const struct element *element, int site) {
    const struct element_type *element_type = &element->map->sites[site].element_type;
    if (element_type->type == TYPE_FLOAT32) return operand(element, site, 0);
    return phrase("(float)%s * %s", centred(element, site).text, float_literal(scale_of(element_type)).text);
}

/* Defines the table too. */
static struct phrase looked_up(const struct element *element, int site, struct byte_table table) {
    struct unit *unit = element->function->unit;
    struct phrase name = phrase("%s_table%d", unit->name, site);
    emit_array(&unit->tables, name.text, table.entries, table.type, BYTE_VALUES);
    return phrase("%s[%s]", name.text,
                  operand(element, site, type_least(element->map->sites[site].element_type.type)).text);
}

static void set_output(const struct element *element, struct phrase value) {
    line(element->function, "*%s = %s;", element->addresses[MAP_OUTPUT].base, value.text);
}

static void clamp_value(const struct element *element) {
    line(element->function, "value = value > %" PRId32 " ? value : %" PRId32 ";", element->least, element->least);
    line(element->function, "value = value < %" PRId32 " ? value : %" PRId32 ";", element->most, element->most);
}

static void store_centred(const struct element *element, const char *value) {
    set_output(element,
               phrase("(%s)(%s)", type_in_c(element->output->type), plus(value, element->output->zero_point).text));
}

/* Defines the type of a float that the compiler must compute as it is written. */
static struct phrase exact_type(const struct element *element) {
    struct unit *unit = element->function->unit;
    if (!uses_identifier(&unit->tables, phrase("%s_exact", unit->name).text))
        fill_template(&unit->tables, template_exact, (struct hole[]){{"name", .string = unit->name}, {0}});
    return phrase("%s_exact", unit->name);
}

static void quantise_float(const struct element *element, struct phrase real) {
    struct function *function = element->function;
    line(function, "%s real = %s, scale = %s;", exact_type(element).text, real.text,
         float_literal(scale_of(element->output)).text);
    line(function, "float value = real / scale;");
    clamp_value(element);
    line(function, "int32_t whole = (int32_t)value;");
    line(function, "value -= (float)whole;");
    if (element->map->rounding == ROUNDING_EVEN)
        line(function, "whole += whole & 1 ? (value >= 0.5f) - (value <= -0.5f) : (value > 0.5f) - (value < -0.5f);");
    else
        line(function, "whole += (value >= 0.5f) - (value <= -0.5f);");
    store_centred(element, "whole");
}

static void rescale_integer(const struct element *element, struct phrase first, char sign, struct phrase second) {
    struct fixed_point ratio = result_ratio(element->map);
    bool twice = element->map->rounding == ROUNDING_DOUBLE && ratio.exponent < 0;
    int shift = twice ? 31 : 31 - ratio.exponent;
    line(element->function, "int32_t value = %s %c %s;", first.text, sign, second.text);
    line(element->function, "value = (int32_t)(((int64_t)value * %" PRId32 " + ((int64_t)1 << %d)) >> %d);",
         ratio.multiplier, shift - 1, shift);
    if (twice) line(element->function, "value = (((value + (value >> 31)) >> %d) + 1) >> 1;", -ratio.exponent - 1);
    clamp_value(element);
    store_centred(element, "value");
}

/* An addend comes from a table. As a product, gcc would fuse it into the sum, and so move ties. */
static struct phrase real_operand(const struct element *element, int site) {
    if (element->map->op == MAP_MUL) return real_value(element, site);
    return looked_up(element, site, real_table(element->map, site));
}

static void emit_arithmetic(const struct element *element) {
    const struct map *map = element->map;
    char sign = "+-*"[map->op - MAP_ADD];
    if (map->rounding == ROUNDING_EVEN) {
        struct phrase left = real_operand(element, MAP_FIRST), right = real_operand(element, MAP_SECOND);
        line(element->function, "%s left = %s, right = %s;", exact_type(element).text, left.text, right.text);
        quantise_float(element, phrase("left %c right", sign));
    } else if (map->op == MAP_MUL) {
        rescale_integer(element, centred(element, MAP_FIRST), sign, centred(element, MAP_SECOND));
    } else {
        struct phrase first = looked_up(element, MAP_FIRST, addend_table(map, MAP_FIRST));
        rescale_integer(element, first, sign, looked_up(element, MAP_SECOND, addend_table(map, MAP_SECOND)));
    }
}

void emit_integer_element(struct function *function, const struct map *map, const struct address *addresses) {
    const struct element_type *output = &map->sites[MAP_OUTPUT].element_type;
    struct element element = {function, map, addresses, output, 0, 0};
    if (type_bytes(output->type) == 1 && only_clamps(&map->activation))
        quantised_bounds(output, &map->activation, &element.least, &element.most);
    element.least -= output->zero_point;
    element.most -= output->zero_point;
    if (map->op == MAP_FILL)
        set_output(&element, phrase("%" PRId32, stored_as(output, map->number, ROUNDING_EVEN)));
    else if (map->op != MAP_UNARY)
        emit_arithmetic(&element);
    else if (is_plain_copy(map))
        set_output(&element, operand(&element, MAP_FIRST, 0));
    else if (output->type == TYPE_FLOAT32)
        set_output(&element, real_value(&element, MAP_FIRST));
    else if (type_bytes(map->sites[MAP_FIRST].element_type.type) > 1)
        quantise_float(&element, real_value(&element, MAP_FIRST));
    else
        set_output(&element, looked_up(&element, MAP_FIRST, unary_table(map)));
}

void define_softmax(struct unit *unit, const struct map *map) {
    const struct element_type *output = &map->sites[MAP_OUTPUT].element_type;
    bool floats = output->type == TYPE_FLOAT32;
    struct phrase beta = float_literal(map->number);
    const struct hole holes[] = {{"name", .string = unit->name},
                                 {"type", .string = type_in_c(output->type)},
                                 {"beta", .string = beta.text},
                                 {"total", .string = map->loops.sizes[1] > LONGEST_PLAIN_SUM ? "double" : "float"},
                                 {"length", .number = map->loops.sizes[1]},
                                 {"factor", .number = floats ? 0 : softmax_factor(map)},
                                 {"shift", .number = SOFTMAX_SHIFT},
                                 {"zero_point", .number = output->zero_point},
                                 {"most", .number = floats ? 0 : type_most(output->type)},
                                 {0}};
    if (!floats) {
        struct byte_table table = softmax_table(map);
        emit_array(&unit->tables, phrase("%s_exponentials", unit->name).text, table.entries, table.type, BYTE_VALUES);
    }
    fill_template(&unit->functions, floats ? template_softmax : template_integer_softmax, holes);
}
