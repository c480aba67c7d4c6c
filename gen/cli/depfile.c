#include "cli/depfile.h"

#include "base/file.h"

#include <string.h>

/* In a target, Make takes these for an assignment and for a pattern. */
#define NOT_IN_TARGETS "=%"

static bool refuse_path(const char *path, struct phrase fault, convgen_error *error) {
    error_set(error, "--depfile: Make or Ninja would misread %s; rename it, or use a relative path or a link",
              fault.text);
    error_locate(error, path);
    return false;
}

static bool add_path(struct text *rule, const char *path, const char *also_refused, convgen_error *error) {
    const char *last = path + strlen(path) - 1;
    if (*path == '~') return refuse_path(path, phrase("a path that starts with ~"), error);
    if (strchr(" :)", *last)) return refuse_path(path, phrase("a path that ends in '%c'", *last), error);
    for (const char *c = path; *c; c++) {
        if ((unsigned char)*c < ' ' || *c == '\x7F') return refuse_path(path, phrase("a control character"), error);
        if (strchr(";|*?[\"'&<>^`\\", *c) || strchr(also_refused, *c))
            return refuse_path(path, phrase("the %c in this path", *c), error);
        if (strchr(" #:", *c)) text_add(rule, "\\");
        if (*c == '$') text_add(rule, "$");
        text_add_bytes(rule, c, 1);
    }
    return true;
}

/* The schedule and the baked files in turn, from NULL to NULL. */
static const char *next_prerequisite(const struct job *job, const char *last) {
    const char *schedule = job->arguments->options.schedule;
    return schedule && !last ? schedule : next_file(files_of(job->layer), last == schedule ? NULL : last);
}

/* Make takes a first prerequisite with = in it for an assignment. Before it goes $^, which is empty to Make at this
 * point, and which Ninja skips. */
static bool add_prerequisite(struct text *rule, const char *path, convgen_error *error) {
    bool is_first = rule->length > 0 && rule->bytes[rule->length - 1] == ':';
    text_add(rule, is_first && strchr(path, '=') ? " $^ " : " ");
    return add_path(rule, path, "", error);
}

bool make_depfile(const struct job *job, struct text *rule) {
    const char *spec = job->arguments->spec;
    bool ok = add_path(rule, job->arguments->output, NOT_IN_TARGETS, job->error);
    text_add(rule, ":");
    ok = ok && (strcmp(spec, "-") == 0 || add_prerequisite(rule, spec, job->error));
    for (const char *file = next_prerequisite(job, NULL); ok && file; file = next_prerequisite(job, file))
        ok = add_prerequisite(rule, file, job->error);
    text_add(rule, "\n");

    /* Without a rule of its own, a file that is later renamed would stop Make. */
    for (const char *file = next_prerequisite(job, NULL); ok && file; file = next_prerequisite(job, file)) {
        if (strpbrk(file, NOT_IN_TARGETS)) continue;
        ok = add_path(rule, file, "", job->error);
        text_add(rule, ":\n");
    }
    return ok && (!rule->failed || OUT_OF_MEMORY(job->error));
}

bool is_earlier_depfile(const char *path, const struct text *rule) {
    struct text old = {0};
    size_t target = 0;
    while (rule->bytes[target] != ':') target += rule->bytes[target] == '\\' ? 2 : 1;
    bool is_one = read_file(path, MAX_JSON_BYTES, &old, &(convgen_error){0}) && old.length > 0 &&
                  old.bytes[old.length - 1] == '\n';
    const char *c_target = is_one ? strstr(old.bytes, ".c: ") : NULL;
    is_one = is_one &&
             (strncmp(old.bytes, rule->bytes, target + 1) == 0 || (c_target && c_target + 2 == strchr(old.bytes, ':')));
    const char *end = is_one ? strchr(old.bytes, '\n') : NULL;
    while (end && (end = strchr(end + 1, '\n'))) is_one &= end[-1] == ':';
    text_free(&old);
    return is_one;
}
