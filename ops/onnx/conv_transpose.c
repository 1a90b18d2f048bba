/* ConvTranspose.
 *
 * A transposed convolution adds x[i] * w[k] at position i * stride + k * dilation. The positions
 * that are equal modulo the stride form a phase, and each phase is an ordinary convolution with
 * just the taps that reach it. So no inserted zero is ever multiplied.
 */
#include "ops/compose.h"
#include "ops/onnx/products.h"
#include "ops/onnx/window.h"
#include "ops/operands.h"

/* Each phase is a run of filters or, if they are not alike, a convolution of its own. */
enum { MAX_PHASES = 1 << 16, MAX_PHASES_APART = 1 << 10 };

typedef struct Transposed {
    Builder *b;
    Value *x;       /* [batch, spatial..., channels] */
    Value *weights; /* [window..., channels / groups, filters] */
    int64_t groups;
    Window window;              /* its pad_before is what is cropped from the start */
    Dim sizes[MAX_WINDOW_RANK]; /* of the output */
} Transposed;

/* Gives `counts` outputs along each axis, from a window whose pad_before may be negative. */
static Value *convolve_range(const Transposed *t, Value *weights, Window window, const Dim *counts)
{
    Dim skipped[MAX_WINDOW_RANK], zero = dim_of(0);
    for (int i = 0; i < window.rank; i++) {
        WindowAxis *axis = &window.axes[i];
        Dim needed = dim_add(counts[i], dim_sub(window_span(axis), dim_of(1)));
        Dim present = dim_add(axis->pad_before, size_of(t->x, 1 + i));
        skipped[i] = dim_max(dim_sub(zero, axis->pad_before), zero);
        axis->pad_before = dim_max(axis->pad_before, zero);
        axis->pad_after = dim_max(dim_sub(needed, present), zero);
    }
    Value *y = ir_conv(t->b, t->x, weights, &window, t->groups);
    for (int i = 0; i < window.rank; i++)
        y = slice_of(t->b, y, 1 + i, skipped[i], counts[i]);
    return y;
}

/* [batch, positions..., groups * phases * filters] to [batch, spatial..., groups * filters]. */
static Value *interleave(const Transposed *t, Value *y, int64_t groups)
{
    Builder *b = t->b;
    int rank = t->window.rank;
    Dim filters = size_of(t->weights, -1);
    Shape split = { 0 }, joined = *SHAPE(size_of(y, 0));
    Perm perm = { .rank = 2 * rank + 3 };
    append_dims(b, &split, &y->shape, 0, 1 + rank);
    append_dim(b, &split, dim_of(groups));
    for (int i = 0; i < rank; i++) {
        Dim stride = dim_of(t->window.axes[i].stride);
        append_dim(b, &split, stride);
        append_dim(b, &joined, dim_mul(size_of(y, 1 + i), stride));
        perm.axes[1 + 2 * i] = 1 + i;
        perm.axes[2 + 2 * i] = rank + 2 + i;
    }
    append_dim(b, &split, dim_div(filters, dim_of(groups)));
    append_dim(b, &joined, filters);
    perm.axes[2 * rank + 1] = rank + 1;
    perm.axes[2 * rank + 2] = 2 * rank + 2;
    return ir_reshape(b, ir_transpose(b, ir_reshape(b, y, &split), &perm), &joined);
}

static bool phases_are_alike(const Window *window)
{
    for (int i = 0; i < window->rank; i++) {
        const WindowAxis *axis = &window->axes[i];
        if (axis->dilation != 1 || axis->size % axis->stride != 0)
            return false;
    }
    return true;
}

