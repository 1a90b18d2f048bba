/* Groups nodes into stages.
 *
 * Walking from the outputs, a node joins its reader's group if it is read once per element, by
 * that group alone. Views always join, as index arithmetic, and so does what is quicker to compute
 * again than to store. A group has at most one anchor, whose result must map one to one onto the
 * root's, so that everything after it becomes its epilogue.
 */
#include "backend/planner.h"

/* Keeps expressions within what cc compiles quickly. */
enum { MAX_GROUP_NODES = 64, MAX_RECOMPUTED_NODES = 2 };

static bool is_anchor(const Node *node)
{
    return !op_is_view(node->op) && node->op != IR_ELEMENTWISE && node->op != IR_GATHER &&
           node->op != IR_IOTA && node->op != IR_DIMS;
}

static void note_reading(Planner *planner, const Value *value, Reading reading)
{
    ValuePlan *plan = plan_of(planner, value);
    if (!plan->is_read)
        plan->reading = reading;
    plan->is_read = true;
    Reading *all = &plan->reading;
    all->is_shared |=
        reading.is_shared || reading.group != all->group || reading.through != all->through;
    all->is_repeated |= reading.is_repeated;
    all->is_turned |= reading.is_turned;
    all->recomputed = MAX(all->recomputed, reading.recomputed);
}

/* A tile would be stored one element to a cache line, over more memory than L1 holds. */
static bool scatters_widely(const Planner *planner, const Node *transpose)
{
    return moves_last_axis(transpose) &&
           expected_size(planner, shape_elements(&transpose->out[0]->shape)) *
                   (int64_t)sizeof(float) >
               planner->machine->l1_bytes;
}

/* Whether it is made from whole rows that a gather picks, and so must be made a row at a time. */
static bool comes_from_gathered_rows(Planner *planner, const Value *value)
{
    for (int i = 0; i < MAX_GROUP_NODES && value_is(value, IR_ELEMENTWISE); i++)
        value = largest_operand(value->node);
    if (!value_is(value, IR_GATHER))
        return false;
    const Value *table = value->node->in[0], *source = NULL;
    int last = table->shape.rank - 1;
    Place place;
    return value->node->params.axis < last &&
           expected_size(planner, table->shape.dims[last]) >= planner->machine->lanes / 2 &&
           strided_place(planner, table, &place, &source) && dim_is(place.strides.dims[last], 1);
}

/* How `node` reads one of its operands, given how its own result is read. */
static Reading operand_reading(Planner *planner, const Node *node, int operand, Reading reading)
{
    const Value *result = node->out[0];
    bool same_count =
        dim_equal(shape_elements(&node->in[operand]->shape), shape_elements(&result->shape));
    if (node->op != IR_ELEMENTWISE)
        reading.through = result;
    switch (node->op) {
    case IR_RESHAPE:
        break;
    case IR_TRANSPOSE:
        reading.is_scattered |= scatters_widely(planner, node);
        reading.is_turned |= moves_last_axis(node);
        reading.is_repeated |=
            moves_last_axis(node) && comes_from_gathered_rows(planner, node->in[0]);
        break;
    case IR_ELEMENTWISE:
        reading.is_repeated |= !shape_equal(&node->in[operand]->shape, &result->shape);
        reading.recomputed += reading.is_shared;
        break;
    case IR_SLICE:
    case IR_REDUCE:
        reading.is_one_to_one = false;
        break;
    case IR_GATHER:
        reading.is_one_to_one = false;
        reading.is_repeated |= operand == 0 || !same_count;
        break;
    default:
        reading.is_repeated = true;
    }
    return reading;
}

