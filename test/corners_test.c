/* Shapes that the backend takes a way of their own, against the evaluator or a plain sort. */
#include "graph/evaluate.h"
#include "ops/compose.h"
#include "package/target.h"
#include "test/support/compiled.h"
#include "test/support/suite.h"

#include <inttypes.h>
#include <math.h>

static const char *const MACHINES[] = { "znver4", "x86-64-v3" };

typedef struct Trial {
    Builder builder;
    GPtrArray *inputs;
} Trial;

/* Small whole numbers, so that sums are exact in any order and ties are common. */
static Tensor *add_numbers(GPtrArray *inputs, Om2Type type, int rank, const int64_t *sizes)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(inputs->len);
    Tensor *x = tensor_new(type, rank, sizes, NULL);
    for (int64_t i = 0; i < tensor_elements(x); i++)
        tensor_set_int(x, i, g_rand_int_range(random, -50, 50));
    g_ptr_array_add(inputs, x);
    return x;
}

static Value *input(Trial *trial, Om2Type type, int rank, const int64_t *sizes)
{
    Shape shape = tensor_shape(add_numbers(trial->inputs, type, rank, sizes));
    g_autofree char *name = g_strdup_printf("x%u", trial->inputs->len);
    return graph_add_input(trial->builder.graph, name, type, &shape);
}
#define INPUT(type, ...) \
    input(trial, type, G_N_ELEMENTS(((int64_t[]){ __VA_ARGS__ })), (int64_t[]){ __VA_ARGS__ })

static void output(Trial *trial, Value *y)
{
    graph_add_output(trial->builder.graph, "y", y);
}

static void plant(Trial *trial, int64_t position, double number)
{
    tensor_set_float(trial->inputs->pdata[trial->inputs->len - 1], position, number);
}

static Window square_window(int64_t size, int64_t stride, int64_t pad)
{
    WindowAxis axis = { size, stride, 1, dim_of(pad), dim_of(pad) };
    return (Window){ 2, { axis, axis } };
}

static void windows(Trial *trial, Builder *b)
{
    Value *planes = to_channels_last(b, INPUT(OM2_F32, 2, 3, 19, 37));
    plant(trial, 100, NAN);
    Window padded = square_window(3, 2, 1), wide = square_window(7, 1, 3),
           coarse = square_window(4, 4, 0), pairs = square_window(2, 2, 1);
    output(trial, to_channels_first(b, ir_pool(b, FN_MAX, planes, &padded)));
    output(trial, ir_pool(b, FN_ADD, planes, &coarse));
    output(trial, ir_pool(b, FN_MAX, planes, &pairs));
    output(trial, ir_pool(b, FN_MAX, INPUT(OM2_I8, 2, 9, 11, 20), &wide));
    output(trial, ir_pool(b, FN_MAX, to_channels_last(b, INPUT(OM2_I8, 1, 2, 5, 40)), &padded));
    Value *long_lines = to_channels_last(b, INPUT(OM2_F32, 1, 3, 6, 301));
    output(trial, ir_conv(b, long_lines, INPUT(OM2_F32, 3, 3, 1, 3), &padded, 3));
    output(trial, ir_conv(b, long_lines, INPUT(OM2_F32, 3, 3, 3, 2), &padded, 1));
}

/* Enough of them that bands and sweeps end within a plane. */
static void small_planes(Trial *trial, Builder *b)
{
    for (int64_t side = 7; side <= 14; side += 7) {
        Value *planes = to_channels_last(b, INPUT(OM2_F32, 3, 101, side - 1, side));
        plant(trial, 2 * side, NAN);
        for (int64_t stride = 1; stride <= 2; stride++) {
            Window window = square_window(3, stride, 1);
            Function function = stride == side / 7 ? FN_MAX : FN_ADD;
            output(trial, to_channels_first(b, ir_pool(b, function, planes, &window)));
        }
    }
}

