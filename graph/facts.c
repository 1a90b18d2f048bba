/* What is known of a value as soon as it is made.
 *
 * Each fact follows from the operands' facts in bounded time, so asking never walks the graph.
 */
#include "graph/compute.h"
#include "graph/custom.h"
#include "graph/evaluate.h"
#include "graph/evaluate_dims.h"
#include "graph/views.h"

enum {
    MAX_KEPT_ELEMENTS = 256,
    MAX_SCANNED_ELEMENTS = 1 << 16,
};

/* A few seconds. A node that would take longer is left to the run, whose kernels are far faster. */
static const double MAX_FOLDING_WORK = 0x1p33;

/* Counts an element that a broadcast repeats once. */
static int64_t distinct_elements(const Tensor *tensor)
{
    Tensor compact = view_compact(tensor);
    return tensor_elements(&compact);
}

/* Whether its result needs no copy of the operand's contents. */
static bool is_free_view(const Node *node)
{
    if (node->op != IR_RESHAPE)
        return op_is_view(node->op);
    const Shape *shape = &node->params.shape;
    int64_t sizes[MAX_RANK];
    shape_sizes(shape, sizes);
    Tensor view;
    return view_reshape(node->in[0]->contents, shape->rank, sizes, &view);
}

/* For a node whose operands all have contents. */
static bool is_cheap(const Node *node)
{
    if (node->op == IR_CONSTANT || is_free_view(node))
        return true;
    if (node->op == IR_POOL || node->op == IR_CONV || node->op == IR_RECURRENCE ||
        node->op == IR_CUSTOM)
        return false;
    Dim distinct = dim_of(1);
    bool reads_little = true;
    for (int i = 0; i < node->input_count; i++) {
        distinct = dim_mul(distinct, dim_of(distinct_elements(node->in[i]->contents)));
        reads_little &= tensor_elements(node->in[i]->contents) <= MAX_KEPT_ELEMENTS;
    }
    if (node->op == IR_ELEMENTWISE && dim_value(distinct) <= MAX_KEPT_ELEMENTS)
        return true;
    return dim_value(shape_elements(&node->out[0]->shape)) <= MAX_KEPT_ELEMENTS &&
           (reads_little || node->op == IR_GATHER);
}

/* NULL if they would take long to find, and on a fault, which folding reports if it matters. */
static Tensor *cheap_contents(const Node *node)
{
    g_autofree const Tensor **in = g_new(const Tensor *, node->input_count);
    for (int i = 0; i < node->input_count; i++) {
        in[i] = node->in[i]->contents;
        if (!in[i])
            return NULL;
    }
    Tensor *contents = NULL;
    return is_cheap(node) && compute_node(node, in, &contents, NULL) ? contents : NULL;
}

static double most_elements(const Shape *shape)
{
    return (double)dim_range(shape_elements(shape)).high;
}

/* Roughly how many multiplications' time the evaluator takes over it. */
static double evaluation_work(const Node *node)
{
    enum { NODE_OVERHEAD = 1000 };
    const Shape *result = &node->out[0]->shape;
    double terms = 1;
    if (node->op == IR_CONSTANT || op_is_view(node->op))
        return NODE_OVERHEAD;
    if (node->op == IR_ELEMENTWISE) {
        /* What a broadcast repeats is computed once. */
        for (int i = 0; i < node->input_count; i++)
            terms *= node->in[i]->contents ? (double)distinct_elements(node->in[i]->contents)
                                           : most_elements(result);
        return NODE_OVERHEAD + MIN(terms, most_elements(result));
    }
    if (node->op == IR_REDUCE)
        return NODE_OVERHEAD + most_elements(&node->in[0]->shape);
    if (node->op == IR_RECURRENCE) {
        const Graph *body = node->params.recurrence.body;
        for (guint i = 0; i < body->nodes->len; i++)
            terms += evaluation_work(graph_node(body, i));
        return (double)dim_range(result->dims[0]).high * terms;
    }
    if (node->op == IR_MATMUL || node->op == IR_CONV) {
        const Shape *right = &node->in[1]->shape;
        int first = node->op == IR_CONV ? 0 : right->rank - 2;
        terms = (double)dim_range(shape_product(right, first, right->rank - 1)).high;
    }
    if (node->op == IR_REDUCE)
        return NODE_OVERHEAD + MAX(most_elements(result), most_elements(&node->in[0]->shape));
    /* Each box may be compared with every other. */
    if (node->op == IR_SUPPRESS)
        terms = (double)dim_range(result->dims[2]).high;
    for (int i = 0; node->op == IR_POOL && i < node->params.window.rank; i++)
        terms *= (double)node->params.window.axes[i].size;
    return NODE_OVERHEAD + most_elements(result) * terms;
}

void node_update_facts(const Graph *graph, Node *node)
{
    bool is_constant = node->op != IR_CUSTOM || custom_is_foldable(node->params.custom);
    for (int i = 0; i < node->input_count; i++)
        is_constant &= node->in[i]->is_constant;
    is_constant = is_constant && node_is_static(node) && evaluation_work(node) <= MAX_FOLDING_WORK;
    for (int port = 0; port < node->output_count; port++)
        node->out[port]->is_constant = is_constant;

    Value *result = node->out[0];
    Shape elements;
    if (is_constant && !result->contents)
        result->contents = cheap_contents(node);
    if (!is_constant && !result->elements && derive_elements(graph, node, &elements))
        result->elements = g_memdup2(&elements, sizeof elements);
}

bool value_is_uniform(const Value *value, double *number)
{
    if (!value->is_constant || !value->contents)
        return false;
    Tensor all = view_compact(value->contents), first = all;
    int64_t count = tensor_elements(&all);
    memset(first.strides, 0, sizeof first.strides);
    if (count == 0 || count > MAX_SCANNED_ELEMENTS || !tensor_equal(&all, &first))
        return false;
    *number = tensor_get_float(&first, 0);
    /* Beyond this a double may have rounded the integer. */
    return type_in(value->type, ANY_FLOATS) || (*number > -0x1p53 && *number < 0x1p53);
}
