/* Streams: the blocks joined, and the pushes of any length, give what the whole signal gives. */
#include "support/entry.h"
#include "support/shell.h"
#include "support/testing.h"

enum { BLOCKS = 7 };

/* A signal of `lines` lines of frames, each frame of `width` bytes. */
struct signal {
    unsigned char *bytes;
    size_t lines, frames, width;
};

static struct signal signal_of(const struct naive_layer *layer, void *bytes, long channels, long frames,
                               enum type type) {
    return (struct signal){bytes, (size_t)(layer->batch * (layer->channels_last ? 1 : channels)), (size_t)frames,
                           (size_t)((layer->channels_last ? channels : 1) * type_bytes(type))};
}

/* Room for `count` frames of each line, with a copy of those from `first` on that the signal has. */
static unsigned char *cut(const struct signal *signal, size_t first, size_t count) {
    unsigned char *piece = zeroed(signal->lines * count, signal->width);
    for (size_t i = 0; i < signal->lines * count; i++)
        if (first + i % count < signal->frames)
            memcpy(piece + i * signal->width,
                   signal->bytes + (i / count * signal->frames + first + i % count) * signal->width, signal->width);
    return piece;
}

/* Takes the piece. Frames that fall outside the signal are dropped. */
static void paste(const struct signal *signal, long first, size_t count, unsigned char *piece) {
    for (size_t i = 0; i < signal->lines * count; i++) {
        long frame = first + (long)(i % count);
        if (frame >= 0 && frame < (long)signal->frames)
            memcpy(signal->bytes + (i / count * signal->frames + (size_t)frame) * signal->width,
                   piece + i * signal->width, signal->width);
    }
    free(piece);
}

static struct naive_layer causal_layer(long blocks, long block_outputs, struct naive_layer layer) {
    struct naive_axis *axis = &layer.axes[0];
    long span = (axis->kernel - 1) * axis->dilation + 1;
    axis->input = blocks * block_outputs * (layer.op == CONV ? axis->stride : 1);
    axis->before = layer.op == CONV ? span - 1 : 0;
    axis->after = layer.op == CONV ? 0 : span - axis->stride;
    assert_true(size_outputs(&layer, false));
    return layer;
}

static struct naive_layer random_stream(struct dice *dice) {
    struct naive_layer layer = {0};
    while (layer.rank != 1 || layer.op > CONV_TRANSPOSE || layer.inputs * layer.outputs > 2000)
        layer = random_layer(dice, 100000);
    layer.fill = ZEROS;
    if (roll(dice, 0, 1)) quantise(&layer, dice);
    return layer;
}

struct session {
    struct entry entry;
    struct signal input, output;
    void *state, *scratch;
};

static void compile_stream(struct session *session, const struct naive_layer *block) {
    struct text spec = spec_for(block, NULL, NULL);
    spec.length--;
    text_add(&spec, ", 'stream': true}");
    char *json = double_quoted(text_string(&spec));
    convgen_error error;
    convgen_layer *layer = convgen_layer_parse(json, &error);
    convgen_kernel *kernel = session->entry.kernel = layer ? convgen_compile(layer, NULL, &error) : NULL;
    if (!kernel) FAIL("%s\n%s", json, error.message);
    convgen_set_weights(kernel, session->entry.weights.start, session->entry.bias.start);
    session->state = memset(zeroed(convgen_state_bytes(kernel), 1), 0x55, convgen_state_bytes(kernel));
    session->scratch = zeroed(convgen_scratch_bytes(kernel), 1);
    convgen_layer_free(layer);
    text_free(&spec);
    free(json);
}

static void run_blocks(const struct session *session) {
    size_t in = session->input.frames / BLOCKS, out = session->output.frames / BLOCKS;
    convgen_reset(session->entry.kernel, session->state);
    for (size_t i = 0; i < BLOCKS; i++) {
        void *input = cut(&session->input, i * in, in), *output = cut(&session->output, session->output.frames, out);
        convgen_run_many(session->entry.kernel, (const void *const *)&input, &output, session->state, session->scratch);
        paste(&session->output, (long)(i * out), out, output);
        free(input);
    }
}

static void run_pushes(const struct session *session, struct dice *dice) {
    const struct signal *in = &session->input, *out = &session->output;
    size_t latency = convgen_latency(session->entry.kernel), pushed = 0, written = 0;
    memset(out->bytes, 0, out->lines * out->frames * out->width);
    convgen_reset(session->entry.kernel, session->state);
    while (written < out->frames + latency) {
        size_t count = (size_t)roll(dice, 0, (long)in->frames / 3),
               due = (pushed + count) * out->frames / in->frames - written;
        void *input = cut(in, pushed, count), *output = cut(out, out->frames, due);
        assert_int_equal(convgen_push(session->entry.kernel, input, output, session->state, session->scratch, count),
                         due);
        paste(out, (long)written - (long)latency, due, output);
        pushed += count;
        written += due;
        free(input);
    }
}

