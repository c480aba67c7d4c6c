#include "cli/folder.h"

#include "base/json.h"
#include "cli/output.h"
#include "cli/own_files.h"
#include "front/spec/npy.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const tensor_keys[] = {
    "weights", "bias", "value", "scale", "mean", "variance", "recurrent_weights", "recurrent_bias", "peepholes"};

enum { KEYS = sizeof tensor_keys / sizeof *tensor_keys };

struct folder {
    const char *path;
    struct text *paths, *contents;
    int count;
    json_t *names; /* of the files, by the paths that their tensors have in the tensor table */
};

/* Takes the content. */
static void add_file(struct folder *folder, const char *name, struct text content) {
    text_printf(&folder->paths[folder->count], "%s/%s", folder->path, name);
    folder->contents[folder->count++] = content;
}

/* A file is named by the number of the first layer that has it, so that nothing from the model gets into a path. */
static bool add_tensors(struct folder *folder, const struct model *model, json_t *layer, size_t number) {
    for (int i = 0; i < KEYS; i++) {
        const char *path = json_string_value(json_object_get(layer, tensor_keys[i]));
        const struct tensor *tensor = path ? find_in_table(&model->tensor_table, path) : NULL;
        if (!tensor) continue;
        if (!json_object_get(folder->names, path)) {
            struct phrase name =
                phrase("%03zu_%s_%s.npy", number, json_string_value(json_object_get(layer, "op")), tensor_keys[i]);
            struct text content = {0};
            print_npy(&content, tensor);
            add_file(folder, name.text, content);
            if (!set_member(folder->names, path, json_string(name.text))) return false;
        }
        if (json_object_set(layer, tensor_keys[i], json_object_get(folder->names, path)) != 0) return false;
    }
    return true;
}

/* One line for each key and for each layer. */
static struct text print_spec(json_t *spec) {
    struct text out = {0};
    for (void *entry = json_object_iter(spec); entry; entry = json_object_iter_next(spec, entry)) {
        json_t *value = json_object_iter_value(entry);
        bool is_long = json_is_object(json_array_get(value, 0));
        text_printf(&out, "%s\n  \"%s\": %s", out.length ? "," : "{", json_object_iter_key(entry), is_long ? "[" : "");
        for (size_t i = 0; i < (is_long ? json_array_size(value) : 1); i++) {
            text_printf(&out, "%s%s", i ? "," : "", is_long ? "\n    " : "");
            add_json_line(&out, json_incref(is_long ? json_array_get(value, i) : value));
        }
        text_add(&out, is_long ? "\n  ]" : "");
    }
    text_add(&out, "\n}\n");
    return out;
}

/* An earlier import may have been edited since, so a file that is there must be the same. */
static bool check_vacant(const char *path, const struct text *content, convgen_error *error) {
    return access(path, F_OK) != 0 || has_content(path, content) ||
           REFUSE(error, "%s: is there already, with other contents; remove it, or give -o another folder", path);
}

static bool write_files(struct job *job, const struct folder *folder) {
    struct output *outputs = calloc((size_t)folder->count, sizeof *outputs);
    bool ok = outputs || OUT_OF_MEMORY(job->error);
    for (int i = 0; ok && i < folder->count; i++) {
        outputs[i] = (struct output){text_string(&folder->paths[i]), &folder->contents[i]};
        ok = ((!folder->paths[i].failed && !folder->contents[i].failed) || OUT_OF_MEMORY(job->error)) &&
             check_vacant(outputs[i].path, outputs[i].content, job->error);
    }
    bool made = ok && mkdir(folder->path, 0777) == 0;
    ok = ok &&
         (made || errno == EEXIST ||
          REFUSE(job->error, "%s: cannot make the folder: %s", folder->path, strerror(errno))) &&
         write_outputs(outputs, folder->count, job);
    if (made && !ok) (void)rmdir(folder->path);
    free(outputs);
    return ok;
}

bool require_model(const struct job *job, const char *command) {
    return job->layer->model.spec || REFUSE(job->error, "%s: %s takes a .onnx or .tflite model, and this is a spec",
                                            text_string(&job->layer->origin), command);
}

bool write_folder(struct job *job, const struct model *model) {
    const json_t *layers = json_object_get(model->spec, "layers");
    size_t most = json_array_size(layers) * KEYS + 1;
    struct folder folder = {job->arguments->output, calloc(most, sizeof(struct text)),
                            calloc(most, sizeof(struct text)), 0, json_object()};
    bool ok = folder.paths && folder.contents;
    for (size_t i = 0; ok && i < json_array_size(layers); i++)
        ok = add_tensors(&folder, model, json_array_get(layers, i), i + 1);
    if (ok) add_file(&folder, "network.json", print_spec(model->spec));
    ok = ok ? write_files(job, &folder) : OUT_OF_MEMORY(job->error);
    job->note =
        phrase("%.150s/network.json: %s, %s", folder.path, counted((int64_t)json_array_size(layers), "layer").text,
               counted(folder.count - 1, ".npy file").text);
    for (int i = 0; i < folder.count; i++) {
        text_free(&folder.paths[i]);
        text_free(&folder.contents[i]);
    }
    json_decref(folder.names);
    free(folder.paths);
    free(folder.contents);
    return ok;
}

bool import_command(struct job *job) {
    return require_model(job, "import") && write_folder(job, &job->layer->model);
}
