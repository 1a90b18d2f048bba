/* What is worked out about symbolic sizes must hold for every value of the symbols. */
#include "graph/dim_prove.h"
#include "graph/dim_solve.h"
#include "graph/evaluate.h"
#include "test/support/suite.h"
#include "test/support/tensors.h"

#include <math.h>

enum { LARGEST = 9 };

static Dim parse(const char *text)
{
    Dim dim;
    ck_assert_msg(dim_parse(text, NULL, NULL, &dim, NULL), "%s", text);
    return dim;
}

static int64_t value_at(Dim dim, int n, int m)
{
    return dim_value(dim_substitute(dim_substitute(dim, dim_symbol("n"), dim_of(n)),
                                    dim_symbol("m"), dim_of(m)));
}

static Dim random_dim(GRand *random, int depth)
{
    static Dim (*const operations[])(Dim, Dim) = { dim_add, dim_sub, dim_min, dim_max,
                                                   dim_mul, dim_div, dim_div, dim_mod };
    enum { FIRST_WITH_NUMBER = 4 };
    int choice = g_rand_int_range(random, 0, depth == 0 ? 3 : G_N_ELEMENTS(operations));
    if (depth == 0)
        return choice == 0 ? dim_of(g_rand_int_range(random, -3, 8))
                           : dim_symbol(choice == 1 ? "n" : "m");
    Dim left = random_dim(random, depth - 1);
    return operations[choice](left, choice >= FIRST_WITH_NUMBER
                                        ? dim_of(g_rand_int_range(random, 2, 5))
                                        : random_dim(random, g_rand_int_range(random, 0, depth)));
}

START_TEST(proofs_and_solutions_hold)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int proofs = 0;
    for (int i = 0; i < 1000; i++) {
        Dim dim = random_dim(random, 1 + i % 4), same_sign = dim_same_sign(dim);
        bool is_natural = dim_surely_at_least(dim, dim_of(0));
        bool is_never_zero = dim_surely_differ(dim, dim_of(0));
        proofs += is_natural && dim_range(dim).low < 0;
        g_autoptr(GArray) solutions = dim_solve(dim);
        Interval allowed = dim_zeros(dim_min(dim, dim_of(0)), dim_symbol("n"));
        bool holds = true;
        for (int point = 0; point < LARGEST * LARGEST; point++) {
            int n = point / LARGEST, m = point % LARGEST;
            int64_t value = value_at(dim, n, m);
            holds &= (!is_natural || value >= 0) && (value < 0) == (value_at(same_sign, n, m) < 0);
            holds &= value != 0 || !is_never_zero;
            holds &= value < 0 || (n >= allowed.low && n <= allowed.high);
            for (guint j = 0; value == 0 && j < solutions->len; j++) {
                Solution solution = g_array_index(solutions, Solution, j);
                holds &= value_at(solution.variable, n, m) == value_at(solution.value, n, m);
            }
        }
        g_autofree char *text = dim_to_string(dim);
        ck_assert_msg(holds, "%s", text);
    }
    ck_assert_int_gt(proofs, 50);
}
END_TEST

START_TEST(usual_conditions_are_proved)
{
    static const char *const naturals[] = {
        "n - min(n, 512)",       "n % 4",         "3 - n % 4",         "2*((n + 1)/2) - n",
        "(7 - n % 7) % 7",       "n - n/2",       "max(n, m) - m",     "n - max(n - 3, 0)",
        "(n + 1)/2 - (n + 3)/4", "n*m - m*(n/2)", "n*m - m*min(n, 4)",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(naturals); i++)
        ck_assert_msg(dim_surely_at_least(parse(naturals[i]), dim_of(0)), "%s", naturals[i]);
    ck_assert(dim_surely_differ(parse("2*((n + 1)/2)"), dim_of(1)));
}
END_TEST

START_TEST(a_guard_that_follows_from_others_is_left_out)
{
    g_autoptr(Graph) graph = graph_new("test");
    Builder b = { .graph = graph };
    ck_assert(ir_require_at_least(&b, parse("(n + 1)/2"), dim_of(2)));
    ck_assert(ir_require_at_least(&b, parse("(n + 31)/32"), dim_of(1)));
    ck_assert(ir_require_at_least(&b, parse("n - 2"), dim_of(0)));
    ck_assert(ir_require_equal(&b, parse("min((n + 7)/8, 1)"), dim_of(1)));
    ck_assert(ir_require_equal(&b, parse("m"), parse("k")));
    ck_assert(ir_require_equal(&b, parse("8*n*k"), parse("8*n*m")));
    ck_assert_uint_eq(graph->guards->len, 2);
    ck_assert(ir_require_at_least(&b, parse("n"), dim_of(4)));
    ck_assert_uint_eq(graph->guards->len, 3);
}
END_TEST

static Value *random_size(Builder *b, GRand *random, Om2Type type, int depth)
{
    static const Function binary[] = { FN_ADD, FN_SUB, FN_MUL, FN_MAX, FN_MIN };
    int choice = g_rand_int_range(random, 0, depth == 0 ? 3 : 7);
    if (depth == 0 && choice == 0)
        return ir_scalar(b, type, g_rand_int_range(random, -6, 12) / 2.0);
    if (depth == 0)
        return ir_cast(b, ir_dim(b, dim_symbol(choice == 1 ? "n" : "m")), type);
    if (choice == 0)
        return ir_cast(b, random_size(b, random, type == OM2_I64 ? OM2_F32 : OM2_I64, depth - 1),
                       type);

    Value *x = random_size(b, random, type, depth - 1);
    Value *y = random_size(b, random, type, g_rand_int_range(random, 0, depth));
    Value *divisor = ir_scalar(b, type, (int[]){ 2, 3, 7, -2 }[g_rand_int_range(random, 0, 4)]);
    bool coin = g_rand_boolean(random);
    if (choice == 1)
        return ir_div(b, x, divisor);
    if (choice == 2 && type == OM2_I64)
        return ir_binary(b, FN_REM, x, divisor);
    if (choice == 2)
        return ir_unary(b, coin ? FN_FLOOR : FN_CEIL, ir_div(b, x, divisor));
    if (choice == 3)
        return ir_where(b, ir_binary(b, coin ? FN_EQUAL : FN_LESS, x, y), divisor, x);
    return ir_binary(b, binary[g_rand_int_range(random, 0, G_N_ELEMENTS(binary))], x, y);
}

