#include "passes/rewrite.h"

#include "graph/evaluate.h"
#include "graph/guards.h"

typedef struct Sweep {
    Builder builder; /* first, so that a rule's builder leads back here */
    const Rule *const *tables;
    void *context;
    GPtrArray *waiting;      /* Node: the next to visit is last */
    GPtrArray *replacements; /* Value, by the id of the value that it replaces */
} Sweep;

void *rewrite_context(Builder *b)
{
    return ((Sweep *)b)->context;
}

Value *rebuild(Builder *b, const Node *node, const Params *params, Value *const *in)
{
    Node *made = ir_node(b, node->op, params, node->input_count, in);
    return made ? made->out[0] : node->out[0];
}

static Value *current(const Sweep *sweep, Value *value)
{
    while ((guint)value->id < sweep->replacements->len && sweep->replacements->pdata[value->id])
        value = sweep->replacements->pdata[value->id];
    return value;
}

static void update_operands(const Sweep *sweep, Node *node)
{
    for (int i = 0; i < node->input_count; i++)
        node->in[i] = current(sweep, node->in[i]);
    node_update_facts(sweep->builder.graph, node);
}

/* Takes back the uses of a node that has just lost its last one, and of all that die with it. */
static void release(Node *first)
{
    g_autoptr(GPtrArray) dead = g_ptr_array_new();
    g_ptr_array_add(dead, first);
    while (dead->len > 0) {
        const Node *node = g_ptr_array_steal_index(dead, dead->len - 1);
        for (int i = 0; i < node->input_count; i++) {
            Value *operand = node->in[i];
            if (--operand->uses == 0 && operand->node && !node_is_used(operand->node))
                g_ptr_array_add(dead, operand->node);
        }
    }
}

/* The graph's list of nodes holds only those that the rules have just made. */
static void replace(Sweep *sweep, Node *node, Value *replacement)
{
    Value *old = node->out[0];
    g_assert(replacement != old && replacement->type == old->type);
    if (!replacement->name && replacement->node)
        replacement->name = old->name;
    replacement->uses += old->uses;
    old->uses = 0;
    Graph *graph = sweep->builder.graph;
    g_ptr_array_set_size(sweep->replacements, graph->value_count);
    sweep->replacements->pdata[old->id] = replacement;

    for (guint i = graph->nodes->len; i-- > 0;) {
        Node *made = graph_node(graph, i);
        if (!node_is_used(made))
            continue;
        for (int j = 0; j < made->input_count; j++)
            made->in[j]->uses++;
        g_ptr_array_add(sweep->waiting, made);
    }
    release(node);
}

static Value *apply_rules(Sweep *sweep, const Node *node)
{
    Builder *b = &sweep->builder;
    for (const Rule *const *table = sweep->tables; *table; table++) {
        for (const Rule *rule = *table; rule->apply; rule++) {
            b->origin = node->origin;
            Value *replacement =
                rule->op == node->op || rule->op == ANY_OP ? rule->apply(b, node) : NULL;
            if (!replacement)
                continue;
            /* Dimensions that only a guard makes equal may be spelled differently. */
            const Shape *shape = &node->out[0]->shape;
            g_assert(b->error || !shape_is_static(shape) || !shape_is_static(&replacement->shape) ||
                     shape_equal(shape, &replacement->shape));
            return ir_reshape(b, replacement, shape);
        }
    }
    return NULL;
}

bool rewrite(Graph *graph, const Rule *const *tables, void *context, GError **error)
{
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    g_autoptr(GPtrArray) replacements = g_ptr_array_new();
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    Sweep sweep = { { .graph = graph }, tables, context, waiting, replacements };
    for (guint i = graph->nodes->len; i-- > 0;)
        g_ptr_array_add(waiting, graph_node(graph, i));

    guint guard_count = graph->guards->len;
    while (waiting->len > 0) {
        Node *node = g_ptr_array_steal_index(waiting, waiting->len - 1);
        update_operands(&sweep, node);
        g_ptr_array_set_size(graph->nodes, 0);
        bool may_go = node->output_count == 1 && !op_defines_symbols(node->op);
        Value *replacement = may_go && !sweep.builder.error ? apply_rules(&sweep, node) : NULL;
        if (replacement && !sweep.builder.error)
            replace(&sweep, node, replacement);
        else
            g_ptr_array_add(kept, node);
    }

    g_ptr_array_set_size(graph->nodes, 0);
    g_ptr_array_extend(graph->nodes, kept, NULL, NULL);
    graph_settle_guards(graph, guard_count);
    for (guint i = 0; i < graph->outputs->len; i++)
        graph->outputs->pdata[i] = current(&sweep, graph_output(graph, i));
    return builder_finish(&sweep.builder, error) && graph_sort(graph, error);
}
