#include "tools/quantize/ranges.h"

#include "base/arith.h"

#include <math.h>

/* Calibration sees few of a tensor's extremes, so clipping counts for more than it would by that data alone. */
static const double CLIPPING_WEIGHT = 2;

bool note_extremes(struct histogram *histogram, const float *values, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        if (!isfinite(values[i])) return false;
        if (values[i] < histogram->least) histogram->least = values[i];
        if (values[i] > histogram->most) histogram->most = values[i];
    }
    return true;
}

static double bin_width(const struct histogram *histogram) {
    return larger((double)histogram->most - histogram->least, 1e-30) / HISTOGRAM_BINS;
}

/* A zero is exact at any scale. */
void note_counts(struct histogram *histogram, const float *values, int64_t count) {
    double per_unit = 1 / bin_width(histogram);
    for (int64_t i = 0; i < count; i++)
        histogram
            ->counts[clamp64((int64_t)(((double)values[i] - histogram->least) * per_unit), 0, HISTOGRAM_BINS - 1)] +=
            values[i] != 0;
}

void add_means(double *means, const float *values, const struct shape *shape, int axis) {
    int64_t count = shape_count(shape), channels = shape->sizes[axis], inner = shape_stride(shape, axis);
    for (int64_t line = 0; line < count / inner; line++) {
        double sum = 0;
        for (int64_t i = 0; i < inner; i++) sum += values[line * inner + i];
        means[line % channels] += sum * (double)channels / (double)count;
    }
}

struct element_type covering_type(double least, double most) {
    float scale = most - least > 1e-20 ? (float)((most - least) / UINT8_MAX) : 1;
    return (struct element_type){TYPE_INT8, scale,
                                 (int32_t)clamp64(INT8_MIN - llround(least / scale), INT8_MIN, INT8_MAX)};
}

static double squared_error(const struct histogram *histogram, double least, double most) {
    double step = (most - least) / UINT8_MAX, error = 0;
    for (int bin = 0; bin < HISTOGRAM_BINS; bin++) {
        double centre = histogram->least + (bin + 0.5) * bin_width(histogram);
        double clipped = larger(0, larger(least - centre, centre - most));
        error += (double)histogram->counts[bin] * (CLIPPING_WEIGHT * clipped * clipped + step * step / 12);
    }
    return error;
}

/* Each end in turn moves inwards to its best place. */
struct element_type closest_type(const struct histogram *histogram) {
    enum { ROUNDS = 4, PLACES = 64 };
    double ends[] = {histogram->least, histogram->most}, best = squared_error(histogram, ends[0], ends[1]);
    for (int round = 0; round < ROUNDS; round++) {
        for (int place = PLACES; place >= PLACES / 8; place--) {
            double trial[] = {ends[0], ends[1]};
            trial[round % 2] = (double)(round % 2 ? histogram->most : histogram->least) * place / PLACES;
            double error = squared_error(histogram, trial[0], trial[1]);
            if (error >= best) continue;
            best = error;
            ends[round % 2] = trial[round % 2];
        }
    }
    return covering_type(ends[0], ends[1]);
}
