#include "support/generator.h"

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

bool try_design(const char *spec, const struct options *options, struct layer *layer, struct design *design,
                convgen_error *error) {
    char *json = double_quoted(spec);
    bool ok =
        parse_layer(json, strlen(json), "spec.json", layer, error) && design_kernel(layer, options, design, error);
    free(json);
    return ok;
}

void design_of(const char *spec, const struct options *options, struct layer *layer, struct design *design) {
    convgen_error error;
    if (!try_design(spec, options, layer, design, &error)) FAIL("%.500s\nwas refused: %s", spec, error.message);
}

char *code_of(const char *spec, const struct options *options) {
    struct layer layer;
    struct design design;
    struct source source;
    convgen_error error;
    design_of(spec, options, &layer, &design);
    if (!generate_source(&design, options, &source, &error)) FAIL("%.500s\nwas refused: %s", spec, error.message);
    layer_free(&layer);
    text_free(&source.header);
    return source.code.bytes;
}

void assert_refused(const char *spec, const char *part) {
    struct options options = default_options(&portable_isa);
    struct layer layer;
    struct design design;
    convgen_error error;
    if (try_design(spec, &options, &layer, &design, &error)) FAIL("%s\nshould be refused with \"%s\"", spec, part);
    layer_free(&layer);
    assert_contains(error.message, part);
}

void assert_same_code(const char *spec, const char *other) {
    struct options options = default_options(&portable_isa);
    char *code = code_of(spec, &options), *other_code = code_of(other, &options);
    if (strcmp(code, other_code) != 0) FAIL("these differ:\n%s\n%s\n%.600s\n%.600s", spec, other, code, other_code);
    free(code);
    free(other_code);
}
