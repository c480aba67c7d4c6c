#include "tools/report/operators.h"

#include "front/import/operators.h"
#include "front/network/read.h"
#include "front/spec/vocabulary.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_NAMES = 512, WIDTH = 116 };

struct names {
    const char *at[MOST_NAMES];
    size_t count;
};

static void add_name(struct names *names, const char *name) {
    if (names->count < MOST_NAMES) names->at[names->count++] = name;
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void print_names(struct text *out, const char *title, struct names *names) {
    size_t column = WIDTH;
    qsort((void *)names->at, names->count, sizeof *names->at, by_text);
    text_printf(out, "%s%s:", out->length ? "\n" : "", title);
    for (size_t i = 0; i < names->count; i++) {
        if (i > 0 && strcmp(names->at[i], names->at[i - 1]) == 0) continue;
        size_t length = strlen(names->at[i]) + strlen(", ");
        bool fits = column + length <= WIDTH;
        text_printf(out, "%s%s%s", i ? "," : "", fits ? " " : "\n  ", names->at[i]);
        column = (fits ? column : 0) + length;
    }
    text_add(out, "\n");
}

static void print_format(struct text *out, const char *title, const struct operator_entry *(*operator_at)(int index)) {
    struct names names = {0};
    for (int i = 0; operator_at(i); i++) add_name(&names, operator_at(i)->name);
    print_names(out, title, &names);
}

struct text report_operators(void) {
    struct text out = {0};
    struct names names = {0};
    struct word words[MAX_NETWORK_OPS + 1];
    print_format(&out, "ONNX", onnx_operator_at);
    print_format(&out, "TFLite", tflite_operator_at);
    list_network_ops(words);
    for (const struct word *word = words; word->text; word++) add_name(&names, word->text);
    for (const struct word *word = op_words; word->text; word++) add_name(&names, word->text);
    for (enum scalar_op op = 0; (int)op < count_scalar_ops(); op++)
        if (has_trait(op, IS_ACTIVATION)) add_name(&names, scalar_name(op));
    print_names(&out, "Network specs", &names);
    return out;
}
