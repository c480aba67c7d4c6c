#include "program/bytes.h"

#include "base/arith.h"

#include <math.h>

enum { ADDEND_SHIFT = 20, SOFTMAX_ONE = 1 << 20 };

static struct fixed_point bounded_ratio(double ratio) {
    return fixed_point(smaller(ratio, LARGEST_RATIO));
}

static int64_t shifted(int64_t value, int bits) {
    return floor_div(value, (int64_t)1 << bits);
}

static int64_t rescale(int64_t value, double ratio, enum rounding rounding) {
    struct fixed_point fixed = bounded_ratio(fabs(ratio));
    int64_t product = (ratio < 0 ? -value : value) * fixed.multiplier;
    if (rounding == ROUNDING_SINGLE || fixed.exponent >= 0)
        return shifted(shifted(product, 30 - fixed.exponent) + 1, 1);
    int64_t high = shifted(product + (1 << 30), 31);
    return shifted(shifted(high - (high < 0), -fixed.exponent - 1) + 1, 1);
}

/* TFLite computes the activations that are made of straight lines in integers. */
static int32_t unary_entry(const struct map *map, int32_t centred) {
    const struct element_type *from = &map->sites[MAP_FIRST].element_type, *to = &map->sites[MAP_OUTPUT].element_type;
    const struct activation *activation = &map->activation;
    bool leaks = activation->type == ACTIVATION_LEAKY_RELU;
    if (map->rounding == ROUNDING_EVEN || !(leaks || only_clamps(activation)))
        return stored_as(to, (float)activated(activation, (double)scale_of(from) * centred), map->rounding);
    int32_t least = type_least(to->type), most = type_most(to->type);
    if (!leaks) quantised_bounds(to, activation, &least, &most);
    double ratio = (leaks && centred < 0 ? activation->alpha : 1) * (double)scale_of(from) / scale_of(to);
    return (int32_t)clamp64(to->zero_point + rescale(centred, ratio, map->rounding), least, most);
}

static int32_t centred_value(const struct element_type *element_type, int index) {
    return type_least(element_type->type) + index - element_type->zero_point;
}

struct byte_table unary_table(const struct map *map) {
    struct byte_table table = {.type = map->sites[MAP_OUTPUT].element_type.type};
    for (int i = 0; i < BYTE_VALUES; i++)
        set_element(table.entries, table.type, i,
                    unary_entry(map, centred_value(&map->sites[MAP_FIRST].element_type, i)));
    return table;
}

struct byte_table real_table(const struct map *map, int site) {
    const struct element_type *element_type = &map->sites[site].element_type;
    struct byte_table table = {.type = TYPE_FLOAT32};
    for (int i = 0; i < BYTE_VALUES; i++)
        table.reals[i] = (float)centred_value(element_type, i) * scale_of(element_type);
    return table;
}

static double common_scale(const struct map *map) {
    return 2 * larger(map->sites[MAP_FIRST].element_type.scale, map->sites[MAP_SECOND].element_type.scale);
}

struct byte_table addend_table(const struct map *map, int site) {
    const struct element_type *element_type = &map->sites[site].element_type;
    struct byte_table table = {.type = TYPE_INT32};
    for (int i = 0; i < BYTE_VALUES; i++)
        table.entries[i] = (int32_t)rescale((int64_t)centred_value(element_type, i) * (1 << ADDEND_SHIFT),
                                            element_type->scale / common_scale(map), map->rounding);
    return table;
}

struct fixed_point result_ratio(const struct map *map) {
    double product = (double)map->sites[MAP_FIRST].element_type.scale * map->sites[MAP_SECOND].element_type.scale;
    return bounded_ratio((map->op == MAP_MUL ? product : common_scale(map) / (1 << ADDEND_SHIFT)) /
                         map->sites[MAP_OUTPUT].element_type.scale);
}

struct byte_table softmax_table(const struct map *map) {
    struct byte_table table = {.type = TYPE_INT32};
    for (int i = 0; i < BYTE_VALUES; i++)
        table.entries[i] =
            (int32_t)lround(SOFTMAX_ONE * exp(-(double)map->number * map->sites[MAP_FIRST].element_type.scale * i));
    return table;
}

int64_t softmax_factor(const struct map *map) {
    return llround(ldexp(smaller(1.0 / map->sites[MAP_OUTPUT].element_type.scale, 0x1p20), SOFTMAX_SHIFT));
}
