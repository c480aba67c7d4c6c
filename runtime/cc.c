/* The cc back end: the system's compiler makes a shared object in a private folder, and dlopen loads it. */
#include "base/file.h"
#include "module.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

enum { MAX_COMPILER_WORDS = 64, OWN_WORDS = 7 };

enum file { FILE_SOURCE, FILE_LIBRARY, FILE_LOG, FILE_COUNT };

struct workshop {
    struct text folder, paths[FILE_COUNT];
    bool exists;
};

static bool open_workshop(struct workshop *workshop, convgen_error *error) {
    static const char *const names[FILE_COUNT] = {"kernel.c", "kernel.so", "log"};
    const char *parent = getenv("TMPDIR");
    if (!parent || !*parent) parent = "/tmp";
    text_printf(&workshop->folder, "%s%s/convgen-XXXXXX", *parent == '/' ? "" : "./", parent);
    if (workshop->folder.failed) return OUT_OF_MEMORY(error);
    workshop->exists = mkdtemp(workshop->folder.bytes) != NULL;
    if (!workshop->exists) return REFUSE(error, "cannot make a folder in %s: %s", parent, strerror(errno));
    for (enum file file = 0; file < FILE_COUNT; file++) {
        text_printf(&workshop->paths[file], "%s/%s", workshop->folder.bytes, names[file]);
        if (workshop->paths[file].failed) return OUT_OF_MEMORY(error);
    }
    return true;
}

/* $CC may hold flags that make files of their own, so everything in the folder goes. */
static void close_workshop(struct workshop *workshop) {
    DIR *folder = workshop->exists ? opendir(workshop->folder.bytes) : NULL;
    for (struct dirent *entry = folder ? readdir(folder) : NULL; entry; entry = readdir(folder))
        (void)unlinkat(dirfd(folder), entry->d_name, 0);
    if (folder) (void)closedir(folder);
    for (enum file file = 0; file < FILE_COUNT; file++) {
        if (!folder && workshop->paths[file].bytes) (void)unlink(workshop->paths[file].bytes);
        text_free(&workshop->paths[file]);
    }
    if (workshop->exists) (void)rmdir(workshop->folder.bytes);
    text_free(&workshop->folder);
}

static bool write_code(const char *path, const struct text *code, convgen_error *error) {
    FILE *file = fopen(path, "wb");
    return (file && write_and_close(file, code)) || REFUSE(error, "cannot write %s: %s", path, strerror(errno));
}

/* Returns an errno value. The compiler reads nothing, and what it prints goes to the log. */
static int start_compiler(char *const *words, const char *log, pid_t *child) {
    posix_spawn_file_actions_t actions;
    int fault = posix_spawn_file_actions_init(&actions);
    if (fault) return fault;
    fault = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!fault) fault = posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log, O_WRONLY | O_CREAT, 0600);
    if (!fault) fault = posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    if (!fault) fault = posix_spawnp(child, words[0], &actions, NULL, words, environ);
    (void)posix_spawn_file_actions_destroy(&actions);
    return fault;
}

static bool run_compiler(char *const *words, const char *log, convgen_error *error) {
    pid_t child = 0;
    int status = 0, fault = start_compiler(words, log, &child);
    if (fault) return REFUSE(error, "cannot run the compiler \"%s\": %s; name one in CC", words[0], strerror(fault));

    /* A host that ignores SIGCHLD leaves no status, and then dlopen tells whether it worked. */
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
    if (status == 0) return true;
    struct text output = {0};
    (void)read_file(log, MAX_JSON_BYTES, &output, error);
    error_set(error, "the compiler \"%s\" failed%s%.700s", words[0], output.length ? ":\n" : "", text_string(&output));
    text_free(&output);
    return false;
}

/* $CC is split at blanks, and no shell sees it. */
static bool compile(const struct workshop *workshop, bool needs_vectoriser, convgen_error *error) {
    const char *given = getenv("CC");
    struct text command = {0};
    text_add(&command, given && given[strspn(given, " \t")] ? given : "cc");
    if (command.failed) return OUT_OF_MEMORY(error);
    char *words[MAX_COMPILER_WORDS + OWN_WORDS] = {0}, *rest = NULL, *word = strtok_r(command.bytes, " \t", &rest);
    int count = 0;
    for (; word && count < MAX_COMPILER_WORDS; word = strtok_r(NULL, " \t", &rest)) words[count++] = word;
    char *const own[OWN_WORDS] = {
        needs_vectoriser ? "-O3" : "-O2",    "-shared", "-fPIC", workshop->paths[FILE_SOURCE].bytes, "-o",
        workshop->paths[FILE_LIBRARY].bytes, NULL};
    memcpy(&words[count], own, sizeof own);
    bool ok = word ? REFUSE(error, "CC has more than %d words", MAX_COMPILER_WORDS)
                   : run_compiler(words, workshop->paths[FILE_LOG].bytes, error);
    text_free(&command);
    return ok;
}

static void close_library(struct module *module) {
    (void)dlclose(module->handle);
}

static bool open_library(const char *path, struct module *module, convgen_error *error) {
    module->handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!module->handle) return REFUSE(error, "cannot load the compiled kernel: %s", dlerror());
    module->release = close_library;
    return find_entries(module, dlsym, module->handle) ||
           REFUSE(error, "the compiled kernel exports no functions; check the flags in CC");
}

bool compile_with_cc(const struct text *code, bool needs_vectoriser, struct module *module, convgen_error *error) {
    struct workshop workshop = {0};
    bool ok = open_workshop(&workshop, error) && write_code(workshop.paths[FILE_SOURCE].bytes, code, error) &&
              compile(&workshop, needs_vectoriser, error) &&
              open_library(workshop.paths[FILE_LIBRARY].bytes, module, error);
    close_workshop(&workshop);
    return ok;
}
