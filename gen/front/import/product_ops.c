/* Products of tensors that are not dense layers. */
#include "base/json.h"
#include "front/import/parts.h"

#include <string.h>

static const char *turned_if(struct conversion *c, const char *input, bool turns) {
    int rank = shape_of(c, input).rank;
    return turns && rank >= 2 ? with_axis_moved(c, input, rank - 1, rank - 2) : input;
}

static const char *scaled(struct conversion *c, const char *input, double factor) {
    return factor == 1 ? input : part(c, value_layer("mul", input, factor));
}

static bool multiply_quantised(struct conversion *c) {
    const char *left = turned_if(c, input_part(c, 0), integer_attribute(c, "transA", 0));
    const char *right = turned_if(c, input_part(c, 1), integer_attribute(c, "transB", 0));
    return emit_last(c, binary_layer("matmul", left, right));
}

/* Gemm, MatMul, FULLY_CONNECTED and BATCH_MATMUL. */
bool convert_product(struct conversion *c) {
    bool is_layer = is_variant(c, "fully_connected");
    if (is_dense(c)) return convert_dense(c);
    if (is_tflite(c) && !is_layer && quantization_of(c, OUTPUT) && is_computed(c, 0) && is_computed(c, 1) &&
        same_word(declared_type_name(c), type_name(operand(c, 0).type)))
        return multiply_quantised(c);
    if (has_activation(c) && !is_tflite(c)) return REFUSE(c->error, "an activation is not supported here");
    const char *left = turned_if(c, floats_of(c, 0), integer_attribute(c, "transA", 0));
    const char *right = turned_if(c, floats_of(c, 1), is_layer || integer_attribute(c, "transB", 0));
    if (is_layer && !integer_attribute(c, "keepdims", 0))
        left = reshaped(c, left, (struct shape){2, {-1, shape_of(c, right).sizes[0]}});
    const char *result = scaled(c, part(c, binary_layer("matmul", left, right)), real_attribute(c, "alpha", 1));
    if (has_input(c, 2) && real_attribute(c, "beta", 1) != 0)
        result = part(c, binary_layer("add", result, scaled(c, floats_of(c, 2), real_attribute(c, "beta", 1))));
    if (has_activation(c) && !quantization_of(c, OUTPUT)) return emit_last(c, unary_layer("activation", result));
    return give_result(c, result);
}

/* A list of the first one's zero points is for its rows. */
static const char *centred(struct conversion *c, int index) {
    const char *input = floats_of(c, index);
    struct shape shape = operand(c, index + 2).shape;
    if (!has_input(c, index + 2)) return input;
    if (index == 0 && shape.rank == 1) shape.sizes[shape.rank++] = 1;
    return part(c, binary_layer("sub", input, reshaped(c, floats_of(c, index + 2), shape)));
}

/* Floats add whole numbers exactly up to 2^24, which 256 products of bytes cannot pass. So it takes that many at a
 * time. */
bool convert_integer_product(struct conversion *c) {
    enum { EXACT_TERMS = 256 };
    const char *left = centred(c, 0), *right = centred(c, 1), *sum = NULL;
    struct shape rows = shape_of(c, left), columns = shape_of(c, right);
    if (c->has_failed) return false;
    if (rows.rank < 2 || columns.rank < 2 || rows.sizes[rows.rank - 1] != columns.sizes[columns.rank - 2])
        return REFUSE_SIZES(c, "%s cannot be multiplied by %s", shape_phrase(&rows).text, shape_phrase(&columns).text);
    for (int64_t start = 0; start < rows.sizes[rows.rank - 1] && !c->has_failed; start += EXACT_TERMS) {
        const char *some = range_of(c, left, rows.rank - 1, start, start + EXACT_TERMS);
        const char *product =
            part(c, binary_layer("matmul", some, range_of(c, right, columns.rank - 2, start, start + EXACT_TERMS)));
        const char *whole = part(c, cast_layer(product, TYPE_INT32));
        sum = sum ? part(c, binary_layer("add", sum, whole)) : whole;
    }
    return give_output(c, 0, sum);
}

/* ---- Einsum ---- */

/* A tensor with a letter for each axis. Those that an ellipsis stands for are digits, counted from its end. */
struct labelled {
    const char *name;
    char letters[2 * MAX_RANK + 1];
};

static void add_letter(struct labelled *tensor, char letter) {
    size_t length = strlen(tensor->letters);
    if (length + 1 < sizeof tensor->letters) tensor->letters[length] = letter;
}

/* Reads up to a comma or an arrow. An ellipsis stands for `hidden` axes, or if that is negative for what `rank` leaves.
 */
static int read_letters(const char **text, int rank, int hidden, struct labelled *tensor) {
    size_t length = strcspn(*text, ",-");
    int named = 0, dots = 0;
    for (size_t i = 0; i < length; i++) named += (*text)[i] != '.' && (*text)[i] != ' ';
    if (hidden < 0) hidden = rank - named;
    for (const char *end = *text + length; *text < end; ++*text) {
        for (int i = hidden; **text == '.' && dots == 0 && i > 0; i--) add_letter(tensor, (char)('0' + i));
        dots += **text == '.';
        if (**text != '.' && **text != ' ') add_letter(tensor, **text);
    }
    return dots ? hidden : 0;
}

static bool has_repeats(const char *letters) {
    for (; *letters; letters++)
        if (strchr(letters + 1, *letters)) return true;
    return false;
}

/* Those of `letters` that `other` has, or lacks. */
static struct labelled among(const char *letters, const char *other, bool has) {
    struct labelled some = {0};
    for (; *letters; letters++)
        if ((strchr(other, *letters) != NULL) == has) add_letter(&some, *letters);
    return some;
}

