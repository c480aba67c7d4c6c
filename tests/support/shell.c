#include "support/shell.h"

#include "base/file.h"
#include "front/spec/npy.h"
#include "support/generator.h"
#include "support/testing.h"

#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static struct text folder, last_file;

static int run_line(const char *line) {
    char *const arguments[] = {"sh", "-c", (char *)line, NULL};
    pid_t child = 0;
    int status = 0;
    if (posix_spawnp(&child, "sh", NULL, NULL, arguments, environ) != 0 || waitpid(child, &status, 0) != child)
        return -1;
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

int enter_folder(void **state) {
    (void)state;
    const char *temporary = getenv("TMPDIR");
    text_printf(&folder, "%s/convgen-test-XXXXXX", temporary ? temporary : "/tmp");
    return folder.failed || !mkdtemp(folder.bytes) || chdir(folder.bytes) || setenv("TEST_FOLDER", folder.bytes, 1) ||
           setenv("CC", "cc", 0);
}

int leave_folder(void **state) {
    (void)state;
    text_free(&folder);
    text_free(&last_file);
    return chdir("/") || run_line("rm -rf \"$TEST_FOLDER\"");
}

void put_bytes(const char *path, const void *bytes, size_t count) {
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(bytes, 1, count, file) != count || fclose(file) != 0) FAIL("cannot write %s", path);
}

void put_file(const char *path, const char *text) {
    put_bytes(path, text, strlen(text));
}

void put_npy(const char *path, const struct tensor *tensor) {
    struct text file = {0};
    print_npy(&file, tensor);
    put_bytes(path, file.bytes, file.length);
    text_free(&file);
}

void put_spec(const char *path, const char *spec) {
    char *json = double_quoted(spec);
    put_file(path, json);
    free(json);
}

bool file_exists(const char *path) {
    struct stat status;
    return stat(path, &status) == 0;
}

const char *file_text(const char *path) {
    convgen_error error;
    text_free(&last_file);
    if (!read_file(path, MAX_MODEL_BYTES, &last_file, &error)) FAIL("%s: %s", path, error.message);
    return text_string(&last_file);
}

int shell(const char *format, ...) {
    struct text line = {0};
    va_list arguments;
    va_start(arguments, format);
    text_add(&line, "exec >.output 2>.errors </dev/null; ");
    text_vprintf(&line, format, arguments);
    va_end(arguments);
    int status = run_line(text_string(&line));
    text_free(&line);
    return status;
}

const char *shell_output(void) {
    return file_text(".output");
}

const char *shell_errors(void) {
    return file_text(".errors");
}

void assert_succeeded(int status) {
    if (status != 0) FAIL("a command ended with %d:\n%.3000s", status, shell_errors());
}