/* All phases read the same inputs, so they are one convolution with that many more filters. */
static Value *convolve_phases_together(const Transposed *t)
{
    Builder *b = t->b;
    int rank = t->window.rank;
    Dim groups = dim_of(t->groups), counts[MAX_WINDOW_RANK] = { 0 }, starts[MAX_WINDOW_RANK];
    Window window = { .rank = rank };
    Value *weights =
        split_axis(b, t->weights, rank + 1, groups, dim_div(size_of(t->weights, -1), groups));
    for (int i = 0; i < rank; i++) {
        const WindowAxis *axis = &t->window.axes[i];
        int64_t taps = axis->size / axis->stride;
        Dim stride = dim_of(axis->stride), first = dim_div(axis->pad_before, stride);
        starts[i] = dim_mod(axis->pad_before, stride);
        counts[i] = dim_ceil_div(dim_add(starts[i], t->sizes[i]), stride);
        window.axes[i] = (WindowAxis){ taps, 1, 1, .pad_before = dim_sub(dim_of(taps - 1), first) };
        weights = reverse_axis(b, split_axis(b, weights, i, dim_of(taps), stride), i);
        weights = move_axis(b, weights, i + 1, weights->shape.rank - 2);
    }
    weights = merge_axes(b, weights, rank + 1, weights->shape.rank);
    Value *y = interleave(t, convolve_range(t, weights, window, counts), t->groups);
    for (int i = 0; i < rank; i++)
        y = slice_of(b, y, 1 + i, starts[i], t->sizes[i]);
    return y;
}

static int64_t greatest_common_divisor(int64_t a, int64_t b)
{
    return b == 0 ? a : greatest_common_divisor(b, a % b);
}

/* The outputs whose positions modulo the strides are the digits of `phase`. */
static Value *convolve_phase(const Transposed *t, int64_t phase, const Dim *counts)
{
    Builder *b = t->b;
    Value *weights = t->weights;
    Window window = { .rank = t->window.rank };
    Shape shape = *SHAPE(size_of(t->x, 0));
    for (int i = 0; i < window.rank; i++)
        append_dim(b, &shape, counts[i]);
    append_dim(b, &shape, size_of(weights, -1));

    for (int i = window.rank - 1; i >= 0; i--) {
        const WindowAxis *axis = &t->window.axes[i];
        int64_t position = phase % axis->stride + dim_value(axis->pad_before);
        phase /= axis->stride;
        int64_t last = axis->size - 1;
        while (last >= 0 && (last * axis->dilation - position) % axis->stride != 0)
            last--;
        if (last < 0)
            return filled(b, t->x->type, 0, &shape);
        int64_t common = greatest_common_divisor(axis->stride, axis->dilation);
        int64_t step = axis->stride / common, taps = last / step + 1;
        Dim reach = dim_of((last * axis->dilation - position) / axis->stride);
        window.axes[i] = (WindowAxis){ taps, 1, axis->dilation / common, .pad_before = reach };
        weights = ir_slice(b, weights, i, dim_of(last), dim_of(taps), -step);
    }
    return convolve_range(t, weights, window, counts);
}

static Value *convolve_phases_apart(const Transposed *t, int phases)
{
    Builder *b = t->b;
    int rank = t->window.rank;
    Dim counts[MAX_WINDOW_RANK] = { 0 };
    for (int i = 0; i < rank; i++)
        counts[i] = dim_ceil_div(t->sizes[i], dim_of(t->window.axes[i].stride));
    g_autofree Value **parts = g_new(Value *, phases);
    for (int i = 0; i < phases; i++)
        parts[i] = insert_axis(b, convolve_phase(t, i, counts), 1 + rank);
    Value *y = interleave(t, ir_concat(b, phases, parts, 1 + rank), 1);
    for (int i = 0; i < rank; i++)
        y = slice_of(b, y, 1 + i, dim_of(0), t->sizes[i]);
    return y;
}