static void folds(Trial *trial, Builder *b)
{
    for (int64_t terms = 3; terms < 50; terms = 2 * terms + 1) {
        Value *rows = INPUT(OM2_F32, 37, terms);
        plant(trial, 4 * terms - 1, NAN);
        output(trial, ir_reduce(b, terms % 3 ? FN_MIN : FN_MAX, rows, AXIS_BIT(1)));
    }
    output(trial, ir_reduce(b, FN_ADD, INPUT(OM2_F32, 2, 140000), AXIS_BIT(1)));
    output(trial, ir_reduce(b, FN_MAX, INPUT(OM2_F64, 5, 3, 19), AXIS_BIT(0) | AXIS_BIT(2)));
    output(trial, ir_reduce(b, FN_ADD, INPUT(OM2_F64, 50, 41, 67), AXIS_BIT(0) | AXIS_BIT(2)));
    Value *large = INPUT(OM2_F32, 990, 270);
    output(trial, ir_reduce(b, FN_ADD, large, AXIS_BIT(0)));
    output(trial, ir_sub(b, large, ir_reduce(b, FN_MAX, large, AXIS_BIT(1))));
    Value *few = INPUT(OM2_F32, 2, 5, 21);
    output(trial, ir_matmul(b, INPUT(OM2_F32, 2, 9, 150), INPUT(OM2_F32, 1, 150, 2)));
    output(trial, ir_matmul(b, few, move_axis(b, INPUT(OM2_F32, 2, 45, 21), 1, 2)));
}

/* So many short rows that each lane takes one, and columns too few to fill a vector of f64. */
static void short_folds(Trial *trial, Builder *b)
{
    for (int64_t terms = 2; terms < 16; terms = 2 * terms - 1) {
        Value *rows = INPUT(terms % 3 ? OM2_F64 : OM2_F32, 1030, terms);
        plant(trial, 5 * terms - 1, NAN);
        plant(trial, 7 * terms, NAN);
        plant(trial, 9 * terms, -INFINITY);
        Value *extreme = ir_reduce(b, terms % 2 ? FN_MAX : FN_MIN, rows, AXIS_BIT(1));
        output(trial, ir_sub(b, rows, extreme));
        output(trial, ir_reduce(b, FN_MIN, INPUT(OM2_F64, 7, 40, terms), AXIS_BIT(1)));
    }
    output(trial, ir_reduce(b, FN_ADD, INPUT(OM2_F32, 20, 260, 70), AXIS_BIT(1)));
}

/* Run-time matrices that tiles read where they lie, with whole, ragged and single panels. */
static void unpacked_matrices(Trial *trial, Builder *b)
{
    static const int64_t shapes[][3] = {
        { 1, 70, 301 }, { 2, 3, 9 }, { 13, 40, 256 }, { 30, 9, 77 }
    };
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        const int64_t *size = shapes[i];
        Om2Type type = i % 3 ? OM2_F32 : OM2_F64;
        output(trial, ir_matmul(b, INPUT(type, 3, size[0], size[1]),
                                move_axis(b, INPUT(type, size[1], 3, size[2]), 1, 0)));
    }
    output(trial, ir_matmul(b, INPUT(OM2_F64, 29, 11), INPUT(OM2_F64, 11, 3)));
    Value *x = INPUT(OM2_F32, 90, 150), *turned = move_axis(b, x, 0, 1);
    output(trial, ir_matmul(b, turned, INPUT(OM2_F32, 90, 3)));
    output(trial, ir_matmul(b, INPUT(OM2_F32, 2, 150), turned));
    output(trial, ir_matmul(b, INPUT(OM2_F32, 1, 90), slice_of(b, x, 1, dim_of(7), dim_of(141))));
}

