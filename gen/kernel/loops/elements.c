/* One element of a map that has integers, in plain C. What depends on one byte alone becomes a table of 256 entries. */
#include "cwriter/array.h"
#include "cwriter/template.h"
#include "expr/linear_sum.h"
#include "kernel/loops/body.h"
#include "templates.h"

#include <inttypes.h>
#include <string.h>

enum { LONGEST_INLINE = 60 };

/* What is cheaper to compute than to look up: taking off a zero point, and dequantising. */
enum { CENTRING_OPS = 1, DEQUANTISING_OPS = 3 };

struct element_writer {
    const struct map_body *body;
    struct expr expr;
    struct term_facts facts[MAX_TERMS];
    int mentions[MAX_TERMS]; /* in the C of the terms that take it */
    struct spelt {
        struct phrase text; /* empty until it is written */
        bool needs_brackets;
    } spelt[MAX_TERMS];
    int variables;
};

/* NULL if it has none. */
static const char *form_of(const struct element_writer *w, const struct term *term) {
    const struct scalar_op_row *row = scalar_row(term->op);
    return w->expr.domain == WRAPPING_INTEGERS && row->wrapping_c ? row->wrapping_c : row->in_c;
}

/* The ref of the one operand that the term depends on, if that is a byte; or else REF_OUTPUT. */
static int sole_byte(const struct element_writer *w, int index) {
    for (int ref = REF_FIRST; ref < w->body->refs->count; ref++)
        if (w->facts[index].operands == 1U << (ref - REF_FIRST) &&
            type_bytes(w->body->refs->at[ref].element_type.type) == 1)
            return ref;
    return REF_OUTPUT;
}

/* A float addend is always looked up. As a product, gcc would fuse it into the sum, and so move ties. */
static bool is_tabled(const struct element_writer *w, int index) {
    enum scalar_op user = w->expr.terms[w->facts[index].last_use].op;
    bool is_addend = !w->expr.terms[index].is_integer && (user == SCALAR_ADD || user == SCALAR_SUB);
    return sole_byte(w, index) != REF_OUTPUT &&
           (is_addend ||
            count_terms(&w->expr, index) > (w->expr.terms[index].is_integer ? CENTRING_OPS : DEQUANTISING_OPS));
}

/* Defines the table too. */
static struct phrase looked_up(const struct element_writer *w, int index) {
    int ref = sole_byte(w, index), least = type_least(w->body->refs->at[ref].element_type.type);
    enum type type = w->expr.terms[index].is_integer ? TYPE_INT32 : TYPE_FLOAT32;
    if (index == w->expr.result) type = w->body->refs->at[REF_OUTPUT].element_type.type;
    union {
        int32_t integers[BYTE_VALUES];
        float reals[BYTE_VALUES];
    } entries;
    struct expr part = w->expr;
    part.result = index;
    for (int i = 0; i < BYTE_VALUES; i++)
        set_element(&entries, type, i, evaluate(&part, (const double[MAX_OPERANDS]){least + i, least + i, least + i}));
    struct unit *unit = w->body->function->unit;
    struct phrase name = phrase("%s_table%d", unit->name, ref);
    if (uses_identifier(&unit->tables, name.text)) phrase_append(&name, "_%d", index);
    emit_array(&unit->tables, name.text, &entries, type, BYTE_VALUES);
    return phrase("%s[*%s%s]", name.text, w->body->addresses[ref].base, least ? phrase(" + %d", -least).text : "");
}

/* Defines the type of a float that the compiler must compute as it is written. */
static struct phrase exact_type(struct unit *unit) {
    if (!uses_identifier(&unit->tables, phrase("%s_exact", unit->name).text))
        fill_template(&unit->tables, template_exact, (struct hole[]){{"name", .string = unit->name}, {0}});
    return phrase("%s_exact", unit->name);
}

/* -ffast-math would regroup the two sides of a division, and the two operands of a sum or a product. */
static bool must_be_exact(const struct element_writer *w, int index) {
    int user = w->facts[index].last_use;
    unsigned own = w->facts[index].operands;
    return !w->expr.terms[index].is_integer &&
           (w->expr.terms[user].op == SCALAR_DIV || (own && own != w->facts[user].operands && index != w->expr.result));
}

static const struct spelt *spell(struct element_writer *w, int index);

