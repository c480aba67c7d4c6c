#include "tools/check/pattern.h"

#include "tools/check/search.h"

#include <math.h>

/* Fewer values would fit some pattern by chance. */
enum { LEAST_VALUES = 4 };

/* The rounding of float16, bfloat16 or TF32, as a share of a value. */
static const double HALF_ERROR = 8e-3;

struct pair {
    const struct tensor *right, *given;
    int64_t count;
    double allowed;
};

static double value_at(const struct tensor *tensor, int64_t offset) {
    return element_at(tensor->values, tensor->type, offset);
}

static double difference_at(const struct pair *pair, int64_t offset) {
    return value_at(pair->given, offset) - value_at(pair->right, offset);
}

static bool is_constant(const struct pair *pair) {
    for (int64_t i = 1; i < pair->count; i++)
        if (!agrees(value_at(pair->given, i), value_at(pair->given, 0), 0)) return false;
    return true;
}

/* Whether each channel is off by one amount. Its values come `stride` at a time. */
static bool is_offset(const struct pair *pair, int64_t channels, int64_t stride) {
    for (int64_t i = 0; i < pair->count; i++)
        if (!(fabs(difference_at(pair, i) - difference_at(pair, i / stride % channels * stride)) <= pair->allowed))
            return false;
    return pair->count / channels >= LEAST_VALUES;
}

/* By least squares. NAN if no one factor fits. */
static double common_factor(const struct pair *pair) {
    double products = 0, squares = 0;
    for (int64_t i = 0; i < pair->count; i++) {
        products += value_at(pair->given, i) * value_at(pair->right, i);
        squares += value_at(pair->right, i) * value_at(pair->right, i);
    }
    double factor = squares > 0 ? products / squares : NAN;
    for (int64_t i = 0; i < pair->count; i++)
        if (!(fabs(value_at(pair->given, i) - factor * value_at(pair->right, i)) <= pair->allowed * fabs(factor)))
            return NAN;
    return factor;
}

/* Small errors nearly everywhere, which one wrong value is not. */
static bool looks_rounded(const struct pair *pair, const struct differences *found) {
    return pair->given->type == TYPE_FLOAT32 && found->largest <= HALF_ERROR * found->scale &&
           found->inexact >= pair->count / 5;
}

struct finding find_pattern(const struct tensor *right, const struct tensor *given, const struct geometry *geometry,
                            const struct differences *found) {
    struct pair pair = {right, given, shape_count(&given->shape), found->allowed};
    if (found->count < LEAST_VALUES) return (struct finding){0};
    if (is_constant(&pair))
        return (struct finding){"constant",
                                phrase("Every value is %.9g, as if the output was never written", value_at(given, 0))};
    if (is_offset(&pair, 1, 1))
        return (struct finding){"offset", phrase("Every value is off by %.6g", difference_at(&pair, 0))};
    if (geometry && is_offset(&pair, geometry->groups * geometry->group_outputs, geometry->output.channel))
        return (struct finding){"offset", phrase("Each channel is off by an amount of its own, as with another bias")};
    double factor = common_factor(&pair);
    if (!isnan(factor)) return (struct finding){"scale", phrase("Every value is %.6g times the right one", factor)};
    if (!looks_rounded(&pair, found)) return (struct finding){0};
    return (struct finding){"precision",
                            phrase("The errors are small and nearly everywhere, so perhaps it was computed "
                                   "or saved with less precision, such as float16's")};
}
