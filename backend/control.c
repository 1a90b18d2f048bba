#include "backend/control.h"

/* One graph, while its levels are planned. */
typedef struct Scope {
    Control *control;
    const Graph *graph;
    const char *name;
    bool is_root;
    const Port *outputs;
    GHashTable *ports; /* by Value, for those that are in memory */
    bool *is_guard_placed;
    guint level;
    int *last_reads; /* by a value's id: the last level that reads it */
    int *cut_reads;  /* by the same: how many operands of the cuts still to come it is */
} Scope;

Step *add_step(Control *control, Step step)
{
    Step *copy = program_alloc(control->program, sizeof *copy);
    *copy = step;
    g_ptr_array_add(control->steps, copy);
    return copy;
}

GArray *add_assignment(Control *control)
{
    GArray *definitions = program_array(control->program, sizeof(Definition));
    add_step(control, (Step){ STEP_ASSIGN, .definitions = definitions });
    return definitions;
}

void bind_symbol(Control *control, Dim symbol)
{
    dim_set_add(control->bound, symbol);
    dim_set_add(control->program->symbols, symbol);
}

Dim value_bytes(const Value *value)
{
    return bytes_of(value->type, shape_elements(&value->shape));
}

static int register_guard(Control *control, const Guard *guard)
{
    g_array_append_val(control->program->guards, *guard);
    return (int)control->program->guards->len - 1;
}

void add_guard(Control *control, const Guard *guard)
{
    if (!dim_is(guard->zero, 0))
        add_step(control, (Step){ STEP_GUARD, .number = register_guard(control, guard) });
}

static bool is_known(const Control *control, Dim dim)
{
    g_autoptr(GArray) symbols = dim_symbols(dim);
    for (guint i = 0; i < symbols->len; i++) {
        if (!dim_set_has(control->bound, dim_list_at(symbols, i)))
            return false;
    }
    return true;
}

static void name_sizes(Control *control, const GPtrArray *measures)
{
    for (guint i = 0; i < measures->len; i++) {
        const Node *node = measures->pdata[i];
        Definition definition = { node->params.symbol, node->in[0]->elements->dims[0] };
        g_array_append_val(add_assignment(control), definition);
        bind_symbol(control, definition.symbol);
    }
}

static void place_guards(Scope *scope)
{
    for (guint i = 0; i < scope->graph->guards->len; i++) {
        const Guard *guard = &g_array_index(scope->graph->guards, Guard, i);
        if (!scope->is_guard_placed[i] && is_known(scope->control, guard->zero)) {
            add_guard(scope->control, guard);
            scope->is_guard_placed[i] = true;
        }
    }
}

static void report_shapes(Scope *scope)
{
    GArray *shapes = program_array(scope->control->program, sizeof(Shape));
    for (guint i = 0; i < scope->graph->outputs->len; i++) {
        Shape shape = graph_output(scope->graph, i)->shape;
        for (int axis = 0; axis < shape.rank; axis++)
            shape.dims[axis] =
                is_known(scope->control, shape.dims[axis]) ? shape.dims[axis] : dim_of(-1);
        g_array_append_val(shapes, shape);
    }
    add_step(scope->control, (Step){ STEP_SHAPES, .shapes = shapes });
}

static void limit_size(Control *control, const Value *value, DimSet *seen)
{
    Dim elements = shape_elements(&value->shape);
    if (dim_is_static(elements) || !dim_set_add(seen, elements))
        return;
    Guard guard = { elements, value->node->origin, "its result would be too large to address",
                    false };
    add_step(control, (Step){ STEP_LIMIT, .number = register_guard(control, &guard),
                              .shape = value->shape });
}

/* Addresses are worked out in 64 bits, so sizes must be known to stay well within that. */
static void limit_sizes(Control *control, const Graph *segment)
{
    g_autoptr(DimSet) seen = dim_set_new();
    for (guint i = 0; i < segment->nodes->len; i++) {
        const Node *node = graph_node(segment, i);
        for (int port = 0; port < node->output_count; port++)
            limit_size(control, node->out[port], seen);
    }
}

static void set_port(Scope *scope, const Value *value, Port port)
{
    if (!g_hash_table_contains(scope->ports, value))
        g_hash_table_insert(scope->ports, (Value *)value, g_memdup2(&port, sizeof port));
}

static Port port_of(const Scope *scope, const Value *value)
{
    return *(const Port *)g_hash_table_lookup(scope->ports, value);
}

/* The port for those who read `value` now, as that many operands of a cut. */
static Port reading_port(const Scope *scope, const Value *value, int cut_reads)
{
    Port port = port_of(scope, value);
    port.is_disposable &= scope->last_reads[value->id] == (int)scope->level &&
                          scope->cut_reads[value->id] == cut_reads;
    return port;
}

/* Nothing in the graph may overwrite its outputs. */
static Port output_port(const Scope *scope, guint output)
{
    Port port = scope->outputs[output];
    port.is_disposable = false;
    return port;
}

