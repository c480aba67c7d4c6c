#include "base/json_text.h"

#include "base/arith.h"
#include "base/file.h"
#include "base/unicode.h"

#include <string.h>

static char *past_string(char *at) {
    for (at++; *at && *at != '"' && *at != '\n'; at++)
        if (*at == '\\' && at[1]) at++;
    return *at ? at + 1 : at;
}

/* `at` itself where none starts, and NULL for one that never ends. */
static char *past_comment(char *at) {
    if (at[0] == '#' || (at[0] == '/' && at[1] == '/')) return at + strcspn(at, "\r\n");
    if (at[0] != '/' || at[1] != '*') return at;
    char *end = strstr(at + 2, "*/");
    return end ? end + 2 : NULL;
}

/* The parser counts lines by their LF, and some editors end them with a CR alone. */
static void mend_line_ends(char *at) {
    for (; *at; at++)
        if (at[0] == '\r' && at[1] != '\n') *at = '\n';
}

/* Turns comments and trailing commas into spaces, so that every line keeps its number. A comment that never ends is
 * left for the parser to refuse. */
static void blank_extras(char *at) {
    char *previous = NULL, *comma = NULL; /* the last token, and the same if it is a comma after a value */
    for (char *end = NULL; *at && (end = past_comment(at));) {
        if (end == at && strchr(" \t\r\n", *at)) end++;
        if (end > at) {
            for (; at < end; at++)
                if (*at != '\n') *at = ' ';
            continue;
        }
        if (comma && (*at == ']' || *at == '}')) *comma = ' ';
        comma = *at == ',' && previous && !strchr("[{,:", *previous) ? at : NULL;
        previous = at;
        at = *at == '"' ? past_string(at) : at + 1;
    }
}

static const char *advice_for(const json_error_t *fault) {
    static const char python[] = "\n  Unlike Python, JSON has true, false, null, [lists] and double quotes.";
    static const char *const advice[][2] = {
        {"near 'True'", python},
        {"near 'False'", python},
        {"near 'None'", python},
        {"near '('", python},
        {"near '''", python},
        {"near '/'", "\n  A comment that opens with /* must end with */."},
        {"invalid escape", "\n  In a path, write / or \\\\ for each backslash."},
        {"near '\xE2\x80\x9C", "\n  Use straight quotes."},
        {"unable to decode", "\n  Save the file as UTF-8."},
        {"JSON_ALLOW_NUL", "\n  A string cannot hold a NUL."},
        {"parsing depth", "\n  Lists and objects may nest 2048 deep."},
    };
    for (int i = 0; i < COUNT_OF(advice); i++)
        if (strstr(fault->text, advice[i][0])) return advice[i][1];
    return "";
}

/* The parser quotes the bytes at which it stopped, and a terminal would obey some. */
static void hide_controls(char *text) {
    for (; *text; text++)
        if ((unsigned char)*text < ' ') *text = '?';
}

static json_t *parse(struct text *text, const char *path, const char *noun, convgen_error *error) {
    json_error_t fault;
    mend_line_ends(text->bytes);
    blank_extras(text->bytes);
    json_t *value = json_loadb(text->bytes, text->length, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &fault);
    if (value) return value;
    hide_controls(fault.text);
    if (!fault.text[0] || json_error_code(&fault) == json_error_out_of_memory)
        error_set(error, "%s: out of memory", path);
    else if (strncmp(text->bytes, "\x93NUMPY", strlen("\x93NUMPY")) == 0)
        error_set(error, "%s: this is a .npy tensor, not a %s", path, noun);
    else if (strspn(text->bytes, " \n") == text->length)
        error_set(error, "%s:1: invalid JSON: the %s is empty", path, noun);
    else
        error_set(error, "%s:%d: invalid JSON: %s%s", path, fault.line, fault.text, advice_for(&fault));
    return NULL;
}

json_t *load_json(const char *json, size_t length, const char *path, const char *noun, convgen_error *error) {
    struct text text = {0};
    bool ok = length <= MAX_JSON_BYTES ? decode_text(json, length, &text, error)
                                       : REFUSE(error, "a %s has at most %d MB", noun, MAX_JSON_BYTES >> 20);
    if (!ok) error_locate(error, path);
    json_t *value = ok ? parse(&text, path, noun, error) : NULL;
    text_free(&text);
    return value;
}
