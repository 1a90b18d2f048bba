#include "test/support/random_graph.h"

#include "ops/compose.h"

#include <check.h>
#include <math.h>

enum { STEPS = 14, MAX_ELEMENTS = 60000, MAX_TERMS = 8000000 };

typedef struct Maker {
    Builder builder, *b;
    GRand *random;
    GPtrArray *inputs;
    GPtrArray *values;        /* all f32 */
    int open_sizes[MAX_RANK]; /* of the symbols a, b, ... */
    bool has_byte_weights;
} Maker;

/* From `low` to `high`, both included. */
static int roll(Maker *m, int low, int high)
{
    return g_rand_int_range(m->random, low, high + 1);
}

#define ROLL_FROM(m, ...) \
    ((int[]){ __VA_ARGS__ }[roll(m, 0, sizeof((int[]){ __VA_ARGS__ }) / sizeof(int) - 1)])

static Dim symbol_value(Dim symbol, void *maker)
{
    return dim_of(((const Maker *)maker)->open_sizes[dim_symbol_name(symbol)[0] - 'a']);
}

static int64_t actual(Maker *m, Dim dim)
{
    return dim_value(dim_map_symbols(dim, symbol_value, m));
}

static int extent(Maker *m, const Value *x, int axis)
{
    return (int)actual(m, x->shape.dims[axis]);
}

static int64_t elements(Maker *m, const Value *x)
{
    return actual(m, shape_elements(&x->shape));
}

static int any_axis(Maker *m, const Value *x)
{
    return roll(m, 0, x->shape.rank - 1);
}

/* A constant or a new input, of whole multiples of `unit` up to `limit` of them. */
static Value *source(Maker *m, Om2Type type, const Shape *shape, double unit, int limit)
{
    int64_t sizes[MAX_RANK];
    /* An input's open sizes must be plain symbols, so others are repeats of one number. */
    Shape own = *shape;
    for (int axis = 0; axis < shape->rank; axis++) {
        if (!dim_is_static(own.dims[axis]) && !dim_is_symbol(own.dims[axis]))
            own.dims[axis] = dim_of(1);
        sizes[axis] = actual(m, own.dims[axis]);
    }
    g_autoptr(Tensor) tensor = tensor_new(type, shape->rank, sizes, NULL);
    for (int64_t i = 0; i < tensor_elements(tensor); i++)
        tensor_set_float(tensor, i, unit * roll(m, -limit, limit - 1));
    if (m->values->len > 0 && roll(m, 0, 2) > 0 && shape_is_static(&own))
        return ir_broadcast(m->b, ir_constant(m->b, tensor), shape);
    g_ptr_array_add(m->inputs, tensor_ref(tensor));
    return ir_broadcast(m->b, graph_add_input(m->b->graph, "x", type, &own), shape);
}

static Value *floats(Maker *m, const Shape *shape)
{
    return source(m, OM2_F32, shape, 0.125, 12);
}

/* As DequantizeLinear gives them. `unit` is the scale. */
static Value *dequantized(Maker *m, Om2Type type, const Shape *shape, double unit, int zero_point)
{
    Builder *b = m->b;
    Value *bytes = source(m, OM2_I8, shape, 1, 128);
    Value *levels = ir_cast(b, ir_cast(b, bytes, type), OM2_F32);
    return ir_mul(b, ir_sub(b, levels, ir_scalar(b, OM2_F32, zero_point)),
                  ir_scalar(b, OM2_F32, unit));
}

static Value *weights(Maker *m, const Shape *shape, int64_t terms)
{
    double unit = 0.01 / sqrt((double)terms);
    return m->has_byte_weights ? dequantized(m, OM2_I8, shape, unit, ROLL_FROM(m, 0, 0, 5))
                               : source(m, OM2_F32, shape, unit, 150);
}

/* Something that broadcasts to `x`: an earlier value if one fits. */
static Value *partner(Maker *m, const Value *x)
{
    for (guint tries = 0; tries < m->values->len; tries++) {
        Value *other = m->values->pdata[roll(m, 0, (int)m->values->len - 1)];
        if (shape_equal(&other->shape, &x->shape) && roll(m, 0, 1))
            return other;
    }
    Shape shape = x->shape;
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = roll(m, 0, 1) ? shape.dims[axis] : dim_of(1);
    return floats(m, &shape);
}

