#include "tools/report/verdict.h"

#include <inttypes.h>
#include <math.h>

static bool spans_all(const struct differences *found, const struct shape *shape) {
    for (int i = 0; i < shape->rank; i++)
        if (found->low.sizes[i] > 0 || found->high.sizes[i] < shape->sizes[i] - 1) return false;
    return true;
}

static void describe_differences(struct text *out, const struct verdict *verdict) {
    const struct differences *found = &verdict->differences;
    text_printf(out, "  %" PRId64 " of %s %s, %s", found->count,
                counted(shape_count(&verdict->given_shape), "value").text, found->count == 1 ? "differs" : "differ",
                isfinite(found->largest) ? phrase("by up to %.6g", found->largest).text : "some by NaN or infinity");
    if (!verdict->is_integer) text_printf(out, ", where %.2g is allowed", found->allowed);
    text_printf(out, ".\n  The first, at [%s], is %.9g and should be %.9g.\n", shape_join(&found->first, ", ").text,
                found->first_given, found->first_right);
    if (found->count == 1 || spans_all(found, &verdict->given_shape)) return;
    for (int i = 0; i < found->low.rank; i++)
        text_printf(out, "%s%" PRId64 ":%" PRId64, i ? ", " : "  All lie within [", found->low.sizes[i],
                    found->high.sizes[i] + 1);
    text_add(out, "].\n");
}

static void describe_causes(struct text *out, const struct verdict *verdict, bool is_network) {
    for (int i = 0; i < verdict->cause_count; i++) {
        const struct finding *findings = verdict->causes[i];
        text_printf(out, "%s if %s", i ? "Or" : "It is what you get", findings[0].words.text);
        if (findings[1].kind) text_printf(out, ",\n  and %s", findings[1].words.text);
        text_add(out, ".\n");
    }
    if (verdict->cause_count > 0) return;
    if (!is_network) text_add(out, "No nearby reading of the layer fits it.\n");
    if (verdict->pattern.kind)
        text_printf(out, "%s.\n", verdict->pattern.words.text);
    else if (!is_network)
        text_add(out, "Are the input and the weights those that it came from?\n");
    if (is_network) text_add(out, "Find the first wrong layer with --output NAME, and then its cause with --step N.\n");
}

void describe_verdict(struct text *out, const struct verdict *verdict, const char *file, bool is_network) {
    const struct differences *found = &verdict->differences;
    if (is_right(verdict)) {
        text_printf(out, "%s is right: all %s agree", file, counted(shape_count(&verdict->given_shape), "value").text);
        text_add(out, found->largest > 0 ? phrase(", to within %.2g.\n", found->largest).text : " exactly.\n");
        return;
    }
    text_printf(out, "%s is wrong.\n", file);
    if (!verdict->is_compared || verdict->layout.kind || verdict->size.kind)
        text_printf(out, "  Its shape is %s, and should be %s%s\n", shape_phrase(&verdict->given_shape).text,
                    shape_phrase(&verdict->right_shape).text, verdict->is_compared ? ":" : ".");
    if (verdict->layout.kind) text_printf(out, "    %s.\n", verdict->layout.words.text);
    if (verdict->size.kind) text_printf(out, "    %s.\n", verdict->size.words.text);
    if (verdict->is_compared && found->count == 0) text_add(out, "Apart from that, its values agree.\n");
    if (found->count > 0) describe_differences(out, verdict);
    if (found->count > 0 || !verdict->is_compared) describe_causes(out, verdict, is_network);
}

static json_t *with_finding(json_t *list, const struct finding *finding) {
    return finding->kind ? appended(list, json_pack("{ss ss}", "kind", finding->kind, "text", finding->words.text))
                         : list;
}

json_t *verdict_json(const struct verdict *verdict, const char *file) {
    const struct differences *found = &verdict->differences;
    json_t *causes = json_array();
    bool lacks_cause = verdict->cause_count == 0 && !is_right(verdict) && verdict->is_compared;
    for (int i = 0; i < verdict->cause_count + (lacks_cause && (found->count == 0 || verdict->pattern.kind)); i++) {
        json_t *list = with_finding(with_finding(json_array(), &verdict->layout), &verdict->size);
        list = with_finding(with_finding(list, &verdict->causes[i][0]), &verdict->causes[i][1]);
        causes = appended(causes, with_finding(list, &verdict->pattern));
    }
    return json_pack(
        "{so? sb so so sI so? so}", "file", json_string(file), "right", is_right(verdict), "shape",
        shape_json(&verdict->given_shape), "right_shape", shape_json(&verdict->right_shape), "wrong_values",
        (json_int_t)(verdict->is_compared ? found->count : shape_count(&verdict->given_shape)), "largest_difference",
        verdict->is_compared && isfinite(found->largest) ? json_real(found->largest) : NULL, "causes", causes);
}
