/* Finds the outputs that only extend an input, so that a run may leave that part where it lies. */
#include "backend/ports.h"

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

static Dim room_symbol(const char *name)
{
    /* Its range keeps it apart from any symbol that a model can name. */
    return dim_bounded_symbol(name, (Interval){ 0, INT64_MAX - 1 });
}

void find_caches(Program *program, const Variant *variants, guint count)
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
        Cache cache = { input, (int)output, axis,
                        room_symbol(program_text(program, "room of input %d", input)),
                        room_symbol(program_text(program, "room of output %u", output)) };
        g_array_append_val(program->caches, cache);
        dim_set_add(program->symbols, cache.input_room);
        dim_set_add(program->symbols, cache.output_room);
    }
}
