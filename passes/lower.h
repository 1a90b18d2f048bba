/* Lowering: from operators, as a frontend gives them, to primitives with types and shapes. */
#ifndef PASSES_LOWER_H
#define PASSES_LOWER_H

#include "graph/graph.h"

/* A new, sorted graph of primitives with the inputs, outputs and names of the sorted `source`.
 *
 * The source may mix operators, constants, typed primitives, and operators that bear a primitive's
 * name. If any operator is unsupported, the one error lists them all. The result shares the
 * source's tensors but does not need the source itself. */
Graph *lower_operators(const Graph *source, GError **error);

/* unsupported.c: its first step, which only looks the operators up. */
bool check_supported(const Graph *source, GError **error);
/* Whether an operator node has the name of a primitive. */
bool names_primitive(const Node *node);

#endif
