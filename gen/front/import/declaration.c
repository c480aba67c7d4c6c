/* Holds a node to its operator's declaration. None of this needs a shape, so it also finds what is wrong with a node
 * whose inputs could not be computed. The messages leave out tensors' names, so that equal faults are listed once. */
#include "base/arith.h"
#include "base/json.h"
#include "front/import/convert.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Copies the text up to the first of `ends`, and gives where it stopped. */
static const char *take_until(const char *text, const char *ends, char *to, size_t size) {
    size_t length = strcspn(text, ends);
    (void)snprintf(to, size, "%.*s", (int)length, text);
    return text + length;
}

bool next_attribute(const char **list, struct declared_attribute *attribute) {
    const char *at = *list + strspn(*list, " ");
    if (!*at) return false;
    *attribute = (struct declared_attribute){0};
    at = take_until(at, ":", attribute->name, sizeof attribute->name);
    at = take_until(at + 1, "=<! ", attribute->kind, sizeof attribute->kind);
    if (*at == '=') at = take_until(at + 1, "<! ", attribute->values, sizeof attribute->values);
    if (*at == '<') attribute->end = (int)strtol(at + 1, NULL, 10);
    *list = at + strcspn(at, " ");
    attribute->is_required = (*list)[-1] == '!';
    return true;
}

static bool find_attribute(const char *list, const char *name, struct declared_attribute *attribute) {
    while (next_attribute(&list, attribute))
        if (strcmp(attribute->name, name) == 0) return true;
    return false;
}

static bool is_of_kind(const json_t *value, const char *kind) {
    bool is_list = kind[strlen(kind) - 1] == 's';
    if (same_word(kind, "float")) return is_real_json(value);
    if (same_word(kind, "string") || same_word(kind, "fused")) return json_is_string(value);
    if (same_word(kind, "tensor")) return json_object_get(value, "dtype") != NULL;
    if (same_word(kind, "body")) return json_object_get(value, "nodes") != NULL;
    if (!is_list) return json_is_integer(value);
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!is_of_kind(json_array_get(value, i), phrase("%.*s", (int)strlen(kind) - 1, kind).text)) return false;
    return json_is_array(value);
}

static bool is_among(const json_t *value, const char *values) {
    struct phrase given = json_is_string(value) ? phrase("%s", json_string_value(value)) : quote(value), each;
    do {
        values = take_until(values, "|", each.text, sizeof each.text);
        if (same_word(each.text, given.text)) return true;
    } while (*values++);
    return false;
}

static struct phrase listed(const char *values) {
    struct phrase list = {""};
    for (; *values; values++) phrase_append(&list, "%s", *values != '|' ? (char[]){*values, 0} : values[1] ? ", " : "");
    return list;
}

static bool check_attribute(const struct conversion *c, const char *name, const json_t *value) {
    struct declared_attribute declared;
    int64_t opset = c->graph->opset;
    if (!is_tflite(c) && opset < 6 && strcmp(name, "consumed_inputs") == 0) return true; /* a hint about memory */
    if (!is_tflite(c) && quantization_of(c, OUTPUT) && strcmp(name, "activation") == 0) return true; /* a fused Relu */
    if (!find_attribute(c->entry->attributes, name, &declared) || (declared.end && opset >= declared.end))
        return REFUSE(c->error, "the attribute %s is not supported", quote_string(name).text);
    if (!is_of_kind(value, declared.kind))
        return REFUSE(c->error, "the attribute \"%s\" is not of the kind %s", name, declared.kind);
    if (json_object_get(value, "dtype") && !json_object_get(value, "place"))
        return REFUSE(c->error, "its %s is %s, which is not supported", name, text_at(value, "dtype"));
    return !*declared.values || is_among(value, declared.values) ||
           REFUSE(c->error, "%s %s is not supported, only %s", name, quote(value).text, listed(declared.values).text);
}

static bool check_attributes(const struct conversion *c) {
    json_t *given = json_object_get(c->node, "attributes");
    struct declared_attribute declared;
    for (void *entry = json_object_iter(given); entry; entry = json_object_iter_next(given, entry))
        if (!check_attribute(c, json_object_iter_key(entry), json_object_iter_value(entry))) return false;
    for (const char *list = c->entry->attributes; next_attribute(&list, &declared);)
        if (declared.is_required && !attribute(c, declared.name))
            return REFUSE(c->error, "the attribute \"%s\" is missing", declared.name);
    return true;
}

struct declared_input {
    char type[8];
    bool is_constant, is_optional, repeats;
};

