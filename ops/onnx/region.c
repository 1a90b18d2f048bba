/* Pooling over regions of interest.
 *
 * Each region is cut into bins, and each bin folds the pixels at its taps. Bins differ in how many
 * taps they need, so all get the largest number, and repeat their last.
 */
#include "ops/compose.h"
#include "ops/operands.h"

/* Along one axis. Values are [regions, bins, taps]. */
typedef struct Taps {
    Value *indices, *weights;
} Taps;

static Value *corner(const Call *op, int column)
{
    Builder *b = op->b;
    Value *x = align_at(b, pick(b, op->in[1], 1, dim_of(column)), 0, 3);
    return times(b, x, op_float(op, "spatial_scale", 1));
}

static Value *count_along(Builder *b, Dim count, int axis, Om2Type type)
{
    return ir_cast(b, align_at(b, ir_iota(b, count), axis, 3), type);
}

static Dim most_taps(Builder *b, Value *counts)
{
    Value *most = ir_cast(b, largest_of(b, counts), OM2_I64);
    return ir_measure(b, ir_max(b, most, like(b, most, 1)), (Interval){ 1, INT32_MAX });
}

/* From [regions, bins, taps] to its place in [row taps, column taps, regions, rows, columns]. With
 * the taps outermost, vectors run along the channels. */
static Value *spread(Builder *b, Value *x, int axis)
{
    return insert_axis(b, insert_axis(b, move_axis(b, x, 2, 0), 1 - axis), 4 - axis);
}

/* Gives [regions, channels, rows, columns]. `images` is each region's place in the batch. */
static Value *fold_taps(const Call *op, Function function, Value *images, const Taps *taps)
{
    Builder *b = op->b;
    Value *x = op->in[0], *weights = NULL;
    Value *pixel = align_at(b, checked_index(b, images, size_of(x, 0)), 2, 5);
    for (int axis = 0; axis < 2; axis++) {
        pixel = ir_mul(b, pixel, ir_dim(b, size_of(x, 2 + axis)));
        pixel = ir_add(b, pixel, spread(b, taps[axis].indices, axis));
        Value *own = spread(b, taps[axis].weights, axis);
        weights = weights ? ir_mul(b, weights, own) : own;
    }
    Value *samples = ir_gather(b, merge_axes(b, to_channels_last(b, x), 0, 3), pixel, 0);
    samples = ir_mul(b, samples, insert_axis(b, weights, 5));
    AxisSet axes = axis_range(0, 2);
    return to_channels_first(b, drop_axes(b, ir_reduce(b, function, samples, axes), axes));
}

/* Each sample has two taps, which interpolate it. */
static Taps aligned_taps(const Call *op, int axis, bool averages)
{
    Builder *b = op->b;
    Om2Type type = op->in[0]->type;
    Dim size = size_of(op->in[0], 2 + axis);
    Dim bins = dim_of(op_count(op, axis == 0 ? "output_height" : "output_width", 1));
    bool is_centred = op->opset >= 16 && op_choice(op, "coordinate_transformation_mode",
                                                   "half_pixel output_half_pixel") == 0;
    double shift = is_centred ? -0.5 : 0;
    Value *start = plus(b, corner(op, 1 - axis), shift), *zero = like(b, start, 0);
    Value *extent = ir_sub(b, plus(b, corner(op, 3 - axis), shift), start),
          *one = like(b, start, 1);
    Value *bin = ir_div(b, is_centred ? extent : ir_max(b, extent, one), dim_as(b, bins, type));
    Value *counts = op_int(op, "sampling_ratio", 0) > 0
                        ? like(b, bin, (double)op_count(op, "sampling_ratio", 0))
                        : ir_unary(b, FN_CEIL, bin);

    Value *numbers = count_along(b, most_taps(b, counts), 2, type);
    Value *sample = ir_min(b, numbers, plus(b, counts, -1));
    Value *x = ir_add(b, start, ir_mul(b, count_along(b, bins, 1, type), bin));
    x = ir_add(b, x, ir_div(b, ir_mul(b, plus(b, sample, 0.5), bin), counts));
    Value *limit = dim_as(b, size, type);
    Value *counted = ir_equal(b, clamp(b, x, like(b, x, -1), limit), x);
    counted = ir_binary(b, FN_AND, counted, ir_less(b, averages ? numbers : zero, counts));
    x = clamp(b, x, zero, plus(b, limit, -1));

    Value *low = ir_unary(b, FN_FLOOR, x), *fraction = ir_sub(b, x, low);
    Value *weights = join(b, ir_sub(b, one, fraction), fraction, 2);
    weights = averages ? ir_div(b, weights, counts) : weights;
    return (Taps){ clamped_index(b, join(b, low, plus(b, low, 1), 2), size),
                   ir_where(b, join(b, counted, counted, 2), weights, zero) };
}

