/* Routines and loops on tensors large enough to be shared among threads, against plain loops. */
#include "graph/evaluate.h"
#include "ops/compose.h"
#include "test/support/compiled.h"
#include "test/support/examples.h"
#include "test/support/suite.h"

#include <math.h>

enum { ROWS = 131, COLUMNS = 1031, UPDATES = 40, ORDER = 11 };

/* Small whole numbers, so that sums are exact in any order. */
static Value *add_input(Graph *graph, GPtrArray *inputs, Om2Type type, const Shape *shape, int low,
                        int high)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(inputs->len);
    int64_t sizes[] = { dim_value(shape->dims[0]), dim_value(shape->dims[1]) };
    Tensor *x = tensor_new(type, shape->rank, sizes, NULL);
    for (int64_t i = 0; i < tensor_elements(x); i++)
        tensor_set_int(x, i, g_rand_int_range(random, low, high));
    g_ptr_array_add(inputs, x);
    g_autofree char *name = g_strdup_printf("x%u", inputs->len);
    return graph_add_input(graph, name, type, shape);
}

START_TEST(work_that_threads_share_agrees_with_the_evaluator)
{
    g_autoptr(Graph) graph = graph_new("large");
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func((GDestroyNotify)tensor_unref);
    Builder builder = { .graph = graph }, *b = &builder;
    Dim rows = dim_of(ROWS), columns = dim_of(COLUMNS), count = dim_of(UPDATES);
    Value *x = add_input(graph, inputs, OM2_F64, SHAPE(rows, columns), -9, 9);
    Value *bytes = add_input(graph, inputs, OM2_I8, SHAPE(rows, columns), -128, 128);
    Value *indices = add_input(graph, inputs, OM2_I64, SHAPE(count), -ROWS, ROWS);
    Value *updates = slice_of(b, x, 0, dim_of(1), count);
    Value *windows = ir_add(b, insert_axis(b, times(b, ir_iota(b, count), 7), 1), ir_iota(b, rows));
    Value *results[] = {
        ir_scatter(b, FN_COPY, x, indices, updates),
        ir_scatter(b, FN_ADD, filled(b, OM2_F64, 3, &x->shape), indices, updates),
        ir_scatter(b, FN_MAX, insert_axis(b, x, 2), ir_cast(b, bytes, OM2_I64),
                   insert_axis(b, reverse_axis(b, x, 0), 2)),
        slice_of(b, ir_sort(b, bytes, 1, true), 1, dim_of(0), dim_of(9)),
        ir_scan(b, FN_ADD, x, 0),
        ir_find(b, merge_axes(b, ir_less(b, x, like(b, x, -8)), 0, 2), columns),
        ir_gather(b, x, windows, 1),
        ir_reduce(b, FN_ADD, x, AXIS_BIT(0)),
        ir_reduce(b, FN_ADD, x, AXIS_BIT(1)),
        ir_reduce(b, FN_ADD, ir_cast(b, bytes, OM2_F32), AXIS_BIT(1)),
        ir_reduce(b, FN_ADD, bytes, AXIS_BIT(1)),
        ir_div(b, bytes, ir_binary(b, FN_OR, reverse_axis(b, bytes, 0), like(b, bytes, 1))),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(results); i++)
        graph_add_output(graph, "y", results[i]);
    ck_assert_ptr_null(b->error);

    g_autoptr(GPtrArray) wanted = evaluate_graph(graph, (const Tensor *const *)inputs->pdata, NULL);
    g_autoptr(GPtrArray) found = run_graph(graph, &(Compilation){ .machine = "x86-64-v3" }, inputs);
    for (guint i = 0; i < wanted->len; i++) {
        const Tensor *y = wanted->pdata[i], *z = found->pdata[i];
        ck_assert_msg(memcmp(y->data, z->data, tensor_elements(y) * om2_type_size(y->type)) == 0,
                      "output %u differs", i);
    }
}
END_TEST

/* That of min(i, j) + 1 is 1. Each row is scaled, and they are reversed, which takes 5 exchanges.
 */
START_TEST(a_determinant_spans_several_panels)
{
    g_autoptr(Graph) graph = lower_example(
        &(Example){ "Det", { "input {type: f64, shape: [11, 11]}" }, { NULL } }, NULL);
    g_autoptr(Tensor) x = tensor_new(OM2_F64, 2, (int64_t[]){ ORDER, ORDER }, NULL);
    double product = -1;
    for (int i = 0; i < ORDER; i++) {
        double scale = 1 + i * 5 % 7;
        product *= scale;
        for (int j = 0; j < ORDER; j++)
            tensor_set_float(x, (ORDER - 1 - i) * ORDER + j, scale * (MIN(i, j) + 1));
    }
    g_autoptr(GPtrArray) y = evaluate_graph(graph, (const Tensor *[]){ x }, NULL);
    ck_assert_double_eq_tol(tensor_get_float(y->pdata[0], 0), product, 1e-9 * fabs(product));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, work_that_threads_share_agrees_with_the_evaluator);
    tcase_add_test(tests, a_determinant_spans_several_panels);
}
