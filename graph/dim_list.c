/* Short lists of distinct Dims, and the symbols that an expression mentions. */
#include "graph/dim_terms.h"

GArray *dim_list_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(Dim));
}

bool dim_list_has(const GArray *list, Dim dim)
{
    for (guint i = 0; i < list->len; i++) {
        if (dim_equal(dim_list_at(list, i), dim))
            return true;
    }
    return false;
}

void dim_list_add(GArray *list, Dim dim)
{
    if (!dim_list_has(list, dim))
        g_array_append_val(list, dim);
}

/* Not through dim_map_symbols(), which would build every partial sum on the way. */
static void collect_atoms(Dim dim, bool only_symbols, GArray *list)
{
    for (int i = 0; i < dim_term_count(dim); i++) {
        const Atom *atom = dim.sum->terms[i].atom;
        if (atom->kind == ATOM_SYMBOL || (!only_symbols && atom->kind != ATOM_PRODUCT))
            dim_list_add(list, lone(atom));
        collect_atoms(atom->left, only_symbols, list);
        collect_atoms(atom->right, only_symbols, list);
    }
}

void dim_collect_symbols(Dim dim, GArray *symbols)
{
    collect_atoms(dim, true, symbols);
}

GArray *dim_variables(Dim dim)
{
    GArray *variables = dim_list_new();
    collect_atoms(dim, false, variables);
    return variables;
}

GArray *dim_symbols(Dim dim)
{
    GArray *symbols = dim_list_new();
    dim_collect_symbols(dim, symbols);
    return symbols;
}