static Value *make_unary(Maker *m, Value *x)
{
    Function function = ROLL_FROM(m, FN_NEG, FN_ABS, FN_TANH, FN_SIGMOID, FN_ERF, FN_SIN);
    return ir_unary(m->b, function, x);
}

static Value *make_binary(Maker *m, Value *x)
{
    Value *other = roll(m, 0, 3) ? partner(m, x) : ir_scalar(m->b, OM2_F32, 0.5);
    return ir_binary(m->b, ROLL_FROM(m, FN_ADD, FN_SUB, FN_MUL, FN_MAX, FN_MIN), x, other);
}

static Value *make_choice(Maker *m, Value *x)
{
    Builder *b = m->b;
    Om2Type type = ROLL_FROM(m, OM2_F32, OM2_I32, OM2_I8, OM2_I64, OM2_F64);
    Value *number = ir_cast(b, floats(m, &x->shape), type);
    Value *condition = ir_less(b, number, ir_scalar(b, type, 0));
    if (roll(m, 0, 1))
        condition = ir_binary(b, FN_XOR, condition, ir_equal(b, x, x));
    return ir_where(b, condition, x, roll(m, 0, 1) ? partner(m, x) : ir_cast(b, number, OM2_F32));
}

static Value *make_transpose(Maker *m, Value *x)
{
    Perm perm = perm_move_axis(x->shape.rank, any_axis(m, x), any_axis(m, x));
    return ir_transpose(m->b, x, &perm);
}

static Value *merge_two_axes(Maker *m, Value *x)
{
    Shape shape = x->shape;
    int axis = any_axis(m, x);
    if (axis == 0)
        return x;
    shape.dims[axis - 1] = shape_product(&shape, axis - 1, axis + 1);
    memmove(&shape.dims[axis], &shape.dims[axis + 1], (--shape.rank - axis) * sizeof(Dim));
    return ir_reshape(m->b, x, &shape);
}

static Value *make_reshape(Maker *m, Value *x)
{
    if (!shape_is_static(&x->shape))
        return merge_two_axes(m, x);
    Shape shape = { .rank = roll(m, 1, 4) };
    int64_t rest = elements(m, x);
    for (int axis = shape.rank - 1; axis > 0; axis--) {
        int64_t size = roll(m, 1, 70);
        while (rest % size != 0)
            size--;
        shape.dims[axis] = dim_of(size);
        rest /= size;
    }
    shape.dims[0] = dim_of(rest);
    return ir_reshape(m->b, x, &shape);
}

static Value *make_slice(Maker *m, Value *x)
{
    int axis = any_axis(m, x), step = ROLL_FROM(m, 1, 1, 2, -1), size = extent(m, x, axis);
    Dim start = dim_of(roll(m, 0, size / 2 - (size > 1))), whole = x->shape.dims[axis];
    Dim count = dim_ceil_div(dim_sub(whole, start), dim_of(ABS(step)));
    return ir_slice(m->b, x, axis, step < 0 ? dim_sub(whole, dim_of(1)) : start, count, step);
}

static Value *make_concat(Maker *m, Value *x)
{
    Value *parts[] = { x, make_unary(m, x), ir_broadcast(m->b, partner(m, x), &x->shape) };
    return ir_concat(m->b, roll(m, 2, 3), parts, any_axis(m, x));
}

static Value *make_pad(Maker *m, Value *x)
{
    return ir_pad(m->b, x, ir_scalar(m->b, OM2_F32, roll(m, 0, 1)), any_axis(m, x),
                  dim_of(roll(m, 0, 2)), dim_of(roll(m, 1, 2)));
}

static Value *make_gather(Maker *m, Value *x)
{
    int axis = any_axis(m, x);
    Shape shape = { 1, { dim_of(roll(m, 1, extent(m, x, axis) + 2)) } };
    return ir_gather(m->b, x, source(m, OM2_I64, &shape, 1, extent(m, x, axis)), axis);
}

