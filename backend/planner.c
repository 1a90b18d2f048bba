#include "backend/planner.h"

/* A constant is computed with the model instead of stored, if it is far larger than its sources. */
enum { ALWAYS_STORED_ELEMENTS = 1 << 14, MAX_STORED_GROWTH = 32 };
enum { TYPICAL_SIZE = 128, TYPICAL_BATCH_ROWS = 32 };

static void classify_constant(Planner *planner, const Value *value, ValuePlan *plan)
{
    const Node *node = value->node;
    int64_t elements = dim_value(shape_elements(&value->shape));
    int64_t sources = node->op == IR_CONSTANT || node->op == IR_CUSTOM ? elements : 0;
    g_autofree const Value **recipes = g_new(const Value *, node->input_count);
    for (int i = 0; i < node->input_count; i++) {
        const ValuePlan *operand = plan_of(planner, node->in[i]);
        sources = MIN(elements, sources + operand->source_elements);
        recipes[i] = operand->recipe;
    }
    plan->source_elements = sources;
    plan->recipe = add_recipe(planner->weights, value, recipes);

    bool is_free_view = node->op == IR_BROADCAST || (op_is_view(node->op) && sources == 1);
    bool is_small = elements <= ALWAYS_STORED_ELEMENTS || elements / MAX_STORED_GROWTH <= sources;
    plan->is_weight = !is_free_view && (is_small || node->output_count > 1);
    plan->in_memory = plan->is_weight;
}

ValuePlan *plan_of(Planner *planner, const Value *value)
{
    if ((guint)value->id >= planner->plans->len)
        g_ptr_array_set_size(planner->plans, planner->graph->value_count);
    ValuePlan *plan = planner->plans->pdata[value->id];
    if (!plan) {
        plan = planner->plans->pdata[value->id] = g_new0(ValuePlan, 1);
        plan->in_memory = value->node == NULL;
        if (value->node && value->is_constant)
            classify_constant(planner, value, plan);
    }
    return plan;
}

static void replace_values(Value **values, guint count, GHashTable *replacements)
{
    for (guint i = 0; i < count; i++) {
        Value *replacement = g_hash_table_lookup(replacements, values[i]);
        values[i] = replacement ? replacement : values[i];
    }
}

void rewrite_nodes(Planner *planner, Op op, Rewrite *rewrite)
{
    Graph *graph = planner->graph;
    g_autoptr(GHashTable) replacements = g_hash_table_new(NULL, NULL);
    for (guint i = 0, count = graph->nodes->len; i < count && !planner->builder.error; i++) {
        Node *node = graph_node(graph, i);
        replace_values(node->in, node->input_count, replacements);
        if (plan_of(planner, node->out[0])->is_weight || node->op != op)
            continue;
        planner->builder.origin = node->origin;
        Value *replacement = rewrite(planner, node);
        if (replacement)
            g_hash_table_insert(replacements, node->out[0], replacement);
    }
    replace_values((Value **)graph->outputs->pdata, graph->outputs->len, replacements);
    if (!planner->builder.error)
        graph_sort(graph, &planner->builder.error);
}

static Dim typical_value(Dim symbol, void *context)
{
    const GArray *typical_sizes = context;
    int64_t size = TYPICAL_SIZE;
    for (guint i = 0; i < typical_sizes->len; i++) {
        const Definition *typical = &g_array_index(typical_sizes, Definition, i);
        size = dim_equal(typical->symbol, symbol) ? dim_value(typical->value) : size;
    }
    return dim_of(CLAMP(size, dim_range(symbol).low, dim_range(symbol).high));
}

int64_t expected_size(const Planner *planner, Dim size)
{
    if (dim_is_static(size))
        return MAX(dim_value(size), 1);
    Dim typical = dim_map_symbols(size, typical_value, (GArray *)planner->typical_sizes);
    return CLAMP(dim_range(typical).high, 1, INT32_MAX);
}

int64_t expected_count(const Planner *planner, Dim size)
{
    int64_t count = expected_size(planner, size);
    return count == 1 ? CLAMP(dim_range(size).high, 1, TYPICAL_BATCH_ROWS) : count;
}

int agree_on_choice(Planner *planner, const Value *weights, Choice kind, int choice)
{
    const Value *recipe = plan_of(planner, weights)->recipe;
    return recipe ? settle_choice(planner->weights, recipe, kind, choice) : choice;
}

Node *add_stage_node(Planner *planner, const Node *model, Method method, int operands,
                     const Shape *shape)
{
    Node *node = graph_add_node(planner->graph, model->op, model->origin, operands, 1);
    node->params = model->params;
    Value *result = graph_add_result(planner->graph, node, 0, NULL);
    result->type = model->out[0]->type;
    result->shape = *shape;
    plan_of(planner, result)->method = method;
    return node;
}

StageKind stage_kind(Planner *planner, const Node *anchor)
{
    static const bool is_routine[OP_COUNT] = {
        [IR_SCATTER] = true,  [IR_SCAN] = true,    [IR_SORT] = true,      [IR_FOREST] = true,
        [IR_SUPPRESS] = true, [IR_FIND] = true,    [IR_ELIMINATE] = true, [IR_FOURIER] = true,
        [IR_TEXT] = true,     [IR_BITCAST] = true, [IR_CUSTOM] = true,
    };
    if (!anchor)
        return STAGE_NEST;
    return is_routine[anchor->op] ? STAGE_ROUTINE : plan_of(planner, anchor->out[0])->method.kind;
}

bool goes_along_lines(Planner *planner, const Node *anchor)
{
    return anchor && (anchor->op == IR_POOL || anchor->op == IR_CONV) &&
           stage_kind(planner, anchor) == STAGE_NEST &&
           plan_of(planner, anchor->out[0])->method.is_planar;
}

Value *largest_operand(const Node *node)
{
    Value *largest = node->in[0];
    for (int i = 1; i < node->input_count; i++) {
        Dim more = dim_sub(shape_elements(&node->in[i]->shape), shape_elements(&largest->shape));
        bool is_larger = !dim_is(more, 0) && dim_range(more).low >= 0;
        if (is_larger || (dim_is(more, 0) && largest->type == OM2_BOOL))
            largest = node->in[i];
    }
    return largest;
}