static void blocks_and_pushes_give_the_whole_signal(void **state) {
    (void)state;
    struct dice dice = seeded_dice(31);
    for (int i = 0; i < (HAS_LIBTCC ? 200 : 10); i++) {
        struct naive_layer layer = random_stream(&dice);
        long length = roll(&dice, 1, 12);
        struct naive_layer block = causal_layer(1, length, layer);
        struct trial whole = {.layer = causal_layer(BLOCKS, length, layer)};
        struct session session = {.entry = make_entry(&whole, 0, &dice)};
        enum type type = layer.integers.input ? TYPE_INT8 : TYPE_FLOAT32;
        session.entry.transformed = true;
        session.input = signal_of(&layer, session.entry.input.start, layer.inputs, whole.layer.axes[0].input, type);
        session.output = signal_of(&layer, zeroed(session.entry.output_bytes, 1), layer.outputs,
                                   whole.layer.axes[0].output, session.entry.output_type);
        compile_stream(&session, &block);
        run_blocks(&session);
        compare_output(&session.entry, session.output.bytes, "in blocks");
        run_pushes(&session, &dice);
        compare_output(&session.entry, session.output.bytes, "pushed");
        free(session.output.bytes);
        free(session.state);
        free(session.scratch);
        free_entry(&session.entry);
    }
}

/* y[t] = 100 x[t - 2] + 10 x[t - 1] + x[t], on 1, 2, 3... */
static void written_c_streams_whole_in_parts_and_by_pushes(void **state) {
    (void)state;
    put_file("fir.json", "{\"op\": \"conv\", \"input\": [1, 1, 3], \"weights\": [[[100, 10, 1]]], \"padding\": "
                         "\"causal\", \"stream\": true}");
    put_file("main.c", "#include \"fir.h\"\n#include <stdio.h>\n#include <stdlib.h>\n"
                       "int main(void) {\n"
                       "    void *state = malloc(FIR_STATE_BYTES), *scratch = malloc(FIR_SCRATCH_BYTES);\n"
                       "    float x[9] = {1, 2, 3, 4, 5, 6, 7, 8, 9}, y[14];\n"
                       "    fir_reset(state);\n"
                       "    fir(x, y, state, scratch);\n"
                       "    for (int part = 0; part < 2; part++) fir_part(x + 3, y + 3, state, scratch, part, 2);\n"
                       "    fir_advance(x + 3, state, scratch);\n"
                       "    fir(x + 6, y + 6, state, scratch);\n"
                       "    fir_reset(state);\n"
                       "    size_t count = fir_push(x, y + 9, state, scratch, 1);\n"
                       "    count += fir_push(x + 1, y + 10, state, scratch, 4);\n"
                       "    for (int i = 0; i < 14; i++) printf(\"%g \", y[i]);\n"
                       "    printf(\"%d %d\", (int)count, FIR_LATENCY);\n"
                       "    free(state), free(scratch);\n"
                       "}\n");
    for (int threads = 1; threads <= 2; threads++) {
        SHELL_OK("\"$CONVGEN\" fir.json -o fir.c --threads %d && $CC -std=c99 -pedantic -Wall -Wextra -Werror "
                 "$KERNEL_CFLAGS main.c fir.c && ./a.out",
                 threads);
        assert_string_equal(shell_output(), "1 12 123 234 345 456 567 678 789 0 0 1 12 123 5 2");
    }
}

static void what_cannot_stream_is_refused(void **state) {
    (void)state;
#define STREAM "{'stream': true, 'kernel': 3, "
    assert_refused(STREAM "'op': 'conv', 'filters': 1, 'input': [1, 1, 8], 'padding': 'same'}",
                   "\"padding\": \"causal\"");
    assert_refused(STREAM "'op': 'conv_transpose', 'filters': 1, 'input': [1, 1, 8]}", "causal");
    assert_refused(STREAM "'op': 'conv', 'filters': 1, 'input': [1, 1, 8, 8], 'padding': 'causal'}",
                   "needs a 1-D layer");
    assert_refused(STREAM "'op': 'conv', 'filters': 1, 'input': [1, 1, 9], 'padding': 'causal', 'strides': 2}",
                   "not a multiple of the stride");
    assert_refused(STREAM
                   "'op': 'conv', 'filters': 1, 'input': [1, 1, 8], 'padding': 'causal', 'padding_mode': 'reflect'}",
                   "must be zeros");
    assert_refused(STREAM "'op': 'max_pool', 'input': [1, 1, 8], 'padding': 'causal'}", "applies to convolutions");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(blocks_and_pushes_give_the_whole_signal),
                                       cmocka_unit_test(written_c_streams_whole_in_parts_and_by_pushes),
                                       cmocka_unit_test(what_cannot_stream_is_refused)};
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
