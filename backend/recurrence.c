/* Copies the body of each recurrence into the graph around it.
 *
 * The body then reads slices whose start is the step, and is planned like any other nodes: its
 * weights are packed once, and what does not depend on the step runs before the loop. The node that
 * remains takes the initial states, then the next states, then the histories as the body sees them.
 */
#include "backend/planner.h"

static Value *current_element(Planner *planner, const Node *loop, Value *sequence,
                              const Shape *shape)
{
    Builder *b = &planner->builder;
    Params params = { .slice = { step_variable(recurrence_steps(loop)), dim_of(1), 1 } };
    Node *slice = ir_node(b, IR_SLICE, &params, 1, &sequence);
    if (!slice)
        return sequence;
    plan_of(planner, slice->out[0])->recurrence = loop;
    return ir_reshape(b, slice->out[0], shape);
}

static void copy_nodes(Builder *b, const Graph *body, Value **copies)
{
    for (guint i = 0; i < body->nodes->len && !b->error; i++) {
        const Node *node = graph_node(body, i);
        if (node->op == IR_RECURRENCE) {
            ir_fail(b, COMPILE_ERROR_UNSUPPORTED,
                    "one recurrence inside another is not supported\n"
                    "  hint: unroll the inner one");
            return;
        }
        g_autofree Value **in = g_new(Value *, node->input_count);
        for (int j = 0; j < node->input_count; j++)
            in[j] = copies[node->in[j]->id];
        Node *copy = ir_node(b, node->op, &node->params, node->input_count, in);
        copies[node->out[0]->id] = copy ? copy->out[0] : NULL;
    }
}

static Value *inline_body(Planner *planner, Node *node)
{
    Graph *graph = planner->graph, *body = node->params.recurrence.body;
    int states = node->params.recurrence.states;
    int changing = states + node->params.recurrence.sequences;

    Node *loop = graph_add_node(graph, IR_RECURRENCE, node->origin, 3 * states, states);
    loop->params = node->params;
    graph_ref(body);
    for (int i = 0; i < states; i++) {
        Value *history = loop->out[i] = node->out[i];
        history->node = loop;
        loop->in[i] = node->in[i];
        graph_add_result(graph, node, i, NULL);
        Value *seen_by_body = loop->in[2 * states + i] = graph_add_value(graph, NULL);
        seen_by_body->type = history->type;
        seen_by_body->shape = history->shape;
    }

    g_autofree Value **copies = g_new0(Value *, body->value_count);
    for (int i = 0; i < node->input_count; i++) {
        const Value *parameter = graph_input(body, i);
        Value *argument = i < states ? loop->in[2 * states + i] : node->in[i];
        copies[parameter->id] =
            i < changing ? current_element(planner, loop, argument, &parameter->shape) : argument;
    }
    copy_nodes(&planner->builder, body, copies);
    for (int i = 0; i < states; i++)
        loop->in[states + i] = copies[graph_output(body, i)->id];
    return NULL;
}

void inline_recurrences(Planner *planner)
{
    rewrite_nodes(planner, IR_RECURRENCE, inline_body);
}
