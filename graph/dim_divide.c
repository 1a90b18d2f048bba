/* Quotients, minima and maxima, simplified by what is known of their operands' ranges.
 *
 * The backend relies on these rules to see through reshapes: an index that was split by division
 * and put together again must come out as it went in.
 */
#include "graph/dim_terms.h"
#include "kernels/index.h"

static int64_t gcd(int64_t a, int64_t b)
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
            int64_t smaller = gcd(common, dim.sum->terms[(i + j) % dim.sum->count].coefficient);
            Dim quotient;
            if (smaller == 1)
                continue;
            common = smaller;
            if (divide_by_range(split(dim, common), common, &quotient))
                return dim_div(quotient, dim_of(divisor / common));
        }
    }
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
    return dim_from_atom(ATOM_DIV, dim, dim_of(divisor), interval_div(dim_range(dim), divisor));
}

/* Long division by the divisor's last term, as far as is needed for the -1 of a Reshape. */
static bool divide_exactly(Dim dim, Dim divisor, Dim *quotient)
{
    enum { MAX_STEPS = 32 };
    Term leading = divisor.sum->terms[divisor.sum->count - 1];
    *quotient = dim_of(0);
    for (int step = 0; step < MAX_STEPS && dim.sum; step++) {
        Dim part;
        if (!term_divide(dim.sum->terms[dim.sum->count - 1], leading, &part))
            return false;
        *quotient = dim_add(*quotient, part);
        dim = dim_sub(dim, dim_mul(part, divisor));
    }
    return dim_is(dim, 0);
}

Dim dim_div(Dim a, Dim b)
{
    Dim quotient;
    if (!dim_is_static(b)) {
        if (divide_exactly(a, b, &quotient))
            return quotient;
        Interval range = dim_range(a);
        bool natural = range.low >= 0 && dim_range(b).low >= 0;
        return dim_from_atom(ATOM_DIV, a, b,
                             natural ? (Interval){ 0, range.high }
                                     : (Interval){ INT64_MIN, INT64_MAX });
    }
    if (b.constant == 0)
        return b;
    if (b.constant < 0)
        return dim_div(dim_sub(dim_of(0), a), dim_sub(dim_of(0), b));

    Split parts = split(a, b.constant);
    if (divide_by_range(parts, b.constant, &quotient))
        return quotient;
    return dim_add(parts.whole, divide_rest(parts.rest, b.constant));
}

Dim dim_ceil_div(Dim a, Dim b)
{
    return dim_add(dim_div(dim_sub(a, dim_of(1)), b), dim_of(1));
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
