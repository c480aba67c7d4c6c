/* Prints a hash of all that is generated for many layers, and for the specs and models that the arguments name. A
 * change that should leave the output alone must leave these lines alone. With $KEEP, the files go to that folder. */
#include "base/file.h"
#include "base/string_set.h"
#include "handles.h"
#include "support/entry.h"
#include "support/testing.h"

#include <inttypes.h>
#include <stdio.h>

static void print_hash(const char *label, const char *extension, const struct text *text) {
    const char *folder = getenv("KEEP");
    if (text->length == 0) return;
    printf("%016" PRIx64 " %s%s\n", hash_bytes(text->bytes, text->length), label, extension);
    if (!folder) return;
    struct text path = {0};
    text_printf(&path, "%s/%s%s", folder, label, extension);
    FILE *file = fopen(text_string(&path), "wb");
    if (!file || !write_and_close(file, text)) FAIL("cannot write %s", text_string(&path));
    text_free(&path);
}

/* It takes the source. */
static void print_hashes(struct phrase label, struct source source) {
    print_hash(label.text, ".c", &source.code);
    print_hash(label.text, ".h", &source.header);
    print_hash(label.text, ".weights", &source.weights);
    source_free(&source);
}

static const struct kind {
    const char *name;
    int count;
    long most_multiply_adds;
    struct trial trial;
    bool for_tcc;
} kinds[] = {
    {"planned", 40, 20000000, {.threads = 1}, false},
    {"baked", 10, 200000, {.baked = true}, false},
    {"forced", 60, 1000000, {.any_schedule = true}, false},
    {"winograd", 20, 1000000, {.any_schedule = true, .prefers_patches = true}, false},
    {"threads", 10, 1000000, {.any_schedule = true, .threads = 3}, false},
    {"unrolled", 10, 3000, {.full_unroll = true, .baked = true}, false},
    {"small", 10, 1000000, {.optimizes_size = true}, false},
    {"tcc", 40, 1000000, {.any_schedule = true}, true},
};

/* Each layer has a seed of its own, so that one which draws another schedule leaves the rest as they were. */
static void hash_layers(const struct kind *kind, const struct isa *target, bool integers) {
    for (int i = 0; i < kind->count; i++) {
        struct dice dice = seeded_dice(1000 * (uint64_t)(kind - kinds) + (uint64_t)i);
        struct trial trial = kind->trial;
        trial.layer = random_layer(&dice, kind->most_multiply_adds);
        if (integers) quantise(&trial.layer, &dice);
        struct entry entry = make_entry(&trial, 0, &dice);
        print_hashes(
            phrase("%s-%s%d-%s", kind->name, integers ? "integer" : "float", i, target->name),
            write_entry(&entry, kind->for_tcc ? through_tcc(machine_for(target)) : machine_for(target), &dice));
        free_entry(&entry);
    }
}

/* A refusal is hashed too. */
static void hash_source(const char *name, const char *way, const convgen_layer *layer, struct options options) {
    struct source source;
    convgen_error error;
    if (!write_source(layer, &options, &source, &error)) text_add(&source.code, error.message);
    print_hashes(phrase("%.100s-%s-%s", name, way, options.machine.isa->name), source);
}

static void hash_for_tcc(const char *name, const convgen_layer *layer, struct options options) {
    options.machine = through_tcc(options.machine);
    if (is_network(layer)) options.host_name = "hosted";
    hash_source(name, "tcc", layer, options);
}

/* Large networks keep their weights in a file, since printing them takes long and shows no more. */
static void hash_spec(const char *name, const struct text *text, const char *origin) {
    enum { MOST_BAKED_BYTES = 100000 };
    convgen_error error;
    convgen_layer *layer = layer_from_text(text, origin, NULL, &error);
    if (!layer) printf("refused %s\n", name);
    for (int i = 0; layer && i < TARGET_COUNT; i++) {
        struct options options = default_options(all_targets[i]);
        options.separates_weights = is_network(layer) && text->length > MOST_BAKED_BYTES;
        hash_source(name, "written", layer, options);
        options.separates_weights = is_network(layer);
        if (all_targets[i]->print_machine_code || all_targets[i] == &portable_isa) hash_for_tcc(name, layer, options);
        options.threads = 2;
        options.optimizes_size = all_targets[i]->usual_cpu->is_small;
        hash_source(name, "threads", layer, options);
    }
    convgen_layer_free(layer);
}

static void hash_streams(void) {
    static const char *const specs[] = {
        "{'op': 'conv', 'input': [1, 24, 64], 'filters': 32, 'kernel': 5, 'dilation': 2, 'padding': 'causal', "
        "'stream': true}",
        "{'op': 'conv', 'framework': 'tflite', 'input': [1, 12, 8], 'filters': 8, 'kernel': 3, 'stride': 2, 'padding': "
        "'causal', 'stream': true, 'dtype': 'int8', 'output_dtype': 'int32'}",
        "{'input': [1, 1, 16], 'stream': true, 'layers': [{'op': 'conv', 'weights': [[[1, 2, 3]]], "
        "'padding': 'causal'}, {'op': 'conv', 'weights': [[[4, 5]]], 'padding': 'causal', 'activation': 'tanh'}, "
        "{'op': 'mul', 'value': 2}]}",
    };
    for (int i = 0; i < LENGTH(specs); i++) {
        char *json = double_quoted(specs[i]);
        hash_spec(phrase("stream%d", i).text, &(struct text){.bytes = json, .length = strlen(json)}, "spec.json");
        free(json);
    }
}

/* The models that the tests save have no extension. A TFLite file shows by its mark, and any other is taken for ONNX.
 */
static void hash_file(const char *path) {
    struct text text = {0};
    convgen_error error;
    if (!read_file(path, MAX_MODEL_BYTES, &text, &error)) FAIL("%s: %s", path, error.message);
    hash_spec(base_name(path), &text, strchr(base_name(path), '.') ? path : "model.onnx");
    text_free(&text);
}

int main(int argc, char **argv) {
    for (int i = 0; i < LENGTH(kinds) * TARGET_COUNT * 2; i++)
        hash_layers(&kinds[i / 2 / TARGET_COUNT], all_targets[i / 2 % TARGET_COUNT], i % 2);
    hash_streams();
    for (int i = 1; i < argc; i++) hash_file(argv[i]);
    return 0;
}
