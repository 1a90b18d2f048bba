/* libom2's API on models with open sizes. */
#include "runtime/workspace.h"
#include "test/support/dynamic_session.h"
#include "test/support/suite.h"

#include <pthread.h>

static void set_rows(Session *session, int64_t batch)
{
    set_input(session, 0, SHAPE(batch, 64), 0);
    set_input(session, 1, SHAPE(batch, 1), 5);
    for (int64_t i = 0; i < batch * 64; i++)
        ((float *)session->in[0].data)[i] = (float)(i % 2);
}

static void assert_rows_run(Session *session, int64_t batch)
{
    set_rows(session, batch);
    assert_runs(session);
    assert_shape(&session->out[0], 2, SHAPE(batch, 3));
    const float *y = session->out[0].data;
    int wrong = 0;
    for (int64_t row = 0; row < batch; row++) {
        for (int column = 0; column < 3; column++)
            wrong += y[row * 3 + column] != (float)((32 + 64 * (5 + row)) * (column + 1));
    }
    ck_assert_int_eq(wrong, 0);
}

START_TEST(one_package_takes_any_size)
{
    g_autoptr(Session) session = session_new("rows", "");
    const Om2Port *x = om2_input(session->model, 0), *column = om2_input(session->model, 1);
    ck_assert_int_eq(x->shape[0], OM2_OPEN);
    ck_assert_uint_eq(x->bytes, 0);
    ck_assert_str_eq(x->open[0].label, "batch");
    ck_assert_int_eq(x->open[0].symbol, column->open[0].symbol);

    const int64_t batches[] = { 1, 7, 0, 5000, 33 };
    for (size_t i = 0; i < G_N_ELEMENTS(batches); i++) {
        session->out[0] = (Om2Tensor){ 0 };
        assert_rows_run(session, batches[i]);
        ck_assert_int_eq(session->out[0].type, OM2_F32);
        ck_assert_uint_eq(session->out[0].capacity, (size_t)batches[i] * 3 * sizeof(float));

        set_output(session, 0, SHAPE(batches[i], 3));
        void *own = session->out[0].data;
        assert_rows_run(session, batches[i]);
        ck_assert(session->out[0].data == own || batches[i] == 0);
    }
}
END_TEST

START_TEST(a_size_that_does_not_fit_is_named)
{
    g_autoptr(Session) session = session_new("rows", "--input_shape='x:2~8,64'");
    ck_assert_int_eq(om2_input(session->model, 0)->open[0].low, 2);
    ck_assert_int_eq(om2_input(session->model, 0)->open[0].high, 8);
    set_rows(session, 9);
    assert_refused(session, OM2_BAD_SHAPE,
                   "input 0 \"x\": dimension 0 (batch) is 9, but must be 2 to 8");
    set_rows(session, 1);
    assert_refused(session, OM2_BAD_SHAPE, "is 1, but must be 2 to 8");

    set_rows(session, 4);
    session->in[1].shape[0] = 3;
    assert_refused(session, OM2_BAD_SHAPE,
                   "input 1 \"column\": dimension 0 (batch) is 3, but must equal dimension 0 of "
                   "input 0 \"x\", which is 4");
    set_rows(session, 4);
    session->in[0].shape[1] = 63;
    assert_refused(session, OM2_BAD_SHAPE, "the model has f32[batch,64]: dimension 1 must be 64");
    set_rows(session, 4);
    session->in[0].shape[0] = session->in[1].shape[0] = 5;
    assert_refused(session, OM2_BAD_ARGUMENT,
                   "its capacity is 1024 bytes, but f32[5,64] needs 1280");

    assert_rows_run(session, 2);
    assert_rows_run(session, 8);
}
END_TEST

START_TEST(negative_and_absurd_sizes_are_errors)
{
    g_autoptr(Session) session = session_new("rows", "");
    set_rows(session, 1);
    session->in[0].shape[0] = OM2_OPEN;
    assert_refused(session, OM2_BAD_SHAPE, "dimension 0 (batch) is -1, but must be");
    session->in[0].shape[0] = INT64_MAX / 2;
    assert_refused(session, OM2_BAD_SHAPE, "input 0 \"x\"");
    ck_assert_uint_eq(
        om2_shaped_tensor(om2_input(session->model, 0), SHAPE(INT64_MAX, 64), NULL).capacity, 0);
    assert_rows_run(session, 1);
}
END_TEST

