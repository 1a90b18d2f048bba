/* Every pass ends, keeps the graph valid and keeps its results, on graphs made at random. */
#include "frontend/yaml.h"
#include "graph/primitives.h"
#include "graph/scope.h"
#include "passes/pipeline.h"
#include "test/support/graphs.h"
#include "test/support/suite.h"
#include "test/support/tensors.h"

enum { GRAPHS_PER_TEST = 250, STEPS = 14, MAX_ELEMENTS = 2000 };

typedef struct Maker {
    Builder builder;
    GRand *random;
    GPtrArray *values;
    Scope *sizes; /* what the symbols will be when the graph runs */
    bool is_dynamic;
    int depth;
} Maker;

static Value *take_steps(Maker *m, Value *x, int count);

static int pick(Maker *m, int count)
{
    return g_rand_int_range(m->random, 0, count);
}

static int size_in_run(const Maker *m, Dim dim)
{
    return (int)dim_value(scope_resolve(m->sizes, dim));
}

static int size_of(const Maker *m, const Value *x, int axis)
{
    return size_in_run(m, x->shape.dims[axis]);
}

static Dim input_symbol(Maker *m, const char *name)
{
    Dim symbol = dim_symbol(name);
    scope_bind(m->sizes, symbol, dim_value(sample_size(symbol, NULL)));
    return symbol;
}

/* Powers of two and zero, so that reordering the arithmetic changes little. */
static Value *random_constant(Maker *m, const Shape *shape)
{
    static const double numbers[] = { 1, -1, 0.5, 2, 0, -0.0 };
    Shape fixed = *shape;
    for (int axis = 0; axis < fixed.rank; axis++)
        fixed.dims[axis] = dim_is_static(fixed.dims[axis]) ? fixed.dims[axis] : dim_of(1);
    int64_t count = dim_value(shape_elements(&fixed));
    g_autoptr(Tensor) tensor = tensor_new(OM2_F32, 1, &count, NULL);
    for (int64_t i = 0; i < count; i++)
        tensor_set_float(tensor, i, numbers[pick(m, G_N_ELEMENTS(numbers))]);
    Builder *b = &m->builder;
    return ir_broadcast(b, ir_reshape(b, ir_constant(b, tensor), &fixed), shape);
}

/* Its sizes may have other names, which only guards tie to those of `shape`. */
static Value *input_like(Maker *m, const Shape *shape)
{
    Shape own = *shape;
    for (int axis = 0; axis < own.rank; axis++) {
        int size = size_in_run(m, own.dims[axis]);
        char name[] = { (char)('d' + size - 2), (char)('0' + pick(m, 2)), '\0' };
        if (!dim_is_static(own.dims[axis]))
            own.dims[axis] = size >= 2 && size <= 5 ? input_symbol(m, name) : dim_of(size);
    }
    return graph_add_input(m->builder.graph, "x", OM2_F32, &own);
}

static Value *value_of_shape(Maker *m, const Shape *shape)
{
    for (guint i = m->values->len; i-- > 0;) {
        Value *known = m->values->pdata[i];
        if (shape_equal(&known->shape, shape) && pick(m, 2))
            return known;
    }
    return m->depth > 0 || pick(m, 2) ? random_constant(m, shape) : input_like(m, shape);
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
    int factor = size_of(m, x, axis) % 2 == 0 && pick(m, 3) ? 2 : 1;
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
    int size = size_of(m, x, axis), start = pick(m, MAX(size, 1)),
        step = (int[]){ 1, 1, 2, -1 }[pick(m, 4)];
    if (!dim_is_static(x->shape.dims[axis]) && size > 0 && pick(m, 4)) {
        Dim rest = dim_sub(x->shape.dims[axis], dim_of(start));
        Dim count = pick(m, 2) ? rest : dim_min(rest, dim_of(3));
        return ir_slice(&m->builder, x, axis, dim_of(start), count, 1);
    }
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
    int cut = pick(m, size_of(m, x, axis) + 1);
    Value *parts[] = { ir_slice(b, x, axis, dim_of(0), dim_of(cut), 1),
                       ir_slice(b, x, axis, dim_of(cut), dim_sub(x->shape.dims[axis], dim_of(cut)),
                                1),
                       value_of_shape(m, &x->shape) };
    int skipped = pick(m, 2);
    return ir_concat(b, 3 - skipped, parts + skipped, axis);
}

