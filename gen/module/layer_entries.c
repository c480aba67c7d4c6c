/* A layer's entry points. They are its kernel's own, unless it is a stream: then they go around the kernel
 * and the steps that keep its history. */
#include "module/writer.h"
#include "templates.h"

void write_layer_entries(struct module_writer *writer) {
    if (!writer->program->graph->streams) return;
    write_stream_state(writer);
    fill_caller(writer, &writer->sections.extras, template_all_steps, CALL_ALL);
    fill_caller(writer, &writer->sections.extras, template_stream_part, CALL_LAYER_PART);
    fill_caller(writer, &writer->sections.extras, template_stream_advance, CALL_ADVANCE);
    write_stream_push(writer);
}
