/* Finds how to compute a node, and computes sources and elementwise nodes. */
#include "graph/compute.h"

#include "graph/invoke.h"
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

static Compute *const computes[OP_COUNT] = {
    [IR_CONSTANT] = compute_constant,
    [IR_DIMS] = compute_dims,
    [IR_IOTA] = compute_iota,
    [IR_ELEMENTWISE] = compute_elementwise,
    [IR_RESHAPE] = compute_reshape,
    [IR_TRANSPOSE] = compute_transpose,
    [IR_SLICE] = compute_slice,
    [IR_BROADCAST] = compute_broadcast,
    [IR_PAD] = compute_pad,
    [IR_CONCAT] = compute_concat,
    [IR_GATHER] = compute_gather,
    [IR_SCATTER] = compute_scatter,
    [IR_REDUCE] = compute_reduce,
    [IR_SCAN] = compute_scan,
    [IR_FOREST] = compute_forest,
    [IR_SORT] = compute_sort,
    [IR_POOL] = compute_pool,
    [IR_MATMUL] = compute_matmul,
    [IR_CONV] = compute_conv,
    [IR_SUPPRESS] = compute_suppress,
    [IR_BITCAST] = compute_bitcast,
    [IR_TEXT] = compute_text,
    [IR_CUSTOM] = new_result,
    [IR_FIND] = compute_find,
    [IR_ELIMINATE] = compute_eliminate,
    [IR_FOURIER] = compute_fourier,
    [IR_RECURRENCE] = new_result, /* for run_recurrence() to fill */
};

/* Leaves its bodies out. */
static bool has_static_sizes(const Node *node)
{
    bool is_static = node->op != IR_OPERATOR;
    for (int port = 0; is_static && port < node->output_count; port++)
        is_static = shape_is_static(&node->out[port]->shape);
    if (!is_static)
        return false;
    Primitive primitive = primitive_of(node->op, node->params.function);
    for (const Field *field = primitive.fields; is_static && *field; field++) {
        Shape numbers = field_numbers(*field, &node->params);
        is_static = shape_is_static(&numbers);
    }
    return is_static;
}

bool node_is_static(const Node *node)
{
    bool is_static = has_static_sizes(node);
    if (node->op == IR_RECURRENCE) {
        const Graph *body = node->params.recurrence.body;
        is_static &= body->guards->len == 0;
        for (guint i = 0; is_static && i < body->nodes->len; i++)
            is_static = node_is_static(graph_node(body, i));
    }
    return is_static;
}

static Tensor *compute_result(const Node *node, int port, const Tensor *const *in, GError **error)
{
    const Value *value = node->out[port];
    Computation it = { node, &node->params, in, value->type, value->shape.rank, { 0 }, error };
    shape_sizes(&value->shape, it.sizes);
    return dim_is(shape_elements(&value->shape), 0) ? new_result(&it) : computes[node->op](&it);
}

/* `scope` is for the node's body. */
static bool compute_sized(const Node *node, const Scope *scope, const Tensor *const *in,
                          Tensor **out, GError **error)
{
    if (!has_static_sizes(node))
        return origin_error(
            error, &node->origin, COMPILE_ERROR_UNSUPPORTED,
            "only primitives whose sizes are known can be evaluated\n"
            "  hint: lower the graph, and let an input or a node define each symbol");
    if (!type_in(node->out[0]->type, ALL_TYPES))
        return origin_error(error, &node->origin, COMPILE_ERROR_UNSUPPORTED,
                            "type %s is not implemented\n  hint: use another type, such as f32",
                            om2_type_name(node->out[0]->type));

    g_autoptr(GError) cause = NULL;
    for (int port = 0; port < node->output_count; port++)
        out[port] = cause ? NULL : compute_result(node, port, in, &cause);
    if (!cause && node->op == IR_CUSTOM)
        invoke_execute(node, in, out, &cause);
    if (cause)
        origin_error(error, &node->origin, cause->code, "%s", cause->message);
    else if (node->op != IR_RECURRENCE || run_recurrence(node, scope, in, out, error))
        return true;
    for (int port = 0; port < node->output_count; port++)
        g_clear_pointer(&out[port], tensor_unref);
    return false;
}

bool compute_node(const Node *node, const Tensor *const *in, Tensor **out, GError **error)
{
    return compute_sized(node, NULL, in, out, error);
}

static Dim resolve(Dim dim, void *scope)
{
    return scope_resolve(scope, dim);
}

bool compute_in_scope(const Node *node, Scope *scope, const Tensor *const *in, Tensor **out,
                      GError **error)
{
    if (op_defines_symbols(node->op))
        return run_definer(node, scope, in, out, error);
    if (node->op == IR_OPERATOR || has_static_sizes(node))
        return compute_sized(node, scope, in, out, error);

    Node sized = *node;
    Primitive primitive = primitive_of(node->op, node->params.function);
    for (const Field *field = primitive.fields; *field; field++)
        field_map_dims(*field, &sized.params, resolve, scope);
    g_autofree Value *results = g_new(Value, node->output_count);
    g_autofree Value **places = g_new(Value *, node->output_count);
    for (int port = 0; port < node->output_count; port++) {
        results[port] = *node->out[port];
        results[port].shape = scope_resolve_shape(scope, &results[port].shape);
        places[port] = &results[port];
    }
    sized.out = places;
    return compute_sized(&sized, scope, in, out, error);
}
