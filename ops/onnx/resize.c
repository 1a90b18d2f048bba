/* Resize and Upsample: which input position each output has, one axis at a time.
 *
 * Scales are f32, and so is the arithmetic on them. In double precision 10 * 0.7f is below 7, which
 * would change sizes and nearest neighbours from what exporters expect.
 */
#include "graph/evaluate.h"
#include "ops/compose.h"
#include "ops/onnx/resample.h"
#include "ops/operands.h"

#include <math.h>

/* Past this, f32 cannot tell neighbouring positions apart. */
enum { MAX_AXIS_SIZE = 1 << 24 };

typedef enum Mapping {
    HALF_PIXEL,
    HALF_PIXEL_SYMMETRIC,
    PYTORCH_HALF_PIXEL,
    ALIGN_CORNERS,
    ASYMMETRIC,
    TF_HALF_PIXEL,
    CROP_AND_RESIZE,
} Mapping;

/* Its values are f32 scalars. */
typedef struct AxisResize {
    int axis;
    Dim from, to;
    Value *scale;
    Value *extent;      /* `to`, before it was rounded */
    Value *start, *end; /* of the region to crop, as fractions */
} AxisResize;

static Value *as_float(Builder *b, Dim size)
{
    return dim_as(b, size, OM2_F32);
}

static bool is_one(const Value *x)
{
    double number = 0;
    return value_is_uniform(x, &number) && number == 1;
}

/* `many`, unless there is just one output. */
static Value *unless_single(Builder *b, const AxisResize *r, Value *many, Value *single)
{
    Value *to = as_float(b, r->to);
    return ir_where(b, ir_less(b, like(b, to, 1), to), many, single);
}

static Value *cropped_positions(Builder *b, const AxisResize *r, Value *x)
{
    Value *last = plus(b, as_float(b, r->from), -1);
    Value *offsets = ir_mul(b, ir_mul(b, x, ir_sub(b, r->end, r->start)), last);
    offsets = ir_div(b, offsets, plus(b, as_float(b, r->to), -1));
    Value *many = ir_add(b, ir_mul(b, r->start, last), offsets);
    return unless_single(b, r, many, ir_mul(b, times(b, ir_add(b, r->start, r->end), 0.5), last));
}

static Value *source_positions(Builder *b, Mapping mapping, const AxisResize *r)
{
    Value *x = ir_cast(b, ir_iota(b, r->to), OM2_F32), *zero = like(b, x, 0);
    Value *from = as_float(b, r->from), *centres = ir_div(b, plus(b, x, 0.5), r->scale);
    switch (mapping) {
    case HALF_PIXEL:
        return plus(b, centres, -0.5);
    case HALF_PIXEL_SYMMETRIC: {
        Value *lost = plus(b, times(b, ir_div(b, as_float(b, r->to), r->extent), -1), 1);
        Value *offset = ir_mul(b, times(b, from, 0.5), lost);
        return ir_add(b, offset, plus(b, centres, -0.5));
    }
    case PYTORCH_HALF_PIXEL:
        return unless_single(b, r, plus(b, centres, -0.5), zero);
    case ALIGN_CORNERS:
        x = ir_mul(b, x, plus(b, from, -1));
        return unless_single(b, r, ir_div(b, x, plus(b, r->extent, -1)), zero);
    case ASYMMETRIC:
        return ir_div(b, x, r->scale);
    case TF_HALF_PIXEL:
        return ir_where(b, ir_equal(b, r->scale, like(b, x, 1)), x, centres);
    default:
        return cropped_positions(b, r, x);
    }
}

static bool is_early_form(const Call *op)
{
    return op->opset < 11 || g_str_equal(op->def->name, "Upsample");
}

static Mapping read_mapping(const Call *op)
{
    if (is_early_form(op))
        return ASYMMETRIC;
    return (Mapping)op_choice(op, "coordinate_transformation_mode",
                              "half_pixel half_pixel_symmetric pytorch_half_pixel align_corners "
                              "asymmetric tf_half_pixel_for_nn tf_crop_and_resize");
}

static Interpolation read_interpolation(const Call *op)
{
    if (op->opset < 7)
        return (Interpolation)op_choice(op, "mode", "nearest bilinear");
    return (Interpolation)op_choice(op, "mode",
                                    is_early_form(op) ? "nearest linear" : "nearest linear cubic");
}

