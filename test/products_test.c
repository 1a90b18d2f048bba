/* The products that do not simply multiply floats: paired, Winograd's, integer, and those with
 * small weights. Each is compared with the evaluator, on each kind of machine. */
#include "backend/rounding.h"
#include "graph/evaluate.h"
#include "ops/compose.h"
#include "passes/pipeline.h"
#include "test/support/compiled.h"
#include "test/support/suite.h"

#include <math.h>

static const char *const machine_names[] = { "znver4", "x86-64-v3", "x86-64", "aarch64" };

static Builder builder, *const b = &builder;
static GPtrArray *inputs;
static GRand *dice;

static void start(void)
{
    builder = (Builder){ graph_new("products"), { "node", "Test", 0, 0 }, NULL };
    inputs = g_ptr_array_new_with_free_func((GDestroyNotify)tensor_unref);
    dice = g_rand_new_with_seed(1);
}

static void finish(void)
{
    graph_unref(builder.graph);
    g_ptr_array_unref(inputs);
    g_rand_free(dice);
}

#define NOISE(type, low, high, ...) \
    noise(type, low, high, COUNT_OF(int64_t, __VA_ARGS__), (int64_t[]){ __VA_ARGS__ })

static Tensor *noise(Om2Type type, double low, double high, int rank, const int64_t *sizes)
{
    Tensor *tensor = tensor_new(type, rank, sizes, NULL);
    for (int64_t i = 0; i < tensor_elements(tensor); i++)
        tensor_set_float(tensor, i, g_rand_double_range(dice, low, high));
    return tensor;
}

/* These two take over the tensor. */
static Value *input(Tensor *tensor)
{
    Shape shape = tensor_shape(tensor);
    g_ptr_array_add(inputs, tensor);
    return graph_add_input(b->graph, "x", tensor->type, &shape);
}

static Value *constant(Tensor *tensor)
{
    Value *value = ir_constant(b, tensor);
    tensor_unref(tensor);
    return value;
}

static Value *convolve(Value *x, Value *weights, int stride, int groups)
{
    int64_t size = dim_value(weights->shape.dims[0]);
    WindowAxis axis = { size, stride, 1, dim_of(size / 2), dim_of(size / 2) };
    return ir_conv(b, x, weights, &(Window){ 2, { axis, axis } }, groups);
}

/* The largest relative error of any row. Infinities and NaNs must be just where expected. */
static double row_error(const Tensor *expected, const Tensor *actual)
{
    int64_t columns = expected->sizes[expected->rank - 1];
    double worst = 0;
    for (int64_t first = 0; first < tensor_elements(expected); first += columns) {
        double size = 0, error = 0;
        for (int64_t i = first; i < first + columns; i++) {
            double want = tensor_get_float(expected, i), got = tensor_get_float(actual, i);
            if (isnan(want) ? !isnan(got) : isinf(want) ? got != want : !isfinite(got))
                ck_abort_msg("element %ld is %g, not %g", i, got, want);
            size += isfinite(want) ? want * want : 0;
            error += isfinite(want) ? (got - want) * (got - want) : 0;
        }
        worst = fmax(worst, error == 0 ? 0 : sqrt(error / size));
    }
    return worst;
}

/* `method` must be named in the description of some kernel. */
static double worst_error(Compilation compilation, const char *method)
{
    g_autoptr(GError) error = NULL;
    ck_assert_msg(!b->error, "%s", b->error ? b->error->message : "");
    ck_assert(graph_sort(b->graph, NULL));
    g_autoptr(GPtrArray) expected =
        evaluate_graph(b->graph, (const Tensor *const *)inputs->pdata, &error);
    g_autoptr(Graph) graph = run_passes(b->graph, NULL, NULL, &error);
    ck_assert_msg(!error, "%s", error ? error->message : "");
    compilation.expected_kernel = method;
    g_autoptr(GPtrArray) actual = run_graph(graph, &compilation, inputs);
    double worst = 0;
    for (guint i = 0; i < expected->len; i++)
        worst = fmax(worst, row_error(expected->pdata[i], actual->pdata[i]));
    return worst;
}

