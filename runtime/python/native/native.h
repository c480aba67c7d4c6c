/* convgen._native: the public library for Python, call by call. The package around it does all that is Python's own. */
#ifndef CONVGEN_PYTHON_NATIVE_H
#define CONVGEN_PYTHON_NATIVE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <convgen.h>
#include <stdbool.h>

enum { MOST_TENSORS = 64 };

#define LAYER_CAPSULE "convgen.layer"

/* Raises convgen.Error, and gives NULL. */
PyObject *refuse(const convgen_error *error);

/* A name in a model may be any bytes. The second releases the text, and refuses if there is none. */
PyObject *string_of(const char *text);
PyObject *take_string(char *text, const convgen_error *error);

/* The options point at `max_scratch`. */
struct request {
    const convgen_layer *layer;
    convgen_options options;
    size_t max_scratch;
    int format;
};

/* From a layer, and then keywords. */
bool read_request(PyObject *arguments, PyObject *keywords, struct request *request);

extern PyMethodDef model_functions[], layer_functions[], kernel_functions[];

#define WITH_KEYWORDS(function) (PyCFunction)(void (*)(void))(function), METH_VARARGS | METH_KEYWORDS

#endif
