/* `convgen run`: .npy in, .npy out. */
#include "cli/output.h"
#include "cli/tensors.h"
#include "front/spec/npy.h"

static bool save_outputs(struct job *job, const char *const *paths, const struct io_buffers *io) {
    struct text files[MAX_IO] = {0};
    struct output outputs[MAX_IO];
    int count = convgen_layer_count(job->layer, CONVGEN_OUTPUT);
    bool failed = false;
    for (int i = 0; i < count; i++) {
        struct tensor tensor = describe_tensor(job->layer, CONVGEN_OUTPUT, i);
        tensor.values = io->outputs[i];
        print_npy(&files[i], &tensor);
        if (tensor.shape.rank < 2) mark_npy(&files[i]);
        outputs[i] = (struct output){paths[i], &files[i]};
        failed |= files[i].failed;
    }
    bool ok = failed ? OUT_OF_MEMORY(job->error) : write_outputs(outputs, count, job);
    for (int i = 0; i < count; i++) text_free(&files[i]);
    return ok;
}

bool run_command(struct job *job) {
    struct samples tensors = {0};
    const char *const *outputs = NULL;
    bool ok = pick_files(job, CONVGEN_OUTPUT, &job->arguments->outputs, "-o", &outputs) &&
              load_tensors(job, &tensors) && run_once(job, &tensors) && save_outputs(job, outputs, &tensors.io);
    free_samples(&tensors);
    return ok;
}
