/* Control edges. For the length of one sort each is an input like any other, which fixes the order
 * and shows which nodes the outputs wait for. Later sorts keep that order. */
#include "frontend/air_reader.h"

/* The result that stands for having run `earlier`. */
static Value *token(const AirScope *scope, const AirNode *earlier)
{
    bool is_local = g_hash_table_lookup(scope->names, earlier->proto->name) == earlier;
    /* An assertion is for debugging, and what it tests is of no other use. */
    return is_local && earlier->node && !air_op_is(earlier->proto, "Assert") ? earlier->node->out[0]
                                                                             : NULL;
}

static void add_tokens(const AirScope *scope, const AirNode *later)
{
    Node *node = later->node;
    if (node)
        node->in = g_renew(Value *, node->in, node->input_count + later->controls->len);
    for (guint i = 0; i < later->controls->len; i++) {
        Value *value = token(scope, later->controls->pdata[i]);
        if (node)
            node->in[node->input_count++] = value;
        else
            g_ptr_array_add(scope->graph->awaited, value);
    }
}

static void await_controls(const AirScope *scope, const AirNode *later)
{
    for (guint i = 0; i < later->controls->len; i++) {
        const AirNode *earlier = later->controls->pdata[i];
        Value *value = token(scope, earlier);
        if (value && !air_op_is(earlier->proto, "NoOp"))
            g_ptr_array_add(scope->graph->awaited, value);
    }
}

bool air_sort_nodes(AirReader *reader, const AirScope *scope)
{
    size_t count = scope->proto->n_op;
    for (size_t i = 0; i < count; i++)
        add_tokens(scope, &scope->nodes[i]);
    bool ok = graph_sort(scope->graph, reader->error);
    g_ptr_array_set_size(scope->graph->awaited, 0);
    for (size_t i = 0; i < count; i++) {
        const AirNode *later = &scope->nodes[i];
        if (later->node)
            later->node->input_count -= (int)later->controls->len;
        if (!later->node || node_is_used(later->node))
            await_controls(scope, later);
    }
    reader->is_blamed = !ok;
    return ok && graph_sort(scope->graph, reader->error);
}
