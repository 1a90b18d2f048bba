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

static bool is_guarded(const Builder *b, Dim margin)
{
    return graph_knows_equal(b->graph, dim_min(margin, dim_of(0)), dim_of(0));
}

bool known_at_least(const Builder *b, Dim x, Dim least)
{
    Dim margin = dim_sub(x, least);
    if (dim_is_static(margin))
        return dim_value(margin) >= 0;
    return dim_surely_at_least(x, least) || is_guarded(b, margin) ||
           is_guarded(b, dim_sub(margin, dim_of(1)));
}

bool assume_at_least(Builder *b, Dim x, Dim least)
{
    Dim margin = dim_sub(x, least);
    return known_at_least(b, x, least) ||
           (!b->graph->broadcasts_either_way && usual_value(margin) >= 0 &&
            ir_assume_equal(b, dim_min(margin, dim_of(0)), dim_of(0)));
}
