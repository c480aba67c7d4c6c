/* oneDNN 3 as a contestant: the same layer, the same layouts in and out, and weights packed beforehand. */
#include <oneapi/dnnl/dnnl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum op { CONV, CONV_TRANSPOSE, MAX_POOL, AVERAGE_POOL, AVERAGE_POOL_WITH_PADDING };

/* What oneDNN computes in. Unless that is the caller's layout, each call reorders the input and the output. */
enum inner_layout { CALLERS, PREFERRED, CHANNELS_LAST, BLOCKS_OF_8, BLOCKS_OF_16 };

/* Mirrored in onednn.py. Sizes are in oneDNN's order, channels first; the weights start with the groups if any. */
struct description {
    int64_t op, rank, channels_last, relu, weights_rank;
    dnnl_dims_t input, output, weights, weights_strides;
    dnnl_dims_t kernel, strides, gaps, before, after;
};

enum { MAX_STEPS = 3, MAX_ARGUMENTS = 4, MAX_MEMORIES = 8 };

struct step {
    dnnl_primitive_t primitive;
    int argument_count;
    dnnl_exec_arg_t arguments[MAX_ARGUMENTS];
};

struct peer {
    dnnl_engine_t engine;
    dnnl_stream_t stream;
    int step_count, memory_count;
    struct step steps[MAX_STEPS];
    dnnl_memory_t memories[MAX_MEMORIES];
};

static dnnl_memory_desc_t tensor(const struct description *layer, const int64_t *sizes, enum inner_layout layout) {
    static const dnnl_format_tag_t tags[][3] = {
        [CALLERS] = {dnnl_ncw, dnnl_nchw, dnnl_ncdhw},
        [PREFERRED] = {dnnl_format_tag_any, dnnl_format_tag_any, dnnl_format_tag_any},
        [CHANNELS_LAST] = {dnnl_nwc, dnnl_nhwc, dnnl_ndhwc},
        [BLOCKS_OF_8] = {dnnl_nCw8c, dnnl_nChw8c, dnnl_nCdhw8c},
        [BLOCKS_OF_16] = {dnnl_nCw16c, dnnl_nChw16c, dnnl_nCdhw16c},
    };
    if (layout == CALLERS && layer->channels_last) layout = CHANNELS_LAST;
    dnnl_memory_desc_t desc = NULL;
    dnnl_memory_desc_create_with_tag(&desc, (int)layer->rank + 2, sizes, dnnl_f32, tags[layout][layer->rank - 1]);
    return desc;
}

static dnnl_primitive_desc_t describe_pool(const struct peer *peer, const struct description *layer,
                                           dnnl_memory_desc_t input, dnnl_memory_desc_t output) {
    dnnl_alg_kind_t kind =
        layer->op == AVERAGE_POOL ? dnnl_pooling_avg_exclude_padding : dnnl_pooling_avg_include_padding;
    dnnl_primitive_desc_t desc = NULL;
    dnnl_pooling_forward_primitive_desc_create(
        &desc, peer->engine, dnnl_forward_inference, layer->op == MAX_POOL ? dnnl_pooling_max : kind, input, output,
        layer->strides, layer->kernel, layer->gaps, layer->before, layer->after, NULL);
    return desc;
}

static dnnl_primitive_desc_t describe_conv(const struct peer *peer, const struct description *layer,
                                           dnnl_memory_desc_t input, dnnl_memory_desc_t output) {
    dnnl_memory_desc_t weights = NULL, bias = NULL;
    dnnl_post_ops_t post_ops = NULL;
    dnnl_primitive_attr_t attributes = NULL;
    dnnl_primitive_desc_t desc = NULL;
    dnnl_memory_desc_create_with_tag(&weights, (int)layer->weights_rank, layer->weights, dnnl_f32, dnnl_format_tag_any);
    dnnl_memory_desc_create_with_tag(&bias, 1, (dnnl_dims_t){layer->output[1]}, dnnl_f32, dnnl_x);
    dnnl_post_ops_create(&post_ops);
    if (layer->relu) dnnl_post_ops_append_eltwise(post_ops, dnnl_eltwise_relu, 0, 0);
    dnnl_primitive_attr_create(&attributes);
    dnnl_primitive_attr_set_post_ops(attributes, post_ops);
    if (layer->op == CONV)
        dnnl_convolution_forward_primitive_desc_create(
            &desc, peer->engine, dnnl_forward_inference, dnnl_convolution_auto, input, weights, bias, output,
            layer->strides, layer->gaps, layer->before, layer->after, attributes);
    else
        dnnl_deconvolution_forward_primitive_desc_create(
            &desc, peer->engine, dnnl_forward_inference, dnnl_deconvolution_direct, input, weights, bias, output,
            layer->strides, layer->gaps, layer->before, layer->after, attributes);
    dnnl_primitive_attr_destroy(attributes);
    dnnl_post_ops_destroy(post_ops);
    dnnl_memory_desc_destroy(bias);
    dnnl_memory_desc_destroy(weights);
    return desc;
}

static dnnl_primitive_desc_t describe(const struct peer *peer, const struct description *layer,
                                      enum inner_layout layout) {
    dnnl_memory_desc_t input = tensor(layer, layer->input, layout), output = tensor(layer, layer->output, layout);
    dnnl_primitive_desc_t desc =
        (layer->op <= CONV_TRANSPOSE ? describe_conv : describe_pool)(peer, layer, input, output);
    dnnl_memory_desc_destroy(input);
    dnnl_memory_desc_destroy(output);
    return desc;
}

