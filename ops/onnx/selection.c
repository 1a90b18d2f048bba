/* Operators that keep some elements, so that the data decides the size of their results. */
#include "ops/compose.h"
#include "ops/loop.h"
#include "ops/operands.h"

/* The positions at which a vector of booleans is true, in order. */
static Value *true_positions(Builder *b, Value *mask)
{
    Dim size = size_of(mask, 0);
    Value *count = total(b, ir_cast(b, mask, OM2_I64));
    return ir_find(b, mask, ir_measure(b, count, (Interval){ 0, dim_range(size).high }));
}

/* The coordinates of the true elements of `mask`, side by side along `axis` of a matrix. */
static Value *true_coordinates(Builder *b, Value *mask, int axis)
{
    int rank = mask->shape.rank;
    Value *rest = true_positions(b, merge_axes(b, mask, 0, rank)), *coordinates[MAX_RANK];
    if (rank == 0)
        return filled(b, OM2_I64, 0, SHAPE(dim_of(0), size_of(rest, 0)));
    for (int i = rank - 1; i > 0; i--) {
        Value *size = ir_dim(b, dim_max(size_of(mask, i), dim_of(1)));
        coordinates[i] = insert_axis(b, ir_binary(b, FN_REM, rest, size), axis);
        rest = ir_div(b, rest, size);
    }
    coordinates[0] = insert_axis(b, rest, axis);
    return ir_concat(b, rank, coordinates, axis);
}

static Value *lower_non_zero(Builder *b, const Call *op)
{
    return true_coordinates(b, ir_cast(b, op->in[0], OM2_BOOL), 0);
}

/* Input 0 and its axis. Without that attribute, the input is flattened. */
static Value *along_axis(const Call *op, int *axis)
{
    Value *x = op->in[0];
    *axis = op_has(op, "axis") ? op_axis(op, 0, x->shape.rank) : 0;
    return op_has(op, "axis") ? x : merge_axes(op->b, x, 0, x->shape.rank);
}

static Value *lower_compress(Builder *b, const Call *op)
{
    int axis = 0;
    Value *x = along_axis(op, &axis);
    Dim size = dim_min(size_of(x, axis), size_of(op->in[1], 0));
    return ir_gather(b, x, true_positions(b, slice_of(b, op->in[1], 0, dim_of(0), size)), axis);
}

/* Sorts the order so far by one more column, from the last to the first. */
static void sort_by_column(Body *body, Turn *turn, const void *rows)
{
    Builder *b = body->op.b;
    Value *columns = reverse_axis(b, body_pass(body, (Value *)rows), 1), *order = turn->carried[0];
    Value *keys = ir_gather(b, ir_gather(b, columns, turn->number, 1), order, 0);
    turn->results[0] = ir_gather(b, order, ir_sort(b, keys, 0, false), 0);
}

/* The stable, lexicographic order of a matrix's rows. */
static Value *sort_rows(const Call *op, Value *rows)
{
    Builder *b = op->b;
    if (dim_is(size_of(rows, 1), 1))
        return ir_sort(b, merge_axes(b, rows, 0, 2), 0, false);
    Value *order = ir_iota(b, size_of(rows, 0));
    Loop loop = { .limit = ir_dim(b, size_of(rows, 1)),
                  .carried = 1,
                  .initial = (Value *[]){ order },
                  .turn = sort_by_column,
                  .context = rows };
    op_loop(op, &loop, &order);
    return order;
}

/* Which rows differ from the one before. The first does. As in NumPy, all NaNs are alike. */
static Value *starts_of_runs(Builder *b, Value *rows)
{
    Value *positions = ir_iota(b, size_of(rows, 0)), *zero = like(b, positions, 0);
    Value *previous = ir_gather(b, rows, ir_max(b, plus(b, positions, -1), zero), 0);
    Value *same = ir_equal(b, rows, previous);
    if (type_in(rows->type, FLOATS))
        same = ir_where(b, is_nan(b, previous), is_nan(b, rows), same);
    Value *differs = ir_unary(b, FN_NOT, fold_axis(b, FN_MIN, same, 1));
    return ir_binary(b, FN_OR, differs, ir_equal(b, positions, zero));
}

