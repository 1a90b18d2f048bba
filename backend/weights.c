#include "backend/weights.h"

#include "graph/evaluate.h"
#include "graph/primitives.h"

struct Weights {
    Program *program;
    Graph *graph;
    GHashTable *nodes;   /* the distinct ones */
    GHashTable *buffers; /* by what they hold */
    GHashTable *earlier_choices, *choices;
    int earlier_programs;
};

static gboolean nodes_match(gconstpointer a, gconstpointer b)
{
    return primitive_equal(a, b);
}

static guint hash_contents(gconstpointer buffer)
{
    return g_direct_hash(((const Buffer *)buffer)->contents);
}

static gboolean same_contents(gconstpointer a, gconstpointer b)
{
    const Buffer *x = a, *y = b;
    return x->contents == y->contents && x->prepare == y->prepare && x->lanes == y->lanes;
}

Weights *weights_new(void)
{
    Weights *weights = g_new(Weights, 1);
    *weights = (Weights){ NULL,
                          graph_new("weights"),
                          g_hash_table_new((GHashFunc)primitive_hash, nodes_match),
                          g_hash_table_new(hash_contents, same_contents),
                          g_hash_table_new(NULL, NULL),
                          g_hash_table_new(NULL, NULL),
                          0 };
    return weights;
}

void weights_start_program(Weights *weights, Program *program)
{
    if (weights->program) {
        weights->earlier_programs++;
        g_ptr_array_extend(program->weights, weights->program->weights, NULL, NULL);
        program->weight_bytes = weights->program->weight_bytes;
        program->weights_call_plugins = weights->program->weights_call_plugins;
    }
    weights->program = program;
    g_ptr_array_add(program->graphs, graph_ref(weights->graph));
    /* No target gives up speed in order to share a layout. */
    g_hash_table_remove_all(weights->earlier_choices);
    g_hash_table_remove_all(weights->choices);
}

void weights_free(Weights *weights)
{
    graph_unref(weights->graph);
    g_hash_table_unref(weights->nodes);
    g_hash_table_unref(weights->buffers);
    g_hash_table_unref(weights->earlier_choices);
    g_hash_table_unref(weights->choices);
    g_free(weights);
}

const Value *add_recipe(Weights *weights, const Value *constant, const Value *const *operands)
{
    Node wanted = *constant->node;
    Graph *bodies[MAX_BODIES];
    weights->program->weights_call_plugins |=
        wanted.op == IR_CUSTOM || node_bodies(&wanted, bodies) > 0;
    wanted.in = (Value **)operands;
    Node *node = g_hash_table_lookup(weights->nodes, &wanted);
    if (!node) {
        Builder builder = { weights->graph, wanted.origin, NULL };
        node = ir_node(&builder, wanted.op, &wanted.params, wanted.input_count, wanted.in);
        g_assert_no_error(builder.error);
        g_hash_table_add(weights->nodes, node);
    }
    int port = 0;
    while (wanted.out[port] != constant)
        port++;
    return node->out[port];
}

Buffer *weight_buffer(Weights *weights, const Value *value, const Value *recipe,
                      Preparation *prepare, int lanes)
{
    Buffer wanted = unused_buffer(SPACE_WEIGHTS, value->type, shape_elements(&value->shape));
    wanted.contents = recipe;
    wanted.prepare = prepare;
    wanted.lanes = lanes;
    Buffer *buffer = g_hash_table_lookup(weights->buffers, &wanted);
    if (!buffer) {
        buffer = program_alloc(weights->program, sizeof *buffer);
        *buffer = wanted;
        g_hash_table_add(weights->buffers, buffer);
    }
    buffer->programs |= 1U << weights->earlier_programs;
    return buffer;
}

Tensor *weight_contents(const Buffer *buffer, GError **error)
{
    g_autoptr(Tensor) view = evaluate_constant(buffer->contents, error);
    g_autoptr(Tensor) source = view ? tensor_dense(view, error) : NULL;
    if (!source || !buffer->prepare)
        return g_steal_pointer(&source);
    Tensor *target = tensor_new(buffer->type, 1, &buffer->elements.constant, error);
    if (target)
        buffer->prepare(source, buffer->lanes, target->data);
    return target;
}

int settle_choice(Weights *weights, const Value *recipe, Choice kind, int choice)
{
    gpointer key = (char *)recipe + kind, earlier = NULL;
    if (g_hash_table_lookup_extended(weights->earlier_choices, key, NULL, &earlier))
        return GPOINTER_TO_INT(earlier);
    g_hash_table_insert(weights->choices, key, GINT_TO_POINTER(choice));
    return choice;
}

static gboolean move_entry(gpointer recipe, gpointer choice, gpointer table)
{
    g_hash_table_insert(table, recipe, choice);
    return TRUE;
}

void weights_start_variant(Weights *weights)
{
    g_hash_table_foreach_remove(weights->choices, move_entry, weights->earlier_choices);
}