/* Adds up the axes that `kept` lacks, and puts the others in its order. */
static struct labelled arranged(struct conversion *c, struct labelled tensor, const char *kept) {
    struct labelled left = among(tensor.letters, kept, true), result = among(kept, tensor.letters, true);
    int64_t order[2 * MAX_RANK] = {0};
    json_t *axes = json_array();
    for (int axis = 0; tensor.letters[axis]; axis++)
        if (!strchr(kept, tensor.letters[axis])) axes = appended(axes, json_integer(axis));
    if (json_array_size(axes) > 0)
        tensor.name = part(c, with_key(unary_layer("reduce_sum", tensor.name), "axis", json_incref(axes)));
    json_decref(axes);
    for (int axis = 0; result.letters[axis]; axis++)
        order[axis] = strchr(left.letters, result.letters[axis]) - left.letters;
    result.name = transposed(c, tensor.name, order);
    return result;
}

/* The tensor's axes, in the order of the three lists, as those of the first and then one for each other. */
static const char *as_matrices(struct conversion *c, struct labelled tensor, const struct labelled lists[3],
                               struct shape *own) {
    tensor = arranged(c, tensor, phrase("%s%s%s", lists[0].letters, lists[1].letters, lists[2].letters).text);
    struct shape shape = *own = shape_of(c, tensor.name);
    int batch = (int)strlen(lists[0].letters);
    if (!go_on(c, batch + 2 <= MAX_RANK || REFUSE(c->error, "it has too many axes")) || !tensor.name) return NULL;
    shape.sizes[batch + 1] = shape_stride(own, batch + (int)strlen(lists[1].letters) - 1);
    shape.sizes[batch] = -1;
    shape.rank = batch + 2;
    return reshaped(c, tensor.name, shape);
}

/* One batch of matrix products. `kept` has the letters that are needed afterwards. */
static struct labelled contracted(struct conversion *c, struct labelled a, struct labelled b, const char *kept) {
    struct labelled shared = among(a.letters, b.letters, true), batch = among(shared.letters, kept, true),
                    depth = among(shared.letters, kept, false);
    struct labelled rows = among(among(a.letters, b.letters, false).letters, kept, true);
    struct labelled columns = among(among(b.letters, a.letters, false).letters, kept, true), result = {0};
    struct shape first, second;
    const char *left = as_matrices(c, a, (const struct labelled[]){batch, rows, depth}, &first);
    const char *product = part(
        c, binary_layer("matmul", left, as_matrices(c, b, (const struct labelled[]){batch, depth, columns}, &second)));
    struct phrase letters = phrase("%s%s%s", batch.letters, rows.letters, columns.letters);
    struct shape shape = shape_of(c, product);
    if (!product || !go_on(c, strlen(letters.text) <= MAX_RANK || REFUSE(c->error, "it has too many axes")))
        return result;
    shape.rank = (int)strlen(batch.letters);
    for (size_t i = 0; rows.letters[i]; i++, shape.rank++) shape.sizes[shape.rank] = first.sizes[shape.rank];
    for (int axis = second.rank - (int)strlen(columns.letters); axis < second.rank; axis++)
        shape.sizes[shape.rank++] = second.sizes[axis];
    result = among(letters.text, "", false);
    result.name = reshaped(c, product, shape);
    return result;
}

/* Without an arrow, the result has the ellipsis and then the letters that appear once, in their alphabet's order. */
static void read_result(const char *text, const char *equation, int hidden, struct labelled *result) {
    if (strncmp(text, "->", 2) == 0) {
        text += 2;
        (void)read_letters(&text, 0, hidden, result);
        return;
    }
    for (int i = hidden; i > 0; i--) add_letter(result, (char)('0' + i));
    for (int letter = 'A'; letter <= 'z'; letter++)
        if (strchr(equation, letter) && strchr(equation, letter) == strrchr(equation, letter))
            add_letter(result, (char)letter);
}

bool convert_einsum(struct conversion *c) {
    enum { MOST_FACTORS = 4 };
    const char *equation = json_string_value(attribute(c, "equation")), *text = equation;
    struct labelled factors[MOST_FACTORS] = {{0}}, result = {0};
    int hidden = 0, count = input_count(c);
    if (count > MOST_FACTORS) return REFUSE(c->error, "at most %d inputs are supported", MOST_FACTORS);
    for (int i = 0; i < count; i++, text += *text == ',') {
        int rank = operand(c, i).shape.rank, own = read_letters(&text, rank, -1, &factors[i]);
        hidden = own > hidden ? own : hidden;
        factors[i].name = input_part(c, i);
        if (strlen(factors[i].letters) != (size_t)rank)
            return REFUSE(c->error, "its equation does not fit input %d", i);
        if (has_repeats(factors[i].letters)) return REFUSE(c->error, "diagonals are not supported");
    }
    read_result(text, equation, hidden, &result);
    if (has_repeats(result.letters)) return REFUSE(c->error, "its result has a letter twice");
    for (int i = 1; i < count; i++) {
        struct phrase kept = phrase("%s", result.letters);
        for (int later = i + 1; later < count; later++) phrase_append(&kept, "%s", factors[later].letters);
        factors[0] = contracted(c, factors[0], factors[i], kept.text);
    }
    struct labelled found = arranged(c, factors[0], result.letters);
    if (!c->has_failed && strcmp(found.letters, result.letters) != 0)
        return REFUSE(c->error, "its result has a letter that no input has");
    return give_output(c, 0, found.name);
}