/* A crop decides which taps make up each phase, so a symbolic one is left until afterwards. */
static Value *convolve_phases(const Transposed *t, int phases)
{
    Transposed fixed = *t;
    Dim later[MAX_WINDOW_RANK] = { 0 };
    for (int i = 0; i < t->window.rank; i++) {
        Dim *crop = &fixed.window.axes[i].pad_before;
        if (!dim_is_static(*crop)) {
            later[i] = *crop;
            fixed.sizes[i] = dim_add(t->sizes[i], *crop);
            *crop = dim_of(0);
        }
    }
    Value *y = phases_are_alike(&t->window) ? convolve_phases_together(&fixed)
                                            : convolve_phases_apart(&fixed, phases);
    for (int i = 0; i < t->window.rank; i++)
        y = slice_of(t->b, y, 1 + i, later[i], t->sizes[i]);
    return y;
}

/* Sets the output's sizes, and how much is cropped to reach them. */
static void measure_output(const Call *op, Transposed *t)
{
    int rank = t->window.rank;
    AutoPad mode = op_auto_pad(op);
    const int64_t *extra = op_window_list(op, "output_padding", rank, 0);
    Shape asked = op_shape(op, "output_shape");
    /* Some exporters give the batch and the channels too. */
    if (asked.rank != 0 && asked.rank != rank + 2)
        op_require_count(op, "output_shape", asked.rank, rank);
    for (int i = 0; i < rank && !op->b->error; i++) {
        WindowAxis *axis = &t->window.axes[i];
        Dim size = size_of(op->in[0], 2 + i), stride = dim_of(axis->stride);
        Dim full = dim_add(dim_mul(dim_sub(size, dim_of(1)), stride),
                           dim_add(window_span(axis), dim_of(extra[i])));
        if (asked.rank > 0)
            t->sizes[i] = asked.dims[asked.rank - rank + i];
        else if (mode == PADS_AS_GIVEN)
            t->sizes[i] = dim_sub(full, window_padded(axis, dim_of(0)));
        else
            t->sizes[i] = mode == PADS_NONE ? full : dim_mul(size, stride);
        if (asked.rank > 0 || mode != PADS_AS_GIVEN)
            window_share_padding(axis, dim_sub(full, t->sizes[i]), mode);
        if (dim_range(t->sizes[i]).high < 1)
            op_mismatch(op, "axis %d of the output would have size %s", 2 + i,
                        op_dim_text(op, t->sizes[i]));
    }
}

static Value *lower_conv_transpose(Builder *b, const Call *op)
{
    Value *weights = op->in[1];
    Transposed t = { b, to_channels_last(b, op->in[0]), .groups = op_count(op, "group", 1) };
    t.window = op_declared_window(op, weights);
    op_require_channels(op, weights, size_of(weights, 0));
    Dim channels = op_divide(op, size_of(weights, 0), dim_of(t.groups), "the number of channels");
    measure_output(op, &t);
    int64_t phases = 1;
    for (int i = 0; i < t.window.rank && phases <= MAX_PHASES; i++)
        phases *= t.window.axes[i].stride;
    int limit = phases_are_alike(&t.window) ? MAX_PHASES : MAX_PHASES_APART;
    if (phases > limit)
        return op_unsupported(op,
                              "the product of the strides is above the limit of %d\n"
                              "  hint: enlarge the image in several steps",
                              limit);
    if (b->error)
        return NULL;

    weights = move_axis(b, split_axis(b, weights, 0, dim_of(t.groups), channels), 0, 1);
    weights = merge_axes(b, weights, 1, 3);
    Perm perm = { .rank = t.window.rank + 2 };
    for (int i = 0; i < perm.rank; i++)
        perm.axes[i] = (i + 2) % perm.rank;
    t.weights = ir_transpose(b, weights, &perm);
    return to_channels_first(b, op_add_bias(op, convolve_phases(&t, (int)phases), 2));
}

const OpDef conv_transpose_ops[] = {
    { "ConvTranspose", 1, FLOATS, "X[3..5] W B?", lower_conv_transpose,
      .attrs = CONV_ATTRS " output_padding? output_shape?" },
    { 0 },
};
