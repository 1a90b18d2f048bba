/* A join remembers its members, so that joining it with one of them gives it again and it does not
 * grow with each layer of a model. The join of a few is a formula, the same in whatever order they
 * met. The join of more gets a name, so that it does not grow with each input either. */
#include "graph/joins.h"

#include "graph/symbol_source.h"

/* A member that is forgotten only costs another name, if it is met again. */
enum { MAX_IN_FORMULA = 4, MAX_REMEMBERED = 16 };

/* Those of a name start with that name, which stands for any that are forgotten. */
static void add_members(const Builder *b, Dim size, GArray *members)
{
    const GArray *known = symbol_source_members(b->graph->symbol_source, size);
    for (guint i = 0; i < (known ? known->len : 1); i++)
        dim_list_add(members, known ? dim_list_at(known, i) : size);
}

static bool includes(const Builder *b, Dim whole, Dim part)
{
    g_autoptr(GArray) members = dim_list_new();
    add_members(b, whole, members);
    guint count = members->len;
    if (!dim_list_has(members, part))
        add_members(b, part, members);
    return members->len == count;
}

static int by_structure(gconstpointer a, gconstpointer b)
{
    return dim_compare(*(const Dim *)a, *(const Dim *)b);
}

/* The largest, unless one is 0. */
static Dim formula(const Dim *sizes, guint count)
{
    Dim largest = sizes[0], is_filled = dim_of(1);
    for (guint i = 0; i < count; i++) {
        largest = dim_max(largest, sizes[i]);
        is_filled = dim_min(is_filled, sizes[i]);
    }
    return dim_mul(largest, is_filled);
}

Dim join_sizes(Builder *b, Dim x, Dim y)
{
    if (includes(b, x, y))
        return x;
    if (includes(b, y, x))
        return y;
    GArray *members = dim_list_new();
    add_members(b, y, members);
    add_members(b, x, members);
    Dim joined;
    if (members->len > MAX_IN_FORMULA && b->graph->may_name_sizes) {
        joined = ir_name_size(b, formula((Dim[]){ x, y }, 2));
        g_array_prepend_val(members, joined);
        g_array_set_size(members, MIN(members->len, MAX_REMEMBERED));
    } else {
        g_array_sort(members, by_structure);
        joined = formula((const Dim *)members->data, members->len);
    }
    symbol_source_set_members(b->graph->symbol_source, joined, members);
    return joined;
}
