#include "backend/weights.h"

#include "graph/primitives.h"

struct Weights {
    Program *program;
    Graph *graph;
    GHashTable *nodes;   /* the distinct ones */
    GHashTable *buffers; /* by recipe */
    GHashTable *earlier_choices, *choices;
};

static gboolean nodes_match(gconstpointer a, gconstpointer b)
{
    return primitive_equal(a, b);
}

Weights *weights_new(Program *program)
{
    Weights *weights = g_new(Weights, 1);
    *weights = (Weights){ program,
                          graph_new("weights"),
                          g_hash_table_new((GHashFunc)primitive_hash, nodes_match),
                          g_hash_table_new(NULL, NULL),
                          g_hash_table_new(NULL, NULL),
                          g_hash_table_new(NULL, NULL) };
    g_ptr_array_add(program->graphs, weights->graph);
    return weights;
}

void weights_free(Weights *weights)
{
    g_hash_table_unref(weights->nodes);
    g_hash_table_unref(weights->buffers);
    g_hash_table_unref(weights->earlier_choices);
    g_hash_table_unref(weights->choices);
    g_free(weights);
}

const Value *add_recipe(Weights *weights, const Value *constant, const Value *const *operands)
{
    Node wanted = *constant->node;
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

Buffer *weight_buffer(Weights *weights, const Value *recipe)
{
    Buffer *buffer = g_hash_table_lookup(weights->buffers, recipe);
    if (!buffer) {
        buffer = program_alloc(weights->program, sizeof *buffer);
        *buffer = (Buffer){
            SPACE_WEIGHTS, recipe->type, shape_elements(&recipe->shape), dim_of(0), recipe, -1, -1
        };
        g_hash_table_insert(weights->buffers, (Value *)recipe, buffer);
    }
    return buffer;
}

int settle_choice(Weights *weights, const Value *recipe, int choice)
{
    gpointer earlier = NULL;
    if (g_hash_table_lookup_extended(weights->earlier_choices, recipe, NULL, &earlier))
        return GPOINTER_TO_INT(earlier);
    g_hash_table_insert(weights->choices, (Value *)recipe, GINT_TO_POINTER(choice));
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
