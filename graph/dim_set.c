#include "graph/dim_set.h"

typedef struct Member {
    Dim dim; /* first, so that a Dim is a key to look up */
    int position;
} Member;

static guint hash_dim(gconstpointer key)
{
    const Dim *dim = key;
    return g_direct_hash(dim->sum) + g_int64_hash(&dim->constant);
}

static gboolean are_same_dim(gconstpointer a, gconstpointer b)
{
    return dim_equal(*(const Dim *)a, *(const Dim *)b);
}

DimSet *dim_set_new(void)
{
    DimSet *set = g_new(DimSet, 1);
    *set = (DimSet){ dim_list_new(), g_hash_table_new_full(hash_dim, are_same_dim, g_free, NULL) };
    return set;
}

void dim_set_free(DimSet *set)
{
    g_array_unref(set->dims);
    g_hash_table_unref(set->positions);
    g_free(set);
}

int dim_set_find(const DimSet *set, Dim dim)
{
    const Member *member = g_hash_table_lookup(set->positions, &dim);
    return member ? member->position : -1;
}

bool dim_set_add(DimSet *set, Dim dim)
{
    if (dim_set_has(set, dim))
        return false;
    Member member = { dim, (int)dim_set_count(set) };
    g_array_append_val(set->dims, dim);
    return g_hash_table_add(set->positions, g_memdup2(&member, sizeof member));
}

void dim_set_add_all(DimSet *set, const GArray *list)
{
    for (guint i = 0; i < list->len; i++)
        dim_set_add(set, dim_list_at(list, i));
}

void dim_set_add_symbols(DimSet *set, Dim dim)
{
    g_autoptr(GArray) symbols = dim_symbols(dim);
    dim_set_add_all(set, symbols);
}

void dim_set_truncate(DimSet *set, guint count)
{
    for (guint i = count; i < dim_set_count(set); i++)
        g_hash_table_remove(set->positions, &g_array_index(set->dims, Dim, i));
    g_array_set_size(set->dims, count);
}