/* Results beyond L2 with ragged ends, in long rows and in short ones. */
static void short_products(Trial *trial, Builder *b)
{
    Value *wide = ir_matmul(b, INPUT(OM2_F32, 53, 2), INPUT(OM2_F32, 2, 20011));
    output(trial, ir_add(b, wide, INPUT(OM2_F32, 20011)));
    output(trial, ir_matmul(b, INPUT(OM2_F32, 13001, 3), INPUT(OM2_F32, 3, 83)));
}

/* Both extremes of a row come from one loop, beside which a sum looks for NaN. */
static void extremes(Trial *trial, Builder *b)
{
    enum { ROW = 150 };
    Value *rows = INPUT(OM2_F32, 9, ROW);
    plant(trial, 3, NAN);
    plant(trial, 2 * ROW - 1, NAN);
    plant(trial, 3 * ROW + 1, INFINITY);
    plant(trial, 3 * ROW + 70, -INFINITY);
    plant(trial, 5 * ROW - 2, INFINITY);
    Value *all = INPUT(OM2_F32, 60, 50, 45);
    const AxisSet axes[] = { AXIS_BIT(1), axis_range(0, 3) };
    for (int i = 0; i < 2; i++) {
        output(trial, ir_reduce(b, FN_MIN, i ? all : rows, axes[i]));
        output(trial, ir_reduce(b, FN_MAX, i ? all : rows, axes[i]));
    }
}

/* The second fold needs results that the first has yet to make. */
static void dependent_extremes(Trial *trial, Builder *b)
{
    Value *x =
        merge_axes(b, ir_transpose(b, INPUT(OM2_F32, 2, 3, 200), &(Perm){ 3, { 2, 1, 0 } }), 1, 3);
    Value *most = ir_reduce(b, FN_MAX, x, AXIS_BIT(0)),
          *least = ir_reduce(b, FN_MIN, x, AXIS_BIT(0));
    output(trial, most);
    output(trial, ir_sub(b, least, reverse_axis(b, most, 1)));
}

/* A scatter waits for the other readers of its operand, which must then leave that as it is. */
static void postponed_scatters(Trial *trial, Builder *b)
{
    for (int i = 0; i < 2; i++) {
        Value *x = ir_mul(b, INPUT(OM2_F32, 3, 32), INPUT(OM2_F32, 3, 32)),
              *updates = ir_mul(b, INPUT(OM2_F32, 3, 32), INPUT(OM2_F32, 3, 32));
        output(trial, ir_scatter(b, FN_ADD, x, ir_ints(b, 3, (int64_t[]){ 2, 0, 1 }), updates));
        output(trial, ir_add(b, i ? updates : INPUT(OM2_F32, 32), x));
    }
}

/* Values that each reader computes again, and operands that their last reader overwrites. */
static void unstored_values(Trial *trial, Builder *b)
{
    Value *centred = ir_sub(b, ir_cast(b, INPUT(OM2_I8, 6, 41), OM2_F32), INPUT(OM2_F32, 41));
    Value *front = slice_of(b, centred, 1, dim_of(0), dim_of(40));
    output(trial, ir_mul(b, front, slice_of(b, centred, 1, dim_of(1), dim_of(40))));
    output(trial, ir_reduce(b, FN_ADD, centred, AXIS_BIT(0)));

    Value *x = INPUT(OM2_F32, 300, 70), *mixer = INPUT(OM2_F32, 300, 300);
    x = ir_mul(b, x, x);
    for (int i = 0; i < 2; i++) {
        x = ir_max(b, x, ir_matmul(b, mixer, clamp(b, x, like(b, x, -1), like(b, x, 1))));
        x = ir_sub(b, x, ir_reduce(b, FN_MIN, x, AXIS_BIT(0)));
    }
    output(trial, x);

    Value *kept = ir_matmul(b, mixer, INPUT(OM2_F32, 300, 70));
    Value *early = ir_sub(b, kept, ir_reduce(b, FN_MIN, kept, AXIS_BIT(0)));
    output(trial, early);
    output(trial, ir_add(b, kept, ir_reduce(b, FN_MAX, early, AXIS_BIT(0))));

    Value *large = INPUT(OM2_F32, 1100, 260),
          *whole = ir_unary(b, FN_FLOOR,
                            ir_div(b, ir_div(b, large, like(b, large, 2)), like(b, large, 4)));
    output(trial, ir_sub(b, whole, ir_reduce(b, FN_ADD, whole, AXIS_BIT(1))));
    whole = ir_unary(b, FN_CEIL, ir_div(b, ir_div(b, large, like(b, large, 8)), like(b, large, 2)));
    output(trial, ir_sub(b, whole, reverse_axis(b, whole, 1)));
}

