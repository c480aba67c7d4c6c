/* The library, through its public header. */
#include "support/shell.h"
#include "support/testing.h"

#include <convgen.h>
#include <pthread.h>
#include <unistd.h>

enum { PIXELS = 2000 };

/* output[i] = weights[0] * input[i] + weights[1] * input[i + 1] + bias */
static const char spec[] =
    "{\"op\": \"conv\", \"input\": [1, 1, 2000], \"filters\": 1, \"kernel\": 2, \"padding\": \"same\"}";

static convgen_kernel *compiled(const char *json, const convgen_options *options, convgen_error *error) {
    convgen_layer *layer = convgen_layer_parse(json, error);
    convgen_kernel *kernel = layer ? convgen_compile(layer, options, error) : NULL;
    convgen_layer_free(layer);
    return kernel;
}

static bool computes(const convgen_kernel *kernel, const float weights[2], float bias) {
    float input[PIXELS], output[PIXELS];
    for (int i = 0; i < PIXELS; i++) input[i] = (float)i;
    void *scratch = malloc(convgen_scratch_bytes(kernel) + 1);
    convgen_run_many(kernel, (const void *[]){input}, (void *[]){output}, NULL, scratch);
    free(scratch);
    for (int i = 0; i < PIXELS; i++)
        if (output[i] != weights[0] * input[i] + (i + 1 < PIXELS ? weights[1] * input[i + 1] : 0) + bias) return false;
    return true;
}

static void a_layer_tells_its_shapes_pads_and_warnings(void **state) {
    (void)state;
    convgen_layer *layer = convgen_layer_parse("{\"op\": \"conv\", \"input\": [1, 3, 6, 8], \"filters\": 5, "
                                               "\"kernel\": [3, 1], \"strides\": [2, 4], \"padding\": \"same\"}",
                                               NULL);
    int64_t sizes[CONVGEN_MAX_RANK], before[3], after[3];
    assert_int_equal(convgen_layer_shape(layer, CONVGEN_OUTPUT, sizes), 4);
    assert_memory_equal(sizes, ((int64_t[]){1, 5, 3, 2}), 4 * sizeof sizes[0]);
    assert_int_equal(convgen_layer_bytes(layer, CONVGEN_WEIGHTS), 5 * 3 * 3 * 4);
    assert_int_equal(convgen_layer_bytes(layer, CONVGEN_BIAS), 5 * 4);
    assert_int_equal(convgen_layer_pads(layer, before, after), 2);
    assert_true(before[0] == 0 && after[0] == 1 && before[1] == 0 && after[1] == 0);
    assert_contains(convgen_layer_warning(layer, 0), "ONNX Runtime");
    assert_null(convgen_layer_warning(layer, 1));
    convgen_layer_free(layer);
}

static void a_layer_s_source_is_the_command_s(void **state) {
    (void)state;
    put_file("spec.json", spec);
    SHELL_OK("\"$CONVGEN\" spec.json -o blur.c --target avx2");
    convgen_options options = {.target = "avx2", .name = "blur"};
    convgen_layer *layer = convgen_layer_load("spec.json", NULL);
    char *source = convgen_layer_source(layer, &options, NULL), *header = convgen_layer_header(layer, &options, NULL);
    assert_string_equal(source, file_text("blur.c"));
    assert_string_equal(header, file_text("blur.h"));
    free(source);
    free(header);
    convgen_layer_free(layer);
}

static void weights_are_copied_and_can_be_replaced(void **state) {
    (void)state;
    convgen_kernel *kernel = compiled(spec, NULL, NULL);
    float weights[] = {2, 3}, bias = 5;
    assert_true(computes(kernel, (float[]){0, 0}, 0));
    assert_int_equal(convgen_set_weights(kernel, weights, &bias), 0);
    weights[0] = -1;
    assert_int_equal(convgen_set_weights(kernel, NULL, NULL), -1);
    assert_true(computes(kernel, (float[]){2, 3}, 5));
    assert_int_equal(convgen_set_weights(kernel, weights, NULL), 0);
    assert_true(computes(kernel, weights, 0));
    convgen_kernel_free(kernel);
}