START_TEST(arithmetic_on_sizes_gives_what_the_evaluator_does)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    int derived = 0;
    for (int i = 0; i < 600; i++) {
        g_autoptr(Graph) graph = graph_new("test");
        Builder b = { .graph = graph };
        Shape shape = shape_from("n,m");
        graph_add_input(graph, "x", OM2_BOOL, &shape);
        Value *size =
            ir_cast(&b, random_size(&b, random, i % 2 ? OM2_F32 : OM2_I64, 1 + i % 3), OM2_I64);
        graph_add_output(graph, "y", size);
        Dim dim = ir_measure(&b, size, (Interval){ INT64_MIN, INT64_MAX });
        ck_assert(builder_finish(&b, NULL) && graph_sort(graph, NULL));
        if (dim_is_symbol(dim) && dim_symbol_name(dim)[0] == '#')
            continue;
        derived++;
        g_autofree char *text = dim_to_string(dim);
        for (int point = 0; point < 20; point++) {
            int n = g_rand_int_range(random, 0, 2 * LARGEST), m = point % LARGEST;
            g_autoptr(Tensor) x = tensor_new(OM2_BOOL, 2, (int64_t[]){ n, m }, NULL);
            g_autoptr(GPtrArray) y = evaluate_graph(graph, (const Tensor *[]){ x }, NULL);
            if (!y || tensor_get_int(y->pdata[0], 0) != value_at(dim, n, m))
                ck_abort_msg("%s is wrong for n = %d, m = %d", text, n, m);
        }
    }
    ck_assert_int_gt(derived, 500);
}
END_TEST

static void assert_size(Builder *b, Value *x, const char *expected)
{
    x = ir_reshape(b, ir_cast(b, x, OM2_I64), &(Shape){ 0 });
    g_autofree char *found = dim_to_string(ir_measure(b, x, (Interval){ 0, INT64_MAX }));
    g_autofree char *canonical = dim_to_string(parse(expected));
    ck_assert_str_eq(found, canonical);
}

START_TEST(the_idioms_of_exporters_need_no_measure)
{
    g_autoptr(Graph) graph = graph_new("test");
    Builder builder = { .graph = graph }, *b = &builder;
    Shape shape = shape_from("n,m,64");
    Value *sizes = ir_dims(b, &shape), *n = ir_gather(b, sizes, ir_int_scalar(b, OM2_I64, 0), 0);
    Value *real = ir_cast(b, n, OM2_F32), *one = ir_int_scalar(b, OM2_I64, 1);
    assert_size(b, ir_reduce(b, FN_MUL, sizes, 1), "64*n*m");
    assert_size(b, ir_unary(b, FN_FLOOR, ir_mul(b, real, ir_scalar(b, OM2_F32, 1.5))), "3*n/2");
    assert_size(b, ir_unary(b, FN_CEIL, ir_div(b, real, ir_scalar(b, OM2_F32, 7))), "(n + 6)/7");
    assert_size(b, ir_where(b, ir_equal(b, n, ir_unary(b, FN_NEG, one)), one, n), "n");
    assert_size(b, ir_where(b, ir_less(b, n, one), one, n), "max(n, 1)");
    assert_size(b, ir_cast(b, ir_min(b, n, ir_int_scalar(b, OM2_I64, 512)), OM2_I32),
                "min(n, 512)");
    Value *clipped =
        ir_min(b, ir_sub(b, real, ir_scalar(b, OM2_F32, 2)), ir_scalar(b, OM2_F32, INFINITY));
    assert_size(b, clipped, "n - 2");
    /* That has left a guard, by which this size cannot be -1. */
    Value *rest = ir_dim(b, parse("n - 2"));
    assert_size(b, ir_where(b, ir_equal(b, rest, ir_unary(b, FN_NEG, one)), one, rest), "n - 2");
    assert_size(b, ir_dim(b, parse("n + (4 - n % 4) % 4")), "4*((n + 3)/4)");
    ck_assert(ir_slice(b, sizes, 0, dim_of(2), dim_of(1), 1)->is_constant);

    /* What is known stays known beside what is not, and that is measured once. */
    Value *data = graph_add_input(graph, "k", OM2_I64, &(Shape){ 1, { dim_of(1) } });
    Value *mixed = ir_concat(b, 2, (Value *[]){ data, sizes }, 0);
    assert_size(b, ir_slice(b, mixed, 0, dim_of(2), dim_of(1), 1), "m");
    assert_size(b, data, "'#1'");
    assert_size(b, ir_add(b, ir_slice(b, mixed, 0, dim_of(0), dim_of(1), 1), n), "'#1' + n");
    ck_assert(builder_finish(b, NULL));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, proofs_and_solutions_hold);
    tcase_add_test(tests, usual_conditions_are_proved);
    tcase_add_test(tests, a_guard_that_follows_from_others_is_left_out);
    tcase_add_test(tests, arithmetic_on_sizes_gives_what_the_evaluator_does);
    tcase_add_test(tests, the_idioms_of_exporters_need_no_measure);
}
