/* Inequalities that ranges alone cannot show, such as min(n, 512) <= n and 0 <= n % 4. */
#include "graph/dim_prove.h"

#include "graph/dim_terms.h"

enum { MAX_STEPS = 64 };

static bool is_small(int64_t number)
{
    return number > INT32_MIN && number < INT32_MAX;
}

/* Whether scaling and adding it cannot saturate. */
static bool has_small_numbers(Dim dim)
{
    bool small = is_small(dim.constant);
    for (int i = 0; i < dim_term_count(dim); i++)
        small &= is_small(dim.sum->terms[i].coefficient);
    return small;
}

static bool is_natural(Dim dim, int *steps);

/* Whether rest + term >= 0, by what bounds `atom`: a factor of the term, whose other factors are
 * not negative. */
static bool is_natural_with(Dim rest, Term term, const Atom *atom, int *steps)
{
    Dim scale;
    term_divide(term, (Term){ 1, atom }, &scale);
    if (!has_small_numbers(atom->left) || !has_small_numbers(atom->right))
        return false;
    if (atom->kind == ATOM_MIN || atom->kind == ATOM_MAX) {
        bool needs_both = (atom->kind == ATOM_MIN) == (term.coefficient > 0);
        bool first = is_natural(dim_add(rest, dim_mul(scale, atom->left)), steps);
        return first == needs_both ? is_natural(dim_add(rest, dim_mul(scale, atom->right)), steps)
                                   : first;
    }
    if (atom->kind != ATOM_DIV || !dim_is_static(atom->right))
        return false;
    /* x - (k - 1) <= k * (x / k) <= x, and a multiple of k that exceeds -k is at least 0. */
    Dim slack = dim_sub(atom->right, dim_of(1));
    Dim worst = term.coefficient > 0 ? dim_sub(atom->left, slack) : atom->left;
    return is_natural(dim_add(dim_add(dim_mul(rest, atom->right), dim_mul(scale, worst)), slack),
                      steps);
}

/* The term's last factor, if that is no symbol and the others are not negative; or NULL. */
static const Atom *bounded_factor(const Atom *atom)
{
    for (; atom->kind == ATOM_PRODUCT; atom = atom_of(atom->right)) {
        if (dim_range(atom->left).low < 0)
            return NULL;
    }
    return atom->name ? NULL : atom;
}

static bool is_natural(Dim dim, int *steps)
{
    Interval range = dim_range(dim);
    if (range.low >= 0 || range.high < 0 || !has_small_numbers(dim))
        return range.low >= 0;
    for (int i = dim_term_count(dim) - 1; i >= 0; i--) {
        Term term = dim.sum->terms[i];
        const Atom *factor = bounded_factor(term.atom);
        if (factor && ++*steps <= MAX_STEPS &&
            is_natural_with(dim_sub(dim, dim_from_term(term)), term, factor, steps))
            return true;
    }
    return false;
}

bool dim_surely_at_least(Dim x, Dim least)
{
    int steps = 0;
    return is_natural(dim_sub(x, least), &steps);
}

bool dim_surely_less(Dim x, Dim y)
{
    return dim_surely_at_least(dim_sub(y, x), dim_of(1));
}

/* Whether some number divides all but the constant: 2*n - 1 is odd, and so never 0. */
static bool has_remainder(Dim dim)
{
    int64_t common = 0;
    for (int i = 0; i < dim_term_count(dim); i++)
        common = greatest_divisor(common, dim.sum->terms[i].coefficient);
    return common > 1 && dim.constant % common != 0;
}

bool dim_surely_differ(Dim x, Dim y)
{
    Dim difference = dim_sub(x, y);
    return dim_surely_less(x, y) || dim_surely_less(y, x) ||
           (has_small_numbers(difference) && has_remainder(difference));
}

bool dim_surely_equal(Dim x, Dim y)
{
    return dim_equal(x, y) || (dim_surely_at_least(x, y) && dim_surely_at_least(y, x));
}

Dim dim_abs(Dim dim)
{
    return dim_surely_at_least(dim, dim_of(0)) ? dim : dim_max(dim, dim_negate(dim));
}
