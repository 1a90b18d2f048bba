#include "ops/sizes.h"

#include "graph/dim_prove.h"
#include "graph/guards.h"

enum { USUAL_SIZE = 1 << 10 };

Dim smaller_dim(Dim x, Dim y)
{
    return dim_surely_at_least(y, x) ? x : dim_surely_at_least(x, y) ? y : dim_min(x, y);
}

Dim larger_dim(Dim x, Dim y)
{
    return dim_surely_at_least(x, y) ? x : dim_surely_at_least(y, x) ? y : dim_max(x, y);
}

static Dim usual_size(Dim symbol, void *unused)
{
    (void)unused;
    Interval range = dim_range(symbol);
    return dim_of(CLAMP(USUAL_SIZE, range.low, range.high));
}

int64_t usual_value(Dim dim)
{
    return dim_value(dim_map_symbols(dim, usual_size, NULL));
}

bool assume_at_least(Builder *b, Dim x, Dim least)
{
    Dim zero = dim_of(0), margin = dim_sub(x, least);
    if (dim_surely_at_least(x, least) || graph_knows_equal(b->graph, dim_min(margin, zero), zero) ||
        graph_knows_equal(b->graph, dim_min(dim_sub(margin, dim_of(1)), zero), zero))
        return true;
    return !b->graph->broadcasts_either_way && usual_value(margin) >= 0 &&
           ir_assume_equal(b, dim_min(margin, zero), zero);
}
