/* The evaluator against values worked out by hand. */
#include "graph/evaluate.h"
#include "test/support/suite.h"
#include "test/support/tensors.h"

static Builder builder;
static Builder *const b = &builder;

static void set_up(void)
{
    builder = (Builder){ .graph = graph_new("test"), .origin = { "here", "Test", 0, 0 } };
}

static void tear_down(void)
{
    ck_assert_msg(!b->error, "%s", b->error ? b->error->message : "");
    graph_unref(b->graph);
}

static Value *floats(const char *dims, const char *elements)
{
    return constant_from(b, OM2_F32, dims, elements);
}

static Value *indices(const char *dims, const char *elements)
{
    return constant_from(b, OM2_I64, dims, elements);
}

static Value *reshaped(Value *x, const char *dims)
{
    Shape shape = shape_from(dims);
    return ir_reshape(b, x, &shape);
}

/* 0, 1, 2, ... */
static Value *counting(const char *dims)
{
    Shape shape = shape_from(dims);
    return ir_cast(b, reshaped(ir_iota(b, shape_elements(&shape)), dims), OM2_F32);
}

static void assert_fault(const Value *value, const char *message)
{
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(evaluate_constant(value, &error));
    ck_assert_msg(g_str_has_prefix(error->message, message), "%s", error->message);
}

static void assert_dims(const Value *value, const char *expected)
{
    Shape elements;
    g_autofree char *found =
        evaluate_dims(value, &elements) ? shape_to_string(&elements) : g_strdup("unknown");
    ck_assert_str_eq(found, expected);
}

START_TEST(elementwise_broadcasts_both_ways)
{
    Value *column = floats("2,1", "10 20"), *row = floats("3", "1 2 30");
    assert_constant(ir_sub(b, column, row), "f32[2,3] 9 8 -20 19 18 -10");
    assert_constant(ir_where(b, ir_less(b, column, row), column, ir_scalar(b, OM2_F32, -1)),
                    "f32[2,3] -1 -1 10 -1 -1 20");
    assert_constant(ir_cast(b, floats("3", "-1.5 nan 1e9"), OM2_I8), "i8[3] -1 0 127");
}
END_TEST

START_TEST(views_renumber_elements)
{
    Value *x = counting("2,3"), *transposed = ir_transpose(b, x, &(Perm){ 2, { 1, 0 } });
    assert_constant(transposed, "f32[3,2] 0 3 1 4 2 5");
    assert_constant(reshaped(transposed, "2,3"), "f32[2,3] 0 3 1 4 2 5");
    assert_constant(ir_slice(b, x, 1, dim_of(2), dim_of(2), -2), "f32[2,2] 2 0 5 3");
    assert_constant(ir_slice(b, x, 0, dim_of(2), dim_of(0), 1), "f32[0,3]");
    Shape wide = shape_from("2,2,2");
    assert_constant(reshaped(ir_broadcast(b, floats("2,1", "7 8"), &wide), "4,2"),
                    "f32[4,2] 7 7 8 8 7 7 8 8");
}
END_TEST

START_TEST(views_and_broadcasts_take_no_memory)
{
    Value *x = floats("2,3", "1 2 3 4 5 6");
    Value *view = reshaped(ir_transpose(b, x, &(Perm){ 2, { 1, 0 } }), "3,1,2");
    g_autoptr(Tensor) shared = evaluate_constant(view, NULL);
    ck_assert_ptr_eq(shared->data, x->node->params.tensor->data);

    Shape huge = shape_from("1000000,1000000,2,3");
    Value *doubled = ir_mul(b, ir_broadcast(b, x, &huge), ir_scalar(b, OM2_F32, 2));
    g_autoptr(Tensor) repeated = evaluate_constant(reshaped(doubled, "1000000000000,6"), NULL);
    ck_assert_uint_eq(g_bytes_get_size(repeated->storage), 6 * sizeof(float));
    ck_assert(tensor_get_float(repeated, tensor_elements(repeated) - 1) == 12);
}
END_TEST

START_TEST(a_blocked_transpose_has_ragged_edges)
{
    Value *moved = ir_transpose(b, counting("67,5,35"), &(Perm){ 3, { 2, 1, 0 } });
    g_autoptr(Tensor) view = evaluate_constant(moved, NULL);
    g_autoptr(Tensor) dense = tensor_dense(view, NULL);
    for (int i = 0; i < 35 * 5 * 67; i++) {
        int source = i % 67 * 5 * 35 + i / 67 % 5 * 35 + i / (67 * 5);
        if (((float *)dense->data)[i] != (float)source)
            ck_abort_msg("element %d is wrong", i);
    }
}
END_TEST

