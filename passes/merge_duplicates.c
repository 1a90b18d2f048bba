/* Common-subexpression removal: the first of several equal nodes stands for them all. */
#include "graph/primitives.h"
#include "passes/passes.h"

static guint hash_node(const void *node)
{
    return primitive_hash(node);
}

static gboolean equal_nodes(const void *a, const void *b)
{
    return primitive_equal(a, b);
}

static Value *reuse_first(Builder *b, const Node *node)
{
    GHashTable *seen = rewrite_context(b);
    const Node *first = g_hash_table_lookup(seen, node);
    if (!first)
        g_hash_table_add(seen, (void *)node);
    return first ? first->out[0] : NULL;
}

bool merge_duplicates(Graph *graph, GError **error)
{
    static const Rule rules[] = { { ANY_OP, reuse_first }, { 0 } };
    g_autoptr(GHashTable) seen = g_hash_table_new(hash_node, equal_nodes);
    return rewrite(graph, (const Rule *[]){ rules, NULL }, seen, error);
}
