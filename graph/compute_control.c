/* The primitives that run bodies or define symbols. */
#include "graph/compute.h"
#include "graph/rows.h"
#include "graph/shape_rules.h"
#include "graph/views.h"

#include <inttypes.h>

static Tensor at_step(const Tensor *sequence, int64_t step)
{
    Tensor one = view_slice(sequence, 0, step, 1, 1);
    return view_replace_axis(&one, 0, 0, NULL);
}

bool run_recurrence(const Node *node, const Scope *scope, const Tensor *const *in,
                    Tensor **histories, GError **error)
{
    int states = node->params.recurrence.states, sequences = node->params.recurrence.sequences;
    g_autofree Tensor *views = g_new(Tensor, node->input_count);
    g_autofree const Tensor **arguments = g_memdup2(in, node->input_count * sizeof(Tensor *));
    g_autoptr(GPtrArray) next = NULL;
    for (int64_t step = 0;; step++) {
        for (int i = 0; i < states; i++) {
            views[i] = at_step(histories[i], step);
            tensor_assign(&views[i], next ? next->pdata[i] : in[i]);
            arguments[i] = &views[i];
        }
        if (step == in[states]->sizes[0])
            return true;
        for (int i = states; i < states + sequences; i++) {
            views[i] = at_step(in[i], step);
            arguments[i] = &views[i];
        }
        g_clear_pointer(&next, g_ptr_array_unref);
        next = evaluate_body(node->params.recurrence.body, scope, arguments, error);
        if (!next)
            return false;
    }
}

static GPtrArray *run_measure(const Node *node, Scope *scope, const Tensor *x, GError **error)
{
    int64_t value = tensor_get_int(x, 0);
    if (!scope_bind(scope, node->params.symbol, value)) {
        origin_error(error, &node->origin, COMPILE_ERROR_SHAPE,
                     "a size or position is %" PRId64 ", which is out of range\n"
                     "  hint: check the model's inputs",
                     value);
        return NULL;
    }
    GPtrArray *results = tensors_new();
    g_ptr_array_add(results, tensor_ref(x));
    return results;
}

/* Stacks output `1 + port` of each turn. */
static Tensor *stack(const Node *node, int port, const Scope *scope, const GPtrArray *turns,
                     GError **error)
{
    Shape shape = scope_resolve_shape(scope, &node->out[port]->shape);
    const Tensor *first = turns->len ? ((GPtrArray *)turns->pdata[0])->pdata[1 + port] : NULL;
    int64_t sizes[MAX_RANK] = { turns->len };
    for (int axis = 1; axis < shape.rank; axis++)
        sizes[axis] = first ? first->sizes[axis - 1] : MAX(shape.dims[axis].constant, 0);
    g_autoptr(Tensor) result = tensor_new(node->out[port]->type, shape.rank, sizes, error);

    for (guint turn = 0; result && turn < turns->len; turn++) {
        const Tensor *item = ((GPtrArray *)turns->pdata[turn])->pdata[1 + port];
        Tensor room = at_step(result, turn);
        Shape given = tensor_shape(item), wanted = tensor_shape(&room);
        if (!shape_equal(&given, &wanted)) {
            origin_error(error, &node->origin, COMPILE_ERROR_SHAPE,
                         "cannot stack %s on %s\n"
                         "  hint: what a loop stacks must have the same shape in every turn",
                         shown_shape(&given), shown_shape(&wanted));
            return NULL;
        }
        tensor_assign(&room, item);
    }
    return g_steal_pointer(&result);
}

static GPtrArray *run_while(const Node *node, const Scope *scope, const Tensor *const *in,
                            GError **error)
{
    int carried = node->params.loop.carried;
    g_autofree const Tensor **current = g_memdup2(in, node->input_count * sizeof(Tensor *));
    g_autoptr(GPtrArray) turns = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (GPtrArray *last = NULL; tensor_get_int(current[0], 0) != 0;) {
        GPtrArray *next = evaluate_body(node->params.loop.body, scope, current + 1, error);
        if (!next)
            return NULL;
        for (int i = 0; i <= carried; i++) {
            current[i] = next->pdata[i];
            if (last)
                tensor_unref(g_steal_pointer(&last->pdata[i]));
        }
        g_ptr_array_add(turns, next);
        last = next;
    }

    g_autoptr(GPtrArray) results = tensors_new();
    for (int port = 0; port < node->output_count; port++) {
        g_ptr_array_add(results, port < carried ? tensor_ref(current[1 + port])
                                                : stack(node, port, scope, turns, error));
        if (!results->pdata[port])
            return NULL;
    }
    return g_steal_pointer(&results);
}

bool run_definer(const Node *node, Scope *scope, const Tensor *const *in, Tensor **out,
                 GError **error)
{
    g_autoptr(GPtrArray) results = NULL;
    if (node->op == IR_IF)
        results = evaluate_body(node->params.branches[tensor_get_int(in[0], 0) == 0], scope, in + 1,
                                error);
    else if (node->op == IR_WHILE)
        results = run_while(node, scope, in, error);
    else
        results = run_measure(node, scope, in[0], error);

    for (int port = 0; results && port < node->output_count; port++) {
        out[port] = tensor_ref(results->pdata[port]);
        scope_bind_shape(scope, &node->out[port]->shape, out[port]);
    }
    return results != NULL;
}
