/* The transcendental functions of kernels/ as each target compiles them, against the C library in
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
    { FN_EXP, exp },         { FN_SIGMOID, sigmoid }, { FN_TANH, tanh },   { FN_ERF, erf },
    { FN_ROUND, nearbyint }, { FN_FLOOR, floor },     { FN_CEIL, ceil },   { FN_SQRT, sqrt },
    { FN_LOG, log },         { FN_LOG1P, log1p },     { FN_EXPM1, expm1 }, { FN_SIN, sin },
    { FN_COS, cos },         { FN_TAN, tan },         { FN_ASIN, asin },   { FN_ACOS, acos },
    { FN_ATAN, atan },       { FN_SINH, sinh },       { FN_COSH, cosh },   { FN_ASINH, asinh },
    { FN_ACOSH, acosh },     { FN_ATANH, atanh },
};

static Tensor *sample_points(void)
{
    static const float special[] = { 0.0F,    -0.0F,       NAN,         INFINITY,    -INFINITY,
                                     FLT_MAX, -FLT_MAX,    1e-40F,      0.5F,        -0.5F,
                                     2.5F,    88.7F,       -100,        1,           -1,
                                     89.2F,   3.14159274F, 1.57079637F, 252.898209F, 1e9F,
                                     -1e9F,   1e20F,       -1e20F,      1e30F,       -1e30F };
    Tensor *points = tensor_new(OM2_F32, 1, &(int64_t){ POINTS }, NULL);
    float *x = points->data;
    for (int i = 0; i < POINTS; i++)
        x[i] = (i % 2 ? -1.0F : 1.0F) * expf(-20.0F + 38.0F * (float)i / POINTS);
    memcpy(x, special, sizeof special);
    return points;
}

static bool is_within(double found, double exact, double relative, double absolute)
{
    if (isnan(exact) || isinf(exact) || exact == 0)
        return isnan(exact) ? isnan(found) : found == exact && !signbit(found) == !signbit(exact);
    return fabs(found - exact) <= relative * fabs(exact) + absolute;
}

static bool is_close(float found, double exact)
{
    return is_within(found, isinf((float)exact) ? (float)exact : exact, 5e-7, FLT_MIN / 2);
}

/* Each of `count` functions of `x`, or of `x` and `y`. */
static GPtrArray *apply(const Function *list, size_t count, int target, Tensor *x, Tensor *y)
{
    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    g_autoptr(Graph) graph = graph_new("math");
    Builder b = { .graph = graph };
    Shape shape = tensor_shape(x);
    Value *first = graph_add_input(graph, "x", x->type, &shape);
    Value *second = y ? graph_add_input(graph, "y", y->type, &shape) : NULL;
    g_ptr_array_add(inputs, x);
    if (y)
        g_ptr_array_add(inputs, y);
    for (size_t i = 0; i < count; i++)
        graph_add_output(graph, "z",
                         y ? ir_binary(&b, list[i], first, second) : ir_unary(&b, list[i], first));
    return run_graph(graph, &(Compilation){ .machine = target_name(target) }, inputs);
}