static Value *make_reduce(Maker *m, Value *x)
{
    AxisSet axes = AXIS_BIT(any_axis(m, x));
    axes |= AXIS_BIT(any_axis(m, x));
    Function function = ROLL_FROM(m, FN_ADD, FN_MAX, FN_MIN);
    Value *result = ir_reduce(m->b, function, x, axes);
    if (function == FN_ADD)
        result =
            ir_mul(m->b, result,
                   ir_scalar(m->b, OM2_F32, (double)elements(m, result) / (double)elements(m, x)));
    return roll(m, 0, 1) ? result : ir_sub(m->b, x, result);
}

static Value *make_softmax(Maker *m, Value *x)
{
    return softmax(m->b, x, AXIS_BIT(roll(m, 0, 2) ? x->shape.rank - 1 : any_axis(m, x)));
}

static Value *make_matmul(Maker *m, Value *x)
{
    int rank = x->shape.rank;
    if (rank < 2 || elements(m, x) * 130 > MAX_TERMS)
        return x;
    Shape shape = x->shape;
    for (int axis = 0; axis < rank - 2; axis++)
        shape.dims[axis] = roll(m, 0, 1) ? shape.dims[axis] : dim_of(1);
    shape.dims[rank - 2] = x->shape.dims[rank - 1];
    shape.dims[rank - 1] = dim_of(ROLL_FROM(m, 1, 3, 16, 21, 64, 72, 130));
    Perm swap = perm_move_axis(rank, rank - 1, rank - 2);
    bool transposed = roll(m, 0, 1);
    shape = transposed ? shape_permute(&shape, &swap) : shape;
    Value *y = weights(m, &shape, extent(m, x, rank - 1));
    return ir_matmul(m->b, x, transposed ? ir_transpose(m->b, y, &swap) : y);
}

static Value *make_attention(Maker *m, Value *x)
{
    int rank = x->shape.rank;
    if (rank < 2 || elements(m, x) * extent(m, x, rank - 2) > MAX_TERMS)
        return x;
    Builder *b = m->b;
    Perm swap = perm_move_axis(rank, rank - 1, rank - 2);
    Value *scores = ir_matmul(b, ir_unary(b, FN_TANH, x), ir_transpose(b, make_unary(m, x), &swap));
    scores = ir_mul(b, scores, ir_scalar(b, OM2_F32, 1.0 / extent(m, x, rank - 1)));
    return ir_matmul(b, softmax(b, scores, AXIS_BIT(rank - 1)), x);
}

static Window random_window(Maker *m, const Value *x)
{
    Window window = { .rank = x->shape.rank - 2 };
    for (int i = 0; i < window.rank; i++) {
        int size = ROLL_FROM(m, 1, 2, 3, 3, 5, 8), dilation = ROLL_FROM(m, 1, 1, 1, 2);
        if ((size - 1) * dilation >= extent(m, x, 1 + i))
            size = 1;
        window.axes[i] = (WindowAxis){ size, ROLL_FROM(m, 1, 1, 2, 3), dilation,
                                       dim_of(roll(m, 0, size / 2)), dim_of(roll(m, 0, size / 2)) };
    }
    return window;
}

static Value *make_conv(Maker *m, Value *x)
{
    int rank = x->shape.rank;
    if (rank < 3 || !dim_is_static(x->shape.dims[rank - 1]))
        return x;
    Window window = random_window(m, x);
    int channels = extent(m, x, rank - 1),
        groups = ROLL_FROM(m, 1, 1, 2, channels, MAX(channels / 4, 1));
    groups = channels % groups == 0 ? groups : 1;
    int filters =
        groups > 2 ? channels / groups * ROLL_FROM(m, 1, 1, 2) : ROLL_FROM(m, 2, 16, 24, 37);
    Shape shape = { .rank = rank };
    for (int i = 0; i < window.rank; i++)
        shape.dims[i] = dim_of(window.axes[i].size);
    shape.dims[rank - 2] = dim_of(channels / groups);
    shape.dims[rank - 1] = dim_of(filters * groups);
    int64_t terms = dim_value(shape_product(&shape, 0, rank - 1));
    if (elements(m, x) / channels * terms * filters * groups > MAX_TERMS)
        return x;
    Om2Type type = roll(m, 0, 7) ? OM2_F32 : OM2_F64;
    Value *y = ir_conv(m->b, ir_cast(m->b, x, type), ir_cast(m->b, weights(m, &shape, terms), type),
                       &window, groups);
    return ir_cast(m->b, y, OM2_F32);
}

