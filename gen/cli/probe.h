/* A network compiled in memory with some of its inner tensors as its outputs, for calibration and for comparisons. */
#ifndef CONVGEN_CLI_PROBE_H
#define CONVGEN_CLI_PROBE_H

#include "cli/commands.h"

struct probe {
    convgen_layer layer;
    convgen_kernel *kernel;
    void *scratch, *inputs[MAX_IO], *outputs[MAX_IO];
};

/* `names` is a list of up to MAX_IO. Close it either way. */
bool open_probe(struct probe *probe, const struct job *job, const struct model *model, const json_t *names);
void close_probe(struct probe *probe);

/* `samples` has a tensor for each input, with one value of it after the other. Floats are quantised where need be. */
void run_probe(struct probe *probe, const struct tensor *samples, int64_t index);

static inline const struct value *probed_value(const struct probe *probe, int output) {
    return &graph_of(&probe->layer)->values[graph_of(&probe->layer)->outputs[output]];
}

#endif
