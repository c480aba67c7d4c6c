/* Compiling and running. The package has checked the sizes of all buffers. */
#include "native.h"

#define KERNEL_CAPSULE "convgen.kernel"

struct compiled {
    convgen_kernel *kernel;
    convgen_threads *threads; /* NULL for one */
};

static void free_compiled(struct compiled *compiled) {
    convgen_threads_stop(compiled->threads);
    convgen_kernel_free(compiled->kernel);
    PyMem_Free(compiled);
}

static void free_capsule(PyObject *capsule) {
    free_compiled(PyCapsule_GetPointer(capsule, KERNEL_CAPSULE));
}

static bool build(struct compiled *compiled, const struct request *request, convgen_error *error) {
    compiled->kernel = convgen_compile(request->layer, &request->options, error);
    if (!compiled->kernel || request->options.threads <= 1) return compiled->kernel != NULL;
    compiled->threads = convgen_threads_start(request->options.threads, error);
    return compiled->threads != NULL;
}

static PyObject *compile(PyObject *module, PyObject *arguments, PyObject *keywords) {
    struct request request;
    convgen_error error;
    (void)module;
    if (!read_request(arguments, keywords, &request)) return NULL;
    struct compiled *compiled = PyMem_Calloc(1, sizeof *compiled);
    if (!compiled) return PyErr_NoMemory();
    PyThreadState *thread = PyEval_SaveThread();
    bool ok = build(compiled, &request, &error);
    PyEval_RestoreThread(thread);
    PyObject *capsule = ok ? PyCapsule_New(compiled, KERNEL_CAPSULE, free_capsule) : refuse(&error);
    if (!capsule) free_compiled(compiled);
    return capsule;
}

static PyObject *facts(PyObject *module, PyObject *capsule) {
    const struct compiled *compiled = PyCapsule_GetPointer(capsule, KERNEL_CAPSULE);
    (void)module;
    if (!compiled) return NULL;
    const convgen_kernel *kernel = compiled->kernel;
    convgen_framing framing = {0};
    (void)convgen_kernel_framing(kernel, &framing);
    return Py_BuildValue("(ssnnni(iinn))", convgen_kernel_target(kernel),
                         convgen_kernel_compiler(kernel) == CONVGEN_COMPILER_TCC ? "tcc" : "cc",
                         (Py_ssize_t)convgen_parallel_scratch_bytes(kernel), (Py_ssize_t)convgen_state_bytes(kernel),
                         (Py_ssize_t)convgen_latency(kernel), convgen_lacks_weights(kernel), framing.input_axis,
                         framing.output_axis, (Py_ssize_t)framing.frames_in, (Py_ssize_t)framing.frames_out);
}

/* A call's buffers, which cannot move or be resized while it holds them. None gives NULL. */
struct call {
    const struct compiled *compiled;
    Py_buffer views[2 * MOST_TENSORS + 2];
    void *at[2 * MOST_TENSORS + 2];
    int count;
};

static void end_call(struct call *call) {
    for (int i = 0; i < call->count; i++)
        if (call->views[i].obj) PyBuffer_Release(&call->views[i]);
}

/* The arguments are a kernel, a number, and then at least `least` buffers. */
static bool begin_call(struct call *call, PyObject *const *arguments, Py_ssize_t count, int least, size_t *number) {
    call->count = 0;
    memset((void *)call->at, 0, sizeof call->at);
    if (count < 2 + least || count > 2 + 2 * MOST_TENSORS + 2) {
        (void)PyErr_BadArgument();
        return false;
    }
    call->compiled = PyCapsule_GetPointer(arguments[0], KERNEL_CAPSULE);
    *number = PyLong_AsSize_t(arguments[1]);
    for (; !PyErr_Occurred() && call->count < count - 2; call->count++) {
        Py_buffer *view = &call->views[call->count];
        view->obj = view->buf = NULL;
        if (arguments[2 + call->count] != Py_None)
            (void)PyObject_GetBuffer(arguments[2 + call->count], view, PyBUF_SIMPLE);
        call->at[call->count] = view->buf;
    }
    if (!PyErr_Occurred()) return true;
    end_call(call);
    return false;
}

/* (kernel, count of inputs, state, scratch, *inputs, *outputs) */
static PyObject *run(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    struct call call;
    size_t inputs = 0;
    (void)module;
    if (!begin_call(&call, arguments, count, 4, &inputs)) return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    convgen_run_parallel(call.compiled->kernel, (const void *const *)call.at + 2, call.at + 2 + inputs, call.at[0],
                         call.at[1], call.compiled->threads);
    PyEval_RestoreThread(thread);
    end_call(&call);
    Py_RETURN_NONE;
}

/* (kernel, frames, state, scratch, input, output) */
static PyObject *push(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    struct call call;
    size_t frames = 0;
    (void)module;
    if (!begin_call(&call, arguments, count, 4, &frames)) return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    (void)convgen_push(call.compiled->kernel, call.at[2], call.at[3], call.at[0], call.at[1], frames);
    PyEval_RestoreThread(thread);
    end_call(&call);
    Py_RETURN_NONE;
}

/* (kernel, frames, state) */
static PyObject *pushed_frames(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    struct call call;
    size_t frames = 0;
    (void)module;
    if (!begin_call(&call, arguments, count, 1, &frames)) return NULL;
    size_t written = convgen_pushed_frames(call.compiled->kernel, call.at[0], frames);
    end_call(&call);
    return PyLong_FromSize_t(written);
}

static PyObject *reset(PyObject *module, PyObject *arguments) {
    PyObject *capsule = NULL;
    Py_buffer state;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "Ow*", &capsule, &state)) return NULL;
    const struct compiled *compiled = PyCapsule_GetPointer(capsule, KERNEL_CAPSULE);
    if (compiled) convgen_reset(compiled->kernel, state.buf);
    PyBuffer_Release(&state);
    return compiled ? Py_NewRef(Py_None) : NULL;
}

static PyObject *set_weights(PyObject *module, PyObject *arguments) {
    PyObject *capsule = NULL;
    const char *weights = NULL, *bias = NULL;
    Py_ssize_t bytes = 0;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "Oy#z#", &capsule, &weights, &bytes, &bias, &bytes)) return NULL;
    const struct compiled *compiled = PyCapsule_GetPointer(capsule, KERNEL_CAPSULE);
    return compiled ? PyBool_FromLong(convgen_set_weights(compiled->kernel, weights, bias) == 0) : NULL;
}

#define FAST(function) (PyCFunction)(void (*)(void))(function), METH_FASTCALL

PyMethodDef kernel_functions[] = {{"compile", WITH_KEYWORDS(compile), NULL},
                                  {"facts", facts, METH_O, NULL},
                                  {"run", FAST(run), NULL},
                                  {"push", FAST(push), NULL},
                                  {"pushed_frames", FAST(pushed_frames), NULL},
                                  {"reset", reset, METH_VARARGS, NULL},
                                  {"set_weights", set_weights, METH_VARARGS, NULL},
                                  {0}};
