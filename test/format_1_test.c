/* Packages of format version 1 go on loading and running. They were made once, by
 * test/data/keep_package.py from the graphs beside them, and are not to be made again. */
#include "om2.h"
#include "test/support/shell.h"
#include "test/support/suite.h"

static Om2Model *model;
static Om2Context *context;

#define assert_ok(call) ck_assert_msg((call) == OM2_OK, "%s", om2_last_error())

/* False on another architecture, where a package is still read, and is refused only for its code.
 */
static bool load(const char *path)
{
    Om2Status status = om2_load_file(path, &model);
#ifndef __x86_64__
    ck_assert_int_eq(status, OM2_UNSUPPORTED);
    assert_contains(om2_last_error(), "compiled for x86-64");
    return false;
#endif
    assert_ok(status);
    assert_ok(om2_context_create(model, 2, &context));
    return true;
}

static void unload(void)
{
    om2_context_destroy(context);
    om2_unload(model);
}

START_TEST(a_static_package_runs)
{
    enum { ROWS = 4096, DEPTH = 16, COLUMNS = 3 };
    static const float bias[COLUMNS] = { -32, 0.5F, 1 };
    static float x[ROWS][DEPTH], y[ROWS][COLUMNS];
    if (!load("test/data/format_1/static.om2"))
        return;
    ck_assert_str_eq(om2_input(model, 0)->name, "x");
    ck_assert_uint_eq(om2_input(model, 0)->bytes, sizeof x);
    for (int row = 0; row < ROWS; row++)
        x[row][row % DEPTH] = (float)row;

    Om2Tensor input = om2_tensor(om2_input(model, 0), x);
    Om2Tensor output = om2_tensor(om2_output(model, 0), y);
    assert_ok(om2_run(context, &input, &output));

    int wrong = 0;
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < COLUMNS; column++)
            wrong += y[row][column] != MAX((float)(row * (column + 1)) + bias[column], 0);
    }
    ck_assert_int_eq(wrong, 0);
}
END_TEST

START_TEST(a_dynamic_package_runs_and_explains_its_faults)
{
    float past[] = { 1, -2, -3, 4 }, fresh[] = { 5, -6 };
    int64_t index = 2;
    if (!load("test/data/format_1/dynamic.om2"))
        return;
    ck_assert_str_eq(om2_input(model, 0)->open[1].label, "length");
    ck_assert_uint_eq(om2_cache_count(model), 1);
    ck_assert_int_eq(om2_cache(model, 0)->axis, 1);

    Om2Tensor inputs[] = { om2_shaped_tensor(om2_input(model, 0), (int64_t[]){ 1, 2, 2 }, past),
                           om2_shaped_tensor(om2_input(model, 1), (int64_t[]){ 1, 1, 2 }, fresh),
                           om2_tensor(om2_input(model, 2), &index) };
    Om2Tensor outputs[3] = { 0 };
    assert_ok(om2_run(context, inputs, outputs));

    static const float present[] = { 1, -2, -3, 4, 5, -6 }, positive[] = { 1, 4, 5 };
    ck_assert_int_eq(outputs[0].shape[1], 3);
    ck_assert_mem_eq(outputs[0].data, present, sizeof present);
    ck_assert_int_eq(outputs[1].shape[0], 3);
    ck_assert_mem_eq(outputs[1].data, positive, sizeof positive);
    ck_assert_float_eq(*(float *)outputs[2].data, 5);

    index = 3;
    ck_assert_int_eq(om2_run(context, inputs, outputs), OM2_BAD_DATA);
    assert_contains(om2_last_error(), "\"pick\" (Gather)");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, unload);
    tcase_add_test(tests, a_static_package_runs);
    tcase_add_test(tests, a_dynamic_package_runs_and_explains_its_faults);
}
