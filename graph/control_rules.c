/* The shape rules of the primitives that hold bodies or define symbols. */
#include "graph/shape_checks.h"
#include "graph/symbols.h"

static bool refuse_body_value(Inference *it, const char *role, int position, const Value *value,
                              Om2Type type, const Shape *shape)
{
    return refuse(it, "%s %d of the body is %s%s, but must be %s%s" CHECK_SHAPES, role, position,
                  om2_type_name(value->type), shown_shape(&value->shape), om2_type_name(type),
                  shown_shape(shape));
}

static bool check_body_input(Inference *it, const Graph *body, int position, Om2Type type,
                             const Shape *shape)
{
    const Value *input = graph_input(body, position);
    bool fits = input->type == type && input->shape.rank == shape->rank;
    for (int axis = 0; fits && axis < shape->rank; axis++)
        fits = ir_guard_equal(it->b, input->shape.dims[axis], shape->dims[axis],
                              "a value must have the size that the body declares");
    return fits || refuse_body_value(it, "input", position, input, type, shape);
}

/* The output is the next value of `state`. Its guards are the body's, whose symbols it may use. */
static bool check_next_value(Inference *it, Graph *body, int position, const Value *state,
                             const Shape *seen)
{
    Builder inside = { .graph = body, .origin = it->b->origin };
    const Value *next = graph_output(body, position);
    bool fits = next->type == state->type && next->shape.rank == seen->rank;
    for (int axis = 0; fits && axis < seen->rank; axis++)
        fits = !dim_equal(seen->dims[axis], state->shape.dims[axis]) ||
               ir_guard_equal(&inside, next->shape.dims[axis], seen->dims[axis],
                              "a value that the loop carries must keep its size");
    return fits || refuse_body_value(it, "output", position, next, state->type, seen);
}

static bool stack_result(Inference *it, const Value *item, Dim count)
{
    if (!check_rank(it, item->shape.rank + 1))
        return false;
    it->type = item->type;
    it->shape = (Shape){ item->shape.rank + 1, { count } };
    memcpy(it->shape.dims + 1, item->shape.dims, item->shape.rank * sizeof(Dim));
    return true;
}

bool infer_recurrence(Inference *it)
{
    Graph *body = it->params->recurrence.body;
    int states = it->params->recurrence.states, sequences = it->params->recurrence.sequences;
    if (states < 1 || sequences < 1 || sequences > it->input_count - states ||
        body->inputs->len != (guint)it->input_count || body->outputs->len != (guint)states)
        return refuse(it,
                      "%d states, %d sequences and %d operands do not suit a body with %u inputs "
                      "and %u outputs\n"
                      "  hint: it takes one input per operand and gives one output per state",
                      states, sequences, it->input_count, body->inputs->len, body->outputs->len);

    Dim steps = it->in[states]->shape.dims[0];
    for (int i = 0; i < it->input_count; i++) {
        const Value *operand = it->in[i];
        Shape seen = operand->shape;
        if (i >= states && i < states + sequences) {
            if (seen.rank == 0 ||
                !ir_guard_equal(it->b, seen.dims[0], steps, "the sequences must be equally long"))
                return refuse(it, "sequences %s and %s do not share a first dimension" CHECK_SHAPES,
                              shown_shape(&it->in[states]->shape), shown_shape(&operand->shape));
            seen.rank--;
            memmove(seen.dims, seen.dims + 1, seen.rank * sizeof(Dim));
        }
        if (!check_body_input(it, body, i, operand->type, &seen) ||
            (i < states && !check_next_value(it, body, i, operand, &seen)))
            return false;
    }
    return stack_result(it, it->in[it->port], dim_add(steps, dim_of(1)));
}

static bool check_symbol(Inference *it)
{
    return dim_is_symbol(it->params->symbol) ||
           refuse(it, "its symbol is %s\n  hint: give a name that nothing else defines",
                  shown_dim(it->params->symbol));
}

bool infer_measure(Inference *it)
{
    return check_symbol(it) && check_scalar(it, "the operand", it->in[0], OM2_I64);
}

static bool check_branch(Inference *it, const Graph *branch)
{
    guint results = it->params->branches[0]->outputs->len;
    if (branch->inputs->len != (guint)it->input_count - 1 || branch->outputs->len != results ||
        results == 0)
        return refuse(it,
                      "%d operands do not suit a branch with %u inputs and %u outputs\n"
                      "  hint: both take the operands after the condition, and give as many "
                      "outputs as each other, at least one",
                      it->input_count, branch->inputs->len, branch->outputs->len);
    bool ok = true;
    for (int i = 1; ok && i < it->input_count; i++)
        ok = check_body_input(it, branch, i - 1, it->in[i]->type, &it->in[i]->shape);
    return ok;
}

