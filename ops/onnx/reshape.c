/* Operators that rearrange or repeat a whole tensor. All of them become views. */
#include "graph/dim_prove.h"
#include "ops/compose.h"
#include "ops/operands.h"

/* The list "shape". Where an element depends on data, a 0 or a -1 is resolved before it is
 * measured. One that follows from symbols is taken for a size, as its exporter meant. */
static DimList measure_new_shape(const Call *op, bool zero_copies)
{
    Builder *b = op->b;
    if (op_is_known(op, "shape"))
        return op_dims(op, "shape");
    const Shape *old = &op->in[0]->shape;
    ScalarList asked = op_scalars(op, "shape", OM2_I64);
    Dim *sizes = op_new(op, Dim, asked.count);
    bool *is_known = op_new(op, bool, asked.count);
    Value *one = ir_dim(b, dim_of(1)), *product = one;
    for (int i = 0; i < asked.count; i++) {
        Value **size = &asked.items[i];
        is_known[i] = scalar_is_dim(b, *size, &sizes[i]);
        if (zero_copies && i < old->rank)
            *size = ir_where(b, ir_cast(b, *size, OM2_BOOL), *size, ir_dim(b, old->dims[i]));
        product = ir_mul(b, product, ir_unary(b, FN_ABS, *size));
    }
    Value *rest = ir_div(b, ir_dim(b, shape_elements(old)), ir_max(b, product, one));
    for (int i = 0; i < asked.count; i++) {
        Value *size = asked.items[i];
        if (!is_known[i])
            sizes[i] = ir_measure(b, ir_where(b, ir_equal(b, size, like(b, size, -1)), rest, size),
                                  ANY_SIZE);
    }
    return (DimList){ asked.count, sizes };
}

static Value *lower_reshape(Builder *b, const Call *op)
{
    Value *x = op->in[0];
    bool zero_copies = !op_flag(op, "allowzero", false);
    DimList sizes = measure_new_shape(op, zero_copies);
    Shape asked = { 0 }, shape = { 0 };
    int inferred = -1;
    for (int i = 0; i < sizes.count && !b->error; i++) {
        Dim size = sizes.items[i];
        append_dim(b, &asked, size);
        if (dim_is(size, -1) && inferred < 0) {
            inferred = i;
            size = dim_of(1);
        } else if (dim_range(size).high < 0) {
            op_invalid(op, "the new shape holds %s, but its only negative size may be a single -1",
                       op_dim_text(op, size));
        } else if (dim_is(size, 0) && zero_copies) {
            if (i >= x->shape.rank)
                op_mismatch(op, "the new shape copies dimension %d, which the input lacks", i);
            size = size_of(x, i);
        }
        append_dim(b, &shape, size);
    }
    if (b->error)
        return NULL;

    Dim elements = shape_elements(&x->shape), known = shape_elements(&shape);
    if (inferred >= 0 && dim_is(known, 0))
        return op_mismatch(op, "the -1 in %s could be any size", op_shape_text(op, &asked));
    if (inferred >= 0)
        shape.dims[inferred] = dim_div(elements, known);
    if (!ir_guard_equal(b, elements, shape_elements(&shape),
                        "a reshape must keep the number of elements"))
        return op_mismatch(op,
                           "cannot reshape %s (%s elements) to %s\n"
                           "  hint: the model may work only at the input shapes that it was "
                           "exported with; check --input_shape",
                           op_shape_text(op, &x->shape), op_dim_text(op, elements),
                           op_shape_text(op, &asked));
    return ir_reshape(b, x, &shape);
}

static Value *lower_flatten(Builder *b, const Call *op)
{
    const Shape *shape = &op->in[0]->shape;
    int rank = shape->rank;
    int axis = op_int(op, "axis", 1) == rank ? rank : op_axis(op, 1, rank);
    return ir_reshape(b, op->in[0],
                      SHAPE(shape_product(shape, 0, axis), shape_product(shape, axis, rank)));
}

