#include "tcc_arena.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Blocks lie end to end, each after a header that holds its size. */
enum { HEADER = 16 };

static struct { char *start, *next, *end; } arena;

FILE *private_stdout, *private_stderr;
char **private_environ; /* only for programs that tcc itself runs */

static size_t round_size(size_t size, size_t multiple) {
    return (size + multiple - 1) / multiple * multiple;
}

static size_t page_size(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

static size_t *size_of(void *memory) {
    return (size_t *)((char *)memory - HEADER);
}

bool open_arena(size_t bytes, convgen_error *error) {
    bytes = round_size(bytes, page_size());
    void *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) return OUT_OF_MEMORY(error);
    private_stdout = stdout;
    private_stderr = stderr;
    arena.start = arena.next = start;
    arena.end = arena.start + bytes;
    return true;
}

void *arena_malloc(size_t size) {
    size_t room = (size_t)(arena.end - arena.next);
    if (size > room || round_size(size, HEADER) + HEADER > room) return NULL;
    char *memory = arena.next + HEADER;
    *size_of(memory) = round_size(size, HEADER);
    arena.next = memory + *size_of(memory);
    return memory;
}

void *arena_calloc(size_t count, size_t size) {
    void *memory = size == 0 || count <= SIZE_MAX / size ? arena_malloc(count * size) : NULL;
    return memory ? memset(memory, 0, count * size) : NULL;
}

void *arena_realloc(void *memory, size_t size) {
    if (memory && size <= *size_of(memory)) return memory;
    void *larger = arena_malloc(size);
    return larger && memory ? memcpy(larger, memory, *size_of(memory)) : larger;
}

void arena_free(void *memory) {
    (void)memory;
}

int arena_mprotect(void *start, size_t size, int protection) {
    (void)start;
    (void)size;
    (void)protection;
    return 0;
}

void discard_arena(void) {
    (void)munmap(arena.start, (size_t)(arena.end - arena.start));
    arena.start = arena.next = arena.end = NULL;
}

static char *block_around(const char *address) {
    for (char *block = arena.start + HEADER; block <= arena.next; block += *size_of(block) + HEADER)
        if ((uintptr_t)address - (uintptr_t)block < *size_of(block)) return block;
    return NULL;
}

static void unmap_code(struct module *module) {
    (void)munmap(module->handle, module->size);
}

bool keep_code(struct module *module, convgen_error *error) {
    char *block = block_around(module->whole.address);
    if (!block) return REFUSE(error, "libtcc put the code in memory of its own; build it without SELinux support");
    size_t offset = (size_t)(block - arena.start), page = page_size();
    char *first = arena.start + offset / page * page, *end = arena.start + round_size(offset + *size_of(block), page);
    if (mprotect(first, (size_t)(end - first), PROT_READ | PROT_EXEC) != 0)
        return REFUSE(error, "the system refuses to make memory executable: %s; try the cc compiler", strerror(errno));
    __builtin___clear_cache(first, end);
    if (first > arena.start) (void)munmap(arena.start, (size_t)(first - arena.start));
    if (end < arena.end) (void)munmap(end, (size_t)(arena.end - end));
    arena.start = arena.next = arena.end = NULL;
    module->handle = first;
    module->size = (size_t)(end - first);
    module->release = unmap_code;
    return true;
}
