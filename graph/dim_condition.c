#include "graph/dim_condition.h"

#include "graph/dim_prove.h"
#include "graph/dim_terms.h"

static Dim negated(Dim dim)
{
    return dim_sub(dim_of(0), dim);
}

/* `difference`, related to 0 by `sign`, with terms moved so that none is subtracted. */
static char *relation_text(Dim difference, const char *sign, const char *mirrored)
{
    Dim left = dim_of(0);
    for (int i = 0; i < dim_term_count(difference); i++) {
        if (difference.sum->terms[i].coefficient > 0)
            left = dim_add(left, dim_from_term(difference.sum->terms[i]));
    }
    if (dim_is_static(left) && !dim_is_static(difference))
        return relation_text(negated(difference), mirrored, sign);
    g_autofree char *left_text = dim_to_string(left);
    g_autofree char *right_text = dim_to_string(dim_sub(left, difference));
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
    bool is_absolute_value = is_minimum(negated(dim), &a, &b) && dim_equal(a, negated(b));
    return is_absolute_value || dim_surely_at_least(dim, dim_of(0));
}

/* NULL unless the minimum is one of the forms that graph/guards.c makes. */
static char *minimum_text(Dim a, Dim b)
{
    if (dim_is(a, 0) || dim_is(b, 0))
        return relation_text(dim_add(a, b), ">=", "<=");
    if (dim_equal(a, negated(b)))
        return relation_text(a, "=", "=");
    if (!is_natural(a) || !is_natural(b))
        return NULL;
    g_autofree char *first = dim_condition_text(a), *second = dim_condition_text(b);
    return g_strdup_printf("%s or %s", first, second);
}

char *dim_condition_text(Dim zero)
{
    Dim a, b;
    char *text = is_minimum(zero, &a, &b) ? minimum_text(a, b) : NULL;
    if (!text && is_minimum(negated(zero), &a, &b))
        text = minimum_text(a, b);
    return text ? text : relation_text(zero, "=", "=");
}
