/* Each symbol is exchanged for one with a tighter range, by which expressions simplify. */
#include "graph/narrow.h"

#include "graph/dim_prove.h"
#include "graph/dim_solve.h"
#include "graph/guard_list.h"

typedef struct Narrowing {
    const Graph *graph;
    GArray *wide, *narrow; /* Dim: the symbols that were exchanged, and for what */
} Narrowing;

static Dim tighten(Dim symbol, void *context)
{
    Narrowing *narrowing = context;
    g_autoptr(GArray) zeros = graph_zeros_within(narrowing->graph, symbol);
    Interval range = dim_range(symbol);
    for (guint i = 0; i < zeros->len; i++) {
        Interval allowed = dim_zeros(dim_list_at(zeros, i), symbol);
        range = (Interval){ MAX(range.low, allowed.low), MIN(range.high, allowed.high) };
    }
    if (range.low >= range.high)
        return range.low == range.high ? dim_of(range.low) : symbol;
    Dim narrow = dim_bounded_symbol(dim_symbol_name(symbol), range);
    g_array_append_val(narrowing->wide, symbol);
    g_array_append_val(narrowing->narrow, narrow);
    return narrow;
}

static Dim widen(Dim symbol, void *context)
{
    const Narrowing *narrowing = context;
    for (guint i = 0; i < narrowing->narrow->len; i++) {
        if (dim_equal(dim_list_at(narrowing->narrow, i), symbol))
            return dim_list_at(narrowing->wide, i);
    }
    return symbol;
}

Dim graph_narrow(const Graph *graph, Dim dim)
{
    if (dim_is_static(dim) || graph->guards->len == 0)
        return dim;
    g_autoptr(GArray) wide = dim_list_new();
    g_autoptr(GArray) narrow = dim_list_new();
    Narrowing narrowing = { graph, wide, narrow };
    return dim_map_symbols(dim_map_symbols(dim, tighten, &narrowing), widen, &narrowing);
}

bool graph_ranges_show_natural(const Graph *graph, Dim dim)
{
    g_autoptr(GArray) wide = dim_list_new();
    g_autoptr(GArray) narrow = dim_list_new();
    return dim_surely_at_least(dim_map_symbols(dim, tighten, &(Narrowing){ graph, wide, narrow }),
                               dim_of(0));
}
