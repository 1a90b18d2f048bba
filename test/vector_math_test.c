/* The functions of kernels/vector_math.h as each target compiles them, against the C library in
 * double. */
#include "graph/builder.h"
#include "test/support/compiled.h"
#include "test/support/suite.h"

#include <float.h>
#include <math.h>

enum { POINTS = 40003 };

static double sigmoid(double x)
{
    return 1 / (1 + exp(-x));
}

static const struct {
    Function function;
    double (*reference)(double);
} functions[] = {
    { FN_EXP, exp },         { FN_SIGMOID, sigmoid }, { FN_TANH, tanh }, { FN_ERF, erf },
    { FN_ROUND, nearbyint }, { FN_FLOOR, floor },     { FN_CEIL, ceil }, { FN_SQRT, sqrt },
    { FN_LOG, log },         { FN_LOG1P, log1p },
};

static Tensor *sample_points(void)
{
    static const float special[] = { 0.0F,   -0.0F, NAN,   INFINITY, -INFINITY, FLT_MAX, -FLT_MAX,
                                     1e-40F, 0.5F,  -0.5F, 2.5F,     88.7F,     -100 };
    Tensor *points = tensor_new(OM2_F32, 1, &(int64_t){ POINTS }, NULL);
    float *x = points->data;
    for (int i = 0; i < POINTS; i++)
        x[i] = (i % 2 ? -1.0F : 1.0F) * expf(-20.0F + 38.0F * (float)i / POINTS);
    memcpy(x, special, sizeof special);
    return points;
}

static bool is_close(float found, double exact)
{
    if (isnan(exact) || isinf((float)exact) || exact == 0)
        return isnan(exact) ? isnan(found)
                            : found == (float)exact && !signbit(found) == !signbit(exact);
    return fabs(found - exact) <= 5e-7 * fabs(exact) + FLT_MIN / 2;
}

START_TEST(functions_are_accurate_and_keep_special_values)
{
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func((GDestroyNotify)tensor_unref);
    Tensor *points = sample_points();
    g_ptr_array_add(inputs, points);
    g_autoptr(Graph) graph = graph_new("math");
    Shape shape = tensor_shape(points);
    Value *x = graph_add_input(graph, "x", OM2_F32, &shape);
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
        graph_add_output(graph, "y",
                         ir_unary(&(Builder){ .graph = graph }, functions[i].function, x));

    g_autoptr(GPtrArray) outputs =
        run_graph(graph, &(Compilation){ .machine = target_name(_i) }, inputs);
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        const float *in = points->data, *out = ((const Tensor *)outputs->pdata[i])->data;
        int j = 0;
        while (j < POINTS && is_close(out[j], functions[i].reference(in[j])))
            j++;
        ck_assert_msg(j == POINTS, "%s(%.9g) = %.9g", function_info(functions[i].function)->name,
                      in[j % POINTS], out[j % POINTS]);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, functions_are_accurate_and_keep_special_values, 0, TARGET_COUNT);
}
