/* Calling a kernel. */
#include "base/arith.h"
#include "kernel.h"
#include "program/framing.h"

/* On AArch64 a function must keep half of these registers for its caller, and machine code does not. With this after a
 * call, the compiler saves them around it. */
static inline void after_call(void) {
#if defined(__aarch64__)
    __asm__ volatile("" ::: "v8", "v9", "v10", "v11", "v12", "v13", "v14", "v15", "memory");
#endif
}

struct call {
    const convgen_kernel *kernel;
    const void *const *inputs;
    void *const *outputs;
    void *state, *scratch;
    int step, parts;
};

static void call_part(const struct call *call, int part) {
    const convgen_kernel *kernel = call->kernel;
    kernel->module.part.part(call->inputs, kernel->packed, call->outputs, call->state, call->scratch, call->step, part,
                             call->parts);
    after_call();
}

/* A network that is given no state starts one at the end of its scratch. */
static void *state_for(const convgen_kernel *kernel, void *state, void *scratch) {
    if (!kernel->steps || !kernel->state_bytes || state) return state;
    state = (char *)scratch + kernel->scratch_bytes - kernel->state_bytes;
    convgen_reset(kernel, state);
    return state;
}

size_t convgen_scratch_bytes(const convgen_kernel *kernel) {
    return kernel->scratch_bytes;
}

void convgen_run(const convgen_kernel *kernel, const void *input, void *output, void *scratch) {
    convgen_run_many(kernel, &input, &output, NULL, scratch);
}

void convgen_run_part(const convgen_kernel *kernel, const void *input, void *output, void *scratch, int part,
                      int parts) {
    if (kernel->steps == 0)
        call_part(&(struct call){kernel, &input, &output, NULL, scratch, 0, parts}, part);
    else if (part == 0)
        convgen_run(kernel, input, output, scratch);
}

void convgen_run_many(const convgen_kernel *kernel, const void *const *inputs, void *const *outputs, void *state,
                      void *scratch) {
    kernel->module.whole.whole(inputs, kernel->packed, outputs, state_for(kernel, state, scratch), scratch);
    after_call();
}

int convgen_steps(const convgen_kernel *kernel) {
    return kernel->steps;
}

void convgen_run_step(const convgen_kernel *kernel, const void *const *inputs, void *const *outputs, void *state,
                      void *scratch, int step, int part, int parts) {
    if (kernel->steps) call_part(&(struct call){kernel, inputs, outputs, state, scratch, step, parts}, part);
}

/* A layer's parts each have their own scratch, on cache lines of their own. A network's share one. */
static size_t part_spacing(const convgen_kernel *kernel) {
    return kernel->steps ? 0 : (size_t)round_up((int64_t)kernel->scratch_bytes, CACHE_LINE);
}

size_t convgen_parallel_scratch_bytes(const convgen_kernel *kernel) {
    return kernel->scratch_bytes + (size_t)(kernel->parts - 1) * part_spacing(kernel);
}

static void run_task(void *argument, int part) {
    struct call own = *(const struct call *)argument;
    if (own.scratch) own.scratch = (char *)own.scratch + (size_t)part * part_spacing(own.kernel);
    call_part(&own, part);
}

/* The parts of a layer only read its state, so a layer's stream goes in one piece. */
void convgen_run_parallel(const convgen_kernel *kernel, const void *const *inputs, void *const *outputs, void *state,
                          void *scratch, const convgen_threads *threads) {
    if (!threads || kernel->parts == 1 || (!kernel->steps && kernel->state_bytes && state)) {
        convgen_run_many(kernel, inputs, outputs, state, scratch);
        return;
    }
    struct call call = {kernel, inputs, outputs, state_for(kernel, state, scratch), scratch, 0, kernel->parts};
    for (; call.step < max64(1, kernel->steps); call.step++)
        threads->for_each(threads->context, run_task, &call, kernel->parts);
}

size_t convgen_state_bytes(const convgen_kernel *kernel) {
    return kernel->state_bytes;
}

void convgen_reset(const convgen_kernel *kernel, void *state) {
    if (kernel->state_bytes) kernel->module.reset.reset(state);
    after_call();
}

size_t convgen_push(const convgen_kernel *kernel, const void *input, void *output, void *state, void *scratch,
                    size_t frames) {
    if (!kernel->module.push.address) return 0;
    size_t written = kernel->module.push.push(input, kernel->packed, output, state, scratch, frames);
    after_call();
    return written;
}

size_t convgen_latency(const convgen_kernel *kernel) {
    return kernel->latency;
}

int convgen_kernel_framing(const convgen_kernel *kernel, convgen_framing *framing) {
    if (!kernel->module.push.address) return -1;
    *framing = kernel->framing;
    return 0;
}

size_t convgen_pushed_frames(const convgen_kernel *kernel, const void *state, size_t frames) {
    if (!kernel->module.push.address) return 0;
    const convgen_framing *framing = &kernel->framing;
    size_t waiting = (size_t)buffered_frames(state) % framing->frames_in;
    return (waiting + frames) / framing->frames_in * framing->frames_out;
}
