#include "backend/ports.h"

static void describe_inputs(Program *program, const GPtrArray *inputs)
{
    for (guint i = 0; i < inputs->len; i++) {
        const Value *input = inputs->pdata[i];
        ModelPort port = { input->name, input->type, .shape = input->shape };
        g_array_append_val(program->inputs, port);
        for (int axis = 0; axis < input->shape.rank; axis++)
            dim_set_add_symbols(program->symbols, input->shape.dims[axis]);
    }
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

bool describe_ports(Program *program, const GPtrArray *inputs, const Variant *variants, guint count,
                    GError **error)
{
    const Graph *first = variants[0].graph;
    if (first->input_forms && variants[0].is_gear)
        return compile_error(
            error, COMPILE_ERROR_UNSUPPORTED,
            "a model that takes strings, sequences or optionals cannot have gears\n"
            "  hint: leave its sizes open instead");
    describe_inputs(program, first->input_forms ? first->inputs : inputs);
    for (guint i = 0; i < first->outputs->len; i++) {
        if (!describe_output(program, variants, count, i, error))
            return false;
    }
    describe_forms(program->inputs, first->input_forms, false);
    describe_forms(program->outputs, first->output_forms, count > 1);
    return true;
}