bool infer_if(Inference *it)
{
    Graph *const *branches = it->params->branches;
    if (it->port == 0 &&
        !(check_symbol(it) && check_scalar(it, "the condition", it->in[0], OM2_BOOL) &&
          check_branch(it, branches[0]) && check_branch(it, branches[1])))
        return false;
    const Value *x = graph_output(branches[0], it->port), *y = graph_output(branches[1], it->port);
    if (x->type != y->type || x->shape.rank != y->shape.rank || x->shape.rank < 0)
        return refuse(it,
                      "output %d is %s%s in one branch and %s%s in the other\n"
                      "  hint: give both the same type and rank",
                      it->port, om2_type_name(x->type), shown_shape(&x->shape),
                      om2_type_name(y->type), shown_shape(&y->shape));

    it->type = x->type;
    it->shape = x->shape;
    for (int axis = 0; axis < x->shape.rank; axis++) {
        Dim *dim = &it->shape.dims[axis];
        if (!dim_equal(*dim, y->shape.dims[axis]) ||
            dim_mentions_any(*dim, branches[0]->late_symbols))
            *dim = result_symbol(it->params, it->port, axis);
    }
    return true;
}

/* `changing` has the symbols of the carried values before this one. */
static bool check_carried(Inference *it, int position, GArray *changing)
{
    Graph *body = it->params->loop.body;
    const Value *state = it->in[1 + position], *input = graph_input(body, position);
    bool fits = input->type == state->type && input->shape.rank == state->shape.rank;
    for (int axis = 0; fits && axis < input->shape.rank; axis++) {
        Dim dim = input->shape.dims[axis];
        if (dim_equal(dim, state->shape.dims[axis]))
            continue;
        fits = dim_is_symbol(dim) && dim_equal(dim, dim_symbol(dim_symbol_name(dim))) &&
               !dim_list_has(changing, dim);
        dim_list_add(changing, dim);
    }
    return fits ? check_next_value(it, body, 1 + position, state, &input->shape)
                : refuse_body_value(it, "input", position, input, state->type, &state->shape);
}

static bool check_loop(Inference *it)
{
    const Graph *body = it->params->loop.body;
    int carried = it->params->loop.carried;
    if (carried < 0 || carried >= it->input_count ||
        body->inputs->len != (guint)it->input_count - 1 ||
        body->outputs->len < 1 + (guint)MAX(carried, 1))
        return refuse(it,
                      "%d carried values and %d operands do not suit a body with "
                      "%u inputs and %u outputs\n"
                      "  hint: it takes the operands after the condition, and gives a condition, "
                      "the carried values and those to stack",
                      carried, it->input_count, body->inputs->len, body->outputs->len);
    bool ok = check_symbol(it) && check_scalar(it, "the condition", it->in[0], OM2_BOOL) &&
              check_scalar(it, "the next condition", graph_output(body, 0), OM2_BOOL);
    g_autoptr(GArray) changing = dim_list_new();
    for (int i = 0; ok && i < it->input_count - 1; i++)
        ok = i < carried
                 ? check_carried(it, i, changing)
                 : check_body_input(it, body, i, it->in[1 + i]->type, &it->in[1 + i]->shape);
    return ok;
}

bool infer_while(Inference *it)
{
    if (it->port == 0 && !check_loop(it))
        return false;
    const Graph *body = it->params->loop.body;
    bool is_carried = it->port < it->params->loop.carried;
    if (is_carried) {
        it->type = graph_input(body, it->port)->type;
        it->shape = graph_input(body, it->port)->shape;
    } else if (!stack_result(it, graph_output(body, 1 + it->port), it->params->symbol)) {
        return false;
    }

    g_autoptr(DimSet) inner = dim_set_new();
    g_autoptr(GArray) changing = dim_list_new();
    dim_set_add_all(inner, body->late_symbols->dims);
    loop_changing_symbols(it->params, it->in, changing);
    dim_set_add_all(inner, changing);
    for (int axis = 0; axis < it->shape.rank; axis++) {
        if (dim_mentions_any(it->shape.dims[axis], inner))
            it->shape.dims[axis] = result_symbol(it->params, it->port, axis);
    }
    return true;
}