/* The result's rank is fixed, so a symbolic size must not turn out to be 1. */
static AxisSet unit_axes(Builder *b, const Shape *shape)
{
    AxisSet axes = 0;
    for (int i = 0; i < shape->rank; i++) {
        if (!ir_guard_at_least(b, dim_abs(dim_sub(shape->dims[i], dim_of(1))), dim_of(1),
                               "a size of 1 would change the result's rank; list the axes, or "
                               "compile for this size with --input_shape"))
            axes |= AXIS_BIT(i);
    }
    return axes;
}

static Value *squeeze_by_mask(const Call *op)
{
    Builder *b = op->b;
    Value *x = op->in[0], *mask = op_axis_mask(op, x->shape.rank), *sizes = ir_dims(b, &x->shape);
    Value *one = like(b, sizes, 1);
    op_require(op, all_true(b, ir_equal(b, ir_where(b, mask, sizes, one), one)),
               "only a size of 1 can be removed");
    Shape shape = shape_without(b, &x->shape, mask, op_scalars(op, "axes", OM2_I64).count);
    return ir_reshape(b, x, &shape);
}

static Value *lower_squeeze(Builder *b, const Call *op)
{
    Value *x = op->in[0];
    if (!op_is_known(op, "axes"))
        return squeeze_by_mask(op);
    AxisList listed = op_axes(op, "axes", x->shape.rank);
    for (int i = 0; i < listed.count; i++) {
        Dim size = size_of(x, listed.items[i]);
        if (!ir_guard_equal(b, size, dim_of(1), "only a size of 1 can be removed"))
            return op_mismatch(op, "axis %d has size %s, but only a size of 1 can be removed",
                               listed.items[i], op_dim_text(op, size));
    }
    return drop_axes(b, x, listed.count > 0 ? listed.set : unit_axes(b, &x->shape));
}

/* `padded` is the input's shape and then a 1 for each new axis. */
static Shape unsqueezed_by_mask(const Call *op, const Shape *padded)
{
    Builder *b = op->b;
    Value *is_new = ir_cast(b, op_axis_mask(op, padded->rank), OM2_I64);
    Value *sources = ir_sort(b, ir_sort(b, is_new, 0, false), 0, false);
    return measure_shape(b, ir_gather(b, ir_dims(b, padded), sources, 0));
}

static Value *lower_unsqueeze(Builder *b, const Call *op)
{
    Value *x = op->in[0];
    Shape shape = x->shape;
    for (int count = op_scalars(op, "axes", OM2_I64).count; count > 0; count--)
        append_dim(b, &shape, dim_of(1));
    if (!op_is_known(op, "axes")) {
        shape = unsqueezed_by_mask(op, &shape);
        return ir_reshape(b, x, &shape);
    }
    AxisSet axes = op_axes(op, "axes", shape.rank).set;
    for (int i = 0, next = 0; i < shape.rank; i++)
        shape.dims[i] = axes & AXIS_BIT(i) ? dim_of(1) : size_of(x, next++);
    return ir_reshape(b, x, &shape);
}

static Value *lower_transpose(Builder *b, const Call *op)
{
    Perm perm = { .rank = op->in[0]->shape.rank };
    AxisList axes = op_axes(op, "perm", perm.rank);
    if (op_has(op, "perm") && !op_require_count(op, "perm", axes.count, perm.rank))
        return NULL;
    for (int i = 0; i < perm.rank; i++)
        perm.axes[i] = axes.count ? axes.items[i] : perm.rank - 1 - i;
    return ir_transpose(b, op->in[0], &perm);
}

static Value *lower_expand(Builder *b, const Call *op)
{
    Shape asked = op_shape(op, "shape");
    Shape shape = ir_broadcast_shapes(b, &op->in[0]->shape, &asked);
    return ir_broadcast(b, op->in[0], &shape);
}

