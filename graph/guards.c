/* Each condition is proved, refuted, or left to the run as a guard. */
#include "graph/guards.h"

#include "graph/dim_prove.h"
#include "graph/symbols.h"

static bool has_guard(const Graph *graph, Dim zero)
{
    Dim negated = dim_sub(dim_of(0), zero);
    for (guint i = 0; i < graph->guards->len; i++) {
        Dim known = g_array_index(graph->guards, Guard, i).zero;
        if (dim_equal(known, zero) || dim_equal(known, negated))
            return true;
    }
    return false;
}

void graph_add_guard(Graph *graph, Guard guard)
{
    guard.reason = intern_text(guard.reason);
    guard.origin.name = intern_text(guard.origin.name);
    guard.origin.op_type = intern_text(guard.origin.op_type);
    g_array_append_val(graph->guards, guard);
}

bool graph_knows_equal(const Graph *graph, Dim x, Dim y)
{
    return dim_surely_equal(x, y) || has_guard(graph, dim_sub(x, y));
}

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

static Dim shortfall(Dim x, Dim least)
{
    return dim_min(dim_sub(x, least), dim_of(0));
}

bool ir_guard_at_least(Builder *b, Dim x, Dim least, const char *reason)
{
    if (dim_surely_at_least(x, least))
        return true;
    if (dim_surely_less(x, least))
        return false;
    /* A size that must be positive is often checked for its sign next. */
    if (!has_guard(b->graph, shortfall(x, least)) &&
        !has_guard(b->graph, shortfall(x, dim_add(least, dim_of(1)))))
        graph_add_guard(b->graph, (Guard){ shortfall(x, least), b->origin, reason, false });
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
    Dim nearest = dim_min(dim_abs(dim_sub(dim, target)), dim_abs(dim_sub(dim, dim_of(1))));
    return ir_guard_equal(b, nearest, dim_of(0), BROADCAST_REASON);
}

void graph_settle_guards(Graph *graph, guint first_new)
{
    g_autoptr(GArray) late = dim_list_new();
    graph_defined_symbols(graph, late);
    bool is_any_late = false, is_any_assumed = false;
    for (guint i = 0; i < first_new; i++) {
        const Guard *guard = &g_array_index(graph->guards, Guard, i);
        is_any_late |= dim_mentions_any(guard->zero, late);
        is_any_assumed |= guard->is_assumption;
    }
    if (!is_any_late)
        g_array_set_size(graph->guards, first_new);
    for (guint i = first_new; i < graph->guards->len; i++)
        g_array_index(graph->guards, Guard, i).is_assumption = is_any_assumed;
}