START_TEST(a_shape_that_is_no_gear_lists_the_gears)
{
    g_autoptr(Session) session =
        session_new("rows", "--input_shape='x:-1,64;column:-1,1' --dynamic_batch_size=1,4,16");
    ck_assert_uint_eq(om2_gear_count(session->model), 3);
    ck_assert_int_eq(om2_gear_shape(session->model, 1, 0)[0], 4);
    ck_assert_ptr_null(om2_gear_shape(session->model, 3, 0));
    set_rows(session, 2);
    assert_refused(session, OM2_BAD_SHAPE, "match no gear: input 0 \"x\" is [2,64]");
    assert_contains(om2_last_error(), "[16,64] with [16,1]; [4,64] with [4,1]; [1,64] with [1,1]");
    assert_rows_run(session, 16);
    assert_rows_run(session, 1);
    assert_rows_run(session, 4);
}
END_TEST

START_TEST(a_broken_guard_names_the_node_and_the_dimensions)
{
    g_autoptr(Session) session = session_new("join", "");
    set_input(session, 0, SHAPE(1, 5), 0);
    set_input(session, 1, SHAPE(1, 3), 5);
    assert_refused(session, OM2_BAD_SHAPE, "node \"join\" (Concat): ");
    assert_contains(om2_last_error(), "(wide = broad)");
    assert_contains(om2_last_error(), "wide is 5: dimension 1 of input 0 \"top\"");
    assert_contains(om2_last_error(), "broad is 3: dimension 1 of input 1 \"bottom\"");
    ck_assert_ptr_null(session->out[0].data);
    ck_assert_int_eq(om2_output_shapes(session->context, session->in, session->out), OM2_BAD_SHAPE);

    set_input(session, 1, SHAPE(1, 5), 5);
    assert_runs(session);
    ck_assert_float_eq(((float *)session->out[0].data)[9], 9);
}
END_TEST

START_TEST(output_shapes_need_no_data)
{
    g_autoptr(Session) session = session_new("decoder", "");
    session->in[0] = om2_shaped_tensor(om2_input(session->model, 0), SHAPE(3, 2, 10, 4), NULL);
    session->in[1] = om2_shaped_tensor(om2_input(session->model, 1), SHAPE(3, 2, 5, 4), NULL);
    ck_assert_int_eq(om2_output_shapes(session->context, session->in, session->out), OM2_OK);
    assert_shape(&session->out[0], 4, SHAPE(3, 2, 15, 4));
    assert_shape(&session->out[1], 4, SHAPE(3, 2, 1, 4));
    ck_assert_int_eq(session->out[0].type, OM2_F32);
    ck_assert_ptr_null(session->out[0].data);
}
END_TEST

START_TEST(a_small_buffer_learns_the_shape_that_it_needs)
{
    g_autoptr(Session) session = session_new("rows", "");
    set_output(session, 0, SHAPE(6, 3));
    set_rows(session, 7);
    assert_refused(session, OM2_SMALL_BUFFER,
                   "output 0 \"y\": its capacity is 72 bytes, but f32[7,3] needs 84");
    assert_shape(&session->out[0], 2, SHAPE(7, 3));
    assert_rows_run(session, 5);

    session->out[0] = om2_tensor(om2_output(session->model, 0), session->in[0].data);
    session->out[0].capacity = session->in[0].capacity;
    assert_refused(session, OM2_BAD_ARGUMENT, "overlaps");
}
END_TEST

static int allocations_for(Session *session, int64_t rows)
{
    set_input(session, 0, SHAPE(rows, 64), 0);
    assert_runs(session);
    const int64_t *order = session->out[0].data;
    ck_assert_int_eq(order[0], rows - 1);
    ck_assert_int_eq(order[rows * 64 - 1], 0);
    return session->allocations;
}

START_TEST(memory_grows_only_for_a_larger_shape)
{
    g_autoptr(Session) session = session_new("ranks", "");
    set_output(session, 0, SHAPE(3000, 64));
    if (_i)
        session->out[0] = (Om2Tensor){ 0 };
    ck_assert_int_gt(allocations_for(session, 200), 0);
    ck_assert_int_eq(allocations_for(session, 200), 0);
    ck_assert_int_eq(allocations_for(session, 3), 0);
    ck_assert_int_gt(allocations_for(session, 3000), 0);
    ck_assert_int_eq(allocations_for(session, 200), 0);
    ck_assert_int_eq(allocations_for(session, 3000), 0);
}
END_TEST

