#include "kernel/write/signature.h"

static struct phrase tensor_parameters(const struct schedule *schedule) {
    const struct quantization *types = &schedule->geometry->quantization;
    return phrase("const %s *input, %s%s *output", type_in_c(types->input.type),
                  packs_at_run_time(schedule) ? "const void *packed, " : "", type_in_c(types->output.type));
}

static const char *tensor_arguments(const struct schedule *schedule) {
    return packs_at_run_time(schedule) ? "input, packed, output" : "input, output";
}

void fill_kernel(const struct unit *unit, struct text *out, const char *skeleton, const struct hole *more) {
    const struct geometry *geometry = unit->schedule->geometry;
    struct phrase tensors = tensor_parameters(unit->schedule);
    struct phrase entry = phrase("%s%s", unit->name, unit->role == AS_LAYER_OF_STREAM ? "_joined" : "");
    const struct hole holes[] = {{"linkage", .string = unit->role == AS_LAYER ? "" : "static "},
                                 {"entry", .string = entry.text},
                                 {"weight", .string = type_in_c(geometry->quantization.weights.type)},
                                 {"bias", .string = type_in_c(bias_type(&geometry->quantization))},
                                 {"tensors", .string = tensors.text},
                                 {"arguments", .string = tensor_arguments(unit->schedule)},
                                 {.more = more}};
    fill_unit(unit, out, skeleton, holes);
}
