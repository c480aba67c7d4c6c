#include "support/library.h"

#include "support/shell.h"
#include "support/testing.h"
#include "support/trials.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

static struct phrase next_library(void) {
    static int count;
    return phrase("./kernels%d.so", count++);
}

/* OpenMP's threads outlive the call that made them, and need their code. */
static void *open_library(struct phrase path) {
    void *library = dlopen(path.text, RTLD_NOW | RTLD_NODELETE);
    if (!library) FAIL("%s", dlerror());
    return library;
}

void *load_cuda_library(const struct text *code) {
    struct phrase path = next_library();
    put_file("kernels.cu", text_string(code));
    SHELL_OK("\"$PROJECT/tests/cuda/cc\" -O0 $KERNEL_CFLAGS -shared -fPIC kernels.cu -o %s", path.text);
    return open_library(path);
}

void *load_library(const struct text *code, bool runs_natively, bool openmp) {
    struct phrase path = next_library();
    put_file("kernels.c", text_string(code));

    /* Linked with -ffast-math, the library would make this whole process flush small numbers to zero. */
    const char *compiler = kernel_build.by_clang ? "clang" : "$CC $KERNEL_CFLAGS", *threads = openmp ? "-fopenmp" : "";
    SHELL_OK("%s -std=c99 -pedantic -O1 -Wall -Wextra -Wcast-align -Werror -fPIC %s %s %s -c kernels.c && %s -shared "
             "%s kernels.o -o %s",
             compiler, kernel_build.flags, runs_natively ? "" : "-Wno-psabi -include \"$SIMDE_SHIM\"", threads,
             compiler, threads, path.text);
    return open_library(path);
}

any_function *find_function(void *library, const char *name, const char *suffix) {
    union {
        void *object;
        any_function *function;
    } symbol = {dlsym(library, phrase("%s%s", name, suffix).text)};
    if (!symbol.object) FAIL("%s", dlerror());
    return symbol.function;
}

struct fenced fenced_copy(const void *content, size_t size, bool at_start) {
    if (size == 0) return (struct fenced){0};
    size_t page = (size_t)sysconf(_SC_PAGESIZE), inner = (size + page - 1) / page * page;
    struct fenced fenced = {.mapped = inner + 2 * page};
    int zeros = open("/dev/zero", O_RDWR);
    fenced.mapping = mmap(NULL, fenced.mapped, PROT_NONE, MAP_PRIVATE, zeros, 0);
    (void)close(zeros);
    if (fenced.mapping == MAP_FAILED || mprotect(fenced.mapping + page, inner, PROT_READ | PROT_WRITE) != 0)
        FAIL("cannot map %zu bytes", size);
    memset(fenced.mapping + page, 0xFF, inner);
    fenced.bytes = fenced.mapping + page + (at_start ? 0 : inner - size);
    if (content) memcpy(fenced.bytes, content, size);
    return fenced;
}

void fenced_free(struct fenced *fenced) {
    if (fenced->mapping) (void)munmap(fenced->mapping, fenced->mapped);
    *fenced = (struct fenced){0};
}
