#include "support/generator.h"

#include "base/json_text.h"
#include "front/spec/reader.h"
#include "support/testing.h"

const struct isa *const all_targets[TARGET_COUNT] = {&portable_isa,     &scalar_isa,      &avx2_isa,
                                                     &avx512_isa,       &avx512_vnni_isa, &neon_isa,
                                                     &neon_dotprod_isa, &cortex_m4_isa,   &cortex_m55_isa};

struct options default_options(const struct isa *target) {
    return (struct options){.name = "layer", .machine = machine_for(target), .threads = 1};
}

char *double_quoted(const char *spec) {
    char *json = zeroed(strlen(spec) + 1, 1);
    for (size_t i = 0; spec[i]; i++) json[i] = (char)(spec[i] == '\'' ? '"' : spec[i]);
    return json;
}

bool try_plan(const char *spec, const struct options *options, struct planned *planned, convgen_error *error) {
    char *json = double_quoted(spec);
    *planned = (struct planned){0};
    bool ok = parse_layer(json, strlen(json), "spec.json", &planned->layer, error) &&
              resolve_geometry(&planned->layer, &planned->geometry, &planned->warnings, error) &&
              layer_graph(&planned->layer, &planned->geometry, &planned->graph, error) &&
              build_program(&planned->graph, options, &planned->program, error);
    if (ok) planned->schedule = layer_kernel(&planned->program)->schedule;
    free(json);
    return ok;
}

void free_planned(struct planned *planned) {
    program_free(&planned->program);
    graph_free(&planned->graph);
    layer_free(&planned->layer);
}

void plan_of(const char *spec, const struct options *options, struct planned *planned) {
    convgen_error error;
    if (!try_plan(spec, options, planned, &error)) FAIL("%.500s\nwas refused: %s", spec, error.message);
}

char *code_of(const char *spec, const struct options *options) {
    struct planned planned;
    struct source source;
    convgen_error error;
    plan_of(spec, options, &planned);
    if (!write_program(&planned.program, options, &source, &error))
        FAIL("%.500s\nwas refused: %s", spec, error.message);
    free_planned(&planned);
    text_free(&source.header);
    return source.code.bytes;
}

void assert_refused(const char *spec, const char *part) {
    struct options options = default_options(&portable_isa);
    struct planned planned;
    convgen_error error;
    if (try_plan(spec, &options, &planned, &error)) FAIL("%s\nshould be refused with \"%s\"", spec, part);
    free_planned(&planned);
    assert_contains(error.message, part);
}

void assert_same_code(const char *spec, const char *other) {
    struct options options = default_options(&portable_isa);
    char *code = code_of(spec, &options), *other_code = code_of(other, &options);
    if (strcmp(code, other_code) != 0) FAIL("these differ:\n%s\n%s\n%.600s\n%.600s", spec, other, code, other_code);
    free(code);
    free(other_code);
}

bool parse_layer(const char *json, size_t length, const char *path, struct layer *layer, convgen_error *error) {
    *layer = (struct layer){0};
    json_t *spec = load_json(json, length, path, "spec", error);
    if (!spec) return false;
    bool ok = read_layer(spec, path, layer, error);
    json_decref(spec);
    if (!ok) error_locate(error, path);
    return ok;
}
