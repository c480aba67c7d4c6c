#include "cli/output.h"

#include "base/file.h"
#include "base/words.h"
#include "cli/depfile.h"
#include "cli/own_files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file that is written under another name first. */
struct draft {
    struct text path, temporary; /* behind any symbolic link */
    bool exists;                 /* whether the temporary file does */
};

static bool refuse_write(const char *name, convgen_error *error) {
    error_set(error, "cannot write: %s", strerror(errno));
    error_locate(error, name);
    return false;
}

/* /dev/stdout may lead to a regular file, which the shell has open and which must not be replaced under it. */
bool is_stream(const char *path) {
    struct stat status;
    if (strncmp(path, "/dev/std", strlen("/dev/std")) == 0 || strncmp(path, "/dev/fd/", strlen("/dev/fd/")) == 0)
        return true;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

/* One spelling for each file, whether or not it exists yet. */
static void resolve_path(struct text *resolved, const char *path) {
    struct text folder = {0};
    text_printf(&folder, "%.*s.", (int)(base_name(path) - path), path);
    char *whole = realpath(path, NULL), *start = whole ? NULL : realpath(text_string(&folder), NULL);
    if (start)
        text_printf(resolved, "%s/%s", start, base_name(path));
    else
        text_add(resolved, whole ? whole : path);
    resolved->failed |= folder.failed;
    free(start);
    free(whole);
    text_free(&folder);
}

/* To open standard output by its name would wait for a reader, if it is a pipe that has lost its own. */
static FILE *open_stream(const char *path) {
    return strcmp(path, STANDARD_OUTPUT) == 0 ? fdopen(dup(STDOUT_FILENO), "wb") : fopen(path, "ab");
}

static bool write_draft(struct draft *drafts, int number, const struct output *output, convgen_error *error) {
    if (is_stream(output->path)) {
        FILE *stream = open_stream(output->path);
        return (stream && write_and_close(stream, output->content)) || refuse_write(output->path, error);
    }
    struct draft *draft = &drafts[number];
    resolve_path(&draft->path, output->path);
    const char *path = text_string(&draft->path);
    text_printf(&draft->temporary, "%.*s.convgen-%ld-%d", (int)(base_name(path) - path), path, (long)getpid(), number);
    if (draft->path.failed || draft->temporary.failed) return OUT_OF_MEMORY(error);
    for (int i = 0; i < number; i++)
        if (strcmp(text_string(&drafts[i].path), path) == 0)
            return REFUSE(error, "%s: two outputs would go to this file", output->path);
    FILE *file = fopen(text_string(&draft->temporary), "wbx");
    draft->exists = file != NULL;
    return (file && write_and_close(file, output->content)) || refuse_write(output->path, error);
}

static bool needs_backup(const struct draft *draft, const struct output *output, const struct job *job) {
    const char *path = text_string(&draft->path);
    return draft->exists && !is_replaceable(path, output->content) &&
           !(output->path == job->arguments->depfile && is_earlier_depfile(path, output->content));
}

/* Numbered as by cp --backup, so that no earlier one is lost either. */
static bool back_up(const struct draft *draft, const struct output *output, struct job *job) {
    struct text backup = {0};
    struct stat status;
    for (int number = 1; number == 1 || lstat(text_string(&backup), &status) == 0; number++) {
        text_free(&backup);
        text_printf(&backup, "%s.~%d~", text_string(&draft->path), number);
    }
    bool ok = backup.failed
                  ? OUT_OF_MEMORY(job->error)
                  : rename(text_string(&draft->path), backup.bytes) == 0 || refuse_write(backup.bytes, job->error);
    if (ok)
        add_warning(&job->warnings, "convgen did not write the earlier %.120s, and has kept it as %.120s",
                    base_name(output->path), base_name(backup.bytes));
    text_free(&backup);
    return ok;
}

static bool publish(struct draft *draft, const struct output *output, struct job *job) {
    if (needs_backup(draft, output, job) && !back_up(draft, output, job)) return false;
    if (draft->exists && rename(text_string(&draft->temporary), text_string(&draft->path)) != 0)
        return refuse_write(output->path, job->error);
    draft->exists = false;
    return true;
}

static void discard(struct draft *draft) {
    if (draft->exists) (void)remove(text_string(&draft->temporary));
    text_free(&draft->path);
    text_free(&draft->temporary);
}

static bool is_file(const char *path, const struct stat *file) {
    struct stat status;
    return path && stat(path, &status) == 0 && status.st_dev == file->st_dev && status.st_ino == file->st_ino;
}

static bool is_read_by(const struct job *job, const struct stat *file) {
    const struct arguments *arguments = job->arguments;
    const struct text *files = files_of(job->layer);
    for (const char *path = next_file(files, NULL); path; path = next_file(files, path))
        if (is_file(path, file)) return true;
    for (int i = 0; i < arguments->inputs.count; i++)
        if (is_file(arguments->inputs.items[i], file)) return true;
    return is_file(arguments->spec, file) || is_file(arguments->weights, file) || is_file(arguments->bias, file) ||
           is_file(arguments->options.schedule, file);
}

/* If it cannot, errno says why. */
static bool can_create(const char *path) {
    struct text folder = {0};
    text_printf(&folder, "%.*s.", (int)(base_name(path) - path), path);
    bool can = folder.failed || access(text_string(&folder), W_OK) == 0;
    int cause = errno;
    text_free(&folder);
    errno = cause;
    return can;
}

bool check_output(const char *path, const struct job *job) {
    struct stat status;
    if (stat(path, &status) != 0) return (errno == ENOENT && can_create(path)) || refuse_write(path, job->error);
    if (S_ISDIR(status.st_mode)) return REFUSE(job->error, "%s: is a folder; give the name of a file", path);
    return !S_ISREG(status.st_mode) || !is_read_by(job, &status) ||
           REFUSE(job->error, "%s: this is one of the inputs; give the output another name", path);
}

bool write_outputs(const struct output *outputs, int count, struct job *job) {
    struct draft *drafts = calloc((size_t)count + 1, sizeof *drafts);
    if (!drafts) return OUT_OF_MEMORY(job->error);
    bool ok = true;
    for (int i = 0; ok && i < count; i++) ok = check_output(outputs[i].path, job);
    for (int i = 0; ok && i < count; i++) ok = write_draft(drafts, i, &outputs[i], job->error);
    for (int i = 0; ok && i < count; i++) ok = publish(&drafts[i], &outputs[i], job);
    for (int i = 0; i < count; i++) discard(&drafts[i]);
    free(drafts);
    return ok;
}

struct text with_extension(const char *path, const char *extension) {
    const char *old = strrchr(base_name(path), '.');
    struct text changed = {0};
    text_add_bytes(&changed, path, old ? (size_t)(old - path) : strlen(path));
    text_add(&changed, extension);
    return changed;
}

bool check_header(const char *kernel, const char *header, convgen_error *error) {
    static const struct word others[] = {{".h", 0},    {".o", 0},      {".json", 0}, {".npy", 0},
                                         {".onnx", 0}, {".tflite", 0}, {NULL, 0}};
    const char *extension = strrchr(base_name(kernel), '.');
    if (extension && find_word(others, extension))
        return REFUSE(error, "%s: -o names the C file, and the header goes beside it; end the name in .c", kernel);
    struct stat status;
    if (stat(header, &status) != 0) return true;
    char first_line[256] = "";
    FILE *file = S_ISREG(status.st_mode) ? fopen(header, "rb") : NULL;
    bool is_ours = file && fgets(first_line, sizeof first_line, file) && strstr(first_line, GENERATED_MARK);
    if (file) (void)fclose(file);
    return is_ours ||
           REFUSE(error,
                  "%s: convgen did not write this header and will not replace it; move it, or give -o another name",
                  header);
}