/* Moves on to the next, unless this one repeats. False at the list's end. */
static bool next_input(const char **list, struct declared_input *input) {
    const char *at = *list + strspn(*list, ", ");
    if (!*at) return false;
    input->is_constant = strncmp(at, "const ", strlen("const ")) == 0;
    at = take_until(at + (input->is_constant ? strlen("const ") : 0), "?.,", input->type, sizeof input->type);
    input->is_optional = *at == '?';
    input->repeats = *at == '.';
    if (!input->repeats) *list = at + input->is_optional;
    return true;
}

/* In a node that was fused with its DequantizeLinear, an input is of the type that this gave. */
static const char *seen_type(const struct conversion *c, int index) {
    return !is_tflite(c) && quantization_of(c, index) ? type_name(TYPE_FLOAT32)
                                                      : tensor_type_name(c, input_name(c, index));
}

static bool has_type_of(const struct conversion *c, int index, enum type type) {
    enum type first = type;
    (void)find_type(seen_type(c, index), &first);
    return type == first || (is_float_type(type) && is_float_type(first));
}

/* Gives what the input would have to be, or NULL if it is that. */
static const char *wanted_type(const struct conversion *c, int index, const char *word, enum type type) {
    bool is_float = is_float_type(type), is_byte = type == TYPE_INT8 || type == TYPE_UINT8;
    bool follows_condition = strncmp(c->entry->inputs, "bool", strlen("bool")) == 0;
    const struct {
        const char *word, *wanted;
        bool fits;
    } rules[] = {
        {"number", "numbers", type != TYPE_BOOL},
        {"integer", "integers", !is_float && type != TYPE_BOOL},
        {"float", "floats", is_float},
        {"bool", "bool", type == TYPE_BOOL},
        {"real", "floats, or int8, uint8 or int16 with a scale",
         is_float || ((is_byte || type == TYPE_INT16) && quantization_of(c, index))},
        {"byte", "int8 or uint8", is_byte},
        {"complex", "complex numbers", false},
        {"index", "int32 or int64", type == TYPE_INT32 || type == TYPE_INT64},
        {"same", "inputs of one type", has_type_of(c, follows_condition, type)},
    };
    for (int i = 0; i < COUNT_OF(rules); i++)
        if (strcmp(rules[i].word, word) == 0 && !rules[i].fits) return rules[i].wanted;
    return NULL;
}

static bool check_type(const struct conversion *c, int index, const char *word) {
    const char *name = seen_type(c, index);
    enum type type = TYPE_FLOAT32;
    if (!*name || (same_word(name, "complex64") && (same_word(word, "complex") || same_word(word, "either"))))
        return true;
    if (!find_type(name, &type)) return REFUSE(c->error, "input %d is %s, which is not supported", index, name);
    const char *wanted = wanted_type(c, index, word, type);
    if (wanted) return REFUSE(c->error, "input %d is %s, and only %s are supported", index, name, wanted);
    if (is_float_type(type) || !(c->entry->traits & ON_REALS) || !is_computed(c, index)) return true;
    if (c->entry->traits & ON_INTEGERS && is_plain(c, index)) return true;
    if (type_bytes(held_type(c->graph, type)) > 2)
        return REFUSE(c->error, "on %s, it is supported only for constants and shapes", name);
    return quantization_of(c, index) || REFUSE(c->error, "not supported on stored integers; dequantise them first");
}

static bool check_inputs(const struct conversion *c) {
    const char *list = c->entry->inputs;
    struct declared_input declared;
    for (int i = 0;; i++) {
        bool is_declared = next_input(&list, &declared), is_past_end = i >= input_count(c);
        if (is_past_end && (!is_declared || declared.repeats)) return true;
        if ((!is_declared || same_word(declared.type, "none")) && has_input(c, i))
            return REFUSE(c->error, "input %d is not supported", i);
        if (!is_declared || (declared.is_optional && !has_input(c, i))) continue;
        if (!has_input(c, i)) return REFUSE(c->error, "input %d is missing", i);
        if (declared.is_constant && is_computed(c, i)) return refuse_computed(c, i);
        if (!check_type(c, i, declared.type)) return false;
    }
}

/* The rules that a declaration cannot state. Their converters count on them. */
static bool check_form(const struct conversion *c) {
    static const struct {
        converter *convert;
        bool (*check)(const struct conversion *c);
    } checks[] = {
        {convert_cast, check_cast},
        {convert_dropout, check_dropout},
        {convert_batch_norm, check_batch_norm},
    };
    for (int i = 0; i < COUNT_OF(checks); i++)
        if (checks[i].convert == c->entry->convert) return checks[i].check(c);
    return true;
}

bool check_declaration(const struct conversion *c) {
    return !*c->entry->name || (check_attributes(c) && check_inputs(c) && check_form(c));
}
