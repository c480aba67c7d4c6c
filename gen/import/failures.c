#include "import/failures.h"

#include "base/json.h"

#include <stdlib.h>
#include <string.h>

bool add_failure(struct graph *graph, json_t *failures, const json_t *node, const char *reason) {
    const char *op = text_at(node, "op");
    if (!json_object_get(failures, op) &&
        !set_in(graph, failures, op, json_pack("{s[] so}", "nodes", "reason", name_json(reason, SIZE_MAX))))
        return false;
    json_t *nodes = json_object_get(json_object_get(failures, op), "nodes");
    return add_to(graph, nodes, json_incref(json_object_get(node, "name")));
}

/* Each op gets a line of about `room` characters. */
static void describe_failure(convgen_error *error, const char *op, const json_t *failure, int room) {
    const json_t *nodes = json_object_get(failure, "nodes");
    const char *reason = text_at(failure, "reason");
    struct phrase title = quote_string(op);
    size_t start = strlen(error->message), listed = 0;
    error_append(error, "\n  %.*s:", (int)strlen(title.text) - 2, title.text + 1);
    for (int space = *reason ? room / 3 : room; listed < json_array_size(nodes); listed++) {
        struct phrase name = quote(json_array_get(nodes, listed));
        if (listed > 0 && (int)(strlen(error->message) - start + strlen(name.text)) > space - 16) break;
        error_append(error, "%s %.*s", listed ? "," : "", room > 40 ? room - 20 : 20, name.text);
    }
    if (listed < json_array_size(nodes)) error_append(error, " and %zu more", json_array_size(nodes) - listed);
    int left = room - (int)(strlen(error->message) - start);
    if (*reason && left > 20) error_append(error, " (%.*s)", left, reason);
}

bool refuse_failures(json_t *failures, const json_t *last, convgen_error *error) {
    enum { ROOM = 720 };
    char *cut = last && json_string_length(last) < ROOM / 2 ? json_dumps(last, JSON_ENCODE_ANY) : NULL;
    int count = (int)json_object_size(failures);
    bool is_quantised = false;
    error_set(error, "%s cannot be imported, at these nodes:", counted(count, "operator").text);
    for (void *entry = json_object_iter(failures); entry; entry = json_object_iter_next(failures, entry)) {
        describe_failure(error, json_object_iter_key(entry), json_object_iter_value(entry),
                         (ROOM - (cut ? (int)strlen(cut) : 0)) / count);
        is_quantised |= strstr(json_object_iter_key(entry), "microsoft.Q") ||
                        strstr(json_object_iter_key(entry), "DynamicQuantize");
    }
    if (is_quantised) error_append(error, "\n  Quantise the model statically, in QDQ form.");
    if (cut) error_append(error, "\n  To generate what comes before, add --output %s", cut);
    free(cut);
    return false;
}