/* Results that go past the cache, in rows of which only some are aligned. */
static void huge_results(Trial *trial, Builder *b)
{
    Value *x = INPUT(OM2_I64, 2200, 1027);
    output(trial, ir_add(b, x, INPUT(OM2_I64, 1027)));
    output(trial, slice_of(b, x, 1, dim_of(1), dim_of(1026)));
}

static void planes(Trial *trial, Builder *b)
{
    Window padded = square_window(3, 2, 1), point = square_window(1, 1, 0);
    Value *picture = to_channels_last(b, INPUT(OM2_F32, 2, 2, 141, 139));
    Value *y = ir_conv(b, picture, INPUT(OM2_F32, 3, 3, 2, 61), &padded, 1);
    output(trial, to_channels_first(b, ir_add(b, y, INPUT(OM2_F32, 61))));
    y = ir_conv(b, picture, INPUT(OM2_F32, 1, 1, 2, 5), &point, 1);
    output(trial, to_channels_first(b, y));
    y = ir_conv(b, INPUT(OM2_F32, 2, 63, 65, 9), INPUT(OM2_F32, 1, 1, 9, 35), &point, 1);
    output(trial, to_channels_first(b, ir_max(b, y, like(b, y, 0))));
}

static void transpositions(Trial *trial, Builder *b)
{
    output(trial, move_axis(b, INPUT(OM2_I8, 2, 150, 37), 1, 2));
    output(trial, move_axis(b, INPUT(OM2_I16, 75, 19), 0, 1));
    output(trial, move_axis(b, INPUT(OM2_I16, 30, 5, 6), 1, 2));
    output(trial, to_channels_first(b, INPUT(OM2_F32, 2, 50, 61, 3)));
    output(trial, move_axis(b, INPUT(OM2_I8, 2, 45, 37, 2), 1, 2));
    output(trial, move_axis(b, INPUT(OM2_I8, 21, 35, 4), 0, 1));
    for (int64_t bytes = 2; bytes <= 4; bytes += 2) {
        Shape pixels = { 3, { dim_of(21), dim_of(35), dim_of(bytes) } };
        Value *odd = slice_of(b, INPUT(OM2_I8, 3000), 0, dim_of(1), shape_elements(&pixels));
        output(trial, move_axis(b, ir_reshape(b, odd, &pixels), 0, 1));
    }
    output(trial, move_axis(b, INPUT(OM2_I64, 3, 101), 0, 1));
    for (int64_t planes = 2; planes < 8; planes += planes - 1) {
        Value *picture =
            ir_add(b, INPUT(OM2_F32, 2, planes, 3, 4001), INPUT(OM2_F32, planes, 1, 1));
        output(trial, to_channels_last(b, planes == 3 ? ir_cast(b, picture, OM2_I8) : picture));
    }
    output(trial, merge_axes(b, move_axis(b, INPUT(OM2_F32, 3, 20, 41), 1, 2), 0, 2));
}

/* Entry i is i * step / 4, but for a stray that lies far from its neighbours. */
static Value *table(Builder *b, int64_t count, int64_t step, bool has_stray)
{
    g_autoptr(Tensor) entries = tensor_new(OM2_I64, 1, &count, NULL);
    for (int64_t i = 0; i < count; i++)
        tensor_set_int(entries, i, has_stray && i == count - 7 ? 0 : i * step / 4);
    return ir_constant(b, entries);
}

