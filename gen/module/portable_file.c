/* The graph has only float32 by now. So each tensor gets the shortest encoding that gives its floats back exactly,
 * which finds those that the model had as float16 or as scaled bytes. */
#include "module/portable_file.h"

#include "base/arith.h"
#include "module/checksum.h"

#include <math.h>
#include <string.h>

enum { SIZE_AT = 20, CHECKSUM_AT = 24, HEADER_BYTES = 28, ENTRY_BYTES = 16 };
enum encoding { AS_IT_IS, AS_HALVES, AS_SCALED_BYTES };

/* Element `i` has the scale `i / run % scales`. */
struct entry {
    enum encoding encoding;
    int64_t scales, run;
};

static void set_bytes(char *to, uint32_t number, int size) {
    for (int i = 0; i < size; i++) to[i] = (char)(number >> 8 * i);
}

static uint32_t word_at(const char *from) {
    return (uint32_t)little_endian(from, 4);
}

static void add_bytes(struct text *out, uint32_t number, int size) {
    char bytes[4];
    set_bytes(bytes, number, size);
    text_add_bytes(out, bytes, (size_t)size);
}

/* Divided by 2^112, a float has the exponent of a half, and is subnormal where that is. False if it is no finite half.
 */
static bool add_halves(struct text *out, const float *values, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        float shifted = values[i] * 0x1p-112F;
        uint32_t bits = (uint32_t)float_bits(shifted);
        if (fabsf(values[i]) > 65504 || bits & 0x1FFF || shifted * 0x1p112F != values[i]) return false;
        add_bytes(out, (bits >> 16 & 0x8000) | (bits >> 13 & 0x7FFF), 2);
    }
    return true;
}

struct channel {
    const float *values;
    int64_t count, run, period;
};

/* For a loop over a channel's elements. */
static int64_t next_in(const struct channel *channel, int64_t i) {
    return (i + 1) % channel->run ? i + 1 : i + 1 - channel->run + channel->period;
}

static bool fits_scale(const struct channel *channel, float scale) {
    for (int64_t i = 0; i < channel->count; i = next_in(channel, i)) {
        float steps = rintf(channel->values[i] / scale);
        if (steps < INT8_MIN || steps > INT8_MAX || steps * scale != channel->values[i]) return false;
    }
    return true;
}

/* 0 if there is none. The largest value is a rounded product, so its quotient may miss the scale by one float. */
static float find_scale(const struct channel *channel) {
    float largest = 0;
    for (int64_t i = 0; i < channel->count; i = next_in(channel, i))
        largest = fmaxf(largest, fabsf(channel->values[i]));
    if (largest == 0) return 1;
    for (int steps = -INT8_MIN; steps > 0; steps--) {
        float near = largest / (float)steps, scales[] = {near, nextafterf(near, 0), nextafterf(near, INFINITY)};
        for (int i = 0; i < COUNT_OF(scales); i++)
            if (isnormal(scales[i]) && fits_scale(channel, scales[i])) return scales[i];
    }
    return 0;
}

static bool add_scaled_bytes(struct text *out, const float *values, int64_t count, struct entry entry) {
    if (4 * entry.scales > count) return false;
    for (int64_t i = 0; i < entry.scales; i++) {
        int64_t first = i * entry.run;
        float scale = find_scale(&(struct channel){values + first, count - first, entry.run, entry.run * entry.scales});
        if (scale == 0) return false;
        add_bytes(out, (uint32_t)float_bits(scale), 4);
    }
    for (int64_t i = 0; i < count && !out->failed; i++) {
        uint32_t bits = word_at(out->bytes + 4 * (i / entry.run % entry.scales));
        float scale = 0;
        memcpy(&scale, &bits, sizeof scale);
        add_bytes(out, (uint32_t)(int32_t)rintf(values[i] / scale), 1);
    }
    return true;
}

static void add_as_it_is(struct text *out, const struct tensor *tensor) {
    int size = (int)type_bytes(tensor->type);
    for (int64_t i = 0, count = shape_count(&tensor->shape); i < count; i++) {
        double number = element_at(tensor->values, tensor->type, i);
        add_bytes(out, tensor->type == TYPE_FLOAT32 ? (uint32_t)float_bits((float)number) : (uint32_t)(int32_t)number,
                  size);
    }
}

/* Bytes may have one scale, or one for each index along any axis. */
static struct entry encode(struct text *out, const struct tensor *tensor) {
    int64_t count = shape_count(&tensor->shape);
    for (int axis = -1; tensor->type == TYPE_FLOAT32 && axis < tensor->shape.rank; axis++) {
        struct entry entry = {AS_SCALED_BYTES, axis < 0 ? 1 : tensor->shape.sizes[axis],
                              axis < 0 ? count : shape_stride(&tensor->shape, axis)};
        if ((axis < 0 || entry.scales > 1) && add_scaled_bytes(out, tensor->values, count, entry)) return entry;
        text_free(out);
    }
    if (tensor->type == TYPE_FLOAT32 && add_halves(out, tensor->values, count)) return (struct entry){AS_HALVES, 0, 0};
    text_free(out);
    add_as_it_is(out, tensor);
    return (struct entry){AS_IT_IS, 0, 0};
}

static void add_tensor(struct text *file, size_t entry_at, const struct tensor *tensor) {
    struct text bytes = {0};
    struct entry entry = encode(&bytes, tensor);
    const uint32_t words[] = {(uint32_t)file->length, entry.encoding, (uint32_t)entry.scales, (uint32_t)entry.run};
    for (size_t i = 0; i < COUNT_OF(words) && !file->failed; i++)
        set_bytes(file->bytes + entry_at + 4 * i, words[i], 4);
    add_bytes(&bytes, 0, (int)(-bytes.length & 3));
    text_take(file, &bytes);
}

static void seal(struct text *file) {
    uint32_t sum = FIRST_CHECKSUM;
    for (size_t at = HEADER_BYTES; at < file->length; at += 4) sum = add_to_checksum(sum, word_at(file->bytes + at));
    set_bytes(file->bytes + SIZE_AT, (uint32_t)file->length, 4);
    set_bytes(file->bytes + CHECKSUM_AT, sum, 4);
}

bool emit_portable_file(const struct graph *graph, const struct stored_tensors *tensors, struct text *file,
                        convgen_error *error) {
    const uint32_t facts[] = {PORTABLE_FORMAT_VERSION, tensors->fingerprint, (uint32_t)tensors->count};
    text_add(file, "convgen\1");
    for (int i = 0; i < COUNT_OF(facts); i++) add_bytes(file, facts[i], 4);
    for (int at = SIZE_AT; at < HEADER_BYTES + ENTRY_BYTES * tensors->count; at += 4) add_bytes(file, 0, 4);
    for (int i = 0; i < tensors->count; i++) {
        const struct value *value = &graph->values[tensors->values[i]];
        struct tensor tensor = {value->shape, value->element_type.type, constant_numbers(graph, tensors->values[i])};
        add_tensor(file, HEADER_BYTES + ENTRY_BYTES * (size_t)i, &tensor);
        if (file->length > INT32_MAX) return REFUSE(error, "portable weights may have at most 2 GB");
    }
    if (file->failed) return OUT_OF_MEMORY(error);
    seal(file);
    return true;
}

uint32_t portable_checksum(const struct text *file) {
    return word_at(file->bytes + CHECKSUM_AT);
}
