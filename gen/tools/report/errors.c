#include "tools/report/errors.h"

bool describe_error(json_t *row, const struct element_type *type, double error) {
    return set_member(row, "dtype", json_string(type_name(type->type))) &&
           (type->scale == 0 || (set_member(row, "scale", json_real(type->scale)) &&
                                 set_member(row, "zero_point", json_integer(type->zero_point)))) &&
           set_member(row, "error", real_json(error));
}

static void print_row(struct text *out, const json_t *row) {
    const json_t *scale = json_object_get(row, "scale");
    struct phrase type = scale ? phrase("%10.4g %5d", json_real_value(scale),
                                        (int)json_integer_value(json_object_get(row, "zero_point")))
                               : phrase("%s", json_string_value(json_object_get(row, "dtype")));
    text_printf(out, "%-20s %16s %7.2f%%  %s\n", json_string_value(json_object_get(row, "op")), type.text,
                100 * real_value_of(json_object_get(row, "error")), quote(json_object_get(row, "layer")).text);
}

struct text report_errors(json_t *rows, int64_t samples, bool as_json) {
    struct text out = {0};
    json_t *list = json_array();
    for (void *entry = json_object_iter(rows); entry; entry = json_object_iter_next(rows, entry))
        list = appended(list, json_incref(json_object_iter_value(entry)));
    if (as_json) return print_json(json_pack("{sI so}", "samples", (json_int_t)samples, "layers", list));
    text_printf(&out, "%-20s %10s %5s %8s  %s\n", "op", "scale", "zero", "error", "layer");
    for (size_t i = 0; i < json_array_size(list); i++) print_row(&out, json_array_get(list, i));
    text_printf(&out,
                "\nErrors are shares of the float layer's root mean square, over %s. Each includes those before it.\n",
                counted(samples, "sample").text);
    out.failed |= !list;
    json_decref(list);
    return out;
}
