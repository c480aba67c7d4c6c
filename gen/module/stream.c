#include "module/stream.h"

#include "kernel/signature.h"
#include "templates.h"

void fill_stream(struct text *out, const char *skeleton, const struct stream_words *words) {
    const struct framing *framing = &words->framing;
    int64_t block = framing->block.sizes[framing->dimension], width = shape_stride(&framing->block, framing->dimension);
    int64_t lines = shape_count(&framing->block) / (block * width), outputs = shape_count(&framing->output);
    int64_t output_width = shape_stride(&framing->output, framing->dimension);
    int64_t output_line = framing->output.sizes[framing->dimension] * output_width;
    const struct hole holes[] = {{"name", .string = words->name},
                                 {"NAME", .string = words->macro_name},
                                 {"input", .string = type_in_c(framing->input_element_type.type)},
                                 {"output", .string = type_in_c(framing->output_element_type.type)},
                                 {"tensors", .string = words->tensors},
                                 {"arguments", .string = words->arguments},
                                 {"packed", .string = words->takes_packed ? "packed, " : ""},
                                 {"resets", .string = words->resets},
                                 {"lines", .number = lines},
                                 {"width", .number = width},
                                 {"block", .number = block},
                                 {"block_line", .number = block * width},
                                 {"block_count", .number = lines * block * width},
                                 {"history", .number = framing->history},
                                 {"history_line", .number = framing->history * width},
                                 {"history_count", .number = lines * framing->history * width},
                                 {"joined_line", .number = (framing->history + block) * width},
                                 {"joined_bytes", .number = words->joined_bytes},
                                 {"state_bytes", .number = words->state_bytes},
                                 {"latency", .number = framing_latency(framing)},
                                 {"output_lines", .number = outputs / output_line},
                                 {"output_width", .number = output_width},
                                 {"output_line", .number = output_line},
                                 {"output_count", .number = outputs},
                                 {"frames_in", .number = frames_in(framing)},
                                 {"frames_out", .number = frames_out(framing)},
                                 {"input_zero", .number = framing->input_element_type.zero_point},
                                 {"output_zero", .number = framing->output_element_type.zero_point},
                                 {0}};
    fill_template(out, skeleton, holes);
    text_add(out, "\n");
}

static struct text fill_three(const struct unit *unit, const char *const skeletons[3]) {
    const struct schedule *schedule = unit->schedule;
    struct phrase tensors = tensor_parameters(schedule);
    struct stream_words words = {.name = unit->name,
                                 .macro_name = unit->macro_name.text,
                                 .tensors = tensors.text,
                                 .arguments = tensor_arguments(schedule),
                                 .takes_packed = packs_at_run_time(schedule),
                                 .resets = "",
                                 .framing = layer_framing(schedule->geometry),
                                 .state_bytes = state_bytes(schedule),
                                 .joined_bytes = joined_bytes(schedule)};
    struct text out = {0};
    for (int i = 0; i < 3; i++) fill_stream(&out, skeletons[i], &words);
    return out;
}

struct text emit_stream(const struct unit *unit) {
    return fill_three(unit, (const char *[]){template_stream_state, template_stream, template_stream_push});
}

struct text emit_stream_prototypes(const struct unit *unit) {
    return fill_three(unit,
                      (const char *[]){template_state_prototype, template_stream_prototypes, template_push_prototype});
}
