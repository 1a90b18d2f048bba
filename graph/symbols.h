/* Which symbols a primitive needs, and which it gives a value.
 *
 * A symbol is bound from the shape of a model's input, or at run time by the one node that defines
 * it, and is visible in nested bodies. Whatever mentions a run-time symbol depends on its definer,
 * although no operand says so. Each list is an array of Dim, and gains only the symbols it lacks.
 */
#ifndef GRAPH_SYMBOLS_H
#define GRAPH_SYMBOLS_H

#include "graph/graph.h"

/* The symbols that a primitive needs bound from outside: those of its operands' and results'
 * shapes, of its parameters, and its bodies' free ones, guards included. Not those it defines. */
void node_collect_symbols(const Node *node, GArray *symbols);
/* The symbols that it binds for later nodes. Each is the symbol of a measure, or by itself a
 * dimension of a result of an if or a while. */
void node_defined_symbols(const Node *node, GArray *symbols);

#endif
