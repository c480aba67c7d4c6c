#include "emit/interface.h"

#include "emit/template.h"
#include "templates.h"

#include <inttypes.h>

bool packs_at_run_time(const struct schedule *schedule) {
    return has_weights(schedule) && !schedule->stencil->geometry->baked_weights;
}

struct phrase tensor_parameters(const struct schedule *schedule) {
    const struct quantization *types = &schedule->stencil->geometry->quantization;
    return phrase("const %s *input, %s%s *output", type_in_c(types->input.type),
                  packs_at_run_time(schedule) ? "const void *packed, " : "", type_in_c(types->output.type));
}

const char *tensor_arguments(const struct schedule *schedule) {
    return packs_at_run_time(schedule) ? "input, packed, output" : "input, output";
}

static void print_tensor_macros(struct text *out, const struct unit *unit, const char *tensor,
                                const struct shape *shape, const struct coding *coding) {
    if (shape->rank == 0) return;
    const char *prefix = unit->macro_name.text;
    int64_t count = shape_count(shape);
    text_printf(out, "#define %s_%s_SHAPE {%s}\n", prefix, tensor, shape_join(shape, ", ").text);
    text_printf(out, "#define %s_%s_COUNT %" PRId64 "\n", prefix, tensor, count);
    text_printf(out, "#define %s_%s_BYTES %" PRId64 "\n", prefix, tensor, count * type_bytes(coding->type));
    if (coding->type == TYPE_FLOAT32 || coding == &unit->schedule->stencil->geometry->quantization.weights) return;
    text_printf(out, "#define %s_%s_SCALE %s\n", prefix, tensor,
                float_literal(coding->scale > 0 ? coding->scale : 1).text);
    text_printf(out, "#define %s_%s_ZERO_POINT (%" PRId32 ")\n", prefix, tensor, coding->zero_point);
}

static void print_pack_prototype(struct text *out, const struct unit *unit) {
    const struct geometry *geometry = unit->schedule->stencil->geometry;
    struct phrase bias = geometry->has_bias ? phrase("`bias` holds %s, or is NULL.",
                                                     counted(geometry->groups * geometry->group_outputs, "value").text)
                                            : phrase("The layer has no bias, so `bias` is not read.");
    const struct hole holes[] = {{"name", unit->name},
                                 {"bias", bias.text},
                                 {"weight", type_in_c(geometry->quantization.weights.type)},
                                 {"bias_type", type_in_c(bias_type(&geometry->quantization))},
                                 {0}};
    fill_template(out, template_pack_prototype, holes);
}

static void print_prototypes(struct text *out, const struct unit *unit) {
    const struct geometry *geometry = unit->schedule->stencil->geometry;
    struct phrase tensors = tensor_parameters(unit->schedule);
    const struct hole holes[] = {{"name", unit->name},
                                 {"NAME", unit->macro_name.text},
                                 {"tensors", tensors.text},
                                 {"input", type_in_c(geometry->quantization.input.type)},
                                 {0}};
    const struct number_hole numbers[] = {
        {"state_bytes", state_bytes(unit->schedule)}, {"latency", geometry->stream.latency}, {0}};
    fill_with_numbers(out, is_streamed(geometry) ? template_stream_prototypes : template_prototypes, holes, numbers);
}

struct text emit_interface(const struct unit *unit, const struct options *options) {
    const struct schedule *schedule = unit->schedule;
    const struct geometry *geometry = schedule->stencil->geometry;
    const struct quantization *codings = &geometry->quantization;
    struct text out = {0}, tensors = {0}, pack = {0}, prototypes = {0};
    print_tensor_macros(&tensors, unit, "INPUT",
                        is_streamed(geometry) ? &geometry->stream.block : &geometry->input_shape, &codings->input);
    print_tensor_macros(&tensors, unit, "OUTPUT", &geometry->output_shape, &codings->output);
    print_tensor_macros(&tensors, unit, "WEIGHTS", &geometry->weights_shape, &codings->weights);
    if (packs_at_run_time(schedule)) print_pack_prototype(&pack, unit);
    print_prototypes(&prototypes, unit);
    const struct hole holes[] = {{"name", unit->name},
                                 {"NAME", unit->macro_name.text},
                                 {"tensor_macros", text_string(&tensors)},
                                 {"pack_prototype", text_string(&pack)},
                                 {"prototypes", text_string(&prototypes)},
                                 {0}};
    const struct number_hole numbers[] = {{"packed_bytes", packed_bytes(schedule)},
                                          {"baked_bytes", baked_bytes(schedule)},
                                          {"scratch_bytes", scratch_bytes(schedule, options)},
                                          {"part_scratch_bytes", part_scratch_bytes(schedule)},
                                          {0}};
    fill_with_numbers(&out, template_interface, holes, numbers);
    out.failed |= tensors.failed || pack.failed || prototypes.failed;
    text_free(&tensors);
    text_free(&pack);
    text_free(&prototypes);
    return out;
}
