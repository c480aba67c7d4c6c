#include "cwriter/fill.h"

#include "base/words.h"
#include "templates.h"

#include <inttypes.h>
#include <string.h>

void fill_unit(const struct unit *unit, struct text *out, const char *skeleton, const struct hole *more) {
    const struct target *target = unit->target;
    const struct hole holes[] = {{"name", .string = unit->name},
                                 {"NAME", .string = unit->macro_name.text},
                                 {"target", .string = target->name},
                                 {"intrinsics", .string = target->intrinsics},
                                 {"features", .string = target->features},
                                 {"vector", .string = target->vector.type},
                                 {"cpuid_test", .string = target->cpuid_test},
                                 {"xcr0_bits", .string = target->xcr0_bits},
                                 {.more = more}};
    fill_template(out, skeleton, holes);
}

struct phrase tensor_parameters(const struct schedule *schedule) {
    const struct quantization *types = &schedule->geometry->quantization;
    return phrase("const %s *input, %s%s *output", type_in_c(types->input.type),
                  packs_at_run_time(schedule) ? "const void *packed, " : "", type_in_c(types->output.type));
}

const char *tensor_arguments(const struct schedule *schedule) {
    return packs_at_run_time(schedule) ? "input, packed, output" : "input, output";
}

void fill_kernel(const struct unit *unit, struct text *out, const char *skeleton, const struct hole *more) {
    const struct geometry *geometry = unit->schedule->geometry;
    struct phrase tensors = tensor_parameters(unit->schedule);
    struct phrase entry = phrase("%s%s", unit->name, is_streamed(geometry) ? "_joined" : "");
    const struct hole holes[] = {{"linkage", .string = is_streamed(geometry) || unit->is_step ? "static " : ""},
                                 {"entry", .string = entry.text},
                                 {"weight", .string = type_in_c(geometry->quantization.weights.type)},
                                 {"bias", .string = type_in_c(bias_type(&geometry->quantization))},
                                 {"tensors", .string = tensors.text},
                                 {"arguments", .string = tensor_arguments(unit->schedule)},
                                 {.more = more}};
    fill_unit(unit, out, skeleton, holes);
}

bool is_macro(const struct helper *helper) {
    return helper->suffix[0] == ascii_upper(helper->suffix[0]);
}

bool uses_helper(const struct unit *unit, const struct text *code, const struct helper *helper) {
    return uses_identifier(code,
                           phrase("%s_%s", is_macro(helper) ? unit->macro_name.text : unit->name, helper->suffix).text);
}

void emit_pool(const struct unit *unit, struct text *out) {
    struct text words = {0};
    int64_t count = 0;
    for (size_t at = 0; at < unit->pool.words.length; at += sizeof(uint32_t), count++) {
        uint32_t word = 0;
        memcpy(&word, unit->pool.words.bytes + at, sizeof word);
        text_printf(&words, "0x%" PRIx32 ",", word);
    }
    const struct hole holes[] = {{"count", .number = count}, {"words", .text = &words}, {0}};
    if (count > 0) fill_unit(unit, out, template_pool, holes);
}
