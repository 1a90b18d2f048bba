/* The driver of every pass that replaces values by equal ones.
 *
 * A sweep visits each live node once, producers first, and tries the rules in order. The nodes
 * that a rule makes are visited next, so a rule always sees operands that no rule applies to, and
 * a change travels down the whole graph in one sweep. A rule must therefore never match what it
 * has made. Use counts stay exact while a sweep runs. No guard is lost, and no rule sees
 * a node that defines symbols.
 */
#ifndef PASSES_REWRITE_H
#define PASSES_REWRITE_H

#include "graph/builder.h"

#define ANY_OP OP_COUNT

typedef struct Rule {
    Op op;
    /* What replaces the node's one result, or NULL. It may fail in the builder, whose origin is
     * the node's. Nodes that it makes and does not use are dropped. */
    Value *(*apply)(Builder *b, const Node *node);
} Rule;

/* One sweep over a sorted graph of primitives, which it leaves sorted and without dead nodes.
 * `tables` ends with NULL, and each table with a zeroed rule. */
bool rewrite(Graph *graph, const Rule *const *tables, void *context, GError **error);
/* In a rule: the context that rewrite() was given. */
void *rewrite_context(Builder *b);

/* A node like `node`, with other operands. */
Value *rebuild(Builder *b, const Node *node, const Params *params, Value *const *in);

#endif
