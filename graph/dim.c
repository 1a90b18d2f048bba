/* The polynomial ring: interning, sums, products and ranges. */
#include "graph/dim_terms.h"
#include "graph/intern.h"

#include <string.h>
#include <xxhash.h>

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int64_t saturating_add(int64_t a, int64_t b)
{
    int64_t sum = 0;
    if (__builtin_add_overflow(a, b, &sum))
        return a < 0 ? INT64_MIN : INT64_MAX;
    return sum;
}

static int64_t saturating_mul(int64_t a, int64_t b)
{
    int64_t product = 0;
    if (__builtin_mul_overflow(a, b, &product))
        return (a < 0) != (b < 0) ? INT64_MIN : INT64_MAX;
    return product;
}

/* No bound stays none, even times -1: doubling takes -INT64_MAX to INT64_MIN. */
static int64_t bound_mul(int64_t a, int64_t b)
{
    bool unbounded = a == INT64_MIN || a == INT64_MAX || b == INT64_MIN || b == INT64_MAX;
    return saturating_mul(saturating_mul(a, b), unbounded ? 2 : 1);
}

static Interval interval_add(Interval a, Interval b)
{
    return (Interval){
        MIN(a.low, b.low) == INT64_MIN ? INT64_MIN : saturating_add(a.low, b.low),
        MAX(a.high, b.high) == INT64_MAX ? INT64_MAX : saturating_add(a.high, b.high),
    };
}

static Interval interval_mul(Interval a, Interval b)
{
    int64_t corners[] = { bound_mul(a.low, b.low), bound_mul(a.low, b.high),
                          bound_mul(a.high, b.low), bound_mul(a.high, b.high) };
    Interval product = { corners[0], corners[0] };
    for (size_t i = 1; i < G_N_ELEMENTS(corners); i++)
        product = (Interval){ MIN(product.low, corners[i]), MAX(product.high, corners[i]) };
    return product;
}

typedef struct Bytes {
    const void *data;
    size_t size;
} Bytes;

static guint hash_bytes(gconstpointer key)
{
    const Bytes *bytes = key;
    return (guint)XXH3_64bits(bytes->data, bytes->size);
}

static gboolean are_same_bytes(gconstpointer left, gconstpointer right)
{
    const Bytes *a = left, *b = right;
    return a->size == b->size && memcmp(a->data, b->data, a->size) == 0;
}

/* The one lasting copy of these bytes. Atoms and sums have no padding, so bytes compare well. */
static const void *intern(const void *data, size_t size)
{
    static GMutex lock;
    static GHashTable *table;

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    (void)locker;
    if (!table)
        table = g_hash_table_new(hash_bytes, are_same_bytes);
    Bytes *kept = g_hash_table_lookup(table, &(Bytes){ data, size });
    if (!kept) {
        kept = g_malloc(sizeof *kept + size);
        *kept = (Bytes){ memcpy(kept + 1, data, size), size };
        g_hash_table_add(table, kept);
    }
    return kept->data;
}

static int atom_compare(const Atom *a, const Atom *b)
{
    if (a == b)
        return 0;
    int order = ORDER(a->degree, b->degree);
    order = order ? order : ORDER(a->kind, b->kind);
    order = order ? order : g_strcmp0(a->name, b->name);
    order = order ? order : dim_compare(a->left, b->left);
    order = order ? order : dim_compare(a->right, b->right);
    order = order ? order : dim_compare(a->extent, b->extent);
    order = order ? order : ORDER(a->range.low, b->range.low);
    return order ? order : ORDER(a->range.high, b->range.high);
}

int dim_compare(Dim a, Dim b)
{
    int order = ORDER(dim_term_count(b), dim_term_count(a));
    for (int i = 0; !order && i < dim_term_count(a); i++) {
        Term x = a.sum->terms[i], y = b.sum->terms[i];
        order = atom_compare(x.atom, y.atom);
        order = order ? order : ORDER(x.coefficient, y.coefficient);
    }
    return order ? order : ORDER(a.constant, b.constant);
}

static DimSum *sum_new(int capacity)
{
    return g_malloc0(sizeof(DimSum) + (size_t)capacity * sizeof(Term));
}

static Dim sum_to_dim(int64_t constant, const DimSum *sum)
{
    size_t size = sizeof *sum + (size_t)sum->count * sizeof(Term);
    return (Dim){ constant, sum->count ? intern(sum, size) : NULL };
}

static void sum_append(DimSum *sum, Term term)
{
    if (term.coefficient != 0)
        sum->terms[sum->count++] = term;
}

Dim dim_from_term(Term term)
{
    g_autofree DimSum *sum = sum_new(1);
    sum_append(sum, term);
    return sum_to_dim(0, sum);
}

Dim dim_from_atom(AtomKind kind, Dim left, Dim right, Interval range)
{
    int degree = kind == ATOM_PRODUCT ? 1 + atom_of(right)->degree : 1;
    Atom atom = { kind, degree, NULL, left, right, dim_of(0), range };
    return lone(intern(&atom, sizeof atom));
}

