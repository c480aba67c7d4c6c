#include "cli/probe.h"

#include "front/network/read.h"
#include "graph/passes/passes.h"

#include <stdlib.h>

static bool allocate(void **buffers, const struct graph *graph, const int *values, int count) {
    for (int i = 0; i < count; i++) {
        buffers[i] = malloc((size_t)value_bytes(&graph->values[values[i]]));
        if (!buffers[i]) return false;
    }
    return true;
}

/* Winograd's rounding would blur the comparison. */
bool open_probe(struct probe *probe, const struct job *job, const struct model *model, const json_t *names) {
    *probe = (struct probe){.layer = {.origin = job->layer->origin}};
    struct graph *graph = &probe->layer.network.graph;
    struct network_reader reader = {
        .network = &probe->layer.network, .path = "", .tensor_table = &model->tensor_table, .error = job->error};
    bool ok = read_whole_network(&reader, model->spec, names) && run_graph_passes(graph, 0, job->error);
    close_network(&reader);
    if (!ok) return blame_spec(job);
    probe->kernel = convgen_compile(
        &probe->layer, &(convgen_options){.compiler = job->arguments->options.compiler, .exact = 1}, job->error);
    if (!probe->kernel) return false;
    probe->scratch = malloc(convgen_scratch_bytes(probe->kernel) + 1);
    return (probe->scratch && allocate(probe->inputs, graph, graph->inputs, graph->input_count) &&
            allocate(probe->outputs, graph, graph->outputs, graph->output_count)) ||
           OUT_OF_MEMORY(job->error);
}

void close_probe(struct probe *probe) {
    for (int i = 0; i < MAX_IO; i++) {
        free(probe->inputs[i]);
        free(probe->outputs[i]);
    }
    free(probe->scratch);
    convgen_kernel_free(probe->kernel);
    network_free(&probe->layer.network);
}

void run_probe(struct probe *probe, const struct tensor *samples, int64_t index) {
    const struct graph *graph = graph_of(&probe->layer);
    for (int input = 0; input < graph->input_count; input++) {
        const struct element_type *type = &graph->values[graph->inputs[input]].element_type;
        int64_t count = shape_count(&graph->values[graph->inputs[input]].shape);
        for (int64_t i = 0; i < count; i++) {
            double value = element_at(samples[input].values, samples[input].type, index * count + i);
            set_element(probe->inputs[input], type->type, i,
                        type->type == samples[input].type ? value : stored_as(type, (float)value, ROUNDING_EVEN));
        }
    }
    convgen_run_many(probe->kernel, (const void *const *)probe->inputs, probe->outputs, NULL, probe->scratch);
}
