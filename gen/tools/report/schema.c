#include "tools/report/schema.h"

#include "front/network/read.h"
#include "front/spec/vocabulary.h"
#include "templates.h"

/* A schema's patterns have no flag for letter case. */
static struct text any_case_pattern(const struct word *words, int below) {
    struct text pattern = {0};
    for (; words->text; words++) {
        if (words->value >= below) continue;
        text_add(&pattern, pattern.length ? "|" : "^(");
        for (const char *letter = words->text; *letter; letter++) {
            char upper = ascii_upper(*letter);
            if (upper >= 'A' && upper <= 'Z')
                text_printf(&pattern, "[%c%c]", upper, upper - 'A' + 'a');
            else
                text_add_bytes(&pattern, letter, 1);
        }
    }
    text_add(&pattern, ")$");
    return pattern;
}

/* Editors complete from the list. */
static json_t *words_schema(const struct word *words) {
    struct text pattern = any_case_pattern(words, INT32_MAX);
    json_t *list = json_array();
    for (; words->text; words++) list = appended(list, json_string(words->text));
    json_t *schema = json_pack("{s[{so}{s[ss] ss}]}", "anyOf", "enum", list, "type", "string", "null", "pattern",
                               pattern.failed ? NULL : pattern.bytes);
    text_free(&pattern);
    return schema;
}

static bool define_words(json_t *definitions) {
    struct word network_ops[MAX_NETWORK_OPS + 1] = {{0}};
    struct activation_words activations = activation_words();
    list_network_ops(network_ops);
    const struct {
        const char *name;
        const struct word *words;
    } lists[] = {{"op", op_words},         {"network_op", network_ops},      {"framework", framework_words},
                 {"layout", layout_words}, {"padding", padding_words},       {"border", border_words},
                 {"type", type_words},     {"activation", activations.list}, {"rounding", rounding_words}};
    for (int i = 0; i < COUNT_OF(lists); i++)
        if (!set_member(definitions, phrase("%s_words", lists[i].name).text, words_schema(lists[i].words)))
            return false;
    return true;
}

static json_t *reference(const char *name) {
    return json_pack("{ss+}", "$ref", "#/definitions/", name);
}

/* Lets the object have the keys below `end`. Each takes what `own` says, or else what `shared` does. */
static bool allow_keys(json_t *object, enum key end, const json_t *own, const json_t *shared) {
    struct text pattern = any_case_pattern(key_words, (int)end);
    json_t *properties = json_pack("{s{} s{}}", "comment", "$schema");
    bool ok = !pattern.failed;
    for (const struct word *word = key_words; ok && word->text; word++) {
        const char *usual = word_for(key_words, word->value);
        json_t *special = json_object_get(own, usual);
        if (word->value < (int)end)
            ok = json_object_get(shared, usual) &&
                 set_member(properties, word->text, special ? json_incref(special) : reference(usual));
    }
    ok = set_member(object, "properties", properties) && ok && set_member(object, "type", json_string("object")) &&
         set_member(object, "patternProperties", json_pack("{s{}}", pattern.bytes)) &&
         set_member(object, "additionalProperties", json_false());
    text_free(&pattern);
    return ok;
}

json_t *spec_schema(void) {
    json_t *schema = json_loads(template_schema, 0, NULL), *layer = json_object();
    json_t *definitions = json_object_get(schema, "definitions"), *keys = json_object_get(schema, "keys");
    bool ok = json_object_update(definitions, keys) == 0 && define_words(definitions) &&
              allow_keys(layer, KEY_COUNT, json_object_get(schema, "keys_within_a_network"), keys) &&
              allow_keys(schema, KEY_OUTPUTS + 1, NULL, keys) &&
              json_object_set(definitions, "network_layer", layer) == 0 && json_object_del(schema, "keys") == 0 &&
              json_object_del(schema, "keys_within_a_network") == 0;
    json_decref(layer);
    if (!ok) json_decref(schema);
    return ok ? schema : NULL;
}
