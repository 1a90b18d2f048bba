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
} Scope;

Step *add_step(Control *control, Step step)
{
    Step *copy = program_alloc(control->program, sizeof *copy);
    *copy = step;
    g_ptr_array_add(control->steps, copy);
    return copy;
}

void bind_symbol(Control *control, Dim symbol)
{
    dim_collect_symbols(symbol, control->bound);
    dim_collect_symbols(symbol, control->program->symbols);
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
    g_autoptr(GArray) symbols = g_array_new(FALSE, FALSE, sizeof(Dim));
    dim_collect_symbols(dim, symbols);
    for (guint i = 0; i < symbols->len; i++) {
        if (find_symbol(control->bound, g_array_index(symbols, Dim, i)) < 0)
            return false;
    }
    return true;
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

static void limit_size(Control *control, const Value *value, GArray *seen)
{
    Dim elements = shape_elements(&value->shape);
    if (dim_is_static(elements) || find_symbol(seen, elements) >= 0)
        return;
    g_array_append_val(seen, elements);
    Guard guard = { elements, value->node->origin, "its result would be too large to address",
                    false };
    add_step(control, (Step){ STEP_LIMIT, .number = register_guard(control, &guard),
                              .shape = value->shape });
}

/* Addresses are worked out in 64 bits, so sizes must be known to stay well within that. */
static void limit_sizes(Control *control, const Graph *segment)
{
    g_autoptr(GArray) seen = g_array_new(FALSE, FALSE, sizeof(Dim));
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

static Dim output_room(const Program *program, guint output)
{
    for (guint i = 0; i < program->caches->len; i++) {
        const Cache *cache = &g_array_index(program->caches, Cache, i);
        if (cache->output == (int)output)
            return cache->output_room;
    }
    return dim_of(0);
}

static Step output_step(const Scope *scope, guint output)
{
    const Value *value = graph_output(scope->graph, output);
    const Port *port = &scope->outputs[output];
    if (scope->is_root)
        return (Step){ STEP_OUTPUT, .number = (int)output, .shape = value->shape,
                       .symbol = output_room(scope->control->program, output) };
    return (Step){ port->is_cache ? STEP_EXTEND : STEP_RESERVE, .source = port->extended_cell,
                   .symbol = port->room, .bytes = value_bytes(value) };
}

/* What a segment leaves in memory, and the steps that find that memory. */
typedef struct Results {
    GPtrArray *values;
    GArray *ports, *steps;
} Results;

static void add_result(Results *results, Value *value, Port port, Step step)
{
    step.cell = port.cell;
    g_ptr_array_add(results->values, value);
    g_array_append_val(results->ports, port);
    g_array_append_val(results->steps, step);
}

/* A value goes to every output that it is, or else to a new cell. */
static void list_results(Scope *scope, const Level *level, Results *results)
{
    const Graph *graph = scope->graph;
    for (guint i = 0; i < level->results->len; i++) {
        Value *value = level->results->pdata[i];
        guint before = results->values->len;
        for (guint j = 0; j < graph->outputs->len; j++) {
            if (graph_output(graph, j) == value)
                add_result(results, value, scope->outputs[j], output_step(scope, j));
        }
        if (results->values->len == before)
            add_result(results, value, new_port(scope->control, value),
                       (Step){ STEP_RESERVE, .bytes = value_bytes(value) });
    }
}

static Submodel *add_submodel(Scope *scope, guint level)
{
    Program *program = scope->control->program;
    Submodel *submodel = program_alloc(program, sizeof *submodel);
    *submodel = (Submodel){ .name = program_text(program, "%s/%u", scope->name, level),
                            .variant = scope->control->variant,
                            .tasks = program_list(program),
                            .first_task = program->task_count,
                            .offsets = program_array(program, sizeof(Definition)) };
    g_ptr_array_add(program->submodels, submodel);
    return submodel;
}

static bool plan_segment(Scope *scope, const Level *level, guint number, GError **error)
{
    Control *control = scope->control;
    Program *program = control->program;
    g_autoptr(GPtrArray) values = g_ptr_array_new(), sources = g_ptr_array_new();
    g_autoptr(GArray) outputs = g_array_new(FALSE, FALSE, sizeof(Port));
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(Step));
    list_results(scope, level, &(Results){ values, outputs, steps });
    Graph *segment = extract_segment(scope->graph, level, values, sources, error);
    if (!segment)
        return false;
    g_ptr_array_add(program->graphs, segment);
    limit_sizes(control, segment);
    for (guint i = 0; i < steps->len; i++)
        add_step(control, g_array_index(steps, Step, i));

    g_autofree Port *inputs = g_new(Port, sources->len);
    for (guint i = 0; i < sources->len; i++)
        inputs[i] = port_of(scope, sources->pdata[i]);
    Planner planner = { .program = program,
                        .weights = control->weights,
                        .typical_sizes = control->typical_sizes,
                        .submodel = add_submodel(scope, number),
                        .inputs = inputs,
                        .outputs = (const Port *)outputs->data,
                        .machine = program->machine,
                        .graph = segment };
    if (!plan_submodel(&planner, error))
        return false;
    program->task_count += planner.submodel->tasks->len;
    for (guint i = 0; i < segment->guards->len; i++)
        add_guard(control, &g_array_index(segment->guards, Guard, i));
    add_step(control, (Step){ STEP_RUN, .submodel = planner.submodel });
    for (guint i = 0; i < values->len; i++)
        set_port(scope, values->pdata[i], g_array_index(outputs, Port, i));
    return true;
}

static void plan_measure(Scope *scope, const Node *node)
{
    Control *control = scope->control;
    Port port = port_of(scope, node->in[0]);
    Guard guard = { node->params.symbol, node->origin,
                    "a size that it takes from data is out of range", false };
    bind_symbol(control, node->params.symbol);
    add_step(control, (Step){ STEP_MEASURE, port.cell, .number = register_guard(control, &guard),
                              .symbol = node->params.symbol });
    set_port(scope, node->out[0], port);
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
        ports[i] = port_of(scope, node->in[i]);
    for (int i = 0; i < node->output_count; i++)
        set_port(scope, node->out[i], results[i] = new_port(control, node->out[i]));
    const char *name = program_text(control->program, "%s/%s%d", scope->name,
                                    node->op == IR_IF ? "if" : "loop", node->id);
    return (node->op == IR_IF ? plan_if : plan_while)(control, node, name, ports, results, error);
}

static bool plan_scope(Scope scope, const Port *inputs, GError **error)
{
    const Graph *graph = scope.graph;
    g_autoptr(GHashTable) ports = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autofree bool *is_guard_placed = g_new0(bool, graph->guards->len + 1);
    scope.ports = ports;
    scope.is_guard_placed = is_guard_placed;
    g_autoptr(GArray) levels = partition_graph(graph);
    for (guint i = 0; i < graph->inputs->len; i++)
        set_port(&scope, graph_input(graph, i), inputs[i]);

    for (guint i = 0; i < levels->len; i++) {
        const Level *level = &g_array_index(levels, Level, i);
        place_guards(&scope);
        if (i == 0 && scope.is_root)
            report_shapes(&scope);
        bool has_work = level->results->len > 0 || level->nodes->len > 0;
        if ((has_work || levels->len == 1) && !plan_segment(&scope, level, i, error))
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
    return plan_scope((Scope){ control, body, name, false, .outputs = outputs }, inputs, error);
}
