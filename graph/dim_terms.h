/* How a Dim is stored. Private to the dim*.c files.
 *
 * Atoms and sums are interned and immutable. They are ordered by structure, never by address or
 * age, so the text of an expression does not depend on what the process did before.
 */
#ifndef GRAPH_DIM_TERMS_H
#define GRAPH_DIM_TERMS_H

#include "graph/dim.h"

typedef enum AtomKind {
    ATOM_SYMBOL,
    ATOM_INDEX,
    ATOM_DIV,
    ATOM_MIN,
    ATOM_MAX,
    ATOM_PRODUCT
} AtomKind;

/* A product is its least factor (left) times the product of the others (right). */
typedef struct Atom {
    AtomKind kind;
    int degree; /* the number of factors */
    const char *name;
    Dim left, right;
    Dim extent; /* of an index */
    Interval range;
} Atom;

typedef struct Term {
    int64_t coefficient; /* never 0 */
    const Atom *atom;
} Term;

struct DimSum {
    int64_t count;
    Term terms[]; /* in the order of their atoms */
};

static inline int dim_term_count(Dim dim)
{
    return dim.sum ? (int)dim.sum->count : 0;
}

Dim dim_from_term(Term term);

/* The Dim that is just this atom. */
static inline Dim lone(const Atom *atom)
{
    return dim_from_term((Term){ 1, atom });
}

/* The reverse; of a longer sum, the first atom. */
static inline const Atom *atom_of(Dim dim)
{
    g_assert(dim.sum);
    return dim.sum->terms[0].atom;
}

/* The atom as it is, with no simplification. */
Dim dim_from_atom(AtomKind kind, Dim left, Dim right, Interval range);
/* a + scale * b */
Dim dim_add_scaled(Dim a, Dim b, int64_t scale);
/* `term` divided by `divisor`, if that leaves no remainder. */
bool term_divide(Term term, Term divisor, Dim *quotient);
/* Of the name that `text` starts with, if that needs no quotes; or 0. */
size_t identifier_length(const char *text);
int64_t greatest_divisor(int64_t a, int64_t b);

#endif
