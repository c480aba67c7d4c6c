#include "module/interface.h"

#include "kernel/signature.h"
#include "module/stream.h"
#include "templates.h"

#include <inttypes.h>

static void print_size_macros(struct text *out, const char *prefix, const struct shape *shape, enum type type) {
    int64_t count = shape_count(shape);
    text_printf(out, "#define %s_SHAPE {%s}\n", prefix, shape_join(shape, ", ").text);
    text_printf(out, "#define %s_COUNT %" PRId64 "\n", prefix, count);
    text_printf(out, "#define %s_BYTES %" PRId64 "\n", prefix, count * type_bytes(type));
}

void print_tensor_macros(struct text *out, struct phrase prefix, const struct shape *shape,
                         const struct element_type *element_type) {
    print_size_macros(out, prefix.text, shape, element_type->type);
    if (element_type->type == TYPE_FLOAT32) return;
    text_printf(out, "#define %s_SCALE %s\n", prefix.text,
                float_literal(element_type->scale > 0 ? element_type->scale : 1).text);
    text_printf(out, "#define %s_ZERO_POINT (%" PRId32 ")\n", prefix.text, element_type->zero_point);
}

static void print_pack_prototype(struct text *out, const struct unit *unit) {
    const struct geometry *geometry = unit->schedule->geometry;
    struct phrase bias = geometry->has_bias ? phrase("`bias` holds %s, or is NULL.",
                                                     counted(geometry->groups * geometry->group_outputs, "value").text)
                                            : phrase("The layer has no bias, so `bias` is not read.");
    fill_kernel(unit, out, template_pack_prototype, (struct hole[]){{"about_bias", .string = bias.text}, {0}});
}

static struct text emit_prototypes(const struct unit *unit) {
    if (is_streamed(unit->schedule->geometry)) return emit_stream_prototypes(unit);
    struct text out = {0};
    fill_kernel(unit, &out, template_prototypes, NULL);
    return out;
}

struct text emit_interface(const struct unit *unit, const struct options *options) {
    const struct schedule *schedule = unit->schedule;
    const struct geometry *geometry = schedule->geometry;
    const struct quantization *element_types = &geometry->quantization;
    struct text out = {0}, tensors = {0}, pack = {0}, prototypes = emit_prototypes(unit);
    const char *macro = unit->macro_name.text;
    print_tensor_macros(&tensors, phrase("%s_INPUT", macro),
                        is_streamed(geometry) ? &geometry->stream.block : &geometry->input_shape,
                        &element_types->input);
    print_tensor_macros(&tensors, phrase("%s_OUTPUT", macro), &geometry->output_shape, &element_types->output);
    if (has_weights(schedule))
        print_size_macros(&tensors, phrase("%s_WEIGHTS", macro).text, &geometry->weights_shape,
                          element_types->weights.type);
    if (packs_at_run_time(schedule)) print_pack_prototype(&pack, unit);
    const struct hole holes[] = {{"tensor_macros", .text = &tensors},
                                 {"pack_prototype", .text = &pack},
                                 {"prototypes", .text = &prototypes},
                                 {"packed_bytes", .number = packed_bytes(schedule)},
                                 {"baked_bytes", .number = baked_bytes(schedule)},
                                 {"scratch_bytes", .number = scratch_bytes(schedule, options)},
                                 {"part_scratch_bytes", .number = part_scratch_bytes(schedule)},
                                 {0}};
    fill_unit(unit, &out, template_interface, holes);
    return out;
}
