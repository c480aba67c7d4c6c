#include "cli/own_files.h"

#include "base/arith.h"
#include "base/file.h"
#include "module/source.h"

#include <regex.h>
#include <string.h>
#include <sys/stat.h>

/* As extended regular expressions, on text in which "~" stands for each byte that is not printable. */
static const char *const beginnings[] = {
    ("^[^\n]*" GENERATED_MARK),                            /* C and headers */
    "^convgen~~",                                          /* weights */
    "^~NUMPY[^\n]*(\\),\\}|[0-9], [0-9]+,\\), \\})",       /* tensors, by commas that NumPy lacks */
    "^\\{\n  \"format_version\": [0-9]+,\n  \"target\": ", /* schedules */
    "^\\{\n  \"(op|input)\": .*\n  \"output\": \\[.*\n  \"(axes|inputs)\": \\[", /* explain --json */
    "^<svg [^\n]*\n<style>\n.*\\.outside-tap ",                                  /* explain --svg */
    "^The spec, for [A-Za-z]+:\n\\{",                                            /* explain --as */
    "^[a-z_]+ [0-9x]+ -> [^\n]+, by the rules of ",                              /* explain, of a layer */
    "^network [^\n]+ -> [^\n]+\n[a-z0-9-]+, [0-9]+ steps?, ",                    /* and of a network */
};

static bool starts_like(const char *start, const char *pattern) {
    regex_t compiled;
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB) != 0) return false;
    bool matches = regexec(&compiled, start, 0, NULL, 0) == 0;
    regfree(&compiled);
    return matches;
}

static bool is_own_file(const char *path) {
    char start[2048];
    FILE *file = fopen(path, "rb");
    size_t count = file ? fread(start, 1, sizeof start - 1, file) : 0;
    if (file) (void)fclose(file);
    for (size_t i = 0; i < count; i++)
        if (start[i] != '\n' && (start[i] < ' ' || start[i] > '~')) start[i] = '~';
    start[count] = '\0';
    for (int i = 0; i < COUNT_OF(beginnings); i++)
        if (starts_like(start, beginnings[i])) return true;
    return false;
}

bool has_content(const char *path, const struct text *content) {
    struct text old = {0};
    bool is_same = read_file(path, content->length, &old, &(convgen_error){0}) && old.length == content->length &&
                   memcmp(text_string(&old), text_string(content), old.length) == 0;
    text_free(&old);
    return is_same;
}

bool is_replaceable(const char *path, const struct text *content) {
    struct stat status;
    return stat(path, &status) != 0 || status.st_size == 0 || is_own_file(path) || has_content(path, content);
}
