/* The builder's calls for bodies and for sizes that are known only at run time. */
#include "graph/builder.h"
#include "graph/evaluate.h"
#include "graph/evaluate_dims.h"
#include "graph/symbol_source.h"

Dim ir_fresh_symbol(Builder *b)
{
    return symbol_source_fresh(b->graph->symbol_source, (Interval){ 0, INT64_MAX });
}

static void require_in_range(Builder *b, Dim dim, Interval range)
{
    const char *reason = "a size or position is outside the range that it can take";
    if ((range.low == INT64_MIN || ir_guard_at_least(b, dim, dim_of(range.low), reason)) &&
        (range.high == INT64_MAX || ir_guard_at_least(b, dim_of(range.high), dim, reason)))
        return;
    bool is_low = dim_range(dim).low < range.low;
    g_autofree char *text = dim_to_string(dim);
    ir_fail(b, COMPILE_ERROR_SHAPE,
            "a size or position is %s, but must be at %s %" G_GINT64_FORMAT "\n"
            "  hint: check the node's inputs, and --input_shape if given",
            text, is_low ? "least" : "most", is_low ? range.low : range.high);
}

Dim ir_measure(Builder *b, Value *x, Interval range)
{
    Dim dim = dim_of(0);
    if (!b->error && x->type == OM2_I64 && x->shape.rank == 0 && derive_size(b, x, &dim)) {
        require_in_range(b, dim, range);
    } else {
        dim = symbol_source_fresh(b->graph->symbol_source, range);
        ir_node(b, IR_MEASURE, &(Params){ .symbol = dim }, 1, &x);
    }
    return b->error ? dim_of(CLAMP(1, range.low, range.high)) : dim;
}

Dim ir_name_size(Builder *b, Dim size)
{
    if (!b->graph->may_name_sizes || b->error)
        return size;
    Dim symbol = symbol_source_fresh(b->graph->symbol_source, dim_range(size));
    ir_node(b, IR_MEASURE, &(Params){ .symbol = symbol }, 1, (Value *[]){ ir_dim(b, size) });
    return symbol;
}

Graph *ir_new_body(Builder *b, const char *name)
{
    return graph_new_within(b->graph, name);
}

/* Copies the node of `value`, or else pushes the operands that have to be copied first. */
static void copy_constant(Builder *b, const Value *value, GHashTable *copies, GPtrArray *waiting)
{
    enum { MAX_PLAIN_ELEMENTS = 256 };
    const Node *node = value->node;
    if (node->op == IR_CONSTANT ||
        (value->contents && tensor_elements(value->contents) <= MAX_PLAIN_ELEMENTS)) {
        const Tensor *tensor = value->contents ? value->contents : node->params.tensor;
        g_hash_table_insert(copies, (void *)value,
                            graph_add_constant(b->graph, value->name, tensor));
        return;
    }
    guint before = waiting->len;
    g_autofree Value **in = g_new(Value *, node->input_count);
    for (int i = 0; i < node->input_count; i++) {
        in[i] = g_hash_table_lookup(copies, node->in[i]);
        if (!in[i])
            g_ptr_array_add(waiting, node->in[i]);
    }
    if (waiting->len > before)
        return;
    b->origin = node->origin;
    const Node *copy = ir_node(b, node->op, &node->params, node->input_count, in);
    for (int port = 0; copy && port < copy->output_count; port++)
        g_hash_table_insert(copies, node->out[port], copy->out[port]);
}

static Value *import_constant(Builder *b, const Value *value)
{
    Origin origin = b->origin;
    g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    g_ptr_array_add(waiting, (void *)value);
    while (waiting->len > 0 && !b->error) {
        const Value *next = waiting->pdata[waiting->len - 1];
        if (g_hash_table_contains(copies, next))
            g_ptr_array_remove_index(waiting, waiting->len - 1);
        else
            copy_constant(b, next, copies, waiting);
    }
    b->origin = origin;
    return b->error ? ir_scalar(b, OM2_F32, 0) : g_hash_table_lookup(copies, value);
}

Value *ir_import(Builder *b, const Value *value)
{
    if (value->is_constant)
        return import_constant(b, value);
    if (!value->elements)
        return NULL;
    return ir_cast(b, ir_reshape(b, ir_dims(b, value->elements), &value->shape), value->type);
}

static bool finish_body(Builder *b, Graph *body)
{
    body->may_name_sizes = false;
    return !b->error && graph_sort(body, &b->error);
}

Node *ir_recurrence(Builder *b, Graph *body, int states, int sequences, int input_count,
                    Value *const *in)
{
    Params params = { .recurrence = { body, states, sequences } };
    return finish_body(b, body) ? ir_node(b, IR_RECURRENCE, &params, input_count, in) : NULL;
}

Node *ir_if(Builder *b, Graph *then_branch, Graph *else_branch, int input_count, Value *const *in)
{
    Params params = { .symbol = ir_fresh_symbol(b), .branches = { then_branch, else_branch } };
    return finish_body(b, then_branch) && finish_body(b, else_branch)
               ? ir_node(b, IR_IF, &params, input_count, in)
               : NULL;
}

Node *ir_while(Builder *b, Graph *body, int carried, int input_count, Value *const *in)
{
    Params params = { .symbol = ir_fresh_symbol(b), .loop = { body, carried } };
    return finish_body(b, body) ? ir_node(b, IR_WHILE, &params, input_count, in) : NULL;
}
