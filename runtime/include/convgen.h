/* convgen: kernels for convolution and pooling layers, and whole networks, compiled in memory for one exact shape.
 *
 *     convgen_error error;
 *     convgen_layer *layer = convgen_layer_parse(json, &error);
 *     convgen_kernel *kernel = layer ? convgen_compile(layer, NULL, &error) : NULL;
 *     convgen_layer_free(layer);
 *     if (!kernel) return report(error.message);
 *
 *     convgen_set_weights(kernel, weights, bias);
 *     void *scratch = malloc(convgen_scratch_bytes(kernel));
 *     convgen_run(kernel, input, output, scratch);
 *     free(scratch);
 *     convgen_kernel_free(kernel);
 *
 * Link with `pkg-config --static --cflags --libs convgen`.
 *
 * The library never prints, exits or aborts. A call that fails returns NULL and fills in `error`, which may itself be
 * NULL. Any function may be called from any thread, and threads may share layers and kernels, but nothing may be freed
 * or given new weights while another thread uses it. */
#ifndef CONVGEN_H
#define CONVGEN_H

#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define CONVGEN_API __attribute__((visibility("default")))
#else
#define CONVGEN_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The message names the file, the key, the rule and what would work. Its size never changes. */
typedef struct convgen_error {
    char message[1024];
} convgen_error;

/* As "0.1.0". */
CONVGEN_API const char *convgen_version(void);

/* ---- Layers ---------------------------------------------------------------------------------------------------- */

/* A checked spec, with its padding and shapes resolved and any baked weights read. It may be a whole network. */
typedef struct convgen_layer convgen_layer;

/* Paths in the spec start at the current folder for the first, and at the spec's own folder for the second, which
 * also takes a .onnx or .tflite model. */
CONVGEN_API convgen_layer *convgen_layer_parse(const char *json, convgen_error *error);
CONVGEN_API convgen_layer *convgen_layer_load(const char *path, convgen_error *error);

/* Takes NULL too. */
CONVGEN_API void convgen_layer_free(convgen_layer *layer);

typedef enum convgen_tensor { CONVGEN_INPUT, CONVGEN_OUTPUT, CONVGEN_WEIGHTS, CONVGEN_BIAS } convgen_tensor;

#define CONVGEN_MAX_RANK 5

/* Writes the sizes in memory order and returns how many there are: 0 if the layer has no such tensor. */
CONVGEN_API int convgen_layer_shape(const convgen_layer *layer, convgen_tensor tensor, int64_t sizes[CONVGEN_MAX_RANK]);

typedef enum convgen_type { CONVGEN_FLOAT32, CONVGEN_INT8, CONVGEN_UINT8, CONVGEN_INT32 } convgen_type;

/* Of the tensor's elements. */
CONVGEN_API convgen_type convgen_layer_type(const convgen_layer *layer, convgen_tensor tensor);

/* The size of the whole tensor. 0 if the layer has none. */
CONVGEN_API size_t convgen_layer_bytes(const convgen_layer *layer, convgen_tensor tensor);

/* A network may have several inputs and outputs, and has no weights or bias to give. The three above are for index 0.
 */
CONVGEN_API int convgen_layer_count(const convgen_layer *layer, convgen_tensor tensor);
CONVGEN_API int convgen_layer_shape_at(const convgen_layer *layer, convgen_tensor tensor, int index,
                                       int64_t sizes[CONVGEN_MAX_RANK]);
CONVGEN_API convgen_type convgen_layer_type_at(const convgen_layer *layer, convgen_tensor tensor, int index);
CONVGEN_API size_t convgen_layer_bytes_at(const convgen_layer *layer, convgen_tensor tensor, int index);

/* Writes the resolved padding of each spatial axis, outermost first, and returns how many axes there are. In a
 * transposed layer it is what is cropped, and a negative `after` adds outputs. A network has 0. */
CONVGEN_API int convgen_layer_pads(const convgen_layer *layer, int64_t before[3], int64_t after[3]);

/* Where some runtime would give another result. Counted from 0, and NULL past the last; they last as the layer does. */
CONVGEN_API const char *convgen_layer_warning(const convgen_layer *layer, int index);

/* ---- Options --------------------------------------------------------------------------------------------------- */

typedef enum convgen_compiler {
    CONVGEN_COMPILER_DEFAULT, /* libtcc if the library was built with it, else the system's compiler */
    CONVGEN_COMPILER_TCC,     /* in memory, in a few milliseconds; needs no files and no tools */
    CONVGEN_COMPILER_CC       /* $CC, or else cc, and then dlopen; takes up to a few seconds */
} convgen_compiler;

