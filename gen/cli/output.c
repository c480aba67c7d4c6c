#include "cli/output.h"

#include "base/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file that is written under another name first. */
struct draft {
    const char *name;            /* as the user knows it */
    struct text path, temporary; /* behind any symbolic link */
    bool exists;                 /* whether the temporary file does */
};

static bool refuse_write(const char *name, convgen_error *error) {
    error_set(error, "cannot write: %s", strerror(errno));
    error_locate(error, name);
    return false;
}

static bool write_and_close(FILE *file, const struct text *content) {
    bool ok = fwrite(text_string(content), 1, content->length, file) == content->length;
    return fclose(file) == 0 && ok;
}

static bool write_draft(struct draft *draft, const struct text *content, convgen_error *error) {
    char *resolved = realpath(draft->name, NULL);
    text_add(&draft->path, resolved ? resolved : draft->name);
    free(resolved);
    text_printf(&draft->temporary, "%s.%ld.tmp", text_string(&draft->path), (long)getpid());
    if (draft->path.failed || draft->temporary.failed) return OUT_OF_MEMORY(error);
    FILE *file = fopen(text_string(&draft->temporary), "wbx");
    draft->exists = file != NULL;
    return (file && write_and_close(file, content)) || refuse_write(draft->name, error);
}

static bool publish(struct draft *draft, convgen_error *error) {
    if (rename(text_string(&draft->temporary), text_string(&draft->path)) != 0) return refuse_write(draft->name, error);
    draft->exists = false;
    return true;
}

static void discard(struct draft *draft) {
    if (draft->exists) (void)remove(text_string(&draft->temporary));
    text_free(&draft->path);
    text_free(&draft->temporary);
}

static bool check_header(const char *header, convgen_error *error) {
    struct stat status;
    if (stat(header, &status) != 0) return true;
    char first_line[256] = "";
    FILE *file = S_ISREG(status.st_mode) ? fopen(header, "rb") : NULL;
    bool is_ours = file && fgets(first_line, sizeof first_line, file) && strstr(first_line, GENERATED_MARK);
    if (file) (void)fclose(file);
    return is_ours || REFUSE(error,
                             "%s: convgen did not write this header and will not replace it; move it, or "
                             "give -o another name",
                             header);
}

static bool check_kernel(const char *path, const char *header, const char *spec, convgen_error *error) {
    struct stat output, input;
    if (strcmp(path, header) == 0)
        return REFUSE(error, "%s: -o names the C file, and the header goes beside it; end the name in .c", path);
    const char *extension = strrchr(base_name(path), '.');
    bool is_input = extension && (strcmp(extension, ".json") == 0 || strcmp(extension, ".npy") == 0);
    if (stat(path, &output) != 0) return true;
    if (S_ISDIR(output.st_mode)) return REFUSE(error, "%s: is a folder; -o takes the name of a C file", path);
    is_input |= stat(spec, &input) == 0 && input.st_dev == output.st_dev && input.st_ino == output.st_ino;
    return !is_input || REFUSE(error, "%s: -o would replace a spec or its weights; name a C file", path);
}

static bool write_both(const struct source *source, const char *path, const char *header, convgen_error *error) {
    struct draft drafts[] = {{.name = header}, {.name = path}};
    bool ok = write_draft(&drafts[1], &source->code, error) && write_draft(&drafts[0], &source->header, error) &&
              publish(&drafts[0], error) && publish(&drafts[1], error);
    discard(&drafts[0]);
    discard(&drafts[1]);
    return ok;
}

/* A device or a pipe cannot be replaced, and has no place beside it for a header. */
static bool is_stream(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

bool write_source(const struct source *source, const char *path, const char *spec, convgen_error *error) {
    if (is_stream(path)) {
        FILE *file = fopen(path, "wb");
        return (file && write_and_close(file, &source->code)) || refuse_write(path, error);
    }
    const char *extension = strrchr(base_name(path), '.');
    struct text header = {0};
    text_add_bytes(&header, path, extension ? (size_t)(extension - path) : strlen(path));
    text_add(&header, ".h");
    bool ok = (!header.failed || OUT_OF_MEMORY(error)) && check_kernel(path, text_string(&header), spec, error) &&
              check_header(text_string(&header), error) && write_both(source, path, text_string(&header), error);
    text_free(&header);
    return ok;
}