START_TEST(functions_are_accurate_and_keep_special_values)
{
    g_autoptr(Tensor) points = sample_points();
    Function list[G_N_ELEMENTS(functions)];
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
        list[i] = functions[i].function;
    g_autoptr(GPtrArray) outputs = apply(list, G_N_ELEMENTS(list), _i, points, NULL);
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

START_TEST(doubles_are_accurate_and_keep_special_values)
{
    static const double special[] = {
        0.0,      -0.0,   NAN,    INFINITY, -INFINITY, DBL_MAX, 1,
        -DBL_MAX, 1e-310, 709.78, 709.79,   -740,      -745.9,  1e-200
    };
    g_autoptr(Tensor) points = tensor_new(OM2_F64, 1, &(int64_t){ POINTS }, NULL);
    double *x = points->data;
    for (int i = 0; i < POINTS; i++)
        x[i] = (i % 2 ? -1 : 1) * exp(-20.0 + 28.0 * i / POINTS);
    /* Reducing these angles cancels nearly all of their digits. */
    for (int i = 0; i < POINTS; i += 7)
        x[i] = G_PI_2 * floor(exp(15.0 * i / POINTS));
    memcpy(x, special, sizeof special);
    static const Function list[] = { FN_EXP, FN_LOG, FN_TANH, FN_SIN, FN_COS };
    double (*const references[])(double) = { exp, log, tanh, sin, cos };
    g_autoptr(GPtrArray) outputs = apply(list, G_N_ELEMENTS(list), _i, points, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(list); i++) {
        const double *y = ((const Tensor *)outputs->pdata[i])->data;
        int j = 0;
        while (j < POINTS && is_within(y[j], references[i](x[j]), 3 * DBL_EPSILON, DBL_TRUE_MIN))
            j++;
        ck_assert_msg(j == POINTS, "%s(%.17g) = %.17g", function_info(list[i])->name, x[j % POINTS],
                      y[j % POINTS]);
    }
}
END_TEST

START_TEST(powers_and_remainders_agree_with_the_c_library)
{
    static const float values[] = { 0,          NAN, INFINITY, FLT_MAX,  1e-40F, 1,
                                    2,          3,   0.5F,     0.1F,     0.3F,   2.5F,
                                    1.0000001F, 127, 8388609,  16777216, 1e9F };
    enum { SIGNED_VALUES = 2 * G_N_ELEMENTS(values), PAIRS = SIGNED_VALUES * SIGNED_VALUES };
    g_autoptr(Tensor) left = tensor_new(OM2_F32, 1, &(int64_t){ PAIRS }, NULL);
    g_autoptr(Tensor) right = tensor_new(OM2_F32, 1, &(int64_t){ PAIRS }, NULL);
    float *x = left->data, *y = right->data;
    for (int i = 0; i < PAIRS; i++) {
        int row = i / SIGNED_VALUES, column = i % SIGNED_VALUES;
        x[i] = row % 2 ? -values[row / 2] : values[row / 2];
        y[i] = column % 2 ? -values[column / 2] : values[column / 2];
    }
    g_autoptr(GPtrArray) outputs = apply((Function[]){ FN_POW, FN_REM }, 2, _i, left, right);
    const Tensor *powers = outputs->pdata[0], *rests = outputs->pdata[1];
    for (int i = 0; i < PAIRS; i++) {
        double power = tensor_get_float(powers, i), rest = tensor_get_float(rests, i);
        ck_assert_msg(is_within(power, (float)pow((double)x[i], (double)y[i]), FLT_EPSILON, 0) &&
                          is_within(rest, fmodf(x[i], y[i]), 0, 0),
                      "%.9g and %.9g give %.9g and %.9g", x[i], y[i], power, rest);
    }
}
END_TEST

START_TEST(remainders_of_doubles_are_exact)
{
    static const double values[] = { 0, -0.0, NAN, INFINITY, DBL_MAX, 3e-310, -7e-323,
                                     1, -3,   0.1, -0.3,     0.01,    7.7e14, 0x1p53 };
    enum { VALUES = G_N_ELEMENTS(values), PAIRS = VALUES * VALUES };
    g_autoptr(Tensor) left = tensor_new(OM2_F64, 1, &(int64_t){ PAIRS }, NULL);
    g_autoptr(Tensor) right = tensor_new(OM2_F64, 1, &(int64_t){ PAIRS }, NULL);
    double *x = left->data, *y = right->data;
    for (int i = 0; i < PAIRS; i++) {
        x[i] = values[i / VALUES];
        y[i] = values[i % VALUES];
    }
    g_autoptr(GPtrArray) outputs = apply((Function[]){ FN_REM }, 1, _i, left, right);
    for (int i = 0; i < PAIRS; i++) {
        double rest = tensor_get_float(outputs->pdata[0], i);
        ck_assert_msg(is_within(rest, fmod(x[i], y[i]), 0, 0), "%.17g and %.17g give %.17g", x[i],
                      y[i], rest);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, functions_are_accurate_and_keep_special_values, 0, TARGET_COUNT);
    tcase_add_loop_test(tests, doubles_are_accurate_and_keep_special_values, 0, TARGET_COUNT);
    tcase_add_loop_test(tests, powers_and_remainders_agree_with_the_c_library, 0, TARGET_COUNT);
    tcase_add_loop_test(tests, remainders_of_doubles_are_exact, 0, TARGET_COUNT);
}
