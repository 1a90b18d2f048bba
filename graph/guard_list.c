/* A guard is filed under just one of its symbols, the one with the fewest so far. So a symbol that
 * is in every guard, as a batch size may be, does not make its list long. */
#include "graph/guard_list.h"

#include "graph/intern.h"

/* The positions of the guards, rising; or NULL. */
static GArray *filed_under(const Graph *graph, Dim symbol)
{
    return g_hash_table_lookup(graph->guards_by_symbol, symbol.sum);
}

static guint count_filed(const Graph *graph, Dim symbol)
{
    const GArray *filed = filed_under(graph, symbol);
    return filed ? filed->len : 0;
}

static void file_guard(Graph *graph, guint position)
{
    g_autoptr(GArray) symbols = dim_symbols(graph_guard(graph, position)->zero);
    if (symbols->len == 0)
        return;
    Dim key = dim_list_at(symbols, 0);
    for (guint i = 1; i < symbols->len; i++) {
        if (count_filed(graph, dim_list_at(symbols, i)) <= count_filed(graph, key))
            key = dim_list_at(symbols, i);
    }
    if (!filed_under(graph, key))
        g_hash_table_insert(graph->guards_by_symbol, (void *)key.sum,
                            g_array_new(FALSE, FALSE, sizeof(guint)));
    g_array_append_val(filed_under(graph, key), position);
}

void graph_append_guard(Graph *graph, Guard guard)
{
    guard.reason = intern_text(guard.reason);
    guard.origin.name = intern_text(guard.origin.name);
    guard.origin.op_type = intern_text(guard.origin.op_type);
    g_array_append_val(graph->guards, guard);
    file_guard(graph, graph->guards->len - 1);
}

void graph_truncate_guards(Graph *graph, guint count)
{
    g_array_set_size(graph->guards, count);
    g_hash_table_remove_all(graph->guards_by_symbol);
    for (guint i = 0; i < count; i++)
        file_guard(graph, i);
}

static bool mentions_only(Dim dim, GArray *symbols)
{
    guint count = symbols->len;
    dim_collect_symbols(dim, symbols);
    bool has_no_other = symbols->len == count;
    g_array_set_size(symbols, count);
    return has_no_other;
}

GArray *graph_zeros_within(const Graph *graph, Dim dim)
{
    GArray *zeros = dim_list_new();
    g_autoptr(GArray) symbols = dim_symbols(dim);
    for (guint i = 0; i < symbols->len; i++) {
        const GArray *filed = filed_under(graph, dim_list_at(symbols, i));
        for (guint j = 0; filed && j < filed->len; j++) {
            Dim zero = graph_guard(graph, g_array_index(filed, guint, j))->zero;
            if (mentions_only(zero, symbols))
                g_array_append_val(zeros, zero);
        }
    }
    return zeros;
}