static void lookups(Trial *trial, Builder *b)
{
    static const Om2Type types[] = { OM2_F32, OM2_I8 };
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        Value *x = INPUT(types[i], 5, 101);
        output(trial, ir_gather(b, ir_gather(b, x, table(b, 202, 2, false), 1),
                                table(b, 20, 1, false), 0));
        output(trial, ir_gather(b, x, table(b, 134, 3, true), 1));
        output(trial, ir_gather(b, x, table(b, 58, 7, false), 1));
    }
}

static void (*const FAMILIES[])(Trial *, Builder *) = { windows,
                                                        folds,
                                                        extremes,
                                                        unstored_values,
                                                        huge_results,
                                                        planes,
                                                        transpositions,
                                                        lookups,
                                                        dependent_extremes,
                                                        postponed_scatters,
                                                        unpacked_matrices,
                                                        short_folds,
                                                        short_products,
                                                        small_planes };

static void assert_agrees(void (*family)(Trial *, Builder *), const char *machine)
{
    g_autoptr(Graph) graph = graph_new("corners");
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func((GDestroyNotify)tensor_unref);
    Trial trial = { { .graph = graph }, inputs };
    family(&trial, &trial.builder);
    ck_assert_ptr_null(trial.builder.error);

    g_autoptr(GPtrArray) wanted = evaluate_graph(graph, (const Tensor *const *)inputs->pdata, NULL);
    g_autoptr(GPtrArray) found = run_graph(graph, &(Compilation){ .machine = machine }, inputs);
    for (guint i = 0; i < wanted->len; i++) {
        g_autoptr(Tensor) y = tensor_dense(wanted->pdata[i], NULL);
        for (int64_t j = 0; j < tensor_elements(y); j++) {
            double right = tensor_get_float(y, j), given = tensor_get_float(found->pdata[i], j);
            if (right != given && !(isnan(right) && isnan(given)))
                ck_abort_msg("element %" PRId64 " of output %u is %g, not %g", j, i, given, right);
        }
    }
}

START_TEST(each_agrees_with_the_evaluator)
{
    assert_agrees(FAMILIES[_i / G_N_ELEMENTS(MACHINES)], MACHINES[_i % G_N_ELEMENTS(MACHINES)]);
}
END_TEST

/* Rows that end at each lane, side by side, so that a store that overran would spoil another. */
static void partial_vectors(Trial *trial, Builder *b)
{
    static const Om2Type types[] = { OM2_I8, OM2_I16, OM2_F32 };
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        Value *x = INPUT(types[i], 3, 70);
        for (int64_t width = 9; width < 16; width++) {
            Value *left = ir_slice(b, x, 1, dim_of(1), dim_of(width), 1 + width % 4);
            Value *right = slice_of(b, x, 1, dim_of(0), dim_of(width + 8));
            right = ir_sub(b, right, slice_of(b, x, 1, dim_of(2), dim_of(width + 8)));
            output(trial, ir_concat(b, 2, (Value *[]){ ir_add(b, left, left), right }, 1));
        }
    }
}

START_TEST(partial_vectors_are_right_on_every_target)
{
    assert_agrees(partial_vectors, target_name(_i));
}
END_TEST

enum { LINES = 3, LINE = 2000 };

/* Where a stable sort puts an element, if NaN is the largest number. */
static int64_t rank_of(const float *line, int64_t stride, int64_t index, bool descending)
{
    int64_t rank = 0;
    float own = line[index * stride];
    for (int64_t i = 0; i < LINE; i++) {
        float other = line[i * stride];
        bool is_equal = other == own || (isnan(other) && isnan(own));
        bool is_greater = isnan(other) || other > own;
        rank += is_equal ? i < index : is_greater == descending;
    }
    return rank;
}

