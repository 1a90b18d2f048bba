/* Decides where the values that must be in memory lie.
 *
 * A model's output, a part of a concat and a recurrence's state are each computed straight into
 * the memory that wants them. A copy is added only when that is taken or impossible, or when an
 * operand's view is more than strides can say.
 */
#include "backend/index.h"
#include "backend/integers.h"
#include "backend/packing.h"
#include "backend/windows.h"
#include "backend/winograd.h"

/* Index expressions grow with each view that they pass through. */
enum { MAX_VIEW_DEPTH = 12 };

static void set_place(Planner *planner, const Value *value, const Place *place)
{
    ValuePlan *plan = plan_of(planner, value);
    plan->place = program_alloc(planner->program, sizeof *place);
    *plan->place = *place;
}

static Place new_place(Planner *planner, const Value *value, Space space)
{
    Buffer *buffer = program_alloc(planner->program, sizeof *buffer);
    *buffer = unused_buffer(space, value->type, shape_elements(&value->shape));
    return (Place){ buffer, dim_of(0), shape_dense_strides(&value->shape) };
}

const Place *place_of(Planner *planner, const Value *value)
{
    ValuePlan *plan = plan_of(planner, value);
    if (!plan->place) {
        Place place = new_place(planner, value, SPACE_ARENA);
        if (plan->is_weight)
            place.buffer = weight_buffer(planner->weights, value, plan->recipe, plan->prepare,
                                         plan->prepared_lanes);
        set_place(planner, value, &place);
    }
    return plan->place;
}

void store_prepared(Planner *planner, const Value *value, const Value *constant,
                    Preparation *prepare, int lanes)
{
    const Value *recipe = plan_of(planner, constant)->recipe;
    ValuePlan *plan = plan_of(planner, value);
    plan->recipe = recipe;
    plan->prepare = prepare;
    plan->prepared_lanes = lanes;
    plan->is_weight = plan->in_memory = true;
}

static Place port_place(Planner *planner, const Value *value, Space space, const Port *port)
{
    Place place = new_place(planner, value, space);
    place.buffer->position = dim_of(port->cell);
    place.strides = port->strides;
    return place;
}

static bool is_free_view(Planner *planner, const Value *value)
{
    return !plan_of(planner, value)->in_memory && op_is_view(value->node->op);
}

bool strided_place(Planner *planner, const Value *value, Place *place, const Value **source)
{
    Shape variables = { .rank = value->shape.rank };
    for (int axis = 0; axis < variables.rank; axis++) {
        char name[16];
        g_snprintf(name, sizeof name, "axis%d", axis);
        variables.dims[axis] = dim_index(name, value->shape.dims[axis]);
    }
    Shape index = index_broadcast(&variables, &value->shape);
    for (*source = value; is_free_view(planner, *source); *source = (*source)->node->in[0])
        index = index_into_operand((*source)->node, &index);

    const Place *base = place_of(planner, *source);
    Dim offset = dim_add(base->offset, index_offset(&index, &base->strides));
    *place = (Place){ .buffer = base->buffer, .strides.rank = variables.rank };
    for (int axis = 0; axis < variables.rank; axis++) {
        if (!dim_stride(offset, variables.dims[axis], &place->strides.dims[axis]))
            return false;
    }
    place->offset = dim_sub(offset, index_offset(&variables, &place->strides));
    return true;
}

/* Whether the axes from `first` on are dense. */
static bool is_dense(const Place *place, const Shape *shape, int first)
{
    Shape dense = shape_dense_strides(shape);
    for (int axis = first; axis < shape->rank; axis++) {
        if (!dim_is(shape->dims[axis], 1) &&
            !dim_equal(place->strides.dims[axis], dense.dims[axis]))
            return false;
    }
    return true;
}

