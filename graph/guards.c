/* Each condition is proved, refuted, or left to the run as a guard. */
#include "graph/guards.h"

#include "graph/dim_prove.h"
#include "graph/dim_solve.h"
#include "graph/guard_list.h"
#include "graph/narrow.h"
#include "graph/symbols.h"

/* Whether `zero` is a multiple of what a guard says is 0. */
static bool has_guard(const Graph *graph, Dim zero)
{
    g_autoptr(GArray) known = graph_zeros_within(graph, zero);
    for (guint i = 0; i < known->len; i++) {
        if (dim_is_multiple(zero, dim_list_at(known, i)))
            return true;
    }
    return false;
}

/* A guard with other symbols might be checked too late. Proofs take time, so few are tried. */
static bool guards_show_natural(const Graph *graph, Dim margin)
{
    enum { MAX_TRIED = 32 };
    g_autoptr(GArray) known = graph_zeros_within(graph, margin);
    for (guint i = 0; i < MIN(known->len, MAX_TRIED); i++) {
        Dim zero = dim_list_at(known, known->len - 1 - i);
        if (dim_surely_at_least(margin, zero) || dim_surely_at_least(margin, dim_negate(zero)))
            return true;
    }
    return false;
}

/* Whether one of the first `count` guards has to wait for a node of the graph. */
static bool has_late_guard(const Graph *graph, guint count, bool must_be_assumption)
{
    for (guint i = 0; i < count && dim_set_count(graph->late_symbols) > 0; i++) {
        const Guard *guard = graph_guard(graph, i);
        if ((guard->is_assumption || !must_be_assumption) &&
            dim_mentions_any(guard->zero, graph->late_symbols))
            return true;
    }
    return false;
}

void graph_add_guard(Graph *graph, Guard guard)
{
    /* It may be checked first, and fail only because that assumption will. */
    guard.is_assumption = guard.is_assumption || has_late_guard(graph, graph->guards->len, true);
    graph_append_guard(graph, guard);
}

bool graph_knows_equal(const Graph *graph, Dim x, Dim y)
{
    Dim zero = dim_sub(x, y);
    return dim_surely_equal(x, y) || has_guard(graph, zero) ||
           dim_surely_equal(graph_narrow(graph, zero), dim_of(0));
}

/* False if they cannot be equal. */
static bool guard_equal(Builder *b, Dim x, Dim y, const char *reason, bool is_assumption)
{
    if (graph_knows_equal(b->graph, x, y))
        return true;
    if (dim_surely_differ(x, y))
        return false;
    graph_add_guard(b->graph, (Guard){ dim_sub(x, y), b->origin, reason, is_assumption });
    return true;
}

bool ir_guard_equal(Builder *b, Dim x, Dim y, const char *reason)
{
    return guard_equal(b, x, y, reason, false);
}

bool ir_assume_equal(Builder *b, Dim x, Dim y)
{
    return guard_equal(b, x, y, BROADCAST_REASON, true);
}

bool ir_require_equal(Builder *b, Dim x, Dim y)
{
    return ir_guard_equal(b, x, y, "the sizes of its inputs must agree");
}

bool graph_knows_at_least(const Graph *graph, Dim x, Dim least)
{
    Dim margin = dim_same_sign(dim_sub(x, least));
    if (dim_surely_at_least(x, least))
        return true;
    return !dim_is_static(margin) && graph->guards->len > 0 &&
           (has_guard(graph, dim_min(margin, dim_of(0))) ||
            graph_ranges_show_natural(graph, margin) || guards_show_natural(graph, margin));
}

bool ir_guard_at_least(Builder *b, Dim x, Dim least, const char *reason)
{
    if (graph_knows_at_least(b->graph, x, least))
        return true;
    if (dim_surely_less(x, least))
        return false;
    Dim shortfall = dim_min(dim_same_sign(dim_sub(x, least)), dim_of(0));
    graph_add_guard(b->graph, (Guard){ shortfall, b->origin, reason, false });
    return true;
}

bool ir_require_at_least(Builder *b, Dim x, Dim least)
{
    return ir_guard_at_least(b, x, least, "a size is outside the range that it can take");
}

bool ir_guard_repeats(Builder *b, Dim dim, Dim target)
{
    if (dim_is(dim, 1) || dim_equal(dim, target))
        return true;
    if (dim_surely_differ(dim, dim_of(1)))
        return ir_guard_equal(b, dim, target, BROADCAST_REASON);
    if (dim_surely_differ(dim, target))
        return ir_guard_equal(b, dim, dim_of(1), BROADCAST_REASON);
    /* 0 if either is. graph/dim_condition.c knows this form, and that of a shortfall. */
    Dim nearest = dim_min(dim_abs(dim_sub(dim, target)), dim_abs(dim_sub(dim, dim_of(1))));
    return ir_guard_equal(b, nearest, dim_of(0), BROADCAST_REASON);
}

void graph_settle_guards(Graph *graph, guint first_new)
{
    if (graph->guards->len > first_new && !has_late_guard(graph, first_new, false))
        graph_truncate_guards(graph, first_new);
}
