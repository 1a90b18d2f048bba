/* The model as its callers see it: ports, gears and caches, around each variant's steps. */
#include "backend/backend.h"

#include "backend/control.h"
#include "backend/custom.h"

enum { TYPICAL_PICTURE_SIDE = 224 };

static ModelPort *port_at(const GArray *ports, guint position)
{
    return &g_array_index(ports, ModelPort, position);
}

/* Only speed depends on these. A leading axis is a batch, and the last two of four a picture. */
static void guess_sizes(const Shape *shape, GArray *typical_sizes)
{
    for (int axis = 0; axis < shape->rank && shape->rank > 1; axis++) {
        Definition typical = { shape->dims[axis], dim_of(axis == 0 ? 1 : TYPICAL_PICTURE_SIDE) };
        if (!dim_is_static(typical.symbol) && (axis == 0 || (shape->rank == 4 && axis >= 2)))
            g_array_append_val(typical_sizes, typical);
    }
}

static void describe_inputs(Program *program, const GPtrArray *inputs, GArray *typical_sizes)
{
    for (guint i = 0; i < inputs->len; i++) {
        const Value *input = inputs->pdata[i];
        ModelPort port = { input->name, input->type, .shape = input->shape };
        g_array_append_val(program->inputs, port);
        for (int axis = 0; axis < input->shape.rank; axis++)
            dim_collect_symbols(input->shape.dims[axis], program->symbols);
        guess_sizes(&input->shape, typical_sizes);
    }
    program->cell_count = (int)inputs->len;
}

static Dim output_size(const Variant *variant, guint output, int axis)
{
    return graph_output(variant->graph, output)->shape.dims[axis];
}

/* The inputs' symbol that every variant gives this size, or else a name of the size's own. */
static Dim name_varying_size(Program *program, const Variant *variants, guint count, guint output,
                             int axis)
{
    for (guint input = 0; input < program->inputs->len; input++) {
        const Shape *shape = &port_at(program->inputs, input)->shape;
        for (int i = 0; i < shape->rank; i++) {
            bool follows = true;
            for (guint j = 0; j < count && follows; j++)
                follows = dim_equal(graph_input(variants[j].graph, input)->shape.dims[i],
                                    output_size(&variants[j], output, axis));
            if (follows)
                return shape->dims[i];
        }
    }
    const char *name = variants[0].graph->output_names->pdata[output];
    return dim_symbol(program_text(program, "%s_%d", name, axis));
}

static bool describe_output(Program *program, const Variant *variants, guint count, guint position,
                            GError **error)
{
    const Value *output = graph_output(variants[0].graph, position);
    ModelPort port = { variants[0].graph->output_names->pdata[position], output->type,
                       .shape = output->shape };
    for (guint i = 1; i < count; i++) {
        int rank = graph_output(variants[i].graph, position)->shape.rank;
        if (rank != port.shape.rank) {
            return compile_error(error, COMPILE_ERROR_UNSUPPORTED,
                                 "output \"%s\" has %d dimensions in one gear and %d in another\n"
                                 "  hint: compile a package for each",
                                 escaped_name(port.name), port.shape.rank, rank);
        }
    }
    /* Where variants differ the size is open. If it is already, the first one's name will do. */
    for (int axis = 0; axis < port.shape.rank; axis++) {
        Dim *size = &port.shape.dims[axis];
        for (guint i = 1; i < count && dim_is_static(*size); i++) {
            if (!dim_equal(*size, output_size(&variants[i], position, axis)))
                *size = name_varying_size(program, variants, count, position, axis);
        }
    }
    g_array_append_val(program->outputs, port);
    return true;
}

/* Variants may differ in the shapes of a sequence's elements. */
static void describe_forms(GArray *ports, const GArray *forms, bool has_variants)
{
    for (guint i = 0; forms && i < ports->len; i++) {
        ModelPort *port = port_at(ports, i);
        port->is_further_part = i >= forms->len;
        port->form = i < forms->len ? g_array_index(forms, Form, i) : (Form){ 0 };
        Shape *shape = &port->form.shape;
        for (int axis = 0; has_variants && !has_any_rank(shape) && axis < shape->rank; axis++)
            shape->dims[axis] = VARYING;
    }
}

static bool is_plain(const ModelPort *port)
{
    return !port->is_further_part && !port->form.is_optional && !port->form.is_sequence &&
           port->form.type != OM2_STRING;
}

static bool is_read_by_control_flow(const Graph *graph, const Value *value)
{
    for (guint i = 0; i < graph->nodes->len; i++) {
        const Node *node = graph_node(graph, i);
        for (int j = 0; j < node->input_count && (node->op == IR_IF || node->op == IR_WHILE); j++) {
            if (node->in[j] == value)
                return true;
        }
    }
    return false;
}

