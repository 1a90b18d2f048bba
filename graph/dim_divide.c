/* Quotients, minima and maxima, simplified by what is known of their operands' ranges.
 *
 * The backend relies on these rules to see through reshapes: an index that was split by division
 * and put together again must come out as it went in.
 */
#include "graph/dim_terms.h"
#include "kernels/index.h"

int64_t greatest_divisor(int64_t a, int64_t b)
{
    while (b != 0) {
        int64_t remainder = a % b;
        a = b;
        b = remainder;
    }
    return a < 0 ? -a : a;
}

static Interval interval_div(Interval range, int64_t divisor)
{
    return (Interval){ range.low == INT64_MIN ? INT64_MIN : floor_div(range.low, divisor),
                       range.high == INT64_MAX ? INT64_MAX : floor_div(range.high, divisor) };
}

/* dim = divisor * whole + rest */
typedef struct Split {
    Dim whole, rest;
} Split;

static Split split(Dim dim, int64_t divisor)
{
    int64_t remainder = dim.constant % divisor;
    Split parts = { dim_of(floor_div(dim.constant, divisor)),
                    dim_of(remainder < 0 ? remainder + divisor : remainder) };
    for (int i = 0; i < dim_term_count(dim); i++) {
        Term term = dim.sum->terms[i];
        if (term.coefficient % divisor == 0) {
            term.coefficient /= divisor;
            parts.whole = dim_add(parts.whole, dim_from_term(term));
        } else {
            parts.rest = dim_add(parts.rest, dim_from_term(term));
        }
    }
    return parts;
}

/* Succeeds if the rest always has the same quotient. */
static bool divide_by_range(Split parts, int64_t divisor, Dim *quotient)
{
    Interval range = interval_div(dim_range(parts.rest), divisor);
    *quotient = dim_add(parts.whole, dim_of(range.low));
    return range.low == range.high;
}

/* For `dim` with no term that `divisor` divides. */
static Dim divide_rest(Dim dim, int64_t divisor)
{
    g_assert(dim.sum);
    /* (g*a + b) / (g*c) = a / c, if 0 <= b < g. */
    for (int i = 0; i < dim_term_count(dim); i++) {
        int64_t common = divisor;
        for (int j = 0; j < dim_term_count(dim); j++) {
            int64_t smaller =
                greatest_divisor(common, dim.sum->terms[(i + j) % dim.sum->count].coefficient);
            Dim quotient;
            if (smaller == 1)
                continue;
            common = smaller;
            if (divide_by_range(split(dim, common), common, &quotient))
                return dim_div(quotient, dim_of(divisor / common));
        }
    }
    /* -x / c = -((x + c - 1) / c), so that rounding up has one form. */
    Interval range = dim_range(dim);
    if (range.low == INT64_MIN && range.high < INT32_MAX && divisor < INT32_MAX)
        return dim_negate(dim_div(dim_sub(dim_of(divisor - 1), dim), dim_of(divisor)));
    /* (x/a + y) / c = (x + a*y) / (a*c) */
    for (int i = 0; i < dim_term_count(dim); i++) {
        Term term = dim.sum->terms[i];
        Dim inner = term.atom->right;
        if (term.coefficient == 1 && term.atom->kind == ATOM_DIV && dim_is_static(inner) &&
            inner.constant > 0 && inner.constant < INT32_MAX && divisor < INT32_MAX) {
            Dim others = dim_mul(dim_sub(dim, dim_from_term(term)), inner);
            return dim_div(dim_add(term.atom->left, others), dim_of(inner.constant * divisor));
        }
    }
    return dim_from_atom(ATOM_DIV, dim, dim_of(divisor), interval_div(range, divisor));
}

/* Long division by the divisor's last term. Returns the remainder. */
static Dim divide_terms(Dim dim, Dim divisor, Dim *quotient)
{
    enum { MAX_STEPS = 64 };
    Term leading = divisor.sum->terms[divisor.sum->count - 1];
    *quotient = dim_of(0);
    for (int step = 0, i = dim_term_count(dim) - 1; step < MAX_STEPS && i >= 0; i--) {
        Dim part;
        if (!term_divide(dim.sum->terms[i], leading, &part))
            continue;
        *quotient = dim_add(*quotient, part);
        dim = dim_sub(dim, dim_mul(part, divisor));
        i = dim_term_count(dim);
        step++;
    }
    return dim;
}