static Value *lower_unique(Builder *b, const Call *op)
{
    int axis = 0;
    Value *x = along_axis(op, &axis);
    Value *rows = merge_axes(b, move_axis(b, x, axis, 0), 1, x->shape.rank);
    if (!type_in(rows->type, COMPUTABLE))
        rows = ir_cast(b, rows, OM2_F32);
    Value *order = sort_rows(op, rows);
    Value *starts = starts_of_runs(b, ir_gather(b, rows, order, 0));
    Value *firsts = ir_gather(b, order, true_positions(b, starts), 0);
    Value *runs = plus(b, ir_scan(b, FN_ADD, ir_cast(b, starts, OM2_I64), 0), -1);
    Value *inverse = scatter_vector(b, FN_COPY, size_of(rows, 0), order, runs);
    if (!op_flag(op, "sorted", true)) {
        Value *by_appearance = ir_sort(b, firsts, 0, false);
        firsts = ir_gather(b, firsts, by_appearance, 0);
        inverse = ir_gather(b, ir_sort(b, by_appearance, 0, false), inverse, 0);
    }
    op->out[1] = firsts;
    op->out[2] = inverse;
    op->out[3] = scatter_vector(b, FN_ADD, size_of(firsts, 0), inverse,
                                filled(b, OM2_I64, 1, &inverse->shape));
    return ir_gather(b, x, firsts, axis);
}

/* Some exporters leave a scalar out by giving an empty tensor. */
static Value *scalar_if_any(const Call *op, int position)
{
    const Value *x = op->in[position];
    return x && !dim_is(shape_elements(&x->shape), 0) ? op_scalar_input(op, position) : NULL;
}

static Value *lower_non_max_suppression(Builder *b, const Call *op)
{
    Value *scores = op->in[1];
    Shape shape = *SHAPE(size_of(scores, 0), size_of(scores, 2), dim_of(4));
    if (!op_require_shape(op, 0, &shape))
        return NULL;
    Value *boxes = ir_reshape(b, op->in[0], &shape);
    Value *limit = scalar_if_any(op, 2), *overlap = scalar_if_any(op, 3);
    limit = limit ? ir_cast(b, limit, OM2_I64) : ir_dim(b, dim_of(0));
    overlap = overlap ? overlap : like(b, scores, 0);

    Value *threshold = scalar_if_any(op, 4);
    Value *eligible =
        threshold ? ir_less(b, threshold, scores) : filled(b, OM2_BOOL, 1, &scores->shape);
    Value *candidates = ir_suppress(b, boxes, scores, eligible, limit, overlap,
                                    op_flag(op, "center_point_box", false));
    Dim most;
    if (scalar_is_dim(b, limit, &most))
        candidates = slice_of(b, candidates, 2, dim_of(0),
                              dim_min(dim_max(most, dim_of(0)), size_of(scores, 2)));
    Value *is_kept = ir_binary(b, FN_AND, ir_less(b, ir_iota(b, size_of(candidates, 2)), limit),
                               ir_unary(b, FN_NOT, is_negative(b, candidates)));
    Value *kept = true_coordinates(b, is_kept, 1);
    Value *flat = NULL;
    for (int axis = 0; axis < 3; axis++) {
        Value *own = slice_of(b, kept, 1, dim_of(axis), dim_of(1));
        flat = flat ? ir_add(b, ir_mul(b, flat, ir_dim(b, size_of(candidates, axis))), own) : own;
    }
    Value *chosen = ir_gather(b, merge_axes(b, candidates, 0, 3), flat, 0);
    return join(b, slice_of(b, kept, 1, dim_of(0), dim_of(2)), chosen, 1);
}

const OpDef selection_ops[] = {
    { "Compress", 9, ALL_TYPES, "input condition:bool[1]", lower_compress, "axis?",
      .keeps_halves = true },
    { "NonMaxSuppression", 10, TYPE_BIT(OM2_F32),
      "boxes[3] scores[3] max_output_boxes_per_class?:index iou_threshold? score_threshold?",
      lower_non_max_suppression, .attrs = "center_point_box?" },
    { "NonZero", 9, ALL_TYPES, "X", .lower = lower_non_zero },
    { "Unique", 11, ALL_TYPES, "X", lower_unique, "axis? sorted?",
      "Y indices? inverse_indices? counts?", .keeps_halves = true },
    { 0 },
};
