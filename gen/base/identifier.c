#include "base/identifier.h"

#include "base/file.h"

#include <fnmatch.h>
#include <string.h>

static const char letters_and_digits[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

/* Of C and of C++, since the header serves both. */
static const char keywords[] =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class"
    " co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype"
    " default delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline"
    " int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register"
    " reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct switch"
    " template this thread_local throw true try typedef typeid typename typeof typeof_unqual union unsigned using"
    " virtual void volatile wchar_t while xor xor_eq ";

/* What the generated file's own includes declare, and what compilers know without being told. */
static const char library_names[] =
    " NULL abort abs acos asin atan atan2 atexit atof atoi atol bcmp bcopy bsearch bzero calloc cbrt ceil conj cos"
    " cosh div erf exit exp exp2 expm1 fabs ffs floor fma fmax fmin fmod free gamma getenv hypot index j0 j1 jn labs"
    " ldiv linux log log10 log2 main malloc memchr memcmp memcpy memmove memset nan offsetof pow printf puts qsort"
    " rand random realloc realpath remainder rindex rint round select sin sinh sqrt srand std strcat strchr strcmp"
    " strcpy strlen strncmp strncpy strstr strtod strtok strtol system tan tanh trunc uint ulong unix ushort y0 y1 yn"
    " drand48 fprintf isalpha isdigit isinf isnan posix_memalign sprintf tolower toupper ";

/* The macros of <stdint.h> start and end like these. */
static const char integer_types[] = "INT[1368]* UINT[1368]* INTMAX_* UINTMAX_* INTPTR_* UINTPTR_* INT_FAST* UINT_FAST*"
                                    " INT_LEAST* UINT_LEAST* PTRDIFF_* SIG_ATOMIC_* SIZE_* WCHAR_* WINT_*";
static const char integer_facts[] = "*_MIN *_MAX *_WIDTH *INT*_C";

bool matches_any(const char *patterns, const char *name) {
    while (*patterns) {
        size_t length = strcspn(patterns, " ");
        if (fnmatch(phrase("%.*s", (int)length, patterns).text, name, 0) == 0) return true;
        patterns += length + strspn(patterns + length, " ");
    }
    return false;
}

bool is_name_character(char c) {
    return c != '\0' && strchr(letters_and_digits, c) != NULL;
}

static bool is_listed(const char *list, const char *name) {
    return strstr(list, phrase(" %s ", name).text) != NULL;
}

/* The mathematical functions also come with an f or an l. */
static bool is_library_name(const char *name) {
    int stem = (int)strlen(name) - 1;
    return is_listed(library_names, name) ||
           (strchr("fl", name[stem]) && is_listed(library_names, phrase("%.*s", stem, name).text));
}

static bool is_standard_type(const char *name) {
    size_t length = strlen(name);
    if (length < 3 || strcmp(name + length - 2, "_t") != 0) return false;
    return strncmp(name, "int", 3) == 0 || strncmp(name, "uint", 4) == 0 ||
           is_listed(" div_t ldiv_t max_align_t nullptr_t ptrdiff_t size_t ssize_t time_t ", name);
}

const char *identifier_fault(const char *name) {
    if (!*name || name[strspn(name, letters_and_digits)] || (*name >= '0' && *name <= '9'))
        return "is not a C identifier: use letters, digits and underscores, and start with a letter";
    if (strlen(name) > MAX_NAME_LENGTH) return "is longer than 63 characters";
    if (*name == '_') return "starts with an underscore, which C reserves";
    if (is_listed(keywords, name)) return "is a keyword of C or C++";
    bool is_limit = matches_any(integer_types, name) && matches_any(integer_facts, name);
    if (is_library_name(name) || is_standard_type(name) || is_limit) return "is taken by the C library";
    return NULL;
}

struct phrase identifier_from_path(const char *path) {
    static const char prefix[] = "layer_";
    const char *file = base_name(path), *dot = strrchr(file, '.');
    struct phrase stem = phrase("%.*s", (int)(dot ? (size_t)(dot - file) : strlen(file)), file);
    for (char *c = stem.text; *c; c++)
        if (!is_name_character(*c)) *c = '_';
    if (!identifier_fault(stem.text)) return stem;
    return phrase("%s%.*s", prefix, MAX_NAME_LENGTH - (int)strlen(prefix), stem.text);
}