/* What a segment reads from memory, and what it leaves there. */
typedef struct Segment {
    Graph *graph;
    GPtrArray *sources, *results;
    GArray *outputs; /* Port: one for each result */
} Segment;

static void add_result(Segment *segment, Value *value, Port port)
{
    g_ptr_array_add(segment->results, value);
    g_array_append_val(segment->outputs, port);
}

/* A value goes to every output that it is, unless it lies there, or else to a new cell. */
static void list_results(Scope *scope, const Level *level, Segment *segment)
{
    const Graph *graph = scope->graph;
    for (guint i = 0; i < level->results->len; i++) {
        Value *value = level->results->pdata[i];
        const Port *present = g_hash_table_lookup(scope->ports, value);
        bool is_from_if = value_is(value, IR_IF), is_output = false;
        for (guint j = 0; j < graph->outputs->len; j++) {
            if (graph_output(graph, j) != value)
                continue;
            is_output = true;
            if (!is_from_if || present->cell != scope->outputs[j].cell)
                add_result(segment, value, output_port(scope, j));
        }
        if (!is_output)
            add_result(segment, value, new_port(scope->control, value));
    }
}

/* Whether the elements of its first operand, in row-major order, are the first of `value`. */
static bool appends(const Value *value)
{
    if (!value_is(value, IR_CONCAT))
        return false;
    for (int axis = 0; axis < value->node->params.axis; axis++) {
        if (!dim_is(value->shape.dims[axis], 1))
            return false;
    }
    return true;
}

/* A result that only passes on a source, or in a loop appends to it, stays where that lies. */
static void keep_in_place(const Scope *scope, const Segment *segment, const Port *inputs,
                          guint result)
{
    Port *port = &g_array_index(segment->outputs, Port, result);
    const Value *value = graph_output(segment->graph, result);
    bool grows = scope->control->is_in_loop && appends(value);
    const Value *start = beneath_reshapes(grows ? value->node->in[0] : value);
    guint source = 0;
    if (port->supply != SUPPLY_FRESH || start->node ||
        !g_ptr_array_find(segment->graph->inputs, start, &source))
        return;
    /* A source that is read again must not come to be overwritten through the result. */
    if (port->is_disposable ? !inputs[source].is_disposable
                            : !port_of(scope, segment->sources->pdata[source]).is_disposable)
        return;
    port->is_cache = true;
    port->supply = grows ? SUPPLY_GROWING : SUPPLY_INHERITED;
    port->source = inputs[source].cell;
}

static Step supply_step(const Port *port, const Value *value)
{
    if (port->supply == SUPPLY_CALLER)
        return (Step){ STEP_OUTPUT, port->cell, .number = port->source, .symbol = port->room,
                       .shape = value->shape };
    return (Step){ port->supply == SUPPLY_FRESH ? STEP_RESERVE : STEP_INHERIT, port->cell,
                   port->source, .number = port->supply == SUPPLY_GROWING ? 2 : 1,
                   .bytes = value_bytes(value) };
}

static Submodel *add_submodel(Scope *scope)
{
    Program *program = scope->control->program;
    Submodel *submodel = program_alloc(program, sizeof *submodel);
    *submodel = (Submodel){ .name = program_text(program, "%s/%u", scope->name, scope->level),
                            .variant = scope->control->variant,
                            .tasks = program_list(program),
                            .first_task = program->task_count,
                            .offsets = program_array(program, sizeof(Definition)) };
    g_ptr_array_add(program->submodels, submodel);
    return submodel;
}

static bool run_segment(Scope *scope, const Segment *segment, GError **error)
{
    Control *control = scope->control;
    Program *program = control->program;
    g_autofree Port *inputs = g_new(Port, segment->sources->len);
    for (guint i = 0; i < segment->sources->len; i++)
        inputs[i] = reading_port(scope, segment->sources->pdata[i], 0);
    for (guint i = 0; i < segment->results->len; i++)
        keep_in_place(scope, segment, inputs, i);
    limit_sizes(control, segment->graph);
    Planner planner = { .program = program,
                        .weights = control->weights,
                        .typical_sizes = control->typical_sizes,
                        .submodel = add_submodel(scope),
                        .inputs = inputs,
                        .outputs = (Port *)segment->outputs->data,
                        .machine = program->machine,
                        .graph = segment->graph };
    if (!plan_submodel(&planner, error))
        return false;
    program->task_count += planner.submodel->tasks->len;
    for (guint i = 0; i < segment->results->len; i++) {
        add_step(control, supply_step(&planner.outputs[i], segment->results->pdata[i]));
        set_port(scope, segment->results->pdata[i], planner.outputs[i]);
    }
    for (guint i = 0; i < segment->graph->guards->len; i++)
        add_guard(control, &g_array_index(segment->graph->guards, Guard, i));
    add_step(control, (Step){ STEP_RUN, .submodel = planner.submodel });
    return true;
}

