/* ONNX operators that are defined by others. A definition is statements, each of the form
 *
 *   result = Operator argument argument;
 *
 * A tensor is a name, `$N` for an input or `>N` for an output. An argument may also be a number; `@name=default` for
 * an attribute as a number; `name:N` or `name:@own=default` to set an attribute; and `*` for all those of the node's
 * that the operator takes. */
#include "base/json.h"
#include "front/import/expansion.h"

#include <stdlib.h>
#include <string.h>

/* Moves on past it. It is empty at the statement's end. */
static struct phrase next_token(const char **text) {
    const char *start = *text + strspn(*text, " =");
    *text = start + strcspn(start, " ;");
    return phrase("%.*s", (int)(*text - start), start);
}

static json_t *tensor_named(const struct conversion *c, const char *token) {
    int index = (int)strtol(token + 1, NULL, 10);
    if (*token == '$') return json_string(input_name(c, index));
    return *token == '>' && *output_name(c, index) ? json_string(output_name(c, index)) : inner_name(c, token);
}

static bool is_number(const char *token) {
    return *token == '@' || *token == '-' || (*token >= '0' && *token <= '9');
}

/* JSON's numbers do not depend on the locale. */
static json_t *number_json(const struct conversion *c, const char *token) {
    const char *usual = *token == '@' ? strchr(token, '=') + 1 : token;
    json_t *given = *token == '@' ? attribute(c, phrase("%.*s", (int)(usual - token) - 2, token + 1).text) : NULL;
    return given ? json_incref(given) : json_loads(usual, JSON_DECODE_ANY, NULL);
}

static bool add_number(struct conversion *c, const char *token, json_t *inputs) {
    json_t *name = inner_name(c, phrase("number %zu", json_array_size(c->expansion)).text),
           *number = number_json(c, token);
    bool ok = add_to(c->graph, inputs, name) &&
              add_new_node(c, "Constant", json_array(), json_pack("[O]", name),
                           json_pack("{so}", "value_float", real_json(real_value_of(number))));
    json_decref(number);
    return ok;
}

static bool add_argument(struct conversion *c, const char *token, json_t *inputs, json_t *attributes) {
    const char *colon = strchr(token, ':');
    if (*token == '*')
        return set_in(c->graph, attributes, OFFERED, json_incref(json_object_get(c->node, "attributes")));
    if (colon)
        return set_in(c->graph, attributes, phrase("%.*s", (int)(colon - token), token).text,
                      number_json(c, colon + 1));
    return is_number(token) ? add_number(c, token, inputs) : add_to(c->graph, inputs, tensor_named(c, token));
}

static bool add_statement(struct conversion *c, const char **text) {
    struct phrase result = next_token(text), op = next_token(text);
    json_t *inputs = json_array(), *attributes = json_object();
    bool ok = true;
    for (struct phrase token = next_token(text); ok && *token.text; token = next_token(text))
        ok = add_argument(c, token.text, inputs, attributes);
    ok = ok && add_new_node(c, op.text, json_incref(inputs), json_pack("[o]", tensor_named(c, result.text)),
                            json_incref(attributes));
    json_decref(inputs);
    json_decref(attributes);
    return ok;
}

static bool expand(struct conversion *c, const char *text) {
    for (; *text; text += *text == ';')
        if (!add_statement(c, &text)) return false;
    return true;
}

/* It takes the text. */
static bool expand_text(struct conversion *c, struct text text) {
    bool ok = (!text.failed || OUT_OF_MEMORY(c->error)) && expand(c, text_string(&text));
    text_free(&text);
    return ok;
}

bool expand_definition(struct conversion *c) {
    return expand(c, c->entry->word);
}

/* The parameters become the attributes that the activation's own operator has for them. */
bool expand_fused_conv(struct conversion *c) {
    json_t *attributes = json_copy(json_object_get(c->node, "attributes")),
           *parameters = attribute(c, "activation_params");
    const char *activation = text_at(attributes, "activation");
    bool is_clip = same_word(activation, "Clip");
    size_t wanted = is_clip || same_word(activation, "HardSigmoid") ? 2 : same_word(activation, "LeakyRelu");
    if (!set_in(c->graph, c->node, "attributes", attributes)) return false;
    if (json_array_size(parameters) != wanted) return REFUSE(c->error, "its activation takes %zu parameters", wanted);
    for (size_t i = 0; i < wanted; i++)
        if (!set_in(c->graph, attributes, i ? "beta" : "alpha", json_incref(json_array_get(parameters, i))))
            return false;
    struct text text = {0};
    text_add(&text, has_input(c, 3) ? "product = Conv $0 $1 $2 *; sum = Add product $3;" : "sum = Conv $0 $1 $2 *;");
    if (is_clip)
        text_add(&text,
                 c->graph->opset < 11 ? ">0 = Clip sum min:@alpha=0 max:@beta=0" : ">0 = Clip sum @alpha=0 @beta=0");
    else
        text_printf(&text, ">0 = %s sum *", *activation ? activation : "Identity");
    return expand_text(c, text);
}

bool expand_fused_gemm(struct conversion *c) {
    struct text text = {0};
    text_printf(&text, "product = Gemm $0 $1 $2 *; >0 = %s product %s", json_string_value(attribute(c, "activation")),
                has_text(c, "activation", "LeakyRelu") ? "alpha:@activation_alpha=0.01" : "");
    return expand_text(c, text);
}

/* Its C is in units of the sums, and so is multiplied by alpha too. */
bool expand_qgemm(struct conversion *c) {
    struct text text = {0};
    text_printf(&text, "a = DequantizeLinear $0 $1 $2; b = DequantizeLinear $3 $4 $5 axis:%d;",
                !integer_attribute(c, "transB", 0));
    if (has_input(c, 6)) text_add(&text, "unit = Mul $1 $4; c = DequantizeLinear $6 unit axis:-1;");
    text_printf(&text, "%s = Gemm a b %s * beta:@alpha=1.0;", has_input(c, 7) ? "product" : ">0",
                has_input(c, 6) ? "c" : "");
    if (has_input(c, 7)) text_add(&text, ">0 = QuantizeLinear product $7 $8");
    return expand_text(c, text);
}

bool expand_qlinear_concat(struct conversion *c) {
    struct text text = {0};
    for (int i = 2; i < input_count(c); i += 3)
        text_printf(&text, "x%d = DequantizeLinear $%d $%d $%d;", i, i, i + 1, i + 2);
    text_add(&text, "joined = Concat *");
    for (int i = 2; i < input_count(c); i += 3) text_printf(&text, " x%d", i);
    text_add(&text, "; >0 = QuantizeLinear joined $0 $1");
    return expand_text(c, text);
}

bool expand_qlinear_softmax(struct conversion *c) {
    if ((integer_attribute(c, "opset", 0) < 13) != (c->graph->opset < 13))
        return REFUSE(c->error, "its opset takes the axis in another way than the model's");
    return expand(c, "x = DequantizeLinear $0 $1 $2; y = Softmax x axis:@axis=-1; >0 = QuantizeLinear y $3 $4");
}
