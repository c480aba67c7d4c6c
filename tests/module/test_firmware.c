/* What a kernel brings into a program for a board, as its cross tools see it. */
#include "support/shell.h"
#include "support/testing.h"

static const char *const boards[] = {"cortex-m0", "cortex-m4", "cortex-m55", "rv32", "aarch64"};

static void run_example(const char *board) {
    SHELL_OK("OUT=. \"$PROJECT/examples/bare-metal/run\" %s", board);
}

static void the_example_finds_its_box_on_every_board(void **state) {
    (void)state;
    for (int i = 0; i < LENGTH(boards); i++) {
        run_example(boards[i]);
        assert_contains(shell_output(), "......------------......\n....||............||....\n");
    }
}

/* Without an FPU or a divider, either would show as a call into the compiler's library. */
static void a_tflite_kernel_has_no_float_and_no_division(void **state) {
    (void)state;
    put_file(
        "pool.json",
        "{\"op\": \"average_pool\", \"framework\": \"tflite\", \"input\": [1, 9, 9, 5], \"kernel\": 3, "
        "\"strides\": 1, \"padding\": \"same\", \"dtype\": \"int8\", \"quantization\": {\"input\": {\"scale\": 1}}}");
    SHELL_OK("for spec in pool.json \"$PROJECT/examples/bare-metal/edges.json\"; do \"$CONVGEN\" \"$spec\" --target "
             "scalar -o k.c &&"
             " arm-none-eabi-gcc -mcpu=cortex-m0 -O2 -ffreestanding -nostdinc -isystem \"$(arm-none-eabi-gcc "
             "-print-file-name=include)\""
             " -c k.c && arm-none-eabi-nm -u k.o | awk '$2 !~ /^(__aeabi_lmul|memcpy|memset)$/' || exit; done");
    assert_string_equal(shell_output(), "");
}

static void baked_weights_go_to_the_named_section_once(void **state) {
    (void)state;
    run_example("cortex-m4");
    SHELL_OK("size=$(arm-none-eabi-size -A cortex-m4/edges.elf | awk '$1 == \".weights\" {print $2}') &&"
             " grep \"EDGES_BAKED_BYTES $size \" cortex-m4/edges.h");
}

static void the_wrong_compiler_stops_with_advice(void **state) {
    (void)state;
    static const char *const targets[] = {"neon", "cortex-m4", "cortex-m55"};
    for (int i = 0; i < LENGTH(targets); i++) {
        SHELL_OK("\"$CONVGEN\" \"$PROJECT/examples/stem.json\" --target %s -o k.c", targets[i]);
        assert_int_not_equal(shell("arm-none-eabi-gcc -mcpu=cortex-m0 -ffreestanding -E k.c"), 0);
        assert_contains(shell_errors(), phrase("--target %s", targets[i]).text);
    }
}

static void arm_kernels_compile_with_clang_and_for_later_cores(void **state) {
    (void)state;
    static const char *const builds[][2] = {
        {"cortex-m4", "clang --target=arm-none-eabi -mcpu=cortex-m4"},
        {"cortex-m55", "clang --target=arm-none-eabi -mcpu=cortex-m55 -mfloat-abi=hard"},
        {"neon", "clang --target=aarch64-linux-gnu"},
        {"neon-dotprod", "clang --target=aarch64-linux-gnu"},
        {"neon-dotprod", "aarch64-linux-gnu-gcc -march=armv8.3-a -mbranch-protection=standard"}};
    put_file("dense.json",
             "{\"op\": \"conv\", \"framework\": \"tflite\", \"input\": [1, 8, 8, 8], \"out_channels\": 10, "
             "\"kernel\": 3, \"dtype\": \"int8\", \"output_dtype\": \"int32\"}");
    for (int i = 0; i < LENGTH(builds); i++)
        SHELL_OK("\"$CONVGEN\" dense.json --target %s -o k.c && %s -O2 -Wall -Werror -ffreestanding -c k.c",
                 builds[i][0], builds[i][1]);
}

