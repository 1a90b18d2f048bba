#include "backend/backend.h"

#include "backend/control.h"
#include "backend/custom.h"
#include "backend/ports.h"

enum { TYPICAL_PICTURE_SIDE = 224 };

/* Only speed depends on these. A leading axis is a batch, and the last two of four a picture. */
static void guess_sizes(const Shape *shape, GArray *typical_sizes)
{
    for (int axis = 0; axis < shape->rank && shape->rank > 1; axis++) {
        Definition typical = { shape->dims[axis], dim_of(axis == 0 ? 1 : TYPICAL_PICTURE_SIDE) };
        if (!dim_is_static(typical.symbol) && (axis == 0 || (shape->rank == 4 && axis >= 2)))
            g_array_append_val(typical_sizes, typical);
    }
}

static void add_gear(Control *control, const Graph *graph)
{
    Program *program = control->program;
    for (guint i = 0; i < graph->inputs->len; i++) {
        const ModelPort *port = port_at(program->inputs, i);
        const Shape *fixed = &graph_input(graph, i)->shape;
        g_array_append_val(program->gears, *fixed);
        for (int axis = 0; axis < fixed->rank; axis++) {
            Guard guard = { dim_sub(port->shape.dims[axis], fixed->dims[axis]),
                            { port->name, "input", 0, 0 },
                            "the shape must be one of the gears",
                            true };
            add_guard(control, &guard);
        }
    }
}

static Shape roomy_strides(Shape shape, int axis, Dim room)
{
    shape.dims[axis] = room;
    return shape_dense_strides(&shape);
}

static bool plan_variant(Control *control, const Variant *variant, GError **error)
{
    Program *program = control->program;
    Graph *graph = variant->graph;
    g_autofree Port *inputs = g_new(Port, graph->inputs->len);
    g_autofree Port *outputs = g_new(Port, graph->outputs->len);
    for (guint i = 0; i < graph->inputs->len; i++)
        inputs[i] = dense_port((int)i, graph_input(graph, i));
    /* A static model's code is handed its outputs in an array of their own. */
    int first_output = program->is_dynamic ? (int)graph->inputs->len : 0;
    for (guint i = 0; i < graph->outputs->len; i++) {
        outputs[i] = dense_port(first_output + (int)i, graph_output(graph, i));
        outputs[i].supply = SUPPLY_CALLER;
        outputs[i].source = (int)i;
    }
    for (guint i = 0; i < program->caches->len; i++) {
        const Cache *cache = &g_array_index(program->caches, Cache, i);
        inputs[cache->input].strides =
            roomy_strides(graph_input(graph, cache->input)->shape, cache->axis, cache->input_room);
        outputs[cache->output].strides = roomy_strides(graph_output(graph, cache->output)->shape,
                                                       cache->axis, cache->output_room);
        outputs[cache->output].is_cache = true;
        outputs[cache->output].room = cache->output_room;
    }

    control->steps = program_list(program);
    control->variant = program_text(program, "%s", variant->name);
    g_ptr_array_add(program->variants, control->steps);
    weights_start_variant(control->weights);
    if (variant->is_gear)
        add_gear(control, graph);
    return plan_root(control, graph, inputs, outputs, error);
}

static bool is_dynamic(const Graph *graph)
{
    bool dynamic = graph->guards->len > 0;
    for (guint i = 0; i < graph->nodes->len; i++)
        dynamic |= cuts_graph(graph_node(graph, i));
    return dynamic;
}

Program *plan_program(Weights *weights, const GPtrArray *inputs, const Variant *variants,
                      guint count, const PlanOptions *options, GError **error)
{
    g_autoptr(Program) program = program_new(options->machine);
    weights_start_program(weights, program);
    program->weight_format = options->weight_format;
    program->is_single_stream = options->is_single_stream;
    program->name = variants[0].graph->name;
    if (!describe_ports(program, inputs, variants, count, error))
        return NULL;
    program->is_dynamic =
        count > 1 || dim_set_count(program->symbols) > 0 || is_dynamic(variants[0].graph);
    program->cell_count = (int)(program->inputs->len + program->outputs->len);
    find_caches(program, variants, count);

    g_autoptr(GArray) typical_sizes = g_array_new(FALSE, FALSE, sizeof(Definition));
    for (guint i = 0; i < program->inputs->len; i++)
        guess_sizes(&port_at(program->inputs, i)->shape, typical_sizes);
    g_autoptr(DimSet) bound = dim_set_new();
    dim_set_add_all(bound, program->symbols->dims);
    guint known_symbols = dim_set_count(bound);
    Control control = { program, weights, typical_sizes, .bound = bound };
    for (guint i = 0; i < count; i++) {
        dim_set_truncate(bound, known_symbols);
        if (!plan_variant(&control, &variants[i], error))
            return NULL;
    }
    return count_streams(program->submodels, &program->streams, error) ? g_steal_pointer(&program)
                                                                       : NULL;
}

Program *plan_graph(const GPtrArray *inputs, Graph *graph, const PlanOptions *options,
                    GError **error)
{
    g_autoptr(Weights) weights = weights_new();
    return plan_program(weights, inputs, &(Variant){ "", graph, false }, 1, options, error);
}