/* A product of bytes, with the shape of `x` on the left. */
static Value *make_quantized(Maker *m, Value *x)
{
    bool is_signed = roll(m, 0, 1);
    x = dequantized(m, is_signed ? OM2_I8 : OM2_U8, &x->shape, 1.0 / 128,
                    (is_signed ? 0 : 128) + ROLL_FROM(m, 0, -9));
    m->has_byte_weights = true;
    x = roll(m, 0, 1) ? make_matmul(m, x) : make_conv(m, x);
    m->has_byte_weights = false;
    return x;
}

/* The kind that Winograd's method takes, with a residual. */
static Value *make_plain_conv(Maker *m, Value *x)
{
    if (x->shape.rank != 4 || !dim_is_static(x->shape.dims[3]) ||
        MIN(extent(m, x, 1), extent(m, x, 2)) < 3 || elements(m, x) * 9 * 130 > MAX_TERMS)
        return x;
    Window window = { .rank = 2 };
    for (int i = 0; i < 2; i++)
        window.axes[i] = (WindowAxis){ 3, 1, 1, dim_of(roll(m, 0, 1)), dim_of(roll(m, 0, 2)) };
    Shape shape = {
        4, { dim_of(3), dim_of(3), x->shape.dims[3], dim_of(ROLL_FROM(m, 16, 24, 48, 130)) }
    };
    return make_binary(m, ir_conv(m->b, x, weights(m, &shape, 9L * extent(m, x, 3)), &window, 1));
}

/* Widens, convolves each channel and narrows, as mobile networks do. */
static Value *make_bottleneck(Maker *m, Value *x)
{
    int rank = x->shape.rank, wide = ROLL_FROM(m, 40, 96, 200);
    if (rank < 3 || elements(m, x) / extent(m, x, rank - 1) * wide > 10L * MAX_ELEMENTS)
        return x;
    Shape widen = { 2, { x->shape.dims[rank - 1], dim_of(wide) } }, taps = { .rank = rank };
    x = make_unary(m, ir_matmul(m->b, x, weights(m, &widen, extent(m, x, rank - 1))));
    Window window = random_window(m, x);
    for (int i = 0; i < rank; i++)
        taps.dims[i] = dim_of(i < window.rank ? window.axes[i].size : i == rank - 1 ? wide : 1);
    x = roll(m, 0, 3) ? ir_conv(m->b, x, weights(m, &taps, 9), &window, wide)
                      : ir_unary(m->b, FN_TANH, ir_pool(m->b, FN_MAX, x, &window));
    return ir_matmul(m->b, x, weights(m, &(Shape){ 2, { dim_of(wide), dim_of(24) } }, wide));
}

static Value *make_pool(Maker *m, Value *x)
{
    if (x->shape.rank < 3)
        return x;
    Window window = random_window(m, x);
    return ir_unary(m->b, FN_TANH, ir_pool(m->b, ROLL_FROM(m, FN_ADD, FN_MAX), x, &window));
}

static Value *make_routine(Maker *m, Value *x)
{
    Builder *b = m->b;
    int axis = any_axis(m, x);
    if (roll(m, 0, 1))
        return ir_mul(b, ir_scan(b, FN_ADD, x, axis),
                      ir_scalar(b, OM2_F32, 1.0 / extent(m, x, axis)));
    if (x->shape.rank != 2) {
        Shape line = { 1, { x->shape.dims[axis] } };
        return ir_gather(b, x, ir_sort(b, floats(m, &line), 0, roll(m, 0, 1)), axis);
    }
    Shape indices = { 1, { dim_of(3) } }, updates = { 2, { dim_of(3), x->shape.dims[1] } };
    return ir_scatter(b, ROLL_FROM(m, FN_COPY, FN_ADD), x,
                      source(m, OM2_I64, &indices, 1, extent(m, x, 0)), floats(m, &updates));
}