/* Before opset 6 it repeated just one axis. */
static Shape read_repeats(const Call *op)
{
    if (op->opset >= 6)
        return op_shape(op, "repeats");
    Shape repeats = { .rank = op->in[0]->shape.rank };
    for (int i = 0; i < repeats.rank; i++)
        repeats.dims[i] = dim_of(1);
    repeats.dims[op_axis(op, 0, repeats.rank)] = op_size(op, "tiles");
    return repeats;
}

static Value *lower_tile(Builder *b, const Call *op)
{
    Value *x = op->in[0];
    Shape repeats = read_repeats(op);
    op_require_count(op, "repeats", repeats.rank, x->shape.rank);
    for (int axis = 0; axis < repeats.rank; axis++) {
        if (dim_is(repeats.dims[axis], 1))
            continue;
        x = insert_axis(b, x, axis);
        Shape shape = x->shape;
        shape.dims[axis] = repeats.dims[axis];
        x = merge_axes(b, ir_broadcast(b, x, &shape), axis, axis + 2);
    }
    return x;
}

static Value *lower_depth_to_space(Builder *b, const Call *op)
{
    Value *x = op->in[0];
    Dim block = dim_of(op_count(op, "blocksize", 0));
    Dim n = size_of(x, 0), h = size_of(x, 2), w = size_of(x, 3);
    Dim c = op_divide(op, size_of(x, 1), dim_mul(block, block), "the number of channels");
    if (op_choice(op, "mode", "DCR CRD"))
        x = ir_transpose(b, ir_reshape(b, x, SHAPE(n, c, block, block, h, w)),
                         PERM(0, 1, 4, 2, 5, 3));
    else
        x = ir_transpose(b, ir_reshape(b, x, SHAPE(n, block, block, c, h, w)),
                         PERM(0, 3, 4, 1, 5, 2));
    return ir_reshape(b, x, SHAPE(n, c, dim_mul(h, block), dim_mul(w, block)));
}

static Value *lower_space_to_depth(Builder *b, const Call *op)
{
    Value *x = op->in[0];
    Dim block = dim_of(op_count(op, "blocksize", 0));
    Dim h = op_divide(op, size_of(x, 2), block, "the height");
    Dim w = op_divide(op, size_of(x, 3), block, "the width");
    x = ir_reshape(b, x, SHAPE(size_of(x, 0), size_of(x, 1), h, block, w, block));
    return merge_axes(b, ir_transpose(b, x, PERM(0, 3, 5, 1, 2, 4)), 1, 4);
}

const OpDef reshape_ops[] = {
    { "DepthToSpace", 1, ALL_TYPES, "input[4]", lower_depth_to_space, "blocksize mode?@11..",
      .keeps_halves = true },
    { "Expand", 8, ALL_TYPES, "input shape:index", lower_expand, .keeps_halves = true },
    { "Flatten", 1, ALL_TYPES, "input", lower_flatten, "axis?", .keeps_halves = true },
    { "Reshape", 1, ALL_TYPES, "data shape:index@5..", lower_reshape, "shape@..4 allowzero?@14..",
      .keeps_halves = true },
    { "SpaceToDepth", 1, ALL_TYPES, "input[4]", lower_space_to_depth, "blocksize",
      .keeps_halves = true },
    { "Squeeze", 1, ALL_TYPES, "data axes?:index@13..", lower_squeeze, "axes?@..12",
      .keeps_halves = true },
    { "Tile", 1, ALL_TYPES, "input tiles:number@..5 axis:number@..5 repeats:index@6..", lower_tile,
      .keeps_halves = true },
    { "Transpose", 1, ALL_TYPES, "data", lower_transpose, "perm?", .keeps_halves = true },
    { "Unsqueeze", 1, ALL_TYPES, "data axes:index@13..", lower_unsqueeze, "axes@..12",
      .keeps_halves = true },
    { 0 },
};
