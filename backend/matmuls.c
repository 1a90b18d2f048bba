#include "backend/matmuls.h"

#include "backend/costs.h"
#include "backend/integers.h"
#include "backend/packing.h"

/* Below this many rows, copying a run-time matrix costs more than the product. */
enum { MIN_ROWS_TO_PACK = 3 };
/* Beyond this, a sum is worth sharing among threads. */
enum { MANY_TERMS = 1 << 15 };

/* The value that `matrices` shows without taking its rows apart. */
static const Value *beneath_row_views(const Value *matrices)
{
    while (value_is(matrices, IR_RESHAPE) || value_is(matrices, IR_SLICE) ||
           (value_is(matrices, IR_TRANSPOSE) && !moves_last_axis(matrices->node)))
        matrices = matrices->node->in[0];
    return matrices;
}

/* Whether it is the columns of a run-time matrix that run along memory. */
static bool lies_in_columns(Planner *planner, const Value *matrices)
{
    int last = matrices->shape.rank - 1;
    return !plan_of(planner, matrices)->is_weight && value_is(matrices, IR_TRANSPOSE) &&
           matrices->node->params.perm.axes[last - 1] == last;
}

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
    if (!value_is(x, IR_TRANSPOSE))
        return ir_transpose(b, x, &swap);
    Perm both = perm_compose(&x->node->params.perm, &swap);
    return ir_transpose(b, x->node->in[0], &both);
}

/* Whether tiles could read a run-time matrix where it lies. */
static bool lies_in_rows(Planner *planner, const Value *matrices)
{
    const Value *source = beneath_row_views(matrices);
    return !plan_of(planner, matrices)->is_weight &&
           !(source->node && op_is_view(source->node->op));
}

/* A row or two otherwise go to a reduction, which computes the matrix as it goes. */
static bool suits_tiles_of_one_row(Planner *planner, const Value *matrices)
{
    const Value *source = beneath_row_views(matrices);
    return lies_in_rows(planner, matrices) && !value_is(source, IR_ELEMENTWISE) &&
           !value_is(source, IR_GATHER) &&
           expected_size(planner, matrices->shape.dims[matrices->shape.rank - 1]) >=
               planner->machine->lanes / 2;
}

/* An open length is taken to be that of a sequence if the result grows with it, or if a softmax
 * makes the terms. What is not tiled goes to a reduction, which has blocks of its own. */
static bool has_many_terms(Planner *planner, const Node *node)
{
    const Shape *result = &node->out[0]->shape;
    int last = result->rank - 1;
    Dim terms = node->in[0]->shape.dims[last];
    return node->out[0]->type == OM2_F32 && dim_range(terms).high > MANY_TERMS &&
           (dim_is_static(terms) || (dim_is_static(shape_product(result, last - 1, last + 1)) &&
                                     !plan_of(planner, node->out[0])->is_attention)) &&
           (plan_of(planner, node->in[1])->is_weight ||
            suits_tiles_of_one_row(planner, node->in[1]) ||
            expected_count(planner, matmul_period(node)) >= MIN_ROWS_TO_PACK);
}

/* Takes `count` blocks of `size` terms from `start` on, and puts them along a new batch axis.
 * `axis` is one of the last two. */
static Value *blocks_of_terms(Builder *b, Value *x, int axis, Dim start, Dim count, Dim size)
{
    int rows = x->shape.rank - 2;
    /* Later choices look for a transposition on top. */
    if (value_is(x, IR_TRANSPOSE) && x->node->params.perm.axes[rows] == rows + 1)
        return transposed_matrices(b, blocks_of_terms(b, transposed_matrices(b, x),
                                                      2 * rows + 1 - axis, start, count, size));
    x = ir_slice(b, x, axis, start, dim_mul(count, size), 1);
    Perm blocks_first = perm_move_axis(x->shape.rank + 1, axis, rows);
    return ir_transpose(b, in_blocks(b, x, axis, count, size), &blocks_first);
}

static Value *sum_of_blocks(Builder *b, const Node *node, Dim start, Dim count, Dim size)
{
    const Shape *result = &node->out[0]->shape;
    int rows = result->rank - 2;
    Value *products = ir_matmul(b, blocks_of_terms(b, node->in[0], rows + 1, start, count, size),
                                blocks_of_terms(b, node->in[1], rows, start, count, size));
    return ir_reshape(b, ir_reduce(b, FN_ADD, products, AXIS_BIT(rows)), result);
}

