/* A network's entry points: one function for all of its steps, and one for a part of any step. */
#include "module/unpacking.h"
#include "module/weights_file.h"
#include "templates.h"

#include <inttypes.h>

static void write_check(struct module_writer *writer, const struct text *weights) {
    struct text header = {0};
    for (int i = 0; i < WEIGHTS_HEADER_WORDS && !weights->failed; i++)
        text_printf(&header, "%s0x%" PRIx32, i ? ", " : "", ((const uint32_t *)weights->bytes)[i]);
    fill_module(writer, &writer->sections.extras, template_check, (struct hole[]){{"header", .text = &header}, {0}});
}

/* The paths of one file share its reader and its `_pack`. */
static void write_unpacking(struct module_writer *writer) {
    bool is_alone = !writer->options->outer_name;
    if (is_alone) write_portable_reader(writer, &writer->sections.extras, true);
    write_unpack(writer);
    if (is_alone) write_portable_pack(writer, phrase("%s_unpack", writer->unit.name).text);
}

void write_network_entries(struct module_writer *writer, const struct text *weights) {
    const struct options *options = writer->options;
    fill_caller(writer, &writer->sections.part, template_step, CALL_STEP_PART);
    if (options->threads > 1)
        fill_module(writer, &writer->sections.whole, template_steps_on_threads, NULL);
    else
        fill_caller(writer, &writer->sections.whole, template_all_steps, CALL_ALL);
    if (writer->program->graph->streams) write_stream_state(writer);
    if (writer->program->graph->has_variables) write_variables(writer);
    if (can_push(writer->program->graph)) write_stream_push(writer);
    if (options->packs_at_start)
        write_unpacking(writer);
    else if (options->separates_weights && !options->host_name)
        write_check(writer, weights);
}
