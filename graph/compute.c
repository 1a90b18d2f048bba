/* Finds how to compute a node, and computes sources, elementwise nodes and recurrences. */
#include "graph/compute.h"

#include "graph/evaluate.h"
#include "graph/rows.h"
#include "graph/shape_rules.h"
#include "graph/views.h"
#include "om2_abi.h"

Tensor *new_result(const Computation *it)
{
    return tensor_new(it->type, it->rank, it->sizes, it->error);
}

Tensor *unless_fault(const Computation *it, Tensor *result, int fault)
{
    if (fault == OM2_FAULT_NONE)
        return result;
    tensor_unref(result);
    g_set_error_literal(
        it->error, COMPILE_ERROR, COMPILE_ERROR_INVALID,
        fault == OM2_FAULT_INDEX
            ? "an index is out of range\n"
              "  hint: along an axis of size n, indices run from -n to n - 1"
            : "integer division by zero\n  hint: check where the divisor comes from");
    return NULL;
}

static Tensor *compute_constant(const Computation *it)
{
    return tensor_ref(it->params->tensor);
}

static Tensor *compute_dims(const Computation *it)
{
    Tensor *result = new_result(it);
    for (int i = 0; result && i < it->params->shape.rank; i++)
        tensor_set_int(result, i, dim_value(it->params->shape.dims[i]));
    return result;
}

static Tensor *compute_iota(const Computation *it)
{
    Tensor *result = new_result(it);
    for (int64_t i = 0; result && i < it->sizes[0]; i++)
        ((int64_t *)result->data)[i] = i;
    return result;
}

/* An axis along which every operand only repeats is computed once, and stays a broadcast. */
static Tensor *compute_elementwise(const Computation *it)
{
    int count = it->node->input_count;
    Tensor tensors[MAX_ROW_TENSORS];
    for (int i = 0; i < count; i++)
        tensors[1 + i] = view_broadcast(it->in[i], it->rank, it->sizes);
    int64_t sizes[MAX_RANK];
    for (int axis = 0; axis < it->rank; axis++) {
        bool varies = false;
        for (int i = 1; i <= count; i++)
            varies |= tensors[i].strides[axis] != 0;
        sizes[axis] = varies ? it->sizes[axis] : 1;
        for (int i = 1; i <= count; i++)
            tensors[i].sizes[axis] = sizes[axis];
    }

    g_autoptr(Tensor) compact = tensor_new(it->type, it->rank, sizes, it->error);
    if (!compact)
        return NULL;
    tensors[0] = *compact;
    Function function = it->params->function;
    Om2Type operand_type = it->in[count - 1]->type;
    RowFunction *row = function == FN_CAST ? row_cast(it->type, operand_type)
                                           : row_function(function, operand_type);
    int fault = for_each_row(row, NULL, 1 + count, tensors);
    Tensor result = view_broadcast(compact, it->rank, it->sizes);
    return unless_fault(it, tensor_from_view(&result), fault);
}

static Tensor at_step(const Tensor *sequence, int64_t step)
{
    Tensor one = view_slice(sequence, 0, step, 1, 1);
    return view_replace_axis(&one, 0, 0, NULL);
}

/* Fills `histories`, which have their sizes already. */
static bool run_recurrence(const Node *node, const Tensor *const *in, Tensor **histories,
                           GError **error)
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
        next = evaluate_graph(node->params.recurrence.body, arguments, error);
        if (!next)
            return false;
    }
}

static Compute *const computes[OP_COUNT] = {
    [IR_CONSTANT] = compute_constant, [IR_DIMS] = compute_dims,
    [IR_IOTA] = compute_iota,         [IR_ELEMENTWISE] = compute_elementwise,
    [IR_RESHAPE] = compute_reshape,   [IR_TRANSPOSE] = compute_transpose,
    [IR_SLICE] = compute_slice,       [IR_BROADCAST] = compute_broadcast,
    [IR_PAD] = compute_pad,           [IR_CONCAT] = compute_concat,
    [IR_GATHER] = compute_gather,     [IR_SCATTER] = compute_scatter,
    [IR_REDUCE] = compute_reduce,     [IR_SCAN] = compute_scan,
    [IR_SORT] = compute_sort,         [IR_POOL] = compute_pool,
    [IR_MATMUL] = compute_matmul,     [IR_CONV] = compute_conv,
    [IR_RECURRENCE] = new_result, /* for run_recurrence() to fill */
};

bool node_is_static(const Node *node)
{
    bool is_static = true;
    for (int port = 0; port < node->output_count; port++)
        is_static &= shape_is_static(&node->out[port]->shape);
    Primitive primitive = primitive_of(node->op, node->params.function);
    for (const Field *field = primitive.fields; is_static && *field; field++) {
        Shape numbers = field_numbers(*field, &node->params);
        is_static = shape_is_static(&numbers);
    }
    if (node->op == IR_RECURRENCE) {
        const Graph *body = node->params.recurrence.body;
        for (guint i = 0; is_static && i < body->nodes->len; i++)
            is_static =
                graph_node(body, i)->op != IR_OPERATOR && node_is_static(graph_node(body, i));
    }
    return is_static;
}

static Tensor *compute_result(const Node *node, int port, const Tensor *const *in, GError **error)
{
    const Value *value = node->out[port];
    Computation it = { node, &node->params, in, value->type, value->shape.rank, { 0 }, error };
    for (int axis = 0; axis < it.rank; axis++)
        it.sizes[axis] = dim_value(value->shape.dims[axis]);
    return dim_is(shape_elements(&value->shape), 0) ? new_result(&it) : computes[node->op](&it);
}

bool compute_node(const Node *node, const Tensor *const *in, Tensor **out, GError **error)
{
    if (node->op == IR_OPERATOR || !node_is_static(node))
        return origin_error(error, &node->origin, COMPILE_ERROR_UNSUPPORTED,
                            "only primitives of fixed shape can be evaluated\n"
                            "  hint: fix the model's dimensions with --input_shape");
    if (!type_in(node->out[0]->type, ALL_TYPES))
        return origin_error(error, &node->origin, COMPILE_ERROR_UNSUPPORTED,
                            "type %s is not implemented\n  hint: use another type, such as f32",
                            om2_type_name(node->out[0]->type));

    g_autoptr(GError) cause = NULL;
    for (int port = 0; port < node->output_count; port++)
        out[port] = cause ? NULL : compute_result(node, port, in, &cause);
    if (cause)
        origin_error(error, &node->origin, cause->code, "%s", cause->message);
    else if (node->op != IR_RECURRENCE || run_recurrence(node, in, out, error))
        return true;
    for (int port = 0; port < node->output_count; port++)
        g_clear_pointer(&out[port], tensor_unref);
    return false;
}