static Value *copy_of(Planner *planner, Value *value)
{
    if (value->node)
        planner->builder.origin = value->node->origin;
    Value *copy = ir_unary(&planner->builder, FN_COPY, value);
    ValuePlan *plan = plan_of(planner, copy);
    plan->is_weight = false;
    plan->in_memory = plan->is_live = plan_of(planner, value)->is_live = true;
    return copy;
}

/* Has `value` computed in `place`, if it can be. */
static bool claim(Planner *planner, Value *value, const Place *place, const Value *container)
{
    ValuePlan *plan = plan_of(planner, value);
    if (plan->in_memory)
        return false;
    const Node *node = value->node;
    bool dense = is_dense(place, &value->shape, 0);
    if (!dense && stage_kind(planner, node) == STAGE_ROUTINE)
        return false;
    if (dense && node->op == IR_RESHAPE) {
        Place beneath = { place->buffer, place->offset, shape_dense_strides(&node->in[0]->shape) };
        if (claim(planner, node->in[0], &beneath, container))
            return true;
    }
    set_place(planner, value, place);
    plan->in_memory = true;
    plan->container = container;
    return true;
}

/* Returns the value that ends up in `place`: this one, or a copy. */
static Value *deliver(Planner *planner, Value *value, const Place *place, const Value *container,
                      bool may_claim)
{
    if (dim_is(shape_elements(&value->shape), 0))
        return value;
    plan_of(planner, value)->is_live = true;
    if (may_claim && claim(planner, value, place, container))
        return value;
    Value *copy = copy_of(planner, value);
    set_place(planner, copy, place);
    plan_of(planner, copy)->container = container;
    return copy;
}

static bool is_cache(Planner *planner, const Value *value)
{
    guint output = 0;
    return g_ptr_array_find(planner->graph->outputs, value, &output) &&
           planner->outputs[output].is_cache;
}

/* If all that `value` does is to copy an input, it need not when it lies there. */
static void mark_cache_copy(Planner *planner, const Value *value)
{
    const Value *copied = value_is_function(value, FN_COPY) ? value->node->in[0] : value;
    plan_of(planner, value)->is_cache_copy = value->node && !beneath_reshapes(copied)->node;
}

static void place_parts(Planner *planner, Node *concat)
{
    int axis = concat->params.axis;
    Place place = *place_of(planner, concat->out[0]);
    const Node *recurrence = plan_of(planner, concat->out[0])->recurrence;
    for (int i = 0; i < concat->input_count; i++) {
        Value *part = concat->in[i];
        bool same_pace = plan_of(planner, part)->recurrence == recurrence;
        concat->in[i] = deliver(planner, part, &place, concat->out[0], same_pace);
        if (i == 0 && place.buffer->space == SPACE_OUTPUT && is_cache(planner, concat->out[0]))
            mark_cache_copy(planner, concat->in[i]);
        if (!same_pace && concat->in[i] != part)
            plan_of(planner, concat->in[i])->recurrence = recurrence;
        place.offset =
            dim_add(place.offset, dim_mul(part->shape.dims[axis], place.strides.dims[axis]));
    }
}

static Place history_entry(const Place *history, Dim step)
{
    Place entry = { history->buffer,
                    dim_add(history->offset, dim_mul(step, history->strides.dims[0])),
                    { .rank = history->strides.rank - 1 } };
    for (int axis = 0; axis < entry.strides.rank; axis++)
        entry.strides.dims[axis] = history->strides.dims[axis + 1];
    return entry;
}

static void place_states(Planner *planner, Node *loop)
{
    int states = loop->output_count;
    Dim next_step = dim_add(step_variable(recurrence_steps(loop)), dim_of(1));
    for (int i = 0; i < states; i++) {
        Value *history = loop->out[i], *seen_by_body = loop->in[2 * states + i];
        const Place *place = place_of(planner, history);
        set_place(planner, seen_by_body, place);
        plan_of(planner, seen_by_body)->container = history;

        Place first = history_entry(place, dim_of(0)), next = history_entry(place, next_step);
        loop->in[i] = deliver(planner, loop->in[i], &first, seen_by_body, true);
        Value *state = loop->in[states + i];
        bool changes = plan_of(planner, state)->recurrence == loop;
        loop->in[states + i] = deliver(planner, state, &next, history, changes);
        if (loop->in[states + i] != state)
            plan_of(planner, loop->in[states + i])->recurrence = loop;
    }
}