START_TEST(pad_concat_and_gather_place_elements)
{
    Value *x = counting("2,3");
    assert_constant(ir_pad(b, x, ir_scalar(b, OM2_F32, 9), 1, dim_of(1), dim_of(2)),
                    "f32[2,6] 9 0 1 2 9 9 9 3 4 5 9 9");
    Value *parts[] = { floats("2,1", "7 8"), floats("2,0", ""), x };
    assert_constant(ir_concat(b, 3, parts, 1), "f32[2,4] 7 0 1 2 8 3 4 5");
    assert_constant(ir_gather(b, x, indices("2,2", "2 0 -2 2"), 1), "f32[2,2,2] 2 0 1 2 5 3 4 5");
    assert_constant(ir_gather(b, x, indices("", "-1"), 0), "f32[3] 3 4 5");
}
END_TEST

START_TEST(scatter_applies_updates_in_order)
{
    Value *x = counting("3,2"), *rows = indices("3", "2 0 -1"),
          *updates = floats("3,2", "10 20 30 40 50 60");
    assert_constant(ir_scatter(b, FN_COPY, x, rows, updates), "f32[3,2] 30 40 2 3 50 60");
    assert_constant(ir_scatter(b, FN_ADD, x, rows, updates), "f32[3,2] 30 41 2 3 64 85");
}
END_TEST

START_TEST(faults_name_the_node)
{
    Value *x = counting("3,1");
    const char *bad_index = "node \"here\" (Test): an index is out of range";
    assert_fault(ir_gather(b, x, indices("2", "0 3"), 0), bad_index);
    assert_fault(ir_scatter(b, FN_COPY, x, indices("1", "-4"), floats("1,1", "0")), bad_index);
    assert_fault(ir_div(b, indices("2", "1 2"), indices("2", "1 0")),
                 "node \"here\" (Test): integer division by zero");
}
END_TEST

START_TEST(reductions_fold_their_axes)
{
    Value *x = counting("2,2,3");
    assert_constant(ir_reduce(b, FN_ADD, x, AXIS_BIT(0) | AXIS_BIT(2)), "f32[1,2,1] 24 42");
    assert_constant(ir_reduce(b, FN_MIN, x, AXIS_BIT(1)), "f32[2,1,3] 0 1 2 6 7 8");
    assert_constant(ir_reduce(b, FN_MAX, floats("3", "1 nan 2"), 1), "f32[1] nan");
    assert_constant(ir_reduce(b, FN_MAX, constant_from(b, OM2_I8, "0", ""), 1), "i8[1] -128");
    assert_constant(ir_reduce(b, FN_ADD, constant_from(b, OM2_I8, "3", "100 100 -1"), 1),
                    "i8[1] -57");
    assert_constant(ir_reduce(b, FN_ADD, floats("3", "1e8 1 -1e8"), 1), "f32[1] 1");
    assert_constant(ir_scan(b, FN_ADD, x, 1), "f32[2,2,3] 0 1 2 3 5 7 6 7 8 15 17 19");
}
END_TEST

START_TEST(sorting_is_stable_and_puts_nan_highest)
{
    Value *x = floats("7", "2 nan 1 2 -inf nan 1");
    assert_constant(ir_sort(b, x, 0, false), "i64[7] 4 2 6 0 3 1 5");
    assert_constant(ir_sort(b, x, 0, true), "i64[7] 1 5 0 3 2 6 4");
    assert_constant(ir_sort(b, indices("3,2", "5 1 4 3 6 2"), 0, false), "i64[3,2] 1 0 0 2 2 1");
}
END_TEST

START_TEST(pools_skip_padding)
{
    Value *x = floats("1,5,1", "-1 -2 -3 -4 -5");
    Window strided = { 1, { { 3, 2, 1, dim_of(1), dim_of(1) } } };
    assert_constant(ir_pool(b, FN_MAX, x, &strided), "f32[1,3,1] -1 -2 -4");
    Window dilated = { 1, { { 2, 1, 3, dim_of(0), dim_of(1) } } };
    assert_constant(ir_pool(b, FN_ADD, x, &dilated), "f32[1,3,1] -5 -7 -3");
}
END_TEST

START_TEST(matmul_broadcasts_its_batch)
{
    assert_constant(ir_matmul(b, counting("2,1,2"), counting("2,5")),
                    "f32[2,1,5] 5 6 7 8 9 15 20 25 30 35");
    assert_constant(ir_matmul(b, counting("1,2"), counting("2,2,1")), "f32[2,1,1] 1 3");
    assert_constant(ir_matmul(b, floats("1,0", ""), floats("0,2", "")), "f32[1,2] 0 0");
    assert_constant(ir_matmul(b, indices("1,2", "-3 4"), indices("2,1", "5 2")), "i64[1,1] -7");
}
END_TEST

START_TEST(conv_follows_its_window_and_groups)
{
    Window window = { 2, { { 2, 1, 1, dim_of(1), dim_of(0) }, { 2, 1, 2, dim_of(0), dim_of(0) } } };
    assert_constant(ir_conv(b, counting("1,2,3,1"), floats("2,2,1,1", "1 10 100 1000"), &window, 1),
                    "f32[1,2,1,1] 2000 5320");
    Window point = { 1, { { 1, 1, 1, dim_of(0), dim_of(0) } } };
    assert_constant(ir_conv(b, floats("1,1,4", "1 10 100 1000"), counting("1,2,4"), &point, 2),
                    "f32[1,1,4] 40 51 6200 7300");
}
END_TEST