/* The evaluator sorts with the same routine, so it cannot be the judge. */
START_TEST(the_first_few_are_those_of_a_stable_sort)
{
    static const int64_t counts[] = { 3, 20, 300 };
    bool descending = _i % 2 == 0;
    Om2Type type = _i < 2 ? OM2_F32 : OM2_F64;
    int axis = descending ? 1 : 0;
    g_autoptr(Graph) graph = graph_new("first");
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func((GDestroyNotify)tensor_unref);
    Trial *trial = &(Trial){ { .graph = graph }, inputs };
    Builder *b = &trial->builder;
    Value *x = axis == 1 ? INPUT(type, LINES, LINE) : INPUT(type, LINE, LINES);
    for (int64_t i = 0; i < LINE; i++)
        plant(trial, i, i % 700 == 9 ? NAN : i % 2 ? (double)i : -0.0 * (double)(i % 4 - 1));
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        output(trial,
               slice_of(b, ir_sort(b, x, axis, descending), axis, dim_of(0), dim_of(counts[i])));

    g_autoptr(GPtrArray) found = run_graph(graph, &(Compilation){ .machine = MACHINES[0] }, inputs);
    float numbers[LINES * LINE];
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        numbers[i] = (float)tensor_get_float(inputs->pdata[0], (int64_t)i);
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        for (int64_t j = 0; j < LINES * counts[i]; j++) {
            const float *line = numbers + (axis == 1 ? j / counts[i] * LINE : j % LINES);
            int64_t rank = rank_of(line, axis == 1 ? 1 : LINES, tensor_get_int(found->pdata[i], j),
                                   descending);
            ck_assert_int_eq(rank, axis == 1 ? j % counts[i] : j / LINES);
        }
    }
}
END_TEST

/* Likewise for scatters. Rising indices let the copying keep just ahead; a negative one ends that.
 */
START_TEST(a_long_scatter_keeps_what_it_does_not_name)
{
    enum { COUNT = 1500, HEIGHT = 4 * COUNT };
    int64_t width = _i % 2 ? 300 : 1, indices[COUNT];
    for (int64_t i = 0; i < COUNT; i++)
        indices[i] = i % 5 == 4 ? i : 3 * i;
    indices[700] = _i < 2 ? 0 : -2;
    g_autoptr(Graph) graph = graph_new("scatter");
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func((GDestroyNotify)tensor_unref);
    Trial *trial = &(Trial){ { .graph = graph }, inputs };
    Builder *b = &trial->builder;
    Value *x = INPUT(OM2_F32, HEIGHT, width), *updates = INPUT(OM2_F32, COUNT, width);
    output(trial, ir_scatter(b, FN_ADD, x, ir_ints(b, COUNT, indices), updates));

    g_autoptr(GPtrArray) found = run_graph(graph, &(Compilation){ .machine = MACHINES[0] }, inputs);
    float *wanted = ((Tensor *)inputs->pdata[0])->data;
    const float *terms = ((const Tensor *)inputs->pdata[1])->data;
    for (int64_t i = 0; i < COUNT * width; i++)
        wanted[(indices[i / width] + HEIGHT) % HEIGHT * width + i % width] += terms[i];
    ck_assert(memcmp(((const Tensor *)found->pdata[0])->data, wanted,
                     HEIGHT * width * sizeof(float)) == 0);
}
END_TEST

static void assert_agrees_at_size(Graph *graph, CompiledGraph *compiled, int rank,
                                  const int64_t *sizes)
{
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func((GDestroyNotify)tensor_unref);
    add_numbers(inputs, OM2_F32, rank, sizes);
    g_autoptr(GPtrArray) wanted = evaluate_graph(graph, (const Tensor *const *)inputs->pdata, NULL);
    g_autoptr(GPtrArray) found = run_compiled(compiled, inputs);
    for (guint k = 0; k < found->len; k++)
        ck_assert_msg(tensor_equal(found->pdata[k], wanted->pdata[k]), "output %u", k);
}