Value *multiply_in_blocks(Planner *planner, Node *node)
{
    enum { SHORTEST_BLOCK = 1024, LONGEST_BLOCK = 8192, INPUTS_PER_PART = 8 };
    Builder *b = &planner->builder;
    int rank = node->out[0]->shape.rank;
    if (rank + 1 >= MAX_RANK || !has_many_terms(planner, node))
        return NULL;
    /* Each block leaves a whole result in memory, which should be small beside its operands. */
    int64_t narrow_side = MIN(expected_size(planner, node->out[0]->shape.dims[rank - 2]),
                              expected_size(planner, node->out[0]->shape.dims[rank - 1]));
    Dim terms = node->in[0]->shape.dims[rank - 1];
    Dim block = dim_of(SHORTEST_BLOCK * CLAMP(INPUTS_PER_PART * narrow_side / SHORTEST_BLOCK, 1,
                                              LONGEST_BLOCK / SHORTEST_BLOCK));
    /* The minimum changes nothing, but shows that the rest is short. */
    Dim rest = dim_min(dim_mod(terms, block), block);
    Value *sum = sum_of_blocks(b, node, dim_of(0), dim_div(terms, block), block);
    return dim_is(rest, 0)
               ? sum
               : ir_add(b, sum, sum_of_blocks(b, node, dim_sub(terms, rest), dim_of(1), rest));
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
        MAX(0.5, FMA_LATENCY / (double)expected_count(planner, matmul_period(node)));
    return dim_range(columns).high < lanes && right->rank < MAX_RANK &&
           !value_is(node->in[0], IR_TRANSPOSE) &&
           (double)(expected_size(planner, columns) *
                    (2 * ceil_div(depth, lanes) + CYCLES_PER_SUM)) < term_cycles * (double)depth;
}

static Value *matmul_as_dot_products(Builder *b, const Node *node, Value *columns)
{
    int rank = node->out[0]->shape.rank;
    Value *terms =
        ir_mul(b, with_unit_axis(b, node->in[0], rank - 1), with_unit_axis(b, columns, rank - 2));
    return ir_reshape(b, ir_reduce(b, FN_ADD, terms, AXIS_BIT(rank)), &node->out[0]->shape);
}

/* A few rows had better be the right operand, if the terms of the other lie side by side: only the
 * right one is packed. */
static bool few_rows_are_cheaper_to_pack(Planner *planner, const Node *node)
{
    enum { MANY_TIMES = 8 };
    const Value *left = node->in[0], *right = node->in[1];
    int last = right->shape.rank - 1;
    int64_t rows = expected_count(planner, matmul_period(node));
    return right->type == OM2_F32 && lies_in_columns(planner, right) &&
           dim_is_static(matmul_period(node)) &&
           dim_equal(matmul_period(node), left->shape.dims[last - 1]) && rows >= MIN_ROWS_TO_PACK &&
           rows <= planner->machine->lanes &&
           expected_size(planner, right->shape.dims[last]) >= MANY_TIMES * rows;
}

/* A few columns would leave lanes empty that the left operand's could fill. */
static bool few_columns_waste_lanes(Planner *planner, const Node *node)
{
    const Shape *result = &node->out[0]->shape;
    int last = result->rank - 1, lanes = planner->machine->lanes;
    return type_in(node->out[0]->type, FULL_FLOATS) && lies_in_columns(planner, node->in[0]) &&
           dim_range(result->dims[last]).high <= lanes / 2 &&
           expected_size(planner, result->dims[last - 1]) >= lanes;
}

/* x y = (y' x')'. */
Value *exchange_operands(Planner *planner, Node *node)
{
    Builder *b = &planner->builder;
    if (is_narrowed(node) ||
        !(few_rows_are_cheaper_to_pack(planner, node) || few_columns_waste_lanes(planner, node)))
        return NULL;
    return transposed_matrices(
        b, ir_matmul(b, transposed_matrices(b, node->in[1]), transposed_matrices(b, node->in[0])));
}

/* Packing pays once many tiles read a matrix that is too large to stay in cache. */
static bool reads_unpacked(Planner *planner, const Node *node)
{
    enum { PAGE_BYTES = 4096 };
    const Value *right = node->in[1];
    const Machine *machine = planner->machine;
    int last = right->shape.rank - 1;
    int64_t rows = expected_count(planner, matmul_period(node));
    /* Half of a panel would be padding. */
    if (fits_one_register(machine, right) && rows >= MIN_ROWS_TO_PACK)
        return true;
    if (rows < MIN_ROWS_TO_PACK)
        return suits_tiles_of_one_row(planner, right) &&
               dim_range(right->shape.dims[last - 1]).high <= MANY_TERMS;
    if (!lies_in_rows(planner, right))
        return false;
    int64_t pitch = expected_size(planner, bytes_of(right->type, right->shape.dims[last]));
    /* Rows that are whole pages apart compete for the same sets of the cache. */
    int64_t few_rows = (int64_t)machine->registers * (pitch % PAGE_BYTES == 0 ? 2 : 4);
    return rows <= few_rows ||
           pitch * expected_size(planner, right->shape.dims[last - 1]) <= machine->l2_bytes / 2;
}

Value *legalize_matmul(Planner *planner, Node *node)
{
    Builder *b = &planner->builder;
    if (is_narrowed(node))
        return tile_matmul(planner, node, false);
    if (!type_in(node->out[0]->type, FULL_FLOATS))
        return matmul_as_reduction(b, node);
    if (prefers_dot_products(planner, node))
        return matmul_as_dot_products(b, node,
                                      ir_unary(b, FN_COPY, transposed_matrices(b, node->in[1])));
    bool is_unpacked = reads_unpacked(planner, node);
    if (is_unpacked || plan_of(planner, node->in[1])->is_weight ||
        expected_count(planner, matmul_period(node)) >= MIN_ROWS_TO_PACK)
        return tile_matmul(planner, node, is_unpacked);
    return lies_in_columns(planner, node->in[1]) && node->in[1]->shape.rank < MAX_RANK
               ? matmul_as_dot_products(b, node, transposed_matrices(b, node->in[1]))
               : matmul_as_reduction(b, node);
}