static Value *step_gather(Maker *m, Value *x, int axis)
{
    int64_t indices[4], size = size_of(m, x, axis);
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
                     pick(m, 2) || size_in_run(m, shape_elements(&x->shape)) == 0 ? FN_ADD : FN_MAX,
                     x, axes);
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
        window.axes[i] = (WindowAxis){ 1 + pick(m, 2), 1, 1, dim_of(size_of(m, x, 2 + i) < 2),
                                       dim_of(size_of(m, x, 2 + i) < 1) };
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

/* An i64 scalar that is `size` in every run, although it depends on `x`. */
static Value *hidden(Builder *b, Value *x, Dim size)
{
    Value *zeros = ir_cast(b, ir_less(b, x, x), OM2_I64);
    Value *zero = ir_reduce(b, FN_ADD, zeros, AXIS_BIT(x->shape.rank) - 1);
    return ir_add(b, ir_reshape(b, zero, &(Shape){ 0 }), ir_dim(b, size));
}

static Value *step_measure(Maker *m, Value *x, int axis)
{
    Builder *b = &m->builder;
    Shape shape = x->shape;
    shape.dims[axis] = ir_measure(b, hidden(b, x, shape.dims[axis]), (Interval){ 0, INT64_MAX });
    if (dim_is_symbol(shape.dims[axis]))
        scope_bind(m->sizes, shape.dims[axis], size_of(m, x, axis));
    return pick(m, 2) ? ir_reshape(b, x, &shape)
                      : ir_slice(b, x, axis, dim_of(0), shape.dims[axis], 1);
}

/* Gives a body its one input. Steps taken with the result go into the body. */
static Maker enter_body(Maker *m, const Shape *shape, GPtrArray *values)
{
    Maker inner = *m;
    inner.builder.graph = ir_new_body(&m->builder, "body");
    inner.values = values;
    inner.depth++;
    graph_add_input(inner.builder.graph, "x", OM2_F32, shape);
    return inner;
}

static Value *flat(Builder *b, Value *x)
{
    return ir_reshape(b, x, &(Shape){ 1, { shape_elements(&x->shape) } });
}

static Value *random_branch(Maker *m, const Value *x, Graph **branch)
{
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    Maker inner = enter_body(m, &x->shape, values);
    *branch = inner.builder.graph;
    Value *y = flat(&inner.builder, take_steps(&inner, graph_input(*branch, 0), 4));
    graph_add_output(*branch, "y", y);
    builder_finish(&inner.builder, &m->builder.error);
    return y;
}

static Value *step_if(Maker *m, Value *x, int axis G_GNUC_UNUSED)
{
    Builder *b = &m->builder;
    g_autoptr(Graph) then_branch = NULL;
    g_autoptr(Graph) else_branch = NULL;
    int sizes[] = { size_of(m, random_branch(m, x, &else_branch), 0), 0 };
    sizes[1] = size_of(m, random_branch(m, x, &then_branch), 0);
    int taken = pick(m, 2);
    Value *in[] = { ir_cast(b, hidden(b, x, dim_of(taken)), OM2_BOOL), x };
    const Node *node = ir_if(b, then_branch, else_branch, 2, in);
    if (node && dim_is_symbol(node->out[0]->shape.dims[0]))
        scope_bind(m->sizes, node->out[0]->shape.dims[0], sizes[taken]);
    return node ? node->out[0] : x;
}

/* Doubles `axis` in each of two turns, and stacks a sum. */
static Value *step_while(Maker *m, Value *x, int axis)
{
    Shape shape = x->shape;
    shape.dims[axis] = ir_fresh_symbol(&m->builder);
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    Maker inner = enter_body(m, &shape, values);
    Builder *b = &inner.builder;
    g_autoptr(Graph) body = b->graph;
    Value *state = graph_input(body, 0);
    Value *turns = graph_add_input(body, "turns", OM2_I64, &(Shape){ 0 });
    Value *one = ir_int_scalar(b, OM2_I64, 1);
    Value *parts[] = { state, step_binary(&inner, state, axis) };
    graph_add_output(body, "more", ir_less(b, turns, one));
    graph_add_output(body, "next", ir_concat(b, 2, parts, axis));
    graph_add_output(body, "turned", ir_add(b, turns, one));
    graph_add_output(body, "sum", ir_reduce(b, FN_ADD, state, AXIS_BIT(axis)));
    builder_finish(b, &m->builder.error);

    b = &m->builder;
    Value *in[] = { ir_int_scalar(b, OM2_BOOL, 1), x, ir_int_scalar(b, OM2_I64, 0) };
    const Node *node = ir_while(b, body, 2, 3, in);
    if (!node)
        return x;
    scope_bind(m->sizes, node->out[0]->shape.dims[axis], 4L * size_of(m, x, axis));
    scope_bind(m->sizes, node->params.symbol, 2);
    return node->out[2 * pick(m, 2)];
}