Dim dim_bounded_symbol(const char *name, Interval range)
{
    Atom atom = { ATOM_SYMBOL, 1, intern_text(name), .range = range };
    return lone(intern(&atom, sizeof atom));
}

Dim dim_symbol(const char *name)
{
    return dim_bounded_symbol(name, (Interval){ 0, INT64_MAX });
}

Dim dim_index(const char *name, Dim extent)
{
    int64_t most = dim_range(extent).high;
    Atom atom = { ATOM_INDEX, 1, intern_text(name), .extent = extent,
                  .range = { 0, most == INT64_MAX ? most : MAX(most - 1, 0) } };
    return lone(intern(&atom, sizeof atom));
}

bool dim_is_symbol(Dim dim)
{
    return dim.sum && atom_of(dim)->kind == ATOM_SYMBOL && dim_equal(dim, lone(atom_of(dim)));
}

const char *dim_symbol_name(Dim symbol)
{
    return atom_of(symbol)->name;
}

Dim dim_add_scaled(Dim a, Dim b, int64_t scale)
{
    int64_t constant = saturating_add(a.constant, saturating_mul(b.constant, scale));
    if (!b.sum || scale == 0)
        return (Dim){ constant, a.sum };
    if (!a.sum && scale == 1)
        return (Dim){ constant, b.sum };

    int a_count = a.sum ? a.sum->count : 0, b_count = b.sum->count;
    g_autofree DimSum *sum = sum_new(a_count + b_count);
    for (int i = 0, j = 0; i < a_count || j < b_count;) {
        int order = i >= a_count   ? 1
                    : j == b_count ? -1
                                   : atom_compare(a.sum->terms[i].atom, b.sum->terms[j].atom);
        Term term = order <= 0 ? a.sum->terms[i++] : (Term){ 0, b.sum->terms[j].atom };
        if (order >= 0) {
            int64_t scaled = saturating_mul(b.sum->terms[j++].coefficient, scale);
            term.coefficient = saturating_add(term.coefficient, scaled);
        }
        sum_append(sum, term);
    }
    return sum_to_dim(constant, sum);
}

Dim dim_add(Dim a, Dim b)
{
    return dim_add_scaled(a, b, 1);
}

Dim dim_sub(Dim a, Dim b)
{
    int64_t difference = 0;
    if (a.sum == b.sum && !__builtin_sub_overflow(a.constant, b.constant, &difference))
        return dim_of(difference);
    return dim_add_scaled(a, b, -1);
}

Dim dim_negate(Dim dim)
{
    return dim_sub(dim_of(0), dim);
}

static const Atom *first_factor(const Atom *atom)
{
    return atom->kind == ATOM_PRODUCT ? atom_of(atom->left) : atom;
}

/* NULL stands for the empty product, here and below. */
static const Atom *other_factors(const Atom *atom)
{
    return atom->kind == ATOM_PRODUCT ? atom_of(atom->right) : NULL;
}

static const Atom *atom_mul(const Atom *a, const Atom *b)
{
    if (!a || !b)
        return a ? a : b;
    if (atom_compare(first_factor(a), first_factor(b)) > 0)
        return atom_mul(b, a);
    const Atom *first = first_factor(a);
    const Atom *rest = atom_mul(other_factors(a), b);
    return atom_of(dim_from_atom(ATOM_PRODUCT, lone(first), lone(rest),
                                 interval_mul(first->range, rest->range)));
}

Dim dim_mul(Dim a, Dim b)
{
    Dim product = dim_add_scaled(dim_of(0), b, a.constant);
    product = dim_add_scaled(product, (Dim){ 0, a.sum }, b.constant);
    for (int i = 0; i < dim_term_count(a); i++) {
        for (int j = 0; j < dim_term_count(b); j++) {
            Term x = a.sum->terms[i], y = b.sum->terms[j];
            product = dim_add_scaled(product, lone(atom_mul(x.atom, y.atom)),
                                     saturating_mul(x.coefficient, y.coefficient));
        }
    }
    return product;
}

bool term_divide(Term term, Term divisor, Dim *quotient)
{
    if (term.coefficient == INT64_MIN || term.coefficient % divisor.coefficient != 0)
        return false;
    const Atom *kept = NULL, *wanted = divisor.atom;
    for (const Atom *rest = term.atom; rest; rest = other_factors(rest)) {
        if (wanted && first_factor(rest) == first_factor(wanted))
            wanted = other_factors(wanted);
        else
            kept = atom_mul(kept, first_factor(rest));
    }
    int64_t coefficient = term.coefficient / divisor.coefficient;
    *quotient = kept ? dim_from_term((Term){ coefficient, kept }) : dim_of(coefficient);
    return wanted == NULL;
}

Interval dim_range(Dim dim)
{
    Interval range = { dim.constant, dim.constant };
    for (int i = 0; i < dim_term_count(dim); i++) {
        Term term = dim.sum->terms[i];
        Interval coefficient = { term.coefficient, term.coefficient };
        range = interval_add(range, interval_mul(coefficient, term.atom->range));
    }
    return range;
}
