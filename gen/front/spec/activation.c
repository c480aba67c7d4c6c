/* Reads an activation: a word, or an object with a type and its parameters. */
#include "front/spec/reader.h"

#include <math.h>

static float *parameter_named(struct activation *activation, const char *name) {
    const struct scalar_op_row *row = scalar_row(activation->op);
    if (activation->op == SCALAR_LEAKY_RELU && same_word(name, "negative_slope")) name = "alpha";
    for (int i = 0; i < row->arity - 1; i++)
        if (same_word(name, row->parameters[i].name)) return &activation->parameters[i];
    return NULL;
}

static bool read_parameters(struct reader *reader, json_t *object, struct activation *activation) {
    for (void *entry = json_object_iter(object); entry; entry = json_object_iter_next(object, entry)) {
        const char *name = json_object_iter_key(entry);
        const json_t *value = json_object_iter_value(entry);
        if (find_member(object, name) != value)
            return REFUSE_KEY(reader, KEY_ACTIVATION, "%s is there twice", quote_string(name).text);
        if (same_word(name, "type") || same_word(name, "comment") || json_is_null(value)) continue;
        float *parameter = parameter_named(activation, name);
        if (!parameter)
            return REFUSE_KEY(reader, KEY_ACTIVATION,
                              "%s takes no %s; leaky_relu takes alpha, as does elu; hard_sigmoid takes alpha and beta, "
                              "and clip takes min and max",
                              scalar_name(activation->op), quote_string(name).text);
        if (!read_float(reader, KEY_ACTIVATION, value, parameter)) return false;
    }
    return true;
}

static bool check_parameters(struct reader *reader, const struct activation *activation) {
    if (activation->op == SCALAR_LEAKY_RELU && isnan(activation->parameters[0]))
        return REFUSE_KEY(reader, KEY_ACTIVATION,
                          "leaky_relu needs its slope, since the frameworks' defaults differ; write "
                          "{\"type\": \"leaky_relu\", \"alpha\": 0.01}");
    if (activation->op != SCALAR_CLIP) return true;
    float min = activation->parameters[0], max = activation->parameters[1];
    if (isinf(min) && isinf(max))
        return REFUSE_KEY(reader, KEY_ACTIVATION,
                          "clip needs a bound; write {\"type\": \"clip\", \"min\": -1, \"max\": 1}");
    if (min > max)
        return REFUSE_KEY(reader, KEY_ACTIVATION, "min is above max in %s", quote(reader->values[KEY_ACTIVATION]).text);
    return true;
}

/* These are no slips of the pen, though some are a letter away from one that is supported. */
static bool check_supported(struct reader *reader, const json_t *name) {
    static const struct word others[] = {{"celu", 0}, {"prelu", 0}, {"glu", 0}, {NULL, 0}};
    return !json_is_string(name) || !find_word(others, json_string_value(name)) ||
           REFUSE_KEY(reader, KEY_ACTIVATION, "%s is not supported here%s", quote(name).text,
                      word_advice(activation_words().list, "").text);
}

bool read_activation(struct reader *reader) {
    json_t *value = reader->values[KEY_ACTIVATION];
    if (!value) return true;
    const json_t *name = json_is_object(value) ? find_member(value, "type") : value;
    if (!name) return REFUSE_KEY(reader, KEY_ACTIVATION, "%s has no \"type\"", quote(value).text);
    struct activation_words words = activation_words();
    int type = SCALAR_NONE;
    if (!check_supported(reader, name) || !read_word(reader, KEY_ACTIVATION, name, words.list, &type)) return false;
    struct activation *activation = &reader->layer->activation;
    *activation = default_activation((enum scalar_op)type);
    return read_parameters(reader, value, activation) && check_parameters(reader, activation);
}
