/* Resize and Upsample: which input position each output has, one axis at a time.
 *
 * Scales are f32, and so is the arithmetic on them. In double precision 10 * 0.7f is below 7, which
 * would change sizes and nearest neighbours from what exporters expect.
 */
#include "ops/call.h"
#include "ops/compose.h"
#include "ops/resample.h"

#include <inttypes.h>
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

typedef struct AxisResize {
    int axis;
    Dim from, to;
    float scale;
    float start, end; /* of the region to crop, as fractions */
} AxisResize;

static float source_position(Mapping mapping, const AxisResize *r, float x)
{
    float from = (float)dim_value(r->from), to = (float)dim_value(r->to);
    float centred = (x + 0.5F) / r->scale - 0.5F;
    switch (mapping) {
    case HALF_PIXEL:
        return centred;
    case HALF_PIXEL_SYMMETRIC:
        return from / 2 * (1 - to / (r->scale * from)) + centred;
    case PYTORCH_HALF_PIXEL:
        return to > 1 ? centred : 0;
    case ALIGN_CORNERS:
        /* `to` is the whole size, as in ONNX Runtime. ONNX's reference code leaves it fractional,
         * and then the last corners do not align. */
        return to > 1 ? x * (from - 1) / (to - 1) : 0;
    case ASYMMETRIC:
        return x / r->scale;
    case TF_HALF_PIXEL:
        return (x + 0.5F) / r->scale;
    default:
        return to > 1 ? r->start * (from - 1) + x * (r->end - r->start) * (from - 1) / (to - 1)
                      : (r->start + r->end) / 2 * (from - 1);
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
    return (Interpolation)op_choice(op, "mode",
                                    is_early_form(op) ? "nearest linear" : "nearest linear cubic");
}

static Filter read_filter(const Call *op, float scale)
{
    Filter filter = {
        .interpolation = read_interpolation(op),
        .rounding = (Rounding)op_choice(op, "nearest_mode",
                                        "round_prefer_floor round_prefer_ceil floor ceil"),
        .cubic_a = op_float(op, "cubic_coeff_a", -0.75),
        .stretch = op_flag(op, "antialias", false) && scale < 1 ? 1.0 / scale : 1,
        .excludes_outside = op_flag(op, "exclude_outside", false),
    };
    if (is_early_form(op))
        filter.rounding = scale < 1 ? UP : DOWN;
    return filter;
}

static void apply_scale(const Call *op, AxisResize *r, float scale, float (*to_integer)(float))
{
    r->scale = scale;
    if (scale == 1)
        return;
    float size = to_integer((float)op_static(op, r->from) * scale);
    if (!(scale > 0) || !isfinite(size))
        op_invalid(op, "the scale of axis %d is %g, but must be a positive number", r->axis, scale);
    else
        r->to = dim_of((int64_t)MIN(size, 0x1p62F));
}

static void apply_sizes(const Call *op, AxisResize *resizes, const Shape *sizes)
{
    enum { STRETCH, NOT_LARGER, NOT_SMALLER };
    int policy = op_choice(op, "keep_aspect_ratio_policy", "stretch not_larger not_smaller");
    float common = policy == NOT_LARGER ? INFINITY : 0;
    for (int i = 0; i < sizes->rank; i++) {
        AxisResize *r = &resizes[i];
        if (!dim_equal(sizes->dims[i], r->from))
            r->scale = (float)op_static(op, sizes->dims[i]) / (float)op_static(op, r->from);
        r->to = policy == STRETCH ? sizes->dims[i] : r->from;
        common = policy == NOT_LARGER ? MIN(common, r->scale) : MAX(common, r->scale);
    }
    for (int i = 0; policy != STRETCH && i < sizes->rank; i++)
        apply_scale(op, &resizes[i], common, roundf);
}

static void read_geometry(const Call *op, const AxisList *axes, AxisResize *resizes)
{
    FloatList scales = op_floats(op, "scales");
    FloatList roi = read_mapping(op) == CROP_AND_RESIZE ? op_floats(op, "roi") : (FloatList){ 0 };
    Shape sizes = op_shape(op, "sizes");
    if ((scales.count > 0) == (sizes.rank > 0))
        op_invalid(op, "needs either scales or sizes, but has %s", sizes.rank ? "both" : "neither");
    if (roi.count > 0)
        op_require_count(op, "roi", roi.count, 2 * axes->count);
    if (!op_require_count(op, sizes.rank ? "sizes" : "scales", scales.count + sizes.rank,
                          axes->count))
        return;
    for (int i = 0; i < axes->count; i++) {
        Dim size = size_of(op->in[0], axes->items[i]);
        resizes[i] = (AxisResize){ axes->items[i], size, size, 1, 0, 1 };
        if (roi.count > 0) {
            resizes[i].start = (float)roi.items[i];
            resizes[i].end = (float)roi.items[axes->count + i];
        }
        if (!isfinite(resizes[i].start) || !isfinite(resizes[i].end))
            op_invalid(op, "roi must hold finite numbers");
        if (scales.count > 0)
            apply_scale(op, &resizes[i], (float)scales.items[i], floorf);
    }
    apply_sizes(op, resizes, &sizes);
}

/* Which outputs along an axis lie inside the input, or NULL if all do. */
static Value *inside_mask(Builder *b, const AxisResize *r, const float *positions)
{
    int64_t count = dim_value(r->to);
    g_autofree int64_t *inside = g_new(int64_t, count);
    bool all = true;
    for (int64_t i = 0; i < count; i++) {
        inside[i] = positions[i] >= 0 && positions[i] <= (float)(dim_value(r->from) - 1);
        all = all && inside[i];
    }
    return all ? NULL : ir_cast(b, ir_ints(b, count, inside), OM2_BOOL);
}

/* Narrows `*inside` to the outputs that a crop does not take from beyond the input. */
static Value *resize_axis(const Call *op, Value *x, const AxisResize *r, Value **inside)
{
    Builder *b = op->b;
    int64_t from = op_static(op, r->from), to = op_static(op, r->to);
    if (MAX(from, to) > MAX_AXIS_SIZE)
        return op_unsupported(
            op, "resizes axis %d from %" PRId64 " to %" PRId64 ", but the limit is %d", r->axis,
            from, to, MAX_AXIS_SIZE);
    if (to == 0)
        return ir_slice(b, x, r->axis, dim_of(0), dim_of(0), 1);
    if (from == 0)
        return op_mismatch(op, "axis %d is empty, so there is nothing to resize", r->axis);
    Mapping mapping = read_mapping(op);
    Filter filter = read_filter(op, r->scale);
    if (b->error)
        return x;

    g_autofree float *positions = g_new(float, to);
    for (int64_t i = 0; i < to; i++)
        positions[i] = source_position(mapping, r, (float)i);
    Value *mask = mapping == CROP_AND_RESIZE ? inside_mask(b, r, positions) : NULL;
    if (mask) {
        mask = align_at(b, mask, r->axis, x->shape.rank);
        *inside = *inside ? ir_binary(b, FN_AND, *inside, mask) : mask;
    }
    return resample_axis(b, x, r->axis, &filter, to, positions);
}

static Value *lower_resize(Builder *b, const Call *op)
{
    Value *x = op->in[0], *inside = NULL;
    Om2Type type = x->type;
    AxisList axes = op_axes_or_first(op, x->shape.rank, x->shape.rank);
    AxisResize resizes[MAX_RANK] = { 0 };
    read_geometry(op, &axes, resizes);
    bool rounds = read_filter(op, 1).interpolation != NEAREST && !type_in(type, FLOATS);
    if (rounds)
        x = ir_cast(b, x, om2_type_size(type) <= 2 ? OM2_F32 : OM2_F64);
    for (int i = 0; i < axes.count && !b->error; i++) {
        const AxisResize *r = &resizes[i];
        if (r->scale != 1 || !dim_equal(r->from, r->to) || r->start != 0 || r->end != 1)
            x = resize_axis(op, x, r, &inside);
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
    { "Upsample", 7, ALL_TYPES, "X[1..] scales:float@9..", lower_resize,
      .attrs = "mode? scales@..8" },
    { 0 },
};
