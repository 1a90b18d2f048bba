/* Every pass ends, keeps the graph valid and keeps its results, on graphs made at random. */
#include "graph/primitives.h"
#include "passes/passes.h"
#include "test/support/suite.h"
#include "test/support/tensors.h"

enum { GRAPHS_PER_TEST = 250, STEPS = 14, MAX_ELEMENTS = 2000 };

typedef struct Maker {
    Builder builder;
    GRand *random;
    GPtrArray *values;
} Maker;

static int pick(Maker *m, int count)
{
    return g_rand_int_range(m->random, 0, count);
}

static int size_of(const Value *x, int axis)
{
    return (int)dim_value(x->shape.dims[axis]);
}

/* Powers of two and zero, so that reordering the arithmetic changes little. */
static Value *random_constant(Maker *m, const Shape *shape)
{
    static const double numbers[] = { 1, -1, 0.5, 2, 0, -0.0 };
    int64_t count = dim_value(shape_elements(shape));
    g_autoptr(Tensor) tensor = tensor_new(OM2_F32, 1, &count, NULL);
    for (int64_t i = 0; i < count; i++)
        tensor_set_float(tensor, i, numbers[pick(m, G_N_ELEMENTS(numbers))]);
    return ir_reshape(&m->builder, ir_constant(&m->builder, tensor), shape);
}

static Value *value_of_shape(Maker *m, const Shape *shape)
{
    for (guint i = m->values->len; i-- > 0;) {
        Value *known = m->values->pdata[i];
        if (shape_equal(&known->shape, shape) && pick(m, 2))
            return known;
    }
    return pick(m, 2) ? random_constant(m, shape)
                      : graph_add_input(m->builder.graph, "x", OM2_F32, shape);
}

static Value *step_transpose(Maker *m, Value *x, int axis)
{
    Perm perm = perm_move_axis(x->shape.rank, axis, pick(m, x->shape.rank));
    return ir_transpose(&m->builder, x, &perm);
}

/* Merges `axis` with the next, or splits it, perhaps into itself and 1. */
static Value *step_reshape(Maker *m, Value *x, int axis)
{
    Shape shape = { 0 };
    bool merges = axis + 1 < x->shape.rank && (x->shape.rank > 5 || pick(m, 2));
    int factor = size_of(x, axis) % 2 == 0 && pick(m, 3) ? 2 : 1;
    for (int i = 0; i < x->shape.rank; i++) {
        Dim dim = x->shape.dims[i];
        if (i == axis && merges) {
            dim = dim_mul(dim, x->shape.dims[++i]);
        } else if (i == axis) {
            shape.dims[shape.rank++] = dim_div(dim, dim_of(factor));
            dim = dim_of(factor);
        }
        shape.dims[shape.rank++] = dim;
    }
    return ir_reshape(&m->builder, x, &shape);
}

static Value *step_slice(Maker *m, Value *x, int axis)
{
    int size = size_of(x, axis), start = pick(m, MAX(size, 1)),
        step = (int[]){ 1, 1, 2, -1 }[pick(m, 4)];
    int most = size == 0 ? 0 : step < 0 ? start + 1 : (size - 1 - start) / step + 1;
    return ir_slice(&m->builder, x, axis, dim_of(start),
                    dim_of(pick(m, 4) ? most : pick(m, most + 1)), step);
}

static Value *step_broadcast(Maker *m, Value *x, int axis)
{
    Shape shape = x->shape;
    for (int i = axis; i < shape.rank; i++)
        shape.dims[i] = dim_is(shape.dims[i], 1) ? dim_of(1 + pick(m, 3)) : shape.dims[i];
    return ir_broadcast(&m->builder, x, &shape);
}

static Value *step_pad(Maker *m, Value *x, int axis)
{
    Value *fill = ir_scalar(&m->builder, OM2_F32, pick(m, 3) == 0);
    Dim before = dim_of(pick(m, 2));
    return ir_pad(&m->builder, x, fill, axis, before, dim_of(pick(m, 3)));
}

static Value *step_concat(Maker *m, Value *x, int axis)
{
    Builder *b = &m->builder;
    int cut = pick(m, size_of(x, axis) + 1);
    Value *parts[] = { ir_slice(b, x, axis, dim_of(0), dim_of(cut), 1),
                       ir_slice(b, x, axis, dim_of(cut), dim_of(size_of(x, axis) - cut), 1),
                       value_of_shape(m, &x->shape) };
    int skipped = pick(m, 2);
    return ir_concat(b, 3 - skipped, parts + skipped, axis);
}

static Value *step_gather(Maker *m, Value *x, int axis)
{
    int64_t indices[4], size = size_of(x, axis);
    for (int i = 0; size > 0 && i < 4; i++)
        indices[i] = pick(m, 2 * (int)size) - size;
    Shape shape = shape_from((const char *[]){ "", "2", "3", "2,2" }[pick(m, 4)]);
    if (size == 0)
        return x;
    Value *list = ir_ints(&m->builder, dim_value(shape_elements(&shape)), indices);
    return ir_gather(&m->builder, x, ir_reshape(&m->builder, list, &shape), axis);
}

