/* The steps of `if` and `while`. */
#include "backend/control.h"

#include "graph/symbols.h"

/* Gives the `symbols` among the axes of `shape` from `first` on the sizes of `from`, or else 0. */
static void define_dims(GArray *definitions, const GArray *symbols, const Shape *shape, int first,
                        const Shape *from)
{
    for (int axis = first; axis < shape->rank; axis++) {
        Definition definition = { shape->dims[axis], from ? from->dims[axis - first] : dim_of(0) };
        if (dim_list_has(symbols, definition.symbol))
            g_array_append_val(definitions, definition);
    }
}

static void bind_all(Control *control, const GArray *symbols)
{
    for (guint i = 0; i < symbols->len; i++)
        bind_symbol(control, g_array_index(symbols, Dim, i));
}

static Control enter_block(const Control *outer, GPtrArray **block)
{
    Control inner = *outer;
    inner.steps = *block = program_list(outer->program);
    return inner;
}

bool plan_if(Control *control, const Node *node, const char *name, const Port *operands,
             const Port *results, GError **error)
{
    g_autoptr(GArray) defined = g_array_new(FALSE, FALSE, sizeof(Dim));
    node_defined_symbols(node, defined);
    g_autofree Port *outputs = g_new(Port, node->output_count);
    Step *step = add_step(control, (Step){ STEP_IF, .cell = operands[0].cell });
    for (int side = 0; side < 2; side++) {
        const Graph *branch = node->params.branches[side];
        Control inner = enter_block(control, &step->blocks[side]);
        for (int i = 0; i < node->output_count; i++)
            outputs[i] = port_as(results[i], graph_output(branch, i));
        if (!plan_body(&inner, branch,
                       program_text(control->program, "%s/%s", name, side ? "else" : "then"),
                       operands + 1, outputs, error))
            return false;
        GArray *sizes = add_assignment(&inner);
        for (int i = 0; i < node->output_count; i++)
            define_dims(sizes, defined, &node->out[i]->shape, 0, &graph_output(branch, i)->shape);
    }
    bind_all(control, defined);
    return true;
}

/* A loop, while its steps are written. */
typedef struct Turns {
    const Node *node;
    const Graph *body;
    int carried;
    Dim count;
    GArray *changing; /* the symbols of the body's carried inputs that each turn binds */
    GArray *defined;  /* the symbols of the loop's results */
    Port *current;    /* the condition, and then the body's inputs */
    Port *next;       /* the body's outputs */
} Turns;

/* The carried values start out as the operands, where those lie, and end up as the results. */
static void start_loop(Control *control, Turns *loop, const Port *operands, const Port *results)
{
    const Node *node = loop->node;
    loop->current[0] = new_port(control, node->in[0]);
    for (int i = 1; i < node->input_count; i++) {
        const Value *input = graph_input(loop->body, i - 1);
        loop->current[i] = i <= loop->carried ? port_as(results[i - 1], input) : operands[i];
        loop->current[i].is_disposable = i <= loop->carried;
        for (int axis = 0; axis < input->shape.rank && i <= loop->carried; axis++) {
            if (!dim_equal(input->shape.dims[axis], node->in[i]->shape.dims[axis]))
                dim_collect_symbols(input->shape.dims[axis], loop->changing);
        }
    }
    for (int i = 0; i <= loop->carried; i++)
        add_step(control, (Step){ operands[i].is_disposable ? STEP_MOVE : STEP_ALIAS,
                                  loop->current[i].cell, .source = operands[i].cell });

    GArray *sizes = add_assignment(control);
    g_array_append_val(sizes, ((Definition){ loop->count, dim_of(0) }));
    for (int i = 0; i < loop->carried; i++)
        define_dims(sizes, loop->changing, &graph_input(loop->body, i)->shape, 0,
                    &node->in[1 + i]->shape);
    for (int i = loop->carried; i < node->output_count; i++) {
        define_dims(sizes, loop->defined, &node->out[i]->shape, 1, NULL);
        add_step(control, (Step){ STEP_RESERVE, .cell = results[i].cell });
    }
    bind_symbol(control, loop->count);
    bind_all(control, loop->changing);
}

static void stack_output(Control *control, const Turns *loop, int output, int cell)
{
    const Value *entry = graph_output(loop->body, 1 + output), *stack = loop->node->out[output];
    for (int axis = 0; axis < entry->shape.rank; axis++) {
        Dim change = dim_sub(stack->shape.dims[1 + axis], entry->shape.dims[axis]);
        Guard guard = { dim_mul(change, dim_min(loop->count, dim_of(1))), loop->node->origin,
                        "a scan output must have the same shape in every iteration", false };
        add_guard(control, &guard);
    }
    define_dims(add_assignment(control), loop->defined, &stack->shape, 1, &entry->shape);
    add_step(control, (Step){ STEP_APPEND, cell, loop->next[1 + output].cell, .symbol = loop->count,
                              .bytes = value_bytes(entry) });
}

static void end_turn(Control *control, const Turns *loop, const Port *results)
{
    for (int i = loop->carried; i < loop->node->output_count; i++)
        stack_output(control, loop, i, results[i].cell);
    for (int i = 0; i <= loop->carried; i++)
        add_step(control, (Step){ STEP_SWAP, loop->current[i].cell, .source = loop->next[i].cell });
    GArray *sizes = add_assignment(control);
    g_array_append_val(sizes, ((Definition){ loop->count, dim_add(loop->count, dim_of(1)) }));
    for (int i = 0; i < loop->carried; i++)
        define_dims(sizes, loop->changing, &graph_input(loop->body, i)->shape, 0,
                    &graph_output(loop->body, 1 + i)->shape);
}

bool plan_while(Control *control, const Node *node, const char *name, const Port *operands,
                const Port *results, GError **error)
{
    const Graph *body = node->params.loop.body;
    g_autoptr(GArray) changing = g_array_new(FALSE, FALSE, sizeof(Dim)),
                      defined = g_array_copy(changing);
    g_autofree Port *current = g_new(Port, node->input_count),
                    *next = g_new(Port, body->outputs->len);
    Turns loop = { node,    body, node->params.loop.carried, node->params.symbol, changing, defined,
                   current, next };
    node_defined_symbols(node, defined);
    start_loop(control, &loop, operands, results);
    for (guint i = 0; i < body->outputs->len; i++)
        next[i] = new_port(control, graph_output(body, i));

    Step *step = add_step(control, (Step){ STEP_WHILE, .cell = current[0].cell });
    Control inner = enter_block(control, &step->blocks[0]);
    inner.is_in_loop = true;
    if (!plan_body(&inner, body, name, current + 1, next, error))
        return false;
    end_turn(&inner, &loop, results);

    GArray *sizes = add_assignment(control);
    for (int i = 0; i < loop.carried; i++)
        define_dims(sizes, defined, &node->out[i]->shape, 0, &graph_input(body, i)->shape);
    bind_all(control, defined);
    return true;
}