/* The largest value of an atom that is not negative, with each loop variable at its last step. */
static Dim atom_ceiling(const Atom *atom)
{
    if (atom->kind == ATOM_INDEX)
        return dim_sub(atom->extent, dim_of(1));
    if (atom->kind != ATOM_PRODUCT)
        return lone(atom);
    return dim_mul(atom_ceiling(atom_of(atom->left)), atom_ceiling(atom_of(atom->right)));
}

/* Whether 0 <= dim < limit follows from the extents of its loop variables. */
static bool stays_below(Dim dim, Dim limit)
{
    /* a / b < limit if a < limit * b. */
    const Atom *atom = dim_term_count(dim) == 1 ? atom_of(dim) : NULL;
    if (atom && atom->kind == ATOM_DIV && dim_equal(dim, lone(atom)) &&
        dim_range(atom->right).low >= 0 && stays_below(atom->left, dim_mul(limit, atom->right)))
        return true;
    Dim ceiling = dim_of(dim.constant);
    for (int i = 0; i < dim_term_count(dim); i++) {
        Term term = dim.sum->terms[i];
        if (term.coefficient < 0 || term.atom->range.low < 0)
            return false;
        ceiling = dim_add(ceiling, dim_mul(dim_of(term.coefficient), atom_ceiling(term.atom)));
    }
    return dim.constant >= 0 && dim_range(dim_sub(ceiling, limit)).high < 0;
}

static Dim divide_by_expression(Dim dim, Dim divisor)
{
    Dim whole, rest = divide_terms(dim, divisor, &whole);
    if (dim_is(rest, 0) || stays_below(rest, divisor))
        return whole;
    if (stays_below(dim, divisor))
        return dim_of(0);
    if (dim_term_count(rest) >= dim_term_count(dim)) {
        whole = dim_of(0);
        rest = dim;
    }
    Interval range = dim_range(rest);
    bool natural = range.low >= 0 && dim_range(divisor).low >= 0;
    range = natural ? (Interval){ 0, range.high } : (Interval){ INT64_MIN, INT64_MAX };
    return dim_add(whole, dim_from_atom(ATOM_DIV, rest, divisor, range));
}

Dim dim_div(Dim a, Dim b)
{
    Dim quotient;
    if (!dim_is_static(b))
        return divide_by_expression(a, b);
    if (b.constant == 0)
        return b;
    if (b.constant < 0)
        return dim_div(dim_negate(a), dim_negate(b));

    Split parts = split(a, b.constant);
    if (divide_by_range(parts, b.constant, &quotient))
        return quotient;
    return dim_add(parts.whole, divide_rest(parts.rest, b.constant));
}

Dim dim_ceil_div(Dim a, Dim b)
{
    return dim_add(dim_div(dim_sub(a, dim_of(1)), b), dim_of(1));
}

Dim dim_round_up(Dim a, Dim b)
{
    return dim_mul(dim_ceil_div(a, b), b);
}

Dim dim_mod(Dim a, Dim b)
{
    return dim_sub(a, dim_mul(b, dim_div(a, b)));
}

static bool at_most(Dim a, Dim b)
{
    return dim_range(a).high <= dim_range(b).low || dim_range(dim_sub(a, b)).high <= 0;
}

static Dim extreme(AtomKind kind, Dim a, Dim b)
{
    if (at_most(a, b))
        return kind == ATOM_MIN ? a : b;
    if (at_most(b, a))
        return kind == ATOM_MIN ? b : a;
    Interval x = dim_range(a), y = dim_range(b);
    Interval range = kind == ATOM_MIN ? (Interval){ MIN(x.low, y.low), MIN(x.high, y.high) }
                                      : (Interval){ MAX(x.low, y.low), MAX(x.high, y.high) };
    return dim_compare(a, b) < 0 ? dim_from_atom(kind, a, b, range)
                                 : dim_from_atom(kind, b, a, range);
}

Dim dim_min(Dim a, Dim b)
{
    return extreme(ATOM_MIN, a, b);
}

Dim dim_max(Dim a, Dim b)
{
    return extreme(ATOM_MAX, a, b);
}
