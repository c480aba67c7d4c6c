/* A layer's C interface. Its entry points are its kernel's own, unless it is a stream: then they go around the kernel
 * and the steps that keep its history. */
#include "kernel/write/signature.h"
#include "module/writer.h"
#include "templates.h"

static void print_pack_prototype(const struct module_writer *writer, struct text *out,
                                 const struct schedule *schedule) {
    const struct geometry *geometry = schedule->geometry;
    struct phrase bias = geometry->has_bias ? phrase("`bias` holds %s, or is NULL.",
                                                     counted(geometry->groups * geometry->group_outputs, "value").text)
                                            : phrase("The layer has no bias, so `bias` is not read.");
    struct unit unit = writer->unit;
    turn_to_kernel(&unit, schedule);
    fill_kernel(&unit, out, template_pack_prototype, (struct hole[]){{"about_bias", .string = bias.text}, {0}});
}

static struct text tensor_macros(const struct module_writer *writer, const struct geometry *geometry) {
    const struct graph *graph = writer->program->graph;
    const struct quantization *types = &geometry->quantization;
    const char *macro = writer->unit.macro_name.text;
    struct text out = {0};
    print_tensor_macros(&out, phrase("%s_INPUT", macro), &graph->values[graph->inputs[0]].shape, &types->input);
    print_tensor_macros(&out, phrase("%s_OUTPUT", macro), &geometry->output_shape, &types->output);
    if (geometry->reduction == REDUCE_PRODUCTS)
        print_size_macros(&out, phrase("%s_WEIGHTS", macro).text, &geometry->weights_shape, types->weights.type);
    return out;
}

static void write_stream_entries(struct module_writer *writer, struct text *prototypes) {
    write_stream_state(writer, prototypes);
    fill_module(writer, prototypes, template_stream_prototypes, NULL);
    fill_caller(writer, &writer->sections.extras, template_all_steps, CALL_ALL);
    fill_caller(writer, &writer->sections.extras, template_stream_part, CALL_LAYER_PART);
    fill_caller(writer, &writer->sections.extras, template_stream_advance, CALL_ADVANCE);
    write_stream_push(writer, prototypes);
}

void write_layer_entries(struct module_writer *writer) {
    const struct schedule *schedule = &layer_kernel(writer->program)->schedule;
    struct text tensors = tensor_macros(writer, schedule->geometry), pack = {0}, prototypes = {0};
    if (packs_at_run_time(schedule)) print_pack_prototype(writer, &pack, schedule);
    if (writer->program->graph->streams)
        write_stream_entries(writer, &prototypes);
    else
        fill_module(writer, &prototypes, template_prototypes, NULL);
    const struct hole holes[] = {{"tensor_macros", .text = &tensors},
                                 {"pack_prototype", .text = &pack},
                                 {"prototypes", .text = &prototypes},
                                 {"packed_bytes", .number = packed_bytes(schedule)},
                                 {"baked_bytes", .number = baked_bytes(schedule)},
                                 {"scratch_bytes", .number = scratch_bytes(schedule, writer->options)},
                                 {"part_scratch_bytes", .number = part_scratch_bytes(schedule)},
                                 {0}};
    fill_unit(&writer->unit, &writer->sections.interface, template_interface, holes);
}
