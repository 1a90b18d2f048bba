/* Primitives by name and attributes, for the text form, and their comparison and checking. */
#ifndef GRAPH_PRIMITIVES_H
#define GRAPH_PRIMITIVES_H

#include "graph/builder.h"

/* "transpose", "conv". An elementwise node goes by its function: "add". Never capitalised, which
 * tells primitives from operators. */
const char *primitive_name(const Node *node);
bool primitive_exists(const char *name);
/* The node's parameters as attributes. A symbolic dimension is a string, as dim_parse() reads. */
GPtrArray *primitive_attrs(const Node *node);
/* The reverse of the two above. Missing, unknown and ill-typed attributes fail, giving NULL. */
Node *ir_named_node(Builder *b, const char *name, const GPtrArray *attrs, int input_count,
                    Value *const *in);

/* Whether two primitives have the same parameters and the very same operands. Large constants
 * are equal only if they share their storage. */
bool primitive_equal(const Node *a, const Node *b);
guint primitive_hash(const Node *node);

/* Checks a sorted graph: order, symbols, and each primitive's types and shapes. */
bool graph_verify(const Graph *graph, GError **error);

#endif
