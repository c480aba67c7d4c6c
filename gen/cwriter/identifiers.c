#include "cwriter/identifiers.h"

#include "base/identifier.h"

#include <limits.h>
#include <string.h>

static bool stands_at(const char *code, const char *at, const char *name) {
    const char *end = at;
    for (; *name; name++, end++)
        if (*end != *name) return false;
    return (at == code || !is_name_character(at[-1])) && !is_name_character(*end);
}

bool uses_identifier(const struct text *code, const char *name) {
    const char *start = text_string(code);
    for (const char *found = strstr(start, name); found; found = strstr(found + 1, name))
        if (stands_at(start, found, name)) return true;
    return false;
}

/* The name that stands here, if any does, leaves the list. */
static void strike_off(struct sought_name **list, const char *code, const char *at) {
    while (*list && !stands_at(code, at, (*list)->name)) list = &(*list)->next;
    if (!*list) return;
    (*list)->is_found = true;
    *list = (*list)->next;
}

static uint32_t character_bit(char c) {
    return 1U << (c & 31);
}

void find_names(const struct text *code, struct sought_name *names, int count) {
    struct sought_name *by_initial[UCHAR_MAX + 1] = {0};
    uint32_t seconds[UCHAR_MAX + 1] = {0}; /* which may follow each initial: this rules out most places at once */
    for (int i = 0; i < count; i++) {
        struct sought_name **list = &by_initial[(unsigned char)names[i].name[0]];
        seconds[(unsigned char)names[i].name[0]] |= character_bit(names[i].name[1]);
        names[i].next = *list;
        *list = &names[i];
    }
    const char *start = text_string(code);
    for (const char *at = start; count > 0 && *at; at++)
        if (seconds[(unsigned char)*at] & character_bit(at[1])) strike_off(&by_initial[(unsigned char)*at], start, at);
}
