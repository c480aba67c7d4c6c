/* Trials on emulated boards. One program holds all the kernels, and passes their tensors through two files. */
#include "support/entry.h"
#include "support/shell.h"
#include "support/testing.h"

#include "base/file.h"

const char *board_name;

static void add_to_table(struct text *table, const struct entry *entry) {
    const char *name = entry->name.text;
    text_printf(table, "{(any *)%s, (any *)%s_part, (any *)%s, %zu, %zu, %zu, %zu, %zu, %zu},\n", name, name,
                entry->packed_bytes ? phrase("%s_pack", name).text : "0", entry->input.count,
                entry->packed_bytes ? entry->weights.count : 0, entry->packed_bytes ? entry->bias.count : 0,
                entry->output_bytes, entry->packed_bytes, entry->scratch_bytes);
}

static void add_tensors(struct text *tensors, const struct entry *entry) {
    text_add_bytes(tensors, entry->input.start, entry->input.count);
    if (entry->packed_bytes) text_add_bytes(tensors, entry->weights.start, entry->weights.count);
    if (entry->packed_bytes && entry->bias.count) text_add_bytes(tensors, entry->bias.start, entry->bias.count);
}

/* A Cortex-M board has 4 MiB of RAM, and as much flash for all the kernels. */
static bool fits_board(const struct entry *entry) {
    size_t bytes =
        entry->input.count + entry->weights.count + entry->output_bytes + entry->packed_bytes + entry->scratch_bytes;
    return !strstr(board_name, "cortex") || bytes < (size_t)3800 << 10;
}

static void check_outputs(const struct entry *entries, int count) {
    struct text outputs = {0};
    convgen_error error;
    if (!read_file("outputs.bin", MAX_MODEL_BYTES, &outputs, &error)) FAIL("%s", error.message);
    size_t at = 0;
    for (int i = 0; i < 2 * count; i++) {
        const struct entry *entry = &entries[i / 2];
        if (at + entry->output_bytes > outputs.length)
            FAIL("%.600s\n%s: %s", text_string(&entry->spec), entry->choice.text, shell_output());
        void *output = memcpy(zeroed(entry->output_bytes, 1), outputs.bytes + at, entry->output_bytes);
        compare_output(entry, output, i % 2 ? "in parts" : "whole");
        free(output);
        at += entry->output_bytes;
    }
    text_free(&outputs);
}

void build_for_board(const char *code, const char *host) {
    const char *board = "\"$PROJECT/examples/bare-metal/board\"";
    const char *flags = "-O2 -Wall -Wextra -Wcast-align -Werror -I. -I\"$PROJECT/tests/boards\"";
    const char *maxima = kernel_build.has_fast_math ? "\"$PROJECT/tests/boards/maxima.c\"" : "";
    SHELL_OK("%s %s %s -std=c99 %s %s %s -o kernels.o && %s %s cc %s \"$PROJECT/tests/boards/%s\" %s kernels.o "
             "%s -o kernels.elf",
             board, board_name, kernel_build.by_clang ? "clang" : "gcc", flags, kernel_build.flags, code, board,
             board_name, flags, host, maxima, strcmp(board_name, "wasm") == 0 ? "" : "-Wl,-z,noexecstack");
}

void run_board_trials(const struct trial *trials, int count, const struct isa *target, struct dice *dice) {
    struct entry *entries = zeroed((size_t)count, sizeof *entries);
    struct text code = {0}, table = {0}, tensors = {0};
    int fitting = 0;
    for (int i = 0; i < count; i++) {
        struct entry entry = make_entry(&trials[i], i, dice);
        generate_entry(&entry, target, dice, &code);
        if (!fits_board(&entry)) {
            print_message("trial %d does not fit the board\n", i);
            free_entry(&entry);
            continue;
        }
        add_to_table(&table, &entry);
        add_tensors(&tensors, &entry);
        entries[fitting++] = entry;
    }
    text_printf(&code, "#include \"kernels.h\"\nconst struct kernel kernels[] = {\n%s{0}};\n", text_string(&table));
    put_file("kernels.c", text_string(&code));
    put_bytes("tensors.bin", tensors.bytes, tensors.length);
    build_for_board("kernels.c", "main.c");
    int status = shell("timeout 300 \"$PROJECT/examples/bare-metal/board\" %s run kernels.elf 2>&1", board_name);
    check_outputs(entries, fitting);
    assert_succeeded(status);
    for (int i = 0; i < fitting; i++) free_entry(&entries[i]);
    text_free(&code);
    text_free(&table);
    text_free(&tensors);
    free(entries);
}