/* h' = tanh(h w + x) * c, and c' = h or stays as it is. */
static Value *make_recurrence(Maker *m, Value *x)
{
    if (x->shape.rank != 3 || extent(m, x, 2) > 80)
        return x;
    Shape state = { 2, { x->shape.dims[1], x->shape.dims[2] } },
          square = { 2, { state.dims[1], state.dims[1] } };
    g_autoptr(Graph) body = graph_new("body");
    Builder inner = { body, m->b->origin, NULL };
    Value *h = graph_add_input(body, "h", OM2_F32, &state),
          *c = graph_add_input(body, "c", OM2_F32, &state);
    Value *element = graph_add_input(body, "x", OM2_F32, &state);
    Value *product = ir_matmul(&inner, h, graph_add_input(body, "w", OM2_F32, &square));
    Value *next = ir_mul(&inner, ir_unary(&inner, FN_TANH, ir_add(&inner, product, element)),
                         ir_unary(&inner, FN_SIGMOID, c));
    graph_add_output(body, "h", next);
    graph_add_output(body, "c", (Value *[]){ h, c, next }[roll(m, 0, 2)]);
    ck_assert(graph_sort(body, NULL));

    Value *in[] = { floats(m, &state), floats(m, &state), x, weights(m, &square, extent(m, x, 2)) };
    Node *node = ir_recurrence(m->b, body, 2, 1, 4, in);
    return node ? node->out[roll(m, 0, 1)] : x;
}

static Value *first_value(Maker *m, bool has_open_sizes)
{
    Shape shape = { .rank = roll(m, 2, 4) };
    for (int axis = 0; axis < shape.rank - 1; axis++)
        shape.dims[axis] = dim_of(
            axis == 0 && shape.rank > 2 ? roll(m, 1, 3) : roll(m, 1, shape.rank == 4 ? 20 : 130));
    shape.dims[shape.rank - 1] = dim_of(ROLL_FROM(m, 1, 3, 8, 16, 24, 33, 48, 100));
    for (int axis = 0; axis < shape.rank && has_open_sizes; axis++) {
        m->open_sizes[axis] = (int)dim_value(shape.dims[axis]);
        if (axis == 0 || roll(m, 0, axis < shape.rank - 1 ? 1 : 5) == 1)
            shape.dims[axis] = dim_symbol((char[]){ (char)('a' + axis), 0 });
    }
    return floats(m, &shape);
}

Graph *random_graph(guint32 seed, bool has_open_sizes, GPtrArray *inputs)
{
    static Value *(*const makers[])(Maker *, Value *) = {
        make_unary,      make_binary,     make_binary,     make_choice,    make_transpose,
        make_transpose,  make_reshape,    make_slice,      make_concat,    make_pad,
        make_gather,     make_reduce,     make_softmax,    make_matmul,    make_matmul,
        make_conv,       make_conv,       make_conv,       make_pool,      make_routine,
        make_recurrence, make_plain_conv, make_plain_conv, make_attention, make_bottleneck,
        make_quantized,
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    Graph *graph = graph_new("random");
    Maker m = { { graph, { "node", "Random", 0, 0 }, NULL },
                &m.builder,
                random,
                inputs,
                values,
                { 0 },
                false };

    Value *last = first_value(&m, has_open_sizes);
    g_ptr_array_add(values, last);
    for (int step = 0; step < STEPS; step++) {
        bool branches = elements(&m, last) > MAX_ELEMENTS || roll(&m, 0, 5) == 0;
        if (branches || roll(&m, 0, 7) == 0)
            graph_add_output(graph, "y", last);
        Value *x = branches ? values->pdata[roll(&m, 0, (int)values->len - 1)] : last;
        last = makers[roll(&m, 0, G_N_ELEMENTS(makers) - 1)](&m, x);
        ck_assert_msg(!m.b->error, "%s", m.b->error ? m.b->error->message : "");
        if (elements(&m, last) <= MAX_ELEMENTS)
            g_ptr_array_add(values, last);
    }
    graph_add_output(graph, "y", last);
    ck_assert(graph_sort(graph, NULL));
    return graph;
}