static void assert_counts(Session *session, int64_t limit)
{
    *(int64_t *)session->in[0].data = limit;
    assert_runs(session);
    assert_shape(&session->out[0], 1, SHAPE(limit));
    assert_shape(&session->out[1], 1, SHAPE(limit));
    const int64_t *numbers = session->out[0].data, *totals = session->out[1].data;
    int wrong = 0;
    for (int64_t i = 0; i < limit; i++)
        wrong += numbers[i] != i || totals[i] != i * (i + 1) / 2;
    ck_assert_int_eq(wrong, 0);
}

START_TEST(sizes_may_depend_on_data)
{
    g_autoptr(Session) session = session_new("count", "");
    int64_t limit = 0;
    session->in[0] = om2_tensor(om2_input(session->model, 0), &limit);
    ck_assert_int_eq(om2_output_shapes(session->context, session->in, session->out), OM2_OK);
    assert_shape(&session->out[0], 1, SHAPE(OM2_OPEN));
    assert_shape(&session->out[1], 1, SHAPE(OM2_OPEN));

    assert_counts(session, 0);
    assert_counts(session, 3);
    assert_counts(session, 50001);
    ck_assert_int_gt(session->allocations, 0);
    assert_counts(session, 50001);
    ck_assert_int_eq(session->allocations, 0);
    assert_counts(session, 4);
    ck_assert_int_eq(session->allocations, 0);

    limit = -1;
    assert_refused(session, OM2_BAD_SHAPE, "node \"size\"");
    assert_contains(om2_last_error(), "count is -1, but must be 0 to 1000000");

    /* One failed run tells both shapes. */
    set_output(session, 0, SHAPE(2));
    set_output(session, 1, SHAPE(2));
    limit = 9;
    assert_refused(session, OM2_SMALL_BUFFER, "output 0 \"numbers\"");
    set_output(session, 0, SHAPE(session->out[0].shape[0]));
    set_output(session, 1, SHAPE(session->out[1].shape[0]));
    assert_counts(session, 9);
}
END_TEST

START_TEST(a_slot_keeps_what_it_is_told_to)
{
    Workspace workspace;
    Failure failure;
    ck_assert(workspace_init(&workspace, &(ModelMeta){ .slot_count = 2 }, 1, &failure));
    memcpy(workspace_reserve(&workspace, 1, 4, 0, &failure), "abc", 4);
    ck_assert_ptr_nonnull(workspace_reserve(&workspace, 0, 0, 0, &failure));
    const char *grown = workspace_reserve(&workspace, 1, 1 << 20, 4, &failure);
    ck_assert_str_eq(grown, "abc");

    const int64_t absurd[] = { -1, (int64_t)1 << 50, INT64_MAX };
    for (size_t i = 0; i < G_N_ELEMENTS(absurd); i++) {
        ck_assert_ptr_null(workspace_reserve(&workspace, 1, absurd[i], 4, &failure));
        ck_assert_int_eq(failure.status, OM2_NO_RESOURCES);
    }
    ck_assert_ptr_eq(workspace_reserve(&workspace, 1, 8, 4, &failure), grown);
    ck_assert_str_eq(grown, "abc");
    workspace_clear(&workspace);
}
END_TEST

static void *run_many_sizes(void *model)
{
    g_autoptr(Session) session = session_on(model, 2);
    for (int64_t batch = 1; batch < 6000; batch = batch * 3 + 1)
        assert_rows_run(session, batch);
    return NULL;
}

START_TEST(contexts_grow_concurrently)
{
    g_autoptr(Session) session = session_new("rows", "");
    pthread_t threads[3];
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, run_many_sizes, session->model), 0);
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        pthread_join(threads[i], NULL);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, one_package_takes_any_size);
    tcase_add_test(tests, a_size_that_does_not_fit_is_named);
    tcase_add_test(tests, negative_and_absurd_sizes_are_errors);
    tcase_add_test(tests, a_shape_that_is_no_gear_lists_the_gears);
    tcase_add_test(tests, a_broken_guard_names_the_node_and_the_dimensions);
    tcase_add_test(tests, output_shapes_need_no_data);
    tcase_add_test(tests, a_small_buffer_learns_the_shape_that_it_needs);
    tcase_add_loop_test(tests, memory_grows_only_for_a_larger_shape, 0, 2);
    tcase_add_test(tests, sizes_may_depend_on_data);
    tcase_add_test(tests, a_slot_keeps_what_it_is_told_to);
    tcase_add_test(tests, contexts_grow_concurrently);
}