/* Zero it, then set what you need; NULL in its place means all defaults. Later fields will come out of `reserved`. */
typedef struct convgen_options {
    const char *target;        /* as --target; by default the schedule's, or native */
    convgen_compiler compiler; /* for convgen_compile */
    int full_unroll;           /* as --unroll full; a compiled kernel keeps its zero weights, which may be replaced */
    const char *name;          /* for source: as --name; the default is the spec's name, or "layer" */
    int threads;               /* as --threads; a compiled kernel is planned for that many convgen_run_part calls */
    int exact;                 /* as --exact: only direct sums */
    const size_t *max_scratch; /* as --max-scratch, in bytes; NULL for no limit */
    const char *schedule;      /* as --schedule: the path of a file from `convgen tune` */
    const char *optimize;      /* as --optimize: "speed", which is the default, or "size" */
    void *reserved[9];
} convgen_options;

/* ---- Source ---------------------------------------------------------------------------------------------------- */

/* What the command would write to kernel.c and kernel.h. Release either with free(). */
CONVGEN_API char *convgen_layer_source(const convgen_layer *layer, const convgen_options *options,
                                       convgen_error *error);
CONVGEN_API char *convgen_layer_header(const convgen_layer *layer, const convgen_options *options,
                                       convgen_error *error);

/* ---- Kernels --------------------------------------------------------------------------------------------------- */

/* Machine code and packed weights for one layer. It outlives the layer. */
typedef struct convgen_kernel convgen_kernel;

/* A target that this CPU cannot run is refused. */
CONVGEN_API convgen_kernel *convgen_compile(const convgen_layer *layer, const convgen_options *options,
                                            convgen_error *error);

/* Takes NULL too. */
CONVGEN_API void convgen_kernel_free(convgen_kernel *kernel);

/* What the kernel got. "portable" through libtcc is unoptimised scalar code, tens of times slower than the others; a
 * host that gets it may prefer CONVGEN_COMPILER_CC. */
CONVGEN_API const char *convgen_kernel_target(const convgen_kernel *kernel);
CONVGEN_API convgen_compiler convgen_kernel_compiler(const convgen_kernel *kernel);

/* Copies the weights and the bias, which have the shapes that convgen_layer_shape gives; a NULL bias is zero. Until
 * then a kernel has its spec's baked values, or zeros. It must not overlap a run.
 * Returns 0, or -1 with nothing changed: for NULL weights, a pool, a network, or a bias where the layer has none. */
CONVGEN_API int convgen_set_weights(convgen_kernel *kernel, const void *weights, const void *bias);

/* What one run, or one part, needs. It may be 0, and scratch may then be NULL. malloc's alignment is enough. */
CONVGEN_API size_t convgen_scratch_bytes(const convgen_kernel *kernel);

/* Computes the layer. Runs never allocate or lock, and any number may overlap if each has its own output and scratch.
 * The buffers must not overlap each other, and none needs clearing. */
CONVGEN_API void convgen_run(const convgen_kernel *kernel, const void *input, void *output, void *scratch);

/* Computes share `part`, counted from 0, of `parts` disjoint shares: in any order or all at once, each with its own
 * scratch. A network leaves all to part 0: see convgen_run_step. */
CONVGEN_API void convgen_run_part(const convgen_kernel *kernel, const void *input, void *output, void *scratch,
                                  int part, int parts);

/* convgen_run with its tensors in arrays, and with a stream's state. A layer has one input and one output. With a NULL
 * state, as in the two calls above, a stream's block is a whole signal. */
CONVGEN_API void convgen_run_many(const convgen_kernel *kernel, const void *const *inputs, void *const *outputs,
                                  void *state, void *scratch);

/* A network's steps; 0 for a layer. */
CONVGEN_API int convgen_steps(const convgen_kernel *kernel);

/* Computes a share of one of them, as the generated `_step` does. Steps run in order, and all shares take the same
 * scratch. A stream needs its state here. */
CONVGEN_API void convgen_run_step(const convgen_kernel *kernel, const void *const *inputs, void *const *outputs,
                                  void *state, void *scratch, int step, int part, int parts);

/* ---- Streams --------------------------------------------------------------------------------------------------- */

/* 0 if the layer is no stream. malloc's alignment is enough. */
CONVGEN_API size_t convgen_state_bytes(const convgen_kernel *kernel);

/* Starts a stream, as if only zeros had come before. Each convgen_run_many then takes the next block. */
CONVGEN_API void convgen_reset(const convgen_kernel *kernel, void *state);

/* Takes any number of frames in place of a block, as the generated `_push` does, and returns how many it wrote. They
 * lag by convgen_latency frames. A network needs one input and one output for this, or nothing is written. */
CONVGEN_API size_t convgen_push(const convgen_kernel *kernel, const void *input, void *output, void *state,
                                void *scratch, size_t frames);
CONVGEN_API size_t convgen_latency(const convgen_kernel *kernel);

#ifdef __cplusplus
}
#endif

#endif