START_TEST(pairing_copes_with_any_scale)
{
    enum { ROWS = 50, TERMS = 200, COLUMNS = 300 };
    Tensor *x = NOISE(OM2_F32, 0, 1, ROWS, TERMS), *w = NOISE(OM2_F32, -1, 1, TERMS, COLUMNS);
    float(*rows)[TERMS] = x->data, (*weights)[COLUMNS] = w->data;
    for (int k = 0; k < TERMS; k++) {
        float unit = powf(10, (float)(k % 7 - 3));
        for (int row = 0; row < ROWS; row++)
            rows[row][k] *= row == 7 ? 0 : unit * powf(10, (float)(row - 25));
        for (int column = 0; column < COLUMNS; column++)
            weights[k][column] *= k == 9 ? 0 : powf(10, (float)(column % 3)) / unit;
    }
    rows[20][9] = 1e30F;
    rows[21][3] *= 1e6F;
    rows[22][0] = INFINITY;
    rows[23][4] = NAN;
    rows[24][5] = -INFINITY;
    graph_add_output(b->graph, "y", ir_matmul(b, input(x), constant(w)));
    ck_assert_double_le(worst_error((Compilation){ .machine = "znver4" }, "paired matmul"), 5e-6);
}
END_TEST

/* Only the columns that the large terms do not reach are kept, so their errors cannot hide. */
START_TEST(pairing_keeps_large_terms_from_columns_that_ignore_them)
{
    enum { ROWS = 50, TERMS = 200, COLUMNS = 300, KEPT = 100 };
    static const struct {
        int terms;
        float input, weight;
    } large[] = { { 1, 1.7e9F, 1 }, { TERMS / 20, 1e6F, 1 }, { 1, 1, 1e12F } };
    Tensor *x = NOISE(OM2_F32, -1, 1, ROWS, TERMS), *w = NOISE(OM2_F32, -1, 1, TERMS, COLUMNS);
    float(*rows)[TERMS] = x->data, (*weights)[COLUMNS] = w->data;
    for (int k = 0; k < large[_i].terms; k++) {
        for (int row = 0; row < ROWS; row++)
            rows[row][k] *= large[_i].input;
        for (int column = 0; column < COLUMNS; column++)
            weights[k][column] *= column < KEPT ? 0 : large[_i].weight;
    }
    Tensor *mask = NOISE(OM2_F32, 0, 0, 1, COLUMNS);
    for (int column = 0; column < KEPT; column++)
        tensor_set_float(mask, column, 1);
    graph_add_output(b->graph, "y", ir_mul(b, ir_matmul(b, input(x), constant(w)), input(mask)));
    ck_assert_double_le(worst_error((Compilation){ .machine = "znver4" }, "paired matmul"), 5e-6);
}
END_TEST

/* One column ignores the large terms, which come in every size. It is judged size by size. */
START_TEST(pairing_has_no_scale_at_which_a_column_loses_its_digits)
{
    enum { SIZES = 24, ROWS_EACH = 64, TERMS = 200, COLUMNS = 160 };
    Tensor *x = NOISE(OM2_F32, -1, 1, (int64_t)SIZES * ROWS_EACH, TERMS),
           *w = NOISE(OM2_F32, -1, 1, TERMS, COLUMNS);
    float(*rows)[TERMS] = x->data, (*weights)[COLUMNS] = w->data;
    static const int large_terms[] = { 1, 2, 3, TERMS / 10 };
    for (int k = 0; k < large_terms[_i]; k++) {
        for (int row = 0; row < SIZES * ROWS_EACH; row++)
            rows[row][k] = ldexpf(rows[row][k], row / ROWS_EACH);
        weights[k][0] = 0;
    }
    Value *column = ir_slice(b, ir_matmul(b, input(x), constant(w)), 1, dim_of(0), dim_of(1), 1);
    graph_add_output(b->graph, "y", ir_reshape(b, column, SHAPE(dim_of(SIZES), dim_of(ROWS_EACH))));
    ck_assert_double_le(worst_error((Compilation){ .machine = "znver4" }, "paired matmul"), 2e-4);
}
END_TEST

START_TEST(weights_with_negligible_blocks_are_not_balanced)
{
    enum { SIDE = 64 };
    for (int scales_whole_rows = 0; scales_whole_rows < 2; scales_whole_rows++) {
        Tensor *w = NOISE(OM2_F32, -1, 1, SIDE, SIDE);
        for (int i = 0; i < SIDE * SIDE / 2; i++)
            ((float *)w->data)[i] *= scales_whole_rows || i % 2 ? 1e-7F : 1;
        ck_assert_int_eq(can_be_balanced(constant(w)), scales_whole_rows);
    }
}
END_TEST

START_TEST(matrices_that_count_stay_exact)
{
    Value *x = ir_cast(b, input(NOISE(OM2_I32, 0, 100, 50, 200)), OM2_F32);
    Tensor *ones = NOISE(OM2_F32, 0, 1, 200, 300);
    for (int64_t i = 0; i < tensor_elements(ones); i++)
        tensor_set_float(ones, i, round(tensor_get_float(ones, i)));
    graph_add_output(b->graph, "y", ir_matmul(b, x, constant(ones)));
    ck_assert_double_eq(worst_error((Compilation){ .machine = "znver4" }, "matmul"), 0);
}
END_TEST

