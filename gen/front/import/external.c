#include "front/import/external.h"

#include "base/file.h"
#include "base/json.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static char *real_path(const struct model_graph *graph, const char *name) {
    struct text path = {0};
    text_printf(&path, "%.*s%s", (int)(base_name(graph->path) - graph->path), graph->path, name);
    char *real = path.failed ? NULL : realpath(text_string(&path), NULL);
    int cause = errno;
    text_free(&path);
    errno = cause;
    return real;
}

static bool is_within_folder(const struct model_graph *graph, const char *path) {
    char *folder = real_path(graph, ".");
    size_t length = folder ? strlen(folder) : 0;
    bool within = folder && strncmp(path, folder, length) == 0 && (path[length] == '/' || length == 1);
    free(folder);
    return within;
}

/* Each file makes room for its own tensors, once. */
static bool note_file(struct model_graph *graph, const char *path, int64_t bytes) {
    if (json_object_get(graph->external_files, path)) return true;
    text_add_bytes(graph->files, path, strlen(path) + 1);
    graph->room += ROOM_PER_BYTE * bytes;
    return json_object_set_new_nocheck(graph->external_files, path, json_true()) == 0 || OUT_OF_MEMORY(graph->error);
}

static bool read_range(struct model_graph *graph, const char *path, int64_t offset, int64_t count, uint8_t **bytes) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return REFUSE(graph->error, "is not a regular file");
    if (offset < 0 || offset > status.st_size || count > status.st_size - offset)
        return REFUSE(graph->error, "is too short for %" PRId64 " bytes from %" PRId64, count, offset);
    if (!note_file(graph, path, status.st_size)) return false;
    *bytes = malloc((size_t)count + 1);
    FILE *file = *bytes ? fopen(path, "rb") : NULL;
    bool ok = (file && fseeko(file, offset, SEEK_SET) == 0 && fread(*bytes, 1, (size_t)count, file) == (size_t)count) ||
              REFUSE(graph->error, "cannot read: %s", strerror(errno));
    if (file) (void)fclose(file);
    return ok;
}

uint8_t *read_external(struct model_graph *graph, const char *location, int64_t offset, int64_t count) {
    if (graph->lacks_folder) {
        error_set(graph->error, "has external data, and so needs the path of its file");
        return NULL;
    }
    bool stays = location[0] != '/' && strncmp(location, "../", 3) != 0 && !strstr(location, "/../");
    char *path = stays ? real_path(graph, location) : NULL;
    uint8_t *bytes = NULL;
    bool ok = (path || !stays || REFUSE(graph->error, "cannot read: %s", strerror(errno))) &&
              ((path && is_within_folder(graph, path)) ||
               REFUSE(graph->error, "lies outside the model's folder, and is not read")) &&
              read_range(graph, path, offset, count, &bytes);
    free(path);
    if (ok) return bytes;
    json_t *name = name_json(location, SIZE_MAX);
    error_locate(graph->error, phrase("external data %s", quote(name).text).text);
    json_decref(name);
    free(bytes);
    return NULL;
}
