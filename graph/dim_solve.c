#include "graph/dim_solve.h"

#include "graph/dim_terms.h"

/* 384*b*n = 384*b*m holds for b = 0 too, so only a number can be divided out. */
GArray *dim_solve(Dim zero)
{
    GArray *solutions = g_array_new(FALSE, FALSE, sizeof(Solution));
    for (int i = 0; i < dim_term_count(zero); i++) {
        Term term = zero.sum->terms[i];
        if (term.atom->kind == ATOM_PRODUCT || term.coefficient == INT64_MIN)
            continue;
        Dim others = dim_sub(dim_from_term(term), zero), scale = dim_of(term.coefficient);
        Solution solution = { lone(term.atom), dim_div(others, scale) };
        if (dim_equal(dim_mul(solution.value, scale), others) &&
            !dim_mentions(solution.value, solution.variable))
            g_array_append_val(solutions, solution);
    }
    return solutions;
}

bool dim_is_multiple(Dim dim, Dim factor)
{
    int count = dim_term_count(dim);
    if (count == 0 || dim_is_static(factor))
        return dim_is(dim, 0);
    Dim quotient;
    return count <= factor.sum->count + 1 &&
           term_divide(dim.sum->terms[count - 1], factor.sum->terms[factor.sum->count - 1],
                       &quotient) &&
           dim_equal(dim_mul(quotient, factor), dim);
}

/* x/k + c >= 0 if x + c*k >= 0, and c - x/k >= 0 if c*k + k - 1 - x >= 0. */
Dim dim_same_sign(Dim dim)
{
    if (dim_term_count(dim) != 1 || dim.constant <= INT32_MIN || dim.constant >= INT32_MAX)
        return dim;
    Term term = dim.sum->terms[0];
    if (term.coefficient > 1 || (term.coefficient < -1 && term.coefficient > INT64_MIN))
        return dim_same_sign(dim_div(dim, dim_of(ABS(term.coefficient))));
    Dim x = term.atom->left, k = term.atom->right;
    if (term.atom->kind != ATOM_DIV || !dim_is_static(k) || k.constant >= INT32_MAX)
        return dim;
    Dim scaled = dim_of(dim.constant * k.constant);
    if (term.coefficient == -1)
        return dim_sub(dim_add(scaled, dim_of(k.constant - 1)), x);
    return term.coefficient == 1 ? dim_add(x, scaled) : dim;
}

/* Knows one form: min(margin, 0), as a guard says that a margin is not negative. */
Interval dim_zeros(Dim dim, Dim symbol)
{
    Interval all = { INT64_MIN, INT64_MAX };
    const Atom *atom = dim_term_count(dim) == 1 ? atom_of(dim) : NULL;
    if (!atom || dim.constant != 0 || atom->kind != ATOM_MIN || !dim_is(atom->right, 0))
        return all;
    Dim margin = dim_same_sign(atom->left);
    if (dim_term_count(margin) != 1 || atom_of(margin) != atom_of(symbol) ||
        margin.constant == INT64_MIN)
        return all;
    if (margin.sum->terms[0].coefficient == -1)
        return (Interval){ INT64_MIN, margin.constant };
    return margin.sum->terms[0].coefficient == 1 ? (Interval){ -margin.constant, INT64_MAX } : all;
}