START_TEST(attention_keeps_an_infinite_value_in_its_column)
{
    Tensor *values = NOISE(OM2_F32, -1, 1, 2, 250, 70);
    tensor_set_float(values, 1000, INFINITY);
    Value *queries = input(NOISE(OM2_F32, -1, 1, 2, 250, 96));
    Value *scores = ir_matmul(b, queries, input(NOISE(OM2_F32, -1, 1, 2, 96, 250)));
    graph_add_output(b->graph, "y", ir_matmul(b, softmax(b, scores, AXIS_BIT(2)), input(values)));
    ck_assert_double_le(worst_error((Compilation){ .machine = "znver4" }, "panels of"), 2e-5);
}
END_TEST

START_TEST(winograd_spreads_nothing_huge)
{
    Tensor *image = NOISE(OM2_F32, -1, 1, 1, 19, 22, 128);
    tensor_set_float(image, 5000, INFINITY);
    tensor_set_float(image, 20000, -1e30);
    tensor_set_float(image, 30000, 1e7);
    tensor_set_float(image, 40000, NAN);
    graph_add_output(b->graph, "y",
                     convolve(input(image), constant(NOISE(OM2_F32, -1, 1, 3, 3, 128, 130)), 1, 1));
    ck_assert_double_le(
        worst_error((Compilation){ .machine = machine_names[_i] }, _i ? "F(4,3)" : "paired F(4,3)"),
        2e-5);
}
END_TEST

/* Each result is `terms` times 0.7, from which one running sum would drift. */
static void check_long_sums(const char *machine, int64_t terms)
{
    ck_assert(graph_sort(b->graph, NULL));
    g_autoptr(GPtrArray) sums = run_graph(b->graph, &(Compilation){ .machine = machine }, inputs);
    ck_assert_int_gt(tensor_elements(sums->pdata[0]), 0);
    for (int64_t i = 0; i < tensor_elements(sums->pdata[0]); i++)
        ck_assert_double_eq_tol(tensor_get_float(sums->pdata[0], i) / (double)terms, 0.7, 2e-5);
}

/* Down columns, along rows of a fixed or an open length, and over many short rows. */
START_TEST(long_sums_keep_their_digits)
{
    enum { TERMS = 1000003 };
    static const struct {
        int64_t size[3];
        bool is_open;
    } cases[] = { { { TERMS / 3, 5, 1 }, false },
                  { { 1, 2, TERMS }, false },
                  { { 1, 2, TERMS }, true },
                  { { TERMS / 20, 2, 21 }, false } };
    const int64_t *size = cases[_i % 4].size;
    g_ptr_array_add(inputs, NOISE(OM2_F32, 0.7, 0.7, size[0], size[1], size[2]));
    Dim length = cases[_i % 4].is_open ? dim_symbol("length") : dim_of(size[2]);
    Shape shape = { 3, { dim_of(size[0]), dim_of(size[1]), length } };
    Value *x = graph_add_input(b->graph, "x", OM2_F32, &shape);
    graph_add_output(b->graph, "y", ir_reduce(b, FN_ADD, x, AXIS_BIT(0) | AXIS_BIT(2)));
    check_long_sums(_i < 4 ? "x86-64" : "znver4", size[0] * size[2]);
}
END_TEST

/* With one row or several, and fixed or open numbers of terms and rows. */
START_TEST(long_products_keep_their_digits)
{
    enum { TERMS = 300007, COLUMNS = 8 };
    int64_t rows = _i % 2 ? 5 : 1;
    Dim terms = _i >= 2 ? dim_symbol("terms") : dim_of(TERMS);
    Dim declared_rows = _i >= 4 ? dim_symbol("rows") : dim_of(rows);
    g_ptr_array_add(inputs, NOISE(OM2_F32, 1, 1, TERMS, rows));
    g_ptr_array_add(inputs, NOISE(OM2_F32, 0.7, 0.7, TERMS, COLUMNS));
    Value *x = graph_add_input(b->graph, "x", OM2_F32, &(Shape){ 2, { terms, declared_rows } });
    Value *y = graph_add_input(b->graph, "y", OM2_F32, &(Shape){ 2, { terms, dim_of(COLUMNS) } });
    graph_add_output(b->graph, "z", ir_matmul(b, move_axis(b, x, 0, 1), y));
    check_long_sums("x86-64", TERMS);
}
END_TEST