/* A graph without cuts is a sub-model even if it has nothing to do. */
static bool plan_segment(Scope *scope, const Level *level, GError **error)
{
    g_autoptr(GPtrArray) sources = g_ptr_array_new(), results = g_ptr_array_new();
    g_autoptr(GArray) outputs = g_array_new(FALSE, FALSE, sizeof(Port));
    Segment segment = { NULL, sources, results, outputs };
    list_results(scope, level, &segment);
    if (results->len == 0 && level->nodes->len == 0 && (scope->level > 0 || level->cuts->len > 0))
        return true;
    segment.graph = extract_segment(scope->graph, level, results, sources, error);
    if (!segment.graph)
        return false;
    g_ptr_array_add(scope->control->program->graphs, segment.graph);
    return run_segment(scope, &segment, error);
}

/* Its operand and result share a cell, so neither ever becomes disposable. */
static void plan_measure(Scope *scope, const Node *node)
{
    Control *control = scope->control;
    Port port = port_of(scope, node->in[0]);
    Guard guard = { node->params.symbol, node->origin,
                    "a size that it takes from data is out of range", false };
    bind_symbol(control, node->params.symbol);
    add_step(control, (Step){ STEP_MEASURE, port.cell, .number = register_guard(control, &guard),
                              .symbol = node->params.symbol });
    port.is_disposable = false;
    set_port(scope, node->out[0], port);
}

/* A branch computes an output of the graph straight into its place. */
static Port result_port(const Scope *scope, const Value *result)
{
    guint output = 0;
    return result->node->op == IR_IF && g_ptr_array_find(scope->graph->outputs, result, &output)
               ? output_port(scope, output)
               : new_port(scope->control, result);
}

static bool plan_cut(Scope *scope, const Node *node, GError **error)
{
    Control *control = scope->control;
    if (node->op == IR_MEASURE) {
        plan_measure(scope, node);
        return true;
    }
    g_autofree Port *ports = g_new(Port, node->input_count + node->output_count);
    Port *results = ports + node->input_count;
    for (int i = 0; i < node->input_count; i++)
        ports[i] = reading_port(scope, node->in[i], 1);
    for (int i = 0; i < node->input_count; i++)
        scope->cut_reads[node->in[i]->id]--;
    for (int i = 0; i < node->output_count; i++)
        set_port(scope, node->out[i], results[i] = result_port(scope, node->out[i]));
    const char *name = program_text(control->program, "%s/%s%d", scope->name,
                                    node->op == IR_IF ? "if" : "loop", node->id);
    return (node->op == IR_IF ? plan_if : plan_while)(control, node, name, ports, results, error);
}

static int *count_cut_reads(const Graph *graph)
{
    int *counts = g_new0(int, graph->value_count + 1);
    for (guint i = 0; i < graph->nodes->len; i++) {
        const Node *node = graph_node(graph, i);
        for (int j = 0; j < node->input_count; j++)
            counts[node->in[j]->id] += cuts_graph(node);
    }
    return counts;
}

static bool plan_scope(Scope scope, const Port *inputs, GError **error)
{
    const Graph *graph = scope.graph;
    g_autoptr(GHashTable) ports = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autofree bool *is_guard_placed = g_new0(bool, graph->guards->len + 1);
    g_autofree int *last_reads = g_new(int, graph->value_count + 1);
    g_autofree int *cut_reads = count_cut_reads(graph);
    scope.ports = ports;
    scope.is_guard_placed = is_guard_placed;
    scope.last_reads = last_reads;
    scope.cut_reads = cut_reads;
    g_autoptr(GArray) levels = partition_graph(graph, last_reads);
    for (guint i = 0; i < graph->inputs->len; i++)
        set_port(&scope, graph_input(graph, i), inputs[i]);

    for (; scope.level < levels->len; scope.level++) {
        const Level *level = &g_array_index(levels, Level, scope.level);
        name_sizes(scope.control, level->names);
        place_guards(&scope);
        if (scope.level == 0 && scope.is_root)
            report_shapes(&scope);
        if (!plan_segment(&scope, level, error))
            return false;
        for (guint j = 0; j < level->cuts->len; j++) {
            if (!plan_cut(&scope, level->cuts->pdata[j], error))
                return false;
        }
    }
    return true;
}

bool plan_root(Control *control, const Graph *graph, const Port *inputs, const Port *outputs,
               GError **error)
{
    return plan_scope((Scope){ control, graph, "main", true, .outputs = outputs }, inputs, error);
}

bool plan_body(Control *control, const Graph *body, const char *name, const Port *inputs,
               const Port *outputs, GError **error)
{
    guint known = dim_set_count(control->bound);
    bool ok = plan_scope((Scope){ control, body, name, false, .outputs = outputs }, inputs, error);
    dim_set_truncate(control->bound, known);
    return ok;
}
