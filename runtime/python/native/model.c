/* Reading models, and making layers of them. */
#include "native.h"

#define MODEL_CAPSULE "convgen.model"

static void free_model(PyObject *capsule) {
    convgen_model_free(PyCapsule_GetPointer(capsule, MODEL_CAPSULE));
}

static void free_layer(PyObject *capsule) {
    convgen_layer_free(PyCapsule_GetPointer(capsule, LAYER_CAPSULE));
}

static PyObject *read_model(PyObject *module, PyObject *arguments) {
    Py_buffer content;
    const char *name = NULL, *signature = NULL;
    Py_ssize_t length = 0;
    convgen_error error;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "z*z#z", &content, &name, &length, &signature)) return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    convgen_model *model = content.obj && content.obj != Py_None
                               ? convgen_model_read(content.buf, (size_t)content.len, name, signature, &error)
                               : convgen_model_load(name, signature, &error);
    PyEval_RestoreThread(thread);
    PyBuffer_Release(&content);
    PyObject *capsule = model ? PyCapsule_New(model, MODEL_CAPSULE, free_model) : refuse(&error);
    if (!capsule) convgen_model_free(model);
    return capsule;
}

static PyObject *tuple_of(const convgen_tensor_info *info) {
    const int64_t *sizes = info->sizes;
    return Py_BuildValue("(Nsi(LLLLL)fi)", string_of(info->name), info->dtype, info->rank, (long long)sizes[0],
                         (long long)sizes[1], (long long)sizes[2], (long long)sizes[3], (long long)sizes[4],
                         (double)info->scale, (int)info->zero_point);
}

static PyObject *model_input(PyObject *module, PyObject *arguments) {
    PyObject *capsule = NULL;
    int index = 0;
    convgen_tensor_info info;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "Oi", &capsule, &index)) return NULL;
    const convgen_model *model = PyCapsule_GetPointer(capsule, MODEL_CAPSULE);
    if (!model) return NULL;
    return convgen_model_input(model, index, &info) == 0 ? tuple_of(&info) : Py_NewRef(Py_None);
}

static PyObject *layer_tensor(PyObject *module, PyObject *arguments) {
    PyObject *capsule = NULL;
    int tensor = 0, index = 0;
    convgen_tensor_info info;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "Oii", &capsule, &tensor, &index)) return NULL;
    const convgen_layer *layer = PyCapsule_GetPointer(capsule, LAYER_CAPSULE);
    if (!layer) return NULL;
    return convgen_layer_describe(layer, (convgen_tensor)tensor, index, &info) == 0 ? tuple_of(&info)
                                                                                    : Py_NewRef(Py_None);
}

/* The changes point at the rest, and into the call's arguments, which are tuples, strings and bytes. */
struct resolution {
    const convgen_model *model;
    convgen_changes changes;
    convgen_input inputs[MOST_TENSORS];
    const char *outputs[MOST_TENSORS + 1], *starts[MOST_TENSORS + 1], *operators[MOST_TENSORS + 1];
};

static bool is_short_tuple(PyObject *tuple) {
    if (PyTuple_Check(tuple) && PyTuple_GET_SIZE(tuple) <= MOST_TENSORS) return true;
    PyErr_Format(PyExc_ValueError, "give at most %d tensors", MOST_TENSORS);
    return false;
}

static int read_names(PyObject *tuple, void *names) {
    if (!is_short_tuple(tuple)) return 0;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(tuple); i++)
        if (!PyArg_Parse(PyTuple_GET_ITEM(tuple, i), "s", (const char **)names + i)) return 0;
    return 1;
}

/* Each has a name, sizes as the bytes of int64, a dtype and values. */
static int read_inputs(PyObject *tuple, void *context) {
    struct resolution *resolution = context;
    if (!is_short_tuple(tuple)) return 0;
    for (int *i = &resolution->changes.input_count; *i < PyTuple_GET_SIZE(tuple); ++*i) {
        convgen_input *input = &resolution->inputs[*i];
        const char *sizes = NULL;
        Py_ssize_t size_bytes = 0, value_bytes = 0;
        if (!PyArg_Parse(PyTuple_GET_ITEM(tuple, *i), "(zy#zz#)", &input->name, &sizes, &size_bytes, &input->dtype,
                         &input->values, &value_bytes))
            return 0;
        input->rank = (int)(size_bytes / (Py_ssize_t)sizeof(int64_t));
        if ((size_t)size_bytes <= sizeof input->sizes) memcpy(input->sizes, sizes, (size_t)size_bytes);
    }
    return 1;
}

static bool read_resolution(PyObject *arguments, PyObject *keywords, struct resolution *r) {
    static char *names[] = {"",      "inputs",    "outputs", "starts", "operators", "stream",
                            "block", "time_axis", "image",   "mean",   "scale",     NULL};
    PyObject *capsule = NULL;
    Py_ssize_t mean_bytes = 0, scale_bytes = 0;
    *r = (struct resolution){
        .changes = {.inputs = r->inputs, .outputs = r->outputs, .starts = r->starts, .operators = r->operators}};
    convgen_changes *c = &r->changes;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O|O&O&O&O&piipz#z#", names, &capsule, read_inputs, r,
                                     read_names, r->outputs, read_names, r->starts, read_names, r->operators,
                                     &c->stream, &c->block, &c->time_axis, &c->image, &c->mean, &mean_bytes, &c->scale,
                                     &scale_bytes))
        return false;
    c->mean_count = (int)(mean_bytes / (Py_ssize_t)sizeof(float));
    c->scale_count = (int)(scale_bytes / (Py_ssize_t)sizeof(float));
    r->model = PyCapsule_GetPointer(capsule, MODEL_CAPSULE);
    return r->model != NULL;
}

static PyObject *resolve(PyObject *module, PyObject *arguments, PyObject *keywords) {
    struct resolution resolution;
    convgen_error error;
    (void)module;
    if (!read_resolution(arguments, keywords, &resolution)) return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    convgen_layer *layer = convgen_model_layer(resolution.model, &resolution.changes, &error);
    PyEval_RestoreThread(thread);
    PyObject *capsule = layer ? PyCapsule_New(layer, LAYER_CAPSULE, free_layer) : refuse(&error);
    if (!capsule) convgen_layer_free(layer);
    return capsule;
}

static PyObject *tensors(PyObject *module, PyObject *arguments, PyObject *keywords) {
    struct resolution resolution;
    convgen_error error;
    (void)module;
    if (!read_resolution(arguments, keywords, &resolution)) return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    char *json = convgen_model_tensors(resolution.model, &resolution.changes, &error);
    PyEval_RestoreThread(thread);
    return take_string(json, &error);
}

PyMethodDef model_functions[] = {
    {"read_model", read_model, METH_VARARGS, NULL},     {"model_input", model_input, METH_VARARGS, NULL},
    {"layer_tensor", layer_tensor, METH_VARARGS, NULL}, {"resolve", WITH_KEYWORDS(resolve), NULL},
    {"tensors", WITH_KEYWORDS(tensors), NULL},          {0}};