START_TEST(a_recurrence_gives_the_history_of_each_state)
{
    g_autoptr(Graph) body = graph_new("body");
    Builder inner = { .graph = body };
    Value *in[4];
    for (int i = 0; i < 4; i++)
        in[i] = graph_add_input(body, "in", OM2_F32, &(Shape){ 0 });
    graph_add_output(body, "sum", ir_add(&inner, ir_mul(&inner, in[0], in[3]), in[2]));
    graph_add_output(body, "previous", in[0]);

    Value *operands[] = { floats("", "1"), floats("", "9"), floats("3", "2 3 4"),
                          floats("", "10") };
    Node *node = ir_recurrence(b, body, 2, 1, 4, operands);
    assert_constant(node->out[0], "f32[4] 1 12 123 1234");
    assert_constant(node->out[1], "f32[4] 9 1 12 123");
}
END_TEST

START_TEST(long_chains_and_shared_operands_stay_linear)
{
    Value *x = counting("300"), *one = ir_scalar(b, OM2_F32, 1);
    for (int i = 0; i < 50000; i++)
        x = ir_add(b, ir_max(b, x, x), one);
    assert_constant(ir_slice(b, x, 0, dim_of(299), dim_of(1), 1), "f32[1] 50299");
    graph_add_output(b->graph, "y", x);
    ck_assert(graph_sort(b->graph, NULL));
}
END_TEST

START_TEST(arithmetic_on_shapes_is_seen_through)
{
    Shape shape = shape_from("n,6,m");
    Value *dims = ir_dims(b, &shape), *two = indices("", "2");
    Value *parts[] = { ir_gather(b, dims, indices("2", "-1 0"), 0), ir_reduce(b, FN_MUL, dims, 1) };
    assert_dims(ir_concat(b, 2, parts, 0), "[m,n,6*(m*n)]");
    assert_dims(ir_div(b, ir_mul(b, dims, indices("", "4")), two), "[2*n,12,2*m]");
    assert_dims(ir_where(b, ir_equal(b, dims, indices("", "-1")), two, dims), "[n,6,m]");
    assert_dims(ir_cast(b, dims, OM2_I32), "[n,6,m]");

    assert_dims(ir_equal(b, dims, two), "unknown");
    assert_dims(ir_cast(b, dims, OM2_U8), "unknown");
    assert_dims(ir_div(b, ir_sub(b, dims, two), two),
                "[-(max(-n + 2, 0)/2) + max(n - 2, 0)/2,2,-(max(-m + 2, 0)/2) + max(m - 2, 0)/2]");
    assert_dims(ir_add(b, dims, graph_add_input(b->graph, "x", OM2_I64, &(Shape){ 0 })), "unknown");
    ck_assert(!dims->is_constant);
}
END_TEST

START_TEST(uniform_values_are_found_by_their_bits)
{
    double number = 0;
    Shape huge = shape_from("1000000,1000000");
    Value *threes = ir_broadcast(b, ir_scalar(b, OM2_F32, 3), &huge);
    ck_assert(value_is_uniform(ir_mul(b, threes, threes), &number) && number == 9);
    ck_assert(value_is_uniform(floats("3", "2 2 2"), &number) && number == 2);
    ck_assert(!value_is_uniform(floats("2", "0 -0"), &number));
    ck_assert(!value_is_uniform(floats("0", ""), &number));
    ck_assert(!value_is_uniform(ir_int_scalar(b, OM2_I64, INT64_MAX - 1), &number));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, elementwise_broadcasts_both_ways);
    tcase_add_test(tests, views_renumber_elements);
    tcase_add_test(tests, views_and_broadcasts_take_no_memory);
    tcase_add_test(tests, a_blocked_transpose_has_ragged_edges);
    tcase_add_test(tests, pad_concat_and_gather_place_elements);
    tcase_add_test(tests, scatter_applies_updates_in_order);
    tcase_add_test(tests, faults_name_the_node);
    tcase_add_test(tests, reductions_fold_their_axes);
    tcase_add_test(tests, sorting_is_stable_and_puts_nan_highest);
    tcase_add_test(tests, pools_skip_padding);
    tcase_add_test(tests, matmul_broadcasts_its_batch);
    tcase_add_test(tests, conv_follows_its_window_and_groups);
    tcase_add_test(tests, a_recurrence_gives_the_history_of_each_state);
    tcase_add_test(tests, long_chains_and_shared_operands_stay_linear);
    tcase_add_test(tests, arithmetic_on_shapes_is_seen_through);
    tcase_add_test(tests, uniform_values_are_found_by_their_bits);
}
