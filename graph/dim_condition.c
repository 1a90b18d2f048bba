#include "graph/dim_condition.h"

#include "graph/dim_prove.h"
#include "graph/dim_terms.h"

typedef struct Wording {
    char *(*print)(Dim dim);
    const char *equals, *or_else;
} Wording;

static char *condition_text(const Wording *wording, Dim zero);

/* `difference`, related to 0 by `sign`, with terms moved so that none is subtracted. */
static char *relation_text(const Wording *wording, Dim difference, const char *sign,
                           const char *mirrored)
{
    Dim left = dim_of(0);
    for (int i = 0; i < dim_term_count(difference); i++) {
        if (difference.sum->terms[i].coefficient > 0)
            left = dim_add(left, dim_from_term(difference.sum->terms[i]));
    }
    if (dim_is_static(left) && !dim_is_static(difference))
        return relation_text(wording, dim_negate(difference), mirrored, sign);
    g_autofree char *left_text = wording->print(left);
    g_autofree char *right_text = wording->print(dim_sub(left, difference));
    return g_strdup_printf("%s %s %s", left_text, sign, right_text);
}

/* Whether `dim` is min(*a, *b), once the rest of its sum is moved inside. */
static bool is_minimum(Dim dim, Dim *a, Dim *b)
{
    for (int i = 0; i < dim_term_count(dim); i++) {
        Term term = dim.sum->terms[i];
        if (term.atom->kind != (term.coefficient > 0 ? ATOM_MIN : ATOM_MAX))
            continue;
        Dim rest = dim_sub(dim, dim_from_term(term)), factor = dim_of(term.coefficient);
        *a = dim_add(rest, dim_mul(factor, term.atom->left));
        *b = dim_add(rest, dim_mul(factor, term.atom->right));
        return true;
    }
    return false;
}

static bool is_natural(Dim dim)
{
    Dim a, b;
    bool is_absolute_value = is_minimum(dim_negate(dim), &a, &b) && dim_equal(a, dim_negate(b));
    return is_absolute_value || dim_surely_at_least(dim, dim_of(0));
}

/* NULL unless the minimum is one of the forms that graph/guards.c makes. */
static char *minimum_text(const Wording *wording, Dim a, Dim b)
{
    if (dim_is(a, 0) || dim_is(b, 0))
        return relation_text(wording, dim_add(a, b), ">=", "<=");
    if (dim_equal(a, dim_negate(b)))
        return relation_text(wording, a, wording->equals, wording->equals);
    if (!is_natural(a) || !is_natural(b))
        return NULL;
    g_autofree char *first = condition_text(wording, a), *second = condition_text(wording, b);
    return g_strdup_printf("%s %s %s", first, wording->or_else, second);
}

static char *condition_text(const Wording *wording, Dim zero)
{
    Dim a, b;
    char *text = is_minimum(zero, &a, &b) ? minimum_text(wording, a, b) : NULL;
    if (!text && is_minimum(dim_negate(zero), &a, &b))
        text = minimum_text(wording, a, b);
    return text ? text : relation_text(wording, zero, wording->equals, wording->equals);
}

char *dim_condition_text(Dim zero)
{
    return condition_text(&(Wording){ dim_to_string, "=", "or" }, zero);
}

char *dim_condition_to_c(Dim zero)
{
    return condition_text(&(Wording){ dim_to_c, "==", "||" }, zero);
}