static bool runs(Planner *planner, const Node *node)
{
    bool live = node_has_effect(node);
    for (int i = 0; i < node->output_count; i++)
        live |= plan_of(planner, node->out[i])->is_live;
    return live && !plan_of(planner, node->out[0])->is_weight;
}

/* Consumers first, so that a concat has its own place before its parts take theirs from it. */
static void place_results(Planner *planner)
{
    Graph *graph = planner->graph;
    guint node_count = graph->nodes->len;
    for (guint i = 0; i < graph->outputs->len; i++) {
        Value *output = graph_output(graph, i);
        Place place = port_place(planner, output, SPACE_OUTPUT, &planner->outputs[i]);
        planner->builder.origin = (Origin){ graph->output_names->pdata[i], "output", 0, 0 };
        graph->outputs->pdata[i] = deliver(planner, output, &place, NULL, true);
        if (planner->outputs[i].is_cache)
            mark_cache_copy(planner, graph_output(graph, i));
    }
    for (guint i = node_count; i-- > 0;) {
        Node *node = graph_node(graph, i);
        if (!runs(planner, node))
            continue;
        planner->builder.origin = node->origin;
        if (node->op == IR_CONCAT)
            place_parts(planner, node);
        else if (node->op == IR_RECURRENCE)
            place_states(planner, node);
        bool holds_parts = node->op == IR_CONCAT || node->op == IR_RECURRENCE;
        for (int j = 0; j < node->output_count; j++) {
            /* A plugin writes all its results, wanted or not. */
            ValuePlan *plan = plan_of(planner, node->out[j]);
            plan->in_memory |= holds_parts || node->op == IR_CUSTOM;
            plan->is_live |= node->op == IR_CUSTOM;
        }
        for (int j = 0; j < node->input_count; j++)
            plan_of(planner, node->in[j])->is_live = true;
    }
}

/* Copies the operand unless it has strides, dense from axis `dense_from` on. */
static void require_strides(Planner *planner, Node *node, int operand, int dense_from)
{
    Value *value = node->in[operand];
    const Value *source = NULL;
    Place place = { 0 };
    if (strided_place(planner, value, &place, &source) &&
        is_dense(&place, &value->shape, MAX(dense_from, 0)))
        return;
    node->in[operand] = copy_of(planner, value);
    plan_of(planner, node->in[operand])->recurrence = plan_of(planner, value)->recurrence;
}

static bool rereads_rows(Planner *planner, const Node *gather)
{
    const Shape *source = &gather->in[0]->shape;
    return gather->params.axis < source->rank - 1 && !gather->in[0]->is_constant &&
           expected_size(planner, source->dims[source->rank - 1]) >= planner->machine->lanes &&
           expected_size(planner, shape_elements(&gather->in[1]->shape)) >
               2 * expected_size(planner, source->dims[gather->params.axis]);
}

/* Reading rows across memory is fine as long as that happens only a few times. */
static bool needs_dense_rows(Planner *planner, const Node *product)
{
    const Shape *left = &product->in[0]->shape, *right = &product->in[1]->shape;
    bool is_long = expected_size(planner, left->dims[left->rank - 1]) >= MIN_RUN;
    const Method *method = &plan_of(planner, product->out[0])->method;
    bool is_reread = method->is_unpacked ? expected_size(planner, right->dims[right->rank - 1]) >
                                               (int64_t)method->vectors * planner->machine->lanes
                                         : expected_size(planner, right->dims[right->rank - 3]) > 1;
    return method->is_padded || terms_per_lane(product->in[0]) > 1 ||
           (is_long && is_reread && !method->is_planar);
}

