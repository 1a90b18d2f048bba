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

/* The symbols in the shapes of its inputs. */
void graph_input_symbols(const Graph *graph, DimSet *symbols);
/* The symbols that a while with these operands binds before each turn. */
void loop_changing_symbols(const Params *params, Value *const *in, GArray *symbols);
/* What an if or a while calls a dimension of its result, if only the run can tell it. */
Dim result_symbol(const Params *params, int port, int axis);

/* Whether `dim` mentions one of the `symbols`. */
bool dim_mentions_any(Dim dim, const DimSet *symbols);

#endif