/* The input that output `position` extends along an open axis, if it is the first to, or -1. */
static int extended_input(const Graph *graph, guint position, int *axis)
{
    const Value *output = graph_output(graph, position);
    guint input = 0, first = 0;
    g_ptr_array_find(graph->outputs, output, &first);
    if (first != position || !value_is(output, IR_CONCAT) ||
        !g_ptr_array_find(graph->inputs, output->node->in[0], &input))
        return -1;
    *axis = output->node->params.axis;
    const Value *past = graph_input(graph, input);
    bool usable = !dim_is_static(past->shape.dims[*axis]) &&
                  !is_read_by_control_flow(graph, past) && !is_read_by_control_flow(graph, output);
    return usable ? (int)input : -1;
}

static void find_caches(Program *program, const Variant *variants, guint count)
{
    g_autofree bool *taken = g_new0(bool, program->inputs->len + 1);
    for (guint output = 0; output < program->outputs->len; output++) {
        int axis = 0, input = extended_input(variants[0].graph, output, &axis);
        for (guint i = 1; i < count && input >= 0; i++) {
            int other_axis = 0;
            if (extended_input(variants[i].graph, output, &other_axis) != input ||
                other_axis != axis)
                input = -1;
        }
        if (input < 0 || taken[input] || !is_plain(port_at(program->inputs, input)) ||
            !is_plain(port_at(program->outputs, output)))
            continue;
        taken[input] = true;
        /* Their range keeps them apart from any symbol that a model can name. */
        Interval range = { 0, INT64_MAX - 1 };
        Cache cache = { input, (int)output, axis,
                        dim_bounded_symbol(program_text(program, "room of input %d", input), range),
                        dim_bounded_symbol(program_text(program, "room of output %u", output),
                                           range) };
        g_array_append_val(program->caches, cache);
        dim_collect_symbols(dim_add(cache.input_room, cache.output_room), program->symbols);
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
    for (guint i = 0; i < graph->outputs->len; i++)
        outputs[i] = dense_port(first_output + (int)i, graph_output(graph, i));
    for (guint i = 0; i < program->caches->len; i++) {
        const Cache *cache = &g_array_index(program->caches, Cache, i);
        inputs[cache->input].strides =
            roomy_strides(graph_input(graph, cache->input)->shape, cache->axis, cache->input_room);
        outputs[cache->output].strides = roomy_strides(graph_output(graph, cache->output)->shape,
                                                       cache->axis, cache->output_room);
        outputs[cache->output].is_cache = true;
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

Program *plan_sharing_program(Weights *weights, const GPtrArray *inputs, const Variant *variants,
                              guint count, const Machine *machine, WeightFormat weight_format,
                              bool is_single_stream, GError **error)
{
    g_autoptr(Program) program = program_new(machine);
    weights_start_program(weights, program);
    g_autoptr(GArray) typical_sizes = g_array_new(FALSE, FALSE, sizeof(Definition));
    program->weight_format = weight_format;
    program->name = variants[0].graph->name;
    program->is_single_stream = is_single_stream;
    const Graph *first = variants[0].graph;
    if (first->input_forms && variants[0].is_gear) {
        g_set_error(error, COMPILE_ERROR, COMPILE_ERROR_UNSUPPORTED,
                    "a model that takes strings, sequences or optionals cannot have gears\n"
                    "  hint: leave its sizes open instead");
        return NULL;
    }
    describe_inputs(program, first->input_forms ? first->inputs : inputs, typical_sizes);
    for (guint i = 0; i < first->outputs->len; i++) {
        if (!describe_output(program, variants, count, i, error))
            return NULL;
    }
    describe_forms(program->inputs, first->input_forms, false);
    describe_forms(program->outputs, first->output_forms, count > 1);
    program->is_dynamic = count > 1 || program->symbols->len > 0 || is_dynamic(variants[0].graph);
    program->cell_count += (int)program->outputs->len;
    find_caches(program, variants, count);

    Control control = { .program = program, .weights = weights, .typical_sizes = typical_sizes };
    guint known_symbols = program->symbols->len;
    for (guint i = 0; i < count; i++) {
        control.bound = program_array(program, sizeof(Dim));
        g_array_append_vals(control.bound, program->symbols->data, known_symbols);
        if (!plan_variant(&control, &variants[i], error))
            return NULL;
    }
    return count_streams(program->submodels, &program->streams, error) ? g_steal_pointer(&program)
                                                                       : NULL;
}

Program *plan_program(const GPtrArray *inputs, const Variant *variants, guint count,
                      const Machine *machine, WeightFormat weight_format, bool is_single_stream,
                      GError **error)
{
    g_autoptr(Weights) weights = weights_new();
    return plan_sharing_program(weights, inputs, variants, count, machine, weight_format,
                                is_single_stream, error);
}