static void the_host_keeps_its_instructions_after_a_dotprod_kernel(void **state) {
    (void)state;
    put_spec("dense.json", "{'op': 'conv', 'framework': 'tflite', 'input': [1, 8, 8, 64], 'filters': 16, 'kernel': 1, "
                           "'dtype': 'int8', 'output_dtype': 'int32'}");
    put_file("host.c", "#include \"k.c\"\nuint8x16_t host(uint8x16_t a, uint8x16_t b) { return vaeseq_u8(a, b); }\n");
    SHELL_OK("\"$CONVGEN\" dense.json --target neon-dotprod -o k.c && aarch64-linux-gnu-gcc -O2 -march=armv8-a+crypto "
             "-c host.c && aarch64-linux-gnu-objdump -d host.o");
    assert_contains(shell_output(), "sdot");
    assert_contains(shell_output(), "aese");
}

/* It also checks the output. */
static long instructions(const char *options, const char *alignment) {
    SHELL_OK("python3 -B \"$PROJECT/tests/bench/cortex_m.py\" --convgen \"$CONVGEN\" %s --cflags=%s >counts && "
             "awk 'NR > 3 {total += $3} END {print total}' counts",
             options, alignment);
    long count = strtol(shell_output(), NULL, 10);
    assert_true(count > 0);
    return count;
}

static void strict_alignment_costs_few_instructions(void **state) {
    (void)state;
    static const char *const builds[] = {"--cores m4 -m ds_cnn_0[12]", "--cores m4 -m ds_cnn_0[12] --compiler clang",
                                         "--cores m4 --models pool=pool.json", "--cores m55 -m ds_cnn_0[12]",
                                         "--cores m55 --models pool=pool.json --compiler clang"};
    put_spec("pool.json",
             "{'input': [1, 16, 16, 19], 'framework': 'tflite', 'dtype': 'int8', 'quantization': {'input': "
             "{'scale': 1}}, 'layers': [{'op': 'max_pool', 'kernel': 3, 'strides': 2, 'padding': 'same'}]}");
    for (int i = 0; i < LENGTH(builds); i++)
        assert_in_range(instructions(builds[i], "-mno-unaligned-access"), 1,
                        instructions(builds[i], "-munaligned-access") * 11 / 10);
}

static void a_very_long_kernel_takes_scratch_rather_than_code(void **state) {
    (void)state;
    static const char *const types[] = {"", ", \"dtype\": \"int8\", \"output_dtype\": \"int32\""};
    for (int i = 0; i < LENGTH(types); i++) {
        put_file("long.json",
                 phrase("{\"op\": \"conv\", \"framework\": \"tflite\", \"input\": [1, 4000, 4], \"filters\": 1, "
                        "\"kernel\": 1001, \"padding\": \"same\"%s}",
                        types[i])
                     .text);
        SHELL_OK("\"$CONVGEN\" long.json --target cortex-m4 -o k.c && [ $(wc -c <k.c) -lt 2000000 ]");
    }
}

static void neon_inner_loops_do_not_spill(void **state) {
    (void)state;
    SHELL_OK("python3 \"$PROJECT/tests/boards/spills.py\" >&2");
    assert_contains(shell_errors(), " 0 uses of the stack");
}

static void neon_inner_loops_keep_the_modelled_pipelines_busy(void **state) {
    (void)state;
    SHELL_OK("python3 -B \"$PROJECT/tests/boards/pipelines.py\" >&2");
    assert_contains(shell_errors(), "cortex-a55: ");
    assert_contains(shell_errors(), "neoverse-n1: ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_example_finds_its_box_on_every_board),
        cmocka_unit_test(a_tflite_kernel_has_no_float_and_no_division),
        cmocka_unit_test(baked_weights_go_to_the_named_section_once),
        cmocka_unit_test(the_wrong_compiler_stops_with_advice),
        cmocka_unit_test(arm_kernels_compile_with_clang_and_for_later_cores),
        cmocka_unit_test(the_host_keeps_its_instructions_after_a_dotprod_kernel),
        cmocka_unit_test(strict_alignment_costs_few_instructions),
        cmocka_unit_test(a_very_long_kernel_takes_scratch_rather_than_code),
        cmocka_unit_test(neon_inner_loops_do_not_spill),
        cmocka_unit_test(neon_inner_loops_keep_the_modelled_pipelines_busy),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