static Filter read_filter(const Call *op, Value *scale)
{
    Builder *b = op->b;
    Value *one = ir_scalar(b, OM2_F64, 1);
    Filter filter = {
        .interpolation = read_interpolation(op),
        .rounding = (Rounding)op_choice(op, "nearest_mode",
                                        "round_prefer_floor round_prefer_ceil floor ceil"),
        .cubic_a = op_float(op, "cubic_coeff_a", -0.75),
        .stretch = one,
        .excludes_outside = op_flag(op, "exclude_outside", false),
    };
    if (op_flag(op, "antialias", false))
        filter.stretch = ir_max(b, reciprocal(b, ir_cast(b, scale, OM2_F64)), one);
    if (is_early_form(op))
        filter.rounding = DOWN;
    return filter;
}

/* `bias` is added before the size is rounded down. */
static void apply_scale(const Call *op, AxisResize *r, Value *scale, double bias)
{
    Builder *b = op->b;
    r->scale = scale;
    r->extent = ir_mul(b, as_float(b, r->from), scale);
    r->to = r->from;
    if (is_one(scale))
        return;
    if (bias == 0) {
        Value *is_positive = ir_less(b, like(b, scale, 0), scale);
        Value *is_bounded = ir_less(b, scale, like(b, scale, INFINITY));
        op_require(op, ir_binary(b, FN_AND, is_positive, is_bounded),
                   "a scale must be a positive number");
    }
    r->to = ir_measure(b, ir_cast(b, plus(b, r->extent, bias), OM2_I64), ANY_SIZE);
}

static void apply_sizes(const Call *op, AxisResize *resizes, const Shape *sizes)
{
    enum { STRETCH, NOT_LARGER, NOT_SMALLER };
    Builder *b = op->b;
    int policy = op_choice(op, "keep_aspect_ratio_policy", "stretch not_larger not_smaller");
    Value *common = NULL;
    for (int i = 0; i < sizes->rank; i++) {
        AxisResize *r = &resizes[i];
        r->to = sizes->dims[i];
        r->extent = as_float(b, r->to);
        r->scale = dim_equal(r->to, r->from) ? like(b, r->extent, 1)
                                             : ir_div(b, r->extent, as_float(b, r->from));
        common = common ? ir_binary(b, policy == NOT_LARGER ? FN_MIN : FN_MAX, common, r->scale)
                        : r->scale;
    }
    for (int i = 0; policy != STRETCH && i < sizes->rank; i++)
        apply_scale(op, &resizes[i], common, 0.5);
}

static ScalarList read_scales(const Call *op)
{
    if (op->opset >= 7)
        return op_scalars(op, "scales", OM2_F32);
    double numbers[] = { 1, 1, op_float(op, "height_scale", 1), op_float(op, "width_scale", 1) };
    ScalarList scales = { G_N_ELEMENTS(numbers), op_new(op, Value *, G_N_ELEMENTS(numbers)) };
    for (int i = 0; i < scales.count; i++)
        scales.items[i] = ir_scalar(op->b, OM2_F32, numbers[i]);
    return scales;
}

static void read_geometry(const Call *op, const AxisList *axes, AxisResize *resizes)
{
    Builder *b = op->b;
    ScalarList scales = read_scales(op), roi = { 0 };
    Shape sizes = op_shape(op, "sizes");
    if (read_mapping(op) == CROP_AND_RESIZE)
        roi = op_scalars(op, "roi", OM2_F32);
    if ((scales.count > 0) == (sizes.rank > 0))
        op_invalid(op, "needs either scales or sizes, but has %s", sizes.rank ? "both" : "neither");
    if (roi.count > 0)
        op_require_count(op, "roi", roi.count, 2 * axes->count);
    if (!op_require_count(op, sizes.rank ? "sizes" : "scales", scales.count + sizes.rank,
                          axes->count))
        return;
    for (int i = 0; i < axes->count; i++) {
        AxisResize *r = &resizes[i];
        *r = (AxisResize){ .axis = axes->items[i], .from = size_of(op->in[0], axes->items[i]) };
        r->start = roi.count > 0 ? roi.items[i] : ir_scalar(b, OM2_F32, 0);
        r->end = roi.count > 0 ? roi.items[axes->count + i] : ir_scalar(b, OM2_F32, 1);
        if (scales.count > 0)
            apply_scale(op, r, scales.items[i], 0);
    }
    apply_sizes(op, resizes, &sizes);
}

static bool changes_axis(const AxisResize *r)
{
    double start = 0;
    return !is_one(r->scale) || !is_one(r->end) || !value_is_uniform(r->start, &start) ||
           start != 0;
}

static bool grows(const AxisResize *r)
{
    return dim_range(dim_sub(r->to, r->from)).low >= 0;
}

/* How many times each element of an open axis is repeated, if that is all that happens; or 0.
 * Positions in floats would hide this from the backend, which can evaluate only fixed ones. */
