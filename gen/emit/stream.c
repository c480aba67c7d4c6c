#include "emit/stream.h"

#include "emit/interface.h"
#include "emit/template.h"
#include "templates.h"

struct text emit_stream(const struct unit *unit) {
    const struct schedule *schedule = unit->schedule;
    const struct geometry *geometry = schedule->stencil->geometry;
    const struct quantization *types = &geometry->quantization;
    const struct stream *stream = &geometry->stream;
    const struct axis *axis = &geometry->axes[0];
    int64_t block = stream->block.sizes[stream->dimension], width = shape_stride(&stream->block, stream->dimension);
    int64_t lines = shape_count(&stream->block) / (block * width), outputs = shape_count(&geometry->output_shape);
    int64_t output_width = shape_stride(&geometry->output_shape, stream->dimension);
    struct phrase tensors = tensor_parameters(schedule);
    const struct hole holes[] = {{"name", unit->name},
                                 {"NAME", unit->macro_name.text},
                                 {"input", type_in_c(types->input.type)},
                                 {"output", type_in_c(types->output.type)},
                                 {"tensors", tensors.text},
                                 {"arguments", tensor_arguments(schedule)},
                                 {"packed", packs_at_run_time(schedule) ? "packed, " : ""},
                                 {0}};
    const struct number_hole numbers[] = {{"lines", lines},
                                          {"width", width},
                                          {"block", block},
                                          {"block_line", block * width},
                                          {"block_count", lines * block * width},
                                          {"history", stream->history},
                                          {"history_line", stream->history * width},
                                          {"history_count", lines * stream->history * width},
                                          {"joined_line", axis->input * width},
                                          {"joined_bytes", joined_bytes(schedule)},
                                          {"output_lines", outputs / (axis->output * output_width)},
                                          {"output_width", output_width},
                                          {"output_line", axis->output * output_width},
                                          {"output_count", outputs},
                                          {"frames_in", geometry->transposed ? 1 : axis->stride},
                                          {"frames_out", geometry->transposed ? axis->stride : 1},
                                          {"input_zero", types->input.zero_point},
                                          {"output_zero", types->output.zero_point},
                                          {0}};
    struct text out = {0};
    fill_with_numbers(&out, template_stream, holes, numbers);
    return out;
}
