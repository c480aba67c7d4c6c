#include "base/words.h"

#include "base/arith.h"

#include <string.h>

char ascii_upper(char c) {
    return (char)(c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c);
}

bool same_word(const char *a, const char *b) {
    for (; *a && ascii_upper(*a) == ascii_upper(*b); a++) b++;
    return *a == *b;
}

const struct word *find_word(const struct word *words, const char *text) {
    for (; words->text; words++)
        if (same_word(words->text, text)) return words;
    return NULL;
}

const char *word_for(const struct word *words, int value) {
    while (words->text && words->value != value) words++;
    return words->text;
}

enum { LONGEST_WORD = 31 };

/* Insertions, deletions, replacements and swaps of neighbours. */
static int64_t edit_distance(const char *a, const char *b) {
    int64_t rows = (int64_t)strlen(a), columns = (int64_t)strlen(b);
    if (rows > LONGEST_WORD || columns > LONGEST_WORD) return LONGEST_WORD;
    int64_t edits[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (int64_t i = 0; i <= rows; i++) {
        for (int64_t j = 0; j <= columns; j++) {
            edits[i][j] = i + j;
            if (i == 0 || j == 0) continue;
            int64_t replace = edits[i - 1][j - 1] + (ascii_upper(a[i - 1]) != ascii_upper(b[j - 1]));
            edits[i][j] = min64(replace, min64(edits[i - 1][j], edits[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                edits[i][j] = min64(edits[i][j], edits[i - 2][j - 2] + 1);
        }
    }
    return edits[rows][columns];
}

const struct word *nearest_word(const struct word *words, const char *text) {
    const struct word *nearest = NULL;
    int64_t least = (int64_t)strlen(text) / 3 + 2; /* any further, and a suggestion would be a guess */
    for (; words->text; words++) {
        int64_t distance = edit_distance(words->text, text);
        if (distance >= least || distance == LONGEST_WORD) continue;
        least = distance;
        nearest = words;
    }
    return nearest;
}

struct phrase word_advice(const struct word *words, const char *text) {
    const struct word *nearest = nearest_word(words, text);
    struct phrase advice = nearest ? phrase("; did you mean \"%s\"?", nearest->text) : phrase(".");
    const char *separator = " The choices are ";
    for (const struct word *word = words; word->text; word++) {
        if (word_for(words, word->value) != word->text) continue;
        phrase_append(&advice, "%s%s", separator, word->text);
        separator = ", ";
    }
    return advice;
}
