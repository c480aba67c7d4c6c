#include "tools/check/search.h"

#include "base/array.h"
#include "tools/check/mistakes.h"

#include <math.h>

enum { MAX_WITNESSES = 32 };

struct suspect {
    const struct mistake *mistake;
    int variant;
};

struct mistake_search {
    const struct layer *layer;
    const struct reading *base;
    const struct operands *operands;
    const struct tensor *given;
    struct verdict *verdict;
    struct suspect *suspects;
    int suspect_count;

    /* Most wrong readings are wrong at the same few outputs, such as a corner. So those that ruled one out are tried
     * first, and few readings need a whole pass. */
    int64_t witnesses[MAX_WITNESSES], witness_count;
};

bool agrees(double given, double right, double allowed) {
    return given == right || fabs(given - right) <= allowed || (isnan(given) && isnan(right));
}

static bool fits_at(const struct mistake_search *search, const struct reading *reading, int64_t number) {
    struct spot spot = nth_spot(&reading->geometry, number);
    return agrees(element_at(search->given->values, search->given->type, spot_offset(reading, &spot)),
                  read_output(reading, search->operands, &spot, NULL), search->verdict->differences.allowed);
}

static bool fits(struct mistake_search *search, const struct reading *reading) {
    for (int64_t i = 0; i < min64(search->witness_count, MAX_WITNESSES); i++)
        if (!fits_at(search, reading, search->witnesses[i])) return false;
    for (int64_t number = 0, count = shape_count(&search->given->shape); number < count; number++) {
        if (fits_at(search, reading, number)) continue;
        search->witnesses[search->witness_count++ % MAX_WITNESSES] = number;
        return false;
    }
    return true;
}

static bool make(const struct mistake_search *search, struct suspect suspect, struct reading *reading,
                 struct finding *finding) {
    finding->kind = suspect.mistake->kind;
    return suspect.mistake->make(reading, search->layer, suspect.variant, &finding->words);
}

static bool list_suspects(struct mistake_search *search) {
    for (struct suspect suspect = {mistakes, 0}; suspect.mistake->kind; suspect.mistake++) {
        for (suspect.variant = 0; suspect.variant < suspect.mistake->variants; suspect.variant++) {
            struct reading reading = *search->base;
            if (make(search, suspect, &reading, &(struct finding){0}) &&
                !APPEND(search->suspects, search->suspect_count, suspect))
                return false;
        }
    }
    return true;
}

/* `second` may be NULL. */
static void try_suspects(struct mistake_search *search, const struct suspect *first, const struct suspect *second) {
    struct verdict *verdict = search->verdict;
    struct reading reading = *search->base;
    struct finding findings[2] = {{0}};
    bool is_vague = (second ? second : first)->mistake->is_vague;
    if (verdict->cause_count >= (is_vague || second ? 1 : MAX_CAUSES) ||
        !make(search, *first, &reading, &findings[0]) || (second && !make(search, *second, &reading, &findings[1])) ||
        !fits(search, &reading))
        return;
    memcpy(verdict->causes[verdict->cause_count++], findings, sizeof findings);
}

bool search_causes(const struct layer *layer, const struct reading *base, const struct operands *operands,
                   const struct tensor *given, struct verdict *verdict) {
    struct mistake_search search = {layer, base, operands, given, verdict, .suspects = NULL};
    bool ok = list_suspects(&search);
    const struct suspect *all = search.suspects;
    for (int i = 0; ok && i < search.suspect_count; i++) try_suspects(&search, &all[i], NULL);
    for (int i = 0; ok && i < search.suspect_count; i++)
        for (int j = 0; j < i && !all[j].mistake->is_vague; j++)
            if (all[j].mistake != all[i].mistake) try_suspects(&search, &all[j], &all[i]);
    free(search.suspects);
    return ok;
}