static Value *take_steps(Maker *m, Value *x, int count)
{
    enum { DYNAMIC_STEPS = 3, MAX_DEPTH = 2 };
    static Value *(*const steps[])(Maker *, Value *, int) = {
        step_transpose, step_transpose, step_reshape, step_reshape,      step_slice,
        step_broadcast, step_pad,       step_concat,  step_gather,       step_reduce,
        step_binary,    step_binary,    step_binary,  step_conv_or_pool, step_conv_or_pool,
        step_matmul,    step_measure,   step_if,      step_while,
    };
    int choices = G_N_ELEMENTS(steps) - (m->is_dynamic && m->depth < MAX_DEPTH ? 0 : DYNAMIC_STEPS);
    for (int i = 0; i < count; i++) {
        g_ptr_array_add(m->values, x);
        if (m->depth == 0 && pick(m, 8) == 0) {
            graph_add_output(m->builder.graph, "y", x);
            x = m->values->pdata[pick(m, (int)m->values->len)];
        }
        int step = pick(m, choices);
        Value *next = steps[step](m, x, pick(m, x->shape.rank));
        if (next->shape.rank > 0 && next->shape.rank < MAX_RANK - 1 &&
            size_in_run(m, shape_elements(&next->shape)) <= MAX_ELEMENTS)
            x = next;
    }
    return x;
}

static Graph *random_graph(guint32 seed, bool is_dynamic)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    g_auto(Scope) sizes = scope_new(NULL);
    Graph *graph = graph_new("random");
    Maker m = {
        { graph, { "node", "Random", 0, 0 }, NULL }, random, values, &sizes, is_dynamic, 0
    };
    Shape shape = { .rank = 3 + pick(&m, 2) };
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = is_dynamic && pick(&m, 2)
                               ? input_symbol(&m, (const char *[]){ "d", "e", "f" }[pick(&m, 3)])
                               : dim_of(1 + pick(&m, 4));
    graph_add_output(graph, "y",
                     take_steps(&m, graph_add_input(graph, "x", OM2_F32, &shape), STEPS));
    g_autoptr(GError) error = NULL;
    if (!builder_finish(&m.builder, &error) || !graph_sort(graph, &error))
        ck_abort_msg("graph %u: %s", seed, error->message);
    return graph;
}

static void assert_results(const Graph *graph, guint32 seed, const GPtrArray *expected,
                           const char *stage)
{
    g_autoptr(GError) error = NULL;
    if (!graph_verify(graph, &error))
        ck_abort_msg("graph %u, %s: %s", seed, stage, error->message);
    g_autoptr(GPtrArray) found = evaluate_on_samples(graph, seed);
    g_autofree char *difference = describe_difference(expected, found, 1e-6);
    if (difference)
        ck_abort_msg("graph %u, %s: %s", seed, stage, difference);
}

static void check_graphs(int batch, bool is_dynamic)
{
    for (guint32 seed = batch * GRAPHS_PER_TEST; seed < (batch + 1U) * GRAPHS_PER_TEST; seed++) {
        g_autoptr(Graph) graph = random_graph(seed, is_dynamic);
        g_autoptr(GPtrArray) expected = evaluate_on_samples(graph, seed);
        /* Each pass comes first for some graphs, so none can rely on another's tidying. */
        for (size_t i = 0; i < pipeline_length; i++) {
            size_t pass = (i + seed) % pipeline_length;
            g_autoptr(GError) error = NULL;
            if (!apply_pass(pipeline[pass].run, graph, &error))
                ck_abort_msg("graph %u, %s: %s", seed, pipeline[pass].name, error->message);
            assert_results(graph, seed, expected, pipeline[pass].name);
        }
        if (is_dynamic) {
            g_autofree char *text = yaml_to_string(graph);
            g_autoptr(Graph) again = parse_or_fail(text);
            assert_results(again, seed, expected, "as YAML");
        }
    }
}

START_TEST(passes_keep_the_results_of_random_graphs)
{
    check_graphs(_i, false);
}
END_TEST

START_TEST(passes_keep_the_results_of_dynamic_graphs)
{
    check_graphs(_i, true);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, passes_keep_the_results_of_random_graphs, 0, 8);
    tcase_add_loop_test(tests, passes_keep_the_results_of_dynamic_graphs, 0, 2);
}
