/* Dims in the order in which they were added, each found in constant time. For what grows with the
 * model, such as all its symbols: the few of one node go in a plain list. */
#ifndef GRAPH_DIM_SET_H
#define GRAPH_DIM_SET_H

#include "graph/dim.h"

typedef struct DimSet {
    GArray *dims; /* only to be read */
    GHashTable *positions;
} DimSet;

DimSet *dim_set_new(void);
void dim_set_free(DimSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DimSet, dim_set_free)

/* Its position, or -1. */
int dim_set_find(const DimSet *set, Dim dim);
/* False if the set has it already. */
bool dim_set_add(DimSet *set, Dim dim);
void dim_set_add_all(DimSet *set, const GArray *list);
/* Adds the symbols that `dim` mentions, but no loop variable. */
void dim_set_add_symbols(DimSet *set, Dim dim);
/* Keeps only the first `count`. */
void dim_set_truncate(DimSet *set, guint count);

static inline guint dim_set_count(const DimSet *set)
{
    return set->dims->len;
}

static inline Dim dim_set_at(const DimSet *set, guint position)
{
    return g_array_index(set->dims, Dim, position);
}

static inline bool dim_set_has(const DimSet *set, Dim dim)
{
    return dim_set_find(set, dim) >= 0;
}

#endif
