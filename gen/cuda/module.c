#include "cuda/module.h"

#include "cuda/writer.h"
#include "cwriter/array.h"
#include "module/macros.h"
#include "module/sections.h"
#include "templates.h"

static struct text print_interface(const struct cuda_writer *writer) {
    const struct cuda_plan *plan = writer->plan;
    const struct geometry *geometry = plan->stencil.geometry;
    bool takes_packed = is_given_weights(plan);
    struct text macros = layer_macros(upper_case(writer->name).text, &geometry->input_shape, geometry), pack = {0};
    struct phrase bias = about_bias(geometry);
    if (takes_packed)
        pack =
            cuda_text(writer, template_cuda_pack_prototype, (struct hole[]){{"about_bias", .string = bias.text}, {0}});
    const struct hole holes[] = {{"tensor_macros", .text = &macros},
                                 {"pack_prototype", .text = &pack},
                                 {"packed_bytes", .number = takes_packed ? cuda_packed_bytes(plan) : 0},
                                 {"baked_bytes", .number = takes_packed ? 0 : cuda_packed_bytes(plan)},
                                 {"scratch_bytes", .number = cuda_scratch_bytes(plan)},
                                 {0}};
    return cuda_text(writer, template_cuda_interface, holes);
}

static void write_entries(struct cuda_writer *writer) {
    const struct cuda_plan *plan = writer->plan;
    struct text launches = cuda_text(writer, plan->splits > 1 ? template_cuda_launch_split : template_cuda_launch,
                                     (struct hole[]){{"splits", .number = plan->splits}, {0}});
    if (is_given_weights(plan)) write_cuda_pack(writer);
    add_cuda(writer, template_cuda_entries, (struct hole[]){{"launches", .text = &launches}, {0}});
}

bool write_cuda(const struct cuda_plan *plan, const char *name, const struct text *summary, struct source *source,
                convgen_error *error) {
    struct cuda_writer writer = {plan, name, {0}};
    *source = (struct source){.baked_bytes = plan->stencil.geometry->baked_weights ? cuda_packed_bytes(plan) : 0};
    if (!check_baked_size(source->baked_bytes, "give them at run time", error)) return false;
    if (cuda_packed_bytes(plan) / (int64_t)sizeof(float) > MAX_ELEMENTS)
        return REFUSE(error, "the packed weights would have more than 2^31 - 1 elements");
    if (plan->blocks > INT32_MAX) return REFUSE(error, "the layer needs more blocks than a CUDA grid can have");
    struct text banner = {0}, interface = print_interface(&writer);
    emit_banner(&banner, name, summary);
    const struct hole frame[] = {
        {"banner", .string = text_string(&banner)}, {"interface", .string = text_string(&interface)}, {0}};
    source->header = cuda_text(&writer, template_cuda_header, frame);
    add_cuda(&writer, template_cuda_start, frame);
    if (source->baked_bytes) write_baked_weights(&writer);
    write_epilogue(&writer);
    (plan->is_product ? write_product : write_direct)(&writer);
    write_entries(&writer);
    source->code = writer.out;
    bool ok = !source->code.failed && !source->header.failed && !banner.failed && !interface.failed;
    if (ok) source->code.bytes[--source->code.length] = '\0'; /* the blank line after the last template */
    text_free(&banner);
    text_free(&interface);
    return ok || OUT_OF_MEMORY(error);
}
