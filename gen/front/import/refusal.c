#include "front/import/refusal.h"

#include "base/json.h"

#include <string.h>

static void describe_operator(struct text *out, const json_t *blocker) {
    enum { ROOM_FOR_NAMES = 60 };
    const json_t *nodes = json_object_get(blocker, "nodes");
    struct phrase title = quote(json_object_get(blocker, "op"));
    text_printf(out, "\n  %.*s:", (int)strlen(title.text) - 2, title.text + 1);
    size_t start = out->length, listed = 0;
    for (; listed < json_array_size(nodes); listed++) {
        struct phrase name = quote(json_array_get(nodes, listed));
        if (listed > 0 && out->length - start + strlen(name.text) > ROOM_FOR_NAMES) break;
        text_printf(out, "%s %s", listed ? "," : "", name.text);
    }
    if (listed < json_array_size(nodes)) text_printf(out, " and %zu more", json_array_size(nodes) - listed);
    text_printf(out, " (%s)", text_at(blocker, "reason"));
}

static void describe_operators(struct text *out, json_t *operators) {
    json_t *ops = json_object();
    struct text lines = {0};
    for (void *entry = json_object_iter(operators); entry; entry = json_object_iter_next(operators, entry)) {
        const char *op = text_at(json_object_iter_value(entry), "op");
        describe_operator(&lines, json_object_iter_value(entry));
        lines.failed |= !set_member(ops, op, json_true());
    }
    text_printf(out,
                "%s cannot be imported, at these nodes:", counted((int64_t)json_object_size(ops), "operator").text);
    text_take(out, &lines);
    json_decref(ops);
}

static bool has_control_character(const char *text) {
    for (; *text; text++)
        if ((unsigned char)*text < ' ' || *text == '\x7F') return true;
    return false;
}

/* The line is there to be pasted into a shell, which must not expand a name. */
static void add_shell_word(struct text *out, const char *word) {
    if (!strpbrk(word, "\"$`\\!")) {
        text_printf(out, "\"%s\"", word);
        return;
    }
    text_add(out, "'");
    for (; *word; word++) text_add(out, *word == '\'' ? "'\\''" : (char[]){*word, 0});
    text_add(out, "'");
}

/* Part of a cut would silently drop a branch, so it is given whole or not at all. */
static void describe_cut(struct text *out, const json_t *cut) {
    bool can_be_typed = json_array_size(cut) <= MAX_IO;
    for (size_t i = 0; i < json_array_size(cut); i++)
        can_be_typed &= !has_control_character(json_string_value(json_array_get(cut, i)));
    text_add(out, "\n  `convgen explain MODEL --tensors` lists every tensor, and what is blocked."
                  "\n  --start begins after a blocker, and --operator has a C function of yours compute one.");
    if (json_array_size(cut) == 0 || !can_be_typed) return;
    text_add(out, "\n  To generate what comes before, add");
    for (size_t i = 0; i < json_array_size(cut); i++) {
        text_add(out, " --output ");
        add_shell_word(out, json_string_value(json_array_get(cut, i)));
    }
}

struct text describe_blockers(const struct blockers *blockers, const json_t *cut, bool chose_shapes) {
    struct text out = {.failed = cut == NULL};
    for (size_t i = 0; i < json_array_size(blockers->ends); i++)
        text_printf(&out, "%s%s", i ? "\n  " : "", json_string_value(json_array_get(blockers->ends, i)));
    if (json_object_size(blockers->operators) == 0) return out;
    if (out.length > 0) text_add(&out, "\n  Also, ");
    describe_operators(&out, blockers->operators);
    if (chose_shapes && blockers->blames_shapes) text_add(&out, "\n  The model may need another --input-shape.");
    describe_cut(&out, cut);
    return out;
}

void abridge_refusal(const struct text *message, convgen_error *error) {
    enum { ROOM = 640 }; /* a long path is yet to come before it */
    const char *text = text_string(message);
    size_t length = message->length;
    if (length > ROOM)
        for (length = ROOM; length > 0 && text[length] != '\n';) length--;
    error_set(error, "%.*s%s", (int)(length ? length : ROOM), text,
              message->length > ROOM ? "\n  There is more, which the convgen command lists." : "");
}