/* The terms come in one long run, in many short ones, in one of some thousands, or in narrow
 * groups. */
START_TEST(long_convolutions_keep_their_digits)
{
    static const int64_t cases[][3] = {
        { 1, 300007, 1 }, { 101, 30, 1 }, { 1, 20000, 1 }, { 101, 2, 8 }
    };
    int64_t side = cases[_i % 4][0], channels = cases[_i % 4][1], groups = cases[_i % 4][2];
    WindowAxis axis = { side, 1, 1, dim_of(0), dim_of(0) };
    Value *x = input(NOISE(OM2_F32, 1, 1, 1, side + 2, side + 3, channels * groups));
    Value *w = constant(NOISE(OM2_F32, 0.7, 0.7, side, side, channels, 16));
    graph_add_output(b->graph, "y", ir_conv(b, x, w, &(Window){ 2, { axis, axis } }, groups));
    check_long_sums(machine_names[1 + _i / 4], side * side * channels);
}
END_TEST

START_TEST(small_planes_are_pooled_in_one_kernel)
{
    WindowAxis axis = { 3, 2, 1, dim_of(1), dim_of(1) };
    Value *x = to_channels_last(b, input(NOISE(OM2_F32, -1, 1, 2, 300, 13, 7)));
    x = ir_pool(b, _i ? FN_ADD : FN_MAX, x, &(Window){ 2, { axis, axis } });
    graph_add_output(b->graph, "y", to_channels_first(b, x));
    ck_assert_double_le(
        worst_error((Compilation){ .machine = "znver4" }, "lines unrolled; pool to"), 1e-6);
}
END_TEST

START_TEST(large_maps_pass_by_lines)
{
    Value *x = input(NOISE(OM2_F32, -1, 1, 2, 61, 70, 8));
    x = convolve(x, constant(NOISE(OM2_F32, -1, 1, 1, 1, 8, 72)), 1, 1);
    x = convolve(x, constant(NOISE(OM2_F32, -1, 1, 3, 3, 1, 72)), 1 + _i, 72);
    graph_add_output(b->graph, "y",
                     convolve(x, constant(NOISE(OM2_F32, -1, 1, 1, 1, 72, 24)), 1, 1));
    ck_assert_double_le(worst_error((Compilation){ .machine = machine_names[_i] }, "by lines"),
                        1e-5);
}
END_TEST

static Value *centred(Value *bytes, Value *zero, Om2Type type)
{
    return ir_sub(b, ir_cast(b, bytes, type), ir_cast(b, zero, type));
}

/* The casts saturate, so many bytes are at the ends of their range. */
#define BYTES_OF(type, ...) NOISE(type, -300, 400, __VA_ARGS__)

START_TEST(integer_products_are_exact)
{
    for (int mix = 0; mix < 4; mix++) {
        Om2Type left = mix % 2 ? OM2_I8 : OM2_U8, right = mix / 2 ? OM2_U8 : OM2_I8;
        Value *zero = input(NOISE(left, 1, 100, 1));
        Value *x = centred(input(BYTES_OF(left, 13, 301)), zero, OM2_I32);
        Value *w =
            centred(constant(BYTES_OF(right, 301, 37)), constant(NOISE(right, 0, 99, 37)), OM2_I32);
        graph_add_output(b->graph, "y", ir_matmul(b, x, w));

        static const int channels[] = { 3, 20, 24, 10 }, groups[] = { 1, 1, 2, 10 };
        x = centred(input(BYTES_OF(left, 1, 9, 18, channels[mix])), zero, OM2_I32);
        w = ir_cast(b, constant(BYTES_OF(right, 3, 3, channels[mix] / groups[mix], 20)), OM2_I32);
        graph_add_output(b->graph, "y", convolve(x, w, 1 + mix % 2, groups[mix]));
    }
    const char *machine =
        _i < (int)G_N_ELEMENTS(machine_names) ? machine_names[_i] : "aarch64-dotprod";
    ck_assert_double_eq(worst_error((Compilation){ .machine = machine }, "i32[13,37], 30"), 0);
}
END_TEST

START_TEST(dequantised_operands_are_multiplied_as_integers)
{
    Value *x = centred(input(BYTES_OF(OM2_U8, 1, 9, 9, 32)), ir_scalar(b, OM2_U8, 100), OM2_F32);
    x = ir_mul(b, x, ir_scalar(b, OM2_F32, 0.1));
    Value *w = ir_mul(b, ir_cast(b, constant(BYTES_OF(OM2_I8, 40, 32, 3, 3)), OM2_F32),
                      constant(NOISE(OM2_F32, 0.01, 0.02, 40, 1, 1, 1)));
    WindowAxis axis = { 2, 1, 1, dim_of(1), dim_of(0) };
    x = ir_pool(b, FN_MAX, x, &(Window){ 2, { axis, axis } });
    graph_add_output(b->graph, "y", convolve(x, ir_transpose(b, w, PERM(2, 3, 1, 0)), 1, 1));
    ck_assert_double_le(
        worst_error((Compilation){ .machine = machine_names[_i] }, _i ? "to i16" : "pool to u8"),
        1e-6);
}
END_TEST

