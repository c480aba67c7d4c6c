/* Options, and what a layer gives without being compiled. */
#include "native.h"

bool read_request(PyObject *arguments, PyObject *keywords, struct request *request) {
    static char *names[] = {"",         "format",      "target",   "cpu",      "compiler",    "threads",
                            "exact",    "max_scratch", "schedule", "optimize", "full_unroll", "name",
                            "share_io", "self_test",   "weights",  NULL};
    PyObject *capsule = NULL;
    Py_ssize_t max_scratch = -1, schedule_bytes = 0;
    int compiler = 0, share_io = 0, self_test = 0;
    *request = (struct request){0};
    convgen_options *o = &request->options;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O|izziipnz#zpzppz", names, &capsule, &request->format,
                                     &o->target, &o->cpu, &compiler, &o->threads, &o->exact, &max_scratch, &o->schedule,
                                     &schedule_bytes, &o->optimize, &o->full_unroll, &o->name, &share_io, &self_test,
                                     &o->weights))
        return false;
    request->max_scratch = (size_t)max_scratch;
    o->max_scratch = max_scratch < 0 ? NULL : &request->max_scratch;
    o->compiler = (convgen_compiler)compiler;
    o->share_io = share_io;
    o->self_test = self_test;
    request->layer = PyCapsule_GetPointer(capsule, LAYER_CAPSULE);
    return request->layer != NULL;
}

static PyObject *explain(PyObject *module, PyObject *arguments, PyObject *keywords) {
    struct request request;
    convgen_error error;
    (void)module;
    if (!read_request(arguments, keywords, &request)) return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    char *report = convgen_layer_explain(request.layer, &request.options, (convgen_format)request.format, &error);
    PyEval_RestoreThread(thread);
    return take_string(report, &error);
}

static PyObject *generate(PyObject *module, PyObject *arguments, PyObject *keywords) {
    struct request request;
    convgen_error error;
    convgen_files files;
    (void)module;
    if (!read_request(arguments, keywords, &request)) return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    int status = convgen_layer_generate(request.layer, &request.options, &files, &error);
    PyEval_RestoreThread(thread);
    PyObject *result = status == 0 ? Py_BuildValue("(NNy#)", string_of(files.code), string_of(files.header),
                                                   files.weights, (Py_ssize_t)files.weights_bytes)
                                   : refuse(&error);
    free(files.code);
    free(files.header);
    free(files.weights);
    return result;
}

/* Its name, and its warnings. */
static PyObject *layer_words(PyObject *module, PyObject *capsule) {
    const convgen_layer *layer = PyCapsule_GetPointer(capsule, LAYER_CAPSULE);
    int count = 0;
    (void)module;
    if (!layer) return NULL;
    while (convgen_layer_warning(layer, count)) count++;
    PyObject *warnings = PyTuple_New(count);
    for (int i = 0; warnings && i < count; i++) {
        PyObject *warning = string_of(convgen_layer_warning(layer, i));
        if (!warning || PyTuple_SetItem(warnings, i, warning) != 0) Py_CLEAR(warnings);
    }
    return Py_BuildValue("(sN)", convgen_layer_name(layer), warnings);
}

PyMethodDef layer_functions[] = {{"explain", WITH_KEYWORDS(explain), NULL},
                                 {"generate", WITH_KEYWORDS(generate), NULL},
                                 {"layer_words", layer_words, METH_O, NULL},
                                 {0}};
