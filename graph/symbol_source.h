/* What a graph and its bodies share to make up dimensions. */
#ifndef GRAPH_SYMBOL_SOURCE_H
#define GRAPH_SYMBOL_SOURCE_H

#include "graph/graph.h"

SymbolSource *symbol_source_new(void);
SymbolSource *symbol_source_ref(SymbolSource *source);
void symbol_source_unref(SymbolSource *source);

/* Named #1, #2 and so on. */
Dim symbol_source_fresh(SymbolSource *source, Interval range);
/* From now on, fresh names differ from all those in `graph` and its subgraphs. */
void symbol_source_avoid(SymbolSource *source, const Graph *graph);

/* Gives the symbol's range to its name, for the texts that are parsed from now on. */
void symbol_source_declare(SymbolSource *source, Dim symbol);
/* An array of Dim. */
const GArray *symbol_source_declared(const SymbolSource *source);
/* The declared symbol of that name, or else `symbol` itself. */
Dim symbol_source_bound(const SymbolSource *source, Dim symbol);
/* dim_parse(), with the declared ranges. `source` may be NULL. */
bool symbol_source_parse(const SymbolSource *source, const char *text, Dim *dim, GError **error);

/* For graph/joins.c: a list of sizes that `joined` is the broadcast of, or NULL. */
const GArray *symbol_source_members(const SymbolSource *source, Dim joined);
/* Takes the list. */
void symbol_source_set_members(SymbolSource *source, Dim joined, GArray *members);

#endif
