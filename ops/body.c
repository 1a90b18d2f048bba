#include "ops/body.h"

#include "ops/container.h"
#include "ops/text/strings.h"

Body *body_new(const Call *outer, const char *name)
{
    Body *body = g_new0(Body, 1);
    body->outer = outer;
    body->builder = (Builder){ .graph = ir_new_body(outer->b, name), .origin = outer->b->origin };
    body->builder.graph->may_name_sizes = outer->b->graph->may_name_sizes;
    body->inliner = (Inliner){ .inline_graph = outer->inliner->inline_graph,
                               .lowered = g_hash_table_new(NULL, NULL),
                               .guesses = outer->inliner->guesses };
    body->op = *outer;
    body->op.b = &body->builder;
    body->op.inliner = &body->inliner;
    body->operands = g_ptr_array_new();
    body->passed = g_hash_table_new(NULL, NULL);
    return body;
}

void body_free(Body *body)
{
    g_clear_error(&body->builder.error);
    graph_unref(body->builder.graph);
    g_hash_table_unref(body->inliner.lowered);
    g_ptr_array_unref(body->operands);
    g_hash_table_unref(body->passed);
    g_free(body);
}

Value *body_add_input(Body *body, Value *operand, const Shape *shape)
{
    g_ptr_array_add(body->operands, operand);
    return graph_add_input(body->builder.graph, operand->name, operand->type, shape);
}

static Value *pass_container(Body *body, const Value *container)
{
    const Node *node = container->node;
    Value **parts = op_new(body->outer, Value *, node->input_count);
    for (int i = 0; i < node->input_count; i++)
        parts[i] = body_pass(body, node->in[i]);
    return container_like(&body->builder, container, parts);
}

Value *body_pass(Body *body, Value *value)
{
    Value *inner = g_hash_table_lookup(body->passed, value);
    if (inner)
        return inner;
    inner = value->kind == VALUE_TENSOR && !holds_strings(value) ? ir_import(&body->builder, value)
                                                                 : pass_container(body, value);
    inner = inner ? inner : body_add_input(body, value, &value->shape);
    g_hash_table_insert(body->passed, value, inner);
    return inner;
}

static void capture_value(Body *body, Value *source)
{
    Value *outer = g_hash_table_lookup(body->outer->inliner->lowered, source);
    if (outer)
        g_hash_table_insert(body->inliner.lowered, source, body_pass(body, outer));
}

static void capture_subgraphs(Body *body, const Node *node);

static void capture_graph(Body *body, const Graph *graph)
{
    for (guint i = 0; i < graph->nodes->len; i++) {
        const Node *node = graph_node(graph, i);
        for (int j = 0; j < node->input_count; j++)
            capture_value(body, node->in[j]);
        capture_subgraphs(body, node);
    }
    for (guint i = 0; i < graph->outputs->len; i++)
        capture_value(body, graph_output(graph, i));
}

static void capture_subgraphs(Body *body, const Node *node)
{
    for (guint i = 0; node->attrs && i < node->attrs->len; i++) {
        const Attr *attr = node->attrs->pdata[i];
        if (attr->kind == ATTR_GRAPH)
            capture_graph(body, attr->graph);
    }
}

void body_capture(Body *body)
{
    if (body->outer->inliner->turn)
        body->inliner.turn = body_pass(body, body->outer->inliner->turn);
    capture_subgraphs(body, body->outer->node);
}

bool body_finish(Body *body)
{
    Builder *outer = body->outer->b;
    if (body->builder.error && !outer->error) {
        outer->error = g_steal_pointer(&body->builder.error);
        outer->origin = body->builder.origin;
    }
    return !outer->error;
}

Value **body_operands(const Body *body, Value *first)
{
    Value **all = op_new(body->outer, Value *, 1 + body->operands->len);
    all[0] = first;
    for (guint i = 0; i < body->operands->len; i++)
        all[1 + i] = body->operands->pdata[i];
    return all;
}

const Graph *op_subgraph(const Call *op, const char *name, int inputs, int outputs)
{
    const Attr *attr = op_attr(op, name, ATTR_GRAPH, false);
    if (op->b->error)
        return NULL;
    const Graph *graph = attr->graph;
    if ((int)graph->inputs->len == inputs && (int)graph->outputs->len == outputs)
        return graph;
    op_invalid(op, "%s has %u inputs and %u outputs, but needs %d and %d", name, graph->inputs->len,
               graph->outputs->len, inputs, outputs);
    return NULL;
}

void op_inline(const Call *op, const Graph *graph, Value *const *inputs, Value **outputs)
{
    op->inliner->inline_graph(op->b, op->inliner, graph, inputs, outputs);
}