static int64_t plain_repeats(const AxisResize *r, Mapping mapping, const Filter *filter)
{
    if (filter->interpolation != NEAREST || dim_is_static(r->from))
        return 0;
    bool is_centred = mapping == HALF_PIXEL || mapping == PYTORCH_HALF_PIXEL;
    bool keeps_cells = is_centred ? filter->rounding == HALF_DOWN || filter->rounding == HALF_UP
                                  : mapping == ASYMMETRIC && filter->rounding == DOWN;
    double scale = 0;
    bool is_whole = value_is_uniform(r->scale, &scale) && scale >= 2 && scale <= MAX_AXIS_SIZE &&
                    scale == floor(scale);
    return keeps_cells && is_whole ? (int64_t)scale : 0;
}

/* Narrows `*inside` to the outputs that a crop does not take from beyond the input. */
static Value *resize_axis(const Call *op, Value *x, AxisResize *r, Value **inside)
{
    Builder *b = op->b;
    const char *reason = "an axis of more than 2^24 elements cannot be resized";
    if (!ir_guard_at_least(b, dim_of(MAX_AXIS_SIZE), dim_max(r->from, r->to), reason))
        return op_unsupported(op, "%s", reason);
    if (dim_is(r->to, 0))
        return slice_of(b, x, r->axis, dim_of(0), dim_of(0));
    if (dim_is(r->from, 0))
        return op_mismatch(op, "axis %d is empty, so there is nothing to resize", r->axis);
    Mapping mapping = read_mapping(op);
    if (mapping == ALIGN_CORNERS && !op_follows_onnx_tests(op, 19))
        r->extent = as_float(b, r->to);
    Filter filter = read_filter(op, r->scale);
    int64_t repeats = plain_repeats(r, mapping, &filter);
    if (repeats > 0)
        return ir_gather(b, x, ir_div(b, ir_iota(b, r->to), ir_scalar(b, OM2_I64, (double)repeats)),
                         r->axis);
    Value *positions = source_positions(b, mapping, r);
    if (is_early_form(op) && filter.interpolation == NEAREST) {
        Value *shrinks = ir_less(b, r->scale, like(b, r->scale, 1));
        positions = ir_where(b, shrinks, ir_unary(b, FN_CEIL, positions), positions);
    }
    if (mapping == CROP_AND_RESIZE) {
        Value *first = like(b, positions, 0), *last = plus(b, as_float(b, r->from), -1);
        Value *mask = ir_equal(b, clamp(b, positions, first, last), positions);
        mask = align_at(b, mask, r->axis, x->shape.rank);
        *inside = *inside ? ir_binary(b, FN_AND, *inside, mask) : mask;
    }
    return resample_axis(b, x, r->axis, &filter, positions);
}

static Value *lower_resize(Builder *b, const Call *op)
{
    Value *x = op->in[0], *inside = NULL;
    Om2Type type = x->type;
    AxisList axes = op_axes_or_first(op, x->shape.rank, x->shape.rank);
    AxisResize resizes[MAX_RANK] = { 0 };
    read_geometry(op, &axes, resizes);
    bool rounds = read_filter(op, ir_scalar(b, OM2_F32, 1)).interpolation != NEAREST &&
                  !type_in(type, FLOATS);
    if (rounds)
        x = ir_cast(b, x, om2_type_size(type) <= 2 ? OM2_F32 : OM2_F64);
    /* Inner axes move the shortest runs, so they are done while the tensor is at its smallest. */
    for (int i = 0; i < axes.count && !b->error; i++) {
        if (changes_axis(&resizes[i]) && !grows(&resizes[i]))
            x = resize_axis(op, x, &resizes[i], &inside);
    }
    for (int i = axes.count; i-- > 0 && !b->error;) {
        if (changes_axis(&resizes[i]) && grows(&resizes[i]))
            x = resize_axis(op, x, &resizes[i], &inside);
    }
    if (inside)
        x = ir_where(b, inside, x, like(b, x, op_float(op, "extrapolation_value", 0)));
    return rounds ? ir_cast(b, ir_unary(b, FN_ROUND, x), type) : x;
}

const OpDef resize_ops[] = {
    { "Resize", 10, ALL_TYPES, "X[1..] roi?:float@11.. scales?:float sizes?:index@11..",
      lower_resize,
      .attrs = "mode? coordinate_transformation_mode?@11.. cubic_coeff_a?@11.. "
               "exclude_outside?@11.. extrapolation_value?@11.. nearest_mode?@11.. "
               "antialias?@18.. axes?@18.. keep_aspect_ratio_policy?@18.." },
    { "Upsample", 1, ALL_TYPES, "X[1..] scales:float@9..", lower_resize,
      .attrs = "mode? scales@7..8 height_scale@..6 width_scale@..6" },
    { 0 },
};