static Value *lower_roi_align(Builder *b, const Call *op)
{
    (void)b;
    Dim regions = size_of(op->in[1], 0);
    op_require_shape(op, 1, SHAPE(regions, dim_of(4)));
    op_require_shape(op, 2, SHAPE(regions));
    bool averages = op_choice(op, "mode", "avg max") == 0;
    Taps taps[] = { aligned_taps(op, 0, averages), aligned_taps(op, 1, averages) };
    return fold_taps(op, averages ? FN_ADD : FN_MAX, op->in[2], taps);
}

static Value *round_half_away(Builder *b, Value *x)
{
    Value *size = ir_unary(b, FN_FLOOR, plus(b, ir_unary(b, FN_ABS, x), 0.5));
    return ir_where(b, is_negative(b, x), ir_unary(b, FN_NEG, size), size);
}

/* Each whole pixel of a bin is a tap. */
static Taps whole_taps(const Call *op, int axis, Dim bins)
{
    Builder *b = op->b;
    Om2Type type = op->in[0]->type;
    Dim size = size_of(op->in[0], 2 + axis);
    Value *start = round_half_away(b, corner(op, 2 - axis)), *zero = like(b, start, 0);
    Value *extent = plus(b, ir_sub(b, round_half_away(b, corner(op, 4 - axis)), start), 1);
    Value *bin = ir_div(b, ir_max(b, extent, like(b, start, 1)), dim_as(b, bins, type));
    Value *numbers = count_along(b, bins, 1, type), *limit = dim_as(b, size, type);
    Value *first = ir_add(b, start, ir_unary(b, FN_FLOOR, ir_mul(b, numbers, bin)));
    Value *end = ir_add(b, start, ir_unary(b, FN_CEIL, ir_mul(b, plus(b, numbers, 1), bin)));
    first = clamp(b, first, zero, limit);
    end = clamp(b, end, zero, limit);
    Value *x = ir_add(b, first, count_along(b, most_taps(b, ir_sub(b, end, first)), 2, type));
    return (Taps){ clamped_index(b, ir_min(b, x, plus(b, end, -1)), size),
                   ir_cast(b, ir_less(b, first, end), type) };
}

static Value *lower_max_roi_pool(Builder *b, const Call *op)
{
    Shape bins = op_shape(op, "pooled_shape");
    op_require_shape(op, 1, SHAPE(size_of(op->in[1], 0), dim_of(5)));
    if (!op_require_count(op, "pooled_shape", bins.rank, 2))
        return NULL;
    Taps taps[] = { whole_taps(op, 0, bins.dims[0]), whole_taps(op, 1, bins.dims[1]) };
    return fold_taps(op, FN_MAX, pick(b, op->in[1], 1, dim_of(0)), taps);
}

const OpDef region_ops[] = {
    { "MaxRoiPool", 1, FLOATS, "X[4] rois[2]", lower_max_roi_pool,
      .attrs = "pooled_shape spatial_scale?" },
    { "RoiAlign", 10, FLOATS, "X[4] rois[2] batch_indices:index", lower_roi_align,
      .attrs = "coordinate_transformation_mode?@16.. mode? output_height? output_width? "
               "sampling_ratio? spatial_scale?" },
    { 0 },
};