static dnnl_memory_t memory(struct peer *peer, const_dnnl_memory_desc_t desc, void *data) {
    dnnl_memory_create(&peer->memories[peer->memory_count], desc, peer->engine, data);
    return peer->memories[peer->memory_count++];
}

static struct step reorder(const struct peer *peer, dnnl_memory_t from, dnnl_memory_t to) {
    const_dnnl_memory_desc_t source = NULL, destination = NULL;
    dnnl_memory_get_memory_desc(from, &source);
    dnnl_memory_get_memory_desc(to, &destination);
    dnnl_primitive_desc_t desc = NULL;
    struct step step = {NULL, 2, {{DNNL_ARG_FROM, from}, {DNNL_ARG_TO, to}}};
    dnnl_reorder_primitive_desc_create(&desc, source, peer->engine, destination, peer->engine, NULL);
    dnnl_primitive_create(&step.primitive, desc);
    dnnl_primitive_desc_destroy(desc);
    return step;
}

static void execute(const struct peer *peer, const struct step *step) {
    dnnl_primitive_execute(step->primitive, peer->stream, step->argument_count, step->arguments);
}

static void add_weights(struct peer *peer, const struct description *layer, dnnl_primitive_desc_t desc,
                        struct step *step, float *weights, float *bias) {
    dnnl_memory_desc_t given = NULL;
    dnnl_memory_desc_create_with_strides(&given, (int)layer->weights_rank, layer->weights, dnnl_f32,
                                         layer->weights_strides);
    dnnl_memory_t packed =
        memory(peer, dnnl_primitive_desc_query_md(desc, dnnl_query_weights_md, 0), DNNL_MEMORY_ALLOCATE);
    struct step pack = reorder(peer, memory(peer, given, weights), packed);
    execute(peer, &pack);
    dnnl_primitive_destroy(pack.primitive);
    dnnl_memory_desc_destroy(given);
    step->arguments[step->argument_count++] = (dnnl_exec_arg_t){DNNL_ARG_WEIGHTS, packed};
    step->arguments[step->argument_count++] = (dnnl_exec_arg_t){
        DNNL_ARG_BIAS, memory(peer, dnnl_primitive_desc_query_md(desc, dnnl_query_weights_md, 1), bias)};
}

/* The caller's tensor, and the one that the primitive uses for it, which may be the same. */
struct port {
    dnnl_memory_t outer, inner;
};

static struct port open_port(struct peer *peer, const struct description *layer, const int64_t *sizes,
                             const_dnnl_memory_desc_t wanted, float *data) {
    dnnl_memory_desc_t given = tensor(layer, sizes, CALLERS);
    struct port port = {.outer = memory(peer, given, data)};
    port.inner = dnnl_memory_desc_equal(given, wanted) ? port.outer : memory(peer, wanted, DNNL_MEMORY_ALLOCATE);
    dnnl_memory_desc_destroy(given);
    return port;
}

void peer_destroy(struct peer *peer) {
    for (int i = 0; i < peer->step_count; i++) dnnl_primitive_destroy(peer->steps[i].primitive);
    for (int i = 0; i < peer->memory_count; i++) dnnl_memory_destroy(peer->memories[i]);
    dnnl_stream_destroy(peer->stream);
    dnnl_engine_destroy(peer->engine);
    free(peer);
}

/* NULL if oneDNN has no such primitive. */
struct peer *peer_create(const struct description *layer, enum inner_layout layout, float *input, float *weights,
                         float *bias, float *output) {
    struct peer *peer = calloc(1, sizeof *peer);
    if (!peer) return NULL;
    dnnl_engine_create(&peer->engine, dnnl_cpu, 0);
    dnnl_stream_create(&peer->stream, peer->engine, dnnl_stream_default_flags);
    dnnl_primitive_desc_t desc = describe(peer, layer, layout);
    const char *name = "";
    if (desc) dnnl_primitive_desc_query(desc, dnnl_query_impl_info_str, 0, (void *)&name);

    /* The reference code is never the fastest, and can take minutes. */
    if (!desc || (layout > PREFERRED && strstr(name, "ref"))) {
        dnnl_primitive_desc_destroy(desc);
        peer_destroy(peer);
        return NULL;
    }
    struct port in =
        open_port(peer, layer, layer->input, dnnl_primitive_desc_query_md(desc, dnnl_query_src_md, 0), input);
    struct port out =
        open_port(peer, layer, layer->output, dnnl_primitive_desc_query_md(desc, dnnl_query_dst_md, 0), output);
    struct step step = {NULL, 2, {{DNNL_ARG_SRC, in.inner}, {DNNL_ARG_DST, out.inner}}};
    dnnl_primitive_create(&step.primitive, desc);
    if (layer->op <= CONV_TRANSPOSE) add_weights(peer, layer, desc, &step, weights, bias);
    dnnl_primitive_desc_destroy(desc);
    if (in.inner != in.outer) peer->steps[peer->step_count++] = reorder(peer, in.outer, in.inner);
    peer->steps[peer->step_count++] = step;
    if (out.inner != out.outer) peer->steps[peer->step_count++] = reorder(peer, out.inner, out.outer);
    return peer;
}

void peer_run(const struct peer *peer) {
    for (int i = 0; i < peer->step_count; i++) execute(peer, &peer->steps[i]);
    dnnl_stream_wait(peer->stream);
}

void peer_version(int version[3]) {
    version[0] = dnnl_version()->major;
    version[1] = dnnl_version()->minor;
    version[2] = dnnl_version()->patch;
}
