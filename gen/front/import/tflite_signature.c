#include "front/import/tflite_signature.h"

#include "base/arith.h"
#include "base/json.h"

#include <string.h>

/* The slots of the schema's tables. */
enum { MODEL_SIGNATURES = 7, SIGNATURE_KEY = 2, SIGNATURE_SUBGRAPH = 4 };

enum { LONGEST_KEY = 256, MOST_LISTED = 16 };

static json_t *key_of(struct flat_vector signatures, int64_t index) {
    struct flat_vector key =
        flat_numbers(flat_child_at(signatures, index), SIGNATURE_KEY, (struct stored_type){'i', 1});
    return name_json((const char *)key.file->bytes + key.at, (size_t)min64(key.count, LONGEST_KEY));
}

/* Gives the count if there is none of that name. */
static int64_t find_signature(struct flat_vector signatures, const char *name) {
    for (int64_t i = 0; i < signatures.count; i++) {
        json_t *key = key_of(signatures, i);
        bool is_same = key && strcmp(json_string_value(key), name) == 0;
        json_decref(key);
        if (is_same) return i;
    }
    return signatures.count;
}

static struct phrase list_signatures(struct flat_vector signatures) {
    struct phrase list = phrase("%s", signatures.count ? "" : "none");
    for (int64_t i = 0; i < min64(signatures.count, MOST_LISTED); i++) {
        json_t *key = key_of(signatures, i);
        phrase_append(&list, "%s%s", i ? ", " : "", quote(key).text);
        json_decref(key);
    }
    return list;
}

bool choose_subgraph(struct model_graph *graph, struct flat_table model, int64_t *subgraph) {
    struct flat_vector signatures = flat_children(model, MODEL_SIGNATURES);
    int64_t chosen = find_signature(signatures, graph->signature ? graph->signature : "serving_default");
    if (chosen == signatures.count && graph->signature)
        return REFUSE(graph->error, "--signature %.100s: the model has no such signature; it has %s", graph->signature,
                      list_signatures(signatures).text);
    if (signatures.count == 1) chosen = 0;
    *subgraph = 0;
    if (chosen < signatures.count)
        *subgraph = (int64_t)flat_number(flat_child_at(signatures, chosen), SIGNATURE_SUBGRAPH,
                                         (struct stored_type){'u', 4}, 0);
    else if (signatures.count > 0)
        add_warning(graph->warnings,
                    "no signature is the default, so the first subgraph is taken; --signature picks one of %s",
                    list_signatures(signatures).text);
    return true;
}