static Value *step_reduce(Maker *m, Value *x, int axis)
{
    AxisSet axes = AXIS_BIT(axis) | AXIS_BIT(pick(m, x->shape.rank));
    return ir_reduce(&m->builder,
                     pick(m, 2) || dim_is(shape_elements(&x->shape), 0) ? FN_ADD : FN_MAX, x, axes);
}

static Value *step_binary(Maker *m, Value *x, int axis)
{
    Shape shape = x->shape;
    int repeats = pick(m, 3);
    for (int i = 0; i < shape.rank; i++) {
        if (repeats == 1 ? i == axis : repeats == 2 && i != axis)
            shape.dims[i] = dim_of(1);
    }
    Value *operands[] = { x, value_of_shape(m, &shape) };
    int first = pick(m, 2);
    Function function = (Function[]){ FN_ADD, FN_SUB, FN_MUL, FN_MAX }[pick(m, 4)];
    return ir_binary(&m->builder, function, operands[first], operands[1 - first]);
}

/* As lowering makes them: between transposes from and to channels-first. */
static Value *step_conv_or_pool(Maker *m, Value *x, int axis G_GNUC_UNUSED)
{
    int rank = x->shape.rank;
    if (rank < 3 || rank > 2 + MAX_WINDOW_RANK)
        return x;
    Window window = { .rank = rank - 2 };
    Shape weights = { .rank = rank };
    for (int i = 0; i < window.rank; i++) {
        window.axes[i] = (WindowAxis){ 1 + pick(m, 2), 1, 1, dim_of(size_of(x, 2 + i) < 2),
                                       dim_of(size_of(x, 2 + i) < 1) };
        weights.dims[i] = dim_of(window.axes[i].size);
    }
    weights.dims[rank - 2] = x->shape.dims[1];
    weights.dims[rank - 1] = dim_of(1 + pick(m, 4));
    Builder *b = &m->builder;
    Perm to_last = perm_move_axis(rank, 1, rank - 1), to_first = perm_inverse(&to_last);
    x = ir_transpose(b, x, &to_last);
    x = pick(m, 4) ? ir_conv(b, x, random_constant(m, &weights), &window, 1)
                   : ir_pool(b, FN_ADD, x, &window);
    return ir_transpose(b, x, &to_first);
}

static Value *step_matmul(Maker *m, Value *x, int axis G_GNUC_UNUSED)
{
    Shape weights = { 2, { x->shape.dims[x->shape.rank - 1], dim_of(1 + pick(m, 4)) } };
    return x->shape.rank < 2 ? x : ir_matmul(&m->builder, x, random_constant(m, &weights));
}

static Graph *random_graph(guint32 seed)
{
    static Value *(*const steps[])(Maker *, Value *, int) = {
        step_transpose, step_transpose,    step_reshape,      step_reshape,
        step_slice,     step_broadcast,    step_pad,          step_concat,
        step_gather,    step_reduce,       step_binary,       step_binary,
        step_binary,    step_conv_or_pool, step_conv_or_pool, step_matmul,
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    Graph *graph = graph_new("random");
    Maker m = { { .graph = graph }, random, values };
    Shape shape = { .rank = 3 + pick(&m, 2) };
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = dim_of(1 + pick(&m, 4));
    Value *x = graph_add_input(graph, "x", OM2_F32, &shape);
    for (int i = 0; i < STEPS; i++) {
        g_ptr_array_add(values, x);
        if (pick(&m, 8) == 0) {
            graph_add_output(graph, "y", x);
            x = values->pdata[pick(&m, (int)values->len)];
        }
        int step = pick(&m, G_N_ELEMENTS(steps));
        Value *next = steps[step](&m, x, pick(&m, x->shape.rank));
        if (next->shape.rank > 0 && next->shape.rank < MAX_RANK - 1 &&
            dim_value(shape_elements(&next->shape)) <= MAX_ELEMENTS)
            x = next;
    }
    graph_add_output(graph, "y", x);
    g_autoptr(GError) error = NULL;
    ck_assert_msg(builder_finish(&m.builder, &error), "%s", error ? error->message : "");
    ck_assert(graph_sort(graph, NULL));
    return graph;
}

START_TEST(passes_keep_the_results_of_random_graphs)
{
    static Pass *const passes[] = { fold_constants,          merge_duplicates, simplify,
                                    multiply_by_reciprocals, sink_transposes,  fold_into_products };
    for (guint32 seed = _i * GRAPHS_PER_TEST; seed < (_i + 1U) * GRAPHS_PER_TEST; seed++) {
        g_autoptr(Graph) graph = random_graph(seed);
        g_autoptr(GPtrArray) expected = evaluate_on_samples(graph, seed);
        /* Each pass comes first for some graphs, so none can rely on another's tidying. */
        for (size_t i = 0; i < G_N_ELEMENTS(passes); i++) {
            size_t pass = (i + seed) % G_N_ELEMENTS(passes);
            g_autoptr(GError) error = NULL;
            if (!apply_pass(passes[pass], graph, &error) || !graph_verify(graph, &error))
                ck_abort_msg("graph %u, pass %zu: %s", seed, pass, error->message);
            g_autoptr(GPtrArray) found = evaluate_on_samples(graph, seed);
            g_autofree char *difference = describe_difference(expected, found, 1e-6);
            if (difference)
                ck_abort_msg("graph %u, pass %zu: %s", seed, pass, difference);
        }
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, passes_keep_the_results_of_random_graphs, 0, 8);
}
