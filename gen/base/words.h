/* Matching what a user typed against known words. Case is folded as ASCII, so the locale plays no part. */
#ifndef CONVGEN_BASE_WORDS_H
#define CONVGEN_BASE_WORDS_H

#include "base/error.h"

/* A table of words ends with a NULL text. The first word with a given value is its usual spelling. */
struct word {
    const char *text;
    int value;
};

char ascii_upper(char c);
bool same_word(const char *a, const char *b);

/* NULL if there is none. */
const struct word *find_word(const struct word *words, const char *text);
const struct word *nearest_word(const struct word *words, const char *text);

const char *word_for(const struct word *words, int value);

/* "; did you mean "x"? It takes a, b or c", to follow the mention of an unknown word. */
struct phrase word_advice(const struct word *words, const char *text);

#endif
