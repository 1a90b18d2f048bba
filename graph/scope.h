/* The values of symbols while the evaluator runs a graph. */
#ifndef GRAPH_SCOPE_H
#define GRAPH_SCOPE_H

#include "graph/graph.h"

/* One run of one graph, which also sees the symbols of the runs that enclose it. */
typedef struct Scope {
    const struct Scope *outer; /* or NULL */
    GHashTable *values;        /* from a symbol's `sum` to its int64_t */
} Scope;

Scope scope_new(const Scope *outer);
void scope_clear(Scope *scope);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scope, scope_clear)

/* False if the value is outside the symbol's range. */
bool scope_bind(Scope *scope, Dim symbol, int64_t value);
/* Binds each dimension of `shape` that is a symbol without a value, if the size is in its range. */
void scope_bind_shape(Scope *scope, const Shape *shape, const Tensor *tensor);

/* Symbols without a value stay as they are. `scope` may be NULL. */
Dim scope_resolve(const Scope *scope, Dim dim);
Shape scope_resolve_shape(const Scope *scope, const Shape *shape);

#endif
