/* What an expression depends on, and the same expression with something else in its place. */
#include "graph/dim_terms.h"

static bool atom_mentions(const Atom *atom, Dim symbol)
{
    return atom == atom_of(symbol) || dim_mentions(atom->left, symbol) ||
           dim_mentions(atom->right, symbol);
}

bool dim_mentions(Dim dim, Dim symbol)
{
    for (int i = 0; i < dim_term_count(dim); i++) {
        if (atom_mentions(dim.sum->terms[i].atom, symbol))
            return true;
    }
    return false;
}

/* Rebuilds `dim` from what `map` gives for its atoms, looking into those that it leaves. */
static Dim map_atoms(Dim dim, SymbolMap *map, void *context)
{
    static Dim (*const rebuild[])(Dim, Dim) = {
        [ATOM_DIV] = dim_div, [ATOM_MIN] = dim_min, [ATOM_MAX] = dim_max, [ATOM_PRODUCT] = dim_mul
    };
    Dim result = dim_of(dim.constant);
    for (int i = 0; i < dim_term_count(dim); i++) {
        const Atom *atom = dim.sum->terms[i].atom;
        Dim whole = lone(atom), mapped = map(whole, context);
        if (!atom->name && dim_equal(mapped, whole)) {
            Dim left = map_atoms(atom->left, map, context),
                right = map_atoms(atom->right, map, context);
            if (!dim_equal(left, atom->left) || !dim_equal(right, atom->right))
                mapped = rebuild[atom->kind](left, right);
        }
        result = dim_add_scaled(result, mapped, dim.sum->terms[i].coefficient);
    }
    return result;
}

static Dim replace_one(Dim leaf, void *pair)
{
    const Dim *from_to = pair;
    return dim_equal(leaf, from_to[0]) ? from_to[1] : leaf;
}

Dim dim_substitute(Dim dim, Dim symbol, Dim replacement)
{
    return dim_mentions(dim, symbol) ? map_atoms(dim, replace_one, (Dim[]){ symbol, replacement })
                                     : dim;
}

static Dim zero_if_index(Dim leaf, void *unused G_GNUC_UNUSED)
{
    return atom_of(leaf)->kind == ATOM_INDEX ? dim_of(0) : leaf;
}

Dim dim_at_loop_start(Dim dim)
{
    return map_atoms(dim, zero_if_index, NULL);
}

typedef struct Mapping {
    SymbolMap *map;
    void *context;
} Mapping;

static Dim replace_symbol(Dim leaf, void *context)
{
    const Mapping *mapping = context;
    return atom_of(leaf)->kind == ATOM_SYMBOL ? mapping->map(leaf, mapping->context) : leaf;
}

Dim dim_map_symbols(Dim dim, SymbolMap *map, void *context)
{
    return map_atoms(dim, replace_symbol, &(Mapping){ map, context });
}

bool dim_stride(Dim dim, Dim symbol, Dim *stride)
{
    *stride = dim_of(0);
    for (int i = 0; i < dim_term_count(dim); i++) {
        Term term = dim.sum->terms[i];
        Dim factor;
        if (!atom_mentions(term.atom, symbol))
            continue;
        if (!term_divide(term, symbol.sum->terms[0], &factor) || dim_mentions(factor, symbol))
            return false;
        *stride = dim_add(*stride, factor);
    }
    return true;
}

int dim_cost(Dim dim)
{
    int cost = 0;
    for (int i = 0; i < dim_term_count(dim); i++) {
        const Atom *atom = dim.sum->terms[i].atom;
        cost += atom->kind == ATOM_DIV || atom->kind == ATOM_MIN || atom->kind == ATOM_MAX;
        cost += dim_cost(atom->left) + dim_cost(atom->right);
    }
    return cost;
}
