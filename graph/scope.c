#include "graph/scope.h"

Scope scope_new(const Scope *outer)
{
    return (Scope){ outer, g_hash_table_new_full(NULL, NULL, NULL, g_free) };
}

void scope_clear(Scope *scope)
{
    g_hash_table_unref(scope->values);
}

bool scope_bind(Scope *scope, Dim symbol, int64_t value)
{
    Interval range = dim_range(symbol);
    if (value < range.low || value > range.high)
        return false;
    g_hash_table_insert(scope->values, (void *)symbol.sum, g_memdup2(&value, sizeof value));
    return true;
}

void scope_bind_shape(Scope *scope, const Shape *shape, const Tensor *tensor)
{
    for (int axis = 0; axis < MIN(shape->rank, tensor->rank); axis++) {
        Dim dim = shape->dims[axis];
        if (dim_is_symbol(dim) && !dim_is_static(scope_resolve(scope, dim)))
            scope_bind(scope, dim, tensor->sizes[axis]);
    }
}

static Dim look_up(Dim symbol, void *innermost)
{
    for (const Scope *scope = innermost; scope; scope = scope->outer) {
        const int64_t *value = g_hash_table_lookup(scope->values, symbol.sum);
        if (value)
            return dim_of(*value);
    }
    return symbol;
}

Dim scope_resolve(const Scope *scope, Dim dim)
{
    return dim_is_static(dim) ? dim : dim_map_symbols(dim, look_up, (void *)scope);
}

Shape scope_resolve_shape(const Scope *scope, const Shape *shape)
{
    Shape resolved = *shape;
    for (int axis = 0; axis < shape->rank; axis++)
        resolved.dims[axis] = scope_resolve(scope, shape->dims[axis]);
    return resolved;
}