START_TEST(bytes_pass_from_one_product_to_the_next)
{
    Value *x = input(BYTES_OF(OM2_U8, 20, 64)), *step = ir_scalar(b, OM2_F32, 8);
    for (int layer = 0; layer < 2; layer++) {
        Value *w = ir_cast(b, constant(NOISE(OM2_I8, -9, 9, 64, 64 + layer)), OM2_F32);
        w = ir_mul(b, w, ir_scalar(b, OM2_F32, 0.125));
        x = ir_matmul(b, ir_mul(b, ir_cast(b, x, OM2_F32), step), w);
        x = ir_cast(b, ir_unary(b, FN_ROUND, ir_div(b, x, step)), OM2_U8);
    }
    graph_add_output(b->graph, "y", x);
    ck_assert_double_eq(worst_error((Compilation){ .machine = "x86-64" },
                                    "matmul + cast + mul + round + cast to u8[20,65]"),
                        0);
}
END_TEST

/* Rounding evenly spread weights to n bits leaves an error of 2^-n, and to f16 one of 2^-12.5. */
START_TEST(small_weights_lose_only_their_rounding)
{
    static const double errors[] = {
        [WEIGHTS_F16] = 1.8e-4, [WEIGHTS_I8] = 0x1p-8, [WEIGHTS_I4] = 0x1p-4
    };
    WeightFormat format = WEIGHTS_F16 + _i % 3;
    for (int rows = 1; rows < 20; rows += 10) {
        Value *x = input(NOISE(OM2_F32, -1, 1, rows, 192));
        graph_add_output(b->graph, "y", ir_matmul(b, x, constant(NOISE(OM2_F32, -1, 1, 192, 250))));
    }
    double error =
        worst_error((Compilation){ machine_names[_i / 3], .weight_format = format }, "matmul");
    ck_assert_double_eq_tol(error, errors[format], errors[format] / 3);
}
END_TEST

START_TEST(weights_beyond_f16_are_kept)
{
    Value *x = input(NOISE(OM2_F32, -1, 1, 3, 64));
    graph_add_output(b->graph, "y", ir_matmul(b, x, constant(NOISE(OM2_F32, -1e5, 1e5, 64, 50))));
    ck_assert_double_le(
        worst_error((Compilation){ "x86-64", .weight_format = WEIGHTS_F16 }, "matmul"), 1e-6);
}
END_TEST

void add_tests(TCase *tests)
{
    int count = G_N_ELEMENTS(machine_names);
    tcase_add_checked_fixture(tests, start, finish);
    tcase_add_test(tests, pairing_copes_with_any_scale);
    tcase_add_loop_test(tests, pairing_keeps_large_terms_from_columns_that_ignore_them, 0, 3);
    tcase_add_loop_test(tests, pairing_has_no_scale_at_which_a_column_loses_its_digits, 0, 4);
    tcase_add_loop_test(tests, long_sums_keep_their_digits, 0, 8);
    tcase_add_loop_test(tests, long_products_keep_their_digits, 0, 6);
    tcase_add_loop_test(tests, long_convolutions_keep_their_digits, 0, 8);
    tcase_add_test(tests, weights_with_negligible_blocks_are_not_balanced);
    tcase_add_test(tests, matrices_that_count_stay_exact);
    tcase_add_test(tests, attention_keeps_an_infinite_value_in_its_column);
    tcase_add_loop_test(tests, winograd_spreads_nothing_huge, 0, 2);
    tcase_add_loop_test(tests, small_planes_are_pooled_in_one_kernel, 0, 2);
    tcase_add_loop_test(tests, large_maps_pass_by_lines, 0, 2);
    tcase_add_loop_test(tests, integer_products_are_exact, 0, count + 1);
    tcase_add_loop_test(tests, dequantised_operands_are_multiplied_as_integers, 0, 2);
    tcase_add_loop_test(tests, small_weights_lose_only_their_rounding, 0, 3 * count);
    tcase_add_test(tests, bytes_pass_from_one_product_to_the_next);
    tcase_add_test(tests, weights_beyond_f16_are_kept);
}
