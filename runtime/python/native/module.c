/* The module, and its exception. */
#include "native.h"

static PyObject *error_type;

PyObject *string_of(const char *text) {
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
}

PyObject *refuse(const convgen_error *error) {
    PyObject *message = string_of(error->message);
    if (message) PyErr_SetObject(error_type, message);
    Py_XDECREF(message);
    return NULL;
}

PyObject *take_string(char *text, const convgen_error *error) {
    PyObject *string = text ? string_of(text) : refuse(error);
    free(text);
    return string;
}

static bool fill_module(PyObject *module) {
    error_type = PyErr_NewExceptionWithDoc("convgen.Error", "convgen refuses a model, a spec or an option.",
                                           PyExc_ValueError, NULL);
    return error_type && PyModule_AddObjectRef(module, "Error", error_type) == 0 &&
           PyModule_AddStringConstant(module, "version", convgen_version()) == 0 &&
           PyModule_AddIntConstant(module, "has_libtcc", HAS_LIBTCC) == 0 &&
           PyModule_AddFunctions(module, model_functions) == 0 && PyModule_AddFunctions(module, layer_functions) == 0 &&
           PyModule_AddFunctions(module, kernel_functions) == 0;
}

PyMODINIT_FUNC PyInit__native(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "convgen._native", .m_size = -1};
    PyObject *module = PyModule_Create(&definition);
    if (module && !fill_module(module)) Py_CLEAR(module);
    return module;
}