/* What a single instruction makes `value` of, if that is one tensor and no larger; or NULL. */
static const Value *sole_source(const Value *value)
{
    const Node *node = value->node;
    if (!value_is(value, IR_ELEMENTWISE) ||
        function_info(node->params.function)->effort != EFFORT_SIMPLE)
        return NULL;
    const Value *source = largest_operand(node);
    int whole_operands = 0;
    for (int i = 0; i < node->input_count; i++)
        whole_operands += shape_equal(&node->in[i]->shape, &value->shape);
    if (whole_operands != 1 || om2_type_size(source->type) > om2_type_size(value->type))
        return NULL;
    while (source->node && op_is_view(source->node->op) && source->node->op != IR_TRANSPOSE)
        source = source->node->in[0];
    return source;
}

/* Whether its readers may as well read what it is made from, which is stored in any case. */
static bool is_worth_recomputing(Planner *planner, const Value *value)
{
    const Reading *reading = &plan_of(planner, value)->reading;
    for (int i = reading->recomputed; i < MAX_RECOMPUTED_NODES && !reading->is_turned; i++) {
        value = sole_source(value);
        if (!value)
            break;
        if (plan_of(planner, value)->in_memory || value->uses > 1)
            return true;
    }
    return false;
}

static bool can_join(Planner *planner, const Node *node)
{
    const ValuePlan *plan = plan_of(planner, node->out[0]);
    const Reading *reading = &plan->reading;
    if (plan->in_memory)
        return false;
    if (op_is_view(node->op))
        return true;
    if (reading->is_repeated || reading->group->nodes->len >= MAX_GROUP_NODES ||
        plan->recurrence != plan_of(planner, reading->group->root)->recurrence)
        return false;
    if (reading->is_shared)
        return is_worth_recomputing(planner, node->out[0]);
    bool keeps_planes =
        goes_along_lines(planner, node) || (node->op == IR_MATMUL && plan->method.is_planar);
    return !is_anchor(node) ||
           (reading->is_one_to_one && (keeps_planes || !reading->is_scattered) &&
            !reading->group->anchor && stage_kind(planner, node) != STAGE_ROUTINE);
}

static Reading start_group(Planner *planner, Value *root)
{
    Group *group = program_alloc(planner->program, sizeof *group);
    *group = (Group){ .root = root, .nodes = program_list(planner->program) };
    ValuePlan *plan = plan_of(planner, root);
    plan->in_memory = true;
    plan->group = group;
    return (Reading){ .group = group, .is_one_to_one = true };
}

static void assign_node(Planner *planner, const Node *node)
{
    const ValuePlan *plan = plan_of(planner, node->out[0]);
    bool wanted = plan->is_read || (plan->in_memory && plan->is_live);
    if (!wanted || plan->is_weight || node->op == IR_CONCAT || node->op == IR_RECURRENCE ||
        (node->op != IR_CUSTOM && dim_is(shape_elements(&node->out[0]->shape), 0)))
        return;

    Reading reading = can_join(planner, node) ? plan->reading : start_group(planner, node->out[0]);
    g_ptr_array_add(reading.group->nodes, (Node *)node);
    if (is_anchor(node))
        reading.group->anchor = node;
    for (int i = 0; i < node->input_count; i++)
        note_reading(planner, node->in[i], operand_reading(planner, node, i, reading));
}

/* A group runs where its root stands, or, if it is part of a recurrence, where that does. */
static void order_groups(Planner *planner)
{
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    for (guint i = 0; i < planner->graph->nodes->len; i++) {
        const Node *node = graph_node(planner->graph, i);
        const ValuePlan *plan = plan_of(planner, node->out[0]);
        if (plan->group)
            g_ptr_array_add(plan->recurrence ? waiting : planner->groups, plan->group);
        for (guint j = 0; node->op == IR_RECURRENCE && j < waiting->len;) {
            const Group *group = waiting->pdata[j];
            if (plan_of(planner, group->root)->recurrence == node)
                g_ptr_array_add(planner->groups, g_ptr_array_steal_index(waiting, j));
            else
                j++;
        }
    }
}

void fuse_nodes(Planner *planner)
{
    for (guint i = planner->graph->nodes->len; i-- > 0;)
        assign_node(planner, graph_node(planner->graph, i));
    order_groups(planner);
}