static struct spelt spell_op(struct element_writer *w, const struct term *term) {
    const char *form = form_of(w, term);
    struct spelt spelt = {.needs_brackets =
                              form && strncmp(form, "(float)", 7) != 0 && strncmp(form, "(int32_t)", 9) != 0};
    if (!form) w->body->function->unit->unprinted = (struct unprinted){true, V_UNSUPPORTED};
    for (int i = 0; i < arity_of(term); i++) (void)spell(w, term->arguments[i]);
    for (; form && *form; form++) {
        const struct spelt *argument = *form == '$' ? &w->spelt[term->arguments[*++form - 'a']] : NULL;
        if (argument)
            phrase_append(&spelt.text, argument->needs_brackets ? "(%s)" : "%s", argument->text.text);
        else
            phrase_append(&spelt.text, "%c", *form);
    }
    return spelt;
}

/* A term stands where it is used, unless it is long, is used twice, or must be exact. Then it gets a variable. So does
 * a choice, since gcc makes a branch of one that stands within a larger expression. */
static const struct spelt *spell(struct element_writer *w, int index) {
    const struct term *term = &w->expr.terms[index];
    struct spelt *spelt = &w->spelt[index];
    if (*spelt->text.text) return spelt;
    if (index < MAX_OPERANDS)
        spelt->text = phrase("*%s", w->body->addresses[REF_FIRST + index].base);
    else if (term->op == SCALAR_CONSTANT)
        spelt->text = term->is_integer ? phrase("%" PRId32, term->whole) : float_literal(term->real);
    else
        *spelt = is_tabled(w, index) ? (struct spelt){looked_up(w, index), false} : spell_op(w, term);
    /* A model's own byte is widened first, or a compiler would warn that some comparison with it is always false. */
    bool is_widened = index < MAX_OPERANDS && w->expr.domain == WRAPPING_INTEGERS && w->mentions[index] > 1;
    bool is_exact = must_be_exact(w, index), is_leaf = (arity_of(term) == 0 && !is_widened) || index == w->expr.result;
    bool is_simple =
        w->mentions[index] < 2 && strlen(spelt->text.text) <= LONGEST_INLINE && !strchr(spelt->text.text, '?');
    if (!is_exact && (is_leaf || is_simple)) return spelt;
    struct phrase name = phrase("t%d", w->variables++);
    line(w->body->function, "%s %s = %s;",
         is_exact           ? exact_type(w->body->function->unit).text
         : term->is_integer ? "int32_t"
                            : "float",
         name.text, spelt->text.text);
    *spelt = (struct spelt){name, false};
    return spelt;
}

static void count_mentions(struct element_writer *w) {
    for (int i = MAX_OPERANDS; i <= w->expr.result; i++) {
        const char *form = w->facts[i].is_needed ? form_of(w, &w->expr.terms[i]) : NULL;
        for (const char *hole = form ? strchr(form, '$') : NULL; hole; hole = strchr(hole + 1, '$'))
            w->mentions[w->expr.terms[i].arguments[hole[1] - 'a']]++;
    }
}

struct expr stored_expr(const struct map *map, const struct step_refs *refs) {
    struct expr_types types = {refs->count - REF_FIRST, .result = refs->at[REF_OUTPUT].element_type,
                               .rounding = map->rounding};
    for (int i = 0; i < types.operand_count; i++) types.operands[i] = refs->at[REF_FIRST + i].element_type;
    struct expr expr = shortest_on_stored_values(&map->expr, &types);
    if (types.operand_count == 0) integer_constant(&expr, (int32_t)evaluate(&expr, (const double[MAX_OPERANDS]){0}));
    return expr;
}

void emit_integer_element(const struct map_body *body) {
    struct element_writer w = {.body = body, .expr = stored_expr(body->map, body->refs)};
    enum type type = body->refs->at[REF_OUTPUT].element_type.type;
    int result = w.expr.result;
    find_term_facts(&w.expr, w.facts);
    count_mentions(&w);
    const struct spelt *value = spell(&w, result);
    bool narrows = result < MAX_OPERANDS
                       ? body->refs->at[REF_FIRST + result].element_type.type != type
                       : type_bytes(type) < 4 && arity_of(&w.expr.terms[result]) > 0 && !is_tabled(&w, result);
    line(body->function, "*%s = %s;", body->addresses[REF_OUTPUT].base,
         narrows ? phrase("(%s)(%s)", type_in_c(type), value->text.text).text : value->text.text);
}
