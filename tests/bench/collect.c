/* Times many schedules of each layer through libtcc, for fit.c: `bench_collect TARGET CPU < specs > times`. Both files
 * have JSON on each line. */
#include "base/json_text.h"
#include "cli/stopwatch.h"
#include "handles.h"
#include "tools/tune/candidates.h"
#include "tools/tune/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The cost model's favourites, and then others from all over its list, from which the fit learns what to avoid. */
enum { FAVOURITES = 56, OTHERS = 16, ROUNDS = 5, ROOM = 64 << 20 };
static const double TURN_SECONDS = 2e-4, HOPELESS = 0.75;

struct contestant {
    struct choice choice;
    convgen_kernel *kernel;
    double speeds[ROUNDS]; /* as multiples of the default plan's */
    int turns;
};

static float *input, *output, *scratch;

/* A call before the turn gives the kernel its caches back. */
static double time_turn(const convgen_kernel *kernel) {
    convgen_run(kernel, input, output, scratch);
    double start = now(), end = start;
    int calls = 0;
    for (; end - start < TURN_SECONDS; end = now(), calls++) convgen_run(kernel, input, output, scratch);
    return (end - start) / calls;
}

/* A shared machine's speed changes from moment to moment, so the yardstick runs again before each pair. It is no
 * contestant itself, since what runs so often has an advantage. */
static void race(const convgen_kernel *yardstick, struct contestant *all, int count) {
    for (int round = 0; round < ROUNDS; round++) {
        double standard = 0;
        for (int i = 0, timed = 0; i < count; i++) {
            if (round > 1 && median(all[i].speeds, all[i].turns) < HOPELESS) continue;
            if (timed++ % 2 == 0) standard = time_turn(yardstick);
            all[i].speeds[all[i].turns++] = standard / time_turn(all[i].kernel);
        }
    }
}

static int compile_all(const convgen_layer *layer, struct options options, struct contestant *all) {
    struct stencil stencil = make_stencil(&layer->geometry);
    struct candidates candidates = list_candidates(&stencil, &options);
    size_t step = 1 + candidates.count / 4 / OTHERS;
    int count = 0;
    options.follows_choice = true;
    for (size_t i = 0; i < candidates.count && count < FAVOURITES + OTHERS; i += i < FAVOURITES ? 1 : step) {
        options.choice = candidates.list[i].choice;
        convgen_kernel *kernel = compile_kernel(layer, options, CONVGEN_COMPILER_TCC, &(convgen_error){{0}});
        if (!kernel || convgen_scratch_bytes(kernel) > ROOM) continue;
        (void)convgen_set_weights(kernel, input, NULL);
        all[count++] = (struct contestant){options.choice, .kernel = kernel};
    }
    free(candidates.list);
    return count;
}

static bool collect(const char *spec, const convgen_options *given, convgen_error *error) {
    convgen_layer *layer = convgen_layer_parse(spec, error);
    struct contestant all[FAVOURITES + OTHERS];
    struct options options;
    if (!layer || !resolve_options(layer, given, "", &options, error) ||
        !check_request(layer, &options, CONVGEN_COMPILER_TCC, error))
        return false;
    for (convgen_tensor tensor = CONVGEN_INPUT; tensor <= CONVGEN_WEIGHTS; tensor++)
        if (convgen_layer_bytes(layer, tensor) > ROOM) return REFUSE(error, "a tensor is too large");
    convgen_kernel *yardstick = compile_kernel(layer, options, CONVGEN_COMPILER_TCC, error);
    if (!yardstick) return false;
    int count = compile_all(layer, options, all);
    json_t *timed = json_array();
    race(yardstick, all, count);
    convgen_kernel_free(yardstick);
    for (int i = 0; i < count; i++) {
        double speed = median(all[i].speeds, all[i].turns);
        (void)json_array_append_new(timed, json_pack("[fo]", speed, choice_json(&all[i].choice)));
        convgen_kernel_free(all[i].kernel);
    }
    json_t *line = json_pack("{so so}", "spec", json_loads(spec, 0, NULL), "timed", timed);
    (void)json_dumpf(line, stdout, JSON_COMPACT | JSON_REAL_PRECISION(4));
    (void)puts("");
    json_decref(line);
    convgen_layer_free(layer);
    return true;
}

int main(int argc, char **argv) {
    convgen_error error = {"usage: bench_collect TARGET CPU < specs > times"};
    char spec[4096];
    input = aligned_alloc(CACHE_LINE, (size_t)3 * ROOM + 8192);
    if (!input) return 1;

    /* The offsets keep the three from sharing the same sets of the caches. */
    output = input + ROOM / sizeof(float) + 320;
    scratch = output + ROOM / sizeof(float) + 320;
    for (size_t i = 0; i < ROOM / sizeof(float); i++) input[i] = (float)(i % 251) / 128 - 1;
    bool ok = argc == 3;
    while (ok && fgets(spec, sizeof spec, stdin))
        ok = collect(spec, &(convgen_options){.target = argv[1], .cpu = argv[2]}, &error);
    if (!ok) (void)fprintf(stderr, "%s\n", error.message);
    return !ok;
}
