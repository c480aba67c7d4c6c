#include "emit/stream.h"

#include "emit/interface.h"
#include "emit/template.h"
#include "templates.h"

void fill_stream(struct text *out, const char *skeleton, const struct stream_words *words) {
    const struct framing *framing = &words->framing;
    int64_t block = framing->block.sizes[framing->dimension], width = shape_stride(&framing->block, framing->dimension);
    int64_t lines = shape_count(&framing->block) / (block * width), outputs = shape_count(&framing->output);
    int64_t output_width = shape_stride(&framing->output, framing->dimension);
    int64_t output_line = framing->output.sizes[framing->dimension] * output_width;
    const struct hole holes[] = {{"name", words->name},
                                 {"NAME", words->macro_name},
                                 {"input", type_in_c(framing->input_coding.type)},
                                 {"output", type_in_c(framing->output_coding.type)},
                                 {"tensors", words->tensors},
                                 {"arguments", words->arguments},
                                 {"packed", words->takes_packed ? "packed, " : ""},
                                 {"resets", words->resets},
                                 {0}};
    const struct number_hole numbers[] = {{"lines", lines},
                                          {"width", width},
                                          {"block", block},
                                          {"block_line", block * width},
                                          {"block_count", lines * block * width},
                                          {"history", framing->history},
                                          {"history_line", framing->history * width},
                                          {"history_count", lines * framing->history * width},
                                          {"joined_line", (framing->history + block) * width},
                                          {"joined_bytes", words->joined_bytes},
                                          {"state_bytes", words->state_bytes},
                                          {"latency", framing_latency(framing)},
                                          {"output_lines", outputs / output_line},
                                          {"output_width", output_width},
                                          {"output_line", output_line},
                                          {"output_count", outputs},
                                          {"frames_in", frames_in(framing)},
                                          {"frames_out", frames_out(framing)},
                                          {"input_zero", framing->input_coding.zero_point},
                                          {"output_zero", framing->output_coding.zero_point},
                                          {0}};
    fill_with_numbers(out, skeleton, holes, numbers);
    text_add(out, "\n");
}

static struct text fill_three(const struct unit *unit, const char *const skeletons[3]) {
    const struct schedule *schedule = unit->schedule;
    struct phrase tensors = tensor_parameters(schedule);
    struct stream_words words = {unit->name,
                                 unit->macro_name.text,
                                 tensors.text,
                                 tensor_arguments(schedule),
                                 packs_at_run_time(schedule),
                                 "",
                                 layer_framing(schedule->geometry),
                                 state_bytes(schedule),
                                 joined_bytes(schedule)};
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
