#include "tools/report/tensors.h"

#include "front/import/model_graph.h"

#include <stdlib.h>
#include <string.h>

static struct phrase sizes_phrase(const json_t *shape) {
    struct phrase sizes = phrase("%s", json_is_array(shape) ? json_array_size(shape) ? "" : "scalar" : "?");
    for (size_t i = 0; i < json_array_size(shape); i++) {
        json_int_t size = json_integer_value(json_array_get(shape, i));
        phrase_append(&sizes, "%s%s", i ? "x" : "", size < 0 ? "?" : phrase("%lld", (long long)size).text);
    }
    return sizes;
}

/* The name comes last and whole, since it may be long, and --output needs all of it. */
struct text report_tensors(const json_t *tensors) {
    const char *format = "%-9s %-8s %-18s %-24.*s %s\n";
    struct text out = {0};
    text_printf(&out, format, "status", "type", "shape", 2, "op", "name");
    for (size_t i = 0; i < json_array_size(tensors); i++) {
        const json_t *tensor = json_array_get(tensors, i);
        struct phrase op = quote_string(text_at(tensor, "op"));
        char *name = json_dumps(json_object_get(tensor, "name"), JSON_ENCODE_ANY);
        text_printf(&out, format, text_at(tensor, "status"), *text_at(tensor, "dtype") ? text_at(tensor, "dtype") : "?",
                    sizes_phrase(json_object_get(tensor, "shape")).text, (int)strlen(op.text) - 2, op.text + 1,
                    name ? name : "");
        out.failed |= name == NULL;
        free(name);
    }
    return out;
}
