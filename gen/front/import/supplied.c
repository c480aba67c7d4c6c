/* The operators that the user supplies as C functions. */
#include "base/json.h"
#include "front/import/inputs.h"
#include "front/import/parts.h"

#include <string.h>

static bool has_op(const json_t *nodes, const char *op) {
    for (size_t i = 0; i < json_array_size(nodes); i++)
        if (strcmp(text_at(json_array_get(nodes, i), "op"), op) == 0) return true;
    return false;
}

static bool model_has_op(const struct model_graph *graph, const char *op) {
    for (void *entry = json_object_iter(graph->bodies); entry; entry = json_object_iter_next(graph->bodies, entry))
        if (has_op(json_object_get(json_object_iter_value(entry), "nodes"), op)) return true;
    return has_op(graph->nodes, op);
}

/* The name of a custom TFLite operator may lack its first word. */
bool supply_operator(struct model_graph *graph, const char *setting) {
    const char *function = strrchr(setting, '='), *sizes = function ? strchr(function, ':') : NULL;
    struct shape shape = {0};
    if (!function || (sizes && !parse_shape(sizes + 1, &shape)))
        return REFUSE(graph->error, "--operator %.100s: give OP=FUNCTION, or OP=FUNCTION:SIZE,SIZE,...", setting);
    struct phrase op = phrase("%.*s", (int)(function - setting), setting);
    if (!model_has_op(graph, op.text)) op = phrase("CUSTOM %.*s", (int)(function - setting), setting);
    if (!model_has_op(graph, op.text))
        return REFUSE(graph->error, "--operator %.100s: the model has no such operator", setting);
    return set_in(graph, graph->supplied, op.text,
                  json_pack("{so so*}", "function", name_json(function + 1, strcspn(function + 1, ":")), "shape",
                            sizes ? shape_json(&shape) : NULL));
}

/* Its result has the type that the file gives it, or else that of its first input. */
static bool convert_supplied(struct conversion *c) {
    const json_t *supplied = json_object_get(c->graph->supplied, text_at(c->node, "op"));
    json_t *shape = json_object_get(supplied, "shape"), *inputs = json_array();
    enum type type = operand(c, 0).type;
    if (!shape) shape = json_object_get(json_object_get(c->graph->declared, output_name(c, 0)), "shape");
    bool is_known = json_array_size(shape) > 0;
    for (size_t i = 0; i < json_array_size(shape); i++) is_known &= json_integer_value(json_array_get(shape, i)) > 0;
    (void)go_on(
        c, is_known ||
               REFUSE(c->error, "the file does not give its shape; add that, as --operator OP=FUNCTION:SIZE,SIZE,..."));
    (void)go_on(c, !*declared_type_name(c) || find_type(declared_type_name(c), &type) ||
                       REFUSE(c->error, "its result is %s, which is not supported", declared_type_name(c)));
    for (int i = 0; i < input_count(c); i++)
        if (has_input(c, i)) inputs = appended(inputs, json_pack("s", input_part(c, i)));
    return emit_last(c, json_pack("{ss sO so sO ss}", "op", "external", "function",
                                  json_object_get(supplied, "function"), "inputs", inputs, "shape", shape,
                                  "output_dtype", type_name(held_type(c->graph, type)))) &&
           note_type(c, output_name(c, 0), type);
}

const struct operator_entry supplied_operator = {"", 1, "", "", convert_supplied, "", 0};