/* The leading size is open, which the cost model takes for a batch. */
START_TEST(open_sizes_keep_the_quick_ways)
{
    static const int64_t heights[] = { 1, 7, 50 };
    g_autoptr(Graph) graph = graph_new("open");
    Builder *b = &(Builder){ .graph = graph };
    Dim height = dim_symbol("height"), twice = dim_add(height, height);
    Value *x = graph_add_input(graph, "x", OM2_F32, &(Shape){ 2, { height, dim_of(600) } });
    Value *halves = ir_div(b, ir_iota(b, twice), ir_scalar(b, OM2_I64, 2));
    Value *turned = move_axis(b, x, 0, 1);
    Value *results[] = { turned, ir_gather(b, x, halves, 0), ir_gather(b, turned, halves, 1),
                         ir_reduce(b, FN_ADD, x, AXIS_BIT(0) | AXIS_BIT(1)),
                         ir_reduce(b, FN_MAX, slice_of(b, x, 1, dim_of(0), dim_of(3)),
                                   AXIS_BIT(1)) };
    for (size_t i = 0; i < G_N_ELEMENTS(results); i++)
        graph_add_output(graph, "y", results[i]);
    ck_assert(graph_sort(graph, NULL));
    g_autoptr(CompiledGraph) compiled = compiled_graph_new(
        graph, &(Compilation){ MACHINES[_i], .expected_kernel = "copy to f32[height,2,600]" });
    for (size_t i = 0; i < G_N_ELEMENTS(heights); i++)
        assert_agrees_at_size(graph, compiled, 2, (int64_t[]){ heights[i], 600 });
}
END_TEST

START_TEST(a_recording_of_open_length_is_multiplied_in_planes)
{
    static const int64_t lengths[] = { 6, 333, 40003 };
    g_autoptr(Graph) graph = graph_new("recording");
    Builder *b = &(Builder){ .graph = graph };
    Value *x = graph_add_input(graph, "x", OM2_F32,
                               &(Shape){ 3, { dim_of(1), dim_of(1), dim_symbol("samples") } });
    g_autoptr(GPtrArray) constants = g_ptr_array_new_with_free_func((GDestroyNotify)tensor_unref);
    Value *filters = ir_constant(b, add_numbers(constants, OM2_F32, 3, (int64_t[]){ 10, 1, 27 }));
    Window window = { 1, { { 10, 5, 1, dim_of(2), dim_of(2) } } };
    graph_add_output(graph, "y",
                     move_axis(b, ir_conv(b, move_axis(b, x, 1, 2), filters, &window, 1), 2, 1));
    ck_assert(graph_sort(graph, NULL));
    g_autoptr(CompiledGraph) compiled = compiled_graph_new(
        graph, &(Compilation){ MACHINES[_i], .expected_kernel = "matmul to f32[1,27," });
    for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++)
        assert_agrees_at_size(graph, compiled, 3, (int64_t[]){ 1, 1, lengths[i] });
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_agrees_with_the_evaluator, 0,
                        G_N_ELEMENTS(FAMILIES) * G_N_ELEMENTS(MACHINES));
    tcase_add_loop_test(tests, partial_vectors_are_right_on_every_target, 0, TARGET_COUNT);
    tcase_add_loop_test(tests, the_first_few_are_those_of_a_stable_sort, 0, 4);
    tcase_add_loop_test(tests, open_sizes_keep_the_quick_ways, 0, G_N_ELEMENTS(MACHINES));
    tcase_add_loop_test(tests, a_recording_of_open_length_is_multiplied_in_planes, 0,
                        G_N_ELEMENTS(MACHINES));
    tcase_add_loop_test(tests, a_long_scatter_keeps_what_it_does_not_name, 0, 4);
}