static void bad_requests_return_errors(void **state) {
    (void)state;
    convgen_error error;
    assert_null(compiled("{\"op\": \"cnov\"}", NULL, &error));
    assert_contains(error.message, "spec: op: unknown value");
    assert_null(compiled(NULL, NULL, NULL));
    assert_null(convgen_compile(NULL, NULL, &error));
    assert_null(convgen_layer_load("absent.json", &error));
    assert_contains(error.message, "absent.json: cannot open");
    assert_null(compiled(spec, &(convgen_options){.target = "vax"}, &error));
    assert_contains(error.message, "unknown target");
    assert_null(compiled(spec, &(convgen_options){.reserved = {[3] = &error}}, &error));
    assert_contains(error.message, "zero the options");
    assert_null(compiled(spec, &(convgen_options){.name = "a;b"}, &error));
    assert_contains(error.message, "not a C identifier");
}

static void the_cc_back_end_uses_no_shell_and_leaves_nothing(void **state) {
    (void)state;
    convgen_options options = {.compiler = CONVGEN_COMPILER_CC};
    convgen_error error;
    struct phrase compiler = phrase("%s", getenv("CC"));
    SHELL_OK("mkdir 'a $folder'");
    assert_int_equal(setenv("TMPDIR", "a $folder", 1), 0);
    convgen_kernel *kernel = compiled(spec, &options, &error);
    if (!kernel) FAIL("%s", error.message);
    assert_int_equal(convgen_kernel_compiler(kernel), CONVGEN_COMPILER_CC);
    assert_int_equal(convgen_set_weights(kernel, (float[]){2, 3}, NULL), 0);
    assert_true(computes(kernel, (float[]){2, 3}, 0));
    convgen_kernel_free(kernel);

    static const char *const broken[][2] = {{"absent-cc", "cannot run the compiler \"absent-cc\""},
                                            {"cc ;touch x", ";touch"}};
    for (int i = 0; i < LENGTH(broken); i++) {
        assert_int_equal(setenv("CC", broken[i][0], 1), 0);
        assert_null(compiled(spec, &options, &error));
        assert_contains(error.message, broken[i][1]);
    }
    assert_int_equal(setenv("CC", compiler.text, 1) || unsetenv("TMPDIR") || rmdir("a $folder"), 0);
    assert_false(file_exists("x"));
}

struct worker {
    pthread_t thread;
    const convgen_layer *layer;
    const convgen_kernel *shared;
    float weights[2];
    bool right;
};

static void *work(void *context) {
    struct worker *worker = context;
    worker->right = true;
    for (int round = 0; round < (HAS_LIBTCC ? 20 : 1) && worker->right; round++) {
        convgen_kernel *own = round % 2 ? compiled(spec, NULL, NULL) : convgen_compile(worker->layer, NULL, NULL);
        worker->right = own && convgen_set_weights(own, worker->weights, NULL) == 0 &&
                        computes(own, worker->weights, 0) && computes(worker->shared, (float[]){1, 1}, 0);
        convgen_kernel_free(own);
    }
    return NULL;
}

static void eight_threads_compile_and_run_at_once(void **state) {
    (void)state;
    convgen_layer *layer = convgen_layer_parse(spec, NULL);
    convgen_kernel *shared = convgen_compile(layer, NULL, NULL);
    assert_int_equal(convgen_set_weights(shared, (float[]){1, 1}, NULL), 0);
    struct worker workers[8];
    for (int i = 0; i < LENGTH(workers); i++) {
        workers[i] = (struct worker){.layer = layer, .shared = shared, .weights = {(float)i, 2}};
        assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < LENGTH(workers); i++) assert_int_equal(pthread_join(workers[i].thread, NULL), 0);
    for (int i = 0; i < LENGTH(workers); i++) assert_true(workers[i].right);
    convgen_kernel_free(shared);
    convgen_layer_free(layer);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_layer_tells_its_shapes_pads_and_warnings),
        cmocka_unit_test(a_layer_s_source_is_the_command_s),
        cmocka_unit_test(weights_are_copied_and_can_be_replaced),
        cmocka_unit_test(bad_requests_return_errors),
        cmocka_unit_test(the_cc_back_end_uses_no_shell_and_leaves_nothing),
        cmocka_unit_test(eight_threads_compile_and_run_at_once),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
