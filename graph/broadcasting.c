#include "graph/broadcasting.h"

#include "graph/dim_prove.h"
#include "graph/guards.h"
#include "graph/joins.h"

/* The dimension that lines up with `axis` of a shape of `rank` axes. */
static Dim aligned_dim(const Shape *shape, int rank, int axis)
{
    int own = axis - (rank - shape->rank);
    return own < 0 ? dim_of(1) : shape->dims[own];
}

static bool may_be_one(Dim dim)
{
    return !dim_surely_differ(dim, dim_of(1));
}

/* As when a table of positions is sliced to the length of a sequence: min(n, 512) and n. */
static bool is_capped(Dim dim, Dim whole)
{
    int64_t cap = dim_range(dim).high;
    return cap > 1 && dim_equal(dim, dim_min(whole, dim_of(cap)));
}

/* Whether the two fit only by being equal, since neither is 1 unless the other is. */
static bool must_be_equal(const Builder *b, Dim x, Dim y)
{
    return graph_knows_equal(b->graph, x, y) || is_capped(x, y) || is_capped(y, x);
}

static bool is_assumed_equal(const Builder *b, Dim x, Dim y)
{
    return !b->graph->broadcasts_either_way && !dim_surely_differ(x, y);
}

typedef enum Fit { FIT_NEVER, FIT_AS_TARGET, FIT_AS_ONE, FIT_EITHER_WAY } Fit;

/* How `dim` comes to be as long as `target`. Adds the guard which that needs. */
static Fit fit(Builder *b, Dim dim, Dim target)
{
    if (dim_is(dim, 1))
        return FIT_AS_ONE;
    if (dim_equal(dim, target))
        return FIT_AS_TARGET;
    if (!may_be_one(dim) || dim_is(target, 1) || must_be_equal(b, dim, target))
        return ir_guard_equal(b, dim, target, BROADCAST_REASON) ? FIT_AS_TARGET : FIT_NEVER;
    if (dim_surely_differ(dim, target))
        return ir_guard_equal(b, dim, dim_of(1), BROADCAST_REASON) ? FIT_AS_ONE : FIT_NEVER;
    if (is_assumed_equal(b, dim, target))
        return ir_assume_equal(b, dim, target) ? FIT_AS_TARGET : FIT_NEVER;
    return ir_guard_repeats(b, dim, target) ? FIT_EITHER_WAY : FIT_NEVER;
}

static int complexity(Dim dim)
{
    return dim_is_static(dim) ? 0 : dim_is_symbol(dim) ? 1 : 2 + dim_cost(dim);
}

/* The size to which the two broadcast, if they fit at all. */
static Dim meet(Builder *b, Dim x, Dim y)
{
    if (dim_is(x, 1) || dim_is(y, 1) || dim_equal(x, y))
        return dim_is(x, 1) ? y : x;
    if (may_be_one(x) != may_be_one(y))
        return may_be_one(x) ? y : x;
    if (!may_be_one(x) || must_be_equal(b, x, y) || is_assumed_equal(b, x, y))
        return complexity(y) < complexity(x) ? y : x;
    /* They are known to differ, as n and n + 1 do. By default the smaller is taken to be the 1. */
    if (!b->graph->broadcasts_either_way) {
        bool is_less = dim_surely_less(x, y);
        ir_assume_equal(b, is_less ? x : y, dim_of(1));
        return is_less ? y : x;
    }
    return join_sizes(b, x, y);
}

bool broadcast_shapes(Builder *b, const Shape *x, const Shape *y, Shape *both)
{
    *both = (Shape){ .rank = MAX(x->rank, y->rank) };
    for (int axis = 0; axis < both->rank; axis++) {
        Dim p = aligned_dim(x, both->rank, axis), q = aligned_dim(y, both->rank, axis);
        both->dims[axis] = meet(b, p, q);
        if (fit(b, p, both->dims[axis]) == FIT_NEVER || fit(b, q, both->dims[axis]) == FIT_NEVER)
            return false;
    }
    return true;
}

Value *align_to(Builder *b, Value *x, const Shape *shape)
{
    if (x->shape.rank > shape->rank)
        return NULL;
    Shape respelled = *shape, repeated = *shape;
    for (int axis = 0; axis < shape->rank; axis++) {
        Dim dim = aligned_dim(&x->shape, shape->rank, axis);
        Fit how = fit(b, dim, shape->dims[axis]);
        if (how == FIT_NEVER)
            return NULL;
        if (how == FIT_AS_ONE)
            respelled.dims[axis] = repeated.dims[axis] = dim_of(1);
        if (how == FIT_EITHER_WAY)
            respelled.dims[axis] = dim;
    }
    /* Only an axis that fits either way needs a node to repeat it. */
    x = ir_reshape(b, x, &respelled);
    if (shape_equal(&respelled, &repeated))
        return x;
    const Node *node = ir_node(b, IR_BROADCAST, &(Params){ .shape = repeated }, 1, &x);
    return node ? node->out[0] : x;
}
