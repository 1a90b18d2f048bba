#include "backend/matmuls.h"

#include "backend/costs.h"
#include "backend/integers.h"
#include "backend/packing.h"

/* Below this many rows, packing a run-time matrix costs more than the product. */
enum { MIN_ROWS_TO_PACK = 3 };

/* x[m, k] y[k, n] = the sum over k of x[m, k, 1] * y[1, k, n]. */
static Value *matmul_as_reduction(Builder *b, const Node *node)
{
    int rank = node->out[0]->shape.rank;
    Value *terms =
        ir_mul(b, with_unit_axis(b, node->in[0], rank), with_unit_axis(b, node->in[1], rank - 2));
    return ir_reshape(b, ir_reduce(b, FN_ADD, terms, AXIS_BIT(rank - 1)), &node->out[0]->shape);
}

static Value *transposed_matrices(Builder *b, Value *x)
{
    Perm swap = perm_move_axis(x->shape.rank, x->shape.rank - 1, x->shape.rank - 2);
    return ir_transpose(b, x, &swap);
}

/* So few columns would leave a tile's lanes empty, where long rows could fill them. */
static bool prefers_dot_products(const Planner *planner, const Node *node)
{
    enum { CYCLES_PER_SUM = 10, FMA_LATENCY = 4 };
    const Shape *right = &node->in[1]->shape;
    Dim columns = right->dims[right->rank - 1];
    int64_t depth = expected_size(planner, right->dims[right->rank - 2]),
            lanes = planner->machine->lanes;
    double term_cycles =
        MAX(0.5, FMA_LATENCY / (double)expected_rows(planner, matmul_period(node)));
    return type_in(node->out[0]->type, FULL_FLOATS) && !is_narrowed(node) &&
           dim_range(columns).high < lanes && right->rank < MAX_RANK &&
           !value_is(node->in[0], IR_TRANSPOSE) &&
           (double)(expected_size(planner, columns) *
                    (2 * ceil_div(depth, lanes) + CYCLES_PER_SUM)) < term_cycles * (double)depth;
}

static Value *matmul_as_dot_products(Builder *b, const Node *node)
{
    int rank = node->out[0]->shape.rank;
    Value *columns = ir_unary(b, FN_COPY, transposed_matrices(b, node->in[1]));
    Value *terms =
        ir_mul(b, with_unit_axis(b, node->in[0], rank - 1), with_unit_axis(b, columns, rank - 2));
    return ir_reshape(b, ir_reduce(b, FN_ADD, terms, AXIS_BIT(rank)), &node->out[0]->shape);
}

/* x y = (y' x')'. Only the right operand is packed, so that should be the small one, if the terms
 * of the other already lie side by side. */
Value *exchange_operands(Planner *planner, Node *node)
{
    enum { MANY_TIMES = 8 };
    Builder *b = &planner->builder;
    Value *left = node->in[0], *right = node->in[1];
    int last = right->shape.rank - 1;
    int64_t rows = expected_rows(planner, matmul_period(node));
    if (plan_of(planner, right)->is_weight || right->type != OM2_F32 ||
        !value_is(right, IR_TRANSPOSE) || right->node->params.perm.axes[last - 1] != last ||
        !dim_is_static(matmul_period(node)) ||
        !dim_equal(matmul_period(node), left->shape.dims[last - 1]) || rows < MIN_ROWS_TO_PACK ||
        rows > planner->machine->lanes ||
        expected_size(planner, right->shape.dims[last]) < MANY_TIMES * rows)
        return NULL;
    return transposed_matrices(
        b, ir_matmul(b, transposed_matrices(b, right), transposed_matrices(b, left)));
}

Value *legalize_matmul(Planner *planner, Node *node)
{
    if (prefers_dot_products(planner, node))
        return matmul_as_dot_products(&planner->builder, node);
    bool worth_packing = plan_of(planner, node->in[1])->is_weight ||
                         expected_rows(planner, matmul_period(node)) >= MIN_ROWS_TO_PACK;
    if (!is_narrowed(node) && (!type_in(node->out[0]->type, FULL_FLOATS) || !worth_packing))
        return matmul_as_reduction(&planner->builder, node);
    return pack_matmul(planner, node);
}
