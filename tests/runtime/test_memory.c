/* What the libtcc back end does to its host's memory. The linker sends the library's requests through the functions
 * below, any of which can be made to fail. */
#include "support/testing.h"

#include <convgen.h>
#include <errno.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/mman.h>

static long requests_until_failure = -1;
static bool refuses_mprotect, saw_writable_code;

static bool fails(void) {
    if (requests_until_failure-- != 0) return false;
    errno = ENOMEM;
    return true;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker decides these names. */
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);
void *__real_mmap64(void *at, size_t size, int protection, int flags, int file, off_t offset);
int __real_mprotect(void *at, size_t size, int protection);

void *__wrap_malloc(size_t size) {
    return fails() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size) {
    return fails() ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *memory, size_t size) {
    return fails() ? NULL : __real_realloc(memory, size);
}

void *__wrap_mmap64(void *at, size_t size, int protection, int flags, int file, off_t offset) {
    saw_writable_code |= (protection & PROT_WRITE) && (protection & PROT_EXEC);
    return fails() ? MAP_FAILED : __real_mmap64(at, size, protection, flags, file, offset);
}

int __wrap_mprotect(void *at, size_t size, int protection) {
    saw_writable_code |= (protection & PROT_WRITE) && (protection & PROT_EXEC);
    errno = EACCES;
    return refuses_mprotect ? -1 : __real_mprotect(at, size, protection);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static const char spec[] =
    "{\"op\": \"conv\", \"input\": [1, 1, 30, 30], \"weights\": [[[[1, 2], [3, 4]]]], \"bias\": [1],"
    " \"padding\": 1, \"activation\": \"relu6\"}";

static convgen_kernel *compiled(convgen_error *error) {
    convgen_layer *layer = convgen_layer_parse(spec, error);
    convgen_kernel *kernel = layer ? convgen_compile(layer, NULL, error) : NULL;
    convgen_layer_free(layer);
    return kernel;
}

struct mappings {
    long count, writable_code;
    unsigned long bytes;
};

static struct mappings mappings(void) {
    struct mappings found = {0};
    FILE *file = fopen("/proc/self/maps", "r");
    if (!file) FAIL("%s", "cannot read /proc/self/maps");
    char line[4400];
    while (fgets(line, sizeof line, file)) {
        char *rest = NULL;
        unsigned long start = strtoul(line, &rest, 16);
        found.bytes += strtoul(rest + 1, &rest, 16) - start;
        found.writable_code += rest[2] == 'w' && rest[3] == 'x';
        found.count++;
    }
    (void)fclose(file);
    return found;
}

static void no_page_is_ever_writable_and_executable(void **state) {
    (void)state;
    convgen_kernel *kernel = compiled(NULL);
    assert_non_null(kernel);
    assert_int_equal(mappings().writable_code, 0);
    assert_false(saw_writable_code);
    convgen_kernel_free(kernel);
}

static void compile_rounds(int rounds) {
    for (int i = 0; i < rounds; i++) {
        convgen_kernel *kernel = compiled(NULL);
        assert_non_null(kernel);
        convgen_kernel_free(kernel);
    }
}

static void ten_thousand_rounds_leave_memory_flat(void **state) {
    (void)state;
    if (IS_SANITISED) skip(); /* a sanitiser holds freed memory back, and finds leaks itself */
    compile_rounds(100);
    struct mappings before = mappings();
    compile_rounds(10000);
    struct mappings after = mappings();
    assert_int_equal(after.count, before.count);
    assert_in_range(after.bytes, 1, before.bytes + (128 << 10)); /* 13 bytes a round */
}

static void every_failed_allocation_is_an_error(void **state) {
    (void)state;
    long failures = 0;
    for (bool reached = true; reached; failures++) {
        convgen_error error = {""};
        requests_until_failure = failures;
        convgen_kernel *kernel = compiled(&error);
        reached = requests_until_failure < 0;
        requests_until_failure = -1;
        assert_int_equal(kernel == NULL, reached);
        if (reached) assert_contains(error.message, "out of memory");
        convgen_kernel_free(kernel);
    }
    assert_in_range(failures, 20, 100000);
}

/* jansson reports some of its failures as faults of the text, and can do without some of its memory. */
static void failed_allocations_in_the_json_reader_are_survived(void **state) {
    (void)state;
    json_set_alloc_funcs(__wrap_malloc, free);
    long failures = 0;
    for (bool reached = true; reached; failures++) {
        convgen_error error = {""};
        requests_until_failure = failures;
        convgen_layer *layer = convgen_layer_parse(spec, &error);
        reached = requests_until_failure < 0;
        requests_until_failure = -1;
        assert_true(layer ? convgen_layer_bytes(layer, CONVGEN_OUTPUT) == sizeof(float[31][31])
                          : error.message[0] != '\0');
        convgen_layer_free(layer);
    }
    assert_in_range(failures, 30, 100000);
}

static void a_refused_mprotect_is_an_error(void **state) {
    (void)state;
    convgen_error error;
    refuses_mprotect = true;
    convgen_kernel *kernel = compiled(&error);
    refuses_mprotect = false;
    assert_null(kernel);
    assert_contains(error.message, "refuses to make memory executable: Permission denied");
    compile_rounds(1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_page_is_ever_writable_and_executable),
        cmocka_unit_test(ten_thousand_rounds_leave_memory_flat),
        cmocka_unit_test(every_failed_allocation_is_an_error),
        cmocka_unit_test(a_refused_mprotect_is_an_error),
        cmocka_unit_test(failed_allocations_in_the_json_reader_are_survived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
