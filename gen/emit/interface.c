#include "emit/interface.h"

#include "emit/template.h"
#include "templates.h"

#include <inttypes.h>

bool packs_at_run_time(const struct schedule *schedule) {
    return has_weights(schedule) && !schedule->stencil->geometry->baked_weights;
}

const char *tensor_parameters(const struct schedule *schedule) {
    return packs_at_run_time(schedule) ? "const float *input, const void *packed, float *output"
                                       : "const float *input, float *output";
}

const char *tensor_arguments(const struct schedule *schedule) {
    return packs_at_run_time(schedule) ? "input, packed, output" : "input, output";
}

static void print_tensor_macros(struct text *out, const struct unit *unit, const char *tensor,
                                const struct shape *shape) {
    if (shape->rank == 0) return;
    const char *prefix = unit->macro_name.text;
    int64_t count = shape_count(shape);
    text_printf(out, "#define %s_%s_SHAPE {%s}\n", prefix, tensor, shape_join(shape, ", ").text);
    text_printf(out, "#define %s_%s_COUNT %" PRId64 "\n", prefix, tensor, count);
    text_printf(out, "#define %s_%s_BYTES %" PRId64 "\n", prefix, tensor, count * (int64_t)sizeof(float));
}

static void print_pack_prototype(struct text *out, const struct unit *unit) {
    const struct geometry *geometry = unit->schedule->stencil->geometry;
    struct phrase bias = geometry->has_bias ? phrase("`bias` holds %s, or is NULL.",
                                                     counted(geometry->groups * geometry->group_outputs, "value").text)
                                            : phrase("The layer has no bias, so `bias` is not read.");
    const struct hole holes[] = {{"name", unit->name}, {"bias", bias.text}, {0}};
    fill_template(out, template_pack_prototype, holes);
}

struct text emit_interface(const struct unit *unit, const struct options *options) {
    const struct schedule *schedule = unit->schedule;
    const struct geometry *geometry = schedule->stencil->geometry;
    struct text out = {0}, tensors = {0}, pack = {0};
    print_tensor_macros(&tensors, unit, "INPUT", &geometry->input_shape);
    print_tensor_macros(&tensors, unit, "OUTPUT", &geometry->output_shape);
    print_tensor_macros(&tensors, unit, "WEIGHTS", &geometry->weights_shape);
    if (packs_at_run_time(schedule)) print_pack_prototype(&pack, unit);
    struct phrase packed = phrase("%" PRId64, packed_bytes(schedule));
    struct phrase scratch = phrase("%" PRId64, scratch_bytes(schedule, options));
    struct phrase part_scratch = phrase("%" PRId64, part_scratch_bytes(schedule));
    const struct hole holes[] = {{"name", unit->name},
                                 {"NAME", unit->macro_name.text},
                                 {"tensor_macros", text_string(&tensors)},
                                 {"packed_bytes", packed.text},
                                 {"scratch_bytes", scratch.text},
                                 {"part_scratch_bytes", part_scratch.text},
                                 {"pack_prototype", text_string(&pack)},
                                 {"tensors", tensor_parameters(schedule)},
                                 {0}};
    fill_template(&out, template_interface, holes);
    out.failed |= tensors.failed || pack.failed;
    text_free(&tensors);
    text_free(&pack);
    return out;
}