/* Long rows are quicker to transpose first than to gather term by term. */
static bool balances_dense_rows(Planner *planner, const Node *balance)
{
    const Shape *left = &balance->in[0]->shape;
    const Method *method = &plan_of(planner, balance->out[0])->method;
    return method->is_padded ||
           (!method->is_planar && expected_size(planner, left->dims[left->rank - 1]) >= MIN_RUN);
}

static void place_operands(Planner *planner, Node *node)
{
    int last = node->input_count ? node->in[0]->shape.rank - 1 : 0;
    switch (stage_kind(planner, node)) {
    case STAGE_PRODUCT:
        require_strides(planner, node, 0, needs_dense_rows(planner, node) ? last : MAX_RANK);
        require_strides(planner, node, 1,
                        node->in[1]->shape.rank -
                            (plan_of(planner, node->out[0])->method.is_unpacked ? 1 : 3));
        break;
    case STAGE_ROW_BALANCE:
        require_strides(planner, node, 0, balances_dense_rows(planner, node) ? last : MAX_RANK);
        require_strides(planner, node, 1, node->in[1]->shape.rank - 3);
        break;
    case STAGE_MATRIX_BALANCE:
        require_strides(planner, node, 0, MAX_RANK);
        break;
    case STAGE_DEPTHWISE:
        require_strides(planner, node, 0, last);
        require_strides(planner, node, 1, last);
        break;
    case STAGE_WINOGRAD_INPUT:
        require_strides(planner, node, 0, last);
        break;
    case STAGE_WINOGRAD_OUTPUT:
        node->in[WINOGRAD_IMAGE] = node->in[WINOGRAD_POINTS]->node->in[0];
        require_strides(planner, node, WINOGRAD_PANELS, 0);
        break;
    case STAGE_ROUTINE:
        for (int i = 0; i < node->input_count; i++)
            require_strides(planner, node, i, 0);
        break;
    case STAGE_NEST:
        if (node->op == IR_GATHER)
            require_strides(planner, node, 0,
                            rereads_rows(planner, node) ? node->in[0]->shape.rank - 1 : MAX_RANK);
        if (goes_along_lines(planner, node))
            require_strides(planner, node, 0, MAX_RANK);
        break;
    }
}

static void inherit_recurrence(Planner *planner, const Node *node)
{
    ValuePlan *plan = plan_of(planner, node->out[0]);
    for (int i = 0; i < node->input_count && node->op != IR_RECURRENCE && !plan->recurrence; i++)
        plan->recurrence = plan_of(planner, node->in[i])->recurrence;
}

static void limit_view_depth(Planner *planner, const Value *value)
{
    int depth = 0;
    for (const Value *view = value; is_free_view(planner, view); view = view->node->in[0])
        depth++;
    plan_of(planner, value)->in_memory |= depth > MAX_VIEW_DEPTH;
}

void place_values(Planner *planner)
{
    Graph *graph = planner->graph;
    for (guint i = 0; i < graph->inputs->len; i++) {
        Place place = port_place(planner, graph_input(graph, i), SPACE_INPUT, &planner->inputs[i]);
        set_place(planner, graph_input(graph, i), &place);
    }
    guint node_count = graph->nodes->len;
    for (guint i = 0; i < node_count; i++)
        inherit_recurrence(planner, graph_node(graph, i));
    place_results(planner);
    if (!graph_sort(graph, &planner->builder.error))
        return;

    node_count = graph->nodes->len;
    for (guint i = 0; i < node_count; i++) {
        Node *node = graph_node(graph, i);
        if (!runs(planner, node))
            continue;
        inherit_recurrence(planner, node);
        limit_view_depth(planner, node->out[0]);
        place_operands(planner, node);
    }
    graph_sort(graph, &planner->builder.error);
}
