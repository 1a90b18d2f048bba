/* GridSample, and the grids that feed it. */
#include "ops/compose.h"
#include "ops/onnx/sampler.h"
#include "ops/operands.h"

/* From -1 to 1, to a place on an axis of `size`. */
static Value *to_pixels(Builder *b, Value *normalized, Dim size, bool aligns_corners)
{
    Value *span = dim_as(b, size, normalized->type), *x = plus(b, normalized, 1);
    x = ir_mul(b, x, times(b, aligns_corners ? plus(b, span, -1) : span, 0.5));
    return aligns_corners ? x : plus(b, x, -0.5);
}

static Value *lower_grid_sample(Builder *b, const Call *op)
{
    Value *x = op->in[0], *grid = ir_cast(b, op->in[1], x->type);
    int rank = x->shape.rank, spatial = rank - 2;
    Shape expected = *SHAPE(size_of(x, 0));
    for (int i = 0; i < spatial; i++)
        append_dim(b, &expected, size_of(grid, 1 + i));
    append_dim(b, &expected, dim_of(spatial));
    op_require_shape(op, 1, &expected);

    static const Interpolation modes[] = { LINEAR, NEAREST, CUBIC };
    const char *names = op->opset < 20 ? "bilinear nearest bicubic" : "linear nearest cubic";
    Sampling sampling = { .interpolation = modes[op_choice(op, "mode", names)] };
    sampling.border = (Border)op_choice(op, "padding_mode", "zeros border reflection");
    sampling.aligns_corners = op_flag(op, "align_corners", false);
    Value *coordinates[MAX_WINDOW_RANK];
    for (int i = 0; i < spatial; i++) {
        /* The grid lists coordinates from the innermost axis out. */
        Value *own = slice_of(b, grid, rank - 1, dim_of(spatial - 1 - i), dim_of(1));
        coordinates[i] = to_pixels(b, own, size_of(x, 2 + i), sampling.aligns_corners);
    }
    return to_channels_first(b, sample_pixels(b, x, sampling, coordinates));
}

/* The centres of `count` pixels, where the image reaches from -1 to 1. */
static Value *normalized_centres(const Call *op, Dim count)
{
    Builder *b = op->b;
    Value *index = ir_cast(b, ir_iota(b, count), OM2_F64), *size = dim_as(b, count, OM2_F64);
    bool aligns = op_flag(op, "align_corners", false);
    Value *span = aligns ? ir_max(b, plus(b, size, -1), like(b, size, 1)) : size;
    return plus(b, ir_div(b, plus(b, times(b, index, 2), !aligns), span), -1);
}

/* In f64, since the terms often cancel. */
static Value *lower_affine_grid(Builder *b, const Call *op)
{
    Shape size = op_shape(op, "size");
    int spatial = size.rank - 2;
    if (spatial != 2 && spatial != 3)
        return op_invalid(op, "size has %d values, but needs 4 or 5", size.rank);
    op_require_shape(op, 0, SHAPE(size_of(op->in[0], 0), dim_of(spatial), dim_of(spatial + 1)));
    if (!ir_require_equal(b, size_of(op->in[0], 0), size.dims[0]))
        return op_mismatch(op, "theta and size differ in batch size");
    Value *theta = ir_cast(b, op->in[0], OM2_F64);
    for (int i = 0; i < spatial; i++)
        theta = insert_axis(b, theta, 1);
    Value *grid = pick(b, theta, size.rank, dim_of(spatial));
    for (int i = 0; i < spatial; i++) {
        Value *centres = align_at(b, normalized_centres(op, size.dims[2 + i]), 1 + i, size.rank);
        Value *factors = pick(b, theta, size.rank, dim_of(spatial - 1 - i));
        grid = ir_add(b, grid, ir_mul(b, factors, centres));
    }
    return ir_cast(b, grid, op->in[0]->type);
}

const OpDef grid_sample_ops[] = {
    { "AffineGrid", 20, FLOATS, "theta[3] size:index", lower_affine_grid,
      .attrs = "align_corners?" },
    { "GridSample", 16, FLOATS, "X[3..5] grid:float", lower_grid_sample,
      .attrs = "align_corners? mode? padding_mode?" },
    { 0 },
};
